#include "nodes/lag/gibbs.h"

enum { LEARNING_ROUNDS = 40, NEW_PAIR_ROUNDS = 6, SWEEPS = 16, LAST_SWEEPS = 128, BURN_IN = 4 };
enum { PAIRS_PER_BLOCK = 16, ASCENT_STEPS = 4 };

#define LEAST_JITTER 0.5
#define LEAST_VARIANCE 0.02

static double squared_error(const rn_lag_match *match, int sign, size_t lag)
{
    return fmax(1 + match->energy[lag] - 2 * (float)sign * match->product[lag], 0);
}

/* For each lag: its prior times its likelihood ratio, given that the pair acts. */
RN_VECTORIZED static void weigh_lags(const rn_lag_timing *timing, const rn_lag_response *response,
                                     const rn_lag_match *match, int sign, double expected,
                                     float *restrict weights)
{
    float mean = (float)fmin(expected, 4) * (RN_LAGS - 1),
          precision = 1 / (float)pow(timing->jitter, 2);
    float nearest = mean > RN_LAGS - 1 ? mean - (RN_LAGS - 1) : 0, total = 0;
#pragma omp simd reduction(+ : total)
    for (int l = 0; l < RN_LAGS; l++) {
        float gap = (float)l - mean;
        float prior = rn_lag_exp(-0.5f * precision * (gap * gap - nearest * nearest));
        total += prior;
        weights[l] = prior * rn_lag_exp(response->offset - response->penalty * match->energy[l] +
                                        (float)sign * response->slope * match->product[l]);
    }
    for (size_t l = 0; l < RN_LAGS; l++)
        weights[l] /= total;
}

rn_lag_draws rn_lag_gibbs_draw(const rn_lag_timing *timing, size_t series,
                               const rn_lag_match *match, int sign, double expected, size_t sweeps,
                               rn_random *random)
{
    rn_lag_draws sum = {0};
    if (!match->present)
        return sum;
    const rn_lag_clock *clock = &timing->clocks[series];
    rn_lag_row weights, below;
    weigh_lags(timing, &clock->response, match, sign, expected, weights);
    float total = 0;
    for (size_t l = 0; l < RN_LAGS; l++)
        below[l] = total += weights[l];
    /* An idle pair's lag is uniform. */
    double idle = (1 - clock->share) / (clock->share * RN_LAGS);
    bool acting = rn_random_uniform(random) < 0.5;
    for (size_t sweep = 0; sweep < BURN_IN + sweeps; sweep++) {
        size_t lag = 0;
        if (acting) {
            float point = (float)rn_random_uniform(random) * total;
            for (size_t l = 0; l + 1 < RN_LAGS; l++)
                lag += below[l] < point;
        } else {
            lag = rn_random_below(random, RN_LAGS);
        }
        acting = rn_random_uniform(random) * (weights[lag] + idle) < weights[lag];
        if (acting && sweep >= BURN_IN) {
            double place = timing->shapes->places[lag];
            sum.acting += 1;
            sum.lag += place;
            sum.lag_squared += place * place;
            sum.error += squared_error(match, sign, lag);
        }
    }
    double count = (double)sweeps;
    return (rn_lag_draws){sum.acting / count, sum.lag / count, sum.lag_squared / count,
                          sum.error / count};
}

typedef struct start {
    double steps, variance, error;
} start;

/* From each series' best lag: the canonical lag, the lags' variance, and their squared error. */
static start start_pair(const rn_lag_timing *timing, const rn_lag_match *matches, int sign)
{
    double count = 0, sum = 0, squares = 0, error = 0, rates = 0;
    for (size_t s = 0; s < timing->shapes->series_count; s++) {
        if (!matches[s].present)
            continue;
        size_t best = 0;
        for (size_t l = 1; l < RN_LAGS; l++)
            if (squared_error(&matches[s], sign, l) < squared_error(&matches[s], sign, best))
                best = l;
        count += 1;
        rates += timing->clocks[s].rate;
        sum += timing->shapes->places[best];
        squares += pow(timing->shapes->places[best], 2);
        error += squared_error(&matches[s], sign, best);
    }
    if (count == 0)
        return (start){0};
    return (start){sum / rates, squares / count - pow(sum / count, 2), error};
}

static void draw_pair(const rn_lag_timing *timing, const rn_lag_match *matches, int sign,
                      double steps, size_t sweeps, rn_random *random, rn_lag_draws *draws)
{
    for (size_t s = 0; s < timing->shapes->series_count; s++)
        draws[s] = rn_lag_gibbs_draw(timing, s, &matches[s], sign, timing->clocks[s].rate * steps,
                                     sweeps, random);
}

/* Least squares of the drawn lags on the rates. */
static double fit_steps(const rn_lag_timing *timing, const rn_lag_draws *draws, double steps)
{
    double products = 0, squares = 0;
    for (size_t s = 0; s < timing->shapes->series_count; s++) {
        products += timing->clocks[s].rate * draws[s].lag;
        squares += pow(timing->clocks[s].rate, 2) * draws[s].acting;
    }
    return squares > 0 ? products / squares : steps;
}

void rn_lag_gibbs_explain(const rn_lag_timing *timing, const rn_lag_match *matches,
                          rn_random *random, rn_lag_draws *draws, rn_lag_finding *finding)
{
    size_t count = timing->shapes->series_count;
    double best = -1;
    for (int sign = 1; sign >= -1; sign -= 2) {
        double steps = start_pair(timing, matches, sign).steps, acting = 0;
        for (size_t round = 0; round <= NEW_PAIR_ROUNDS; round++) {
            draw_pair(timing, matches, sign, steps, round < NEW_PAIR_ROUNDS ? SWEEPS : LAST_SWEEPS,
                      random, draws);
            steps = fit_steps(timing, draws, steps);
        }
        for (size_t s = 0; s < count; s++)
            acting += draws[s].acting;
        if (acting <= best)
            continue;
        best = acting;
        finding->sign = sign;
        finding->steps = steps;
        finding->low = finding->high = finding->sign_probability = NAN;
        for (size_t s = 0; s < count; s++) {
            double lag = draws[s].acting > 0 ? draws[s].lag / draws[s].acting
                                             : timing->clocks[s].rate * steps;
            finding->confidences[s] = matches[s].present ? (float)draws[s].acting : NAN;
            finding->lags[s] = matches[s].present ? (float)lag : NAN;
        }
    }
}

typedef struct column {
    int sign;
    double steps;
    rn_random random;
    rn_lag_match *matches;
    rn_lag_draws *draws;
} column;

/* The paper's table: a column for each pair, and a row for each series. */
typedef struct table {
    rn_lag_timing *timing;
    column *columns;
    size_t count;
} table;

static int draw_block(void *context, size_t block)
{
    const table *t = context;
    size_t last = rn_min((block + 1) * PAIRS_PER_BLOCK, t->count);
    for (size_t p = block * PAIRS_PER_BLOCK; p < last; p++) {
        column *c = &t->columns[p];
        draw_pair(t->timing, c->matches, c->sign, c->steps, SWEEPS, &c->random, c->draws);
    }
    return RN_OK;
}

static void fit_series(const table *t, size_t s, bool fixed_factor)
{
    double acting = 0, error = 0, products = 0, squares = 0;
    for (const column *c = t->columns; c < t->columns + t->count; c++) {
        acting += c->draws[s].acting;
        error += c->draws[s].error;
        products += c->steps * c->draws[s].lag;
        squares += c->steps * c->steps * c->draws[s].acting;
    }
    rn_lag_clock *clock = &t->timing->clocks[s];
    if (acting > 0)
        clock->sharpness =
            t->timing->shapes->series[s].curves->freedom / fmax(error / acting, LEAST_VARIANCE);
    if (!fixed_factor && products > 0 && squares > 0)
        clock->rate = products / squares;
}

static void maximise(const table *t, bool fixed_factor)
{
    rn_lag_timing *timing = t->timing;
    size_t series_count = timing->shapes->series_count;
    for (size_t step = 0; step < ASCENT_STEPS; step++) {
        for (column *c = t->columns; c < t->columns + t->count; c++)
            c->steps = fit_steps(timing, c->draws, c->steps);
        for (size_t s = 0; s < series_count; s++)
            fit_series(t, s, fixed_factor);
    }
    double acting = 0, squares = 0;
    for (const column *c = t->columns; c < t->columns + t->count; c++)
        for (size_t s = 0; s < series_count; s++) {
            const rn_lag_draws *draws = &c->draws[s];
            double expected = timing->clocks[s].rate * c->steps;
            acting += draws->acting;
            squares += draws->lag_squared - expected * (2 * draws->lag - expected * draws->acting);
        }
    if (acting > 0)
        timing->jitter = fmax(sqrt(fmax(squares, 0) / acting) * (RN_LAGS - 1), LEAST_JITTER);
    rn_lag_timing_refresh(timing);
}

static int start_table(rn_job *job, table *t, const rn_lag_pair *pairs, uint64_t seed,
                       rn_arena *arena)
{
    const rn_lag_shapes *shapes = t->timing->shapes;
    size_t rows = shapes->series_count;
    rn_lag_desk desk = rn_lag_desk_new(shapes, arena);
    rn_lag_match *matches = RN_NEW(arena, rn_lag_match, (t->count * rows));
    rn_lag_draws *draws = RN_NEW(arena, rn_lag_draws, (t->count * rows));
    t->columns = RN_NEW(arena, column, t->count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    double variance = 0;
    for (size_t p = 0; p < t->count; p++) {
        if (rn_job_cancelled(job))
            return RN_ERROR_CANCELLED;
        column *c = &t->columns[p];
        *c = (column){.random = rn_random_stream(seed, "gibbs", p),
                      .matches = matches + p * rows,
                      .draws = draws + p * rows};
        desk.matches = c->matches;
        rn_lag_match_pair(shapes, pairs, t->count, p, &desk);
        start up = start_pair(t->timing, c->matches, 1),
              down = start_pair(t->timing, c->matches, -1);
        c->sign = pairs[p].sign ? pairs[p].sign : up.error <= down.error ? 1 : -1;
        c->steps = (c->sign > 0 ? up : down).steps;
        variance += (c->sign > 0 ? up : down).variance / (double)t->count;
    }
    t->timing->spread = 0;
    t->timing->jitter = fmax(sqrt(fmax(variance, 0)) * (RN_LAGS - 1), LEAST_JITTER);
    return RN_OK;
}

/* Rates and canonical lags share a free scale. This one suits the grid of the exact sums. */
static void fix_scale(const table *t)
{
    double mean = 0;
    for (const column *c = t->columns; c < t->columns + t->count; c++)
        mean += c->steps / (double)t->count;
    for (size_t s = 0; mean > 0 && s < t->timing->shapes->series_count; s++)
        t->timing->clocks[s].rate *= mean / (RN_LAG_USUAL_STEPS / 2);
    rn_lag_timing_refresh(t->timing);
}

int rn_lag_gibbs_learn(rn_job *job, const rn_lag_pair *pairs, size_t count, bool fixed_factor,
                       uint64_t seed, rn_lag_timing *timing)
{
    rn_arena arena = {0};
    table t = {.timing = timing, .count = count};
    int status = start_table(job, &t, pairs, seed, &arena);
    for (size_t round = 0; status == RN_OK && round < LEARNING_ROUNDS; round++) {
        status = rn_job_parallel(job, rn_blocks(count, PAIRS_PER_BLOCK), draw_block, &t);
        if (status == RN_OK)
            maximise(&t, fixed_factor);
        rn_job_progress(job, "learning timescales", round + 1, LEARNING_ROUNDS);
    }
    if (status == RN_OK)
        fix_scale(&t);
    rn_arena_free(&arena);
    return status;
}
