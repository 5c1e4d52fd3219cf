#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "runtime/watch/watch.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"

enum { QUIET = 2 };

static int list(void *names, const char *path, bool is_sheet)
{
    rn_buffer_format(names, "%s%s ", is_sheet ? "sheet:" : "", strrchr(path, '/') + 1);
    return RN_OK;
}

static void expect_at(rn_watch *watch, double now, const char *expected)
{
    rn_buffer names = {0};
    assert_int_equal(rn_watch_scan(watch, now, list, &names, NULL), RN_OK);
    assert_string_equal(names.bytes ? names.bytes : "", expected);
    rn_buffer_free(&names);
}

static rn_watch *watch_over(const char *folder, const char *sheet)
{
    rn_watch *watch = NULL;
    assert_int_equal(rn_watch_new(folder, sheet, QUIET, &watch, NULL), RN_OK);
    return watch;
}

static void files_are_taken_once_and_again_when_they_change(void **folder)
{
    rn_scratch_write(*folder, "b", "1", 1);
    rn_scratch_write(*folder, "a", "1", 1);
    rn_scratch_write(*folder, "empty", "", 0);
    rn_watch *watch = watch_over(*folder, NULL);
    expect_at(watch, 0, "");
    expect_at(watch, QUIET, "a b ");
    assert_false(rn_watch_is_busy(watch));
    rn_scratch_write(*folder, "b", "12", 2);
    assert_true(rn_watch_is_busy(watch));
    expect_at(watch, 10, "");
    rn_scratch_write(*folder, "b", "123", 3);
    expect_at(watch, 10 + QUIET, "");
    expect_at(watch, 10 + 2 * QUIET, "b ");
    expect_at(watch, 100, "");
    rn_watch_free(watch);
}

static void a_copy_that_stalls_is_waited_for(void **folder)
{
    /* It begins before the watch, so no event tells of it. */
    int copy = open(rn_scratch_path(*folder, "slow"), O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(copy, "1\n", 2), 2);
    rn_watch *watch = watch_over(*folder, NULL);
    expect_at(watch, 0, "");
    expect_at(watch, 1e6, "");
    close(copy);
    expect_at(watch, 1e6, "slow ");
    rn_watch_free(watch);
}

static void a_rename_into_place_is_taken_at_once(void **folder)
{
    rn_watch *watch = watch_over(*folder, NULL);
    rn_scratch_write(*folder, "a.tsv.part", "1", 1);
    rn_scratch_write(*folder, ".hidden", "1", 1);
    expect_at(watch, 0, "");
    expect_at(watch, 10, "");
    assert_int_equal(
        rename(rn_scratch_path(*folder, "a.tsv.part"), rn_scratch_path(*folder, "a.tsv")), 0);
    expect_at(watch, 10, "a.tsv ");
    rn_watch_free(watch);
}

static void sub_folders_need_no_event_and_our_own_are_left_alone(void **folder)
{
    rn_watch *watch = watch_over(*folder, NULL);
    expect_at(watch, 0, "");
    mkdir(rn_scratch_path(*folder, "sample"), 0700);
    mkdir(rn_scratch_path(*folder, "results"), 0700);
    rn_scratch_write(*folder, "sample/quant.sf", "1", 1);
    rn_scratch_write(*folder, "results/run.json", "1", 1);
    rn_scratch_write(*folder, "results/activity.tsv", "1", 1);
    assert_int_equal(symlink(*folder, rn_scratch_path(*folder, "loop")), 0);
    assert_int_equal(mkfifo(rn_scratch_path(*folder, "pipe"), 0600), 0);
    expect_at(watch, 1, "");
    expect_at(watch, 1 + QUIET, "quant.sf ");
    rn_watch_free(watch);
}

static void the_sheet_comes_first_and_is_no_sample(void **folder)
{
    char sheet[256];
    snprintf(sheet, sizeof sheet, "%s/./sheet", (const char *)*folder);
    rn_scratch_write(*folder, "a", "1", 1);
    rn_scratch_write(*folder, "sheet", "1", 1);
    rn_watch *watch = watch_over(*folder, sheet);
    expect_at(watch, 0, "");
    expect_at(watch, QUIET, "sheet:sheet a ");
    rn_scratch_write(*folder, "sheet", "12", 2);
    expect_at(watch, 10, "");
    expect_at(watch, 10 + QUIET, "sheet:sheet ");
    rn_watch_free(watch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rn_scratch_test(files_are_taken_once_and_again_when_they_change),
        rn_scratch_test(a_copy_that_stalls_is_waited_for),
        rn_scratch_test(a_rename_into_place_is_taken_at_once),
        rn_scratch_test(sub_folders_need_no_event_and_our_own_are_left_alone),
        rn_scratch_test(the_sheet_comes_first_and_is_no_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
