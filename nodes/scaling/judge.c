/* Decides what the samples hold. Series over the same genes most likely come from one source, so
 * they are judged together unless they plainly differ: arms then never part on a borderline. */
#include <math.h>

#include "nodes/scaling/plan.h"

#define LEAST_COUNT 10.0

/* What values show at a glance. */
typedef enum look { SIGNED, LARGE, SMALL, LOOKS } look;

static int gather_evidence(void *context, size_t s)
{
    rn_plan *plan = context;
    rn_planned_series *series = &plan->series[s];
    for (size_t i = 0; i < series->own_count; i++) {
        const rn_raw_sample *raw = series->own[i].raw;
        if (rn_job_cancelled(plan->job))
            return RN_ERROR_CANCELLED;
        rn_evidence_add(raw->declared ? &series->evidence : &series->undeclared, raw->values,
                        raw->list->row_count);
    }
    rn_evidence_join(&series->evidence, &series->undeclared);
    return RN_OK;
}

static look look_of(const rn_evidence *evidence)
{
    return rn_evidence_is_signed(evidence)  ? SIGNED
           : rn_evidence_is_large(evidence) ? LARGE
                                            : SMALL;
}

static rn_evidence *pools_of(rn_evidence *pools, const rn_planned_series *series)
{
    return pools + series->own->raw->list->family * LOOKS;
}

/* A panel's few values may all be positive, or all small, by chance. */
static void pool_small_panels(rn_evidence *pools)
{
    rn_evidence *small = &pools[SMALL], *other = &pools[pools[SIGNED].samples ? SIGNED : LARGE];
    bool log_levels = small->positive >= RN_PANEL_GENES &&
                      rn_evidence_scale(small, true) == RN_SCALE_LOG &&
                      rn_evidence_is_absolute(small, RN_SCALE_LOG);
    if (small->samples == 0 || small->genes >= RN_PANEL_GENES || log_levels)
        return;
    rn_evidence_join(other, small);
    *small = *other;
}

static int check_mixture(const rn_planned_series *series, rn_error *error)
{
    const rn_evidence *seen = &series->undeclared;
    if (seen->genes < RN_PANEL_GENES || seen->large_samples == 0 || seen->small_samples == 0)
        return RN_OK;
    /* Only samples far to either side settle it. */
    const char *large = NULL, *small = NULL;
    for (size_t i = 0; i < series->own_count; i++) {
        const rn_raw_sample *raw = series->own[i].raw;
        rn_evidence one = {0};
        if (!raw->declared)
            rn_evidence_add(&one, raw->values, raw->list->row_count);
        if (one.large_samples && rn_evidence_quantile(&one, 0.95) > 100)
            large = raw->id;
        else if (one.small_samples && rn_evidence_scale(&one, true) == RN_SCALE_LOG &&
                 one.highest < 25)
            small = raw->id;
    }
    if (!large || !small)
        return RN_OK;
    rn_fail(error, RN_ERROR_INPUT,
            "in series %s, sample %s looks like counts or linear values, and sample %s like logs",
            series->name, large, small);
    return rn_remedy(error, RN_ERROR_INPUT,
                     "give all samples on one scale, or name it with --scale if they are");
}

static void judge_series(const rn_plan *plan, rn_planned_series *series, const rn_evidence *pool)
{
    rn_scale guess = rn_evidence_scale(pool, !isnan(series->own->time));
    bool absolute[RN_COUNT(rn_scale_names)];
    for (size_t scale = 0; scale < RN_COUNT(absolute); scale++)
        absolute[scale] = rn_scaling_is_absolute(plan->options, pool, (rn_scale)scale);
    for (size_t i = 0; i < series->own_count; i++) {
        rn_planned_sample *sample = &series->own[i];
        sample->scale = sample->raw->declared ? sample->raw->scale : guess;
        sample->absolute = absolute[sample->scale];
    }
}

/* One pseudocount and one filter for all series, so that arms can be compared. */
static void set_floors(rn_plan *plan)
{
    rn_evidence linear = {0}, counts = {0};
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = &plan->series[s];
        bool has_linear = false, has_counts = false;
        for (size_t i = 0; i < series->own_count; i++) {
            has_linear |= series->own[i].scale == RN_SCALE_LINEAR && series->own[i].absolute;
            has_counts |= series->own[i].scale == RN_SCALE_COUNTS;
        }
        if (has_linear)
            rn_evidence_join(&linear, &series->evidence);
        if (has_counts)
            rn_evidence_join(&counts, &series->evidence);
    }
    plan->linear_pseudocount = rn_evidence_pseudocount(&linear);
    /* Shallow libraries would lose nearly all their genes to the usual filter. */
    plan->least_count = fmin(LEAST_COUNT, floor(rn_evidence_quantile(&counts, 0.5)));
}

int rn_scaling_judge(rn_plan *plan, rn_error *error)
{
    int status = rn_job_parallel(plan->job, plan->series_count, gather_evidence, plan);
    rn_evidence *pools = RN_NEW(&plan->arena, rn_evidence, plan->list_count * LOOKS);
    if (status != RN_OK || !pools)
        return pools ? status : RN_ERROR_MEMORY;
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = &plan->series[s];
        rn_evidence_join(&pools_of(pools, series)[look_of(&series->evidence)], &series->evidence);
    }
    for (size_t l = 0; l < plan->list_count; l++)
        pool_small_panels(pools + l * LOOKS);
    for (size_t s = 0; s < plan->series_count && status == RN_OK; s++) {
        rn_planned_series *series = &plan->series[s];
        judge_series(plan, series, &pools_of(pools, series)[look_of(&series->evidence)]);
        status = check_mixture(series, error);
    }
    set_floors(plan);
    return status;
}
