#include "formats/expression/categories.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/expression/formats.h"

/* A variable with more distinct numbers than this is a measurement, and is cut into bins. */
enum { MOST_NUMBERED_LEVELS = 10, BINS = 3 };

/* "None" is missing among numbers, but a common level among words. */
static bool is_gap(const char *cell)
{
    return rn_is_missing(cell) && !rn_word_in(cell, "none") && strcmp(cell, "-") != 0;
}

static int add_row(rn_intake *intake, const rn_row *row, size_t id)
{
    rn_matrix *matrix = intake->matrix;
    rn_grid *grid = &matrix->grid;
    size_t rows = grid->row_count + 1;
    int status = rn_grid_check_width(intake->reader, &intake->plan, row, intake->error);
    if (status ||
        (status = rn_grid_check_size(intake->reader, rows, grid->number_count, intake->error)) ||
        (status = rn_grid_reserve(grid, rows)))
        return status;
    for (size_t i = 0, column = 0; i < intake->plan.width; i++) {
        const char *cell = rn_cell(row, i);
        if (i == id)
            rn_buffer_add(&grid->label_text, cell, strlen(cell) + 1);
        if (intake->roles[i] != RN_ROLE_NUMBER)
            continue;
        size_t word = rn_names_find(&matrix->words, cell);
        if (word == RN_NONE && !is_gap(cell) &&
            (word = rn_names_add(&matrix->words, cell)) == RN_NONE)
            return RN_ERROR_MEMORY;
        grid->numbers[column++][grid->row_count] = word == RN_NONE ? NAN : (double)word;
    }
    grid->rows[grid->row_count++].line = (uint32_t)row->line;
    return RN_OK;
}

int rn_read_categories(rn_intake *intake, size_t id)
{
    rn_grid *grid = &intake->matrix->grid;
    intake->matrix->scale = "categories";
    if (id != RN_NONE)
        intake->roles[id] = RN_ROLE_LABEL;
    rn_grid_begin(grid, &intake->plan);
    rn_row row;
    int status = RN_OK;
    while (!status && !(status = rn_reader_next(intake->reader, &row, intake->error)) &&
           row.count > 0)
        status = add_row(intake, &row, id);
    if (status || (status = rn_grid_finish(intake->reader, grid, intake->error)))
        return status;
    return rn_intake_name_grid(intake, id);
}

typedef struct level {
    const char *word; /* in lower case */
    double rank;      /* its number, or its place among the words that have an order; else NaN */
    bool is_number;
    double *cell;
    const rn_matrix *matrix;
    size_t line;
} level;

static level level_of(const char *word, rn_arena *arena)
{
    static const char *const ordered[] = {
        "zero none absent false no off", "verylow",
        "low lo down repressed small",   "normal medium mid middle average avg unchanged",
        "high hi up induced large",      "veryhigh",
        "true yes on present",
    };
    level made = {.word = rn_lower_case(word, arena)};
    made.is_number = rn_number_parse(word, RN_DECIMAL_POINT, &made.rank) == RN_SPELLS_NUMBER;
    for (size_t i = 0; i < RN_COUNT(ordered); i++)
        if (rn_word_in(word, ordered[i]))
            made.rank = (double)i;
    return made;
}

static int compare_levels(const void *first, const void *second)
{
    const level *a = first;
    const level *b = second;
    if (isnan(a->rank) != isnan(b->rank))
        return isnan(a->rank) ? 1 : -1;
    if (a->rank < b->rank || a->rank > b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->is_number && b->is_number ? 0 : strcmp(a->word, b->word);
}

/* Codes all the cells of one variable. */
static int code_variable(const char *name, level *cells, size_t count, rn_matrix *first,
                         rn_error *error)
{
    qsort(cells, count, sizeof *cells, compare_levels);
    size_t numbers = 0;
    for (size_t i = 0; i < count; i++)
        numbers += cells[i].is_number && (i == 0 || compare_levels(&cells[i - 1], &cells[i]));
    bool binned = numbers > MOST_NUMBERED_LEVELS;
    size_t code = 0;
    for (size_t i = 0; i < count; i++) {
        if (binned && !cells[i].is_number && !rn_is_missing(cells[i].word))
            return rn_fail_at(error, cells[i].matrix->path, cells[i].line,
                              "\"%.60s\" in the column %s is not a number", cells[i].word, name);
        if (i > 0 && compare_levels(&cells[i - 1], &cells[i]) != 0)
            code = binned ? i * BINS / count : code + 1;
        *cells[i].cell = binned && !cells[i].is_number ? NAN : (double)code;
    }
    if (binned)
        rn_matrix_note(first, "%s holds measurements among categories: cut into %d equal bins",
                       name, BINS);
    return RN_OK;
}

/* Where one file holds a variable. */
typedef struct source {
    const char *name;
    rn_matrix *matrix;
    const level *levels; /* for each of the matrix's words */
    size_t place, order;
} source;

static int compare_sources(const void *first, const void *second)
{
    const source *a = first;
    const source *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static size_t gather_cells(const source *from, level *cells)
{
    const rn_matrix *matrix = from->matrix;
    size_t count = 0;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        size_t column = matrix->sample_rows ? from->place : matrix->samples[i].place;
        size_t row = matrix->sample_rows ? matrix->samples[i].place : from->place;
        double *cell = &matrix->grid.numbers[column][row];
        if (isnan(*cell))
            continue;
        cells[count] = from->levels[(size_t)*cell];
        cells[count].cell = cell;
        cells[count].matrix = matrix;
        cells[count++].line = matrix->grid.rows[row].line;
    }
    return count;
}

static size_t list_sources(rn_matrix *matrix, rn_arena *arena, source *sources, size_t count)
{
    level *levels = RN_NEW(arena, level, matrix->words.count);
    for (size_t i = 0; levels && i < matrix->words.count; i++)
        levels[i] = level_of(matrix->words.items[i], arena);
    for (size_t gene = 0; gene < matrix->gene_count; gene++, count++)
        sources[count] =
            (source){matrix->genes[gene], matrix, levels, matrix->gene_places[gene], count};
    return count;
}

int rn_code_categories(rn_matrix *const *matrices, size_t count, rn_error *error)
{
    size_t source_count = 0;
    for (size_t i = 0; i < count; i++)
        source_count += matrices[i]->words.count > 0 ? matrices[i]->gene_count : 0;
    rn_arena arena = {0};
    source *sources = RN_NEW(&arena, source, source_count);
    for (size_t i = 0, listed = 0; sources && i < count; i++)
        if (matrices[i]->words.count > 0)
            listed = list_sources(matrices[i], &arena, sources, listed);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (!status)
        qsort(sources, source_count, sizeof *sources, compare_sources);
    level *cells = NULL;
    size_t capacity = 0;
    for (size_t first = 0, end = 0; !status && first < source_count; first = end) {
        size_t cell_count = 0;
        for (; !status && end < source_count && !strcmp(sources[end].name, sources[first].name);
             end++) {
            if (RN_GROW(cells, capacity, cell_count + sources[end].matrix->sample_count + 1))
                cell_count += gather_cells(&sources[end], cells + cell_count);
            else
                status = RN_ERROR_MEMORY;
        }
        if (!status)
            status =
                code_variable(sources[first].name, cells, cell_count, sources[first].matrix, error);
    }
    free(cells);
    rn_arena_free(&arena);
    return status;
}
