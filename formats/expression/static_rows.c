/* Steady states: which way a table lies, and which gene each knockout deletes. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/expression/formats.h"
#include "formats/expression/sheet.h"
#include "formats/expression/times.h"

#define REMARK_WORDS "remark remarks note notes comment comments description"

enum { FEW_LEVELS = 3 };

/* Whether the first rows repeat their first cells, as categories do and ids do not. */
static int first_column_repeats(rn_intake *intake, bool expects_levels, bool *repeats)
{
    rn_names seen = {0};
    size_t rows = 0;
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(intake->reader);
    while (!status && rn_reader_is_near(intake->reader, start) &&
           !(status = rn_reader_next(intake->reader, &row, intake->error)) && row.count > 0) {
        status = rn_names_add(&seen, row.cells[0]) == RN_NONE ? RN_ERROR_MEMORY : RN_OK;
        rows++;
    }
    rn_reader_return(intake->reader, start);
    *repeats = 2 * seen.count <= rows ||
               (seen.count <= FEW_LEVELS && (seen.count < rows || expects_levels));
    rn_names_free(&seen);
    return status;
}

static int name_knockouts_by_order(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    if (matrix->sample_count != matrix->gene_count) {
        rn_fail_at(intake->error, matrix->path, matrix->header_line,
                   "%zu rows for %zu genes leave open which gene each row deletes",
                   matrix->sample_count, matrix->gene_count);
        return rn_remedy(intake->error, RN_ERROR_INPUT,
                         "name the deleted genes in a first column \"knockout\"");
    }
    for (size_t i = 0; i < matrix->sample_count; i++)
        matrix->samples[i].knockout = matrix->genes[i];
    return RN_OK;
}

/* The gene that a name such as GAL4, gal4_ko or "delta GAL4" deletes, or NULL. */
static const char *deleted_gene(const rn_matrix *matrix, const rn_names *lower_genes,
                                const size_t *places, char *name)
{
    size_t found = rn_names_find(lower_genes, name);
    for (char *delta = strstr(name, "\xCE\x94"); delta; delta = strstr(delta, "\xCE\x94"))
        delta[0] = delta[1] = ' ';
    size_t length = 0;
    for (size_t at = rn_name_word(name, 0, &length); found == RN_NONE && length > 0;
         at = rn_name_word(name, at + length, &length)) {
        char after = name[at + length];
        name[at + length] = '\0';
        found = rn_names_find(lower_genes, name + at);
        name[at + length] = after;
    }
    return found == RN_NONE ? NULL : matrix->genes[places[found]];
}

/* Counts the samples that are named after a gene. */
static int match_knockouts(rn_matrix *matrix, size_t *matched)
{
    rn_arena scratch = {0};
    rn_names lower_genes = {0};
    size_t *places = RN_NEW(&scratch, size_t, matrix->gene_count);
    bool failed = !places;
    for (size_t gene = 0; !failed && gene < matrix->gene_count; gene++) {
        const char *name = rn_lower_case(matrix->genes[gene], &scratch);
        size_t number = name ? rn_names_add(&lower_genes, name) : RN_NONE;
        failed = number == RN_NONE;
        if (!failed)
            places[number] = gene;
    }
    *matched = 0;
    for (size_t i = 0; !failed && i < matrix->sample_count; i++) {
        char *name = rn_lower_case(matrix->samples[i].id, &scratch);
        matrix->samples[i].knockout =
            name ? deleted_gene(matrix, &lower_genes, places, name) : NULL;
        *matched += matrix->samples[i].knockout != NULL;
    }
    failed = failed || scratch.failed;
    rn_names_free(&lower_genes);
    rn_arena_free(&scratch);
    return failed ? RN_ERROR_MEMORY : RN_OK;
}

static int name_knockouts(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    size_t matched = 0;
    int status = matrix->purpose == RN_FOR_KNOCKOUTS ? match_knockouts(matrix, &matched) : RN_OK;
    if (status || matrix->purpose != RN_FOR_KNOCKOUTS)
        return status;
    if (matched == 0)
        return name_knockouts_by_order(intake);
    if (matched < matrix->sample_count)
        rn_matrix_note(matrix, "%zu of %zu samples name no gene, and count as wild type",
                       matrix->sample_count - matched, matrix->sample_count);
    return RN_OK;
}

/* A column "id" may as well name samples. */
static bool names_genes(const char *heading)
{
    return rn_is_gene_heading(heading) && !rn_word_in(heading, "id name");
}

/* T and Day may be variables. */
static bool names_time(const char *heading)
{
    return strncasecmp(heading, "time", 4) == 0 && rn_is_time_heading(heading, &(rn_unit){0});
}

static int read_variables(rn_intake *intake, const rn_column_look *looks, bool named)
{
    const rn_row *header = &intake->header;
    rn_matrix *matrix = intake->matrix;
    rn_examples remarks = {0};
    size_t id = named ? 0 : RN_NONE;
    size_t variables = 0;
    bool worded = false;
    bool measured = false;
    for (size_t i = 0; i < header->count; i++)
        measured = measured || looks[i].fractions > 0;
    for (size_t i = named; i < header->count; i++) {
        const char *heading = header->cells[i];
        bool is_text = rn_holds_text(&looks[i]);
        if (id == RN_NONE && is_text && rn_word_in(heading, "sample sampleid knockout")) {
            id = i;
        } else if (!heading[0] || (looks[i].numbers == 0 && rn_word_in(heading, REMARK_WORDS)) ||
                   (is_text && measured && rn_sheet_knows(heading)) ||
                   (measured && names_time(heading))) {
            rn_examples_add(&remarks, heading);
        } else {
            intake->roles[i] = RN_ROLE_NUMBER;
            worded = worded || is_text;
            variables++;
        }
    }
    if (variables == 0)
        return rn_fail_at(intake->error, matrix->path, header->line,
                          "the header names no variable");
    rn_intake_note_annotation(intake, &remarks);
    matrix->format = worded ? "table of categories" : "table of variables";
    return worded ? rn_read_categories(intake, id) : rn_intake_read_body(intake, id);
}

int rn_read_static_rows(rn_intake *intake, const rn_column_look *looks)
{
    const rn_row *header = &intake->header;
    rn_matrix *matrix = intake->matrix;
    const char *first = header->cells[0];
    size_t worded = 0;
    for (size_t i = 1; i < header->count; i++)
        worded += rn_holds_text(&looks[i]);
    bool mostly_words = 2 * worded >= header->count;
    bool repeats = false;
    bool expects_levels = mostly_words && matrix->purpose != RN_FOR_SERIES;
    int status =
        looks[0].texts > 0 ? first_column_repeats(intake, expects_levels, &repeats) : RN_OK;
    bool named = !first[0] || rn_is_sample_heading(first) || rn_is_gene_heading(first) ||
                 (rn_holds_text(&looks[0]) && !repeats);
    bool has_ids =
        !rn_is_sample_heading(first) && (named || rn_find_gene_column(header, looks) != RN_NONE);
    if (status || (has_ids && !mostly_words))
        return status;
    if (matrix->purpose != RN_FOR_SERIES && names_time(first) && looks[0].numbers > 0) {
        rn_fail_at(intake->error, matrix->path, header->line,
                   "this is a time course, but it is given among the steady states");
        return rn_remedy(intake->error, RN_ERROR_INPUT,
                         "name it before --static and --knockouts, or remove its column \"%s\"",
                         first);
    }
    if (matrix->purpose == RN_FOR_SERIES) {
        /* Only a first column that cannot be ids shows such a table for what it is. */
        matrix->lacks_times =
            !named && (looks[0].fractions > 0 || (repeats && mostly_words && header->count > 3)) &&
            rn_time_find(header->cells[header->count - 1]).sign <= RN_TIME_LOOSE;
        if (!matrix->lacks_times)
            return RN_OK;
    }
    status = read_variables(intake, looks, named);
    if (!status && !names_genes(first))
        status = rn_matrix_transpose(matrix);
    return status || (status = name_knockouts(intake)) ? status : rn_tidy_ids(intake, false);
}

/* Row names that count up are R's or pandas' own. */
static bool rows_are_numbered(const rn_matrix *matrix)
{
    long first = strtol(matrix->genes[0], NULL, 10);
    for (size_t row = 0; row < matrix->gene_count; row++) {
        char *end = NULL;
        if (first > 1 || first < 0 || strtol(matrix->genes[row], &end, 10) != first + (long)row ||
            *end)
            return false;
    }
    return true;
}

int rn_orient_static(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    const char *first = intake->header.cells[0];
    bool by_sample = !names_genes(first) && rows_are_numbered(matrix);
    int status = RN_OK;
    if (!by_sample && matrix->purpose == RN_FOR_KNOCKOUTS) {
        /* Rows are the knockouts, unless the columns are plainly so. */
        size_t matched = 0;
        status = match_knockouts(matrix, &matched);
        bool more_rows = matrix->gene_count > matrix->sample_count + 1;
        by_sample = !rn_is_gene_heading(first) && !(more_rows && matched > 0);
        by_sample = by_sample || (matrix->gene_count + 1 < matrix->sample_count && matched > 0);
    }
    if (!status && by_sample)
        status = rn_matrix_transpose(matrix);
    return status ? status : name_knockouts(intake);
}
