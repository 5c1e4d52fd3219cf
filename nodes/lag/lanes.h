/* The steps of the exact sums, for 16 pairs at a time: one in each lane of a vector. */
#ifndef RN_LAG_LANES_H
#define RN_LAG_LANES_H

#include <string.h>

#include "nodes/lag/timing.h"
#include "numerics/vectorize.h"

enum { RN_LANES = 16 };

typedef struct rn_lanes {
    _Alignas(64) float at[RN_LANES];
} rn_lanes;

/* A number for each sign and lag, or each sign and canonical lag. */
typedef struct rn_lag_sheet {
    rn_lanes of[RN_SIGNS][RN_LAGS];
} rn_lag_sheet;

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

/* Turns a response's log ratios into ratios, steeper by `focus` around each sign's highest. */
RN_INLINE void rn_lag_focus(rn_lag_sheet *sheet, float focus)
{
    /* A narrower peak is raised, to keep its area. */
    float lift = logf(focus) / 2;
    for (size_t sign = 0; sign < RN_SIGNS; sign++) {
        rn_lanes *rows = sheet->of[sign];
#pragma omp simd
        for (size_t i = 0; i < RN_LANES; i++) {
            float top = rows[0].at[i];
#pragma GCC unroll 24
            for (size_t l = 1; l < RN_LAGS; l++)
                top = rows[l].at[i] > top ? rows[l].at[i] : top;
            float base = lift + (1 - focus) * top;
#pragma GCC unroll 24
            for (size_t l = 0; l < RN_LAGS; l++)
                rows[l].at[i] = rn_lag_exp(base + focus * rows[l].at[i]);
        }
    }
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

/* For each sign and canonical lag, the mean of `ratios` over the lags that lie on the grid. */
RN_INLINE void rn_lag_average(const rn_lag_delays *delays, const rn_lag_sheet *ratios,
                              rn_lag_sheet *means)
{
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        for (size_t band = 0; band < RN_LAG_BANDS; band++)
            rn_lag_multiply_band((const float *)delays->cells + band * RN_LAG_BAND,
                                 delays->first[band], delays->last[band], ratios->of[sign],
                                 means->of[sign] + band * RN_LAG_BAND);
}

/* The likelihood ratio of a series, given a sign and canonical lag d, is idle + share * mean. */
RN_INLINE float rn_lag_idle(const rn_lag_clock *clock, size_t d)
{
    return 1 - (float)clock->share * (1 - clock->delays.beyond[d]);
}

#endif
