/* The values that a present gene lacks at a measured time. */
#ifndef RN_KALMAN_GAPS_H
#define RN_KALMAN_GAPS_H

#include "nodes/kalman/fit/basis.h"
#include "nodes/kalman/fit/filter.h"

/* The genes that have gaps form a panel, with a column for each and a row for each time. */
typedef struct rn_kalman_gaps {
    const rn_kalman_step *steps;
    size_t times, gene_count, width, count;
    uint32_t *genes;        /* of the columns */
    size_t *cells, *places; /* of the gaps, in the panel and among times x genes */
    /* Of the filter of a gene's residual: its variance before each value, and the precision of that
     * value's surprise, which is 0 without one. */
    double *variance, *precision;
    double *panel, *carried;
} rn_kalman_gaps;

/* In `values` (times x genes), NaN is missing. */
int rn_kalman_gaps_new(const rn_kalman_basis *basis, const rn_kalman_step *steps, size_t times,
                       const double *values, rn_arena *arena, rn_kalman_gaps *gaps);
/* Gives each gap in the residuals (times x genes, without NaN) what its gene's others let expect.
 */
void rn_kalman_gaps_fill(const rn_kalman_gaps *gaps, double *residuals);

#endif
