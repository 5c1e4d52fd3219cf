/* Genes' profiles over all series, in the order of their folds. */
#ifndef RN_KALMAN_PROFILES_H
#define RN_KALMAN_PROFILES_H

#include "nodes/kalman/fit/fit.h"

/* The genes in no set form one more fold, the last. */
typedef struct rn_kalman_folds {
    size_t count;
    size_t *genes, *rows; /* the gene of each row, and the row of each gene */
    size_t *start;        /* fold f has the rows from start[f] up to start[f + 1] */
} rn_kalman_folds;

/* Rows of length 1. A row is 0 for a gene that the series do not measure. */
typedef struct rn_kalman_profiles {
    size_t count, length;
    float *plain; /* centred: products are correlations */
    float *whitened;
    float *amplitude; /* for each gene, the log of how far it moves, centred */
    float *probes;    /* a sample of the listed genes' whitened rows */
    size_t probe_count;
} rn_kalman_profiles;

int rn_kalman_folds_new(const rn_kalman_weights *listed, size_t count, uint64_t seed,
                        rn_arena *arena, rn_kalman_folds *folds);
int rn_kalman_profiles_new(rn_job *job, rn_kalman_data data, const rn_kalman_folds *folds,
                           rn_arena *arena, rn_kalman_profiles *profiles);

static inline size_t rn_kalman_fold_of(const rn_kalman_folds *folds, size_t row)
{
    size_t fold = 0;
    while (folds->start[fold + 1] <= row)
        fold++;
    return fold;
}

#endif
