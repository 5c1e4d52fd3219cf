/* Tables with a header and no preamble of their own: plain TSV and CSV, PCL and CDT, STEM and
 * featureCounts. Those that have a row for each sample, or hold one sample, are handed on. */

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/paths.h"
#include "formats/expression/times.h"

typedef struct first_rows {
    rn_column_look *looks;
    size_t rows;
    size_t one_longer;  /* rows with one cell more than the header has names */
    size_t overhanging; /* those of them whose last cell is filled */
    size_t like_corner; /* rows whose first cell is shaped like the header's */
} first_rows;

static int kind_of(char letter)
{
    unsigned char byte = (unsigned char)letter;
    return isdigit(byte) ? '0' : isupper(byte) ? 'A' : islower(byte) ? 'a' : byte;
}

/* The same runs of capitals, small letters and digits: YAL001C and YBR20W. */
static bool have_one_shape(const char *a, const char *b)
{
    while (*a && kind_of(*a) == kind_of(*b)) {
        int kind = kind_of(*a);
        while (kind_of(*a) == kind)
            a++;
        while (kind_of(*b) == kind)
            b++;
    }
    return !*a && !*b;
}

static int look_at_rows(rn_intake *intake, const rn_row *header, first_rows *seen)
{
    seen->looks = RN_NEW(&intake->matrix->arena, rn_column_look, header->count + 1);
    if (!seen->looks)
        return RN_ERROR_MEMORY;
    rn_reader *reader = intake->reader;
    rn_row row;
    int status = RN_OK;
    rn_mark start = rn_reader_mark(reader);
    while (rn_reader_is_near(reader, start) &&
           !(status = rn_reader_next(reader, &row, intake->error)) && row.count > 0) {
        seen->rows++;
        seen->like_corner += have_one_shape(header->cells[0], row.cells[0]);
        seen->one_longer += row.count > header->width;
        seen->overhanging += row.width == header->width + 1;
        for (size_t i = 0; i < rn_min(row.width, header->count + 1); i++) {
            const char *cell = row.cells[i];
            bool is_digits = cell[0] && !cell[strspn(cell, "0123456789.")];
            bool is_number = is_digits || rn_is_number(cell);
            seen->looks[i].numbers += is_number;
            seen->looks[i].fractions += is_number && strpbrk(cell, ".,");
            seen->looks[i].texts += !is_number && !rn_is_missing(cell);
        }
    }
    rn_reader_return(reader, start);
    return status;
}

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

static int read_gene_rows(rn_intake *intake, const rn_column_look *looks)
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
            "a sample sheet goes after --samples, and gene sets after --sets");
    if (!format)
        rn_intake_note_annotation(intake, &others);
    char separator = rn_reader_settings(intake->reader)->separator;
    matrix->format = format ? format : separated_values(separator);
    if ((status = rn_intake_read_body(intake, id)) || (status = drop_empty_samples(intake)))
        return status;
    if (intake->design_row_count > 0 && (status = rn_intake_take_design_rows(intake)))
        return status;
    if (matrix->scale || strcasestr(matrix->samples[0].id, ".bam"))
        name_samples_by_files(matrix);
    if (matrix->sample_count == 1)
        name_only_sample(intake);
    if (matrix->purpose != RN_FOR_SERIES)
        status = rn_orient_static(intake);
    else if (has_sample_rows(matrix, intake->header.cells[id]))
        status = rn_matrix_transpose(matrix);
    bool is_stem =
        format ? strcmp(format, "STEM") == 0 : separator == '\t' && has_only_unit_times(matrix);
    return status ? status : rn_tidy_ids(intake, is_stem);
}

/* R's write.table gives the column of row names no heading. If the last sample begins with gaps,
 * its cells look like separators that trail, and only the first name tells. */
static bool is_one_short(const rn_row *header, const first_rows *seen)
{
    const char *first = header->cells[0];
    if (!first[0] || rn_word_in(first, "gene geneid id"))
        return false;
    if (2 * seen->overhanging > seen->rows)
        return true;
    return seen->one_longer == seen->rows && header->count == header->width &&
           !rn_is_gene_heading(first) && (seen->overhanging > 0 || strpbrk(first, "0123456789"));
}

/* Whether the header could as well be a gene's row: one whose only value is text, or whose values
 * happen to rise as times do. */
static bool may_be_gene(const rn_intake *intake, const rn_row *header, const first_rows *seen)
{
    const char *corner = header->cells[0];
    const char *second = rn_cell(header, 1);
    if (seen->like_corner == 0 || seen->looks[0].fractions > 0 || seen->looks[1].numbers == 0 ||
        intake->hints->id_column || intake->matrix->purpose != RN_FOR_SERIES || !corner[0] ||
        rn_is_gene_heading(corner) || rn_is_sample_heading(corner) ||
        rn_is_time_heading(corner, &(rn_unit){0}))
        return false;
    if (header->width == 2 && !rn_is_number(second))
        return !rn_word_in(second, RN_VALUE_WORDS " v2") && !strstr(second, intake->matrix->stem) &&
               rn_time_find(second).sign != RN_TIME_UNIT;
    for (size_t i = 1; i < header->width; i++)
        if (!rn_is_number(header->cells[i]))
            return false;
    return strpbrk(corner, "0123456789") || rn_time_find(second).value != 0;
}

static int refuse_doubtful_header(const rn_intake *intake, const rn_row *header)
{
    rn_fail_at(intake->error, intake->matrix->path, header->line,
               "this row may be a header, or the gene %.60s with the value \"%.60s\"",
               header->cells[0], header->cells[1]);
    return rn_remedy(intake->error, RN_ERROR_INPUT,
                     "for a header give --id-column \"%.60s\"; else add a header that begins with "
                     "\"gene\", and write NA for a missing value",
                     header->cells[0]);
}

/* Other inputs and results lie in the same folders, and slip into the same lists. */
static int refuse_other_kinds(rn_intake *intake, const rn_column_look *looks)
{
    const rn_row *header = &intake->header;
    size_t from = rn_row_find(header, "regulator source tf gene1");
    size_t to = rn_row_find(header, "target targetgene gene2");
    if (intake->matrix->purpose != RN_FOR_SERIES)
        return RN_OK;
    if (from < 2 && to < 3 && looks[from].texts > 0 && looks[to].texts > 0)
        return rn_intake_refuse_other(
            intake, "it lists pairs",
            "pairs go after --known or --pairs, and a network after --sets");
    if (rn_word_in(header->cells[0], "status") && strstr(intake->matrix->path, ".summary"))
        return rn_intake_refuse_other(intake, "it is featureCounts' summary",
                                      "give the file without .summary");
    for (size_t i = 0; i < header->count; i++)
        if (looks[i].numbers > 0 || !looks[i].texts)
            return RN_OK;
    return rn_intake_refuse_other(intake, "it holds no numbers",
                                  "gene sets go after --sets, pairs after --known, a sample sheet "
                                  "after --samples, and categories after --static");
}

int rn_read_table(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    rn_row header;
    bool is_data = false;
    first_rows seen = {0};
    int status = rn_intake_read_header(intake, &header, &is_data);
    if (!status && !is_data)
        status = rn_intake_read_subheadings(intake, &header);
    if (status || (status = look_at_rows(intake, &header, &seen)))
        return status;
    bool shifted = is_one_short(&header, &seen);
    if (is_data && !shifted)
        return rn_read_bare_counts(intake, header.width);
    if (!shifted && may_be_gene(intake, &header, &seen))
        return refuse_doubtful_header(intake, &header);
    if ((status = rn_reader_skip_to(intake->reader, header.line + 1, intake->error)) ||
        (status = rn_intake_set_header(intake, &header, shifted, header.width + shifted)))
        return status;
    if (shifted)
        rn_matrix_note(matrix, "the header is one name short, so the first column is the ids");
    if ((status = refuse_other_kinds(intake, seen.looks)))
        return status;
    if ((status = rn_read_quantification(intake)) || matrix->format ||
        (status = rn_read_spot(intake)) || matrix->format)
        return status;
    if (matrix->purpose == RN_FOR_SERIES &&
        ((status = rn_read_timed_rows(intake, seen.looks)) || matrix->format))
        return status;
    status = rn_read_static_rows(intake, seen.looks);
    return status || matrix->format ? status : read_gene_rows(intake, seen.looks);
}
