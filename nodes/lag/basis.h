/* The few shapes in which the curves of one series differ: their principal components. */
#ifndef RN_LAG_BASIS_H
#define RN_LAG_BASIS_H

#include "nodes/lag/shapes.h"

enum { RN_LAG_MOST_POINTS = 128 };

typedef struct rn_lag_basis {
    size_t points, rank;
    double size; /* the standard deviation of a typical curve */
    /* At the middles of `points` equal stretches. Each has mean 0 and mean square 1. */
    double shapes[RN_LAG_MOST_SHAPES][RN_LAG_MOST_POINTS];
} rn_lag_basis;

int rn_lag_basis_find(const rn_curves *curves, rn_lag_basis *basis);
/* The shapes' weights in the curves of `count` genes, [gene * rank + shape], in units of the
 * basis' size. `room` holds points * count numbers. A gene without a curve gets zeros. */
void rn_lag_basis_weigh(const rn_lag_basis *basis, const rn_curves *curves, size_t first,
                        size_t count, double *room, double *weights);
/* Fills the tables of rn_lag_series. */
void rn_lag_basis_products(const rn_lag_basis *basis, const rn_lag_shapes *shapes,
                           rn_lag_series *series);

#endif
