#include "nodes/writer/tsv.h"

#include <math.h>
#include <string.h>

#include "base/cells.h"

enum { BLOCK_CELLS = 16384, ROUND_BLOCKS = 16, ROWS_AHEAD = 8 };

/* Blocks of rows are formatted in rounds, each while the one before it is being written. */
typedef struct table_writing {
    const rn_table *table;
    rn_writer_file *file;
    bool *exact; /* for each column */
    size_t block_rows;
    size_t first_row; /* of the round */
    rn_buffer *filling, *filled;
} table_writing;

/* Times are keys by which users join tables, so they are never rounded. */
static bool holds_times(const char *name)
{
    const char *last_word = strrchr(name, '_');
    return !strcmp(last_word ? last_word + 1 : name, "time") || !strcmp(name, "onset") ||
           !strcmp(name, "first") || !strcmp(name, "last");
}

/* Exact text is slow to find, and long tables repeat each time in many rows. */
typedef struct last_time {
    double value;
    size_t size;
    char text[RN_CELL_NUMBER_ROOM];
} last_time;

static char *put_time(char *text, double value, last_time *last)
{
    if (value != last->value) {
        last->value = value;
        last->size = (size_t)(rn_cell_put_exact(last->text, value) - last->text);
    }
    return (char *)memcpy(text, last->text, sizeof last->text) + last->size;
}

/* Adds the number cells that stand side by side from column c on, each with its tab. Returns the
 * column after them. */
static size_t add_numbers(const table_writing *writing, size_t row, size_t c, last_time *last,
                          rn_buffer *text)
{
    const rn_column *columns = writing->table->columns;
    size_t count = writing->table->column_count;
    size_t ahead = rn_min(row + ROWS_AHEAD, writing->table->row_count - 1);
    size_t end = c + 1;
    while (end < count && columns[end].numbers)
        end++;
    char *at = rn_buffer_extend(text, (end - c) * RN_CELL_NUMBER_ROOM);
    if (!at)
        return end;
    for (; c < end; c++) {
        double value = columns[c].numbers[row];
        /* A wide table has more columns than the processor follows by itself. */
        __builtin_prefetch(&columns[c].numbers[ahead]);
        at = writing->exact[c] ? put_time(at, value, last) : rn_cell_put_number(at, value);
        *at++ = '\t';
    }
    text->size = (size_t)(at - text->bytes);
    return end;
}

static void end_line(rn_buffer *text)
{
    if (text->size > 0)
        text->bytes[text->size - 1] = '\n';
}

static void add_text(rn_buffer *text, const char *cell)
{
    rn_cell_text(text, cell);
    rn_buffer_add(text, "\t", 1);
}

static int format_block(const table_writing *writing, size_t block)
{
    const rn_table *table = writing->table;
    /* A copy, as neighbours in the array share a cache line. */
    rn_buffer text = writing->filling[block];
    size_t first = writing->first_row + block * writing->block_rows;
    size_t end = rn_min(first + writing->block_rows, table->row_count);
    if (first == 0) {
        for (size_t c = 0; c < table->column_count; c++)
            add_text(&text, table->columns[c].name);
        end_line(&text);
    }
    last_time last = {.value = NAN};
    for (size_t row = first; row < end && !text.failed; row++) {
        for (size_t c = 0; c < table->column_count;) {
            if (table->columns[c].numbers)
                c = add_numbers(writing, row, c, &last, &text);
            else
                add_text(&text, rn_column_text(&table->columns[c++], row));
        }
        end_line(&text);
    }
    writing->filling[block] = text;
    return text.failed ? RN_ERROR_MEMORY : RN_OK;
}

static void write_filled(const table_writing *writing)
{
    if (writing->filled[0].size == 0)
        return;
    for (size_t block = 0; block < ROUND_BLOCKS; block++) {
        rn_writer_append(writing->file, writing->filled[block].bytes, writing->filled[block].size);
        writing->filled[block].size = 0;
    }
    rn_writer_start_disk(writing->file);
}

static int write_or_format(void *context, size_t task)
{
    if (task > 0)
        return format_block(context, task - 1);
    write_filled(context);
    return RN_OK;
}

int rn_writer_table(rn_job *job, const rn_table *table, rn_writer_file *file)
{
    rn_arena arena = {0};
    rn_buffer texts[2 * ROUND_BLOCKS] = {0};
    table_writing writing = {
        .table = table,
        .file = file,
        .exact = RN_NEW(&arena, bool, table->column_count),
        .block_rows = rn_blocks(BLOCK_CELLS, rn_max(table->column_count, 1)),
        .filling = texts,
        .filled = texts + ROUND_BLOCKS,
    };
    int status = writing.exact ? RN_OK : RN_ERROR_MEMORY;
    for (size_t c = 0; c < table->column_count && !status; c++)
        writing.exact[c] = holds_times(table->columns[c].name);
    /* The first block has the header, even without a row. */
    size_t left = rn_max(rn_blocks(table->row_count, writing.block_rows), 1);
    while (!status && !file->failure && left > 0) {
        size_t blocks = rn_min(left, ROUND_BLOCKS);
        status = rn_job_parallel(job, 1 + blocks, write_or_format, &writing);
        rn_buffer *written = writing.filled;
        writing.filled = writing.filling;
        writing.filling = written;
        writing.first_row += blocks * writing.block_rows;
        left -= blocks;
    }
    if (!status)
        write_filled(&writing);
    for (size_t i = 0; i < RN_COUNT(texts); i++)
        rn_buffer_free(&texts[i]);
    rn_arena_free(&arena);
    return status;
}
