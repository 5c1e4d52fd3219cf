/* Sorting, selecting and grouping. None of these allocates. */
#ifndef RN_NUMERICS_ORDER_H
#define RN_NUMERICS_ORDER_H

#include <stddef.h>
#include <stdint.h>

/* Rising, and several times faster than qsort. No NaN. */
void rn_sort_doubles(double *values, size_t count);
/* Interpolates between order statistics, in linear time. Reorders the values, which hold no NaN.
 * NaN if there are none. */
double rn_quantile(double *values, size_t count, double share);
/* The places of the values, largest first. Ties keep their order; NaN is last. */
void rn_order_falling(const double *values, size_t count, size_t *order);
/* The places of the texts, in the order of strcmp. Ties keep their order. */
void rn_order_texts(const char *const *texts, size_t count, size_t *order);

/* A counting sort. The places of the keys that equal k are, rising, places[starts[k]] up to
 * places[starts[k + 1] - 1]. Keys are below key_count, and `starts` has room for one more. */
void rn_group(const uint32_t *keys, size_t count, size_t key_count, uint32_t *starts,
              uint32_t *places);

#endif
