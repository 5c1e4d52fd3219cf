#include "nodes/kalman/results/results.h"
#include "study/table.h"

/* While input goes on, only a series' newest times are sent again as frames of their own. */
enum { REVISED_TIMES = 32 };

static size_t count_times(const rn_kalman_analysis *a)
{
    size_t count = 0;
    for (size_t d = 0; d < a->count; d++)
        count += a->courses[d].time_count;
    return count;
}

static rn_frame *activity_table(const rn_kalman_analysis *a, rn_arena *arena)
{
    size_t n = a->weights.set_count, count = count_times(a) * n, row = 0;
    const char **names = RN_NEW(arena, const char *, a->count);
    uint32_t *series = RN_NEW(arena, uint32_t, count), *process = RN_NEW(arena, uint32_t, count);
    double *time = RN_NEW(arena, double, count), *activity = RN_NEW(arena, double, count);
    double *sd = RN_NEW(arena, double, count), *average = RN_NEW(arena, double, count);
    if (arena->failed)
        return NULL;
    for (size_t d = 0; d < a->count; d++) {
        names[d] = a->courses[d].name;
        for (size_t c = 0; c < a->courses[d].time_count * n; c++, row++) {
            series[row] = (uint32_t)d;
            time[row] = a->courses[d].times[c / n];
            process[row] = (uint32_t)(c % n);
            activity[row] = a->fits[d].posterior.activity[c];
            sd[row] = a->fits[d].posterior.sd[c];
            average[row] = a->averages[d][c];
        }
    }
    const rn_column columns[] = {
        {"series", .texts = names, .codes = series, .level_count = a->count},
        {"time", .numbers = time},
        {"process", .texts = a->members.names, .codes = process, .level_count = n},
        {"activity", .numbers = activity},
        {"sd", .numbers = sd},
        {"average", .numbers = average},
    };
    return rn_table_frame(a->job, "table",
                          &(rn_table){"activity", columns, RN_COUNT(columns), count});
}

static const char *name_time(const rn_kalman_course *course, size_t t, rn_arena *arena)
{
    return rn_arena_format(arena, "%s:%.15g", course->name, course->times[t]);
}

static rn_frame *activity_matrix(const rn_kalman_analysis *a, rn_arena *arena)
{
    size_t n = a->weights.set_count, count = 0;
    rn_column *columns = RN_NEW(arena, rn_column, count_times(a) + 1);
    if (!columns)
        return NULL;
    columns[count++] = (rn_column){"process", .texts = a->members.names};
    for (size_t d = 0; d < a->count; d++)
        for (size_t t = 0; t < a->courses[d].time_count; t++)
            columns[count++] = (rn_column){name_time(&a->courses[d], t, arena),
                                           .numbers = a->fits[d].posterior.activity + t * n};
    rn_table table = {"activity_matrix", columns, count, n};
    return arena->failed ? NULL : rn_table_frame(a->job, "table", &table);
}

static rn_frame *smoothed_frame(const rn_kalman_analysis *a, size_t d, size_t t, const char *key)
{
    size_t n = a->weights.set_count;
    rn_packer *packer = rn_job_result(a->job, "activity", key);
    rn_pack_text(packer, "series", a->courses[d].name);
    rn_pack_number(packer, "time", a->courses[d].times[t]);
    rn_pack_text(packer, "unit", a->study.series[a->places[d]].unit);
    rn_pack_text(packer, "estimate", "smoothed");
    rn_pack_texts(packer, "processes", a->members.names, n);
    rn_pack_vector(packer, "activity", a->fits[d].posterior.activity + t * n, n);
    rn_pack_vector(packer, "sd", a->fits[d].posterior.sd + t * n, n);
    return rn_pack_end(packer);
}

static int emit_series(const rn_kalman_analysis *a, size_t d, rn_arena *arena)
{
    const rn_kalman_course *course = &a->courses[d];
    const char **ids = RN_NEW(arena, const char *, course->time_count);
    for (size_t t = 0; ids && t < course->time_count; t++)
        ids[t] = name_time(course, t, arena);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    rn_series series = {.name = course->name,
                        .unit = a->study.series[a->places[d]].unit,
                        .gene_count = a->weights.set_count,
                        .sample_count = course->time_count,
                        .genes = a->members.names,
                        .ids = ids,
                        .times = course->times,
                        .values = a->fits[d].posterior.activity};
    rn_packer *packer = rn_job_result(a->job, "series", course->name);
    rn_series_pack(packer, &series);
    int status = rn_job_emit(a->job, RN_KALMAN_PORT_SERIES, rn_pack_end(packer));
    size_t sent = rn_min(course->time_count, rn_job_is_final(a->job) ? SIZE_MAX : REVISED_TIMES);
    for (size_t t = course->time_count - sent; status == RN_OK && t < course->time_count; t++)
        status = rn_job_emit(a->job, RN_KALMAN_PORT_ACTIVITY, smoothed_frame(a, d, t, ids[t]));
    return status;
}

int rn_kalman_emit_estimates(const rn_kalman_analysis *a)
{
    rn_arena arena = {0};
    int status = RN_OK;
    for (size_t d = 0; status == RN_OK && d < a->count; d++)
        status = emit_series(a, d, &arena);
    if (status == RN_OK)
        status = rn_kalman_emit(a, activity_table(a, &arena));
    if (status == RN_OK && rn_job_is_final(a->job))
        status = rn_kalman_emit(a, activity_matrix(a, &arena));
    rn_arena_free(&arena);
    return status;
}
