/* Cubic smoothing splines for a block of genes, in time linear in the number of samples.
 *
 * The spline that minimises  sum weight (value - f)^2 + integral f''^2 / roughness  is the
 * posterior mean of an integrated Wiener process (Wahba's equivalence). An information filter on
 * (level, slope) needs no starting value, takes a gap as weight 0, and stays exact when two times
 * nearly coincide. */
#ifndef RN_SPLINE_SMOOTHER_H
#define RN_SPLINE_SMOOTHER_H

#include <stddef.h>

enum { RN_SPLINE_GENES = 64 };

typedef double rn_spline_row[RN_SPLINE_GENES];

/* What the values so far say of a level and a slope: a precision matrix, and that times the mean.
 */
typedef struct rn_spline_state {
    rn_spline_row level_level, level_slope, slope_slope, level, slope;
} rn_spline_state;

/* A row for each time. Every gene has weight at two times or more. */
typedef struct rn_spline_block {
    size_t time_count;
    const double *times;
    rn_spline_row *values, *weights;
} rn_spline_block;

/* Gives each gene's least penalised sum of squares, and the log determinant that goes with it in
 * the restricted likelihood. Roughness 0 fits lines. `states` has room for each time, or is NULL.
 */
void rn_spline_filter(const rn_spline_block *block, double roughness, rn_spline_state *states,
                      rn_spline_row squares, rn_spline_row log_determinant);
/* Turns the filter's states into the splines' levels and slopes, in their last two rows. */
void rn_spline_smooth(const rn_spline_block *block, double roughness, rn_spline_state *states);

#endif
