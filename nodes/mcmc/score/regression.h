/* The marginal likelihood of conjugate linear regression, for any subset of shared features.
 *
 * Coefficients are N(0, sigma^2) a priori, so a column's scale sets its prior, and sigma^2 is
 * inverse gamma. All targets share one Gram matrix. */
#ifndef RN_MCMC_SCORE_REGRESSION_H
#define RN_MCMC_SCORE_REGRESSION_H

#include "nodes/mcmc/model.h"
#include "runnel_node.h"

enum { RN_MCMC_MOST_FIXED = 3 };

typedef struct rn_mcmc_regression {
    size_t row_count, candidate_count;
    size_t regulator_count; /* the first candidates */
    size_t terms;           /* 1 or 2 for each candidate */
    size_t stride;          /* term t of candidate j is column t * stride + j */
    size_t width;
    double *features; /* row_count x width */
    double *gram;
    /* The prior of sigma^2. One degree of freedom for each parent makes this the BGe score. */
    double prior_squares, prior_degrees, degrees_per_parent;
    /* This share of what a target leaves unexplained without parents is added to every residual. */
    double misfit;
    /* Rows are in time, and count for less where a target's errors are not independent and alike.
     */
    bool discounts_rows;
} rn_mcmc_regression;

/* Columns of row_count numbers, one after another: the covariates that are always in, then y. */
typedef struct rn_mcmc_response {
    double *columns;
    size_t fixed_count;    /* from 1 to RN_MCMC_MOST_FIXED */
    bool *dropped;         /* rows that say nothing of this target; their columns are ignored */
    double log_jacobian;   /* of the change from the data to y */
    const double *weights; /* by which each row was multiplied */
} rn_mcmc_response;

/* Allocates zeroed features, for the caller to fill, once the sizes and terms are set. */
void rn_mcmc_regression_begin(rn_mcmc_regression *regression, rn_arena *arena);
/* Makes the Gram matrix of the filled features. */
int rn_mcmc_regression_end(rn_job *job, rn_mcmc_regression *regression);

/* The three functions of an rn_mcmc_score. */
const void *rn_mcmc_regression_family(const rn_mcmc_regression *regression,
                                      const rn_mcmc_response *response, rn_arena *arena);
void *rn_mcmc_regression_scratch(const rn_mcmc_regression *regression, rn_arena *arena);
double rn_mcmc_regression_evaluate(const void *opened, void *room, const rn_mcmc_set *parents,
                                   float *gains);

/* For each candidate, the covariance of its first term with the target, given the parents. Valid
 * until the scratch is used again. */
const double *rn_mcmc_regression_effects(const void *opened, void *room,
                                         const rn_mcmc_set *parents);

#endif
