/* What counting tools write for one sample: salmon, kallisto, RSEM, HTSeq and STAR. */
#include <string.h>

#include "formats/expression/formats.h"

/* In a stranded library, at least this share of the reads lies on one strand. */
#define STRANDED_SHARE 0.8
enum { STAR_COLUMNS = 4, LAST_ROWS = 3 };

static const struct {
    const char *format, *id, *count, *telltale;
    bool transcripts;
} tools[] = {
    {"salmon", "name", "numreads", "effectivelength", true},
    {"kallisto", "targetid", "estcounts", "efflength", true},
    {"RSEM", "geneid", "expectedcount", "effectivelength", false},
};

int rn_read_quantification(rn_intake *intake)
{
    const rn_row *header = &intake->header;
    rn_matrix *matrix = intake->matrix;
    for (size_t i = 0; i < RN_COUNT(tools); i++) {
        size_t id = rn_row_find(header, tools[i].id);
        size_t count = rn_row_find(header, tools[i].count);
        if (id == RN_NONE || count == RN_NONE || rn_row_find(header, tools[i].telltale) == RN_NONE)
            continue;
        matrix->format = tools[i].format;
        matrix->scale = "counts";
        matrix->has_transcripts = tools[i].transcripts && !strstr(matrix->path, "quant.genes.sf");
        /* The last column is read too, since a row cut short lacks it. */
        intake->roles[header->count - 1] = RN_ROLE_LABEL;
        intake->roles[count] = RN_ROLE_NUMBER;
        int status = rn_intake_read_body(intake, id);
        if (status)
            return status;
        rn_intake_keep_sample(intake, 0);
        return rn_tidy_ids(intake, false);
    }
    return RN_OK;
}

/* STAR counts each gene three ways: on both strands, on the first, and on the second. */
static size_t choose_strand(rn_matrix *matrix)
{
    double first = 0;
    double second = 0;
    for (size_t gene = 0; gene < matrix->gene_count; gene++) {
        first += matrix->grid.numbers[1][matrix->gene_places[gene]];
        second += matrix->grid.numbers[2][matrix->gene_places[gene]];
    }
    double enough = STRANDED_SHARE * (first + second);
    size_t place = first > enough ? 1 : second > enough ? 2 : 0;
    static const char *const kinds[] = {"unstranded", "forward-stranded", "reverse-stranded"};
    rn_matrix_note(matrix, "the library looks %s, so column %zu is read", kinds[place], place + 2);
    return place;
}

int rn_read_bare_counts(rn_intake *intake, size_t width)
{
    rn_matrix *matrix = intake->matrix;
    rn_row first;
    int status = rn_reader_peek(intake->reader, &first, intake->error);
    bool by_star = width == STAR_COLUMNS && strcmp(rn_cell(&first, 0), "N_unmapped") == 0;
    if (!status && width > 2 && !by_star) {
        rn_fail_at(intake->error, matrix->path, first.line,
                   "the table has no header: its first row looks like a gene and its values");
        return rn_remedy(intake->error, RN_ERROR_INPUT,
                         "begin with a row of \"gene\" and the samples' names or times");
    }
    if (status || (status = rn_intake_set_header(intake, &(rn_row){0}, 0, width)))
        return status;
    for (size_t i = 1; i < width; i++)
        intake->roles[i] = RN_ROLE_NUMBER;
    matrix->format = by_star ? "STAR" : "ids and values";
    if ((status = rn_intake_read_body(intake, 0)))
        return status;
    bool by_htseq = false;
    for (size_t row = matrix->gene_count - rn_min(matrix->gene_count, LAST_ROWS);
         row < matrix->gene_count; row++)
        by_htseq = by_htseq || rn_word_in(matrix->genes[row], "alignmentnotunique");
    matrix->format = by_htseq ? "HTSeq" : matrix->format;
    matrix->scale = by_htseq || by_star ? "counts" : NULL;
    status = rn_tidy_ids(intake, false);
    rn_intake_keep_sample(intake, by_star ? choose_strand(matrix) : 0);
    return status;
}
