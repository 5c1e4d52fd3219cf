/* A journal file. One that opens must open again with the same records; one that does not must be
 * left as it was. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "runnel_node.h"
#include "tests/support/scratch.h"

enum { HEADER = 16, HEAD = 12, MARK = 4 };

static void *folder;

static void remove_folder(void)
{
    rn_scratch_remove(&folder);
}

static int count(void *records, const rn_frame *frame, rn_error *error)
{
    (void)frame, (void)error;
    ++*(size_t *)records;
    return RN_OK;
}

static int open_and_count(size_t *records)
{
    rn_journal *journal;
    rn_error error;
    int status = rn_journal_open(folder, &(rn_replay){count, records, NULL}, &journal, &error);
    rn_journal_close(journal);
    return status;
}

/* A fuzzer cannot guess a checksum, so a record whose own is 0 is given the right ones. */
static void seal(uint8_t *file, size_t size)
{
    for (size_t at = HEADER; at + HEAD <= size;) {
        uint32_t head[3];
        memcpy(head, file + at, HEAD);
        if (head[2] == 0 && head[0] <= size - at - HEAD)
            head[1] = (uint32_t)crc32(0, file + at + HEAD, head[0]);
        if (head[2] == 0)
            head[2] = (uint32_t)crc32(0, (const Bytef *)head, 8);
        memcpy(file + at, head, HEAD);
        at += HEAD + (size_t)head[0] + MARK;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t *file = malloc(2 * size + 1);
    if (!file || (!folder && (rn_scratch_make(&folder) != 0 || atexit(remove_folder) != 0)))
        abort();
    seal(memcpy(file, bytes, size), size);
    rn_scratch_write(folder, "journal", file, size);
    size_t first = 0, second = 0;
    int status = open_and_count(&first);
    if (status == RN_OK && (open_and_count(&second) != RN_OK || first != second))
        abort();
    if (status != RN_OK && (rn_scratch_read(folder, "journal", file + size, size + 1) != size ||
                            memcmp(file, file + size, size) != 0))
        abort();
    free(file);
    return 0;
}
