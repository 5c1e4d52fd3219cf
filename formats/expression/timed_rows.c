/* Tables with a column of times and a column for each gene: DREAM's, and the same with a few
 * columns of design. */
#include <math.h>
#include <string.h>

#include "formats/expression/formats.h"
#include "formats/expression/sheet.h"
#include "formats/expression/times.h"

enum { MOST_DESIGN_COLUMNS = 12 };

static bool is_design_column(const char *heading, const rn_column_look *look)
{
    return !heading[0] || rn_holds_text(look) || rn_is_sample_heading(heading) ||
           rn_sheet_knows(heading);
}

int rn_intake_annotate_rows(rn_intake *intake, const size_t *first_rows, size_t gene)
{
    rn_matrix *matrix = intake->matrix;
    const rn_grid *grid = &matrix->grid;
    rn_row *columns = RN_NEW(&matrix->arena, rn_row, grid->label_count);
    size_t count = 0;
    for (size_t i = 0, label = 0; columns && i < intake->header.count; i++) {
        label += intake->roles[i] == RN_ROLE_LABEL;
        if (intake->roles[i] != RN_ROLE_LABEL || i == gene)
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
        (status = rn_intake_annotate_rows(intake, rows, RN_NONE)))
        return status;
    if (!matrix->annotations->has_series && !matrix->annotations->has_replicates)
        part_series(matrix);
    return rn_tidy_ids(intake, false);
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
    int status = rn_read_long_rows(intake, time);
    if (status || intake->matrix->format)
        return status;
    /* In "time 0 10 20" the word only labels the header row. */
    if (time == RN_NONE || intake->design_row_count > 0 ||
        (time == 0 && looks[0].numbers == 0 &&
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
