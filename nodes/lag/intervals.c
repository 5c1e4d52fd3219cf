#include "nodes/lag/learn.h"
#include "nodes/lag/rates.h"
#include "numerics/linear.h"
#include "numerics/random.h"

enum { GROUPS = 64, DRAWS = 48, FINE_STEPS = 8, FINE = (RN_LAG_RATES - 1) * FINE_STEPS };

typedef struct bootstrap {
    rn_lag_lesson lesson;
    rn_lag_rates rates;
    size_t group_count; /* regulators are dealt out into groups */
    size_t *groups;     /* of each pair */
    double weights[DRAWS][GROUPS];
    double merits[RN_LAG_RATES][GROUPS];
    rn_lanes *ratios, *each;
} bootstrap;

static void draw_weights(bootstrap *b, uint64_t seed)
{
    const rn_lag_pair *pairs = b->lesson.pairs;
    size_t regulator = 0;
    for (size_t p = 0; p < b->lesson.pair_count; p++) {
        regulator += p > 0 && pairs[p].regulator != pairs[p - 1].regulator;
        b->groups[p] = regulator % GROUPS;
    }
    b->group_count = rn_min(regulator + 1, GROUPS);
    rn_random random = rn_random_stream(seed, "timescale intervals", 0);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        double total = 0;
        for (size_t g = 0; g < b->group_count; g++)
            total += b->weights[draw][g] = -log(rn_random_uniform(&random));
        for (size_t g = 0; g < b->group_count; g++)
            b->weights[draw][g] *= (double)b->group_count / total;
    }
}

/* A peak may be narrower than the grid of rates, so the log posterior is interpolated by cubics. */
RN_VECTORIZED static void add_posterior(const double *logs, double *masses)
{
    double fine[FINE], top = -INFINITY, total = 0;
    for (size_t r = 0; r + 1 < RN_LAG_RATES; r++) {
        double rise = logs[r + 1] - logs[r];
        double leave = r > 0 ? (logs[r + 1] - logs[r - 1]) / 2 : rise;
        double arrive = r + 2 < RN_LAG_RATES ? (logs[r + 2] - logs[r]) / 2 : rise;
        for (size_t step = 0; step < FINE_STEPS; step++) {
            double u = ((double)step + 0.5) / FINE_STEPS, v = 1 - u;
            fine[r * FINE_STEPS + step] =
                logs[r] + rise * u * u * (3 - 2 * u) + u * v * (leave * v - arrive * u);
        }
    }
    for (size_t f = 0; f < FINE; f++)
        top = fine[f] > top ? fine[f] : top;
#pragma omp simd reduction(+ : total)
    for (size_t f = 0; f < FINE; f++) {
        fine[f] = exp(fine[f] - top > -50 ? fine[f] - top : -50);
        total += fine[f];
    }
    for (size_t f = 0; f < FINE; f++)
        masses[f] += fine[f] / (total * DRAWS);
}

static double rate_quantile(const double *masses, double share)
{
    size_t f = 0;
    for (; f + 1 < FINE && masses[f] < share; f++)
        share -= masses[f];
    return rn_lag_rate_at(((double)f + share / masses[f]) / FINE_STEPS);
}

static void bound_rate(bootstrap *b, rn_lag_clock *clock)
{
    memset(b->merits, 0, sizeof b->merits);
    double priors[RN_LAG_RATES], masses[FINE] = {0};
    for (size_t r = 0; r < RN_LAG_RATES; r++) {
        priors[r] = rn_lag_rate_log_prior(rn_lag_rate_at((double)r));
        rn_lag_lesson_merit(&b->lesson, b->ratios + r * b->lesson.tile_count, clock->share,
                            b->each);
        for (size_t p = 0; p < b->lesson.pair_count; p++)
            b->merits[r][b->groups[p]] += b->each[p / RN_LANES].at[p % RN_LANES];
    }
    for (size_t draw = 0; draw < DRAWS; draw++) {
        double logs[RN_LAG_RATES];
        for (size_t r = 0; r < RN_LAG_RATES; r++)
            logs[r] = priors[r] + rn_dot(b->weights[draw], b->merits[r], b->group_count);
        add_posterior(logs, masses);
    }
    clock->low = fmin(rate_quantile(masses, 0.025), clock->rate);
    clock->high = fmax(rate_quantile(masses, 0.975), clock->rate);
}

static int bound_rates(bootstrap *b, uint64_t seed, rn_lag_timing *timing)
{
    size_t count = timing->shapes->series_count;
    double merit;
    draw_weights(b, seed);
    rn_lag_rates_fill(timing, &b->rates);
    int status = rn_lag_lesson_absorb(&b->lesson, 0, count, &merit);
    for (size_t s = 0; status == RN_OK && s < count; s++) {
        status = rn_lag_rates_try(&b->rates, &b->lesson, s, 0, RN_LAG_RATES, b->ratios);
        if (status == RN_OK)
            bound_rate(b, &timing->clocks[s]);
    }
    return status;
}

int rn_lag_find_intervals(rn_job *job, const rn_lag_pair *pairs, size_t count, uint64_t seed,
                          rn_lag_timing *timing)
{
    rn_arena arena = {0};
    bootstrap *b = RN_NEW(&arena, bootstrap, 1);
    if (!b)
        return RN_ERROR_MEMORY;
    b->groups = RN_NEW(&arena, size_t, count);
    b->each = RN_NEW(&arena, rn_lanes, rn_blocks(count, RN_LANES));
    b->ratios = RN_NEW(&arena, rn_lanes, (RN_LAG_RATES * rn_blocks(count, RN_LANES)));
    int status = rn_lag_lesson_begin(job, timing, pairs, count, &arena, &b->lesson);
    if (status == RN_OK)
        status = bound_rates(b, seed, timing);
    rn_arena_free(&arena);
    return status;
}
