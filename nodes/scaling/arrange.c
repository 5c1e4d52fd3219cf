/* Puts the samples in their series, and in their canonical order. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "nodes/scaling/plan.h"

/* Starting anew each time that the history has doubled costs a constant for each sample. */
static bool adopt_arrivals(rn_plan *plan)
{
    if (!RN_GROW(plan->by_key, plan->key_capacity, plan->key_count) ||
        !RN_GROW(plan->by_number, plan->name_capacity, plan->name_count))
        return false;
    while (plan->arrived) {
        rn_raw_sample *sample = plan->arrived;
        plan->arrived = sample->next_arrived;
        sample->next_arrived = NULL;
        rn_scaling_free_samples(plan->by_key[sample->key]);
        plan->by_key[sample->key] = sample;
        plan->most_rows = rn_max(plan->most_rows, sample->gone ? 0 : sample->list->most_rows);
        plan->credit = sample->gone || plan->credit == 0 ? 0 : plan->credit - 1;
    }
    const char *unit = NULL;
    for (size_t key = 0; key < plan->key_count; key++)
        unit = rn_scaling_smaller_unit(unit, plan->by_key[key]->given.unit);
    plan->anew = rn_job_is_final(plan->job) || plan->credit == 0 || unit != plan->unit ||
                 plan->number_count > plan->width;
    plan->unit = unit;
    return true;
}

/* Static samples have NaN for a time, which ties. */
static int compare_in_series(const void *first, const void *second)
{
    const rn_raw_sample *a = *(rn_raw_sample *const *)first, *b = *(rn_raw_sample *const *)second;
    int order = (a->time > b->time) - (a->time < b->time);
    order = order ? order : strcmp(a->given.replicate, b->given.replicate);
    order = order ? order : strcmp(a->given.id, b->given.id);
    return order ? order : strcmp(a->given.series, b->given.series);
}

static int compare_samples(const void *first, const void *second)
{
    const rn_raw_sample *a = *(rn_raw_sample *const *)first, *b = *(rn_raw_sample *const *)second;
    return a->series_number == b->series_number ? compare_in_series(first, second)
                                                : strcmp(a->given.series, b->given.series);
}

static bool part_into_series(rn_plan *plan)
{
    plan->sample_count = plan->series_count = 0;
    plan->samples = RN_NEW(&plan->round, rn_raw_sample *, plan->key_count);
    plan->series = RN_NEW(&plan->round, rn_planned_series *, plan->name_count);
    if (plan->round.failed)
        return false;
    for (size_t number = 0; number < plan->name_count; number++) {
        rn_planned_series *series = &plan->by_number[number];
        series->own_count = series->sample_count = 0;
        series->changed = false;
    }
    for (size_t key = 0; key < plan->key_count; key++) {
        rn_raw_sample *sample = plan->by_key[key];
        plan->by_number[sample->series_number].name = sample->given.series;
        plan->by_number[sample->series_number].changed |= !sample->settled;
        if (sample->gone)
            continue;
        sample->time = rn_scaling_time_in(&sample->given, plan->unit);
        plan->samples[plan->sample_count++] = sample;
    }
    qsort(plan->samples, plan->sample_count, sizeof(rn_raw_sample *), compare_samples);
    for (size_t i = 0; i < plan->sample_count; i++) {
        const rn_raw_sample *sample = plan->samples[i];
        rn_planned_series *series = &plan->by_number[sample->series_number];
        if (i == 0 || sample->series_number != plan->samples[i - 1]->series_number) {
            plan->series[plan->series_count++] = series;
            series->own = &plan->samples[i];
        }
        series->own_count++;
    }
    return true;
}

/* A baseline sample that was sent once for each arm is still one sample. */
static bool is_same_baseline(const rn_plan *plan, const rn_raw_sample *a, const rn_raw_sample *b,
                             double *room)
{
    if (a->time != b->time || strcmp(a->given.id, b->given.id) != 0 ||
        a->list->family != b->list->family)
        return false;
    size_t width = plan->number_count;
    const rn_raw_sample *both[] = {a, b};
    for (size_t i = 0; i < 2; i++)
        rn_scaling_merge(both[i]->list, both[i]->list->numbers, width, both[i]->given.values,
                         RN_SCALE_LOG, (rn_fences){-INFINITY, INFINITY}, room + 2 * width,
                         room + i * width);
    return memcmp(room, room + width, width * sizeof *room) == 0;
}

static size_t find_baseline(rn_plan *plan, rn_raw_sample **baseline)
{
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < plan->sample_count; i++)
        if (plan->samples[i]->given.baseline)
            baseline[count++] = plan->samples[i];
    qsort(baseline, count, sizeof(rn_raw_sample *), compare_in_series);
    double *room =
        RN_NEW(&plan->round, double, count > 1 ? 2 * plan->number_count + plan->most_rows : 0);
    for (size_t i = 0; room && i < count; i++)
        if (kept == 0 || !is_same_baseline(plan, baseline[kept - 1], baseline[i], room))
            baseline[kept++] = baseline[i];
    return kept;
}

static bool join_baseline(rn_plan *plan)
{
    rn_raw_sample **baseline = RN_NEW(&plan->round, rn_raw_sample *, plan->sample_count);
    size_t shared = baseline ? find_baseline(plan, baseline) : 0;
    for (size_t s = 0; s < plan->series_count; s++) {
        rn_planned_series *series = plan->series[s];
        series->samples = RN_NEW(&plan->round, rn_raw_sample *, series->own_count + shared);
        if (plan->round.failed)
            return false;
        for (size_t i = 0; i < series->own_count; i++)
            if (!series->own[i]->given.baseline)
                series->samples[series->sample_count++] = series->own[i];
        if (shared == 0 || series->sample_count == 0 || isnan(series->own[0]->time))
            continue;
        for (size_t i = 0; i < shared; i++)
            series->samples[series->sample_count++] = baseline[i];
        qsort(series->samples, series->sample_count, sizeof(rn_raw_sample *), compare_in_series);
    }
    return true;
}

static int refuse_control(const rn_plan *plan, rn_error *error)
{
    enum { LONGEST_LIST = 400 };
    rn_buffer names = {0};
    for (size_t s = 0; s < plan->series_count && names.size < LONGEST_LIST; s++)
        if (plan->series[s]->sample_count > 0)
            rn_buffer_format(&names, "%s%s", names.size ? ", " : "", plan->series[s]->name);
    rn_fail(error, RN_ERROR_INPUT, "--control names '%s', but the series are: %s%s",
            plan->options->control, names.bytes ? names.bytes : "",
            names.size < LONGEST_LIST ? "" : ", ...");
    rn_buffer_free(&names);
    return rn_remedy(error, RN_ERROR_INPUT,
                     "name one of these; a series is named after its file, or after its condition "
                     "in the sheet given with --samples");
}

static int find_control(rn_plan *plan, rn_error *error)
{
    const char *wanted = plan->options->control;
    size_t arms = 0;
    plan->control = NULL;
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = plan->series[s];
        arms += series->sample_count > 0;
        if (wanted && series->sample_count > 0 &&
            (plan->control ? strcmp(series->name, wanted) : strcasecmp(series->name, wanted)) == 0)
            plan->control = series;
    }
    if (!rn_job_is_final(plan->job))
        return RN_OK;
    if (arms == 0)
        return rn_fail(error, RN_ERROR_INPUT,
                       "all %zu samples are the shared baseline, and a series needs a later one",
                       plan->sample_count);
    return wanted && !plan->control ? refuse_control(plan, error) : RN_OK;
}

int rn_scaling_arrange(rn_plan *plan, rn_error *error)
{
    if (!adopt_arrivals(plan) || !part_into_series(plan) || !join_baseline(plan))
        return RN_ERROR_MEMORY;
    return find_control(plan, error);
}
