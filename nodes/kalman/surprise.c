#include "nodes/kalman/surprise.h"

#include <math.h>
#include <string.h>

#define FLAG_AT 2.0
/* The usual step rises at once to a larger one, and sinks by this share towards a smaller one. */
#define FORGETTING 0.3
/* The sets' means are few and move together, so their steps vary more than the genes'. */
#define SETS_ALLOWANCE 2.0
/* Below this, a series' samples are too unlike one another for a loss of likeness to tell. */
#define USEFUL_LIKENESS 0.4

rn_kalman_watch rn_kalman_watch_new(const rn_kalman_weights *weights, rn_arena *arena)
{
    return (rn_kalman_watch){.weights = weights,
                             .trusted.values = RN_NEW(arena, double, weights->gene_count),
                             .suspect.values = RN_NEW(arena, double, weights->gene_count),
                             .change = RN_NEW(arena, double, weights->gene_count),
                             .levels = RN_NEW(arena, double, weights->set_count),
                             .sizes = RN_NEW(arena, double, weights->set_count)};
}

static rn_kalman_stride measure(const rn_kalman_watch *watch, const rn_kalman_witness *from,
                                const double *values, double time, rn_kalman_spread spread)
{
    const rn_kalman_weights *weights = watch->weights;
    rn_kalman_subtract(values, from->values, weights->gene_count, watch->change);
    rn_kalman_spread change = rn_kalman_spread_of(watch->change, weights->gene_count);
    rn_kalman_average(weights, watch->change, change.mean, watch->levels, watch->sizes);
    rn_kalman_stride step = {.genes = change.variance, .gap = fabs(time - from->time), .count = 1};
    for (size_t j = 0; j < weights->set_count; j++)
        step.sets += watch->levels[j] * watch->levels[j] * watch->sizes[j];
    double both = sqrt(spread.variance * from->spread.variance);
    step.likeness =
        both > 0 ? (spread.variance + from->spread.variance - step.genes) / (2 * both) : NAN;
    return step;
}

/* As a ratio of standard deviations. */
static double compare(const rn_kalman_watch *watch, rn_kalman_stride step)
{
    bool same_time = step.gap == 0 && watch->between_replicates.count > 0;
    rn_kalman_stride usual = same_time ? watch->between_replicates : watch->between_times;
    if (usual.count == 0)
        return NAN;
    /* Noise does not grow with the gap, and it is much of the genes' step but little of the sets'.
     */
    double longer = same_time ? 1 : fmax(step.gap / usual.gap, 1);
    double genes = fmax(usual.genes, watch->between_replicates.genes) * sqrt(longer);
    double sets = fmax(usual.sets, watch->between_replicates.sets) * longer * SETS_ALLOWANCE;
    double ratio = fmax(step.genes / genes, step.sets / sets) / (usual.count == 1 ? 2 : 1);
    /* Where the signal is weak, noise in its place makes no large step, but it resembles nothing.
     */
    double likeness = pow(fmax(usual.likeness, 0), longer);
    if (usual.count > 1 && likeness >= USEFUL_LIKENESS && !isnan(step.likeness))
        ratio = fmax(ratio, likeness / fmax(step.likeness, likeness / 9));
    return sqrt(ratio);
}

static double follow(double usual, double now)
{
    return fmax(now, usual + FORGETTING * (now - usual));
}

static void learn(rn_kalman_watch *watch, rn_kalman_stride step)
{
    rn_kalman_stride *usual = step.gap == 0 ? &watch->between_replicates : &watch->between_times;
    if (!(step.genes > 0 && step.sets > 0))
        return;
    if (usual->count > 0) {
        step.genes = follow(usual->genes, step.genes);
        step.sets = follow(usual->sets, step.sets);
        step.likeness = -follow(-usual->likeness, -step.likeness);
        step.gap = usual->gap + FORGETTING * (step.gap - usual->gap);
        step.count += usual->count;
    }
    *usual = step;
}

/* Empty, or flat after the start, or with half of the genes gone. */
static bool is_blank(const rn_kalman_witness *from, double time, rn_kalman_spread spread)
{
    return spread.count <= from->spread.count / 2 ||
           (spread.variance == 0 && from->spread.variance > 0 && time > from->time);
}

rn_kalman_verdict rn_kalman_judge(rn_kalman_watch *watch, double time, const double *values)
{
    size_t genes = watch->weights->gene_count;
    rn_kalman_spread spread = rn_kalman_spread_of(values, genes);
    rn_kalman_verdict verdict = {NAN, is_blank(&watch->trusted, time, spread), false};
    if (watch->trusted.spread.count > 0) {
        rn_kalman_stride step = measure(watch, &watch->trusted, values, time, spread);
        verdict.surprise = compare(watch, step);
        verdict.flagged |= verdict.surprise >= FLAG_AT;
        if (verdict.flagged && watch->suspect.spread.variance > 0) {
            rn_kalman_stride onward = measure(watch, &watch->suspect, values, time, spread);
            double surprise = compare(watch, onward);
            if (!(surprise >= FLAG_AT) && !is_blank(&watch->suspect, time, spread)) {
                verdict = (rn_kalman_verdict){surprise, false, true};
                step = onward;
            }
        }
        if (!verdict.flagged)
            learn(watch, step);
    }
    watch->suspect.spread = (rn_kalman_spread){0};
    rn_kalman_witness *kept = verdict.flagged ? &watch->suspect : &watch->trusted;
    memcpy(kept->values, values, genes * sizeof *values);
    kept->time = time;
    kept->spread = spread;
    return verdict;
}
