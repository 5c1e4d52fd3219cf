/* Some rows of a result table, in some order. A table or a column that is not there reads as
 * empty or missing, and so does whatever an arena had no memory for. */
#ifndef RN_REPORT_VIEW_H
#define RN_REPORT_VIEW_H

#include "study/table.h"

typedef struct rn_view {
    const rn_table *table;
    const size_t *rows; /* NULL for the table's own order */
    size_t count;
    const char *name; /* of the table, or the text that a group's rows share */
} rn_view;

typedef struct rn_groups {
    rn_view *items;
    size_t count;
} rn_groups;

typedef enum rn_order { RN_RISING, RN_FALLING, RN_LARGEST } rn_order;

bool rn_report_has(rn_view view, const char *column);
const char *rn_report_text(rn_view view, size_t row, const char *column);
/* An infinite number is missing too. */
double rn_report_number(rn_view view, size_t row, const char *column);
/* A copy of the column. NULL without memory. */
double *rn_report_numbers(rn_arena *arena, rn_view view, const char *column);

rn_view rn_report_head(rn_view view, size_t count);
/* At most `count` rows, evenly spread from the first to the last. */
rn_view rn_report_thin(rn_arena *arena, rn_view view, size_t count);
/* Ties keep their order, and missing numbers go last. */
rn_view rn_report_sort(rn_arena *arena, rn_view view, const char *column, rn_order order);
/* The rows whose number is from low to high. */
rn_view rn_report_between(rn_arena *arena, rn_view view, const char *column, double low,
                          double high);
/* The rows with the highest numbers, falling, without sorting them all. */
rn_view rn_report_best(rn_arena *arena, rn_view view, const char *column, size_t count);
/* A group for each text of the column, in order of first appearance. */
rn_groups rn_report_split(rn_arena *arena, rn_view view, const char *column);
rn_view rn_report_group(rn_groups groups, const char *name);

#endif
