/* Sums over rows of genes' values in which NaN is missing. */
#ifndef RN_KALMAN_ROWS_H
#define RN_KALMAN_ROWS_H

#include <stddef.h>

typedef struct rn_kalman_spread {
    double count, mean, variance;
} rn_kalman_spread;

typedef struct rn_kalman_products {
    double count, aa, ab, bb;
} rn_kalman_products;

/* All 0 if every value is missing. */
rn_kalman_spread rn_kalman_spread_of(const double *values, size_t count);
/* About the mean square. Below RN_KALMAN_NO_ENERGY, a row is 0 but for rounding. */
static inline double rn_kalman_energy(rn_kalman_spread spread)
{
    return spread.variance + spread.mean * spread.mean;
}

#define RN_KALMAN_NO_ENERGY 1e-20

/* Over the genes that both rows have. */
rn_kalman_products rn_kalman_products_of(const double *a, const double *b, size_t count);
/* `to` may be `from`. */
void rn_kalman_zero_missing(const double *from, size_t count, double *to);
void rn_kalman_subtract(const double *a, const double *b, size_t count, double *difference);

#endif
