#include "nodes/writer/tsv.h"

#include <string.h>

#include "base/cells.h"

enum { BLOCK_CELLS = 16384, ROUND_BLOCKS = 32 };

/* A run of blocks that are formatted together, and then written in order. */
typedef struct round_of_blocks {
    const rn_table *table;
    const bool *exact; /* for each column */
    size_t first_row, block_rows;
    rn_buffer texts[ROUND_BLOCKS];
} round_of_blocks;

/* Times are keys by which users join tables, so they are never rounded. */
static bool holds_times(const char *name)
{
    const char *last_word = strrchr(name, '_');
    return !strcmp(last_word ? last_word + 1 : name, "time") || !strcmp(name, "onset") ||
           !strcmp(name, "first") || !strcmp(name, "last");
}

/* Where a cell lies in its block's text. */
typedef struct span {
    size_t start, size;
} span;

static bool repeats_row_above(const rn_column *column, size_t row)
{
    return column->numbers ? column->numbers[row] == column->numbers[row - 1]
                           : rn_column_text(column, row) == rn_column_text(column, row - 1);
}

static void add_cell(rn_buffer *text, const rn_column *column, size_t row, bool exact)
{
    if (!column->numbers)
        rn_cell_text(text, rn_column_text(column, row));
    else if (exact)
        rn_cell_exact(text, column->numbers[row]);
    else
        rn_cell_number(text, column->numbers[row]);
}

static int format_block(void *context, size_t block)
{
    round_of_blocks *round = context;
    const rn_table *table = round->table;
    rn_arena arena = {0};
    span *above = RN_NEW(&arena, span, table->column_count);
    if (!above)
        return RN_ERROR_MEMORY;
    /* A copy, as neighbours in the array share a cache line. */
    rn_buffer text = round->texts[block];
    text.size = 0;
    size_t first = round->first_row + block * round->block_rows;
    size_t end = rn_min(first + round->block_rows, table->row_count);
    for (size_t row = first; row < end && !text.failed; row++) {
        for (size_t c = 0; c < table->column_count; c++) {
            size_t start = text.size;
            /* Long tables repeat their keys, and copying is cheaper than formatting. */
            bool repeats = row > first && repeats_row_above(&table->columns[c], row);
            if (!repeats)
                add_cell(&text, &table->columns[c], row, round->exact[c]);
            size_t copied = repeats ? above[c].size : 0;
            char *room = rn_buffer_extend(&text, copied + 1);
            if (!room)
                break;
            memcpy(room, text.bytes + above[c].start, copied);
            room[copied] = c + 1 < table->column_count ? '\t' : '\n';
            above[c] = (span){start, text.size - 1 - start};
        }
    }
    round->texts[block] = text;
    rn_arena_free(&arena);
    return text.failed ? RN_ERROR_MEMORY : RN_OK;
}

static int write_header(const rn_table *table, rn_writer_file *file)
{
    rn_buffer header = {0};
    for (size_t c = 0; c < table->column_count; c++) {
        rn_cell_text(&header, table->columns[c].name);
        rn_buffer_text(&header, c + 1 < table->column_count ? "\t" : "\n");
    }
    int status = header.failed ? RN_ERROR_MEMORY : RN_OK;
    rn_writer_append(file, header.bytes, header.size);
    rn_buffer_free(&header);
    return status;
}

int rn_writer_table(rn_job *job, const rn_table *table, rn_writer_file *file)
{
    rn_arena arena = {0};
    bool *exact = RN_NEW(&arena, bool, table->column_count);
    if (!exact)
        return RN_ERROR_MEMORY;
    for (size_t c = 0; c < table->column_count; c++)
        exact[c] = holds_times(table->columns[c].name);
    round_of_blocks round = {
        .table = table,
        .exact = exact,
        .block_rows = rn_blocks(BLOCK_CELLS, rn_max(table->column_count, 1)),
    };
    int status = write_header(table, file);
    while (!status && !file->failure && round.first_row < table->row_count) {
        size_t left = rn_blocks(table->row_count - round.first_row, round.block_rows);
        size_t blocks = rn_min(left, ROUND_BLOCKS);
        status = rn_job_parallel(job, blocks, format_block, &round);
        for (size_t block = 0; block < blocks && !status; block++)
            rn_writer_append(file, round.texts[block].bytes, round.texts[block].size);
        round.first_row += blocks * round.block_rows;
    }
    for (size_t block = 0; block < ROUND_BLOCKS; block++)
        rn_buffer_free(&round.texts[block]);
    rn_arena_free(&arena);
    return status;
}
