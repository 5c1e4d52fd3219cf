/* The steps of the exact sums that learning and scoring share. */
#ifndef RN_LAG_SHEETS_H
#define RN_LAG_SHEETS_H

#include "nodes/lag/timing.h"

/* A number for each sign and lag, or each sign and canonical lag. */
typedef struct rn_lag_sheet {
    rn_lanes of[RN_SIGNS][RN_LAGS];
} rn_lag_sheet;

/* Keeps a perfect correlation from narrowing a peak to nothing. */
#define RN_LAG_LEAST_RESIDUE 0.02f
/* A power of 1/2 would keep a peak's area, but chance matches are as narrow as true ones. */
#define RN_LAG_LIFT 0.3f

/* Turns a response's log ratios into ratios that fall more steeply around each sign's highest. A
 * regression with correlation r there has a log-likelihood of slope freedom r / (1 - r^2), which
 * is added to the response's. The narrower peak is raised. */
RN_INLINE void rn_lag_focus(rn_lag_sheet *sheet, const rn_lag_response *response)
{
    float focus = response->focus, offset = response->offset, scale = 1 / response->slope;
    rn_lanes bases[RN_SIGNS], steepness[RN_SIGNS];
    /* Both signs' chains of steps are begun before either is needed. */
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        RN_EACH_LANE (i) {
            const rn_lanes *rows = sheet->of[sign];
            float even = rows[0].at[i], odd = rows[1].at[i];
#pragma GCC unroll 12
            for (size_t l = 2; l < RN_LAGS; l += 2) {
                even = rows[l].at[i] > even ? rows[l].at[i] : even;
                odd = rows[l + 1].at[i] > odd ? rows[l + 1].at[i] : odd;
            }
            float top = even > odd ? even : odd, r = (top - offset) * scale;
            r = r < 0 ? 0 : r;
            r = r > 1 ? 1 : r;
            float steep = 1 + focus * r / (1 + RN_LAG_LEAST_RESIDUE - r * r);
            bases[sign].at[i] = RN_LAG_LIFT * rn_lag_log(steep) + (1 - steep) * top;
            steepness[sign].at[i] = steep;
        }
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        RN_EACH_LANE (i)
#pragma GCC unroll 24
            for (size_t l = 0; l < RN_LAGS; l++)
                sheet->of[sign][l].at[i] = rn_lag_exp(
                    bases[sign].at[i] + steepness[sign].at[i] * sheet->of[sign][l].at[i]);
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
