/* Arithmetic for 16 genes or pairs at a time: one in each lane of a vector. */
#ifndef RN_LAG_LANES_H
#define RN_LAG_LANES_H

#include <stdint.h>
#include <string.h>

#include "numerics/vectorize.h"

enum {
    RN_LANES = 16,
    RN_LAGS = 24, /* points on the grid of lags, and on that of canonical lags */
    RN_LAG_BAND = 8,
    RN_LAG_BANDS = RN_LAGS / RN_LAG_BAND,
};

/* Likelihood ratios are kept within these powers of 2, so that their products fit a float. */
enum { RN_LAG_LEAST_POWER = -43, RN_LAG_MOST_POWER = 58 };

typedef float rn_lag_row[RN_LAGS];

/* Each of these loops becomes operations on whole vectors. RN_EACH_LANE goes through `at`, and any
 * loop inside it must be unrolled. RN_EACH_SPAN may hold any loop, and goes through `span`: gcc
 * vectorises such a loop, while clang needs a vector type, which gcc would keep in memory on
 * narrower CPUs. */
#ifdef __clang__
typedef float rn_span __attribute__((vector_size(RN_LANES * sizeof(float))));
#define RN_LANEWISE _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#define RN_EACH_SPAN(i) for (size_t i = 0; (i) < 1; (i)++)
#else
typedef float rn_span;
#define RN_LANEWISE _Pragma("omp simd")
#define RN_EACH_SPAN RN_EACH_LANE
#endif
#define RN_EACH_LANE(i) RN_LANEWISE for (size_t i = 0; (i) < RN_LANES; (i)++)

typedef union rn_lanes {
    _Alignas(64) float at[RN_LANES];
    rn_span span[RN_LANES * sizeof(float) / sizeof(rn_span)];
} rn_lanes;

/* exp(x) to 1 part in 100,000, held within the powers of 2 that a ratio may have. |x| must be under
 * a million. A call to libmvec would cost more than all the rest of a screen. */
RN_INLINE float rn_lag_exp(float x)
{
    /* Adding this rounds to an integer, which lands in the low bits. */
    const float rounder = 0x1.8p23f;
    const int32_t rounder_bits = 0x4b400000;
    float rounded = x * 1.44269504f + rounder;
    float rest = x - (rounded - rounder) * 0.693147181f;
    float power =
        (((0.0414586f * rest + 0.1679090f) * rest + 0.5000436f) * rest + 0.9999634f) * rest +
        0.9999993f;
    int32_t exponent;
    uint32_t bits;
    memcpy(&exponent, &rounded, sizeof exponent);
    exponent =
        exponent > rounder_bits + RN_LAG_LEAST_POWER ? exponent : rounder_bits + RN_LAG_LEAST_POWER;
    exponent =
        exponent < rounder_bits + RN_LAG_MOST_POWER ? exponent : rounder_bits + RN_LAG_MOST_POWER;
    memcpy(&bits, &power, sizeof bits);
    bits += (uint32_t)exponent << 23;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* log(x) to within 0.00001, for a normal positive x. Not every compiler can call libmvec. */
RN_INLINE float rn_lag_log(float x)
{
    /* x is a power of 2 times a number near 1. */
    const int32_t root_of_half_bits = 0x3f3504f3;
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    int32_t exponent = (bits - root_of_half_bits) >> 23;
    bits -= exponent * (1 << 23);
    memcpy(&x, &bits, sizeof x);
    float z = (x - 1) / (x + 1), square = z * z;
    return (float)exponent * 0.693147181f + z * (2 + square * (0.6665562f + square * 0.4120199f));
}

/* One band of out[column] = sum over some rows, at least one, of matrix[row][column] in[row]. Eight
 * sums at once keep the multipliers busy, and have names so that they stay in registers. */
RN_INLINE void rn_lag_multiply_band(const float *band, size_t first, size_t last,
                                    const rn_lanes *restrict in, rn_lanes *restrict out)
{
    RN_EACH_SPAN (i) {
        rn_span s0 = {0}, s1 = {0}, s2 = {0}, s3 = {0}, s4 = {0}, s5 = {0}, s6 = {0}, s7 = {0};
        size_t row = first;
        do {
            const float *m = band + row * RN_LAGS;
            rn_span x = in[row].span[i];
            s0 += m[0] * x, s1 += m[1] * x, s2 += m[2] * x, s3 += m[3] * x;
            s4 += m[4] * x, s5 += m[5] * x, s6 += m[6] * x, s7 += m[7] * x;
        } while (++row != last);
        out[0].span[i] = s0, out[1].span[i] = s1, out[2].span[i] = s2, out[3].span[i] = s3;
        out[4].span[i] = s4, out[5].span[i] = s5, out[6].span[i] = s6, out[7].span[i] = s7;
    }
}

/* out[lag] = the sum over `count` rows, at least one, of matrix[row][lag] in[row]. */
RN_INLINE void rn_lag_multiply(const float *matrix, size_t count, const rn_lanes *restrict in,
                               rn_lanes *restrict out)
{
    for (size_t lag = 0; lag < RN_LAGS; lag += RN_LAG_BAND)
        rn_lag_multiply_band(matrix + lag, 0, count, in, out + lag);
}

#endif
