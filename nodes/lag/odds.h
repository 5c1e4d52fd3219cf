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

typedef struct rn_lag_clues {
    double values[RN_LAG_CLUES];
    bool has_targets;
} rn_lag_clues;

typedef struct rn_lag_example {
    rn_lag_clues clues;
    bool known;
    size_t fold;
} rn_lag_example;

/* Each gives the log likelihood ratio of a true pair to a random one with the same regulator. */
typedef struct rn_lag_odds {
    double curves[RN_LAG_CLUES], joined[RN_LAG_CLUES];
} rn_lag_odds;

rn_lag_clues rn_lag_clues_of(double log_bayes_factor, rn_lag_likeness likeness, bool has_targets);
/* Weights that need no known pair. Series are not independent, so the Bayes factor is tempered
 * until its mean over the decoys is 1, as a true likelihood ratio's is. */
rn_lag_odds rn_lag_odds_guess(const rn_lag_example *examples, size_t count);
/* Fits from the present weights, on all folds but one (or RN_NONE), with a prior around `guess`. */
void rn_lag_odds_fit(const rn_lag_example *examples, size_t count, size_t fold_left_out,
                     const rn_lag_odds *guess, rn_lag_odds *odds);
double rn_lag_curves_evidence(const rn_lag_odds *odds, const rn_lag_clues *clues);
/* The curves' alone, if the regulator has no known target. */
double rn_lag_joined_evidence(const rn_lag_odds *odds, const rn_lag_clues *clues);

#endif
