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

typedef struct rn_lanes {
    _Alignas(64) float at[RN_LANES];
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

/* One band of out[column] = sum over some rows, at least one, of matrix[row][column] in[row]. Eight
 * sums at once keep the multipliers busy, and have names so that they stay in registers. */
RN_INLINE void rn_lag_multiply_band(const float *band, size_t first, size_t last,
                                    const rn_lanes *restrict in, rn_lanes *restrict out)
{
#pragma omp simd
    for (size_t i = 0; i < RN_LANES; i++) {
        float s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
        size_t row = first;
        do {
            const float *m = band + row * RN_LAGS;
            float x = in[row].at[i];
            s0 += m[0] * x, s1 += m[1] * x, s2 += m[2] * x, s3 += m[3] * x;
            s4 += m[4] * x, s5 += m[5] * x, s6 += m[6] * x, s7 += m[7] * x;
        } while (++row != last);
        out[0].at[i] = s0, out[1].at[i] = s1, out[2].at[i] = s2, out[3].at[i] = s3;
        out[4].at[i] = s4, out[5].at[i] = s5, out[6].at[i] = s6, out[7].at[i] = s7;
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
