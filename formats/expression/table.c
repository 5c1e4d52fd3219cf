/* Tables with a header and no preamble of their own: plain TSV and CSV, PCL and CDT, STEM and
 * featureCounts. Those that have a row for each sample, or hold one sample, are handed on. */

#include <math.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/paths.h"
#include "formats/expression/times.h"

/* Columns that may hold numbers, but are no samples. */
#define ANNOTATION_WORDS \
    "name gid gweight gorder description identifier chr chrom chromosome seqnames start end stop " \
    "strand length genelength width efflength effectivelength gc gccontent entrez entrezid " \
    "entrezgene entrezgeneid geneid genename symbol genesymbol id index rank mean average avg " \
    "median sum total sd stdev variance basemean aveexpr logfc log2fc log2foldchange foldchange " \
    "lfcse logcpm stat pvalue pval padj adjpval fdr qvalue"

typedef struct first_rows {
    rn_column_look *looks;
    size_t rows;
    size_t one_longer;  /* rows with one cell more than the header has names */
    size_t overhanging; /* those of them whose last cell is filled */
} first_rows;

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

static bool is_sample_column(const char *heading, const rn_column_look *look)
{
    if (rn_time_find(heading).sign > RN_TIME_LOOSE)
        return true;
    return !rn_holds_text(look) && !rn_word_in(heading, ANNOTATION_WORDS);
}

/* Gives the samples their role, and notes the other columns unless the format expects them. */
static size_t choose_samples(rn_intake *intake, const rn_column_look *looks, size_t id, bool quiet)
{
    rn_examples others = {0};
    size_t count = 0;
    for (size_t i = 0; i < intake->header.count; i++) {
        const char *heading = intake->header.cells[i];
        bool may_be_sample = i > id || (i < id && rn_time_find(heading).sign > RN_TIME_LOOSE) ||
                             (i < id && looks[i].fractions > 0);
        bool is_only_value = intake->header.count == 2 && !rn_holds_text(&looks[i]);
        if (may_be_sample && (is_only_value || is_sample_column(heading, &looks[i]))) {
            intake->roles[i] = RN_ROLE_NUMBER;
            count++;
        } else if (i != id && heading[0]) {
            rn_examples_add(&others, heading);
        }
    }
    if (others.count > 0 && !quiet)
        rn_matrix_note(intake->matrix, "%zu column%s of annotation left aside: %s", others.count,
                       rn_plural(others.count), others.text);
    return count;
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
    if (choose_samples(intake, looks, id, format) == 0) {
        matrix->is_other_file = true;
        rn_fail_at(intake->error, matrix->path, intake->header.line,
                   "this is no expression table: no column of numbers follows the ids");
        return rn_remedy(intake->error, RN_ERROR_INPUT, "a sample sheet goes after --samples");
    }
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
    return status ? status : rn_tidy_ids(matrix, is_stem);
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
    if ((status = rn_reader_skip_to(intake->reader, header.line + 1, intake->error)) ||
        (status = rn_intake_set_header(intake, &header, shifted, header.width + shifted)))
        return status;
    if (shifted)
        rn_matrix_note(matrix, "the header is one name short, so the first column is the ids");
    if ((status = rn_read_quantification(intake)) || matrix->format ||
        (status = rn_read_spot(intake)) || matrix->format)
        return status;
    if (matrix->purpose == RN_FOR_SERIES &&
        ((status = rn_read_timed_rows(intake, seen.looks)) || matrix->format))
        return status;
    status = rn_read_static_rows(intake, seen.looks);
    return status || matrix->format ? status : read_gene_rows(intake, seen.looks);
}
