#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <zlib.h>

#include "runnel_node.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"

enum { HEADER = 16, HEAD = 12, RECORDS = 3 };

typedef struct opening {
    rn_journal *journal;
    rn_error error;
    size_t replayed;
} opening;

static int take(void *context, const rn_frame *frame, rn_error *error)
{
    opening *opened = context;
    if (rn_frame_is(frame, "unusable"))
        return rn_fail(error, RN_ERROR_INPUT, "no use");
    assert_close(rn_frame_number(frame, "n"), (double)opened->replayed++, 0);
    return RN_OK;
}

static opening open_journal(const char *folder)
{
    opening opened = {0};
    rn_replay to = {.take = take, .context = &opened};
    int status = rn_journal_open(folder, &to, &opened.journal, &opened.error);
    assert_int_equal(status, opened.error.code);
    return opened;
}

static int append(rn_journal *journal, const char *type, size_t n, size_t padding)
{
    /* Zeros, as counts may be, so that a whole frame looks as much like an unwritten one as it can.
     */
    static const char filler[4096];
    rn_packer *packer = rn_pack_begin(type);
    rn_pack_integer(packer, "n", (int64_t)n);
    rn_pack_bytes(packer, "filler", filler, padding);
    rn_frame *frame = rn_pack_end(packer);
    int status = rn_journal_append(journal, frame, NULL);
    rn_frame_release(frame);
    return status;
}

/* Writes records of equal size, and gives the file's bytes. */
static size_t fill(const char *folder, size_t padding, char *bytes, size_t room)
{
    rn_journal *journal = open_journal(folder).journal;
    for (size_t n = 0; n < RECORDS; n++)
        assert_int_equal(append(journal, "t", n, padding), RN_OK);
    rn_journal_close(journal);
    return rn_scratch_read(folder, "journal", bytes, room);
}

/* Opens these bytes, expects so many records, and then that one more can follow them. */
static void expect_resumed(const char *folder, const char *bytes, size_t size, size_t records)
{
    rn_scratch_write(folder, "journal", bytes, size);
    for (size_t more = 0; more < 2; more++) {
        opening opened = open_journal(folder);
        assert_int_equal(opened.error.code, RN_OK);
        assert_int_equal(opened.replayed, records + more);
        assert_int_equal(append(opened.journal, "t", records + more, 1), RN_OK);
        rn_journal_close(opened.journal);
    }
}

static void expect_refused(const char *folder, const char *bytes, size_t size, const char *words)
{
    char after[16384];
    rn_scratch_write(folder, "journal", bytes, size);
    opening opened = open_journal(folder);
    assert_int_equal(opened.error.code, RN_ERROR_INPUT);
    assert_non_null(strstr(opened.error.message, words));
    assert_int_equal(rn_scratch_read(folder, "journal", after, sizeof after), size);
    assert_memory_equal(after, bytes, size);
}

static void a_file_cut_at_any_byte_keeps_its_whole_records(void **folder)
{
    char bytes[1024];
    size_t size = fill(*folder, 1, bytes, sizeof bytes), record = (size - HEADER) / RECORDS;
    for (size_t kept = 0; kept <= size; kept++)
        expect_resumed(*folder, bytes, kept, kept < HEADER ? 0 : (kept - HEADER) / record);
}

static void a_changed_byte_anywhere_is_reported_with_its_place(void **folder)
{
    char bytes[1024];
    size_t size = fill(*folder, 1, bytes, sizeof bytes), record = (size - HEADER) / RECORDS;
    for (size_t at = 0; at < size; at++) {
        char place[64];
        snprintf(place, sizeof place, "at byte %zu", at < HEADER ? 0 : at - (at - HEADER) % record);
        bytes[at] ^= 0x40;
        expect_refused(*folder, bytes, size, place);
        bytes[at] ^= 0x40;
    }
}

static void what_a_power_cut_leaves_at_the_end_is_cut(void **folder)
{
    char bytes[16384] = {0};
    size_t size = fill(*folder, 2000, bytes, sizeof bytes);
    expect_resumed(*folder, bytes, size + 4096, RECORDS);
    memset(bytes + size, 0x5a, 100);
    expect_resumed(*folder, bytes, size + 100, RECORDS);
    memset(bytes + 5120, 0, sizeof bytes - 5120);
    expect_resumed(*folder, bytes, size, RECORDS - 1);
}

static void zeros_do_not_hide_damage(void **folder)
{
    char bytes[16384];
    size_t size = fill(*folder, 2000, bytes, sizeof bytes);
    bytes[size - 1000] = 1;
    expect_refused(*folder, bytes, size, "record 3");
    memset(bytes + HEADER + (size - HEADER) / RECORDS, 0, 1024);
    expect_refused(*folder, bytes, size, "record 2");
}

static void version_1_is_read_and_a_later_one_refused(void **folder)
{
    char bytes[] = "RUNNELJ\n"
                   "\x01\x00\x00\x00\x56\x19\x46\x8a"
                   "\x0b\x00\x00\x00\x2a\x31\x66\xc4\x4a\xc9\xc0\x7d"
                   "\x82\xa4\x74\x79\x70\x65\xa1\x74\xa1\x6e\x00"
                   "END\n";
    expect_resumed(*folder, bytes, sizeof bytes - 1, 1);
    bytes[8] = 2;
    uint32_t checksum = (uint32_t)crc32(0, (const Bytef *)bytes, 12);
    memcpy(bytes + 12, &checksum, sizeof checksum);
    expect_refused(*folder, bytes, sizeof bytes - 1, "version 2");
}

static void a_record_that_cannot_be_used_refuses_the_start(void **folder)
{
    char bytes[1024] = {0};
    rn_journal *journal = open_journal(*folder).journal;
    assert_int_equal(append(journal, "unusable", 0, 1), RN_OK);
    rn_journal_close(journal);
    size_t size = rn_scratch_read(*folder, "journal", bytes, sizeof bytes);
    expect_refused(*folder, bytes, size + 5, "byte 16 cannot be used: no use");
}

static void a_write_that_does_not_fit_leaves_nothing(void **folder)
{
    struct rlimit before;
    rn_journal *journal = open_journal(*folder).journal;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    int status = append(journal, "t", 0, 2000);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, RN_ERROR_SYSTEM);
    assert_int_equal(append(journal, "t", 0, 1), RN_OK);
    rn_journal_close(journal);
    char bytes[HEADER + HEAD + 64];
    expect_resumed(*folder, bytes, rn_scratch_read(*folder, "journal", bytes, sizeof bytes), 1);
}

static void it_is_private_and_has_one_user(void **folder)
{
    struct stat status;
    opening first = open_journal(rn_scratch_path(*folder, "a/b"));
    assert_int_equal(stat(rn_scratch_path(*folder, "a/b"), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
    assert_int_equal(stat(rn_scratch_path(*folder, "a/b/journal"), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    opening second = open_journal(rn_scratch_path(*folder, "a/b"));
    assert_non_null(strstr(second.error.message, "in use"));
    rn_journal_close(first.journal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rn_scratch_test(a_file_cut_at_any_byte_keeps_its_whole_records),
        rn_scratch_test(a_changed_byte_anywhere_is_reported_with_its_place),
        rn_scratch_test(what_a_power_cut_leaves_at_the_end_is_cut),
        rn_scratch_test(zeros_do_not_hide_damage),
        rn_scratch_test(version_1_is_read_and_a_later_one_refused),
        rn_scratch_test(a_record_that_cannot_be_used_refuses_the_start),
        rn_scratch_test(a_write_that_does_not_fit_leaves_nothing),
        rn_scratch_test(it_is_private_and_has_one_user),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
