/* The rows of a Gaussian design: their gaps, and the weights that make their errors alike. */
#ifndef RN_MCMC_SCORE_ROWS_H
#define RN_MCMC_SCORE_ROWS_H

#include "nodes/mcmc/score/gaussian.h"

void rn_mcmc_lay_out_rows(rn_mcmc_design *design, bool acyclic, double *scratch);
void rn_mcmc_whiten(const rn_mcmc_design *design, double *column);
/* What a gene made in a step, if it decays as expected.  */
void rn_mcmc_fill_outcome(const rn_mcmc_design *design, const double *scores, double *column);
bool rn_mcmc_is_hidden(const rn_mcmc_design *design, const rn_mcmc_row *row);
/* Weights each series by the regulators' pooled noise in it. */
void rn_mcmc_weigh_series(rn_mcmc_design *design, const double *scores, size_t regulators,
                          double *column, double *sums);
/* Fills in each row's weight for one gene: 1 over its amplitude in the row's series. Without that,
 * two unrelated genes that move far in the same series would outweigh all other series. Returns the
 * log evidence that fitting the amplitudes costs, by Laplace's method. */
double rn_mcmc_weigh_amplitudes(const rn_mcmc_design *design, const double *scores,
                                double *weights);

#endif
