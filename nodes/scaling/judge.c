/* Decides what the samples hold. Series over the same genes most likely come from one source, so
 * they are judged together unless they plainly differ: arms then never part on a borderline. */
#include <math.h>

#include "nodes/scaling/plan.h"

#define LEAST_COUNT 10.0

/* What values show at a glance. */
typedef enum look { SIGNED, LARGE, SMALL, LOOKS } look;

static int screen_series(void *context, size_t s)
{
    const rn_plan *plan = context;
    rn_planned_series *series = plan->series[s];
    if (!series->changed)
        return RN_OK;
    return rn_scaling_screen(plan->job, series->own, series->own_count, &series->screening);
}

static look look_of(const rn_evidence *evidence)
{
    return rn_evidence_is_signed(evidence)  ? SIGNED
           : rn_evidence_is_large(evidence) ? LARGE
                                            : SMALL;
}

static rn_evidence *pool_of(rn_evidence *pools, const rn_planned_series *series)
{
    return &pools[series->own[0]->list->family * LOOKS + look_of(&series->screening.evidence)];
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
    const rn_evidence *seen = &series->screening.undeclared;
    if (seen->genes < RN_PANEL_GENES || seen->large_samples == 0 || seen->small_samples == 0)
        return RN_OK;
    /* Only samples far to either side settle it. */
    const char *large = NULL, *small = NULL;
    for (size_t i = 0; i < series->own_count; i++) {
        const rn_raw_sample *sample = series->own[i];
        rn_evidence one = {0};
        if (!sample->given.declared &&
            !rn_scaling_add_evidence(&one, sample, series->screening.fences))
            return RN_ERROR_MEMORY;
        if (one.large_samples && rn_evidence_quantile(&one, 0.95) > 100)
            large = sample->given.id;
        else if (one.small_samples && rn_evidence_scale(&one, true) == RN_SCALE_LOG &&
                 one.highest < 25)
            small = sample->given.id;
    }
    if (!large || !small)
        return RN_OK;
    rn_fail(error, RN_ERROR_INPUT,
            "in series %s, sample %s looks like counts or linear values, and sample %s like logs",
            series->name, large, small);
    return rn_remedy(error, RN_ERROR_INPUT,
                     "give all samples on one scale, or name it with --scale if they are");
}

/* The verdict, but for its pseudocount, on a series' samples of each declared scale and of none. */
typedef struct rulings {
    rn_verdict declared[RN_COUNT(rn_scale_names)], guessed;
} rulings;

static rulings rule(const rn_plan *plan, const rn_planned_series *series, const rn_evidence *pool)
{
    rulings made;
    for (rn_scale scale = 0; scale < RN_COUNT(made.declared); scale++)
        made.declared[scale] =
            (rn_verdict){scale, rn_scaling_is_absolute(plan->options, pool, scale), 0};
    made.guessed = made.declared[rn_evidence_scale(pool, !isnan(series->own[0]->time))];
    return made;
}

static rn_verdict verdict_on(const rn_raw_sample *sample, const rulings *ruled)
{
    return sample->given.declared ? ruled->declared[sample->given.scale] : ruled->guessed;
}

static bool is_linear_level(rn_verdict verdict)
{
    return verdict.scale == RN_SCALE_LINEAR && verdict.absolute;
}

/* One pseudocount and one filter for all series, so that arms can be compared. */
static void set_floors(rn_plan *plan, const rulings *ruled)
{
    rn_evidence linear = {0}, counts = {0};
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = plan->series[s];
        bool has_linear = false, has_counts = false;
        for (size_t i = 0; i < series->own_count; i++) {
            rn_verdict verdict = verdict_on(series->own[i], &ruled[s]);
            has_linear |= is_linear_level(verdict);
            has_counts |= verdict.scale == RN_SCALE_COUNTS;
        }
        if (has_linear)
            rn_evidence_join(&linear, &series->screening.evidence);
        if (has_counts)
            rn_evidence_join(&counts, &series->screening.evidence);
    }
    plan->linear_pseudocount = rn_evidence_pseudocount(&linear);
    /* Shallow libraries would lose nearly all their genes to the usual filter. */
    plan->least_count = fmin(LEAST_COUNT, floor(rn_evidence_quantile(&counts, 0.5)));
}

/* What was measured under another verdict, or without a reference, no longer holds. */
static void pass_verdict(rn_plan *plan, rn_raw_sample *sample, rn_verdict verdict)
{
    verdict.pseudocount = verdict.scale == RN_SCALE_COUNTS ? RN_COUNT_PSEUDOCOUNT
                          : is_linear_level(verdict)       ? plan->linear_pseudocount
                                                           : 0;
    const rn_verdict *old = &sample->verdict;
    if (sample->settled)
        plan->anew |= old->scale != verdict.scale || old->absolute != verdict.absolute ||
                      old->pseudocount != verdict.pseudocount;
    else if (rn_scaling_needs_depth(verdict, sample->list->gene_count))
        plan->anew |= plan->reference.count == 0;
    sample->verdict = verdict;
}

int rn_scaling_judge(rn_plan *plan, rn_error *error)
{
    int status = rn_job_parallel(plan->job, plan->series_count, screen_series, plan);
    for (size_t s = 0; status == RN_OK && s < plan->series_count; s++)
        if (plan->series[s]->changed)
            status = check_mixture(plan->series[s], error);
    rn_evidence *pools = RN_NEW(&plan->round, rn_evidence, plan->family_count * LOOKS);
    rulings *ruled = RN_NEW(&plan->round, rulings, plan->series_count);
    if (status != RN_OK || plan->round.failed)
        return status != RN_OK ? status : RN_ERROR_MEMORY;
    for (size_t s = 0; s < plan->series_count; s++)
        rn_evidence_join(pool_of(pools, plan->series[s]), &plan->series[s]->screening.evidence);
    for (size_t family = 0; family < plan->family_count; family++)
        pool_small_panels(pools + family * LOOKS);
    for (size_t s = 0; s < plan->series_count; s++)
        ruled[s] = rule(plan, plan->series[s], pool_of(pools, plan->series[s]));
    set_floors(plan, ruled);
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = plan->series[s];
        for (size_t i = 0; i < series->own_count; i++)
            pass_verdict(plan, series->own[i], verdict_on(series->own[i], &ruled[s]));
    }
    return RN_OK;
}
