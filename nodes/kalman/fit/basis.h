/* W as one series sees it, and its modes: mixtures of processes, each with a small filter of its
 * own. No genes x genes matrix is ever formed.
 *
 * With S the prior scale of each process, the genes measure the eigenvectors of S W'W S
 * independently, so in these modes the small filters are the whole filter. But eigenvectors cost
 * the cube of the sets. In a large collection each process is its own mode instead: solver.h then
 * iterates for what the modes share, and probes.h measures what that does to the variances. */
#ifndef RN_KALMAN_BASIS_H
#define RN_KALMAN_BASIS_H

#include "nodes/kalman/weights.h"
#include "numerics/sparse.h"

enum { RN_KALMAN_MOST_ROTATED = 400 };

/* For one thread at a time. Matrices of values have a row for each time. */
typedef struct rn_kalman_basis {
    size_t count;
    rn_sparse matrix;     /* genes x sets, without the absent genes' links */
    double *sizes, *sums; /* of each set's squared weights, and of its weights */
    double linked_genes;  /* how many are present and in a set */
    /* Of each gene's noise: 1 in a set, 0 if it is absent, and in between if it is in no set. */
    double *precisions, total_precision;
    /* With an offset for each sample, W is centred: these are 1 / total_precision and each set's
     * mean weight. Without one they are 0. */
    double share, *centre;
    double *scales;
    double *loading; /* how strongly the genes measure each mode; rising, if it is rotated */
    double *modes;   /* a row for each: what one unit adds to each process. NULL unless rotated */
    double *room;
} rn_kalman_basis;

/* With scales of 1, no offset, and each process its own mode. NULL is all genes present. */
int rn_kalman_basis_new(const rn_kalman_weights *weights, const bool *present, rn_arena *arena,
                        rn_kalman_basis *basis);
/* `outside` is the precision of a gene in no set, or 0 for no offset. NULL scales stay 1. */
void rn_kalman_basis_shape(rn_kalman_basis *basis, const double *scales, double outside);
/* Turns the modes into the eigenvectors, unless there are more than RN_KALMAN_MOST_ROTATED. */
int rn_kalman_basis_rotate(rn_kalman_basis *basis, rn_arena *arena);

/* From rows of W' values, centred, to rows of the filter's z. */
void rn_kalman_to_modes(const rn_kalman_basis *basis, const double *totals, size_t rows, double *z);
/* From rows of the modes' amounts to rows of the processes' levels. */
void rn_kalman_from_modes(const rn_kalman_basis *basis, const double *amounts, size_t rows,
                          double *levels);
/* z, and the mean that an offset would take, for rows of values without NaN. `totals` is room of
 * z's size. */
void rn_kalman_observe(const rn_kalman_basis *basis, const double *values, size_t rows,
                       double *totals, double *z, double *means);
/* values += scale (W levels + offset), for each row. */
void rn_kalman_add_fitted(const rn_kalman_basis *basis, double scale, const double *levels,
                          const double *offsets, size_t rows, double *values);

static inline bool rn_kalman_is_linked(const rn_kalman_basis *basis, size_t gene)
{
    return basis->matrix.start[gene + 1] > basis->matrix.start[gene];
}

#endif
