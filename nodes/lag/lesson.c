#include "nodes/lag/lesson.h"

enum { TILES_PER_BLOCK = 4 };

/* A list's signs are right more often than not. */
#define CONTRARY_SIGN_ODDS 0.1f

typedef struct rn_lag_lesson_tile {
    rn_lanes present, products[RN_LAGS], energies[RN_LAGS];
    rn_lag_sheet log_ratios; /* its part of the log beliefs */
} rn_lag_lesson_tile;

typedef struct visit {
    const rn_lag_lesson *lesson;
    size_t first, last; /* series */
    const rn_lag_trial *trials;
    size_t trial_count;
    rn_lanes *ratios;
    double *merits; /* for each tile */
} visit;

static rn_lag_lesson_tile *tile_of(const rn_lag_lesson *lesson, size_t tile, size_t series)
{
    return &lesson->tiles[tile * lesson->timing->shapes->series_count + series];
}

static void place_pair(const rn_lag_lesson *lesson, size_t pair, const rn_lag_match *matches)
{
    size_t number = pair / RN_LANES, lane = pair % RN_LANES;
    for (size_t s = 0; s < lesson->timing->shapes->series_count; s++) {
        rn_lag_lesson_tile *tile = tile_of(lesson, number, s);
        tile->present.at[lane] = matches[s].present;
        for (size_t l = 0; l < RN_LAGS; l++) {
            tile->products[l].at[lane] = matches[s].product[l];
            tile->energies[l].at[lane] = matches[s].energy[l];
        }
    }
    int contrary = -lesson->pairs[pair].sign;
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        for (size_t d = 0; d < RN_LAGS; d++)
            lesson->log_beliefs[number].of[sign][d].at[lane] =
                logf(lesson->timing->prior[sign][d] *
                     (contrary == (sign ? -1 : 1) ? CONTRARY_SIGN_ODDS : 1));
}

static int fill_tile(void *context, size_t tile)
{
    const rn_lag_lesson *lesson = context;
    const rn_lag_shapes *shapes = lesson->timing->shapes;
    rn_arena arena = {0};
    rn_lag_desk desk = rn_lag_desk_new(shapes, &arena);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    size_t first = tile * RN_LANES, last = rn_min(first + RN_LANES, lesson->pair_count);
    for (size_t p = first; status == RN_OK && p < last; p++) {
        rn_lag_match_pair(shapes, lesson->pairs, lesson->pair_count, p, &desk);
        place_pair(lesson, p, desk.matches);
    }
    rn_arena_free(&arena);
    return status;
}

int rn_lag_lesson_begin(rn_job *job, const rn_lag_timing *timing, const rn_lag_pair *pairs,
                        size_t count, rn_arena *arena, rn_lag_lesson *lesson)
{
    size_t tiles = rn_blocks(count, RN_LANES);
    *lesson = (rn_lag_lesson){
        .job = job,
        .timing = timing,
        .pairs = pairs,
        .pair_count = count,
        .tile_count = tiles,
        .weights = RN_NEW(arena, rn_lanes, tiles),
        .tiles = RN_NEW(arena, rn_lag_lesson_tile, (tiles * timing->shapes->series_count)),
        .log_beliefs = RN_NEW(arena, rn_lag_sheet, tiles),
    };
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t first = 0, last = 0; first < count; first = last) {
        while (last < count && pairs[last].regulator == pairs[first].regulator)
            last++;
        for (size_t p = first; p < last; p++)
            lesson->weights[p / RN_LANES].at[p % RN_LANES] = 1 / sqrtf((float)(last - first));
    }
    return rn_job_parallel(job, tiles, fill_tile, lesson);
}

RN_INLINE void find_ratios(const rn_lag_response *response, const rn_lag_lesson_tile *restrict tile,
                           rn_lag_sheet *restrict ratios)
{
    for (size_t l = 0; l < RN_LAGS; l++)
        RN_EACH_LANE (i) {
            float offset = response->offset - response->penalty * tile->energies[l].at[i];
            float product = response->slope * tile->products[l].at[i];
            ratios->of[0][l].at[i] = offset + product;
            ratios->of[1][l].at[i] = offset - product;
        }
    rn_lag_focus(ratios, response);
}

/* Turns logs into probabilities, and gives the log of what they summed to. */
RN_INLINE void normalise(rn_lag_sheet *restrict sheet, rn_lanes *restrict log_total)
{
    rn_lanes top = sheet->of[0][0], total = {0};
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        for (size_t d = 0; d < RN_LAGS; d++)
            RN_EACH_LANE (i)
                top.at[i] =
                    sheet->of[sign][d].at[i] > top.at[i] ? sheet->of[sign][d].at[i] : top.at[i];
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        for (size_t d = 0; d < RN_LAGS; d++)
            RN_EACH_LANE (i)
                total.at[i] += sheet->of[sign][d].at[i] =
                    rn_lag_exp(sheet->of[sign][d].at[i] - top.at[i]);
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        for (size_t d = 0; d < RN_LAGS; d++)
            RN_EACH_LANE (i)
                sheet->of[sign][d].at[i] /= total.at[i];
    RN_EACH_LANE (i)
        log_total->at[i] = top.at[i] + rn_lag_log(total.at[i]);
}

RN_VECTORIZED static void try_tile(const visit *v, size_t number)
{
    const rn_lag_lesson_tile *tile = tile_of(v->lesson, number, v->first);
    rn_lag_sheet others = v->lesson->log_beliefs[number], ratios, means;
    for (size_t sign = 0; sign < RN_SIGNS; sign++)
        for (size_t d = 0; d < RN_LAGS; d++)
            RN_EACH_LANE (i)
                others.of[sign][d].at[i] -= tile->log_ratios.of[sign][d].at[i];
    rn_lanes log_total;
    normalise(&others, &log_total);
    for (size_t t = 0; t < v->trial_count; t++) {
        const rn_lag_trial *trial = &v->trials[t];
        if (t == 0 || trial->response != trial[-1].response)
            find_ratios(trial->response, tile, &ratios);
        rn_lag_average(trial->delays, &ratios, &means);
        const float *beyond = trial->delays->beyond;
        rn_lanes *result = &v->ratios[t * v->lesson->tile_count + number];
        RN_EACH_SPAN (i) {
            rn_span up = {0}, down = {0}, present = tile->present.span[i];
            for (size_t d = 0; d < RN_LAGS; d++) {
                up += others.of[0][d].span[i] * (means.of[0][d].span[i] + beyond[d]);
                down += others.of[1][d].span[i] * (means.of[1][d].span[i] + beyond[d]);
            }
            result->span[i] = present * (up + down) + (1 - present);
        }
    }
}

static int try_block(void *context, size_t block)
{
    const visit *v = context;
    size_t last = rn_min((block + 1) * TILES_PER_BLOCK, v->lesson->tile_count);
    for (size_t tile = block * TILES_PER_BLOCK; tile < last; tile++)
        try_tile(v, tile);
    return RN_OK;
}

int rn_lag_lesson_try(const rn_lag_lesson *lesson, size_t series, const rn_lag_trial *trials,
                      size_t count, rn_lanes *ratios)
{
    visit v = {lesson, .first = series, .trials = trials, .trial_count = count, .ratios = ratios};
    return rn_job_parallel(lesson->job, rn_blocks(lesson->tile_count, TILES_PER_BLOCK), try_block,
                           &v);
}

RN_VECTORIZED static double absorb_tile(const visit *v, size_t number)
{
    rn_lag_sheet beliefs = v->lesson->log_beliefs[number], ratios, means;
    for (size_t s = v->first; s < v->last; s++) {
        const rn_lag_clock *clock = &v->lesson->timing->clocks[s];
        rn_lag_lesson_tile *tile = tile_of(v->lesson, number, s);
        find_ratios(&clock->response, tile, &ratios);
        rn_lag_average(&clock->delays, &ratios, &means);
        float share = (float)clock->share;
        for (size_t sign = 0; sign < RN_SIGNS; sign++)
            for (size_t d = 0; d < RN_LAGS; d++) {
                float idle = rn_lag_idle(clock, d);
                RN_EACH_LANE (i) {
                    float next =
                        tile->present.at[i] * rn_lag_log(idle + share * means.of[sign][d].at[i]);
                    beliefs.of[sign][d].at[i] += next - tile->log_ratios.of[sign][d].at[i];
                    tile->log_ratios.of[sign][d].at[i] = next;
                }
            }
    }
    v->lesson->log_beliefs[number] = beliefs;
    rn_lanes log_total;
    normalise(&beliefs, &log_total);
    double merit = 0;
    for (size_t i = 0; i < RN_LANES; i++)
        merit += v->lesson->weights[number].at[i] * log_total.at[i];
    return merit;
}

static int absorb_block(void *context, size_t block)
{
    const visit *v = context;
    size_t last = rn_min((block + 1) * TILES_PER_BLOCK, v->lesson->tile_count);
    for (size_t tile = block * TILES_PER_BLOCK; tile < last; tile++)
        v->merits[tile] = absorb_tile(v, tile);
    return RN_OK;
}

int rn_lag_lesson_absorb(const rn_lag_lesson *lesson, size_t first, size_t last, double *merit)
{
    rn_arena arena = {0};
    visit v = {lesson, first, last, .merits = RN_NEW(&arena, double, lesson->tile_count)};
    size_t blocks = rn_blocks(lesson->tile_count, TILES_PER_BLOCK);
    int status =
        v.merits ? rn_job_parallel(lesson->job, blocks, absorb_block, &v) : RN_ERROR_MEMORY;
    *merit = 0;
    for (size_t tile = 0; status == RN_OK && tile < lesson->tile_count; tile++)
        *merit += v.merits[tile];
    rn_arena_free(&arena);
    return status;
}

RN_VECTORIZED static double sum_merits(const rn_lag_lesson *lesson, const rn_lanes *ratios,
                                       float share, rn_lanes *each)
{
    double sums[RN_LANES] = {0}, total = 0;
    for (size_t tile = 0; tile < lesson->tile_count; tile++) {
        rn_lanes merits;
        RN_EACH_LANE (i) {
            merits.at[i] =
                lesson->weights[tile].at[i] * rn_lag_log(1 - share + share * ratios[tile].at[i]);
            sums[i] += merits.at[i];
        }
        if (each)
            each[tile] = merits;
    }
    for (size_t i = 0; i < RN_LANES; i++)
        total += sums[i];
    return total;
}

double rn_lag_lesson_merit(const rn_lag_lesson *lesson, const rn_lanes *ratios, double share,
                           rn_lanes *each)
{
    return sum_merits(lesson, ratios, (float)share, each);
}
