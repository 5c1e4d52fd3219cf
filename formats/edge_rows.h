/* Reading a file of pairs: edge_rows.c takes blocks of rows on any thread, and edge_file.c joins
 * them and judges the file as a whole. */
#ifndef RN_FORMATS_EDGE_ROWS_H
#define RN_FORMATS_EDGE_ROWS_H

#include "formats/blocks.h"
#include "formats/digits.h"
#include "formats/edge_layout.h"

#define RN_EDGE_NO_NAME UINT32_MAX

enum {
    RN_EDGE_SCORE_RUN = 128,
    RN_EDGE_SCORE_ROOM = RN_LONGEST_PLAIN + 8,
    RN_EDGE_SIGN_WORDS = 32
};

/* What a file's rows have shown. */
typedef struct rn_edge_sightings {
    size_t grid_rows, unnamed_rows, unanswered_rows;
    size_t shared_names; /* rows of a grid that are columns too */
    bool zero, negative, fractional, large;
} rn_edge_sightings;

/* A block's pairs. The list's names stay as they are meanwhile, so names that are new to it are
 * gathered here, and numbered on from `known`. */
typedef struct rn_edge_block {
    const struct rn_edge_file *file;
    rn_edges edges;
    size_t known;
    rn_edge_sightings seen;
    /* The row in hand */
    rn_spans cells;
    const rn_record *record;
    rn_splitter *splitter;
    rn_buffer copy;
    /* The scores of the last pairs, end to end, which are parsed together */
    char score_texts[(RN_EDGE_SCORE_RUN + 2) * RN_EDGE_SCORE_ROOM];
    uint32_t score_starts[RN_EDGE_SCORE_RUN + 1];
    const rn_record *score_records[RN_EDGE_SCORE_RUN];
    size_t score_count;
    /* The first few spellings of a sign that were met */
    rn_names sign_words;
    int signs[RN_EDGE_SIGN_WORDS];
    rn_error *error;
    char gap[RN_CACHE_LINE];
} rn_edge_block;

typedef struct rn_edge_file {
    rn_reader *reader;
    const char *path;
    const rn_reading *settings;
    char decimal_mark;
    rn_edges *edges;
    size_t first_edge;
    rn_edge_layout layout;
    rn_row header;
    uint32_t *column_names; /* of a grid: the number of each cell's name */
    size_t grid_columns;
    rn_edge_sightings seen;
    rn_edge_block *blocks; /* RN_ROW_BLOCKS of them */
    rn_arena arena;
} rn_edge_file;

/* The `take` of an rn_row_work, whose context is the file. */
int rn_edge_take_block(void *context, rn_row_block *rows, rn_error *error);
/* Checks the name if it is new. */
int rn_edge_add_name(const rn_reader *reader, size_t line, const char *name, rn_names *names,
                     uint32_t *number, rn_error *error);

static inline int rn_edge_sign_flag(int sign)
{
    return (sign > 0) * RN_EDGE_ACTIVATES | (sign < 0) * RN_EDGE_REPRESSES;
}

static inline size_t rn_edge_grid_width(const rn_edge_file *file)
{
    return file->header.width + file->layout.shift;
}

#endif
