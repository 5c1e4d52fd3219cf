/* Turns a pair's clues into log odds, by logistic regression of known pairs against decoys. */
#ifndef RN_LAG_ODDS_H
#define RN_LAG_ODDS_H

#include "nodes/lag/targets.h"

/* The first three come from the two genes' own curves. */
enum {
    RN_LAG_CONSTANT,
    RN_LAG_DELAYED,
    RN_LAG_SIMULTANEOUS,
    RN_LAG_CURVE_CLUES,
    RN_LAG_LIKE_TARGETS = RN_LAG_CURVE_CLUES,
    RN_LAG_VERY_LIKE_TARGETS,
    RN_LAG_PARTNERS,
    RN_LAG_CLUES,
};

/* The clues to a sign. */
enum { RN_LAG_SIGN_OF_CURVES = 1, RN_LAG_SIGN_HABIT, RN_LAG_SIGN_LIKENESS, RN_LAG_SIGN_CLUES };

typedef struct rn_lag_clues {
    double values[RN_LAG_CLUES];
    bool has_targets;
    double rivals; /* the share of false pairs that look just like true ones */
} rn_lag_clues;

typedef struct rn_lag_example {
    rn_lag_clues clues;
    bool known;
    size_t fold;
    double hidden; /* the share of its decoys that are true pairs, unknown as yet */
} rn_lag_example;

typedef struct rn_lag_weights {
    double of[RN_LAG_CLUES];
    /* Some genes move just like a regulator's targets and are none, so past this log ratio the
     * evidence grows only as a logarithm. */
    double knee;
} rn_lag_weights;

typedef struct rn_lag_odds {
    /* Each gives the log likelihood ratio of a true pair to a random one with the same regulator.
     */
    rn_lag_weights curves, joined;
    rn_lag_weights signs; /* the log odds of activation */
} rn_lag_odds;

rn_lag_clues rn_lag_clues_of(double delayed, rn_lag_likeness likeness, bool has_targets,
                             double rivals);
/* The weights before any known pair, and the centre of their prior. `crowded` if genes are seen
 * to move together, so that a strong match may be another's. */
rn_lag_odds rn_lag_odds_guess(bool crowded);
/* Fits from the present weights, on all folds but one; or with RN_NONE on all, and the knees too.
 */
void rn_lag_odds_fit(const rn_lag_example *examples, size_t count, size_t fold_left_out,
                     rn_lag_odds guess, rn_lag_odds *odds);
/* A known pair's clues to its sign. `activation` is the log odds that its curves give. */
rn_lag_example rn_lag_sign_example(int sign, double activation, rn_lag_sign_hints hints);
/* The present weights are the centre of the prior. */
void rn_lag_odds_fit_signs(const rn_lag_example *examples, size_t count, rn_lag_odds *odds);
/* What the hints add to the log odds of activation. */
double rn_lag_sign_lean(const rn_lag_odds *odds, rn_lag_sign_hints hints);
/* At most -log(rivals). */
double rn_lag_curves_evidence(const rn_lag_odds *odds, const rn_lag_clues *clues);
/* The curves' alone, if the regulator has no known target. */
double rn_lag_joined_evidence(const rn_lag_odds *odds, const rn_lag_clues *clues);

#endif
