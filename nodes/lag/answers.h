/* Everything that is reported of one pair. */
#ifndef RN_LAG_ANSWERS_H
#define RN_LAG_ANSWERS_H

#include "nodes/lag/model.h"

typedef struct rn_lag_answer {
    const char *regulator, *target;
    rn_lag_pair pair;  /* RN_NONE for a name that is no gene's */
    const char *basis; /* what the probability rests on, or why there is nothing to go by */
    bool screened;     /* it comes from a screen, and was not asked for */
    bool scored;
    /* NaN where they do not apply. The two kinds of evidence are log odds, and add to the prior's.
     * Lags are in real time, at factor 1. */
    double probability, sign, lag, low, high, curves_evidence, targets_evidence, log_bayes_factor;
    double prior, sign_probability, series_count, known_targets, known;
    float *confidences, *lags; /* for each series, in its own real time */
} rn_lag_answer;

/* An answer that says why the pair has no score. */
void rn_lag_decline(rn_lag_answer *answer, const char *why, double prior);
/* Why the pair cannot be scored, or NULL. */
const char *rn_lag_obstacle(const rn_lag_shapes *shapes, rn_lag_pair pair);
/* Completes answers that have their names and pairs, and declines those with a basis. It is
 * quickest if equal regulators are together; no answer depends on the others. */
int rn_lag_answer_all(rn_job *job, const rn_lag_model *model, rn_lag_answer *answers, size_t count,
                      rn_arena *arena);

#endif
