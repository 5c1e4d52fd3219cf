#include "nodes/spline/smoother.h"

#include "numerics/vectorize.h"

/* Determinants are multiplied up, and their logarithm taken once in so many steps. */
enum { STEPS_PER_LOG = 8 };

/* The covariance that the process gains over a step, as seen from the step's start. */
typedef struct drift {
    double step, level_level, level_slope, slope_slope;
} drift;

RN_INLINE drift drift_over(double step, double roughness)
{
    double gain = roughness * step;
    return (drift){step, gain * step * step / 3, -gain * step / 2, gain};
}

/* With precision J and drift Q, the precision becomes inverse(I + J Q) J, and then moves on. */
RN_INLINE void advance(rn_spline_state *s, drift q, double *squares, double *determinant)
{
#pragma omp simd
    for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
        double a = s->level_level[g], b = s->level_slope[g], c = s->slope_slope[g];
        double x = s->level[g], y = s->slope[g];
        double m00 = 1 + a * q.level_level + b * q.level_slope;
        double m01 = a * q.level_slope + b * q.slope_slope;
        double m10 = b * q.level_level + c * q.level_slope;
        double m11 = 1 + b * q.level_slope + c * q.slope_slope;
        double det = m00 * m11 - m01 * m10, scale = 1 / det;
        double a1 = (m11 * a - m01 * b) * scale, b1 = (m11 * b - m01 * c) * scale;
        double c1 = (m00 * c - m10 * b) * scale;
        double x1 = (m11 * x - m01 * y) * scale, y1 = (m00 * y - m10 * x) * scale;
        squares[g] -= x1 * (q.level_level * x + q.level_slope * y) +
                      y1 * (q.level_slope * x + q.slope_slope * y);
        determinant[g] *= det;
        s->level_level[g] = a1;
        s->level_slope[g] = b1 - q.step * a1;
        s->slope_slope[g] = c1 - q.step * (2 * b1 - q.step * a1);
        s->level[g] = x1;
        s->slope[g] = y1 - q.step * x1;
    }
}

RN_INLINE void take_logs(double *determinant, double *log_determinant)
{
#pragma omp simd
    for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
        log_determinant[g] += log(determinant[g]);
        determinant[g] = 1;
    }
}

RN_VECTORIZED static void filter(const rn_spline_block *block, double roughness,
                                 rn_spline_state *states, double *squares, double *log_determinant)
{
    rn_spline_state s = {0};
    rn_spline_row determinant;
    for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
        squares[g] = log_determinant[g] = 0;
        determinant[g] = 1;
    }
    for (size_t t = 0; t < block->time_count; t++) {
        if (t > 0)
            advance(&s, drift_over(block->times[t] - block->times[t - 1], roughness), squares,
                    determinant);
        const double *values = block->values[t], *weights = block->weights[t];
#pragma omp simd
        for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
            s.level_level[g] += weights[g];
            s.level[g] += weights[g] * values[g];
            squares[g] += weights[g] * values[g] * values[g];
        }
        if (states)
            states[t] = s;
        if ((t + 1) % STEPS_PER_LOG == 0)
            take_logs(determinant, log_determinant);
    }
#pragma omp simd
    for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
        double a = s.level_level[g], b = s.level_slope[g], c = s.slope_slope[g];
        double x = s.level[g], y = s.slope[g], det = a * c - b * b;
        squares[g] -= (c * x * x - 2 * b * x * y + a * y * y) / det;
        determinant[g] *= det;
    }
    take_logs(determinant, log_determinant);
}

void rn_spline_filter(const rn_spline_block *block, double roughness, rn_spline_state *states,
                      rn_spline_row squares, rn_spline_row log_determinant)
{
    filter(block, roughness, states, squares, log_determinant);
}

/* Solves (I + Q J) mean = the next mean, moved back + Q (J times the filtered mean). */
RN_VECTORIZED static void step_back(rn_spline_state *s, const rn_spline_state *next, drift q)
{
#pragma omp simd
    for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
        double a = s->level_level[g], b = s->level_slope[g], c = s->slope_slope[g];
        double m00 = 1 + q.level_level * a + q.level_slope * b;
        double m01 = q.level_level * b + q.level_slope * c;
        double m10 = q.level_slope * a + q.slope_slope * b;
        double m11 = 1 + q.level_slope * b + q.slope_slope * c;
        double x = next->level[g] - q.step * next->slope[g] + q.level_level * s->level[g] +
                   q.level_slope * s->slope[g];
        double y = next->slope[g] + q.level_slope * s->level[g] + q.slope_slope * s->slope[g];
        double scale = 1 / (m00 * m11 - m01 * m10);
        s->level[g] = (m11 * x - m01 * y) * scale;
        s->slope[g] = (m00 * y - m10 * x) * scale;
    }
}

void rn_spline_smooth(const rn_spline_block *block, double roughness, rn_spline_state *states)
{
    rn_spline_state *last = &states[block->time_count - 1];
    for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
        double a = last->level_level[g], b = last->level_slope[g], c = last->slope_slope[g];
        double x = last->level[g], y = last->slope[g], scale = 1 / (a * c - b * b);
        last->level[g] = (c * x - b * y) * scale;
        last->slope[g] = (a * y - b * x) * scale;
    }
    for (size_t t = block->time_count - 1; t > 0; t--)
        step_back(&states[t - 1], &states[t],
                  drift_over(block->times[t] - block->times[t - 1], roughness));
}
