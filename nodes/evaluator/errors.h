/* How far predicted numbers are from observed ones. */
#ifndef RN_NODES_EVALUATOR_ERRORS_H
#define RN_NODES_EVALUATOR_ERRORS_H

#include <stddef.h>

/* A figure that the numbers do not determine is NaN. */
typedef struct rn_evaluator_errors {
    size_t count;
    double mean_squared, correlation;
    double coverage; /* the share of the 95% intervals that hold the observed value */
} rn_evaluator_errors;

/* Passes over items that lack either number. `sd` may be NULL. */
rn_evaluator_errors rn_evaluator_compare(const double *predicted, const double *observed,
                                         const double *sd, size_t count);

#endif
