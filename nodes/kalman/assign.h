/* The published EM (Shi, Klutstein, Simon, Mitchell and Bar-Joseph 2007), in which each gene
 * chooses its processes afresh. */
#ifndef RN_KALMAN_ASSIGN_H
#define RN_KALMAN_ASSIGN_H

#include "nodes/kalman/fit.h"

enum { RN_KALMAN_MOST_PROCESSES = 8 };

typedef struct rn_kalman_penalties {
    size_t most_processes;   /* for one gene */
    double weight;           /* for each unit of weight */
    double listed, unlisted; /* for each link */
} rn_kalman_penalties;

/* The M step. Listed links stay in `weights` even at weight 0. `score` is the penalized log
 * likelihood of the genes, given the fits' activities. */
int rn_kalman_assign(rn_job *job, rn_kalman_data data, const rn_kalman_fit *fits,
                     const rn_kalman_weights *listed, const rn_kalman_weights *before,
                     rn_kalman_penalties penalties, rn_arena *arena, rn_kalman_weights *weights,
                     double *score);

/* Alternates the two steps, from the listed weights. `scores` gets a number for each iteration. */
int rn_kalman_learn_published(rn_job *job, rn_kalman_data data, const rn_kalman_weights *listed,
                              rn_kalman_penalties penalties, size_t iterations, rn_arena *arena,
                              rn_kalman_weights *weights, double *scores);

#endif
