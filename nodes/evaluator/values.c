/* Activities and timescales against the truth. */
#include <math.h>
#include <stdio.h>

#include "base/buffer.h"
#include "nodes/evaluator/marks.h"

/* The key columns of a row, as one text. NULL without memory. */
static const char *row_key(const rn_table *table, size_t row, rn_buffer *key)
{
    const char *series = rn_column_text(rn_table_column(table, "series"), row);
    const char *process = rn_column_text(rn_table_column(table, "process"), row);
    key->size = 0;
    rn_buffer_format(key, "%s\t%.12g\t%s", series ? series : "",
                     rn_column_number(rn_table_column(table, "time"), row), process ? process : "");
    return key->failed ? NULL : key->bytes;
}

/* For each row of the result, the truth's number in this column, or NaN. NULL without memory. */
static double *answers(const rn_table *result, const rn_table *truth, const char *column,
                       rn_arena *arena)
{
    double *known = RN_NEW(arena, double, truth->row_count);
    double *joined = RN_NEW(arena, double, result->row_count);
    rn_names keys = {0};
    rn_buffer key = {0};
    for (size_t row = 0; row < truth->row_count && !arena->failed; row++) {
        size_t number = row_key(truth, row, &key) ? rn_names_add(&keys, key.bytes) : RN_NONE;
        arena->failed = number == RN_NONE;
        if (number != RN_NONE)
            known[number] = rn_column_number(rn_table_column(truth, column), row);
    }
    for (size_t row = 0; row < result->row_count && !arena->failed; row++) {
        arena->failed = !row_key(result, row, &key);
        size_t number = arena->failed ? RN_NONE : rn_names_find(&keys, key.bytes);
        joined[row] = number == RN_NONE ? NAN : known[number];
    }
    rn_buffer_free(&key);
    rn_names_free(&keys);
    return arena->failed ? NULL : joined;
}

static const double *numbers(const rn_table *table, const char *name)
{
    const rn_column *column = rn_table_column(table, name);
    return column ? column->numbers : NULL;
}

static void mark_estimates(rn_evaluator_marks *marks, const double *estimates, const double *sd,
                           const double *planted, size_t count)
{
    rn_evaluator_errors errors =
        rn_evaluator_compare(estimates, planted, sd, estimates ? count : 0);
    if (errors.count == 0)
        return;
    rn_evaluator_mark_errors(marks, &errors);
    char intervals[64] = "";
    if (!isnan(errors.coverage))
        snprintf(intervals, sizeof intervals, "; the 95%% intervals hold it %.0f%% of the time",
                 100 * errors.coverage);
    rn_evaluator_say(marks, "squared error %.2g, correlation %.3f with the truth%s",
                     errors.mean_squared, errors.correlation, intervals);
}

int rn_evaluator_activity(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth)
{
    const double *planted = answers(result, truth, "activity", &marks->arena);
    if (!planted)
        return RN_ERROR_MEMORY;
    size_t count = result->row_count;
    mark_estimates(marks, numbers(result, "activity"), numbers(result, "sd"), planted, count);
    marks->method = "averaging";
    mark_estimates(marks, numbers(result, "average"), NULL, planted, count);
    return RN_OK;
}

/* Factors have a free common scale, so both sides are taken relative to their geometric mean. */
int rn_evaluator_timescales(rn_evaluator_marks *marks, const rn_table *result,
                            const rn_table *truth)
{
    double *log_ratios = answers(result, truth, "factor", &marks->arena);
    if (!log_ratios)
        return RN_ERROR_MEMORY;
    double sum = 0, count = 0, largest = 0;
    for (size_t row = 0; row < result->row_count; row++) {
        double factor = rn_column_number(rn_table_column(result, "factor"), row);
        log_ratios[row] = log(factor / log_ratios[row]);
        if (isfinite(log_ratios[row])) {
            sum += log_ratios[row];
            count++;
        }
    }
    if (count < 2)
        return RN_OK;
    for (size_t row = 0; row < result->row_count; row++)
        if (isfinite(log_ratios[row]))
            largest = fmax(largest, fabs(expm1(log_ratios[row] - sum / count)));
    rn_evaluator_mark(marks, "largest_relative_error", largest);
    rn_evaluator_mark(marks, "count", count);
    rn_evaluator_say(marks, "all %.0f within %.1f%% of the truth", count, 100 * largest);
    return RN_OK;
}
