/* The posterior of one series' activities: the means of solver.h, and their uncertainty. */
#ifndef RN_KALMAN_SMOOTHER_H
#define RN_KALMAN_SMOOTHER_H

#include "nodes/kalman/course.h"
#include "nodes/kalman/fit/solver.h"

typedef struct rn_kalman_model {
    const rn_kalman_basis *basis;
    const rn_sparse *joined; /* see redundancy.h */
    const rn_kalman_step *steps;
} rn_kalman_model;

/* Each matrix has a row for each time. */
typedef struct rn_kalman_posterior {
    double *filled; /* the genes' values with the gaps filled in */
    double *state;  /* x */
    double *offset; /* one column */
    double *activity, *sd;
} rn_kalman_posterior;

#define RN_KALMAN_TOLERANCE 1e-10

typedef struct rn_kalman_accuracy {
    double tolerance; /* of the activities, in standard deviations */
    /* An exact sd costs two passes of the modes' smoothers for each gap. With more gaps than this,
     * each process's sd is widened for the gaps among its own genes. */
    size_t exact_gaps;
} rn_kalman_accuracy;

/* The caller allocates the posterior, but may leave `sd` NULL. Only the gaps of `filled` change. */
int rn_kalman_smooth(rn_job *job, const rn_kalman_course *course, const rn_kalman_model *model,
                     rn_kalman_accuracy accuracy, const rn_kalman_posterior *posterior);

#endif
