#include "nodes/lag/odds.h"

#include <math.h>
#include <string.h>

#include "base/names.h"
#include "numerics/linear.h"

enum { MOST_STEPS = 40 };

#define LEAST_LAG_WEIGHT 0.02
/* Many true targets look like random genes, so likeness counts for more past this. */
#define CLEAR_LIKENESS 1.5
/* The log posterior that another knee must gain. */
#define KNEE_COST 2.0

static const double knees[] = {3, 6, 12};
static const double prior_precisions[RN_LAG_CLUES] = {0.5, 8, 8, 8, 4, 0.1};

/* No clue counts against a pair, and the lags always count a little. */
static const double least_weights[RN_LAG_CLUES] = {-INFINITY, LEAST_LAG_WEIGHT};

rn_lag_clues rn_lag_clues_of(double log_bayes_factor, rn_lag_likeness likeness, bool has_targets)
{
    /* Grows as the square root when large, so that one clue cannot overrule all the others. */
    double delayed = log_bayes_factor / sqrt(1 + fabs(log_bayes_factor) / 8);
    double clear = likeness.to_targets - CLEAR_LIKENESS;
    return (rn_lag_clues){
        {1, delayed, likeness.to_regulator, likeness.to_targets, clear > 0 ? clear : 0,
         likeness.through_partners},
        has_targets,
    };
}

typedef struct evidence {
    double value, slope; /* in the weighted sum of the clues */
} evidence;

static evidence weigh(const rn_lag_weights *weights, const rn_lag_clues *clues)
{
    double sum = 0;
    for (size_t c = 0; c < RN_LAG_CLUES; c++)
        sum += weights->of[c] * clues->values[c];
    if (sum <= weights->knee)
        return (evidence){sum, 1};
    double excess = 1 + (sum - weights->knee) / 2;
    return (evidence){weights->knee + 2 * log(excess), 1 / excess};
}

double rn_lag_curves_evidence(const rn_lag_odds *odds, const rn_lag_clues *clues)
{
    return weigh(&odds->curves, clues).value;
}

double rn_lag_joined_evidence(const rn_lag_odds *odds, const rn_lag_clues *clues)
{
    return weigh(clues->has_targets ? &odds->joined : &odds->curves, clues).value;
}

/* A guess at the weights of all the clues, from those of the curves alone. */
static rn_lag_weights widen(rn_lag_weights weights)
{
    weights.of[RN_LAG_CONSTANT] -= 0.3;
    weights.of[RN_LAG_LIKE_TARGETS] = 0.3;
    weights.of[RN_LAG_VERY_LIKE_TARGETS] = 0.6;
    return weights;
}

rn_lag_odds rn_lag_odds_guess(bool crowded)
{
    rn_lag_weights curves = {{[RN_LAG_DELAYED] = 1}, knees[crowded ? 0 : 1]};
    return (rn_lag_odds){
        .curves = curves,
        .joined = widen(curves),
        .signs = {{[RN_LAG_SIGN_OF_CURVES] = 1, [RN_LAG_SIGN_HABIT] = 0.3}, INFINITY},
    };
}

typedef struct regression {
    const rn_lag_example *examples;
    size_t count, fold_left_out;
    size_t width; /* the clues used; with all of them, only pairs that have known targets count */
    const rn_lag_weights *guess;
    double offset; /* the log odds of a known pair among the examples */
} regression;

typedef struct quadratic {
    double value, slope[RN_LAG_CLUES], curvature[RN_LAG_CLUES][RN_LAG_CLUES];
} quadratic;

static bool counts(const regression *r, const rn_lag_example *example)
{
    return example->fold != r->fold_left_out &&
           (r->width < RN_LAG_CLUES || example->clues.has_targets);
}

/* A decoy may itself be true, so a true pair stands out less from decoys than from false pairs. */
static evidence against_decoys(evidence found, double hidden)
{
    if (hidden == 0)
        return found;
    double mixed = 1 - hidden + hidden * exp(found.value);
    return (evidence){found.value - log(mixed), found.slope * (1 - hidden) / mixed};
}

/* The log posterior near these weights, with the curvature of Fisher scoring. */
static quadratic expand(const regression *r, const rn_lag_weights *weights)
{
    quadratic q = {0};
    for (const rn_lag_example *e = r->examples; e < r->examples + r->count; e++) {
        if (!counts(r, e))
            continue;
        evidence found = against_decoys(weigh(weights, &e->clues), e->hidden);
        double odds = r->offset + found.value, rest = exp(-fabs(odds));
        double p = (odds > 0 ? 1 : rest) / (1 + rest);
        q.value += (e->known ? odds : 0) - (odds > 0 ? odds : 0) - log(1 + rest);
        for (size_t i = 0; i < r->width; i++) {
            q.slope[i] += (e->known - p) * found.slope * e->clues.values[i];
            for (size_t j = 0; j < RN_LAG_CLUES; j++)
                q.curvature[i][j] += p * (1 - p) * found.slope * found.slope * e->clues.values[i] *
                                     e->clues.values[j];
        }
    }
    for (size_t i = 0; i < r->width; i++) {
        double gap = weights->of[i] - r->guess->of[i];
        q.value -= prior_precisions[i] * gap * gap / 2;
        q.slope[i] -= prior_precisions[i] * gap;
        q.curvature[i][i] += prior_precisions[i];
    }
    return q;
}

/* The quadratic's top within the bounds, by coordinate ascent. Returns the gain it promises. */
static double newton_step(const quadratic *q, size_t width, const double *weights, double *step)
{
    memset(step, 0, RN_LAG_CLUES * sizeof *step);
    for (size_t sweep = 0; sweep < 200; sweep++)
        for (size_t i = 0; i < width; i++) {
            double slope = q->slope[i] - rn_dot(q->curvature[i], step, width);
            step[i] = fmax(step[i] + slope / q->curvature[i][i], least_weights[i] - weights[i]);
        }
    return rn_dot(q->slope, step, width) / 2;
}

/* Returns the log posterior that it reaches. */
static double climb(const regression *r, rn_lag_weights *weights)
{
    quadratic here = expand(r, weights);
    double step[RN_LAG_CLUES], stride = 1;
    for (size_t n = 0; n < MOST_STEPS && newton_step(&here, r->width, weights->of, step) > 1e-3;
         n++) {
        rn_lag_weights tried = *weights;
        for (size_t i = 0; i < RN_LAG_CLUES; i++)
            tried.of[i] += stride * step[i];
        quadratic there = expand(r, &tried);
        bool better = there.value > here.value;
        stride = better ? 1 : stride / 2;
        if (better) {
            here = there;
            *weights = tried;
        }
    }
    return here.value;
}

static void regress(regression r, rn_lag_weights *weights)
{
    double known = 0, decoys = 0;
    for (size_t e = 0; e < r.count; e++)
        *(r.examples[e].known ? &known : &decoys) += counts(&r, &r.examples[e]);
    if (known == 0 || decoys == 0) {
        *weights = *r.guess;
        return;
    }
    r.offset = log(known / decoys);
    double best = climb(&r, weights) + KNEE_COST;
    for (size_t k = 0; r.fold_left_out == RN_NONE && k < RN_COUNT(knees); k++) {
        rn_lag_weights tried = *weights;
        tried.knee = knees[k];
        double value = knees[k] == r.guess->knee ? -INFINITY : climb(&r, &tried);
        if (value > best) {
            best = value;
            *weights = tried;
        }
    }
}

void rn_lag_odds_fit(const rn_lag_example *examples, size_t count, size_t fold_left_out,
                     rn_lag_odds guess, rn_lag_odds *odds)
{
    regress(
        (regression){examples, count, fold_left_out, RN_LAG_CURVE_CLUES, .guess = &guess.curves},
        &odds->curves);
    guess.joined = widen(odds->curves);
    if (fold_left_out == RN_NONE)
        odds->joined = guess.joined;
    regress((regression){examples, count, fold_left_out, RN_LAG_CLUES, .guess = &guess.joined},
            &odds->joined);
}

rn_lag_example rn_lag_sign_example(int sign, double activation, rn_lag_sign_hints hints)
{
    return (rn_lag_example){.clues.values = {1, activation, hints.habit, hints.likeness},
                            .known = sign > 0};
}

void rn_lag_odds_fit_signs(const rn_lag_example *examples, size_t count, rn_lag_odds *odds)
{
    rn_lag_weights guess = odds->signs;
    climb(&(regression){examples, count, RN_NONE, RN_LAG_SIGN_CLUES, .guess = &guess},
          &odds->signs);
}

double rn_lag_sign_lean(const rn_lag_odds *odds, rn_lag_sign_hints hints)
{
    return rn_dot(odds->signs.of, rn_lag_sign_example(0, 0, hints).clues.values, RN_LAG_SIGN_CLUES);
}
