/* Flags a sample that lies much further from the one before than that series' samples have so far:
 * a failed array, or a swapped label. */
#ifndef RN_KALMAN_SURPRISE_H
#define RN_KALMAN_SURPRISE_H

#include "nodes/kalman/weights.h"

typedef struct rn_kalman_verdict {
    double
        surprise; /* the step to this sample over the usual one; NaN until there is a usual one */
    bool flagged;
} rn_kalman_verdict;

/* The size of a step, as a variance among genes and as the same seen through the sets' means. */
typedef struct rn_kalman_stride {
    double genes, sets;
} rn_kalman_stride;

typedef struct rn_kalman_witness {
    double *values;
    double time, count; /* count is of the values that are not NaN; 0 if there is no sample */
} rn_kalman_witness;

typedef struct rn_kalman_watch {
    const rn_kalman_weights *weights;
    rn_kalman_witness trusted, suspect;
    rn_kalman_stride between_times, between_replicates; /* the usual ones */
    double gap;                                         /* the usual one */
    size_t steps;
    double *change, *levels, *sizes; /* room */
} rn_kalman_watch;

/* For one series. The caller tests the arena. */
rn_kalman_watch rn_kalman_watch_new(const rn_kalman_weights *weights, rn_arena *arena);
/* Judges the next sample to arrive, by those before it. */
rn_kalman_verdict rn_kalman_judge(rn_kalman_watch *watch, double time, const double *values);

#endif
