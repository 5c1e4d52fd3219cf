#include "formats/expression/matrix.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/expression/sheet.h"

enum { MOST_EXAMPLES = 8, LONGEST_EXAMPLE = 120 };

void rn_matrix_free(rn_matrix *matrix)
{
    if (matrix->annotations)
        rn_sheet_free(matrix->annotations);
    rn_grid_free(&matrix->grid);
    rn_names_free(&matrix->words);
    rn_buffer_free(&matrix->notes);
    rn_arena_free(&matrix->gene_arena);
    rn_arena_free(&matrix->arena);
    *matrix = (rn_matrix){0};
}

void rn_matrix_shed(rn_matrix *matrix)
{
    rn_grid_free(&matrix->grid);
    rn_arena_free(&matrix->gene_arena);
    matrix->genes = NULL;
    matrix->gene_places = NULL;
}

void rn_matrix_copy_sample(const rn_matrix *matrix, const rn_sample *sample, double *values)
{
    double *const *columns = matrix->grid.numbers;
    const size_t *places = matrix->gene_places;
    if (matrix->sample_rows) {
        for (size_t gene = 0; gene < matrix->gene_count; gene++)
            values[gene] = columns[places[gene]][sample->place];
    } else if (matrix->gene_count == matrix->grid.row_count) {
        memcpy(values, columns[sample->place], matrix->gene_count * sizeof *values);
    } else {
        for (size_t gene = 0; gene < matrix->gene_count; gene++)
            values[gene] = columns[sample->place][places[gene]];
    }
    for (size_t gene = 0; sample->dye_swap && gene < matrix->gene_count; gene++)
        values[gene] = -values[gene];
}

bool rn_matrix_has_same_genes(const rn_matrix *a, const rn_matrix *b)
{
    if (a->gene_count != b->gene_count)
        return false;
    for (size_t i = 0; a->genes != b->genes && i < a->gene_count; i++)
        if (strcmp(a->genes[i], b->genes[i]) != 0)
            return false;
    return true;
}

bool rn_matrix_borrow_genes(rn_matrix *matrix, const rn_matrix *model)
{
    if (matrix->annotations || matrix->sample_rows || matrix->purpose != RN_FOR_SERIES ||
        matrix->lacks_times || !rn_matrix_has_same_genes(matrix, model) ||
        memcmp(matrix->gene_places, model->gene_places, model->gene_count * sizeof(size_t)) != 0)
        return false;
    matrix->genes = model->genes;
    matrix->gene_places = model->gene_places;
    rn_arena_free(&matrix->gene_arena);
    rn_grid_free_labels(&matrix->grid);
    return true;
}

int rn_matrix_transpose(rn_matrix *matrix)
{
    size_t gene_count = matrix->sample_count;
    const char **genes = RN_NEW(&matrix->gene_arena, const char *, gene_count);
    size_t *places = RN_NEW(&matrix->gene_arena, size_t, gene_count);
    rn_sample *samples = RN_NEW(&matrix->arena, rn_sample, matrix->gene_count);
    if (!genes || !places || !samples)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < gene_count; i++) {
        genes[i] = matrix->samples[i].id;
        places[i] = matrix->samples[i].place;
    }
    for (size_t i = 0; i < matrix->gene_count; i++)
        samples[i] = (rn_sample){.id = rn_arena_text(&matrix->arena, matrix->genes[i]),
                                 .place = matrix->gene_places[i],
                                 .time = NAN};
    matrix->samples = samples;
    matrix->sample_count = matrix->gene_count;
    matrix->genes = genes;
    matrix->gene_places = places;
    matrix->gene_count = gene_count;
    matrix->sample_rows = !matrix->sample_rows;
    return matrix->arena.failed ? RN_ERROR_MEMORY : RN_OK;
}

size_t rn_matrix_drop_unnamed(rn_matrix *matrix)
{
    size_t kept = 0;
    for (size_t gene = 0; gene < matrix->gene_count; gene++) {
        if (matrix->genes[gene]) {
            matrix->genes[kept] = matrix->genes[gene];
            matrix->gene_places[kept++] = matrix->gene_places[gene];
        }
    }
    size_t dropped = matrix->gene_count - kept;
    matrix->gene_count = kept;
    return dropped;
}

void rn_matrix_note(rn_matrix *matrix, const char *format, ...)
{
    char note[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    for (char *line_end = strchr(note, '\n'); line_end; line_end = strchr(line_end, '\n'))
        *line_end = ' ';
    rn_buffer_format(&matrix->notes, "%s: %s\n", matrix->path, note);
}

void rn_examples_add(rn_examples *examples, const char *name)
{
    static const char more[] = ", ...";
    size_t used = strlen(examples->text);
    size_t room = sizeof examples->text - used;
    bool closed = used >= 3 && strcmp(examples->text + used - 3, "...") == 0;
    if (examples->count++ > 0 && closed)
        return;
    if (examples->count > MOST_EXAMPLES || room < LONGEST_EXAMPLE + 2 + sizeof more)
        snprintf(examples->text + used, room, "%s", more);
    else
        snprintf(examples->text + used, room, "%s%.*s", used ? ", " : "", LONGEST_EXAMPLE, name);
}

const char *rn_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
