/* Activities and timescales against the truth. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "nodes/evaluator/marks.h"
#include "numerics/order.h"

/* Times that agree to about twelve digits are the same: these last bits do not count. */
enum { LOOSE_BITS = 12, LETTER_BITS = 6, TIME_LETTERS = 9 };

/* The rows of the truth and then of the result, numbered by series and time, and by process. */
typedef struct row_keys {
    rn_names moment_names, process_names;
    uint32_t *moments, *processes;
    size_t count;
} row_keys;

static size_t number_moment(rn_names *names, const char *series, double time, rn_buffer *key)
{
    uint64_t bits = 0;
    time = isnan(time) ? INFINITY : time + 0.0; /* one spelling of NaN, and of 0 */
    memcpy(&bits, &time, sizeof bits);
    bits = (bits + (1U << (LOOSE_BITS - 1))) >> LOOSE_BITS;
    char letters[TIME_LETTERS];
    for (size_t i = 0; i < sizeof letters; i++, bits >>= LETTER_BITS)
        letters[i] = (char)('0' + bits % (1U << LETTER_BITS));
    key->size = 0;
    rn_buffer_add(key, letters, sizeof letters);
    rn_buffer_text(key, series ? series : "");
    return key->failed ? RN_NONE : rn_names_add(names, key->bytes);
}

static void add_keys(row_keys *keys, const rn_table *table, rn_arena *arena)
{
    const rn_column *series = rn_table_column(table, "series");
    const rn_column *times = rn_table_column(table, "time");
    const rn_column *processes = rn_table_column(table, "process");
    rn_buffer key = {0};
    for (size_t row = 0; row < table->row_count && !arena->failed; row++, keys->count++) {
        const char *name = rn_column_text(processes, row);
        size_t process = rn_names_add(&keys->process_names, name ? name : "");
        size_t moment = number_moment(&keys->moment_names, rn_column_text(series, row),
                                      rn_column_number(times, row), &key);
        arena->failed = process == RN_NONE || moment == RN_NONE;
        keys->processes[keys->count] = (uint32_t)process;
        keys->moments[keys->count] = (uint32_t)moment;
    }
    rn_buffer_free(&key);
}

/* For each row of the result, the truth's number in this column, or NaN. NULL without memory. */
static double *answers(const rn_table *result, const rn_table *truth, const char *column,
                       rn_arena *arena)
{
    size_t count = truth->row_count + result->row_count;
    row_keys keys = {.moments = RN_NEW(arena, uint32_t, count),
                     .processes = RN_NEW(arena, uint32_t, count)};
    add_keys(&keys, truth, arena);
    add_keys(&keys, result, arena);
    uint32_t *starts = RN_NEW(arena, uint32_t, keys.moment_names.count + 1);
    uint32_t *rows = RN_NEW(arena, uint32_t, count);
    /* For each process, the truth's row that was met last, plus one. */
    size_t *latest = RN_NEW(arena, size_t, keys.process_names.count);
    double *joined = RN_NEW(arena, double, result->row_count);
    const rn_column *known = rn_table_column(truth, column);
    if (!arena->failed)
        rn_group(keys.moments, count, keys.moment_names.count, starts, rows);
    for (size_t i = 0; i < count && !arena->failed; i++) {
        size_t row = rows[i], *answer = &latest[keys.processes[row]];
        if (row < truth->row_count)
            *answer = row + 1;
        else if (*answer > 0 && keys.moments[*answer - 1] == keys.moments[row])
            joined[row - truth->row_count] = rn_column_number(known, *answer - 1);
        else
            joined[row - truth->row_count] = NAN;
    }
    rn_names_free(&keys.moment_names);
    rn_names_free(&keys.process_names);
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
