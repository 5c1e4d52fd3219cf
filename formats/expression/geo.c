/* GEO's series matrix, and its SOFT files of one sample or one data set. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/expression/formats.h"
#include "formats/expression/sheet.h"

enum { MOST_KEYS = 200, MOST_CELLS = 5000000 };

/* What the lines above the table say. Each characteristic is a row: its key, then its values. */
typedef struct preamble {
    rn_row titles;
    const char *accession, *title;
    rn_row characteristics[MOST_KEYS];
    size_t key_count;
    size_t width;
    bool is_series;
} preamble;

static rn_row *row_for_key(preamble *above, const char *key, size_t line, rn_arena *arena)
{
    for (size_t i = 0; i < above->key_count; i++)
        if (strcasecmp(above->characteristics[i].cells[0], key) == 0)
            return &above->characteristics[i];
    bool has_room = above->key_count < MOST_KEYS && above->key_count * above->width < MOST_CELLS;
    const char **cells = has_room ? RN_NEW(arena, const char *, above->width) : NULL;
    if (!cells)
        return NULL;
    for (size_t i = 0; i < above->width; i++)
        cells[i] = i == 0 ? key : "";
    rn_row *row = &above->characteristics[above->key_count++];
    *row = (rn_row){.cells = cells, .count = above->width, .width = above->width, .line = line};
    return row;
}

/* A cell is "key: value", or several parted by semicolons. Keys need not line up across samples. */
static void add_characteristics(preamble *above, const char *cell, size_t column, size_t line,
                                rn_arena *arena)
{
    char *rest = rn_arena_text(arena, cell);
    while (rest && column < above->width) {
        char *key = strsep(&rest, ";");
        char *value = strchr(key, ':');
        if (!value)
            continue;
        *value++ = '\0';
        rn_row *row = row_for_key(above, key + strspn(key, " "), line, arena);
        if (row)
            row->cells[column] = value + strspn(value, " ");
    }
}

static void take_line(preamble *above, const rn_row *row, rn_arena *arena)
{
    const char *key = row->cells[0];
    const char *equals = strstr(key, " = ");
    if (strncasecmp(key, "!Sample_characteristics_ch1", 27) == 0) {
        above->width = above->width ? above->width : equals ? 2 : row->count;
        if (equals)
            add_characteristics(above, equals + 3, 1, row->line, arena);
        for (size_t i = 1; i < row->width; i++)
            add_characteristics(above, row->cells[i], i, row->line, arena);
    } else if (strcasecmp(key, "!Sample_title") == 0) {
        above->titles = rn_row_copy(row, arena);
        above->width = above->width ? above->width : row->count;
    } else if (equals && strncasecmp(key, "!Sample_title", 13) == 0) {
        above->title = rn_arena_text(arena, equals + 3);
    } else if (equals && strncasecmp(key, "^SAMPLE", 7) == 0) {
        above->accession = rn_arena_text(arena, equals + 3);
    } else if (strncasecmp(key, "^SERIES", 7) == 0) {
        above->is_series = true;
    }
}

static int read_preamble(rn_intake *intake, preamble *above)
{
    static const char *const tables[][3] = {
        {"!series_matrix_table_begin", "!series_matrix_table_end", "GEO series matrix"},
        {"!sample_table_begin", "!sample_table_end", "GEO SOFT sample"},
        {"!dataset_table_begin", "!dataset_table_end", "GEO SOFT data set"},
    };
    rn_matrix *matrix = intake->matrix;
    rn_row row;
    int status = RN_OK;
    size_t line = 0;
    while (!(status = rn_reader_next(intake->reader, &row, intake->error)) && row.count > 0) {
        line = row.line;
        take_line(above, &row, &matrix->arena);
        if (above->is_series) {
            rn_fail_at(intake->error, matrix->path, line,
                       "this is the SOFT file of a whole family");
            return rn_remedy(intake->error, RN_ERROR_INPUT, "download the series matrix instead");
        }
        for (size_t i = 0; i < RN_COUNT(tables); i++) {
            if (strcasecmp(row.cells[0], tables[i][0]) == 0) {
                intake->plan.end_line = tables[i][1];
                matrix->format = tables[i][2];
                return RN_OK;
            }
        }
    }
    return status ? status
                  : rn_fail_at(intake->error, matrix->path, line,
                               "this GEO file ends before any table of values begins");
}

static int check_not_empty(rn_intake *intake)
{
    rn_row row;
    int status = rn_reader_peek(intake->reader, &row, intake->error);
    bool is_empty = rn_cell(&row, 0)[0] == '!' || intake->header.count < 2;
    if (status || !is_empty)
        return status;
    rn_fail_at(intake->error, intake->matrix->path, intake->header.line,
               "the table is empty, as is usual for RNA-seq");
    return rn_remedy(intake->error, RN_ERROR_INPUT,
                     "the counts are in the series' supplementary files at GEO");
}

static int read_values(rn_intake *intake, const preamble *above)
{
    rn_matrix *matrix = intake->matrix;
    rn_row row;
    size_t id = 0;
    int status = rn_reader_next(intake->reader, &row, intake->error);
    if (status || (status = rn_intake_set_header(intake, &row, 0, row.width)) ||
        (status = check_not_empty(intake)))
        return status;
    const rn_row *header = &intake->header;
    size_t symbols = rn_row_find(header, "identifier");
    if ((status = rn_intake_id_column(intake, symbols == RN_NONE ? 0 : symbols, &id)))
        return status;
    size_t value = above->accession ? rn_row_find(header, "value") : RN_NONE;
    for (size_t i = 1; i < header->count; i++) {
        bool is_sample = symbols == RN_NONE || strncmp(header->cells[i], "GSM", 3) == 0;
        if (above->accession ? i == value : is_sample)
            intake->roles[i] = RN_ROLE_NUMBER;
    }
    intake->plan.short_rows = above->accession;
    if ((status = rn_intake_read_body(intake, id)))
        return status;
    if (matrix->sample_count == 0)
        return rn_fail_at(intake->error, matrix->path, header->line, "no column holds values");
    for (size_t i = 0; i < matrix->sample_count && i + 1 < above->titles.count; i++)
        matrix->samples[i].title = above->titles.cells[i + 1];
    if (above->accession) {
        matrix->samples[0].id = above->accession;
        matrix->samples[0].title = above->title;
    }
    return RN_OK;
}

int rn_read_geo(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    preamble *above = RN_NEW(&matrix->arena, preamble, 1);
    if (!above)
        return RN_ERROR_MEMORY;
    int status = read_preamble(intake, above);
    if (status || (status = read_values(intake, above)))
        return status;
    if (above->key_count > 0)
        status = rn_sheet_annotate(matrix, above->characteristics, above->key_count, 1,
                                   matrix->sample_count, intake->hints, intake->error);
    return status ? status : rn_tidy_ids(intake, false);
}
