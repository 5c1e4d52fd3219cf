#include "nodes/lag/match.h"

enum { MOST_TERMS = RN_LAG_MOST_SHAPES * (RN_LAG_MOST_SHAPES + 1) / 2 };

#define LEAST_NOISE_SHARE 0.02f
/* Of a curve's variance: what the shapes and the floats leave inexact. */
#define LEAST_NOISE 1e-4f

rn_lag_desk rn_lag_desk_new(const rn_lag_shapes *shapes, rn_arena *arena)
{
    return (rn_lag_desk){RN_NEW(arena, rn_lag_view, shapes->width),
                         RN_NEW(arena, rn_lanes, rn_lag_tile_size(shapes)),
                         RN_NEW(arena, rn_lag_match, shapes->series_count)};
}

/* Of a stretch of a curve. It takes its share of the noise: all of it would damp the quieter
 * stretches that long lags leave, and so shorten every lag. */
RN_INLINE float inverse_size(float square, float whole, float noise)
{
    float size = square > 0 ? square : 0;
    noise += LEAST_NOISE * whole;
    return 1 / sqrtf(size + noise * (LEAST_NOISE_SHARE + (1 - LEAST_NOISE_SHARE) * size / whole));
}

/* sum over i of weights[i] * rows[i * stride] */
RN_INLINE void combine(const float *weights, size_t count, rn_lag_row *rows, size_t stride,
                       float *restrict sum)
{
#pragma omp simd simdlen(8)
    for (size_t l = 0; l < RN_LAGS; l++)
        sum[l] = 0;
    for (size_t i = 0; i < count; i++)
#pragma omp simd simdlen(8)
        for (size_t l = 0; l < RN_LAGS; l++)
            sum[l] += weights[i] * rows[i * stride][l];
}

RN_VECTORIZED static void view_series(const rn_lag_series *series, bool published,
                                      const float *weights, rn_lag_view *restrict view)
{
    rn_lag_row halfway[RN_LAG_MOST_SHAPES], squares, scales, products;
    for (size_t i = 0; i < series->rank; i++)
        combine(weights, i + 1, series->early + i * (i + 1) / 2, 1, halfway[i]);
    combine(weights, series->rank, halfway, 1, squares);
    /* Lag 0 spans the whole curve. */
    for (size_t l = 0; l < RN_LAGS; l++) {
        scales[l] = inverse_size(published ? squares[0] : squares[l], squares[0], series->noise);
        view[RN_LAG_PRESENT].at[l] = squares[l] * scales[l] * scales[l];
    }
    for (size_t j = 0; j < series->rank; j++) {
        combine(weights, series->rank, series->cross + j, series->rank, products);
        for (size_t l = 0; l < RN_LAGS; l++)
            view[RN_LAG_WEIGHTS + j].at[l] = products[l] * scales[l];
    }
}

void rn_lag_view_regulator(const rn_lag_shapes *shapes, size_t gene, rn_lag_view *view)
{
    for (size_t s = 0; s < shapes->series_count; s++) {
        const rn_lag_series *series = &shapes->series[s];
        const float *record = rn_lag_record(shapes, gene, s);
        view[series->offset + RN_LAG_PRESENT] = (rn_lag_view){0};
        if (record[RN_LAG_PRESENT] > 0)
            view_series(series, shapes->published, record + RN_LAG_WEIGHTS, view + series->offset);
    }
}

RN_VECTORIZED static void find_scales(const rn_lag_series *series, const rn_lanes *restrict record,
                                      rn_lanes *restrict scales)
{
    const rn_lanes *weights = record + RN_LAG_WEIGHTS;
    rn_lanes terms[MOST_TERMS], squares[RN_LAGS];
    size_t count = 0;
    for (size_t j = 0; j < series->rank; j++)
        for (size_t k = 0; k <= j; k++, count++)
            RN_EACH_LANE (i)
                terms[count].at[i] = weights[j].at[i] * weights[k].at[i];
    rn_lag_multiply(*series->late, count, terms, squares);
    float noise = series->noise;
    for (size_t l = 0; l < RN_LAGS; l++)
        RN_EACH_LANE (i) {
            float present = record[RN_LAG_PRESENT].at[i], whole = squares[0].at[i] + (1 - present);
            scales[l].at[i] = present * inverse_size(squares[l].at[i], whole, noise);
        }
}

void rn_lag_gather(const rn_lag_shapes *shapes, const size_t *genes, size_t count, rn_lanes *tile)
{
    for (size_t s = 0; s < shapes->series_count; s++) {
        const rn_lag_series *series = &shapes->series[s];
        rn_lanes *record = tile + rn_lag_tile_offset(shapes, s);
        for (size_t i = 0; i < RN_LANES; i++) {
            const float *own = rn_lag_record(shapes, genes[i < count ? i : 0], s);
            for (size_t k = 0; k < RN_LAG_WEIGHTS + series->rank; k++)
                record[k].at[i] = own[k];
        }
        if (series->rank > 0)
            find_scales(series, record, record - RN_LAGS);
    }
}

void rn_lag_match_lane(const rn_lag_shapes *shapes, const rn_lag_desk *desk, size_t lane)
{
    for (size_t s = 0; s < shapes->series_count; s++) {
        const rn_lanes *record = desk->tile + rn_lag_tile_offset(shapes, s);
        const rn_lanes *scales = record - RN_LAGS;
        const rn_lag_view *view = desk->view + shapes->series[s].offset;
        rn_lag_match match = {.present =
                                  rn_lag_in_view(view) && record[RN_LAG_PRESENT].at[lane] > 0};
        if (match.present) {
            for (size_t k = RN_LAG_WEIGHTS; k < RN_LAG_WEIGHTS + shapes->series[s].rank; k++)
                for (size_t l = 0; l < RN_LAGS; l++)
                    match.product[l] += record[k].at[lane] * view[k].at[l];
            for (size_t l = 0; l < RN_LAGS; l++)
                match.product[l] *= scales[l].at[lane];
            memcpy(match.energy, view[RN_LAG_PRESENT].at, sizeof match.energy);
        }
        desk->matches[s] = match;
    }
}
