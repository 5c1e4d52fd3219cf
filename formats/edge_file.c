/* Reads a file of pairs, in parallel blocks of rows. */
#include <math.h>
#include <string.h>

#include "formats/blocks.h"
#include "formats/digits.h"
#include "formats/edge_layout.h"
#include "formats/edges.h"

#define NO_NAME UINT32_MAX

enum { SCORE_RUN = 128, SCORE_ROOM = RN_LONGEST_PLAIN + 8, SIGN_WORDS = 32 };

/* What a file's rows have shown. */
typedef struct sightings {
    size_t grid_rows, unnamed_rows, unanswered_rows;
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
    /* The row in hand */
    rn_spans cells;
    const rn_record *record;
    rn_splitter *splitter;
    rn_buffer copy;
    /* The scores of the last pairs, end to end, which are parsed together */
    char score_texts[(SCORE_RUN + 2) * SCORE_ROOM];
    uint32_t score_starts[SCORE_RUN + 1];
    const rn_record *score_records[SCORE_RUN];
    size_t score_count;
    /* The first few spellings of a sign that were met */
    rn_names sign_words;
    int signs[SIGN_WORDS];
    rn_error *error;
    char gap[RN_CACHE_LINE];
} block_pairs;

typedef struct edge_file {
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
    sightings seen;
    block_pairs *blocks; /* RN_ROW_BLOCKS of them */
    rn_arena arena;
} edge_file;

typedef struct pair {
    uint32_t regulator, target;
    double score, lag;
    int flags;
} pair;

/* Rows, on any thread */

/* Lasts until the next call. Without memory it is empty, and the block fails at its end. */
static const char *cell_text(block_pairs *block, size_t column)
{
    block->copy.size = 0;
    const char *text = rn_spans_copy(&block->cells, column, &block->copy);
    return text ? text : "";
}

static int find_cells(block_pairs *block, const rn_record *record)
{
    block->record = record;
    return rn_find_cells(block->splitter, record, block->file->settings->separator,
                         block->file->path, &block->cells, block->error);
}

static size_t cell_size(const block_pairs *block, size_t column)
{
    const uint32_t *starts = block->cells.starts;
    return column < block->cells.count ? starts[column + 1] - starts[column] - 1 : 0;
}

/* The number of a cell that, just as it stands, is one of the names; else NO_NAME. */
static uint32_t find_cell(const block_pairs *block, size_t column, const rn_names *names)
{
    size_t size = cell_size(block, column);
    const char *text = size > 0 ? block->cells.text + block->cells.starts[column] : "'";
    return *text == '\'' ? NO_NAME : (uint32_t)rn_names_find_part(names, text, size);
}

static bool is_unnamed(block_pairs *block, size_t column)
{
    const char *cell = cell_text(block, column);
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

static int number_name(block_pairs *block, size_t column, uint32_t *number)
{
    const char *name = cell_text(block, column);
    *number = (uint32_t)rn_names_find(&block->file->edges->names, name);
    if (*number != NO_NAME)
        return RN_OK;
    int status = add_name(block->file->reader, block->record->line, name, &block->edges.names,
                          number, block->error);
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
    return RN_OK;
}

static int add_named_pair(block_pairs *block, size_t regulator, size_t target, pair added)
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

static int read_odd_value(block_pairs *block, size_t column, double *value)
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
static inline int read_value(block_pairs *block, size_t column, double *value)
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
static int parse_scores(block_pairs *block)
{
    size_t count = block->score_count;
    if (count == 0)
        return RN_OK;
    double *scores = block->edges.scores + block->edges.count - count;
    size_t odd = rn_digits_parse(block->score_texts + SCORE_ROOM, block->score_starts, count,
                                 block->file->decimal_mark, scores);
    int status = RN_OK;
    for (size_t i = 0; odd > 0 && i < count && !status; i++)
        if (isnan(scores[i]) && !(status = find_cells(block, block->score_records[i])))
            status = read_odd_value(block, block->file->layout.score, &scores[i]);
    block->score_count = 0;
    return status;
}

/* Sets the score of the pair that was just added aside. One too long to be plain is left empty. */
static int queue_score(block_pairs *block)
{
    size_t column = block->file->layout.score, size = cell_size(block, column);
    size_t i = block->score_count++;
    size = size <= RN_LONGEST_PLAIN ? size : 0;
    if (size > 0)
        memcpy(block->score_texts + SCORE_ROOM + block->score_starts[i],
               block->cells.text + block->cells.starts[column], RN_LONGEST_PLAIN);
    block->score_starts[i + 1] = block->score_starts[i] + (uint32_t)size + 1;
    block->score_records[i] = block->record;
    return block->score_count == SCORE_RUN ? parse_scores(block) : RN_OK;
}

static int sign_flag(int sign)
{
    return (sign > 0) * RN_EDGE_ACTIVATES | (sign < 0) * RN_EDGE_REPRESSES;
}

static int presence_flag(double value)
{
    return value == 0 ? RN_EDGE_ABSENT : RN_EDGE_PRESENT;
}

static inline bool is_set(block_pairs *block, size_t column)
{
    if (cell_size(block, column) == 0)
        return false;
    const char *cell = cell_text(block, column);
    return !strcmp(cell, "1") || rn_truth_of(cell) == 1;
}

static int read_sign(block_pairs *block, size_t column)
{
    size_t word = find_cell(block, column, &block->sign_words);
    if (word != NO_NAME)
        return block->signs[word];
    const char *cell = cell_text(block, column);
    int sign = rn_sign_of(cell, block->file->settings->decimal);
    if (block->sign_words.count == SIGN_WORDS)
        return sign;
    if ((word = rn_names_add(&block->sign_words, cell)) != RN_NONE)
        block->signs[word] = sign;
    return sign;
}

static int sign_in_row(block_pairs *block)
{
    const rn_edge_layout *layout = &block->file->layout;
    if (layout->sign != RN_NONE)
        return read_sign(block, layout->sign);
    return is_set(block, layout->stimulation) - is_set(block, layout->inhibition);
}

/* Files joined with cat repeat their header. */
static bool repeats_header(block_pairs *block)
{
    const rn_row *header = &block->file->header;
    bool same = block->file->layout.has_header && rn_spans_width(&block->cells) == header->width;
    for (size_t i = 0; same && i < header->width; i++)
        same = strcmp(cell_text(block, i), header->cells[i]) == 0;
    return same;
}

static int read_pair_row(block_pairs *block)
{
    const rn_edge_layout *layout = &block->file->layout;
    const rn_names *names = &block->file->edges->names;
    pair added = {find_cell(block, layout->regulator, names),
                  find_cell(block, layout->target, names), .score = NAN,
                  .flags = layout->score_flags};
    bool known = added.regulator != NO_NAME && added.target != NO_NAME;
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
    added.flags |= sign_flag(sign_in_row(block));
    if (!isnan(label))
        added.flags |= presence_flag(label);
    else if (layout->label != RN_NONE)
        block->seen.unanswered_rows++;
    size_t earlier = block->edges.count;
    status = known ? add_pair(block, added)
                   : add_named_pair(block, layout->regulator, layout->target, added);
    return block->edges.count > earlier && layout->score != RN_NONE ? queue_score(block) : status;
}

static int read_sif_row(block_pairs *block)
{
    size_t width = rn_spans_width(&block->cells);
    if (width == 2)
        return rn_fail_at(block->error, block->file->path, block->record->line,
                          "the relation \"%.60s\" has no target", cell_text(block, 1));
    int flags = sign_flag(read_sign(block, 1));
    int status = RN_OK;
    for (size_t i = 2; !status && i < width; i++)
        if (cell_text(block, i)[0])
            status = add_named_pair(block, 0, i, (pair){.score = NAN, .flags = flags});
    return status;
}

static size_t grid_width(const edge_file *file)
{
    return file->header.width + file->layout.shift;
}

/* Rows are taken as regulators here, and turned afterwards if they are not. */
static int read_grid_row(block_pairs *block, size_t place)
{
    if (repeats_header(block))
        return RN_OK;
    block->seen.grid_rows++;
    const edge_file *file = block->file;
    size_t width = grid_width(file);
    if (rn_spans_width(&block->cells) > width || block->cells.count < width)
        return rn_fail_at(block->error, file->path, block->record->line,
                          "the row has %zu cells, and the matrix %zu", block->cells.count, width);
    if (!file->layout.row_names && place >= width)
        return rn_fail_at(block->error, file->path, block->record->line,
                          "a matrix without row names must be square, but this one has more than "
                          "%zu rows",
                          width);
    pair cell = {.regulator = place < width ? file->column_names[place] : NO_NAME,
                 .flags = RN_EDGE_WEIGHT};
    if (file->layout.row_names ? is_unnamed(block, 0) : cell.regulator == NO_NAME) {
        block->seen.unnamed_rows++;
        return RN_OK;
    }
    int status = file->layout.row_names ? number_name(block, 0, &cell.regulator) : RN_OK;
    bool shared = false;
    for (size_t i = file->layout.row_names; !status && i < width; i++) {
        cell.target = file->column_names[i];
        if (cell.target == NO_NAME)
            continue;
        shared |= cell.target == cell.regulator;
        status = read_value(block, i, &cell.score);
        if (!status && !isnan(cell.score) && (cell.score != 0 || file->edges->keep_empty_cells))
            status = add_pair(block, cell);
    }
    block->seen.shared_names += shared;
    return status;
}

static int read_row(block_pairs *block, size_t place)
{
    switch (block->file->layout.form) {
    case RN_EDGE_SIF: return read_sif_row(block);
    case RN_EDGE_GRID: return read_grid_row(block, place);
    default: return read_pair_row(block);
    }
}

/* Without a label, a score of 0 is what marks a non-edge. */
static void look_at_scores(block_pairs *block)
{
    const double *scores = block->edges.scores;
    uint8_t *flags = block->edges.flags;
    bool labelled = block->file->layout.label != RN_NONE;
    sightings seen = block->seen;
    for (size_t i = 0, count = block->edges.count; i < count; i++) {
        flags[i] |= (uint8_t)(labelled ? 0 : presence_flag(scores[i]));
        seen.zero |= scores[i] == 0;
        seen.negative |= scores[i] < 0;
        seen.fractional |= (scores[i] > 0) & (scores[i] < 1);
        seen.large |= scores[i] > 1;
    }
    block->seen = seen;
}

static int take_block(void *context, rn_row_block *rows, rn_error *error)
{
    edge_file *file = context;
    block_pairs *block = &file->blocks[rows->slot];
    rn_names_free(&block->edges.names);
    block->file = file;
    block->edges.count = 0;
    block->known = file->edges->names.count;
    block->seen = (sightings){0};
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

static int join_block(void *context, rn_row_block *rows, rn_error *error)
{
    (void)error;
    edge_file *file = context;
    block_pairs *block = &file->blocks[rows->slot];
    const sightings *more = &block->seen;
    file->seen.grid_rows += more->grid_rows;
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
    size_t rows = file->seen.grid_rows, columns = file->grid_columns;
    if (!file->layout.row_names && rows < columns)
        return rn_fail_at(error, file->path, 0,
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
    if (!status)
        status =
            rn_reader_skip_to(file->reader, file->header.line + file->layout.has_header, error);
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
        return rn_fail_at(error, file->path, 0, "the file lists no pair");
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
    const rn_reading *settings = rn_reader_settings(reader);
    edge_file file = {.reader = reader,
                      .path = rn_reader_path(reader),
                      .settings = settings,
                      .decimal_mark = rn_decimal_mark(settings->decimal),
                      .edges = edges,
                      .first_edge = edges->count};
    rn_mark start = rn_reader_mark(reader);
    int status = rn_edge_layout_find(reader, &file.arena, &file.header, &file.layout, error);
    rn_reader_return(reader, start);
    if (!status && !(file.blocks = RN_NEW(&file.arena, block_pairs, RN_ROW_BLOCKS)))
        status = RN_ERROR_MEMORY;
    if (!status && edges->ranked)
        rn_edge_layout_rank(reader, &file.header, &file.layout);
    if (!status)
        status = read_rows(&file, error);
    if (!status)
        status = finish(&file, error);
    for (size_t i = 0; file.blocks && i < RN_ROW_BLOCKS; i++) {
        rn_edges_free(&file.blocks[i].edges);
        rn_buffer_free(&file.blocks[i].copy);
        rn_names_free(&file.blocks[i].sign_words);
    }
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
