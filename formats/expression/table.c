/* Tables with a header and no preamble of their own: plain TSV and CSV, PCL and CDT, STEM and
 * featureCounts. Those that have a row for each sample, or hold one sample, are handed on. */
#include <ctype.h>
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
#define VALUE_WORDS \
    "value values count counts reads readcount readcounts rawcount rawcounts expression expr " \
    "signal intensity tpm fpkm rpkm cpm logratio log2ratio ratio x v1 v2"

bool rn_is_gene_heading(const char *heading)
{
    static const char *const parts[] = {"gene",    "probe",  "symbol",  "transcript", "feature",
                                        "ensembl", "entrez", "protein", "locus"};
    for (size_t i = 0; i < RN_COUNT(parts); i++) {
        const char *found = strcasestr(heading, parts[i]);
        if (found && !strpbrk(found, "0123456789"))
            return true;
    }
    return rn_word_in(heading, "id ids idref uid uniqid yorf orf name names spot cloneid clid "
                               "targetid trackingid rownames");
}

bool rn_is_sample_heading(const char *heading)
{
    return rn_word_in(heading, "sample samples sampleid samplename cell cellid barcode strain "
                               "mutant knockout ko deleted deletion experiment run library");
}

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

/* Times in a header rise, or start again for the next replicate; a gene's values seldom do. */
static bool is_data_row(const rn_row *row)
{
    if (row->width < 2 || !row->cells[0][0] || rn_is_gene_heading(row->cells[0]))
        return false;
    rn_unit unit = RN_UNIT_NONE;
    if (rn_is_time_heading(row->cells[0], &unit))
        return false;
    double first = NAN;
    double last = -INFINITY;
    bool in_order = true;
    for (size_t i = 1; i < row->width; i++) {
        double value = 0;
        if (rn_number_parse(row->cells[i], RN_DECIMAL_POINT, &value) == RN_SPELLS_TEXT)
            return false;
        first = i == 1 ? value : first;
        in_order = in_order && (value >= last || value == first);
        last = value;
    }
    return row->width == 2 || !in_order || last == first || strncmp(row->cells[0], "N_", 2) == 0;
}

/* Rows between the header and the genes: Cluster's weights and array ids, or units. */
static int skip_subheadings(rn_intake *intake)
{
    for (;;) {
        rn_row row;
        rn_mark start = rn_reader_mark(intake->reader);
        int status = rn_reader_next(intake->reader, &row, intake->error);
        bool skip =
            !status && row.count > 0 && rn_word_in(row.cells[0], "eweight eorder unit units");
        /* AID is also a gene. */
        skip = skip || (!status && row.count > 0 && rn_word_in(row.cells[0], "aid") &&
                        !rn_is_number(row.cells[row.width - 1]));
        rn_reader_return(intake->reader, start);
        if (status || !skip || (status = rn_reader_next(intake->reader, &row, intake->error)))
            return status;
        intake->plan.short_rows = true;
    }
}

static bool is_sample_column(const char *heading, const rn_column_look *look)
{
    if (rn_time_find(heading).sign > RN_TIME_LOOSE)
        return true;
    return look->texts <= look->numbers && !rn_word_in(heading, ANNOTATION_WORDS);
}

/* Gives the samples their role, and notes the other columns unless the format expects them. */
static size_t choose_samples(rn_intake *intake, const rn_column_look *looks, size_t id, bool quiet)
{
    rn_examples others = {0};
    size_t count = 0;
    for (size_t i = 0; i < intake->header.count; i++) {
        const char *heading = intake->header.cells[i];
        if (i > id && is_sample_column(heading, &looks[i])) {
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
                              "a column of numbers%s%s has no name in the header",
                              i > 0 ? " after " : "", i > 0 ? sample[-1].id : "");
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

/* Sets the format, and returns the column of the ids. */
static size_t recognise(rn_intake *intake, const rn_column_look *looks)
{
    const rn_row *header = &intake->header;
    rn_matrix *matrix = intake->matrix;
    bool second_is_text = header->count > 2 && looks[1].texts > looks[1].numbers;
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
    } else if (rn_word_in(header->cells[0], "spot spotid") && second_is_text) {
        matrix->format = "STEM";
        intake->plan.short_rows = true;
        return 1;
    }
    /* R and pandas number the rows of a table whose ids are an ordinary column. */
    bool numbered = looks[0].texts == 0 && rn_is_gene_heading(rn_cell(header, 1)) &&
                    (!header->cells[0][0] || rn_word_in(header->cells[0], "x unnamed0 index"));
    return numbered ? 1 : 0;
}

static int read_gene_rows(rn_intake *intake, const rn_column_look *looks)
{
    rn_matrix *matrix = intake->matrix;
    size_t id = 0;
    int status = rn_intake_id_column(intake, recognise(intake, looks), &id);
    if (status)
        return status;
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
    rn_sample *first = matrix->samples;
    if (matrix->scale || strcasestr(first->id, ".bam"))
        name_samples_by_files(matrix);
    if (matrix->sample_count == 1 && rn_word_in(first->id, VALUE_WORDS))
        rn_intake_keep_sample(intake, first->place);
    else if (matrix->sample_count == 1)
        first->title = rn_path_sample(matrix->path, &matrix->arena);
    if (matrix->purpose != RN_FOR_SERIES)
        status = rn_orient_static(intake);
    else if (rn_is_sample_heading(intake->header.cells[id]) &&
             rn_time_find(first->id).sign <= RN_TIME_LOOSE)
        status = rn_matrix_transpose(matrix);
    bool is_stem =
        format ? strcmp(format, "STEM") == 0 : separator == '\t' && has_only_unit_times(matrix);
    return status ? status : rn_tidy_ids(matrix, is_stem);
}

/* Reads the header, and leaves the reader below it, or at the first row if there is none. */
static int read_header(rn_intake *intake, rn_row *header, bool *is_data)
{
    rn_reader *reader = intake->reader;
    rn_mark start = rn_reader_mark(reader);
    int status = rn_reader_header(reader, header, intake->error);
    if (!status)
        *header = rn_row_copy(header, &intake->matrix->arena);
    rn_reader_return(reader, start);
    *is_data = false;
    if (status || header->count == 0)
        return status ? status : RN_ERROR_MEMORY;
    *is_data = is_data_row(header);
    return rn_reader_skip_to(reader, header->line + !*is_data, intake->error);
}

int rn_read_table(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    rn_row header;
    bool is_data = false;
    first_rows seen = {0};
    int status = read_header(intake, &header, &is_data);
    if (!status && !is_data)
        status = skip_subheadings(intake);
    if (status || (status = look_at_rows(intake, &header, &seen)))
        return status;
    /* R's write.table gives the column of row names no heading. */
    bool shifted = 2 * seen.overhanging > seen.rows ||
                   (seen.overhanging > 0 && seen.one_longer == seen.rows &&
                    header.count == header.width && !rn_is_gene_heading(header.cells[0]));
    shifted = shifted && header.cells[0][0] && !rn_word_in(header.cells[0], "gene geneid id");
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
    status = rn_read_static_rows(intake, seen.looks, seen.rows);
    return status || matrix->format ? status : read_gene_rows(intake, seen.looks);
}
