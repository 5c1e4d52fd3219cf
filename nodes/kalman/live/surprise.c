#include "nodes/kalman/live/surprise.h"

#include <math.h>
#include <string.h>

#define FLAG_AT 2.0
#define LOST_ENTIRELY 3.0
/* The usual step moves by this share towards each new one. */
#define FORGETTING 0.5
/* The sets' means are few and move together, so their steps vary more than the genes'. Their usual
 * step is multiplied by this, and never less than the last. */
#define SETS_ALLOWANCE 2.5
/* How alike a series' samples must usually be for a loss of likeness to tell: on its own, and in a
 * sample whose sets look like random genes. */
#define TELLING_LIKENESS 0.4
#define FAINT_LIKENESS 0.15

typedef struct sample {
    const double *values;
    double time;
    rn_kalman_spread spread;
} sample;

rn_kalman_watch rn_kalman_watch_new(const rn_kalman_weights *weights, rn_arena *arena)
{
    return (rn_kalman_watch){.weights = weights,
                             .trusted.values = RN_NEW(arena, double, weights->gene_count),
                             .suspect.values = RN_NEW(arena, double, weights->gene_count),
                             .change = RN_NEW(arena, double, weights->gene_count),
                             .levels = RN_NEW(arena, double, weights->set_count),
                             .sizes = RN_NEW(arena, double, weights->set_count)};
}

/* The variance of the genes as the sets' means see it: the same, if the sets are random. */
static double variance_of_sets(const rn_kalman_watch *watch, const double *values, double mean)
{
    size_t n = watch->weights->set_count;
    double sum = 0;
    rn_kalman_average(watch->weights, values, mean, watch->levels, watch->sizes);
    for (size_t j = 0; j < n; j++)
        sum += watch->levels[j] * watch->levels[j] * watch->sizes[j];
    return sum / (double)n;
}

static rn_kalman_stride measure(const rn_kalman_watch *watch, const rn_kalman_witness *from,
                                const sample *to)
{
    size_t genes = watch->weights->gene_count;
    rn_kalman_subtract(to->values, from->values, genes, watch->change);
    rn_kalman_spread change = rn_kalman_spread_of(watch->change, genes);
    double before = from->spread.variance, after = to->spread.variance, both = sqrt(before * after);
    return (rn_kalman_stride){
        .genes = change.variance,
        .sets = variance_of_sets(watch, watch->change, change.mean),
        .likeness = both > 0 ? (before + after - change.variance) / (2 * both) : NAN,
        .gap = fabs(to->time - from->time),
        .count = 1,
    };
}

/* A response that fades leaves noise too, which resembles nothing. That can explain a small step,
 * if the sets' response was what made the samples alike. */
static bool may_have_faded(const rn_kalman_watch *watch, const rn_kalman_witness *from,
                           double step_ratio, double likeness)
{
    double coherence =
        variance_of_sets(watch, from->values, from->spread.mean) / from->spread.variance;
    double cells = fmax(from->spread.count, (double)watch->weights->count); /* sets overlap */
    double explained = (coherence - 1) * (double)watch->weights->set_count / cells;
    return step_ratio < 1.3 && explained > likeness / 3;
}

/* Where the signal is weak, noise in its place makes no large step, but it resembles nothing. The
 * likeness is `expected` from the series so far. `ordinary` is what a step of the usual size would
 * leave between these two samples, which is less where the response is weak. */
static double loss_of_likeness(const rn_kalman_watch *watch, const sample *s, double likeness,
                               double expected, double ordinary)
{
    double chance = 1 + 3 * sqrt(2 / (double)watch->weights->set_count);
    double none = 0.03 + 3 / sqrt(s->spread.count); /* the likeness that chance can give */
    if (expected >= fmax(FAINT_LIKENESS, 2 * none) && fabs(likeness) < none &&
        variance_of_sets(watch, s->values, s->spread.mean) < chance * s->spread.variance)
        return LOST_ENTIRELY;
    if (expected < TELLING_LIKENESS || isnan(likeness))
        return 0;
    return likeness > 0 ? fmin(sqrt(fmin(expected, fmax(ordinary, 0)) / likeness), LOST_ENTIRELY)
                        : LOST_ENTIRELY;
}

/* As a ratio of standard deviations. */
static double compare(const rn_kalman_watch *watch, const rn_kalman_witness *from, const sample *s,
                      rn_kalman_stride step)
{
    bool same_time = step.gap == 0 && watch->between_replicates.count > 0;
    rn_kalman_stride usual = same_time ? watch->between_replicates : watch->between_times;
    if (usual.count == 0)
        return NAN;
    /* Noise does not grow with the gap. It is much of the genes' step, and little of the sets'. */
    double longer = same_time ? 1 : fmax(step.gap / usual.gap, 1);
    double genes = fmax(usual.genes, watch->between_replicates.genes) * sqrt(longer);
    double sets = fmax(usual.sets, watch->between_replicates.sets) * longer * SETS_ALLOWANCE;
    double ratio = fmax(step.genes / genes, step.sets / sets) / (usual.count == 1 ? 2 : 1);
    double expected = pow(fmax(usual.likeness, 0), sqrt(longer));
    double both = sqrt(from->spread.variance * s->spread.variance);
    double ordinary = step.likeness + (step.genes - genes) / (2 * both);
    double loss = loss_of_likeness(watch, s, step.likeness, expected, ordinary);
    if (loss >= FLAG_AT && may_have_faded(watch, from, step.genes / genes, expected))
        loss = 0;
    return fmax(sqrt(ratio), loss);
}

static double follow(double usual, double now)
{
    return isnan(usual) ? now : usual + FORGETTING * (now - usual);
}

static void learn(rn_kalman_watch *watch, rn_kalman_stride step)
{
    rn_kalman_stride *usual = step.gap == 0 ? &watch->between_replicates : &watch->between_times;
    if (!(step.genes > 0 && step.sets > 0))
        return;
    if (usual->count > 0) {
        step.genes = follow(usual->genes, step.genes);
        step.sets = fmax(follow(usual->sets, step.sets), step.sets);
        step.likeness = follow(usual->likeness, step.likeness);
        step.gap = follow(usual->gap, step.gap);
        step.count += usual->count;
    }
    *usual = step;
}

/* Empty, or flat after the start, or with half of the genes gone. */
static bool is_blank(const rn_kalman_witness *from, const sample *s)
{
    return s->spread.count <= from->spread.count / 2 ||
           (s->spread.variance == 0 && from->spread.variance > 0 && s->time > from->time);
}

rn_kalman_verdict rn_kalman_judge(rn_kalman_watch *watch, double time, const double *values)
{
    size_t genes = watch->weights->gene_count;
    const sample s = {values, time, rn_kalman_spread_of(values, genes)};
    rn_kalman_verdict verdict = {NAN, is_blank(&watch->trusted, &s), false};
    if (watch->trusted.spread.count > 0) {
        rn_kalman_stride step = measure(watch, &watch->trusted, &s);
        verdict.surprise = compare(watch, &watch->trusted, &s, step);
        verdict.flagged |= verdict.surprise >= FLAG_AT;
        if (verdict.flagged && watch->suspect.spread.variance > 0) {
            rn_kalman_stride onward = measure(watch, &watch->suspect, &s);
            double surprise = compare(watch, &watch->suspect, &s, onward);
            bool nearer = onward.genes < step.genes && onward.likeness >= TELLING_LIKENESS;
            if ((nearer || !(surprise >= FLAG_AT)) && !is_blank(&watch->suspect, &s)) {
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
    kept->spread = s.spread;
    return verdict;
}
