/* GCT 1.2 and 1.3. */
#include <math.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/sheet.h"
#include "formats/limits.h"

enum { ROWS, SAMPLES, ROW_ANNOTATIONS, SAMPLE_ANNOTATIONS, COUNTS };
enum { MOST_ANNOTATIONS = 10000 };

static int read_counts(rn_intake *intake, size_t *counts, size_t *line)
{
    rn_row row;
    int status = RN_OK;
    do
        status = rn_reader_next(intake->reader, &row, intake->error);
    while (!status && strncmp(rn_cell(&row, 0), "#1.", 3) != 0 && row.count > 0);
    bool annotated = !status && strncmp(rn_cell(&row, 0), "#1.3", 4) == 0;
    intake->matrix->format = annotated ? "GCT 1.3" : "GCT 1.2";
    intake->plan.null = annotated ? "-666" : NULL;
    if (status || (status = rn_reader_next(intake->reader, &row, intake->error)))
        return status;
    *line = row.line;
    counts[ROW_ANNOTATIONS] = 1;
    for (size_t i = 0; i < (annotated ? COUNTS : ROW_ANNOTATIONS); i++) {
        double count = NAN;
        rn_number_parse(rn_cell(&row, i), RN_DECIMAL_POINT, &count);
        double most = i == SAMPLE_ANNOTATIONS ? MOST_ANNOTATIONS : (double)RN_MAX_VALUES;
        if (!(count >= 0 && count <= most && count == floor(count)))
            return rn_fail_at(intake->error, intake->matrix->path, row.line,
                              "this line of a GCT file must count its rows and samples%s",
                              annotated ? ", and the annotations of each" : "");
        counts[i] = (size_t)count;
    }
    return RN_OK;
}

static int read_annotations(rn_intake *intake, size_t count, size_t first_sample)
{
    rn_matrix *matrix = intake->matrix;
    rn_row *rows = RN_NEW(&matrix->arena, rn_row, count);
    if (!rows)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        int status = rn_reader_next(intake->reader, &rows[i], intake->error);
        if (status)
            return status;
        rows[i] = rn_row_copy(&rows[i], &matrix->arena);
        for (size_t column = 0; column < rows[i].count; column++)
            if (strcmp(rows[i].cells[column], "-666") == 0)
                rows[i].cells[column] = "";
    }
    return rn_sheet_annotate(matrix, rows, count, first_sample, intake->header.count - first_sample,
                             intake->hints, intake->error);
}

int rn_read_gct(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    size_t counts[COUNTS] = {0};
    size_t line = 0;
    size_t id = 0;
    rn_row row;
    int status = read_counts(intake, counts, &line);
    if (status || (status = rn_reader_next(intake->reader, &row, intake->error)))
        return status;
    size_t first_sample = 1 + counts[ROW_ANNOTATIONS];
    if (row.width <= first_sample)
        return rn_fail_at(intake->error, matrix->path, row.line, "the header names no samples");
    if ((status = rn_intake_set_header(intake, &row, 0, row.width)) ||
        (status = rn_intake_id_column(intake, 0, &id)))
        return status;
    size_t samples = row.width - first_sample;
    /* In 1.3 a wrong count leaves open where the samples begin. */
    if (samples != counts[SAMPLES] && intake->plan.null)
        return rn_fail_at(intake->error, matrix->path, line,
                          "this line counts %zu samples, but the header has %zu", counts[SAMPLES],
                          samples);
    for (size_t i = first_sample; i < row.width; i++)
        intake->roles[i] = RN_ROLE_NUMBER;
    if (counts[SAMPLE_ANNOTATIONS] > 0)
        status = read_annotations(intake, counts[SAMPLE_ANNOTATIONS], first_sample);
    if (status || (status = rn_intake_read_body(intake, id < first_sample ? id : 0)))
        return status;
    if (matrix->gene_count < counts[ROWS]) {
        rn_fail_at(intake->error, matrix->path, line,
                   "this line counts %zu rows, but only %zu follow: the file may be truncated",
                   counts[ROWS], matrix->gene_count);
        return rn_remedy(intake->error, RN_ERROR_INPUT,
                         "if rows were removed on purpose, correct the count");
    }
    if (matrix->gene_count != counts[ROWS] || samples != counts[SAMPLES])
        rn_matrix_note(matrix,
                       "line %zu counts %zu rows and %zu samples, but the table has %zu and %zu",
                       line, counts[ROWS], counts[SAMPLES], matrix->gene_count, samples);
    return rn_tidy_ids(intake, false);
}
