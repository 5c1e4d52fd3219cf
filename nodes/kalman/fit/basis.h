/* The modes of W: mixtures of processes that the genes measure independently. With S the prior
 * scale of each process, they are the eigenvectors of S W'W S, and in them the filter of n
 * processes falls apart into n small ones. No genes x genes matrix is ever formed. */
#ifndef RN_KALMAN_BASIS_H
#define RN_KALMAN_BASIS_H

#include "nodes/kalman/weights.h"

typedef struct rn_kalman_basis {
    size_t count;
    double genes,
        linked_genes; /* how many are present, by precision, and how many of those are in a set */
    double *gram, *sums; /* as from rn_kalman_gram */
    double outside;      /* the noise precision of a gene in no set, over that of a gene in one */
    /* With an offset for each sample, W is centred: these are 1 / genes and each set's mean weight
     * over all genes, counted by their precision. Without one they are 0. */
    double share, *centre;
    double *loading; /* the square roots of the eigenvalues, rising */
    double *modes;   /* a row for each mode: what one unit of it adds to each process */
    double *readout; /* the same, for the activity that is reported (see redundancy.h) */
} rn_kalman_basis;

/* W'W (sets x sets, zeroed by the caller) and W'1, over the present genes. NULL is all genes. */
void rn_kalman_gram(const rn_kalman_weights *weights, const bool *present, double *gram,
                    double *sums);

/* Factors W'W (n x n) in place. A slight ridge lets sets repeat one another, or have no gene. */
bool rn_kalman_factor_gram(double *gram, size_t n);

/* NULL scales are all 1. With `outside` 0 there is no offset. The readout starts as the modes. */
int rn_kalman_basis_new(const rn_kalman_weights *weights, const bool *present, const double *scales,
                        double outside, rn_arena *arena, rn_kalman_basis *basis);

/* The sum of a row of genes' values, each counted by its precision. */
double rn_kalman_counted_sum(const rn_kalman_weights *weights, const rn_kalman_basis *basis,
                             const double *values);

/* From rows of W' values, centred, to rows of the filter's z. */
void rn_kalman_to_modes(const rn_kalman_basis *basis, const double *totals, size_t rows, double *z);

#endif
