/* Reads a file of pairs, in parallel blocks of rows. */
#include <math.h>
#include <string.h>

#include "formats/blocks.h"
#include "formats/edge_layout.h"
#include "formats/edges.h"

#define NO_NAME UINT32_MAX

/* What a file's rows have shown. */
typedef struct sightings {
    size_t rows, unnamed_rows, unanswered_rows;
    size_t shared_names; /* rows of a grid that are columns too */
    bool zero, negative, fractional, large;
} sightings;

/* A block's pairs. The list's names stay as they are meanwhile, so names that are new to it are
 * gathered here, and numbered on from `known`. */
typedef struct block_pairs {
    const struct edge_file *file;
    rn_edges edges;
    size_t known;
    sightings seen;
    rn_error *error;
    char gap[RN_CACHE_LINE];
} block_pairs;

typedef struct edge_file {
    rn_reader *reader;
    rn_edges *edges;
    size_t first_edge;
    rn_edge_layout layout;
    rn_row header;
    uint32_t *column_names; /* of a grid: the number of each cell's name */
    size_t grid_columns;
    sightings seen;
    block_pairs blocks[RN_ROW_BLOCKS];
    rn_arena arena;
} edge_file;

typedef struct pair {
    uint32_t regulator, target;
    double score, lag;
    int flags;
} pair;

/* Rows, on any thread */

static bool is_unnamed(const char *cell)
{
    return !cell[0] || !strcmp(cell, "NA") || !strcmp(cell, "#N/A") || !strcmp(cell, "Total");
}

static int add_name(const rn_reader *reader, size_t line, const char *name, rn_names *names,
                    uint32_t *number, rn_error *error)
{
    size_t count = names->count, added = rn_names_add(names, name);
    if (added == RN_NONE)
        return RN_ERROR_MEMORY;
    *number = (uint32_t)added;
    return added < count ? RN_OK : rn_reader_check_name(reader, line, name, error);
}

static int number_name(block_pairs *block, size_t line, const char *name, uint32_t *number)
{
    *number = (uint32_t)rn_names_find(&block->file->edges->names, name);
    if (*number != NO_NAME)
        return RN_OK;
    int status =
        add_name(block->file->reader, line, name, &block->edges.names, number, block->error);
    *number += (uint32_t)block->known;
    return status;
}

static inline int add_pair(block_pairs *block, pair added)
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
    block->seen.zero |= added.score == 0;
    block->seen.negative |= added.score < 0;
    block->seen.fractional |= (added.score > 0) & (added.score < 1);
    block->seen.large |= added.score > 1;
    return RN_OK;
}

static inline int add_named_pair(block_pairs *block, size_t line, const char *regulator,
                                 const char *target, pair added)
{
    if (is_unnamed(regulator) || is_unnamed(target)) {
        block->seen.unnamed_rows++;
        return RN_OK;
    }
    int status = number_name(block, line, regulator, &added.regulator);
    if (!status)
        status = number_name(block, line, target, &added.target);
    return status ? status : add_pair(block, added);
}

/* NaN for an empty cell, or for RN_NONE. */
static inline int read_value(const block_pairs *block, const rn_row *row, size_t column,
                             double *value)
{
    const char *cell = rn_cell(row, column);
    *value = NAN;
    if (!cell[0])
        return RN_OK;
    if (cell[0] > '9' && rn_truth_of(cell) >= 0)
        *value = rn_truth_of(cell);
    else if ((unsigned)(cell[0] - '0') <= 9 && !cell[1])
        *value = cell[0] - '0';
    else
        return rn_reader_number(block->file->reader, row, column, value, block->error);
    return RN_OK;
}

static int sign_flag(int sign)
{
    return (sign > 0) * RN_EDGE_ACTIVATES | (sign < 0) * RN_EDGE_REPRESSES;
}

static int presence_flag(double value)
{
    return value == 0 ? RN_EDGE_ABSENT : RN_EDGE_PRESENT;
}

static bool is_set(const char *cell)
{
    return cell[0] && (!strcmp(cell, "1") || rn_truth_of(cell) == 1);
}

static int sign_in_row(const edge_file *file, const rn_row *row)
{
    const rn_edge_layout *layout = &file->layout;
    if (layout->sign != RN_NONE)
        return rn_sign_of(rn_cell(row, layout->sign), rn_reader_settings(file->reader)->decimal);
    return is_set(rn_cell(row, layout->stimulation)) - is_set(rn_cell(row, layout->inhibition));
}

static int read_pair_row(block_pairs *block, const rn_row *row)
{
    const rn_edge_layout *layout = &block->file->layout;
    if (row->count <= rn_max(layout->regulator, layout->target)) {
        rn_fail_at(block->error, rn_reader_path(block->file->reader), row->line,
                   "a pair needs a regulator and a target, but this row has only %zu cell%s",
                   row->count, row->count == 1 ? "" : "s");
        return rn_remedy(block->error, RN_ERROR_INPUT, "complete the row, or remove it");
    }
    double score = NAN, label = NAN, lag = NAN;
    int status = read_value(block, row, layout->score, &score);
    if (!status)
        status = read_value(block, row, layout->label, &label);
    if (!status)
        status = read_value(block, row, layout->lag, &lag);
    if (status)
        return status;
    int flags = layout->score_flags | sign_flag(sign_in_row(block->file, row));
    if (layout->label == RN_NONE)
        flags |= presence_flag(score);
    else if (!isnan(label))
        flags |= presence_flag(label);
    else
        block->seen.unanswered_rows++;
    return add_named_pair(block, row->line, row->cells[layout->regulator],
                          row->cells[layout->target],
                          (pair){.score = score, .lag = lag, .flags = flags});
}

static int read_sif_row(block_pairs *block, const rn_row *row)
{
    if (row->width == 2)
        return rn_fail_at(block->error, rn_reader_path(block->file->reader), row->line,
                          "the relation \"%.60s\" has no target", row->cells[1]);
    int flags = RN_EDGE_PRESENT | sign_flag(rn_sign_of(rn_cell(row, 1), RN_DECIMAL_POINT));
    int status = RN_OK;
    for (size_t i = 2; !status && i < row->width; i++)
        if (row->cells[i][0])
            status = add_named_pair(block, row->line, row->cells[0], row->cells[i],
                                    (pair){.score = NAN, .flags = flags});
    return status;
}

static size_t grid_width(const edge_file *file)
{
    return file->header.width + file->layout.shift;
}

/* Rows are taken as regulators here, and turned afterwards if they are not. */
static int read_grid_row(block_pairs *block, const rn_row *row, size_t place)
{
    const edge_file *file = block->file;
    const char *path = rn_reader_path(file->reader);
    size_t width = grid_width(file);
    if (row->width > width || row->count < width)
        return rn_fail_at(block->error, path, row->line,
                          "the row has %zu cells, and the matrix %zu", row->count, width);
    if (!file->layout.row_names && place >= width)
        return rn_fail_at(block->error, path, row->line,
                          "a matrix without row names must be square, but this one has more than "
                          "%zu rows",
                          width);
    pair cell = {.regulator = place < width ? file->column_names[place] : NO_NAME};
    if (file->layout.row_names ? is_unnamed(row->cells[0]) : cell.regulator == NO_NAME) {
        block->seen.unnamed_rows++;
        return RN_OK;
    }
    int status = file->layout.row_names
                     ? number_name(block, row->line, row->cells[0], &cell.regulator)
                     : RN_OK;
    bool shared = false;
    for (size_t i = file->layout.row_names; !status && i < width; i++) {
        cell.target = file->column_names[i];
        if (cell.target == NO_NAME)
            continue;
        shared |= cell.target == cell.regulator;
        status = read_value(block, row, i, &cell.score);
        cell.flags = RN_EDGE_WEIGHT | presence_flag(cell.score);
        if (!status && !isnan(cell.score) && (cell.score != 0 || file->edges->keep_empty_cells))
            status = add_pair(block, cell);
    }
    block->seen.shared_names += shared;
    return status;
}

static int read_row(block_pairs *block, const rn_row *row, size_t place)
{
    block->seen.rows++;
    switch (block->file->layout.form) {
    case RN_EDGE_SIF: return read_sif_row(block, row);
    case RN_EDGE_GRID: return read_grid_row(block, row, place);
    default: return read_pair_row(block, row);
    }
}

/* Files joined with cat repeat their header. */
static bool repeats_header(const edge_file *file, const rn_row *row)
{
    if (!file->layout.has_header || row->width != file->header.width)
        return false;
    const char **cells = file->header.cells;
    for (size_t i = 0; i < row->width; i++)
        if (row->cells[i][0] != cells[i][0] || strcmp(row->cells[i], cells[i]) != 0)
            return false;
    return true;
}

static block_pairs *begin_block(edge_file *file, size_t slot, rn_error *error)
{
    block_pairs *block = &file->blocks[slot];
    rn_names_free(&block->edges.names);
    block->edges.count = 0;
    *block = (block_pairs){
        .file = file, .edges = block->edges, .known = file->edges->names.count, .error = error};
    return block;
}

static int take_block(void *context, rn_row_block *rows, rn_error *error)
{
    edge_file *file = context;
    block_pairs *block = begin_block(file, rows->slot, error);
    int status = RN_OK;
    for (size_t i = 0; !status && i < rows->count; i++) {
        rn_row row;
        status = rn_reader_split(file->reader, &rows->splitter, &rows->records[i], &row, error);
        if (!status && !repeats_header(file, &row))
            status = read_row(block, &row, rows->first + i);
    }
    return status;
}

/* The file as a whole */

/* Gives the block's new names their numbers in the list. */
static int adopt_names(rn_names *names, block_pairs *block)
{
    rn_edges *pairs = &block->edges;
    rn_arena arena = {0};
    uint32_t *numbers = RN_NEW(&arena, uint32_t, pairs->names.count);
    for (size_t i = 0; !arena.failed && i < pairs->names.count; i++) {
        numbers[i] = (uint32_t)rn_names_add(names, pairs->names.items[i]);
        arena.failed = numbers[i] == NO_NAME;
    }
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t i = 0; !status && i < pairs->count; i++) {
        if (pairs->regulators[i] >= block->known)
            pairs->regulators[i] = numbers[pairs->regulators[i] - block->known];
        if (pairs->targets[i] >= block->known)
            pairs->targets[i] = numbers[pairs->targets[i] - block->known];
    }
    rn_arena_free(&arena);
    return status;
}

static int join_pairs(edge_file *file, block_pairs *block)
{
    const sightings *more = &block->seen;
    file->seen.rows += more->rows;
    file->seen.unnamed_rows += more->unnamed_rows;
    file->seen.unanswered_rows += more->unanswered_rows;
    file->seen.shared_names += more->shared_names;
    file->seen.zero |= more->zero;
    file->seen.negative |= more->negative;
    file->seen.fractional |= more->fractional;
    file->seen.large |= more->large;
    if (block->edges.names.count > 0 && adopt_names(&file->edges->names, block))
        return RN_ERROR_MEMORY;
    return rn_edges_append(file->edges, &block->edges) ? RN_OK : RN_ERROR_MEMORY;
}

static int join_block(void *context, rn_row_block *rows, rn_error *error)
{
    (void)error;
    edge_file *file = context;
    return join_pairs(file, &file->blocks[rows->slot]);
}

static int name_columns(edge_file *file, rn_error *error)
{
    const rn_edge_layout *layout = &file->layout;
    file->column_names = RN_NEW(&file->arena, uint32_t, grid_width(file));
    int status = file->column_names ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = layout->row_names; !status && i < grid_width(file); i++) {
        const char *name = file->header.cells[i - layout->shift];
        file->column_names[i] = NO_NAME;
        if (!name[0] || (i < RN_EDGE_COLUMNS && layout->text_columns >> i & 1))
            continue;
        file->grid_columns++;
        status = add_name(file->reader, file->header.line, name, &file->edges->names,
                          &file->column_names[i], error);
    }
    return status;
}

static int orient_grid(edge_file *file, rn_error *error)
{
    size_t rows = file->seen.rows, columns = file->grid_columns;
    if (!file->layout.row_names && rows < columns)
        return rn_fail_at(error, rn_reader_path(file->reader), 0,
                          "a matrix without row names must be square, but this one has %zu rows "
                          "and %zu columns",
                          rows, columns);
    const char *corner = file->layout.shift ? "" : file->header.cells[0];
    bool square = file->seen.shared_names == columns && rows == columns;
    bool turned = !rn_word_in(corner, RN_REGULATOR_WORDS) &&
                  (!square || rn_word_in(corner, "target targets targetgene"));
    rn_reader_note(file->reader, "read as a matrix whose %s are the regulators",
                   turned ? "columns" : "rows");
    rn_edges *edges = file->edges;
    for (size_t i = file->first_edge; turned && i < edges->count; i++) {
        uint32_t regulator = edges->targets[i];
        edges->targets[i] = edges->regulators[i];
        edges->regulators[i] = regulator;
    }
    return RN_OK;
}

static int read_rows(edge_file *file, rn_error *error)
{
    bool grid = file->layout.form == RN_EDGE_GRID;
    int status = grid ? name_columns(file, error) : RN_OK;
    if (!status && !file->layout.has_header) {
        block_pairs *first = begin_block(file, 0, error);
        if (!(status = read_row(first, &file->header, 0)))
            status = join_pairs(file, first);
    }
    rn_row_work work = {.context = file, .take = take_block, .join = join_block};
    if (!status)
        status = rn_read_blocks(file->reader, &work, error);
    return !status && grid ? orient_grid(file, error) : status;
}

/* A 1 means activation only in a file that also has repression. Scores between 0 and 1 can serve
 * as probabilities. Among nothing but 0 and 1, a gap is no answer. */
static void interpret_scores(edge_file *file)
{
    const rn_edge_layout *layout = &file->layout;
    const sightings seen = file->seen;
    const double *scores = file->edges->scores;
    uint8_t *flags = file->edges->flags;
    size_t first = file->first_edge, end = file->edges->count;
    bool bounded = !seen.negative && !seen.large;
    bool called_probability = layout->score_flags & RN_EDGE_PROBABILITY;
    if (called_probability && !bounded)
        rn_reader_note(
            file->reader,
            "the probabilities are not all between 0 and 1, so they count as mere scores");
    if (called_probability != (bounded && (called_probability || seen.fractional)))
        for (size_t i = first; i < end; i++)
            flags[i] ^= RN_EDGE_PROBABILITY;
    if (seen.negative && layout->sign == RN_NONE && layout->inhibition == RN_NONE)
        for (size_t i = first; i < end; i++)
            flags[i] = (uint8_t)((flags[i] & ~RN_EDGE_CONFLICTING) |
                                 sign_flag((scores[i] > 0) - (scores[i] < 0)));
    if (!seen.zero || !bounded || seen.fractional || layout->label != RN_NONE)
        return;
    for (size_t i = first; i < end; i++) {
        if (isnan(scores[i])) {
            flags[i] &= (uint8_t)~RN_EDGE_PRESENT;
            file->seen.unanswered_rows++;
        }
    }
}

static int finish(edge_file *file, rn_error *error)
{
    if (file->edges->count == file->first_edge)
        return rn_fail_at(error, rn_reader_path(file->reader), 0, "the file lists no pair");
    interpret_scores(file);
    if (file->seen.unnamed_rows > 0)
        rn_reader_note(file->reader, "skipped %zu rows that lack a name", file->seen.unnamed_rows);
    if (file->seen.unanswered_rows > 0)
        rn_reader_note(file->reader, "%zu pairs are marked neither 1 nor 0, so are not known edges",
                       file->seen.unanswered_rows);
    rn_edge_repeats repeats;
    int status = rn_edges_join_repeats(file->edges, &repeats);
    if (repeats.count > 0)
        rn_reader_note(file->reader, "%zu repeated pairs were counted once", repeats.count);
    if (repeats.conflicts > 0)
        rn_reader_note(file->reader,
                       "%zu pairs are listed with conflicting signs and so have none, such as "
                       "%s -> %s",
                       repeats.conflicts, repeats.regulator, repeats.target);
    return status;
}

int rn_edges_take(rn_reader *reader, rn_edges *edges, rn_error *error)
{
    edge_file file = {.reader = reader, .edges = edges, .first_edge = edges->count};
    int status = rn_edge_layout_find(reader, &file.arena, &file.header, &file.layout, error);
    if (!status && edges->ranked)
        rn_edge_layout_rank(reader, &file.header, &file.layout);
    if (!status)
        status = read_rows(&file, error);
    if (!status)
        status = finish(&file, error);
    for (size_t i = 0; i < RN_ROW_BLOCKS; i++)
        rn_edges_free(&file.blocks[i].edges);
    rn_arena_free(&file.arena);
    return status;
}

int rn_edges_read(const char *path, const rn_reading *reading, rn_edges *edges, rn_error *error)
{
    rn_reader *reader = NULL;
    int status = rn_reader_open(path, reading, &reader, error);
    if (!status)
        status = rn_edges_take(reader, edges, error);
    rn_reader_close(reader);
    return status;
}
