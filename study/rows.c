/* Tables built a row at a time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "study/table.h"

typedef struct growing_column {
    bool holds_text;
    rn_names levels;
    size_t last;   /* the level of the latest text */
    double *cells; /* numbers, or the codes of levels; NaN is missing */
    size_t capacity;
} growing_column;

struct rn_rows {
    rn_arena arena;
    rn_table table;
    rn_column *columns;
    growing_column *growing;
    size_t next_column;
};

rn_rows *rn_rows_begin(const char *name, const char *column_names)
{
    rn_arena arena = {0};
    size_t most = strlen(column_names) / 2 + 1;
    rn_rows *rows = RN_NEW(&arena, rn_rows, 1);
    rn_column *columns = RN_NEW(&arena, rn_column, most);
    growing_column *growing = RN_NEW(&arena, growing_column, most);
    char *words = rn_arena_text(&arena, column_names);
    rn_table table = {.name = rn_arena_text(&arena, name), .columns = columns};
    if (arena.failed) {
        rn_arena_free(&arena);
        return NULL;
    }
    while (words)
        columns[table.column_count++].name = strsep(&words, " ");
    *rows = (rn_rows){.arena = arena, .table = table, .columns = columns, .growing = growing};
    return rows;
}

static void add_cell(rn_rows *rows, double cell, bool is_text)
{
    growing_column *column = &rows->growing[rows->next_column];
    size_t row = rows->table.row_count;
    if (row == 0)
        column->holds_text = is_text;
    if (row < column->capacity || RN_GROW(column->cells, column->capacity, row + 1))
        column->cells[row] = is_text == column->holds_text ? cell : NAN;
    else
        rows->arena.failed = true;
    if (++rows->next_column == rows->table.column_count) {
        rows->next_column = 0;
        rows->table.row_count++;
    }
}

void rn_rows_text(rn_rows *rows, const char *text)
{
    if (!rows || rows->arena.failed)
        return;
    growing_column *column = &rows->growing[rows->next_column];
    /* Long tables repeat their keys from row to row. */
    if (text &&
        (column->levels.count == 0 || strcmp(text, column->levels.items[column->last]) != 0))
        column->last = rn_names_add(&column->levels, text);
    rows->arena.failed = column->last == RN_NONE;
    add_cell(rows, text ? (double)column->last : NAN, true);
}

void rn_rows_number(rn_rows *rows, double number)
{
    if (rows && !rows->arena.failed)
        add_cell(rows, number, false);
}

/* A last level, NULL, stands for the missing cells. */
static void finish_texts(rn_rows *rows, const growing_column *grown, rn_column *column)
{
    size_t known = grown->levels.count;
    const char **levels = RN_NEW(&rows->arena, const char *, known + 1);
    uint32_t *codes = RN_NEW(&rows->arena, uint32_t, rows->table.row_count);
    if (rows->arena.failed)
        return;
    for (size_t i = 0; i < known; i++)
        levels[i] = grown->levels.items[i];
    for (size_t row = 0; row < rows->table.row_count; row++)
        codes[row] = isnan(grown->cells[row]) ? (uint32_t)known : (uint32_t)grown->cells[row];
    *column = (rn_column){column->name, NULL, levels, codes, known + 1};
}

rn_frame *rn_rows_end(rn_rows *rows, const rn_job *job, const char *type)
{
    if (!rows)
        return NULL;
    for (size_t i = 0; i < rows->table.column_count; i++) {
        rows->columns[i].numbers = rows->growing[i].cells;
        if (rows->growing[i].holds_text)
            finish_texts(rows, &rows->growing[i], &rows->columns[i]);
    }
    rn_frame *frame = rows->arena.failed ? NULL : rn_table_frame(job, type, &rows->table);
    for (size_t i = 0; i < rows->table.column_count; i++) {
        rn_names_free(&rows->growing[i].levels);
        free(rows->growing[i].cells);
    }
    rn_arena_free(&rows->arena);
    return frame;
}
