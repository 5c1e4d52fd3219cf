#include "nodes/lag/timing.h"

#include "numerics/random.h"
#include "numerics/statistics.h"

enum { NULL_BLOCKS = 8, NULL_REGULATORS = 16 };

#define USUAL_SHARE 0.3
#define USUAL_JITTER 0.6
#define USUAL_SPREAD 0.15
/* Of a curve's degrees of freedom, those that a regression on a delayed stretch has left. */
#define SHARED_FREEDOM 0.5
/* Lags further than this many standard deviations from their mean get no weight. */
#define WIDEST_DEVIATION 4.0

static void find_bands(rn_lag_delays *matrix)
{
    for (size_t band = 0; band < RN_LAG_BANDS; band++) {
        matrix->first[band] = 0;
        matrix->last[band] = 1;
        for (size_t row = RN_LAGS; row-- > 0;)
            for (size_t c = 0; c < RN_LAG_BAND; c++)
                if (matrix->cells[row][band * RN_LAG_BAND + c] > 0) {
                    matrix->first[band] = row;
                    matrix->last[band] = rn_max(matrix->last[band], row + 1);
                }
    }
}

void rn_lag_delays_at(const rn_lag_timing *timing, double rate, rn_lag_delays *delays)
{
    const double top = RN_LAGS - 1, power = timing->shapes->power;
    for (size_t d = 0; d < RN_LAGS; d++) {
        double mean = top * pow(rate * (double)d, 1 / power);
        double sd = hypot(timing->jitter, timing->spread * mean / power);
        double nearest = fmax(mean - top, 0) / sd, weights[RN_LAGS], total = 0;
        for (size_t l = 0; l < RN_LAGS; l++) {
            double z = ((double)l - mean) / sd, square = z * z - nearest * nearest;
            weights[l] = square < WIDEST_DEVIATION * WIDEST_DEVIATION ? exp(-square / 2) : 0;
            total += weights[l];
        }
        double beyond = timing->shapes->published ? 0 : rn_normal_tail((top + 0.5 - mean) / sd);
        beyond = beyond < 1e-6 ? 0 : beyond > 1 - 1e-6 ? 1 : beyond;
        delays->beyond[d] = (float)beyond;
        for (size_t l = 0; l < RN_LAGS; l++)
            delays->cells[l][d] = (float)(weights[l] * (1 - beyond) / total);
    }
    find_bands(delays);
}

/* log E exp(sharpness r), where r is the correlation of two random directions in so many
 * dimensions: the series of 0F1(; freedom / 2; sharpness^2 / 4). */
static double log_normaliser(double sharpness, double freedom)
{
    double term = 1, sum = 1;
    for (size_t k = 0; term > 1e-9 * sum; k++) {
        term *= sharpness * sharpness / 4 / ((double)(k + 1) * (freedom / 2 + (double)k));
        sum += term;
    }
    return log(sum);
}

rn_lag_response rn_lag_response_at(const rn_lag_timing *timing, size_t series, double sharpness)
{
    double freedom = timing->shapes->series[series].curves->freedom;
    if (!timing->shapes->published)
        return (rn_lag_response){
            (float)-log_normaliser(sharpness, timing->clocks[series].null_freedom),
            (float)sharpness, 0,
            (float)(SHARED_FREEDOM * fmin(freedom, RN_LAG_MOST_SHAPES) / sharpness)};
    double offset = (freedom * (1 + log(sharpness / freedom)) - sharpness) / 2;
    return (rn_lag_response){(float)offset, (float)sharpness, (float)sharpness / 2, 0};
}

void rn_lag_timing_refresh(rn_lag_timing *timing)
{
    for (size_t s = 0; s < timing->shapes->series_count; s++) {
        rn_lag_clock *clock = &timing->clocks[s];
        rn_lag_delays_at(timing, clock->rate, &clock->delays);
        clock->response = rn_lag_response_at(timing, s, clock->sharpness);
    }
}

double rn_lag_usual_sharpness(const rn_lag_timing *timing, size_t series)
{
    double freedom = fmin(timing->shapes->series[series].curves->freedom, RN_LAG_MOST_SHAPES);
    return timing->shapes->published ? 2 * freedom : 4 * sqrt(freedom);
}

typedef struct null_sums {
    double count, squares;
} null_sums;

typedef struct null_sample {
    const rn_lag_shapes *shapes;
    uint64_t seed;
    null_sums *sums; /* [block][series] */
} null_sample;

static void add_matches(const rn_lag_match *matches, size_t count, null_sums *sums)
{
    for (size_t s = 0; s < count; s++) {
        sums[s].count += matches[s].present;
        for (size_t l = 0; l < RN_LAGS; l++)
            sums[s].squares += matches[s].product[l] * matches[s].product[l] / RN_LAGS;
    }
}

static int sample_null(void *context, size_t block)
{
    const null_sample *sample = context;
    const rn_lag_shapes *shapes = sample->shapes;
    rn_random random = rn_random_stream(sample->seed, "unrelated genes", block);
    rn_arena arena = {0};
    rn_lag_desk desk = rn_lag_desk_new(shapes, &arena);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t r = 0; status == RN_OK && r < NULL_REGULATORS; r++) {
        size_t regulator = rn_random_below(&random, shapes->gene_count), targets[RN_LANES];
        for (size_t i = 0; i < RN_LANES; i++)
            targets[i] = (regulator + 1 + rn_random_below(&random, shapes->gene_count - 1)) %
                         shapes->gene_count;
        rn_lag_view_regulator(shapes, regulator, desk.view);
        rn_lag_gather(shapes, targets, RN_LANES, desk.tile);
        for (size_t i = 0; i < RN_LANES; i++) {
            rn_lag_match_lane(shapes, &desk, i);
            add_matches(desk.matches, shapes->series_count,
                        sample->sums + block * shapes->series_count);
        }
    }
    rn_arena_free(&arena);
    return status;
}

/* What the curves' degrees of freedom predict counts as a few pairs, in case there are no others.
 */
static double null_freedom(const null_sample *sample, size_t series)
{
    const rn_lag_shapes *shapes = sample->shapes;
    double count = 4, squares = count / shapes->series[series].curves->freedom;
    for (size_t block = 0; block < NULL_BLOCKS; block++) {
        count += sample->sums[block * shapes->series_count + series].count;
        squares += sample->sums[block * shapes->series_count + series].squares;
    }
    return count / squares;
}

int rn_lag_timing_start(rn_job *job, const rn_lag_shapes *shapes, double activating, uint64_t seed,
                        rn_arena *arena, rn_lag_timing *timing)
{
    *timing = (rn_lag_timing){
        .shapes = shapes,
        .clocks = RN_NEW(arena, rn_lag_clock, shapes->series_count),
        .jitter = USUAL_JITTER,
        .spread = USUAL_SPREAD,
    };
    null_sample sample = {shapes, seed,
                          RN_NEW(arena, null_sums, (NULL_BLOCKS * shapes->series_count))};
    int status =
        arena->failed ? RN_ERROR_MEMORY : rn_job_parallel(job, NULL_BLOCKS, sample_null, &sample);
    if (status != RN_OK)
        return status;
    double weights[RN_LAGS], total = 0;
    for (size_t d = 0; d < RN_LAGS; d++)
        total += weights[d] = 1 / (1 + pow((double)d / RN_LAG_USUAL_STEPS, 6));
    for (size_t d = 0; d < RN_LAGS; d++) {
        timing->prior[0][d] = (float)(activating * weights[d] / total);
        timing->prior[1][d] = (float)((1 - activating) * weights[d] / total);
    }
    for (size_t s = 0; s < shapes->series_count; s++) {
        timing->clocks[s] = (rn_lag_clock){
            .rate = RN_LAG_USUAL_RATE,
            .low = NAN,
            .high = NAN,
            .share = USUAL_SHARE,
            .sharpness = rn_lag_usual_sharpness(timing, s),
            .null_freedom = null_freedom(&sample, s),
        };
    }
    rn_lag_timing_refresh(timing);
    return RN_OK;
}

void rn_lag_match_pair(const rn_lag_shapes *shapes, const rn_lag_pair *pairs, size_t count,
                       size_t p, const rn_lag_desk *desk)
{
    size_t lane = p % RN_LANES;
    if (lane == 0) {
        size_t targets[RN_LANES], filled = rn_min(RN_LANES, count - p);
        for (size_t i = 0; i < filled; i++)
            targets[i] = pairs[p + i].target;
        rn_lag_gather(shapes, targets, filled, desk->tile);
    }
    if (lane == 0 || pairs[p].regulator != pairs[p - 1].regulator)
        rn_lag_view_regulator(shapes, pairs[p].regulator, desk->view);
    rn_lag_match_lane(shapes, desk, lane);
}

int rn_lag_compare_pairs(const void *a, const void *b)
{
    const rn_lag_pair *x = a, *y = b;
    if (x->regulator != y->regulator)
        return x->regulator < y->regulator ? -1 : 1;
    return (x->target > y->target) - (x->target < y->target);
}
