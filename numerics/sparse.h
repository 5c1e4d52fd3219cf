/* Products of a sparse matrix with many vectors at once. */
#ifndef RN_NUMERICS_SPARSE_H
#define RN_NUMERICS_SPARSE_H

#include <stddef.h>
#include <stdint.h>

/* Row r has the entries from start[r] up to start[r + 1]. */
typedef struct rn_sparse {
    size_t rows, columns;
    size_t *start;
    uint32_t *column;
    double *value;
} rn_sparse;

/* So many vectors cost little more than one. A product's `room` holds this many for each column. */
enum { RN_SPARSE_LANES = 16 };

/* y += scale A x, for `count` vectors that lie one after another. */
void rn_sparse_add_product(const rn_sparse *a, double scale, const double *x, size_t count,
                           double *y, double *room);
/* y = A' x, likewise. Where A's row is empty, x may be NaN. */
void rn_sparse_project(const rn_sparse *a, const double *x, size_t count, double *y, double *room);

#endif
