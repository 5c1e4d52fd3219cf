/* Predicts memberships that the sets do not list, from the genes that behave alike. A gene is
 * judged only by the genes of other folds, so the same predictions, for listed genes, measure how
 * well hidden memberships are recovered. */
#ifndef RN_KALMAN_PREDICT_H
#define RN_KALMAN_PREDICT_H

#include "nodes/kalman/learn/neighbours.h"

enum { RN_KALMAN_GUESSES = 20 };

typedef struct rn_kalman_guess {
    uint32_t set;
    float probability; /* 0 past the last guess */
} rn_kalman_guess;

typedef struct rn_kalman_predictions {
    rn_kalman_guess *guesses; /* RN_KALMAN_GUESSES for each gene, the likeliest first */
    /* Every `stride`-th listed gene in the folds' order is scored against every set. */
    size_t stride, count;
    double *label, *probability;
    double *correlation; /* with the set's mean profile: the baseline */
} rn_kalman_predictions;

int rn_kalman_predict(rn_job *job, rn_kalman_data data, const rn_kalman_weights *listed,
                      const rn_kalman_folds *folds, uint64_t seed, rn_arena *arena,
                      rn_kalman_predictions *predictions);

#endif
