#include "nodes/lag/odds.h"

#include <math.h>

#include "base/names.h"
#include "numerics/linear.h"
#include "numerics/logistic.h"

#define LEAST_LAG_WEIGHT 0.02
/* Many true targets look like random genes, so likeness counts for more past this. */
#define CLEAR_LIKENESS 1.5
/* The log posterior that another knee must gain. */
#define KNEE_COST 2.0
#define CROWDED_KNEE 2.0

static const double knees[] = {3, 6, 12};
static const double prior_precisions[RN_LAG_CLUES] = {0.5, 8, 8, 8, 4, 0.1};

/* No clue counts against a pair, and the lags always count a little. */
static const double least_weights[RN_LAG_CLUES] = {-INFINITY, LEAST_LAG_WEIGHT};

rn_lag_clues rn_lag_clues_of(double delayed, rn_lag_likeness likeness, bool has_targets,
                             double rivals)
{
    double clear = likeness.to_targets - CLEAR_LIKENESS;
    return (rn_lag_clues){
        {1, delayed, likeness.to_regulator, likeness.to_targets, clear > 0 ? clear : 0,
         likeness.through_partners},
        has_targets,
        rivals,
    };
}

typedef struct evidence {
    double value, slope; /* in the weighted sum of the clues */
} evidence;

static evidence weigh(const double *weights, size_t width, double knee, const rn_lag_clues *clues)
{
    double sum = 0;
    for (size_t c = 0; c < width; c++)
        sum += weights[c] * clues->values[c];
    if (sum <= knee)
        return (evidence){sum, 1};
    double excess = 1 + (sum - knee) / 2;
    return (evidence){knee + 2 * log(excess), 1 / excess};
}

/* The evidence against others of which a share look just like true pairs. */
static evidence among(evidence found, double alike)
{
    if (alike == 0)
        return found;
    double mixed = 1 - alike + alike * exp(found.value);
    return (evidence){found.value - log(mixed), found.slope * (1 - alike) / mixed};
}

double rn_lag_curves_evidence(const rn_lag_odds *odds, const rn_lag_clues *clues)
{
    evidence found = weigh(odds->curves.of, RN_LAG_CURVE_CLUES, odds->curves.knee, clues);
    return among(found, clues->rivals).value;
}

double rn_lag_joined_evidence(const rn_lag_odds *odds, const rn_lag_clues *clues)
{
    return clues->has_targets ? weigh(odds->joined.of, RN_LAG_CLUES, odds->joined.knee, clues).value
                              : rn_lag_curves_evidence(odds, clues);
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
    rn_lag_weights curves = {{[RN_LAG_DELAYED] = 1}, crowded ? CROWDED_KNEE : knees[1]};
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
    double knee;
} regression;

static bool counts(const regression *r, const rn_lag_example *example)
{
    return example->fold != r->fold_left_out &&
           (r->width < RN_LAG_CLUES || example->clues.has_targets);
}

static rn_logistic_row weigh_example(const void *context, size_t row, const double *weights)
{
    const regression *r = context;
    const rn_lag_example *e = &r->examples[row];
    if (!counts(r, e))
        return (rn_logistic_row){0};
    /* A decoy may itself be true, so a true pair stands out less than from false pairs. */
    evidence found = among(weigh(weights, r->width, r->knee, &e->clues), e->hidden);
    return (rn_logistic_row){e->clues.values, e->known, r->offset + found.value, found.slope};
}

/* Returns the log posterior that it reaches. */
static double climb(regression r, rn_lag_weights *weights)
{
    r.knee = weights->knee;
    rn_logistic_model model = {r.count,     r.width,          weigh_example, &r,
                               r.guess->of, prior_precisions, least_weights};
    return rn_logistic_climb(&model, weights->of);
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
    double best = climb(r, weights) + KNEE_COST;
    for (size_t k = 0; r.fold_left_out == RN_NONE && k < RN_COUNT(knees); k++) {
        rn_lag_weights tried = *weights;
        tried.knee = knees[k];
        double value = knees[k] == r.guess->knee ? -INFINITY : climb(r, &tried);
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
    climb((regression){examples, count, RN_NONE, RN_LAG_SIGN_CLUES, .guess = &guess}, &odds->signs);
}

double rn_lag_sign_lean(const rn_lag_odds *odds, rn_lag_sign_hints hints)
{
    return rn_dot(odds->signs.of, rn_lag_sign_example(0, 0, hints).clues.values, RN_LAG_SIGN_CLUES);
}
