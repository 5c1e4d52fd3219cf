/* The rates that are tried for a series: a geometric grid around the usual one. */
#ifndef RN_LAG_RATES_H
#define RN_LAG_RATES_H

#include "nodes/lag/lesson.h"

enum { RN_LAG_RATES = 64, RN_LAG_RATES_BELOW = 38, RN_LAG_RATES_PER_DOUBLING = 8 };

typedef struct rn_lag_rates {
    rn_lag_delays delays[RN_LAG_RATES];
} rn_lag_rates;

static inline double rn_lag_rate_at(double place)
{
    return RN_LAG_USUAL_RATE * exp2((place - RN_LAG_RATES_BELOW) / RN_LAG_RATES_PER_DOUBLING);
}

static inline double rn_lag_place_of(double rate)
{
    return RN_LAG_RATES_BELOW + RN_LAG_RATES_PER_DOUBLING * log2(rate / RN_LAG_USUAL_RATE);
}

/* People choose a series' length to suit its pace, to within a factor of about e. */
static inline double rn_lag_rate_log_prior(double rate)
{
    return -0.5 * pow(log(rate / RN_LAG_USUAL_RATE), 2);
}

static inline void rn_lag_rates_fill(const rn_lag_timing *timing, rn_lag_rates *rates)
{
    for (size_t r = 0; r < RN_LAG_RATES; r++)
        rn_lag_delays_at(timing, rn_lag_rate_at((double)r), &rates->delays[r]);
}

/* As rn_lag_lesson_try, for `count` rates from `first` on. */
static inline int rn_lag_rates_try(const rn_lag_rates *rates, const rn_lag_lesson *lesson,
                                   size_t series, size_t first, size_t count, rn_lanes *ratios)
{
    rn_lag_trial trials[RN_LAG_RATES];
    for (size_t r = 0; r < count; r++)
        trials[r] =
            (rn_lag_trial){&lesson->timing->clocks[series].response, &rates->delays[first + r]};
    return rn_lag_lesson_try(lesson, series, trials, count, ratios);
}

#endif
