/* Genes' profiles over all series, and for each gene the most similar genes that are in a set. */
#ifndef RN_KALMAN_NEIGHBOURS_H
#define RN_KALMAN_NEIGHBOURS_H

#include "nodes/kalman/fit/fit.h"

enum { RN_KALMAN_NEIGHBOURS = 64 };

/* The genes, ordered by fold. Those in no set form one more fold, the last. */
typedef struct rn_kalman_folds {
    size_t count;
    size_t *genes, *start; /* fold f is genes[start[f]] up to genes[start[f + 1]] */
} rn_kalman_folds;

/* Rows of length 1, in the folds' order. A row is 0 for a gene that the series do not measure. */
typedef struct rn_kalman_profiles {
    size_t count, length;
    float *plain; /* centred: products are correlations */
    float *whitened;
    float *amplitude; /* for each gene, the log of how far it moves, centred */
} rn_kalman_profiles;

typedef struct rn_kalman_neighbour {
    uint32_t row;
    float similarity; /* -INFINITY where there are too few genes */
} rn_kalman_neighbour;

int rn_kalman_profiles_new(rn_job *job, rn_kalman_data data, const rn_kalman_folds *folds,
                           rn_arena *arena, rn_kalman_profiles *profiles);
/* RN_KALMAN_NEIGHBOURS for each row, from the other folds, in no order. */
int rn_kalman_find_neighbours(rn_job *job, const rn_kalman_profiles *profiles,
                              const rn_kalman_folds *folds, rn_kalman_neighbour *neighbours);
/* `count` evenly spaced rows from the first `among`. NULL without memory. */
float *rn_kalman_sample_rows(const float *rows, size_t length, size_t among, size_t count,
                             rn_arena *arena);

#endif
