/* Small statistics that several nodes need. */
#ifndef RN_NUMERICS_STATISTICS_H
#define RN_NUMERICS_STATISTICS_H

#include <stddef.h>

/* For qsort, rising. No NaN. */
int rn_compare_doubles(const void *a, const void *b);
/* Interpolates between order statistics, in linear time. Reorders the values, which hold no NaN.
 * NaN if there are none. */
double rn_quantile(double *values, size_t count, double share);
/* The places of the values, largest first. Ties keep their order; NaN is last. */
void rn_order_falling(const double *values, size_t count, size_t *order);
/* Safe from several threads, unlike lgamma. */
double rn_log_gamma(double x);
/* P(Z > z) for a standard normal Z. */
double rn_normal_tail(double z);
double rn_logistic(double log_odds);

#endif
