#include "formats/edges.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/edge_layout.h"

typedef struct edge_file {
    rn_reader *reader;
    rn_edges *edges;
    rn_edge_layout layout;
    rn_row header;
    size_t first_edge, unnamed_rows;
    size_t *column_names; /* of a grid: the number of each cell's name */
    size_t grid_rows, grid_columns, shared_names;
    rn_arena arena;
    rn_error *error;
} edge_file;

static bool is_unnamed(const char *cell)
{
    return !cell[0] || !strcmp(cell, "NA") || !strcmp(cell, "#N/A") || !strcmp(cell, "Total");
}

static int add_name(edge_file *file, size_t line, const char *name, size_t *number)
{
    size_t known = file->edges->names.count;
    *number = rn_names_add(&file->edges->names, name);
    if (*number == RN_NONE)
        return RN_ERROR_MEMORY;
    return *number < known ? RN_OK : rn_reader_check_name(file->reader, line, name, file->error);
}

static int append(rn_edges *edges, rn_edge edge)
{
    if (!RN_GROW(edges->items, edges->capacity, edges->count + 1))
        return RN_ERROR_MEMORY;
    edges->items[edges->count++] = edge;
    return RN_OK;
}

static int add_edge(edge_file *file, const rn_row *row, size_t regulator, size_t target,
                    rn_edge edge)
{
    if (is_unnamed(rn_cell(row, regulator)) || is_unnamed(rn_cell(row, target))) {
        file->unnamed_rows++;
        return RN_OK;
    }
    int status = add_name(file, row->line, row->cells[regulator], &edge.regulator);
    if (!status)
        status = add_name(file, row->line, row->cells[target], &edge.target);
    return status ? status : append(file->edges, edge);
}

/* NaN for an empty cell, or for RN_NONE. */
static int read_value(const edge_file *file, const rn_row *row, size_t column, double *value)
{
    const char *cell = rn_cell(row, column);
    *value = NAN;
    if (!cell[0])
        return RN_OK;
    if (cell[0] > '9' && rn_truth_of(cell) >= 0)
        *value = rn_truth_of(cell);
    else if ((cell[0] == '0' || cell[0] == '1') && !cell[1])
        *value = cell[0] - '0';
    else
        return rn_reader_number(file->reader, row, column, value, file->error);
    return RN_OK;
}

static bool is_set(const char *cell)
{
    return cell[0] && (!strcmp(cell, "1") || rn_truth_of(cell) == 1);
}

static int sign_in_row(const edge_file *file, const rn_row *row)
{
    const rn_edge_layout *layout = &file->layout;
    rn_decimal decimal = rn_reader_settings(file->reader)->decimal;
    if (layout->sign != RN_NONE)
        return rn_sign_of(rn_cell(row, layout->sign), decimal);
    return is_set(rn_cell(row, layout->stimulation)) - is_set(rn_cell(row, layout->inhibition));
}

static int read_pair_row(edge_file *file, const rn_row *row)
{
    const rn_edge_layout *layout = &file->layout;
    if (row->count <= rn_max(layout->regulator, layout->target)) {
        rn_fail_at(file->error, rn_reader_path(file->reader), row->line,
                   "a pair needs a regulator and a target, but this row has only %zu cell%s",
                   row->count, row->count == 1 ? "" : "s");
        return rn_remedy(file->error, RN_ERROR_INPUT, "complete the row, or remove it");
    }
    const size_t columns[] = {layout->label, layout->value, layout->score, layout->probability,
                              layout->lag};
    enum { LABEL, VALUE, SCORE, PROBABILITY, LAG };
    double cells[RN_COUNT(columns)];
    for (size_t i = 0; i < RN_COUNT(columns); i++) {
        int status = read_value(file, row, columns[i], &cells[i]);
        if (status)
            return status;
    }
    rn_edge edge = {.lag = cells[LAG], .sign = sign_in_row(file, row)};
    edge.probability = layout->probability != RN_NONE;
    edge.score = cells[edge.probability ? PROBABILITY : layout->value != RN_NONE ? VALUE : SCORE];
    /* A weight's sign is the pair's; BEELINE ranks by what is left. */
    edge.signed_score = layout->has_header && !edge.probability && layout->value != RN_NONE;
    edge.present = (layout->label != RN_NONE ? cells[LABEL] : edge.score) != 0;
    return add_edge(file, row, layout->regulator, layout->target, edge);
}

static int read_sif_row(edge_file *file, const rn_row *row)
{
    if (row->width == 2)
        return rn_fail_at(file->error, rn_reader_path(file->reader), row->line,
                          "the relation \"%.60s\" has no target", row->cells[1]);
    rn_edge edge = {.score = NAN, .lag = NAN, .present = true};
    edge.sign = rn_sign_of(rn_cell(row, 1), RN_DECIMAL_POINT);
    int status = RN_OK;
    for (size_t i = 2; !status && i < row->width; i++)
        if (row->cells[i][0])
            status = add_edge(file, row, 0, i, edge);
    return status;
}

static size_t grid_width(const edge_file *file)
{
    return file->header.width + file->layout.shift;
}

static int name_columns(edge_file *file)
{
    const rn_edge_layout *layout = &file->layout;
    file->column_names = RN_NEW(&file->arena, size_t, grid_width(file));
    int status = file->column_names ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = layout->row_names; !status && i < grid_width(file); i++) {
        const char *name = file->header.cells[i - layout->shift];
        file->column_names[i] = RN_NONE;
        if (!name[0] || (i < RN_EDGE_COLUMNS && layout->text_columns >> i & 1))
            continue;
        file->grid_columns++;
        status = add_name(file, file->header.line, name, &file->column_names[i]);
    }
    return status;
}

/* Rows are taken as regulators here, and turned afterwards if they are not. */
static int read_grid_row(edge_file *file, const rn_row *row)
{
    const char *path = rn_reader_path(file->reader);
    size_t width = grid_width(file), place = file->grid_rows++;
    if (row->width > width || row->count < width)
        return rn_fail_at(file->error, path, row->line, "the row has %zu cells, and the matrix %zu",
                          row->count, width);
    if (!file->layout.row_names && place >= width)
        return rn_fail_at(file->error, path, row->line,
                          "a matrix without row names must be square, but this one has more than "
                          "%zu rows",
                          width);
    rn_edge edge = {.lag = NAN, .regulator = place < width ? file->column_names[place] : RN_NONE};
    int status = RN_OK;
    if (file->layout.row_names ? is_unnamed(row->cells[0]) : edge.regulator == RN_NONE) {
        file->unnamed_rows++;
        return RN_OK;
    }
    if (file->layout.row_names)
        status = add_name(file, row->line, row->cells[0], &edge.regulator);
    bool shared = false;
    for (size_t i = file->layout.row_names; !status && i < width; i++) {
        edge.target = file->column_names[i];
        if (edge.target == RN_NONE)
            continue;
        shared |= edge.target == edge.regulator;
        status = read_value(file, row, i, &edge.score);
        edge.present = edge.score != 0;
        edge.signed_score = true;
        if (!status && !isnan(edge.score) && (edge.present || file->edges->keep_empty_cells))
            status = append(file->edges, edge);
    }
    file->shared_names += shared;
    return status;
}

static int orient_grid(edge_file *file)
{
    size_t columns = file->grid_columns;
    if (!file->layout.row_names && file->grid_rows < columns)
        return rn_fail_at(file->error, rn_reader_path(file->reader), 0,
                          "a matrix without row names must be square, but this one has %zu rows "
                          "and %zu columns",
                          file->grid_rows, columns);
    const char *corner = file->layout.shift ? "" : file->header.cells[0];
    bool square = file->shared_names == columns && file->grid_rows == columns;
    bool turned = !rn_word_in(corner, RN_REGULATOR_WORDS) &&
                  (!square || rn_word_in(corner, "target targets targetgene"));
    rn_reader_note(file->reader, "read as a matrix whose %s are the regulators",
                   turned ? "columns" : "rows");
    for (size_t i = file->first_edge; turned && i < file->edges->count; i++) {
        rn_edge *edge = &file->edges->items[i];
        size_t regulator = edge->target;
        edge->target = edge->regulator;
        edge->regulator = regulator;
    }
    return RN_OK;
}

static int read_row(edge_file *file, const rn_row *row)
{
    switch (file->layout.form) {
    case RN_EDGE_SIF: return read_sif_row(file, row);
    case RN_EDGE_GRID: return read_grid_row(file, row);
    default: return read_pair_row(file, row);
    }
}

/* Files joined with cat repeat their header. */
static bool repeats_header(const edge_file *file, const rn_row *row)
{
    if (!file->layout.has_header || row->width != file->header.width)
        return false;
    for (size_t i = 0; i < row->width; i++)
        if (strcmp(row->cells[i], file->header.cells[i]) != 0)
            return false;
    return true;
}

static int read_rows(edge_file *file)
{
    int status = file->layout.form == RN_EDGE_GRID ? name_columns(file) : RN_OK;
    if (!status && !file->layout.has_header)
        status = read_row(file, &file->header);
    rn_row row;
    while (!status && !(status = rn_reader_next(file->reader, &row, file->error)) && row.count > 0)
        if (!repeats_header(file, &row))
            status = read_row(file, &row);
    return !status && file->layout.form == RN_EDGE_GRID ? orient_grid(file) : status;
}

/* A 1 means activation only in a file that also has repression. Scores between 0 and 1 can serve
 * as probabilities. */
static void interpret_scores(edge_file *file)
{
    rn_edge *first = file->edges->items + file->first_edge;
    size_t count = file->edges->count - file->first_edge;
    bool negative = false, fractional = false, large = false;
    for (size_t i = 0; i < count; i++) {
        negative |= first[i].score < 0;
        fractional |= first[i].score > 0 && first[i].score < 1;
        large |= first[i].score > 1;
    }
    bool unsigned_rows = file->layout.sign == RN_NONE && file->layout.inhibition == RN_NONE;
    if (file->layout.probability != RN_NONE && (negative || large))
        rn_reader_note(
            file->reader,
            "the probabilities are not all between 0 and 1, so they count as mere scores");
    for (size_t i = 0; i < count; i++) {
        if (negative && unsigned_rows)
            first[i].sign = (first[i].score > 0) - (first[i].score < 0);
        first[i].probability = (first[i].probability || fractional) && !negative && !large;
    }
}

static int compare_named(const void *a, const void *b, void *context)
{
    const char **names = context;
    return strcmp(names[*(const size_t *)a], names[*(const size_t *)b]);
}

/* One pass of a stable counting sort. */
static void sort_by_end(const rn_edges *edges, const size_t *order, bool by_target,
                        const rn_edge *from, rn_edge *to, size_t *places)
{
    memset(places, 0, edges->names.count * sizeof *places);
    for (size_t i = 0; i < edges->count; i++)
        places[by_target ? from[i].target : from[i].regulator]++;
    for (size_t n = 0, total = 0; n < edges->names.count; n++) {
        total += places[order[n]];
        places[order[n]] = total;
    }
    for (size_t i = edges->count; i-- > 0;)
        to[--places[by_target ? from[i].target : from[i].regulator]] = from[i];
}

static bool sort_edges(rn_edges *edges, rn_arena *arena)
{
    size_t *order = RN_NEW(arena, size_t, edges->names.count);
    size_t *places = RN_NEW(arena, size_t, edges->names.count);
    rn_edge *by_target = RN_NEW(arena, rn_edge, edges->count);
    if (arena->failed)
        return false;
    for (size_t i = 0; i < edges->names.count; i++)
        order[i] = i;
    qsort_r(order, edges->names.count, sizeof *order, compare_named, edges->names.items);
    sort_by_end(edges, order, true, edges->items, by_target, places);
    sort_by_end(edges, order, false, by_target, edges->items, places);
    return true;
}

double rn_edge_strength(const rn_edge *edge)
{
    return edge->signed_score ? fabs(edge->score) : edge->score;
}

/* The outcome does not depend on which came first. */
static void join_repeat(rn_edge *kept, const rn_edge *repeat)
{
    kept->conflicting |= repeat->conflicting || kept->sign * repeat->sign < 0;
    kept->sign = kept->conflicting ? 0 : kept->sign ? kept->sign : repeat->sign;
    kept->present |= repeat->present;
    kept->lag = fmin(kept->lag, repeat->lag);
    double ours = rn_edge_strength(kept), theirs = rn_edge_strength(repeat);
    if (isnan(ours) || theirs > ours || (theirs == ours && repeat->score > kept->score)) {
        kept->score = repeat->score;
        kept->probability = repeat->probability;
        kept->signed_score = repeat->signed_score;
    }
}

static void drop_repeats(edge_file *file)
{
    rn_edges *edges = file->edges;
    size_t kept = 0, conflicts = 0, example = 0;
    for (size_t i = 0; i < edges->count; i++) {
        const rn_edge *edge = &edges->items[i];
        rn_edge *last = &edges->items[kept ? kept - 1 : 0];
        if (kept == 0 || edge->regulator != last->regulator || edge->target != last->target) {
            edges->items[kept++] = *edge;
            continue;
        }
        bool known = last->conflicting;
        join_repeat(last, edge);
        if (last->conflicting && !known && conflicts++ == 0)
            example = kept - 1;
    }
    if (kept < edges->count)
        rn_reader_note(file->reader, "%zu repeated pairs were counted once", edges->count - kept);
    if (conflicts > 0)
        rn_reader_note(file->reader,
                       "%zu pairs are listed with conflicting signs and so have none, such as "
                       "%s -> %s",
                       conflicts, edges->names.items[edges->items[example].regulator],
                       edges->names.items[edges->items[example].target]);
    edges->count = kept;
}

static int finish(edge_file *file)
{
    if (file->edges->count == file->first_edge)
        return rn_fail_at(file->error, rn_reader_path(file->reader), 0, "the file lists no pair");
    if (file->unnamed_rows > 0)
        rn_reader_note(file->reader, "skipped %zu rows that lack a name", file->unnamed_rows);
    interpret_scores(file);
    if (!sort_edges(file->edges, &file->arena))
        return RN_ERROR_MEMORY;
    drop_repeats(file);
    return RN_OK;
}

int rn_edges_take(rn_reader *reader, rn_edges *edges, rn_error *error)
{
    edge_file file = {.reader = reader, .edges = edges, .first_edge = edges->count, .error = error};
    int status = rn_edge_layout_find(reader, &file.arena, &file.header, &file.layout, error);
    if (!status)
        status = read_rows(&file);
    if (!status)
        status = finish(&file);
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

void rn_edges_free(rn_edges *edges)
{
    rn_names_free(&edges->names);
    free(edges->items);
    *edges = (rn_edges){0};
}
