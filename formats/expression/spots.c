/* Scanned arrays, a row for each spot: GenePix results, and the output of Spot. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/expression/formats.h"

#define NOT_GENES "empty blank buffer null none control negative positive water h2o dmso 3xssc ssc"

/* The columns of a scan. The first channel is the ratio's numerator; the second may be absent. */
typedef struct scan {
    size_t signal[2], background[2];
    double factor[2];
    size_t flags, control, name;
    double bad_flag_sign; /* GenePix marks bad spots below zero, Spot above */
} scan;

/* What the header records of a GenePix file say, by wavelength. */
typedef struct records {
    long numerator;
    long wavelengths[2];
    double factors[2];
    bool normalised;
} records;

static double *numbers_of(const rn_intake *intake, size_t column)
{
    if (column == RN_NONE)
        return NULL;
    return intake->matrix->grid.numbers[rn_intake_place(intake, column, RN_ROLE_NUMBER)];
}

/* Writes each spot's value over its first signal: a log ratio, or one channel's intensity. */
static void measure_spots(rn_intake *intake, const scan *columns)
{
    rn_matrix *matrix = intake->matrix;
    const double *flags = numbers_of(intake, columns->flags);
    double *signal[2];
    const double *background[2];
    for (size_t i = 0; i < 2; i++) {
        signal[i] = numbers_of(intake, columns->signal[i]);
        background[i] = numbers_of(intake, columns->background[i]);
    }
    size_t missing = 0;
    for (size_t spot = 0; signal[0] && spot < matrix->grid.row_count; spot++) {
        double net[2] = {1, 1};
        for (size_t i = 0; i < 2 && signal[i]; i++)
            net[i] =
                columns->factor[i] * (signal[i][spot] - (background[i] ? background[i][spot] : 0));
        bool good =
            net[0] > 0 && net[1] > 0 && !(flags && flags[spot] * columns->bad_flag_sign > 0);
        signal[0][spot] = !good ? NAN : signal[1] ? log2(net[0] / net[1]) : net[0];
        missing += !good;
    }
    matrix->scale = signal[1] ? "log" : "linear";
    if (missing > 0)
        rn_matrix_note(matrix, "%zu spot%s flagged or no brighter than the background: missing",
                       missing, missing == 1 ? " is" : "s are");
}

static bool is_control(const char *name)
{
    return rn_word_in(name, NOT_GENES) || strncasecmp(name, "control", 7) == 0 ||
           strncasecmp(name, "empty", 5) == 0;
}

static void drop_controls(rn_intake *intake, const scan *columns)
{
    rn_matrix *matrix = intake->matrix;
    for (size_t spot = 0; spot < matrix->gene_count; spot++) {
        const char *type = rn_intake_label(intake, columns->control, spot);
        const char *name = rn_intake_label(intake, columns->name, spot);
        const char *id = matrix->genes[spot][0] ? matrix->genes[spot] : name;
        bool is_gene = rn_is_missing(type) || rn_word_in(type, "0 false no gene");
        matrix->genes[spot] =
            is_gene && !rn_is_missing(id) && !is_control(id) && !is_control(name) ? id : NULL;
    }
    size_t dropped = rn_matrix_drop_unnamed(matrix);
    if (dropped > 0)
        rn_matrix_note(matrix, "left out %zu empty or control spot%s", dropped, rn_plural(dropped));
}

static int read_scan(rn_intake *intake, const scan *columns, size_t id)
{
    const size_t numbers[] = {columns->signal[0], columns->signal[1], columns->background[0],
                              columns->background[1], columns->flags};
    const size_t labels[] = {columns->control, columns->name};
    for (size_t i = 0; i < RN_COUNT(labels); i++)
        if (labels[i] != RN_NONE)
            intake->roles[labels[i]] = RN_ROLE_LABEL;
    for (size_t i = 0; i < RN_COUNT(numbers); i++) {
        if (numbers[i] != RN_NONE && numbers[i] == id)
            return rn_fail_at(intake->error, intake->matrix->path, intake->header.line,
                              "the column of ids cannot be a column of measurements");
        if (numbers[i] != RN_NONE)
            intake->roles[numbers[i]] = RN_ROLE_NUMBER;
    }
    intake->plan.null = "Error";
    int status = rn_intake_read_body(intake, id);
    if (status)
        return status;
    intake->matrix->lacks_ids = id == RN_NONE;
    measure_spots(intake, columns);
    drop_controls(intake, columns);
    rn_intake_keep_sample(intake, rn_intake_place(intake, columns->signal[0], RN_ROLE_NUMBER));
    return RN_OK;
}

int rn_read_spot(rn_intake *intake)
{
    const rn_row *header = &intake->header;
    scan columns = {
        .signal = {rn_row_find(header, "rmean"), rn_row_find(header, "gmean")},
        .background = {rn_row_find(header, "morphr bgrmed"), rn_row_find(header, "morphg bggmed")},
        .factor = {1, 1},
        .flags = rn_row_find(header, "badspot"),
        .control = RN_NONE,
        .name = RN_NONE,
        .bad_flag_sign = 1,
    };
    if (columns.signal[0] == RN_NONE || columns.signal[1] == RN_NONE ||
        rn_row_find(header, "gridr") == RN_NONE)
        return RN_OK;
    intake->matrix->format = "Spot";
    return read_scan(intake, &columns, rn_row_find(header, "id name"));
}

static void take_record(records *said, const char *record)
{
    const char *value = strchr(record, '=') + 1;
    char *rest = NULL;
    if (strncmp(record, "RatioFormulation", 16) == 0 && strchr(value, '(')) {
        said->numerator = strtol(strchr(value, '(') + 1, NULL, 10);
    } else if (strncmp(record, "Wavelengths=", 12) == 0) {
        said->wavelengths[0] = strtol(value, &rest, 10);
        said->wavelengths[1] = strtol(rest, NULL, 10);
    } else if (strncmp(record, "NormalizationFactors=", 21) == 0) {
        said->factors[0] = strtod(value, &rest);
        said->factors[1] = strtod(rest, NULL);
    } else if (strncmp(record, "NormalizationMethod=", 20) == 0) {
        said->normalised = value[0] && strcasecmp(value, "None") != 0;
    }
}

/* The wavelength of a heading such as "F635 Median", or 0. */
static long median_wavelength(const char *heading, char kind)
{
    char *rest = NULL;
    long wavelength = (heading[0] & ~' ') == kind ? strtol(heading + 1, &rest, 10) : 0;
    return wavelength > 0 && rn_word_in(rest, "median") ? wavelength : 0;
}

static void find_channels(const rn_row *header, const records *said, scan *columns)
{
    long found[2] = {0};
    for (size_t i = 0, count = 0; i < header->count && count < 2; i++)
        if ((found[count] = median_wavelength(header->cells[i], 'F')))
            count++;
    bool declared = found[0] == said->numerator || found[1] == said->numerator;
    bool swap = found[1] && (declared ? found[1] == said->numerator : found[1] > found[0]);
    for (size_t channel = 0; channel < 2; channel++) {
        long wavelength = found[channel ^ swap];
        columns->signal[channel] = columns->background[channel] = RN_NONE;
        for (size_t i = 0; wavelength && i < header->count; i++) {
            if (median_wavelength(header->cells[i], 'F') == wavelength)
                columns->signal[channel] = i;
            if (median_wavelength(header->cells[i], 'B') == wavelength)
                columns->background[channel] = i;
        }
        double factor = said->factors[wavelength == said->wavelengths[1]];
        columns->factor[channel] = said->normalised && factor > 0 ? factor : 1;
    }
}

int rn_read_genepix(rn_intake *intake)
{
    rn_matrix *matrix = intake->matrix;
    records said = {0};
    rn_row row;
    int status = RN_OK;
    while (!(status = rn_reader_next(intake->reader, &row, intake->error)) && row.count > 0 &&
           (row.width <= 2 || strchr(row.cells[0], '=')))
        if (strchr(row.cells[0], '='))
            take_record(&said, row.cells[0]);
    if (status || (status = rn_intake_set_header(intake, &row, 0, row.width)))
        return status;
    const rn_row *header = &intake->header;
    scan columns = {.flags = rn_row_find(header, "flags"),
                    .control = rn_row_find(header, "controltype"),
                    .name = rn_row_find(header, "name"),
                    .bad_flag_sign = -1};
    find_channels(header, &said, &columns);
    if (columns.signal[0] == RN_NONE)
        return rn_fail_at(intake->error, matrix->path, header->line,
                          "this ATF file holds no results: no column is like \"F635 Median\"");
    matrix->format = "GenePix";
    size_t id = 0;
    status = rn_intake_id_column(intake, rn_row_find(header, "id name"), &id);
    return status ? status : read_scan(intake, &columns, id);
}
