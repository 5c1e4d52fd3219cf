/* Long tables, in which a gene has a row for each sample, or for each condition or replicate. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/sheet.h"

/* pandas and R call the column that they melt into "variable". */
#define SAMPLE_WORDS "sample sampleid samplename variable"

/* A group is what the labels of a row spell, but for its gene. */
typedef struct numbering {
    rn_arena arena;
    size_t gene_label;
    rn_names genes, groups;
    size_t *gene_of, *group_of; /* for each row; RN_NONE if it has no gene */
    size_t rows;                /* that have one */
    rn_examples respelt;
} numbering;

static void free_numbering(numbering *numbers)
{
    rn_arena_free(&numbers->arena);
    rn_names_free(&numbers->genes);
    rn_names_free(&numbers->groups);
}

/* A gene in all its spellings. */
typedef struct spellings {
    size_t count, usual;
    bool meet; /* two of them in one group, which makes them two genes, as Dl and dl are */
} spellings;

static bool find_meetings(const rn_grid *grid, numbering *numbers, const size_t *folded,
                          spellings *kinds)
{
    rn_names places = {0};
    bool sound = true;
    for (size_t row = 0; sound && row < grid->row_count; row++) {
        size_t gene = numbers->gene_of[row];
        if (gene == RN_NONE || kinds[folded[gene]].count == 1)
            continue;
        char place[48];
        snprintf(place, sizeof place, "%zu %zu", folded[gene], numbers->group_of[row]);
        size_t seen = places.count;
        size_t number = rn_names_add(&places, place);
        kinds[folded[gene]].meet |= number < seen;
        sound = number != RN_NONE;
    }
    rn_names_free(&places);
    return sound;
}

/* Rows that were typed as FOS and as fos are one gene's. */
static int join_spellings(const rn_grid *grid, numbering *numbers)
{
    rn_names lower = {0};
    rn_names genes = {0};
    const char **names = numbers->genes.items;
    size_t count = numbers->genes.count;
    size_t *folded = RN_NEW(&numbers->arena, size_t, count);
    spellings *kinds = RN_NEW(&numbers->arena, spellings, count);
    bool sound = !numbers->arena.failed;
    for (size_t gene = 0; sound && gene < count; gene++) {
        const char *key = rn_lower_case(names[gene], &numbers->arena);
        sound = key && (folded[gene] = rn_names_add(&lower, key)) != RN_NONE;
        spellings *kind = sound ? &kinds[folded[gene]] : NULL;
        if (kind && (kind->count++ == 0 || strcmp(names[gene], names[kind->usual]) < 0))
            kind->usual = gene;
    }
    bool differ = lower.count < count;
    rn_names_free(&lower);
    if (!sound || !differ)
        return sound ? RN_OK : RN_ERROR_MEMORY;
    sound = find_meetings(grid, numbers, folded, kinds);
    for (size_t gene = 0; sound && gene < count; gene++) {
        size_t usual = kinds[folded[gene]].meet ? gene : kinds[folded[gene]].usual;
        if (usual != gene)
            rn_examples_add(&numbers->respelt, names[gene]);
        sound = (folded[gene] = rn_names_add(&genes, names[usual])) != RN_NONE;
    }
    for (size_t row = 0; sound && row < grid->row_count; row++)
        if (numbers->gene_of[row] != RN_NONE)
            numbers->gene_of[row] = folded[numbers->gene_of[row]];
    rn_names_free(&numbers->genes);
    numbers->genes = genes;
    return sound ? RN_OK : RN_ERROR_MEMORY;
}

static int number_rows(const rn_grid *grid, numbering *numbers)
{
    numbers->gene_of = RN_NEW(&numbers->arena, size_t, grid->row_count);
    numbers->group_of = RN_NEW(&numbers->arena, size_t, grid->row_count);
    rn_buffer key = {0};
    bool failed = numbers->arena.failed;
    for (size_t row = 0; !failed && row < grid->row_count; row++) {
        char *const *labels = grid->labels + row * grid->label_count;
        const char *gene = labels[numbers->gene_label];
        numbers->gene_of[row] = RN_NONE;
        if (!gene[0] || (row + 1 == grid->row_count && rn_word_in(gene, RN_TOTAL_WORDS)))
            continue;
        key.size = 0;
        for (size_t i = 0; i < grid->label_count; i++) {
            if (i != numbers->gene_label) {
                rn_buffer_add(&key, "_", key.size > 0);
                rn_buffer_text(&key, labels[i]);
            }
        }
        failed = key.failed ||
                 (numbers->gene_of[row] = rn_names_add(&numbers->genes, gene)) == RN_NONE ||
                 (numbers->group_of[row] = rn_names_add(&numbers->groups, key.bytes)) == RN_NONE;
        numbers->rows++;
    }
    rn_buffer_free(&key);
    return failed ? RN_ERROR_MEMORY : join_spellings(grid, numbers);
}

/* Each group gets a column for each of the grid's. Notes the row on which each begins. */
static int spread_values(rn_intake *intake, const numbering *numbers, rn_grid *wide,
                         size_t *first_rows)
{
    rn_matrix *matrix = intake->matrix;
    const rn_grid *grid = &matrix->grid;
    for (size_t column = 0; column < wide->number_count; column++)
        for (size_t gene = 0; gene < wide->row_count; gene++)
            wide->numbers[column][gene] = NAN;
    for (size_t row = grid->row_count; row-- > 0;) {
        size_t gene = numbers->gene_of[row];
        for (size_t i = 0; gene != RN_NONE && i < grid->number_count; i++) {
            size_t column = numbers->group_of[row] * grid->number_count + i;
            if (!isnan(wide->numbers[column][gene])) {
                rn_fail_at(intake->error, matrix->path, grid->rows[row].line,
                           "%s has a second value for %s further down", numbers->genes.items[gene],
                           numbers->groups.items[numbers->group_of[row]]);
                return rn_remedy(intake->error, RN_ERROR_INPUT, "add a column \"replicate\"");
            }
            wide->numbers[column][gene] = grid->numbers[i][row];
            first_rows[column] = row;
        }
    }
    return RN_OK;
}

/* Beside one column of values the group is the sample. Several columns have names of their own. */
static int name_samples(rn_intake *intake, const numbering *numbers, const size_t *first_rows,
                        size_t count)
{
    rn_matrix *matrix = intake->matrix;
    const rn_grid *grid = &matrix->grid;
    const rn_sample *columns = matrix->samples;
    size_t named = rn_row_find(&intake->header, SAMPLE_WORDS);
    rn_sample *samples = RN_NEW(&matrix->arena, rn_sample, count);
    for (size_t s = 0; samples && s < count; s++) {
        samples[s] = (rn_sample){.id = columns[s % grid->number_count].id, .place = s, .time = NAN};
        if (grid->number_count > 1)
            continue;
        samples[s].id = rn_arena_text(&matrix->arena, numbers->groups.items[s]);
        if (named != RN_NONE && intake->roles[named] == RN_ROLE_LABEL)
            samples[s].title =
                rn_arena_text(&matrix->arena, rn_intake_label(intake, named, first_rows[s]));
    }
    matrix->samples = samples;
    matrix->sample_count = count;
    return matrix->arena.failed ? RN_ERROR_MEMORY : RN_OK;
}

static int pivot(rn_intake *intake, size_t gene, numbering *numbers)
{
    rn_matrix *matrix = intake->matrix;
    const rn_names *genes = &numbers->genes;
    rn_grid wide = {.number_count = numbers->groups.count * matrix->grid.number_count};
    int status = rn_grid_check_size(intake->reader, genes->count, wide.number_count, intake->error);
    if (status)
        return status;
    size_t *first_rows = RN_NEW(&numbers->arena, size_t, wide.number_count);
    status = first_rows ? rn_grid_reserve(&wide, genes->count) : RN_ERROR_MEMORY;
    wide.row_count = genes->count;
    if (!status && !(status = spread_values(intake, numbers, &wide, first_rows)) &&
        !(status = name_samples(intake, numbers, first_rows, wide.number_count)))
        status = rn_intake_annotate_rows(intake, first_rows, gene);
    rn_grid_free(&matrix->grid);
    matrix->grid = wide;
    matrix->format = "long table";
    if (numbers->respelt.count > 0)
        rn_matrix_note(matrix, "joined %zu name%s to a gene that differs only in case: %s",
                       numbers->respelt.count, rn_plural(numbers->respelt.count),
                       numbers->respelt.text);
    matrix->gene_count = genes->count;
    for (size_t i = 0; i < genes->count; i++)
        matrix->genes[i] = rn_arena_text(&matrix->gene_arena, genes->items[i]);
    return matrix->gene_arena.failed ? RN_ERROR_MEMORY : status;
}

int rn_intake_pivot_repeats(rn_intake *intake, size_t gene, bool *pivoted)
{
    numbering numbers = {.gene_label = rn_intake_place(intake, gene, RN_ROLE_LABEL)};
    int status = number_rows(&intake->matrix->grid, &numbers);
    /* Most pairs of a gene and a group have their row. Not so if the groups are kinds of genes. */
    *pivoted = !status && numbers.groups.count > 1 &&
               3 * numbers.rows > 2 * numbers.genes.count * numbers.groups.count;
    if (*pivoted)
        status = pivot(intake, gene, &numbers);
    free_numbering(&numbers);
    return status;
}

int rn_read_long_rows(rn_intake *intake, size_t time)
{
    const rn_row *header = &intake->header;
    size_t gene = rn_row_find(header, "gene geneid genename genesymbol symbol probe probeid orf");
    size_t value = rn_row_find(header, RN_VALUE_WORDS);
    if (gene == RN_NONE || value == RN_NONE ||
        (time == RN_NONE && rn_row_find(header, SAMPLE_WORDS) == RN_NONE))
        return RN_OK;
    for (size_t i = 0; i < header->count; i++) {
        const char *heading = header->cells[i];
        bool in_design = i == time || rn_is_sample_heading(heading) ||
                         rn_word_in(heading, SAMPLE_WORDS) || rn_sheet_knows(heading);
        intake->roles[i] = i == value ? RN_ROLE_NUMBER : in_design ? RN_ROLE_LABEL : RN_ROLE_SKIP;
    }
    int status = rn_intake_read_body(intake, gene);
    numbering numbers = {.gene_label = rn_intake_place(intake, gene, RN_ROLE_LABEL)};
    if (!status && !(status = number_rows(&intake->matrix->grid, &numbers)))
        status = numbers.rows > 0
                     ? pivot(intake, gene, &numbers)
                     : rn_fail_at(intake->error, intake->matrix->path, 0, "no row names its gene");
    free_numbering(&numbers);
    return status ? status : rn_tidy_ids(intake, false);
}
