/* Flags a sample that lies much further from the one before than that series' samples have so far:
 * a failed array, or a swapped label. */
#ifndef RN_KALMAN_SURPRISE_H
#define RN_KALMAN_SURPRISE_H

#include "nodes/kalman/rows.h"
#include "nodes/kalman/weights.h"

typedef struct rn_kalman_verdict {
    double
        surprise; /* the step to this sample over the usual one; NaN until there is a usual one */
    bool flagged;
    bool confirms; /* it follows on from the flagged sample before it, so that change was real */
} rn_kalman_verdict;

/* A step between two samples. */
typedef struct rn_kalman_stride {
    double genes, sets; /* its variance among genes, and as the sets' means see it */
    double likeness;    /* the samples' correlation */
    double gap;
    size_t count; /* of the steps that a usual one stands for */
} rn_kalman_stride;

typedef struct rn_kalman_witness {
    double *values, time;
    rn_kalman_spread spread; /* its count is 0 if there is no sample */
} rn_kalman_witness;

typedef struct rn_kalman_watch {
    const rn_kalman_weights *weights;
    rn_kalman_witness trusted, suspect;
    rn_kalman_stride between_times, between_replicates; /* the usual ones */
    double *change, *levels, *sizes;                    /* room */
} rn_kalman_watch;

/* For one series. The caller tests the arena. */
rn_kalman_watch rn_kalman_watch_new(const rn_kalman_weights *weights, rn_arena *arena);
/* Judges the next sample to arrive, by those before it. */
rn_kalman_verdict rn_kalman_judge(rn_kalman_watch *watch, double time, const double *values);

#endif
