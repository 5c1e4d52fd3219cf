/* Tables with a row for each gene: plain TSV and CSV, PCL and CDT, STEM and featureCounts. */
#include <math.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/paths.h"
#include "formats/expression/times.h"

static bool is_empty_column(const rn_grid *grid, size_t column)
{
    for (size_t row = 0; row < grid->row_count; row++)
        if (!isnan(grid->numbers[column][row]))
            return false;
    return true;
}

static int drop_empty_samples(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    rn_examples empty = {0};
    size_t kept = 0;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        const rn_sample *sample = &matrix->samples[i];
        bool is_empty = is_empty_column(&matrix->grid, sample->place);
        if (!is_empty && !sample->id[0])
            return rn_fail_at(intake->error, matrix->path, matrix->header_line,
                              "the column of numbers after \"%s\" has no name in the header",
                              i > 0 ? sample[-1].id : intake->header.cells[0]);
        if (!is_empty)
            matrix->samples[kept++] = *sample;
        else if (sample->id[0])
            rn_examples_add(&empty, sample->id);
    }
    matrix->sample_count = kept;
    if (kept == 0 && strstr(matrix->path, ".gmt"))
        return rn_intake_refuse_other(intake, "it holds gene sets", "repeat --sets for each file");
    if (kept == 0)
        return rn_fail_at(intake->error, matrix->path, 0, "every value is missing");
    if (empty.count > 0)
        rn_matrix_note(matrix, "left out %zu column%s without any value: %s", empty.count,
                       rn_plural(empty.count), empty.text);
    return RN_OK;
}

static void name_samples_by_files(rn_matrix *matrix)
{
    matrix->names_are_paths = true;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        matrix->samples[i].title = matrix->samples[i].id;
        matrix->samples[i].id = rn_path_stem(matrix->samples[i].id, &matrix->arena);
    }
    /* run1/out.bam and run2/out.bam differ only in their folders. */
    if (matrix->sample_count > 1 && strcmp(matrix->samples[0].id, matrix->samples[1].id) == 0)
        for (size_t i = 0; i < matrix->sample_count; i++)
            matrix->samples[i].id = matrix->samples[i].title;
}

/* A file of one sample goes by its own name, unless only its heading tells the time. */
static void name_only_sample(rn_intake *intake)
{
    rn_sample *sample = intake->matrix->samples;
    const char *heading = sample->id;
    rn_intake_keep_sample(intake, sample->place);
    sample->title = heading;
    rn_time_sign by_file = rn_time_find(sample->id).sign;
    rn_time_sign by_heading = rn_time_find(heading).sign;
    if (by_heading > by_file &&
        (by_heading == RN_TIME_UNIT || (by_heading > RN_TIME_LOOSE && by_file <= RN_TIME_LOOSE))) {
        sample->title = sample->id;
        sample->id = heading;
    }
}

static bool has_sample_rows(const rn_matrix *matrix, const char *corner)
{
    if (matrix->annotations || rn_is_gene_heading(corner) ||
        rn_time_find(matrix->samples[0].id).sign > RN_TIME_LOOSE)
        return false;
    bool all_timed = true;
    for (size_t row = 0; all_timed && row < matrix->gene_count; row++) {
        rn_time_sign sign = rn_time_find(matrix->genes[row]).sign;
        all_timed = sign == RN_TIME_UNIT || sign == RN_TIME_MARKED;
    }
    return all_timed || rn_is_sample_heading(corner);
}

static bool has_only_unit_times(const rn_matrix *matrix)
{
    for (size_t i = 0; i < matrix->sample_count; i++) {
        rn_time time = rn_time_find(matrix->samples[i].id);
        if (time.start > 0 || (time.sign != RN_TIME_UNIT && time.value != 0))
            return false;
    }
    return true;
}

static const char *separated_values(char separator)
{
    return separator == '\t' ? "TSV" : separator == ' ' ? "space-separated table" : "CSV";
}

size_t rn_find_gene_column(const rn_row *header, const rn_column_look *looks)
{
    for (size_t i = 0; i < header->count; i++)
        if (rn_holds_text(&looks[i]) && rn_is_gene_heading(header->cells[i]))
            return i;
    return RN_NONE;
}

/* Sets the format, and returns the column of the ids. */
static size_t recognise(rn_intake *intake, const rn_column_look *looks)
{
    const rn_row *header = &intake->header;
    rn_matrix *matrix = intake->matrix;
    bool second_has_text = header->count > 2 && looks[1].texts > 0;
    if (rn_word_in(header->cells[0], "gid") && header->count > 2) {
        matrix->format = "CDT";
        intake->plan.short_rows = true;
        return 1;
    }
    if (rn_row_find(header, "gweight") != RN_NONE || intake->plan.short_rows ||
        (rn_word_in(header->cells[0], "yorf uid uniqid") &&
         rn_word_in(rn_cell(header, 1), "name"))) {
        matrix->format = "PCL";
        intake->plan.short_rows = true;
    } else if (rn_word_in(header->cells[0], "geneid") && rn_word_in(rn_cell(header, 1), "chr") &&
               rn_word_in(rn_cell(header, 5), "length")) {
        matrix->format = "featureCounts";
        matrix->scale = "counts";
    } else if (rn_word_in(header->cells[0], "spot spotid") && second_has_text) {
        matrix->format = "STEM";
        intake->plan.short_rows = true;
        return 1;
    }
    /* R and pandas number the rows of a table whose ids are an ordinary column. */
    bool numbered = looks[0].texts == 0 && rn_is_gene_heading(rn_cell(header, 1)) &&
                    (!header->cells[0][0] || rn_word_in(header->cells[0], "x unnamed0 index"));
    if (numbered || rn_holds_text(&looks[0]) || rn_is_gene_heading(header->cells[0]))
        return numbered;
    size_t later = rn_find_gene_column(header, looks);
    return later == RN_NONE ? 0 : later;
}

/* A later column with the heading of the ids, as where tables are pasted side by side. */
static size_t find_second_ids(const rn_intake *intake, size_t id)
{
    const rn_row *header = &intake->header;
    bool follows_samples = false;
    for (size_t i = id + 1; i < header->count; i++) {
        if (follows_samples && i + 1 < header->count && intake->roles[i] == RN_ROLE_SKIP &&
            header->cells[id][0] && strcmp(header->cells[i], header->cells[id]) == 0)
            return i;
        follows_samples = follows_samples || intake->roles[i] == RN_ROLE_NUMBER;
    }
    return RN_NONE;
}

static bool repeats_header(const rn_matrix *matrix, size_t row)
{
    for (size_t i = 0; i < matrix->sample_count; i++) {
        double heading = NAN;
        rn_number_parse(matrix->samples[i].id, matrix->decimal, &heading);
        double value = matrix->grid.numbers[i][row];
        if (heading != value && !(isnan(heading) && isnan(value)))
            return false;
    }
    return true;
}

/* Tables beside or below each other are one only if they have the same genes, or the same times. */
static int check_one_table(const rn_intake *intake, size_t id, size_t second_ids)
{
    const rn_matrix *matrix = intake->matrix;
    const char *heading = intake->header.cells[id];
    const rn_grid *grid = &matrix->grid;
    size_t second = rn_intake_place(intake, second_ids, RN_ROLE_LABEL);
    for (size_t row = 0; row < matrix->gene_count; row++) {
        const char *gene = matrix->genes[row];
        bool beside =
            second != RN_NONE && strcmp(gene, grid->labels[row * grid->label_count + second]) != 0;
        bool below = gene[0] && gene[0] == heading[0] && strcmp(gene, heading) == 0 &&
                     rn_is_gene_heading(heading) && !repeats_header(matrix, row);
        if (beside || below) {
            rn_fail_at(intake->error, matrix->path, grid->rows[row].line, "%s",
                       beside
                           ? "a second table stands beside the first, with another gene in this row"
                           : "a second table begins here, with other samples");
            return rn_remedy(intake->error, RN_ERROR_INPUT, "save each table in a file of its own");
        }
    }
    return RN_OK;
}

/* Reads the rows, and sets right how they are arranged. */
static int read_rows(rn_intake *intake, size_t id)
{
    rn_matrix *matrix = intake->matrix;
    rn_examples unused = {0};
    for (size_t i = 0; i < intake->header.count; i++)
        if (intake->roles[i] == RN_ROLE_LABEL)
            rn_examples_add(&unused, intake->header.cells[i]);
    size_t second_ids = unused.count == 0 ? find_second_ids(intake, id) : RN_NONE;
    if (second_ids != RN_NONE)
        intake->roles[second_ids] = RN_ROLE_LABEL;
    bool pivoted = false;
    int status = rn_intake_read_body(intake, id);
    if (!status)
        status = check_one_table(intake, id, second_ids);
    if (!status && unused.count > 0)
        status = rn_intake_pivot_repeats(intake, id, &pivoted);
    if (status || pivoted)
        return status;
    rn_intake_note_annotation(intake, &unused);
    if ((status = drop_empty_samples(intake)) ||
        (intake->design_row_count > 0 && (status = rn_intake_take_design_rows(intake))))
        return status;
    if (matrix->scale || strcasestr(matrix->samples[0].id, ".bam"))
        name_samples_by_files(matrix);
    if (matrix->sample_count == 1)
        name_only_sample(intake);
    if (matrix->purpose != RN_FOR_SERIES)
        return rn_orient_static(intake);
    return has_sample_rows(matrix, intake->header.cells[id]) ? rn_matrix_transpose(matrix) : RN_OK;
}

int rn_read_gene_rows(rn_intake *intake, const rn_column_look *looks)
{
    rn_matrix *matrix = intake->matrix;
    size_t id = 0;
    int status = rn_intake_id_column(intake, recognise(intake, looks), &id);
    if (status)
        return status;
    if (looks[id].fractions > 0 && rn_time_find(intake->header.cells[id]).sign > RN_TIME_LOOSE)
        return rn_fail_at(intake->error, matrix->path, intake->header.line,
                          "the table has no column of gene ids");
    const char *format = matrix->format;
    size_t samples = 0;
    rn_examples others = {0};
    if ((status = rn_choose_samples(intake, looks, id, &samples, &others)))
        return status;
    if (samples == 0)
        return rn_intake_refuse_other(
            intake, "no column of numbers follows the ids",
            "a sample sheet goes after --samples, gene sets after --sets, and pairs after --known");
    if (!format)
        rn_intake_note_annotation(intake, &others);
    char separator = rn_reader_settings(intake->reader)->separator;
    matrix->format = format ? format : separated_values(separator);
    if ((status = read_rows(intake, id)))
        return status;
    bool is_stem =
        format ? strcmp(format, "STEM") == 0 : separator == '\t' && has_only_unit_times(matrix);
    return rn_tidy_ids(intake, is_stem);
}
