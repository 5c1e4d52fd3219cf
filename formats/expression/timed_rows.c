/* Tables with a column of times: DREAM's, with a column for each gene; the same with a few columns
 * of design; and long tables, with a row for each gene and sample. */
#include <math.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/sheet.h"
#include "formats/expression/times.h"

/* pandas and R call the column that they melt into "variable". */
#define SAMPLE_WORDS "sample sampleid samplename variable"

enum { MOST_DESIGN_COLUMNS = 12 };

static bool is_design_column(const char *heading, const rn_column_look *look)
{
    return !heading[0] || rn_holds_text(look) || rn_is_sample_heading(heading) ||
           rn_sheet_knows(heading);
}

/* Gives the matrix the design columns of the rows on which its samples begin. */
static int annotate(rn_intake *intake, const size_t *first_rows, size_t gene_label)
{
    rn_matrix *matrix = intake->matrix;
    const rn_grid *grid = &matrix->grid;
    rn_row *columns = RN_NEW(&matrix->arena, rn_row, grid->label_count);
    size_t count = 0;
    for (size_t i = 0, label = 0; columns && i < intake->header.count; i++) {
        if (intake->roles[i] != RN_ROLE_LABEL || label++ == gene_label)
            continue;
        const char **cells = RN_NEW(&matrix->arena, const char *, matrix->sample_count + 1);
        if (!cells)
            break;
        cells[0] = intake->header.cells[i];
        for (size_t s = 0; s < matrix->sample_count; s++)
            cells[s + 1] = rn_arena_text(
                &matrix->arena, grid->labels[first_rows[s] * grid->label_count + label - 1]);
        columns[count++] = (rn_row){.cells = cells, .count = matrix->sample_count + 1};
    }
    int status = matrix->arena.failed
                     ? RN_ERROR_MEMORY
                     : rn_sheet_annotate(matrix, columns, count, 1, matrix->sample_count,
                                         intake->hints, intake->error);
    for (size_t s = 0; !status && s < matrix->sample_count; s++)
        matrix->annotations->entries[s].line = grid->rows[first_rows[s]].line;
    return status;
}

/* A series ends where time starts again. Rows that are merely out of order share no time. */
static void part_series(rn_matrix *matrix)
{
    rn_sheet *sheet = matrix->annotations;
    const rn_sheet_entry *entries = sheet->entries;
    bool restarts = false;
    for (size_t s = 1; s < sheet->count; s++) {
        bool falls = entries[s].time < entries[s - 1].time;
        restarts = restarts || (falls && matrix->grid.rows[s].after_gap) ||
                   (entries[s].time == entries[0].time && falls);
    }
    if (!restarts)
        return;
    const char *name = NULL;
    for (size_t s = 0, count = 0; s < sheet->count; s++) {
        if (s == 0 || entries[s].time < entries[s - 1].time ||
            (entries[s].time == entries[s - 1].time && matrix->grid.rows[s].after_gap))
            name = rn_arena_format(&matrix->arena, "%s_%zu", matrix->stem, ++count);
        sheet->entries[s].series = name;
    }
    sheet->has_series = true;
}

static int read_wide(rn_intake *intake, size_t time)
{
    rn_matrix *matrix = intake->matrix;
    size_t id = time;
    for (size_t i = 0; i < intake->header.count; i++)
        if (intake->roles[i] == RN_ROLE_LABEL && rn_is_sample_heading(intake->header.cells[i]))
            id = i;
    matrix->format = time == 0 ? "DREAM time series" : "table of samples";
    int status = rn_intake_read_body(intake, id);
    const size_t *rows = matrix->gene_places;
    if (status || (status = rn_matrix_transpose(matrix)) ||
        (status = annotate(intake, rows, RN_NONE)))
        return status;
    if (!matrix->annotations->has_series && !matrix->annotations->has_replicates)
        part_series(matrix);
    return rn_tidy_ids(intake, false);
}

/* Numbers the distinct genes and samples. A sample is what the other labels of a row spell. */
static int number_rows(const rn_grid *grid, size_t gene_label, rn_names *genes, rn_names *samples,
                       size_t *gene_of, size_t *sample_of)
{
    rn_buffer key = {0};
    bool failed = false;
    for (size_t row = 0; !failed && row < grid->row_count; row++) {
        char *const *labels = grid->labels + row * grid->label_count;
        key.size = 0;
        for (size_t i = 0; i < grid->label_count; i++) {
            rn_buffer_text(&key, i != gene_label && key.size > 0 ? "_" : "");
            rn_buffer_text(&key, i != gene_label ? labels[i] : "");
        }
        failed = key.failed ||
                 (gene_of[row] = rn_names_add(genes, labels[gene_label])) == RN_NONE ||
                 (sample_of[row] = rn_names_add(samples, key.bytes)) == RN_NONE;
    }
    rn_buffer_free(&key);
    return failed ? RN_ERROR_MEMORY : RN_OK;
}

static int pivot(rn_intake *intake, size_t gene_label, rn_names *genes, rn_names *samples,
                 rn_grid *wide, rn_arena *scratch)
{
    rn_matrix *matrix = intake->matrix;
    const rn_grid *grid = &matrix->grid;
    size_t *gene_of = RN_NEW(scratch, size_t, grid->row_count);
    size_t *sample_of = RN_NEW(scratch, size_t, grid->row_count);
    int status = scratch->failed
                     ? RN_ERROR_MEMORY
                     : number_rows(grid, gene_label, genes, samples, gene_of, sample_of);
    if (status ||
        (status = rn_grid_check_size(intake->reader, genes->count, samples->count, intake->error)))
        return status;
    wide->number_count = matrix->sample_count = samples->count;
    matrix->gene_count = genes->count;
    matrix->samples = RN_NEW(&matrix->arena, rn_sample, samples->count);
    size_t *first_rows = RN_NEW(&matrix->arena, size_t, samples->count);
    if (matrix->arena.failed || rn_grid_reserve(wide, genes->count))
        return RN_ERROR_MEMORY;
    wide->row_count = genes->count;
    for (size_t s = 0; s < samples->count; s++) {
        const char *id = rn_arena_text(&matrix->arena, samples->items[s]);
        matrix->samples[s] = (rn_sample){.id = id, .place = s, .time = NAN};
        for (size_t gene = 0; gene < genes->count; gene++)
            wide->numbers[s][gene] = NAN;
    }
    for (size_t row = grid->row_count; row-- > 0;) {
        const char *gene = grid->labels[row * grid->label_count + gene_label];
        double *value = &wide->numbers[sample_of[row]][gene_of[row]];
        if (!isnan(*value)) {
            rn_fail_at(intake->error, matrix->path, grid->rows[row].line,
                       "%s has a second value for %s further down", gene,
                       samples->items[sample_of[row]]);
            return rn_remedy(intake->error, RN_ERROR_INPUT, "add a column \"replicate\"");
        }
        *value = grid->numbers[0][row];
        matrix->genes[gene_of[row]] = gene;
        first_rows[sample_of[row]] = row;
    }
    size_t name =
        rn_intake_place(intake, rn_row_find(&intake->header, SAMPLE_WORDS), RN_ROLE_LABEL);
    for (size_t s = 0; name != RN_NONE && s < samples->count; s++)
        matrix->samples[s].title =
            rn_arena_text(&matrix->arena, grid->labels[first_rows[s] * grid->label_count + name]);
    return annotate(intake, first_rows, gene_label);
}

static int read_long(rn_intake *intake, size_t gene, size_t time, size_t value)
{
    rn_matrix *matrix = intake->matrix;
    for (size_t i = 0; i < intake->header.count; i++) {
        const char *heading = intake->header.cells[i];
        bool in_design = rn_is_sample_heading(heading) || rn_word_in(heading, SAMPLE_WORDS) ||
                         i == time || rn_sheet_knows(heading);
        intake->roles[i] = i == value ? RN_ROLE_NUMBER : in_design ? RN_ROLE_LABEL : RN_ROLE_SKIP;
    }
    matrix->format = "long table";
    rn_names genes = {0};
    rn_names samples = {0};
    rn_grid wide = {0};
    rn_arena scratch = {0};
    int status = rn_intake_read_body(intake, gene);
    if (!status)
        status = pivot(intake, rn_intake_place(intake, gene, RN_ROLE_LABEL), &genes, &samples,
                       &wide, &scratch);
    rn_arena_free(&scratch);
    /* The names point into the labels, so those stay. */
    wide.label_text = matrix->grid.label_text;
    matrix->grid.label_text = (rn_buffer){0};
    rn_grid_free(&matrix->grid);
    matrix->grid = wide;
    rn_names_free(&genes);
    rn_names_free(&samples);
    return status ? status : rn_tidy_ids(intake, false);
}

int rn_read_timed_rows(rn_intake *intake, const rn_column_look *looks)
{
    const rn_row *header = &intake->header;
    size_t time = RN_NONE;
    for (size_t i = 0; time == RN_NONE && i < rn_min(header->count, MOST_DESIGN_COLUMNS); i++) {
        rn_unit unit = RN_UNIT_NONE;
        /* "min" among a gene's columns is more likely its minimum. */
        if (rn_is_time_heading(header->cells[i], &unit) &&
            (i == 0 || !rn_word_in(header->cells[i], "min t")))
            time = i;
    }
    size_t gene = rn_row_find(header, "gene geneid genename genesymbol symbol probe probeid orf");
    size_t value = rn_row_find(header, RN_VALUE_WORDS);
    if (gene != RN_NONE && value != RN_NONE &&
        (time != RN_NONE || rn_row_find(header, SAMPLE_WORDS) != RN_NONE))
        return read_long(intake, gene, time, value);
    /* In "time 0 10 20" the word only labels the header row. */
    if (time == RN_NONE || (time == 0 && looks[0].numbers == 0 &&
                            rn_time_find(header->cells[header->count - 1]).sign > RN_TIME_LOOSE))
        return RN_OK;
    size_t genes = 0;
    for (size_t i = 0; i < header->count; i++) {
        bool is_label = i == time || is_design_column(header->cells[i], &looks[i]);
        intake->roles[i] = is_label ? RN_ROLE_LABEL : RN_ROLE_NUMBER;
        genes += !is_label;
    }
    if (genes == 0)
        return rn_intake_refuse_other(intake, "it has times, but no genes",
                                      "a sample sheet goes after --samples");
    if (!rn_is_gene_heading(header->cells[0]))
        return read_wide(intake, time);
    memset(intake->roles, 0, header->count * sizeof *intake->roles);
    return RN_OK;
}
