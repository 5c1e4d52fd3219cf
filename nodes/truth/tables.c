#include "nodes/truth/tables.h"

enum { MOST_COLUMNS = 4 };

typedef struct field {
    const char *words;
    bool number;
    bool optional; /* 1 if it is absent */
} field;

static const struct kind {
    const char *name;
    const char *columns[2]; /* as truth, and as predictions */
    field fields[MOST_COLUMNS + 1];
} kinds[RN_TRUTH_KINDS] = {
    {.name = "activity",
     .columns = {"series time process activity", "series time process activity"},
     .fields = {{.words = "series condition"},
                {.words = "time", .number = true},
                {.words = "process set"},
                {.words = "activity", .number = true}}},
    {.name = "timescales",
     .columns = {"series factor", "series factor"},
     .fields = {{.words = "series"}, {.words = "factor", .number = true}}},
    {.name = "predictions",
     .columns = {"gene process label", "gene process probability"},
     .fields = {{.words = "gene"},
                {.words = "process"},
                {.words = "label probability score", .number = true, .optional = true}}},
};

static bool find_columns(const struct kind *kind, const rn_row *header, size_t *columns)
{
    for (size_t i = 0; kind->fields[i].words; i++) {
        columns[i] = rn_row_find(header, kind->fields[i].words);
        if (columns[i] == RN_NONE && !kind->fields[i].optional)
            return false;
    }
    return true;
}

static int take_row(const rn_reader *reader, const rn_row *row, const struct kind *kind,
                    const size_t *columns, size_t shift, rn_rows *rows, rn_error *error)
{
    int status = RN_OK;
    for (size_t i = 0; !status && kind->fields[i].words; i++) {
        double number = 1;
        if (columns[i] != RN_NONE && columns[i] + shift >= row->count)
            return rn_fail_at(error, rn_reader_path(reader), row->line,
                              "the row has only %zu cells", row->count);
        if (!kind->fields[i].number && !row->cells[columns[i] + shift][0])
            return rn_fail_at(error, rn_reader_path(reader), row->line, "column %zu lacks a name",
                              columns[i] + shift + 1);
        if (!kind->fields[i].number) {
            const char *text = row->cells[columns[i] + shift];
            status = rn_reader_check_name(reader, row->line, text, error);
            rn_rows_text(rows, text);
            continue;
        }
        if (columns[i] != RN_NONE)
            status = rn_reader_number(reader, row, columns[i] + shift, &number, error);
        rn_rows_number(rows, number);
    }
    return status;
}

int rn_truth_take_table(rn_reader *reader, bool predictions, rn_rows *rows[RN_TRUTH_KINDS],
                        bool *taken, rn_error *error)
{
    rn_row header, row;
    size_t columns[MOST_COLUMNS] = {0}, k = 0;
    rn_mark start = rn_reader_mark(reader);
    int status = rn_reader_header(reader, &header, error);
    while (!status && k < RN_TRUTH_KINDS && !find_columns(&kinds[k], &header, columns))
        k++;
    rn_reader_return(reader, start);
    *taken = !status && k < RN_TRUTH_KINDS;
    if (!*taken)
        return status;
    if (!rows[k] && !(rows[k] = rn_rows_begin(kinds[k].name, kinds[k].columns[predictions])))
        return RN_ERROR_MEMORY;
    status = rn_reader_header(reader, &header, error);
    size_t count = 0;
    /* R's row names have no cell in the header. */
    for (; !status && !(status = rn_reader_next(reader, &row, error)) && row.count > 0; count++)
        status = take_row(reader, &row, &kinds[k], columns, row.width == header.count + 1, rows[k],
                          error);
    if (!status && count == 0)
        return rn_fail_at(error, rn_reader_path(reader), 0, "the table has a header but no rows");
    return status;
}
