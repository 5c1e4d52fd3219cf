/* The online filter of one series. A step costs the same however long the history, and
 * takes its variances from the thousands of genes in the two samples that it joins. */
#ifndef RN_KALMAN_TRACKER_H
#define RN_KALMAN_TRACKER_H

#include "nodes/kalman/fit/basis.h"
#include "runnel_node.h"

/* What all series' filters share. */
typedef struct rn_kalman_lens {
    rn_kalman_weights weights;
    rn_kalman_basis basis;
    rn_sparse joined; /* see redundancy.h */
    double *linked;   /* 1 for a gene in a set, and NaN for the others */
    double *loading;  /* of each small filter */
    double freedom;   /* as in residuals.h */
    size_t fitted;    /* likewise */
    double *readout;  /* what each mode adds to each reported activity; NULL unless it is rotated */
    double *room;
} rn_kalman_lens;

/* The filter after one time. */
typedef struct rn_kalman_moment {
    bool begun;
    double *state;
    double *residuals;      /* NaN for genes that are missing or in no set */
    double *levels, *sizes; /* of the sets, as from rn_kalman_average */
    double *z;
    double variance, drift; /* of the genes' residuals, and of the step that led here */
} rn_kalman_moment;

/* Leaves out the links of weight 0. */
int rn_kalman_lens_new(rn_job *job, const rn_kalman_weights *weights, bool plain, rn_arena *arena,
                       rn_kalman_lens *lens);
/* The caller tests the arena. */
rn_kalman_moment rn_kalman_moment_new(const rn_kalman_lens *lens, rn_arena *arena);
/* Takes one step from `before`, which may not have begun, with values for all genes. `moved` is
 * false, with `after` as it was, if they are all 0 or missing and so say nothing. */
int rn_kalman_track(const rn_kalman_lens *lens, const rn_kalman_moment *before,
                    const double *values, rn_kalman_moment *after, bool *moved);
void rn_kalman_moment_read(const rn_kalman_lens *lens, const rn_kalman_moment *moment,
                           double *activity, double *sd);

#endif
