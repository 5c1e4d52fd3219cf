#include <string.h>
#include <unistd.h>

#include "nodes/writer/folder.h"
#include "study/table.h"
#include "tests/support/check.h"
#include "tests/support/engine.h"
#include "tests/support/scratch.h"

static int enter_scratch(void **folder)
{
    return rn_scratch_make(folder) || chdir(*folder);
}

static int leave_scratch(void **folder)
{
    return chdir("/") || rn_scratch_remove(folder);
}

/* Lasts until the next call. */
static const char *content(const char *path)
{
    static char text[4096];
    text[rn_scratch_read(".", path, text, sizeof text - 1)] = '\0';
    return text;
}

static void start_writer(rn_test_run *run)
{
    rn_test_open(run, true);
    const char *graph = "nodes: {writer: {out: out}}\nedges: [input -> writer -> output]\n";
    assert_int_equal(rn_engine_load_text(run->engine, "test", graph, NULL), RN_OK);
    assert_int_equal(rn_engine_start(run->engine, NULL), RN_OK);
}

static void push(rn_test_run *run, rn_packer *packer)
{
    assert_int_equal(rn_engine_push(run->engine, rn_pack_end(packer), NULL), RN_OK);
}

static rn_packer *file(const char *name, const char *text)
{
    rn_packer *packer = rn_pack_begin("file");
    rn_pack_text(packer, "key", name);
    rn_pack_bytes(packer, "bytes", text, strlen(text));
    return packer;
}

static void a_table_keeps_its_times_names_and_small_numbers(void **state)
{
    (void)state;
    const rn_column columns[] = {
        {.name = "series", .texts = (const char *[]){"-Leu", "-Leu", NULL}},
        {.name = "time", .numbers = (const double[]){1000000.125, 1000000.125, -2}},
        {.name = "q", .numbers = (const double[]){1.23456789e-300, NAN, -0.123456789}},
    };
    rn_test_run run;
    start_writer(&run);
    rn_packer *packer = rn_pack_begin("table");
    rn_pack_text(packer, "key", "t");
    rn_table_pack(packer, &(rn_table){"t", columns, 3, 3}, true);
    push(&run, packer);
    assert_int_equal(rn_test_finish(&run), RN_OK);
    assert_string_equal(content("out/t.tsv"), "series\ttime\tq\n"
                                              "'-Leu\t1000000.125\t1.234568e-300\n"
                                              "'-Leu\t1000000.125\tNA\n"
                                              "NA\t-2\t-0.1234568\n");
    rn_test_close(&run);
}

static void files_are_in_place_before_each_end(void **state)
{
    (void)state;
    rn_test_run run;
    start_writer(&run);
    const char *versions[] = {"first", "second"};
    for (size_t i = 0; i < 2; i++) {
        push(&run, file("a", versions[i]));
        rn_packer *interim = file("a", "interim");
        rn_pack_flag(interim, "provisional", true);
        push(&run, interim);
        push(&run, rn_pack_begin("end"));
        assert_non_null(rn_test_await(&run, "end", i));
        assert_string_equal(content("out/a"), versions[i]);
    }
    assert_int_equal(rn_test_finish(&run), RN_OK);
    assert_int_not_equal(access("out/earlier-1", F_OK), 0);
    rn_test_close(&run);
}

static void a_name_never_leaves_the_folder(void **state)
{
    (void)state;
    const char *names[] = {"../a", "b/../../a", "..", ".runnel-old", "", "run.json"};
    rn_test_run run;
    start_writer(&run);
    for (size_t i = 0; i < RN_COUNT(names); i++) {
        push(&run, file(names[i], "text"));
        assert_non_null(rn_test_await(&run, "error", i));
    }
    assert_int_equal(rn_test_finish(&run), RN_OK);
    assert_int_not_equal(access("a", F_OK), 0);
    assert_int_not_equal(access("out", F_OK), 0);
    rn_test_close(&run);
}

static void odd_facts_do_not_fail_the_record(void **state)
{
    (void)state;
    rn_test_run run;
    start_writer(&run);
    rn_packer *packer = rn_pack_begin("facts");
    rn_pack_open_map(packer, "facts");
    rn_pack_text(packer, "caf\xe9", "37\xb0");
    rn_pack_number(packer, "gap", NAN);
    rn_pack_close(packer);
    push(&run, packer);
    assert_int_equal(rn_test_finish(&run), RN_OK);
    assert_non_null(strstr(content("out/run.json"), "\"caf\\\\xE9\": \"37\\\\xB0\""));
    assert_non_null(strstr(content("out/run.json"), "\"gap\": null"));
    rn_test_close(&run);
}

static void a_cancelled_run_leaves_nothing(void **state)
{
    (void)state;
    rn_test_run run;
    start_writer(&run);
    push(&run, file("a", "text"));
    rn_engine_cancel(run.engine);
    assert_int_equal(rn_engine_wait(run.engine, NULL), RN_ERROR_CANCELLED);
    assert_int_not_equal(access("out", F_OK), 0);
    rn_test_close(&run);
}

/* Stages every name but `absent`, and commits them all. */
static int commit(const rn_names *names, const char *text, const char *absent)
{
    rn_writer_folder folder;
    assert_int_equal(rn_writer_open_folder(NULL, "new/out", &folder, NULL), RN_OK);
    for (size_t i = 0; i < names->count; i++) {
        if (!strcmp(names->items[i], absent))
            continue;
        rn_writer_file staged = rn_writer_create(&folder, names->items[i]);
        rn_writer_append(&staged, text, strlen(text));
        rn_writer_finish(&staged);
    }
    int status = rn_writer_commit(&folder, names, names, false, NULL);
    rn_writer_close_folder(&folder);
    return status;
}

static void a_commit_that_fails_halfway_is_undone(void **state)
{
    (void)state;
    rn_names names = {0};
    rn_names_add(&names, "run.json");
    rn_names_add(&names, "a");
    rn_names_add(&names, "b");
    assert_int_equal(commit(&names, "lost", "a"), RN_ERROR_SYSTEM);
    assert_int_not_equal(access("new", F_OK), 0);
    assert_int_equal(commit(&names, "old", ""), RN_OK);
    for (size_t i = 0; i < names.count; i++) {
        assert_int_equal(commit(&names, "new", names.items[i]), RN_ERROR_SYSTEM);
        assert_string_equal(content("new/out/run.json"), "old");
        assert_string_equal(content("new/out/a"), "old");
        assert_string_equal(content("new/out/b"), "old");
    }
    rn_names_free(&names);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_table_keeps_its_times_names_and_small_numbers),
        IN_SCRATCH(files_are_in_place_before_each_end),
        IN_SCRATCH(a_name_never_leaves_the_folder),
        IN_SCRATCH(odd_facts_do_not_fail_the_record),
        IN_SCRATCH(a_cancelled_run_leaves_nothing),
        IN_SCRATCH(a_commit_that_fails_halfway_is_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
