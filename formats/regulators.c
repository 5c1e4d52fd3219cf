/* Lists of names: one a row, all in one row, or a column of a table. */
#include <string.h>

#include "formats/edge_layout.h"
#include "formats/edges.h"

/* "x", "V1" and "0" are what R and pandas call a column that has no name. */
#define HEADINGS RN_REGULATOR_WORDS " " RN_GENE_WORDS " genes name names id x v1 0"

static int add_cell(const rn_reader *reader, const rn_row *row, size_t column, rn_names *names,
                    rn_error *error)
{
    const char *name = row->cells[column];
    if (!name[0] || !strcmp(name, "NA"))
        return RN_OK;
    if (rn_names_add(names, name) == RN_NONE)
        return RN_ERROR_MEMORY;
    return rn_reader_check_name(reader, row->line, name, error);
}

/* SET, SRC and X are genes, or a simulation's names for them. */
static size_t find_heading(const rn_row *row)
{
    size_t column = rn_row_find(row, HEADINGS);
    const char *cell = rn_cell(row, column);
    bool gene = !strcmp(cell, "X") || !strcmp(cell, "SET") || !strcmp(cell, "SRC") ||
                !strcmp(cell, "Src") || !strcmp(cell, "Set") || (!strcmp(cell, "TF") && column > 1);
    return gene ? RN_NONE : column;
}

/* Where the names are, given the first two rows. */
typedef struct list_layout {
    size_t column; /* RN_NONE is every cell */
    bool has_header;
} list_layout;

static list_layout find_layout(const rn_row *first, const rn_row *second, char separator)
{
    size_t heading = find_heading(first);
    if (second->count == 0)
        return (list_layout){RN_NONE, heading != RN_NONE && first->width <= 2};
    if (heading != RN_NONE)
        return (list_layout){heading + (second->width == first->count + 1), true};
    if (!first->cells[0][0])
        return (list_layout){1, true};
    bool numbered = !strcmp(first->cells[0], "1") && !strcmp(second->cells[0], "2");
    if (numbered && first->width > 1 && !rn_is_number(first->cells[1]))
        return (list_layout){1, false};
    bool title = strchr(first->cells[0], ' ') && !strchr(second->cells[0], ' ');
    bool wrapped = separator == ',' && (first->count != second->count || first->width > 4);
    return (list_layout){wrapped && !title ? RN_NONE : 0, title};
}

static int add_row(const rn_reader *reader, const rn_row *row, size_t column, rn_names *names,
                   rn_error *error)
{
    int status = RN_OK;
    for (size_t i = 0; !status && i < row->width; i++)
        if (column == RN_NONE || i == column)
            status = add_cell(reader, row, i, names, error);
    return status;
}

static int read_list(rn_reader *reader, rn_arena *arena, rn_names *names, rn_error *error)
{
    rn_row first, row;
    int status = rn_reader_header(reader, &first, error);
    if (status)
        return status;
    first = rn_row_copy(&first, arena);
    status = arena->failed ? RN_ERROR_MEMORY : rn_reader_next(reader, &row, error);
    if (status)
        return status;
    list_layout layout = find_layout(&first, &row, rn_reader_settings(reader)->separator);
    if (!layout.has_header)
        status = add_row(reader, &first, layout.column, names, error);
    while (!status && row.count > 0) {
        status = add_row(reader, &row, layout.column, names, error);
        if (!status)
            status = rn_reader_next(reader, &row, error);
    }
    if (!status && names->count == 0)
        return rn_fail_at(error, rn_reader_path(reader), 0, "the file lists no regulator");
    return status;
}

int rn_regulators_read(const char *path, const rn_reading *reading, rn_names *names,
                       rn_error *error)
{
    rn_reader *reader = NULL;
    rn_arena arena = {0};
    int status = rn_reader_open(path, reading, &reader, error);
    if (!status)
        status = read_list(reader, &arena, names, error);
    rn_arena_free(&arena);
    rn_reader_close(reader);
    return status;
}
