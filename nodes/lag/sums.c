#include "nodes/lag/sums.h"

#include "numerics/statistics.h"

enum { PEAK_WIDTH = 3 };

/* Keeps beliefs clear of the denormal numbers, which are slow. */
#define LEAST_BELIEF 1e-25f

RN_INLINE void find_ratios(const rn_lag_response *response, const rn_lag_view *view, size_t rank,
                           const rn_lanes *restrict record, rn_lag_sheet *restrict ratios)
{
    rn_lanes products[RN_LAGS];
    const rn_lanes *scales = record - RN_LAGS;
    rn_lag_multiply(view[RN_LAG_WEIGHTS].at, rank, record + RN_LAG_WEIGHTS, products);
    for (size_t l = 0; l < RN_LAGS; l++) {
        float offset = response->offset - response->penalty * view[RN_LAG_PRESENT].at[l];
        float slope = response->slope;
        RN_EACH_SPAN (i) {
            rn_span product = products[l].span[i] * scales[l].span[i];
            ratios->of[0][l].span[i] = offset + slope * product;
            ratios->of[1][l].span[i] = offset - slope * product;
        }
    }
    rn_lag_focus(ratios, response);
}

/* Multiplies the beliefs by one series' likelihood ratios, and divides them by their last total. */
RN_INLINE void update(const rn_lag_clock *clock, const rn_lanes *restrict present,
                      const rn_lag_sheet *restrict means, rn_lag_sheet *restrict beliefs,
                      rn_lanes *restrict total)
{
    float share = (float)clock->share;
    const float *beyond = clock->delays.beyond;
    RN_EACH_SPAN (i) {
        rn_span scale = 1 / total->span[i], acting = share * present->span[i] * scale;
        rn_span up_sum = {0}, down_sum = {0};
        for (size_t d = 0; d < RN_LAGS; d++) {
            rn_span idle = scale - acting + acting * beyond[d];
            rn_span up = beliefs->of[0][d].span[i] * (idle + acting * means->of[0][d].span[i]);
            rn_span down = beliefs->of[1][d].span[i] * (idle + acting * means->of[1][d].span[i]);
            up_sum += beliefs->of[0][d].span[i] = up + LEAST_BELIEF;
            down_sum += beliefs->of[1][d].span[i] = down + LEAST_BELIEF;
        }
        total->span[i] = up_sum + down_sum;
    }
}

/* Leaves beliefs in proportion to the posterior of the sign and the canonical lag. */
RN_VECTORIZED static void sum_series(const rn_lag_timing *timing, const rn_lag_view *regulator,
                                     const rn_lanes *tile, rn_lag_sheet *restrict beliefs,
                                     rn_lanes *restrict evidence)
{
    rn_lanes total;
    for (size_t i = 0; i < RN_LANES; i++) {
        total.at[i] = 1;
        evidence->at[i] = 0;
    }
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        for (size_t d = 0; d < RN_LAGS; d++)
            for (size_t i = 0; i < RN_LANES; i++)
                beliefs->of[sign][d].at[i] = timing->prior[sign][d];
    for (size_t s = 0; s < timing->shapes->series_count; s++) {
        const rn_lag_series *series = &timing->shapes->series[s];
        if (!rn_lag_in_view(regulator + series->offset))
            continue;
        const rn_lag_clock *clock = &timing->clocks[s];
        const rn_lanes *record = tile + rn_lag_tile_offset(timing->shapes, s);
        rn_lag_sheet ratios, means;
        find_ratios(&clock->response, regulator + series->offset, series->rank, record, &ratios);
        rn_lag_average(&clock->delays, &ratios, &means);
        update(clock, &record[RN_LAG_PRESENT], &means, beliefs, &total);
        RN_EACH_LANE (i)
            evidence->at[i] += rn_lag_log(total.at[i]);
    }
}

static double activation_odds(const rn_lag_sheet *beliefs, size_t lane)
{
    double totals[RN_SIGNS] = {0};
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        for (size_t d = 0; d < RN_LAGS; d++)
            totals[sign] += beliefs->of[sign][d].at[lane];
    return log(totals[0] / totals[1]);
}

void rn_lag_weigh(const rn_lag_timing *timing, const rn_lag_view *regulator, const rn_lanes *tile,
                  rn_lanes *evidence, double *activation)
{
    rn_lag_sheet beliefs;
    sum_series(timing, regulator, tile, &beliefs, evidence);
    if (activation)
        *activation = activation_odds(&beliefs, 0);
}

/* Each point of the grid stands for the stretch around it. */
static double quantile(const double *masses, double total, double share)
{
    double below = 0;
    size_t d = 0;
    for (; d + 1 < RN_LAGS && below + masses[d] < share * total; d++)
        below += masses[d];
    return fmax((double)d - 0.5 + (share * total - below) / masses[d], 0);
}

/* The mean of the places around the highest peak: a periodic curve gives several, and their mean
 * would fit nothing. `places` may be NULL for 0, 1, 2 and so on. */
static double peak_mean(const double *masses, const double *places)
{
    size_t peak = 0;
    for (size_t i = 1; i < RN_LAGS; i++)
        peak = masses[i] > masses[peak] ? i : peak;
    double near = 0, moment = 0;
    for (size_t i = peak > PEAK_WIDTH ? peak - PEAK_WIDTH : 0;
         i <= peak + PEAK_WIDTH && i < RN_LAGS; i++) {
        near += masses[i];
        moment += masses[i] * (places ? places[i] : (double)i);
    }
    return moment / near;
}

static void summarise(const rn_lag_sheet *beliefs, size_t lane, rn_lag_finding *finding)
{
    double odds = finding->sign_lean + (1 - finding->sign_doubt) * activation_odds(beliefs, lane);
    double masses[RN_LAGS], total = 0;
    for (size_t d = 0; d < RN_LAGS; d++)
        total += masses[d] = beliefs->of[odds < 0][d].at[lane];
    finding->sign = odds < 0 ? -1 : 1;
    finding->sign_probability = rn_logistic(fabs(odds));
    finding->steps = peak_mean(masses, NULL);
    finding->low = fmin(quantile(masses, total, 0.025), finding->steps);
    finding->high = fmax(quantile(masses, total, 0.975), finding->steps);
}

/* Gives the probability of acting in one series, and for each sign and lag a number in proportion
 * to the probability of acting so. */
RN_VECTORIZED static void explain_series(const rn_lag_timing *timing, size_t s,
                                         const rn_lag_view *view, const rn_lanes *record,
                                         const rn_lag_sheet *beliefs, rn_lanes *restrict confidence,
                                         rn_lag_sheet *restrict lags)
{
    const rn_lag_clock *clock = &timing->clocks[s];
    rn_lag_sheet ratios, means, weights;
    find_ratios(&clock->response, view, timing->shapes->series[s].rank, record, &ratios);
    rn_lag_average(&clock->delays, &ratios, &means);
    rn_lanes total = {0}, acting = {0};
    float share = (float)clock->share;
    rn_lag_row turned[RN_LAGS];
    for (size_t d = 0; d < RN_LAGS; d++) {
        float idle = rn_lag_idle(clock, d), beyond = clock->delays.beyond[d];
        for (size_t l = 0; l < RN_LAGS; l++)
            turned[d][l] = clock->delays.cells[l][d];
        for (size_t sign = 0; sign < RN_SIGNS; sign++)
            RN_EACH_LANE (i) {
                float belief = beliefs->of[sign][d].at[i], mean = means.of[sign][d].at[i];
                weights.of[sign][d].at[i] = belief * share / (idle + share * mean);
                total.at[i] += belief;
                acting.at[i] += weights.of[sign][d].at[i] * (mean + beyond);
            }
    }
    for (size_t i = 0; i < RN_LANES; i++)
        confidence->at[i] = fminf(acting.at[i] / total.at[i], 1);
    for (size_t sign = 0; sign < RN_SIGNS; sign++) {
        rn_lag_multiply((const float *)turned, RN_LAGS, weights.of[sign], lags->of[sign]);
        for (size_t l = 0; l < RN_LAGS; l++)
            RN_EACH_LANE (i)
                lags->of[sign][l].at[i] *= ratios.of[sign][l].at[i];
    }
}

/* Past the grid, the curves have nothing to add to the expected lag. */
static float series_lag(const rn_lag_timing *timing, size_t s, const rn_lag_sheet *lags,
                        size_t lane, const rn_lag_finding *finding)
{
    double masses[RN_LAGS], expected = timing->clocks[s].rate * finding->steps;
    for (size_t l = 0; l < RN_LAGS; l++)
        masses[l] = lags->of[finding->sign < 0][l].at[lane];
    double lag = peak_mean(masses, timing->shapes->places);
    return (float)(expected > 1 || isnan(lag) ? expected : lag);
}

void rn_lag_explain(const rn_lag_timing *timing, const rn_lag_view *regulator, const rn_lanes *tile,
                    size_t count, rn_lag_finding *findings)
{
    const rn_lag_shapes *shapes = timing->shapes;
    rn_lag_sheet beliefs, lags;
    rn_lanes evidence, confidence;
    sum_series(timing, regulator, tile, &beliefs, &evidence);
    for (size_t i = 0; i < count; i++) {
        findings[i].log_bayes_factor = evidence.at[i];
        summarise(&beliefs, i, &findings[i]);
    }
    for (size_t s = 0; s < shapes->series_count; s++) {
        const rn_lanes *record = tile + rn_lag_tile_offset(shapes, s);
        const rn_lag_view *view = regulator + shapes->series[s].offset;
        if (rn_lag_in_view(view))
            explain_series(timing, s, view, record, &beliefs, &confidence, &lags);
        for (size_t i = 0; i < count; i++) {
            bool present = rn_lag_in_view(view) && record[RN_LAG_PRESENT].at[i] > 0;
            findings[i].confidences[s] = present ? confidence.at[i] : NAN;
            findings[i].lags[s] = present ? series_lag(timing, s, &lags, i, &findings[i]) : NAN;
        }
    }
}
