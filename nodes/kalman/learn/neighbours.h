/* For each gene, the most similar genes that are in a set. */
#ifndef RN_KALMAN_NEIGHBOURS_H
#define RN_KALMAN_NEIGHBOURS_H

#include "nodes/kalman/learn/profiles.h"

enum { RN_KALMAN_NEIGHBOURS = 64, RN_KALMAN_CANDIDATES = 5120 };

typedef struct rn_kalman_neighbour {
    uint32_t row;
    float similarity; /* -INFINITY where there are too few genes */
} rn_kalman_neighbour;

/* RN_KALMAN_NEIGHBOURS for each row, from the other folds, in no order. If more genes are listed
 * than `most_candidates`, each group of like genes is compared with only that many, the nearest to
 * the group. */
int rn_kalman_find_neighbours(rn_job *job, const rn_kalman_profiles *profiles,
                              const rn_kalman_folds *folds, size_t most_candidates,
                              rn_kalman_neighbour *neighbours);

#endif
