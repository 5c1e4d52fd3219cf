/* The arithmetic that batch and online scaling share. */
#ifndef RN_SCALING_TRANSFORM_H
#define RN_SCALING_TRANSFORM_H

#include "study/series.h"

#define RN_COUNT_PSEUDOCOUNT 1.0

/* log2(value / depth + pseudocount), in place. Negative values count as 0, and what has no finite
 * log is missing. */
void rn_scaling_log(double *values, size_t count, double depth, double pseudocount);

/* The most common value / reference, over every step-th gene whose reference is positive. Where
 * many are 0 or there are few, the ratio of the sums. NaN if no gene has both. `room` holds count /
 * step + 1 numbers. */
double rn_scaling_depth(const double *values, const double *reference, size_t count, size_t step,
                        double *room);

/* Whether samples of this kind are scaled for depth and composition. */
bool rn_scaling_needs_depth(rn_scale scale, bool absolute, size_t gene_count);

#endif
