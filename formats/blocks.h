/* The rest of a table, taken in parallel blocks of rows while the next ones are read. */
#ifndef RN_FORMATS_BLOCKS_H
#define RN_FORMATS_BLOCKS_H

#include "formats/reader.h"

/* What blocks write to in each row is best kept a cache line apart. */
enum { RN_ROW_BLOCKS = 8, RN_CACHE_LINE = 64 };

/* The bounds of blocks depend on the file alone, never on the number of threads. */
typedef struct rn_row_block {
    size_t slot; /* below RN_ROW_BLOCKS, and not used again before this block is joined */
    const rn_record *records;
    size_t count;
    size_t first; /* how many records came before */
    rn_splitter splitter;
} rn_row_block;

typedef struct rn_row_work {
    void *context;
    /* Optional, before each batch of blocks. Lowering the count ends the table there. */
    int (*begin)(void *context, const rn_record *records, size_t *count, rn_error *error);
    /* On any thread. Of the reader it may use the settings, the path, rn_reader_number and
     * rn_reader_check_name. */
    int (*take)(void *context, rn_row_block *block, rn_error *error);
    /* Optional. On the caller's thread, in the file's order. */
    int (*join)(void *context, rn_row_block *block, rn_error *error);
} rn_row_work;

/* The failure is that of the first block that has one. */
int rn_read_blocks(rn_reader *reader, const rn_row_work *work, rn_error *error);

#endif
