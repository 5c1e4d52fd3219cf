/* Splitting one record of a table into cells, and finding cells by name. */
#ifndef RN_FORMATS_CELLS_H
#define RN_FORMATS_CELLS_H

#include "base/buffer.h"
#include "base/memory.h"
#include "base/names.h"
#include "runnel_node.h"

/* A line without its end, or several if a quoted cell spans them. It lies in the reader's padded
 * text, and is not followed by a NUL. */
typedef struct rn_record {
    const char *text;
    size_t size, line;
    bool after_gap; /* an empty row came just before */
    bool has_quote;
} rn_record;

/* Cells are unquoted, trimmed of spaces, and without the ' that guards our own tables' cells. */
typedef struct rn_row {
    const char **cells;
    size_t count; /* 0 at the end of the file */
    size_t width; /* up to the last cell that is not empty */
    size_t line;
    bool after_gap;
} rn_row;

/* A record's cells before they are copied: unquoted, in padded text, and not yet trimmed. Cell i
 * ends a byte before starts[i + 1]. */
typedef struct rn_spans {
    const char *text;
    const uint32_t *starts;
    size_t count;
} rn_spans;

/* Holds the cells of the last row split. Starts as {0}. */
typedef struct rn_splitter {
    char *text;
    uint32_t *starts;
    const char **cells;
    size_t text_capacity, start_capacity, cell_capacity;
} rn_splitter;

/* A run of spaces is one separator. The separator '\n' leaves a line whole. */
int rn_find_cells(rn_splitter *splitter, const rn_record *record, char separator, const char *path,
                  rn_spans *spans, rn_error *error);
/* Up to the last cell that is not empty. */
size_t rn_spans_width(const rn_spans *spans);
/* Adds a cell, as a row would have it, and a NUL to the text. Gives the copy, or NULL without
 * memory. */
const char *rn_spans_copy(const rn_spans *spans, size_t column, rn_buffer *text);
/* As rn_find_cells, and makes each cell a string. */
int rn_split(rn_splitter *splitter, const rn_record *record, char separator, const char *path,
             rn_row *row, rn_error *error);
void rn_splitter_free(rn_splitter *splitter);
/* True if the text is one row whose quotes all follow the rules of CSV. */
bool rn_is_quoted_row(const char *text, size_t size, char separator);

/* "" past the row's end, so also for RN_NONE. */
static inline const char *rn_cell(const rn_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

size_t rn_row_filled(const rn_row *row);
/* A copy that outlives the next read. Test arena->failed. */
rn_row rn_row_copy(const rn_row *row, rn_arena *arena);

/* True if the text is one of the words, which are lower case and parted by spaces. Only its letters
 * and digits count, in any case: "Gene ID" and "gene_id" are both "geneid". */
bool rn_word_in(const char *text, const char *words);
/* The column named by the first of the words that names any, or RN_NONE. */
size_t rn_row_find(const rn_row *row, const char *words);
/* A copy with its ASCII letters in lower case. NULL without memory. */
char *rn_lower_case(const char *text, rn_arena *arena);

#endif
