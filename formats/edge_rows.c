#include "formats/edge_rows.h"

#include <math.h>
#include <string.h>

typedef struct pair {
    uint32_t regulator, target;
    double score, lag;
    int flags;
} pair;

/* Lasts until the next call. Without memory it is empty, and the block fails at its end. */
static const char *cell_text(rn_edge_block *block, size_t column)
{
    block->copy.size = 0;
    const char *text = rn_spans_copy(&block->cells, column, &block->copy);
    return text ? text : "";
}

static int find_cells(rn_edge_block *block, const rn_record *record)
{
    block->record = record;
    return rn_find_cells(block->splitter, record, block->file->settings->separator,
                         block->file->path, &block->cells, block->error);
}

static size_t cell_size(const rn_edge_block *block, size_t column)
{
    const uint32_t *starts = block->cells.starts;
    return column < block->cells.count ? starts[column + 1] - starts[column] - 1 : 0;
}

/* The number of a cell that, just as it stands, is one of the names; else RN_EDGE_NO_NAME. */
static uint32_t look_up_cell(const rn_edge_block *block, size_t column, const rn_names *names)
{
    size_t size = cell_size(block, column);
    const char *text = size > 0 ? block->cells.text + block->cells.starts[column] : "'";
    return *text == '\'' ? RN_EDGE_NO_NAME : (uint32_t)rn_names_find_part(names, text, size);
}

static bool is_unnamed(rn_edge_block *block, size_t column)
{
    const char *cell = cell_text(block, column);
    return !cell[0] || !strcmp(cell, "NA") || !strcmp(cell, "#N/A") || !strcmp(cell, "Total");
}

int rn_edge_add_name(const rn_reader *reader, size_t line, const char *name, rn_names *names,
                     uint32_t *number, rn_error *error)
{
    size_t count = names->count, added = rn_names_add(names, name);
    if (added == RN_NONE)
        return RN_ERROR_MEMORY;
    *number = (uint32_t)added;
    return added < count ? RN_OK : rn_reader_check_name(reader, line, name, error);
}

static int number_name(rn_edge_block *block, size_t column, uint32_t *number)
{
    const char *name = cell_text(block, column);
    *number = (uint32_t)rn_names_find(&block->file->edges->names, name);
    if (*number != RN_EDGE_NO_NAME)
        return RN_OK;
    int status = rn_edge_add_name(block->file->reader, block->record->line, name,
                                  &block->edges.names, number, block->error);
    *number += (uint32_t)block->known;
    return status;
}

static inline int add_pair(rn_edge_block *block, pair added)
{
    rn_edges *edges = &block->edges;
    if (edges->count == edges->capacity &&
        !rn_edges_reserve(edges, 1, block->file->layout.lag != RN_NONE))
        return RN_ERROR_MEMORY;
    size_t i = edges->count++;
    edges->regulators[i] = added.regulator;
    edges->targets[i] = added.target;
    edges->scores[i] = added.score;
    if (edges->lags)
        edges->lags[i] = added.lag;
    edges->flags[i] = (uint8_t)added.flags;
    return RN_OK;
}

static int add_named_pair(rn_edge_block *block, size_t regulator, size_t target, pair added)
{
    if (is_unnamed(block, regulator) || is_unnamed(block, target)) {
        block->seen.unnamed_rows++;
        return RN_OK;
    }
    int status = number_name(block, regulator, &added.regulator);
    if (!status)
        status = number_name(block, target, &added.target);
    return status ? status : add_pair(block, added);
}

static int read_odd_value(rn_edge_block *block, size_t column, double *value)
{
    const char *cell = cell_text(block, column);
    /* Elsewhere an infinity is a gap, but -log(0) heads a ranking. */
    if (block->file->edges->ranked && column == block->file->layout.score &&
        rn_word_in(cell, "inf infinity")) {
        *value = cell[0] == '-' ? -INFINITY : INFINITY;
        return RN_OK;
    }
    int truth = rn_truth_of(cell);
    *value = truth;
    return truth >= 0 ? RN_OK
                      : rn_reader_cell_number(block->file->reader, cell, block->record->line,
                                              column, value, block->error);
}

/* NaN for an empty cell, or for RN_NONE. */
static inline int read_value(rn_edge_block *block, size_t column, double *value)
{
    size_t size = cell_size(block, column);
    *value = NAN;
    if (size == 0)
        return RN_OK;
    const uint32_t *start = &block->cells.starts[column];
    unsigned digit = (unsigned)(block->cells.text[*start] - '0');
    if (size == 1 && digit <= 9)
        *value = digit;
    else if (rn_digits_parse(block->cells.text, start, 1, block->file->decimal_mark, value) > 0)
        return read_odd_value(block, column, value);
    return RN_OK;
}

/* Gives the last pairs their scores. */
static int parse_scores(rn_edge_block *block)
{
    size_t count = block->score_count;
    if (count == 0)
        return RN_OK;
    double *scores = block->edges.scores + block->edges.count - count;
    size_t odd = rn_digits_parse(block->score_texts + RN_EDGE_SCORE_ROOM, block->score_starts,
                                 count, block->file->decimal_mark, scores);
    int status = RN_OK;
    for (size_t i = 0; odd > 0 && i < count && !status; i++)
        if (isnan(scores[i]) && !(status = find_cells(block, block->score_records[i])))
            status = read_odd_value(block, block->file->layout.score, &scores[i]);
    block->score_count = 0;
    return status;
}

/* Sets the score of the pair that was just added aside. One too long to be plain is left empty. */
static int queue_score(rn_edge_block *block)
{
    size_t column = block->file->layout.score, size = cell_size(block, column);
    size_t i = block->score_count++;
    size = size <= RN_LONGEST_PLAIN ? size : 0;
    if (size > 0)
        memcpy(block->score_texts + RN_EDGE_SCORE_ROOM + block->score_starts[i],
               block->cells.text + block->cells.starts[column], RN_LONGEST_PLAIN);
    block->score_starts[i + 1] = block->score_starts[i] + (uint32_t)size + 1;
    block->score_records[i] = block->record;
    return block->score_count == RN_EDGE_SCORE_RUN ? parse_scores(block) : RN_OK;
}

static int presence_flag(double value)
{
    return value == 0 ? RN_EDGE_ABSENT : RN_EDGE_PRESENT;
}

static inline bool is_set(rn_edge_block *block, size_t column)
{
    if (cell_size(block, column) == 0)
        return false;
    const char *cell = cell_text(block, column);
    return !strcmp(cell, "1") || rn_truth_of(cell) == 1;
}

static int read_sign(rn_edge_block *block, size_t column)
{
    size_t word = look_up_cell(block, column, &block->sign_words);
    if (word != RN_EDGE_NO_NAME)
        return block->signs[word];
    const char *cell = cell_text(block, column);
    int sign = rn_sign_of(cell, block->file->settings->decimal);
    if (block->sign_words.count == RN_EDGE_SIGN_WORDS)
        return sign;
    if ((word = rn_names_add(&block->sign_words, cell)) != RN_NONE)
        block->signs[word] = sign;
    return sign;
}

static int sign_in_row(rn_edge_block *block)
{
    const rn_edge_layout *layout = &block->file->layout;
    if (layout->sign != RN_NONE)
        return read_sign(block, layout->sign);
    return is_set(block, layout->stimulation) - is_set(block, layout->inhibition);
}

/* Files joined with cat repeat their header. */
static bool repeats_header(rn_edge_block *block)
{
    const rn_row *header = &block->file->header;
    bool same = block->file->layout.has_header && rn_spans_width(&block->cells) == header->width;
    for (size_t i = 0; same && i < header->width; i++)
        same = strcmp(cell_text(block, i), header->cells[i]) == 0;
    return same;
}

static int read_pair_row(rn_edge_block *block)
{
    const rn_edge_layout *layout = &block->file->layout;
    const rn_names *names = &block->file->edges->names;
    pair added = {look_up_cell(block, layout->regulator, names),
                  look_up_cell(block, layout->target, names), .score = NAN,
                  .flags = layout->score_flags};
    bool known = added.regulator != RN_EDGE_NO_NAME && added.target != RN_EDGE_NO_NAME;
    if (!known && repeats_header(block))
        return RN_OK;
    size_t count = block->cells.count;
    if (count <= rn_max(layout->regulator, layout->target)) {
        rn_fail_at(block->error, block->file->path, block->record->line,
                   "a pair needs a regulator and a target, but this row has only %zu cell%s", count,
                   count == 1 ? "" : "s");
        return rn_remedy(block->error, RN_ERROR_INPUT, "complete the row, or remove it");
    }
    double label = NAN;
    int status = read_value(block, layout->label, &label);
    if (!status)
        status = read_value(block, layout->lag, &added.lag);
    if (status)
        return status;
    added.flags |= rn_edge_sign_flag(sign_in_row(block));
    if (!isnan(label))
        added.flags |= presence_flag(label);
    else if (layout->label != RN_NONE)
        block->seen.unanswered_rows++;
    size_t earlier = block->edges.count;
    status = known ? add_pair(block, added)
                   : add_named_pair(block, layout->regulator, layout->target, added);
    return block->edges.count > earlier && layout->score != RN_NONE ? queue_score(block) : status;
}

static int read_sif_row(rn_edge_block *block)
{
    size_t width = rn_spans_width(&block->cells);
    if (width == 2)
        return rn_fail_at(block->error, block->file->path, block->record->line,
                          "the relation \"%.60s\" has no target", cell_text(block, 1));
    int flags = rn_edge_sign_flag(read_sign(block, 1));
    int status = RN_OK;
    for (size_t i = 2; !status && i < width; i++)
        if (cell_text(block, i)[0])
            status = add_named_pair(block, 0, i, (pair){.score = NAN, .flags = flags});
    return status;
}

/* Rows are taken as regulators here, and turned afterwards if they are not. */
static int read_grid_row(rn_edge_block *block, size_t place)
{
    if (repeats_header(block))
        return RN_OK;
    block->seen.grid_rows++;
    const rn_edge_file *file = block->file;
    size_t width = rn_edge_grid_width(file);
    if (rn_spans_width(&block->cells) > width || block->cells.count < width)
        return rn_fail_at(block->error, file->path, block->record->line,
                          "the row has %zu cells, and the matrix %zu", block->cells.count, width);
    if (!file->layout.row_names && place >= width)
        return rn_fail_at(block->error, file->path, block->record->line,
                          "a matrix without row names must be square, but this one has more than "
                          "%zu rows",
                          width);
    pair cell = {.regulator = place < width ? file->column_names[place] : RN_EDGE_NO_NAME,
                 .flags = RN_EDGE_WEIGHT};
    if (file->layout.row_names ? is_unnamed(block, 0) : cell.regulator == RN_EDGE_NO_NAME) {
        block->seen.unnamed_rows++;
        return RN_OK;
    }
    int status = file->layout.row_names ? number_name(block, 0, &cell.regulator) : RN_OK;
    bool shared = false;
    for (size_t i = file->layout.row_names; !status && i < width; i++) {
        cell.target = file->column_names[i];
        if (cell.target == RN_EDGE_NO_NAME)
            continue;
        shared |= cell.target == cell.regulator;
        status = read_value(block, i, &cell.score);
        if (!status && !isnan(cell.score) && (cell.score != 0 || file->edges->keep_empty_cells))
            status = add_pair(block, cell);
    }
    block->seen.shared_names += shared;
    return status;
}

static int read_row(rn_edge_block *block, size_t place)
{
    switch (block->file->layout.form) {
    case RN_EDGE_SIF: return read_sif_row(block);
    case RN_EDGE_GRID: return read_grid_row(block, place);
    default: return read_pair_row(block);
    }
}

/* Without a label, a score of 0 is what marks a non-edge. */
static void look_at_scores(rn_edge_block *block)
{
    const double *scores = block->edges.scores;
    uint8_t *flags = block->edges.flags;
    bool labelled = block->file->layout.label != RN_NONE;
    rn_edge_sightings seen = block->seen;
    for (size_t i = 0, count = block->edges.count; i < count; i++) {
        flags[i] |= (uint8_t)(labelled ? 0 : presence_flag(scores[i]));
        seen.zero |= scores[i] == 0;
        seen.negative |= scores[i] < 0;
        seen.fractional |= (scores[i] > 0) & (scores[i] < 1);
        seen.large |= scores[i] > 1;
    }
    block->seen = seen;
}

int rn_edge_take_block(void *context, rn_row_block *rows, rn_error *error)
{
    rn_edge_file *file = context;
    rn_edge_block *block = &file->blocks[rows->slot];
    rn_names_free(&block->edges.names);
    block->file = file;
    block->edges.count = 0;
    block->known = file->edges->names.count;
    block->seen = (rn_edge_sightings){0};
    block->splitter = &rows->splitter;
    block->error = error;
    int status = RN_OK;
    for (size_t i = 0; !status && i < rows->count; i++)
        if (!(status = find_cells(block, &rows->records[i])))
            status = read_row(block, rows->first + i);
    /* A fault among these lies in an earlier row. */
    int earlier = parse_scores(block);
    look_at_scores(block);
    return block->copy.failed ? RN_ERROR_MEMORY : earlier ? earlier : status;
}
