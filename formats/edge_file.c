/* Adds a file of pairs to a list. */
#include <math.h>

#include "formats/edge_rows.h"

/* Gives the block's new names their numbers in the list. */
static int adopt_names(rn_names *names, rn_edge_block *block)
{
    rn_edges *pairs = &block->edges;
    rn_arena arena = {0};
    uint32_t *numbers = RN_NEW(&arena, uint32_t, pairs->names.count);
    for (size_t i = 0; !arena.failed && i < pairs->names.count; i++) {
        numbers[i] = (uint32_t)rn_names_add(names, pairs->names.items[i]);
        arena.failed = numbers[i] == RN_EDGE_NO_NAME;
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
    rn_edge_file *file = context;
    rn_edge_block *block = &file->blocks[rows->slot];
    const rn_edge_sightings *more = &block->seen;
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

static int name_columns(rn_edge_file *file, rn_error *error)
{
    const rn_edge_layout *layout = &file->layout;
    file->column_names = RN_NEW(&file->arena, uint32_t, rn_edge_grid_width(file));
    int status = file->column_names ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = layout->row_names; !status && i < rn_edge_grid_width(file); i++) {
        const char *name = file->header.cells[i - layout->shift];
        file->column_names[i] = RN_EDGE_NO_NAME;
        if (!name[0] || (i < RN_EDGE_COLUMNS && layout->text_columns >> i & 1))
            continue;
        file->grid_columns++;
        status = rn_edge_add_name(file->reader, file->header.line, name, &file->edges->names,
                                  &file->column_names[i], error);
    }
    return status;
}

static int orient_grid(rn_edge_file *file, rn_error *error)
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

static int read_rows(rn_edge_file *file, rn_error *error)
{
    bool grid = file->layout.form == RN_EDGE_GRID;
    int status = grid ? name_columns(file, error) : RN_OK;
    if (!status)
        status =
            rn_reader_skip_to(file->reader, file->header.line + file->layout.has_header, error);
    rn_row_work work = {.context = file, .take = rn_edge_take_block, .join = join_block};
    if (!status)
        status = rn_read_blocks(file->reader, &work, error);
    return !status && grid ? orient_grid(file, error) : status;
}

/* A 1 means activation only in a file that also has repression. Scores between 0 and 1 can serve
 * as probabilities. Among nothing but 0 and 1, a gap is no answer. */
static void interpret_scores(rn_edge_file *file)
{
    const rn_edge_layout *layout = &file->layout;
    const rn_edge_sightings seen = file->seen;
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
                                 rn_edge_sign_flag((scores[i] > 0) - (scores[i] < 0)));
    if (!seen.zero || !bounded || seen.fractional || layout->label != RN_NONE)
        return;
    for (size_t i = first; i < end; i++) {
        if (isnan(scores[i])) {
            flags[i] &= (uint8_t)~RN_EDGE_PRESENT;
            file->seen.unanswered_rows++;
        }
    }
}

static int finish(rn_edge_file *file, rn_error *error)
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
    rn_edge_file file = {.reader = reader,
                         .path = rn_reader_path(reader),
                         .settings = settings,
                         .decimal_mark = rn_decimal_mark(settings->decimal),
                         .edges = edges,
                         .first_edge = edges->count};
    rn_mark start = rn_reader_mark(reader);
    int status = rn_edge_layout_find(reader, &file.arena, &file.header, &file.layout, error);
    rn_reader_return(reader, start);
    if (!status && !(file.blocks = RN_NEW(&file.arena, rn_edge_block, RN_ROW_BLOCKS)))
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
