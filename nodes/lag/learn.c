#include "nodes/lag/learn.h"

#include "nodes/lag/rates.h"
#include "numerics/statistics.h"

enum { SWEEPS = 6, WIDE_SWEEPS = 3, NEAR_RATES = 7, SHARE_STEPS = 6 };

/* The factors by which sharpness, all rates together, and the spread are moved. */
#define WIDE_STRIDE 1.8
#define NEAR_STRIDE 1.35
#define RATES_STRIDE 1.25
#define SPREAD_STRIDE 1.4
#define MOST_SHARE 0.9
#define MOST_SHARPNESS 400.0
#define LEAST_SHARPNESS 2.0

typedef struct learning {
    rn_lag_timing *timing;
    rn_lag_lesson lesson;
    rn_lag_rates *rates;
    rn_lanes *ratios; /* room for each rate's */
    bool fixed_factor;
} learning;

/* The place of the highest value, moved to the top of the parabola through its neighbours. */
static double find_peak(const double *values, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    if (best == 0 || best + 1 == count)
        return (double)best;
    double left = values[best] - values[best - 1], right = values[best] - values[best + 1];
    return (double)best + (left - right) / (2 * (left + right));
}

static int fit_rate(const learning *l, size_t series, bool wide)
{
    rn_lag_clock *clock = &l->timing->clocks[series];
    size_t count = wide ? RN_LAG_RATES : NEAR_RATES;
    double centred = round(rn_lag_place_of(clock->rate) - (NEAR_RATES - 1) / 2.0);
    size_t first = rn_min((size_t)fmax(centred, 0), RN_LAG_RATES - count);
    int status = rn_lag_rates_try(l->rates, &l->lesson, series, first, count, l->ratios);
    if (status != RN_OK)
        return status;
    double merits[RN_LAG_RATES];
    for (size_t r = 0; r < count; r++)
        merits[r] = rn_lag_rate_log_prior(rn_lag_rate_at((double)(first + r))) +
                    rn_lag_lesson_merit(&l->lesson, l->ratios + r * l->lesson.tile_count,
                                        clock->share, NULL);
    clock->rate = rn_lag_rate_at((double)first + find_peak(merits, count));
    rn_lag_delays_at(l->timing, clock->rate, &clock->delays);
    return RN_OK;
}

/* EM, under a prior that is worth one acting pair and two idle ones. */
RN_VECTORIZED static double fit_share(const rn_lag_lesson *lesson, const rn_lanes *ratios,
                                      double share)
{
    for (size_t step = 0; step < SHARE_STEPS; step++) {
        rn_lanes acting = {0}, all = {0};
        float odds = (float)((1 - share) / share);
        for (size_t tile = 0; tile < lesson->tile_count; tile++)
            RN_EACH_LANE (i) {
                float weight = lesson->weights[tile].at[i], ratio = ratios[tile].at[i];
                acting.at[i] += weight * ratio / (ratio + odds);
                all.at[i] += weight;
            }
        double count = 1, total = 3;
        for (size_t i = 0; i < RN_LANES; i++) {
            count += acting.at[i];
            total += all.at[i];
        }
        share = fmin(count / total, MOST_SHARE);
    }
    return share;
}

static bool fits_a_float(const rn_lag_response *response)
{
    return response->offset + response->slope - response->penalty <= RN_LAG_MOST_POWER * M_LN2;
}

/* Tries a sharper and a blunter response, each with its own best share. */
static int fit_response(const learning *l, size_t series, double stride)
{
    rn_lag_clock *clock = &l->timing->clocks[series];
    const double tried[] = {clock->sharpness, fmax(clock->sharpness / stride, LEAST_SHARPNESS),
                            fmin(clock->sharpness * stride, MOST_SHARPNESS)};
    rn_lag_response responses[RN_COUNT(tried)];
    rn_lag_trial trials[RN_COUNT(tried)];
    for (size_t t = 0; t < RN_COUNT(tried); t++) {
        responses[t] = rn_lag_response_at(l->timing, series, tried[t]);
        trials[t] = (rn_lag_trial){&responses[t], &clock->delays};
    }
    int status = rn_lag_lesson_try(&l->lesson, series, trials, RN_COUNT(tried), l->ratios);
    double best = -INFINITY, start = clock->share;
    for (size_t t = 0; status == RN_OK && t < RN_COUNT(tried); t++) {
        const rn_lanes *ratios = l->ratios + t * l->lesson.tile_count;
        double share = fit_share(&l->lesson, ratios, start);
        double merit = rn_lag_lesson_merit(&l->lesson, ratios, share, NULL) + log(share) +
                       2 * log(1 - share) -
                       pow(log(tried[t] / rn_lag_usual_sharpness(l->timing, series)), 2);
        if (merit > best && (tried[t] <= tried[0] || fits_a_float(&responses[t]))) {
            best = merit;
            clock->share = share;
            clock->sharpness = tried[t];
            clock->response = responses[t];
        }
    }
    return status;
}

static int stretch_all(const learning *l, double rates, double spread, double *merit)
{
    rn_lag_timing *timing = l->timing;
    size_t count = timing->shapes->series_count;
    double prior = 0;
    timing->spread *= spread;
    for (size_t s = 0; s < count; s++) {
        rn_lag_clock *clock = &timing->clocks[s];
        clock->rate *= rates;
        prior += rn_lag_rate_log_prior(clock->rate);
        rn_lag_delays_at(timing, clock->rate, &clock->delays);
    }
    int status = rn_lag_lesson_absorb(&l->lesson, 0, count, merit);
    *merit += prior;
    return status;
}

/* The rates hold each other in place, so their common scale needs moves of its own. Goes on in
 * one direction while that pays, or else tries the other. */
static int climb_together(const learning *l, double rates, double spread)
{
    enum { MOST_MOVES = 3 };
    double best, merit;
    int status = stretch_all(l, 1, 1, &best);
    for (size_t move = 0; status == RN_OK && move < MOST_MOVES; move++) {
        status = stretch_all(l, rates, spread, &merit);
        if (status == RN_OK && merit <= best) {
            rates = 1 / rates;
            spread = 1 / spread;
            if (move > 0)
                return stretch_all(l, rates, spread, &merit);
            status = stretch_all(l, rates, spread, &merit);
        } else {
            best = merit;
        }
    }
    return status;
}

/* The first sweep takes the series in one by one, the most detailed first, so that each starts
 * from the lags that the better ones have settled. */
static int sweep(const learning *l, const size_t *order, size_t number)
{
    int status = RN_OK;
    rn_lag_rates_fill(l->timing, l->rates);
    for (size_t i = 0; status == RN_OK && i < l->timing->shapes->series_count; i++) {
        size_t series = order[i];
        double merit;
        if (!l->fixed_factor)
            status = fit_rate(l, series, number < WIDE_SWEEPS);
        if (status == RN_OK)
            status = fit_response(l, series, number < WIDE_SWEEPS ? WIDE_STRIDE : NEAR_STRIDE);
        if (status == RN_OK)
            status = rn_lag_lesson_absorb(&l->lesson, series, series + 1, &merit);
    }
    if (status == RN_OK && number + 2 < SWEEPS)
        status = climb_together(l, RATES_STRIDE, 1);
    if (status == RN_OK && number >= WIDE_SWEEPS - 1 && number + 2 < SWEEPS)
        status = climb_together(l, 1, 1 / SPREAD_STRIDE);
    return status;
}

int rn_lag_learn(rn_job *job, const rn_lag_pair *pairs, size_t count, bool fixed_factor,
                 rn_lag_timing *timing)
{
    size_t series_count = timing->shapes->series_count;
    rn_arena arena = {0};
    learning l = {
        .timing = timing,
        .rates = RN_NEW(&arena, rn_lag_rates, 1),
        .ratios = RN_NEW(&arena, rn_lanes, (RN_LAG_RATES * rn_blocks(count, RN_LANES))),
        .fixed_factor = fixed_factor,
    };
    double *freedoms = RN_NEW(&arena, double, series_count);
    size_t *order = RN_NEW(&arena, size_t, series_count);
    int status = rn_lag_lesson_begin(job, timing, pairs, count, &arena, &l.lesson);
    for (size_t s = 0; status == RN_OK && s < series_count; s++)
        freedoms[s] = timing->shapes->series[s].curves->freedom;
    if (status == RN_OK)
        rn_order_falling(freedoms, series_count, order);
    for (size_t number = 0; status == RN_OK && number < SWEEPS; number++) {
        status = sweep(&l, order, number);
        rn_job_progress(job, "learning timescales", number + 1, SWEEPS);
    }
    rn_arena_free(&arena);
    return status;
}
