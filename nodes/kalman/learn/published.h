/* The published EM (Shi, Klutstein, Simon, Mitchell and Bar-Joseph 2007), in which each gene
 * chooses its processes afresh. */
#ifndef RN_KALMAN_PUBLISHED_H
#define RN_KALMAN_PUBLISHED_H

#include "nodes/kalman/fit/fit.h"

enum { RN_KALMAN_MOST_PROCESSES = 8 };

typedef struct rn_kalman_penalties {
    size_t most_processes;   /* for one gene */
    double weight;           /* for each unit of weight */
    double listed, unlisted; /* for each link */
} rn_kalman_penalties;

/* Alternates the two steps, from the listed weights, which stay in `weights` even at 0. `scores`
 * gets each iteration's penalized log likelihood of the genes, given the activities. */
int rn_kalman_learn_published(rn_job *job, rn_kalman_data data, const rn_kalman_weights *listed,
                              rn_kalman_penalties penalties, size_t iterations, rn_arena *arena,
                              rn_kalman_weights *weights, double *scores);

#endif
