#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nodes/tally/tally.h"

static int read_rows(rn_reader *reader, rn_arena *arena, rn_tally_conditions *conditions,
                     rn_error *error)
{
    rn_row row;
    int status = rn_reader_header(reader, &row, error);
    if (status != RN_OK)
        return status;
    size_t series = rn_row_find(&row, "series name"), group = rn_row_find(&row, "group");
    size_t period = rn_row_find(&row, "period periodmin");
    if (series == RN_NONE || (group == RN_NONE && period == RN_NONE))
        return rn_fail_at(error, rn_reader_path(reader), row.line,
                          "the header needs the column series, and group or period");
    while ((status = rn_reader_next(reader, &row, error)) == RN_OK && row.count > 0) {
        rn_tally_condition condition = {rn_arena_text(arena, rn_cell(&row, series)),
                                        rn_arena_text(arena, rn_cell(&row, group)), NAN};
        if (arena->failed ||
            !RN_GROW(conditions->items, conditions->capacity, conditions->count + 1))
            return RN_ERROR_MEMORY;
        status = rn_reader_check_name(reader, row.line, condition.group, error);
        if (status == RN_OK && period < row.count)
            status = rn_reader_number(reader, &row, period, &condition.period, error);
        if (status != RN_OK)
            return status;
        conditions->items[conditions->count++] = condition;
    }
    return status;
}

int rn_tally_read_conditions(const char *path, const rn_reading *reading, rn_arena *arena,
                             rn_tally_conditions *conditions, rn_error *error)
{
    rn_reader *reader = NULL;
    int status = rn_reader_open(path, reading, &reader, error);
    if (status == RN_OK)
        status = read_rows(reader, arena, conditions, error);
    rn_reader_close(reader);
    return status;
}

static bool is_of(const rn_table *table, size_t row, const rn_tally_condition *condition)
{
    const char *series = rn_column_text(rn_table_column(table, "series"), row);
    return series && strcmp(series, condition->series) == 0;
}

void rn_tally_note_strangers(rn_job *job, const rn_tally_conditions *conditions,
                             const rn_table *timescales)
{
    for (size_t row = 0; row < timescales->row_count; row++) {
        bool listed = false;
        for (size_t c = 0; c < conditions->count; c++)
            listed |= is_of(timescales, row, &conditions->items[c]);
        const char *series = rn_column_text(rn_table_column(timescales, "series"), row);
        if (!listed && series)
            rn_job_note(job, "the conditions do not list series %s, so it has no group or period",
                        series);
    }
}

rn_frame *rn_tally_cycles(rn_job *job, const rn_tally_conditions *conditions,
                          const rn_table *timescales)
{
    static const char *const columns[] = {"factor", "low", "high"};
    rn_rows *rows = rn_rows_begin("cycles", "series period relative_period factor low high");
    double first_period = NAN, first_factor = NAN;
    for (size_t c = 0; c < conditions->count; c++)
        for (size_t row = 0; row < timescales->row_count; row++) {
            const rn_tally_condition *condition = &conditions->items[c];
            if (!(condition->period > 0) || !is_of(timescales, row, condition))
                continue;
            if (isnan(first_period)) {
                first_period = condition->period;
                first_factor = rn_column_number(rn_table_column(timescales, "factor"), row);
            }
            rn_rows_text(rows, condition->series);
            rn_rows_number(rows, condition->period);
            rn_rows_number(rows, condition->period / first_period);
            for (size_t i = 0; i < RN_COUNT(columns); i++)
                rn_rows_number(rows,
                               rn_column_number(rn_table_column(timescales, columns[i]), row) /
                                   first_factor);
        }
    return rn_rows_end(rows, job, "table");
}

/* The distinct groups, sorted. */
static size_t list_groups(const rn_tally_conditions *conditions, const char **groups)
{
    size_t count = 0;
    for (size_t c = 0; c < conditions->count; c++) {
        const char *group = conditions->items[c].group;
        if (*group && rn_find_sorted(groups, count, group) == RN_NONE) {
            groups[count++] = group;
            qsort(groups, count, sizeof *groups, rn_compare_texts);
        }
    }
    return count;
}

/* Such as "cell cycle + stress". */
static const char *join_groups(const char *const *groups, const bool *acts, size_t count,
                               rn_arena *arena)
{
    const char *joined = NULL;
    for (size_t g = 0; g < count; g++)
        if (acts[g])
            joined = joined ? rn_arena_format(arena, "%s + %s", joined, groups[g]) : groups[g];
    return joined;
}

rn_frame *rn_tally_groups(rn_tally *tally, const rn_tally_conditions *conditions,
                          const rn_table *pair_series, double least)
{
    const char **groups = RN_NEW(&tally->arena, const char *, conditions->count);
    size_t group_count = groups ? list_groups(conditions, groups) : 0, count = 0;
    bool *acts = RN_NEW(&tally->arena, bool, (tally->count * group_count));
    const char **labels = RN_NEW(&tally->arena, const char *, tally->count);
    for (size_t row = 0; !tally->arena.failed && row < pair_series->row_count; row++) {
        bool confident = rn_column_number(rn_table_column(pair_series, "confidence"), row) > 0.5;
        size_t pair = confident ? rn_tally_find(tally, pair_series, row) : RN_NONE;
        for (size_t c = 0; pair != RN_NONE && c < conditions->count; c++) {
            const rn_tally_condition *condition = &conditions->items[c];
            if (*condition->group && is_of(pair_series, row, condition))
                acts[pair * group_count + rn_find_sorted(groups, group_count, condition->group)] =
                    true;
        }
    }
    for (size_t p = 0; !tally->arena.failed && p < tally->count; p++) {
        labels[count] = join_groups(groups, acts + p * group_count, group_count, &tally->arena);
        count += labels[count] && tally->pairs[p].series_count >= least;
    }
    if (tally->arena.failed)
        return NULL;
    qsort(labels, count, sizeof *labels, rn_compare_texts);
    rn_rows *rows = rn_rows_begin("groups", "groups pairs");
    for (size_t first = 0, last = 0; first < count; first = last) {
        while (last < count && strcmp(labels[first], labels[last]) == 0)
            last++;
        rn_rows_text(rows, labels[first]);
        rn_rows_number(rows, (double)(last - first));
    }
    return rn_rows_end(rows, tally->job, "table");
}
