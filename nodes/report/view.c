#include "nodes/report/view.h"

#include "numerics/statistics.h"

#include <math.h>
#include <string.h>

static const rn_column *column_of(rn_view view, const char *name)
{
    return view.table ? rn_table_column(view.table, name) : NULL;
}

static size_t table_row(rn_view view, size_t row)
{
    return view.rows ? view.rows[row] : row;
}

static double finite_number(const rn_column *column, size_t row)
{
    double number = rn_column_number(column, row);
    return isfinite(number) ? number : NAN;
}

bool rn_report_has(rn_view view, const char *column)
{
    return column_of(view, column) != NULL;
}

const char *rn_report_text(rn_view view, size_t row, const char *column)
{
    return row < view.count ? rn_column_text(column_of(view, column), table_row(view, row)) : NULL;
}

double rn_report_number(rn_view view, size_t row, const char *column)
{
    return row < view.count ? finite_number(column_of(view, column), table_row(view, row)) : NAN;
}

double *rn_report_numbers(rn_arena *arena, rn_view view, const char *column)
{
    const rn_column *source = column_of(view, column);
    double *numbers = RN_NEW(arena, double, view.count);
    for (size_t i = 0; numbers && i < view.count; i++)
        numbers[i] = finite_number(source, table_row(view, i));
    return numbers;
}

rn_view rn_report_head(rn_view view, size_t count)
{
    view.count = rn_min(view.count, count);
    return view;
}

rn_view rn_report_thin(rn_arena *arena, rn_view view, size_t count)
{
    if (view.count <= count || count < 2)
        return rn_report_head(view, count);
    size_t *rows = RN_NEW(arena, size_t, count);
    if (!rows)
        return (rn_view){0};
    for (size_t i = 0; i < count; i++)
        rows[i] = table_row(view, i * (view.count - 1) / (count - 1));
    return (rn_view){view.table, rows, count, view.name};
}

rn_view rn_report_sort(rn_arena *arena, rn_view view, const char *column, rn_order order)
{
    double *keys = rn_report_numbers(arena, view, column);
    size_t *rows = RN_NEW(arena, size_t, view.count);
    if (!keys || !rows)
        return (rn_view){0};
    for (size_t i = 0; order != RN_FALLING && i < view.count; i++)
        keys[i] = order == RN_RISING ? -keys[i] : fabs(keys[i]);
    rn_order_falling(keys, view.count, rows);
    for (size_t i = 0; i < view.count; i++)
        rows[i] = table_row(view, rows[i]);
    view.rows = rows;
    return view;
}

rn_view rn_report_between(rn_arena *arena, rn_view view, const char *column, double low,
                          double high)
{
    const rn_column *source = column_of(view, column);
    size_t *rows = RN_NEW(arena, size_t, view.count);
    size_t count = 0;
    for (size_t i = 0; rows && i < view.count; i++) {
        double number = rn_column_number(source, table_row(view, i));
        if (number >= low && number <= high)
            rows[count++] = table_row(view, i);
    }
    return (rn_view){view.table, rows, count, view.name};
}

rn_view rn_report_best(rn_arena *arena, rn_view view, const char *column, size_t count)
{
    double *numbers = rn_report_numbers(arena, view, column);
    size_t present = 0;
    for (size_t i = 0; numbers && i < view.count; i++)
        if (!isnan(numbers[i]))
            numbers[present++] = numbers[i];
    if (present > count + 1) {
        double least = rn_quantile(numbers, present, 1 - (double)(count + 1) / (double)present);
        view = rn_report_between(arena, view, column, least, INFINITY);
    }
    return rn_report_head(rn_report_sort(arena, view, column, RN_FALLING), count);
}

/* Gives each row its group's number, and returns how many groups there are. A coded column is
 * grouped by its codes, which spares hashing a name for each row. */
static size_t number_groups(rn_arena *arena, rn_view view, const rn_column *column, size_t *group)
{
    size_t count = 0;
    if (column && column->codes) {
        size_t *seen = RN_NEW(arena, size_t, column->level_count + 1);
        for (size_t i = 0; seen && i < view.count; i++) {
            size_t code = rn_min(column->codes[table_row(view, i)], column->level_count);
            if (!seen[code])
                seen[code] = ++count;
            group[i] = seen[code] - 1;
        }
        return count;
    }
    rn_names names = {0};
    for (size_t i = 0; i < view.count && !arena->failed; i++) {
        const char *text = rn_column_text(column, table_row(view, i));
        group[i] = rn_names_add(&names, text ? text : "");
        arena->failed |= group[i] == RN_NONE;
    }
    count = names.count;
    rn_names_free(&names);
    return count;
}

rn_groups rn_report_split(rn_arena *arena, rn_view view, const char *column)
{
    const rn_column *source = column_of(view, column);
    size_t *group = RN_NEW(arena, size_t, view.count);
    size_t *rows = RN_NEW(arena, size_t, view.count);
    size_t count = arena->failed ? 0 : number_groups(arena, view, source, group);
    rn_view *items = RN_NEW(arena, rn_view, count);
    size_t *next = RN_NEW(arena, size_t, count);
    if (arena->failed)
        return (rn_groups){0};

    for (size_t i = 0; i < view.count; i++)
        items[group[i]].count++;
    for (size_t g = 0, start = 0; g < count; start += items[g++].count) {
        next[g] = start;
        items[g].table = view.table;
        items[g].rows = rows + start;
    }
    for (size_t i = 0; i < view.count; i++)
        rows[next[group[i]]++] = table_row(view, i);
    for (size_t g = 0; g < count; g++) {
        const char *name = rn_column_text(source, items[g].rows[0]);
        items[g].name = name ? name : "";
    }
    return (rn_groups){items, count};
}

rn_view rn_report_group(rn_groups groups, const char *name)
{
    for (size_t g = 0; name && g < groups.count; g++)
        if (strcmp(groups.items[g].name, name) == 0)
            return groups.items[g];
    return (rn_view){0};
}
