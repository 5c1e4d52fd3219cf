#include "nodes/lag/shapes.h"

#include <string.h>

#include "nodes/lag/basis.h"
#include "numerics/statistics.h"
#include "numerics/vectorize.h"
#include "study/series.h"

enum { GENES_AT_ONCE = 128 };

/* Variances are in units of the typical curve's. */
#define LEAST_VARIANCE 1e-9
#define LARGEST_WEIGHT 1e12
#define LEAST_NOISE_SHARE 0.1f

typedef struct building {
    rn_job *job;
    rn_lag_shapes *shapes;
    rn_lag_basis *bases;
} building;

/* sum over i of weights[i] * rows[i * stride] */
RN_INLINE void combine(const float *weights, size_t count, rn_lag_row *rows, size_t stride,
                       float *restrict sum)
{
    for (size_t l = 0; l < RN_LAGS; l++)
        sum[l] = 0;
    for (size_t i = 0; i < count; i++)
#pragma omp simd simdlen(8)
        for (size_t l = 0; l < RN_LAGS; l++)
            sum[l] += weights[i] * rows[i * stride][l];
}

RN_INLINE void mean_squares(const float *weights, size_t rank, rn_lag_row *products,
                            float *restrict squares)
{
    rn_lag_row halfway[RN_LAG_MOST_SHAPES];
    for (size_t i = 0; i < rank; i++)
        combine(weights, rank, products + i * rank, 1, halfway[i]);
    combine(weights, rank, halfway, 1, squares);
}

/* Of a stretch of a curve. It takes its share of the noise: all of it would damp the quieter
 * stretches that long lags leave, and so shorten every lag. */
RN_INLINE float inverse_size(float square, float whole, float noise)
{
    float size = square > 0 ? square : 0;
    return 1 / sqrtf(size + noise * (LEAST_NOISE_SHARE + (1 - LEAST_NOISE_SHARE) * size / whole));
}

RN_VECTORIZED static void fill_record(const rn_lag_series *series, rn_lag_row *late,
                                      const double *weights, float *record)
{
    double variance = 0;
    for (size_t k = 0; k < series->rank; k++)
        variance += weights[k] * weights[k];
    if (!(variance > LEAST_VARIANCE && variance < LARGEST_WEIGHT * LARGEST_WEIGHT))
        return;
    record[RN_LAG_PRESENT] = 1;
    for (size_t k = 0; k < series->rank; k++)
        record[RN_LAG_WEIGHTS + k] = (float)weights[k];
    rn_lag_row squares;
    mean_squares(record + RN_LAG_WEIGHTS, series->rank, late, squares);
    float noise = series->noise + 1e-4f * (float)variance;
    for (size_t l = 0; l < RN_LAGS; l++)
        record[RN_LAG_SCALES + l] = inverse_size(squares[l], squares[0], noise);
}

static int find_basis(void *context, size_t s)
{
    const building *b = context;
    return rn_lag_basis_find(b->shapes->series[s].curves, &b->bases[s]);
}

static int fill_series(void *context, size_t s)
{
    const building *b = context;
    rn_lag_series *series = &b->shapes->series[s];
    const rn_lag_basis *basis = &b->bases[s];
    rn_arena arena = {0};
    rn_lag_row *late = RN_NEW(&arena, rn_lag_row, (basis->rank * basis->rank));
    double *room = RN_NEW(&arena, double, (basis->points * GENES_AT_ONCE));
    double *weights = RN_NEW(&arena, double, (basis->rank * GENES_AT_ONCE));
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK)
        rn_lag_basis_products(basis, b->shapes, series, late);
    size_t genes = series->curves->gene_count;
    for (size_t first = 0; status == RN_OK && first < genes; first += GENES_AT_ONCE) {
        size_t count = rn_min(GENES_AT_ONCE, genes - first);
        rn_lag_basis_weigh(basis, series->curves, first, count, room, weights);
        for (size_t g = 0; g < count; g++)
            fill_record(series, late, weights + g * basis->rank,
                        rn_lag_record(b->shapes, series->gene_numbers[first + g], s));
        status = rn_job_cancelled(b->job) ? RN_ERROR_CANCELLED : RN_OK;
    }
    rn_arena_free(&arena);
    return status;
}

static int join_genes(const rn_curves *curves, size_t count, rn_arena *arena, rn_lag_shapes *shapes)
{
    rn_study study = {.series = RN_NEW(arena, rn_series, count), .series_count = count};
    shapes->series = RN_NEW(arena, rn_lag_series, count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t s = 0; s < count; s++)
        study.series[s] = (rn_series){.genes = curves[s].genes, .gene_count = curves[s].gene_count};
    int status = rn_study_join_genes(&study, arena);
    for (size_t s = 0; status == RN_OK && s < count; s++)
        shapes->series[s] = (rn_lag_series){
            .curves = &curves[s],
            .gene_numbers = study.gene_numbers[s],
            .duration = curves[s].times[curves[s].time_count - 1] - curves[s].times[0],
        };
    shapes->genes = study.genes;
    shapes->gene_count = study.gene_count;
    shapes->series_count = count;
    return status;
}

static int lay_out_rows(rn_lag_shapes *shapes, const rn_lag_basis *bases, rn_arena *arena)
{
    shapes->width = 0;
    for (size_t s = 0; s < shapes->series_count; s++) {
        rn_lag_series *series = &shapes->series[s];
        double noise = series->curves->noise / (bases[s].size * bases[s].size);
        series->noise = shapes->published ? 0 : (float)fmin(noise, LARGEST_WEIGHT);
        series->rank = bases[s].rank;
        series->offset = shapes->width;
        series->cross = RN_NEW(arena, rn_lag_row, (series->rank * series->rank));
        series->delayed = RN_NEW(arena, rn_lag_row, (series->rank * series->rank));
        shapes->width += RN_LAG_WEIGHTS + series->rank;
    }
    shapes->rows = RN_NEW(arena, float, (shapes->gene_count * shapes->width));
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}

int rn_lag_shapes_build(rn_job *job, const rn_curves *curves, size_t count, rn_arena *arena,
                        rn_lag_shapes *shapes)
{
    shapes->power = shapes->published ? 1 : 1.5;
    for (size_t l = 0; l < RN_LAGS; l++)
        shapes->places[l] = pow((double)l / (RN_LAGS - 1), shapes->power);
    rn_arena scratch = {0};
    building b = {job, shapes, RN_NEW(&scratch, rn_lag_basis, count)};
    int status = b.bases ? join_genes(curves, count, arena, shapes) : RN_ERROR_MEMORY;
    if (status == RN_OK)
        status = rn_job_parallel(job, count, find_basis, &b);
    if (status == RN_OK)
        status = lay_out_rows(shapes, b.bases, arena);
    if (status == RN_OK)
        status = rn_job_parallel(job, count, fill_series, &b);
    rn_arena_free(&scratch);
    return status;
}

RN_VECTORIZED static void view_series(const rn_lag_series *series, bool published,
                                      const float *record, rn_lag_view *view)
{
    const float *weights = record + RN_LAG_WEIGHTS;
    rn_lag_row squares, scales;
    mean_squares(weights, series->rank, series->delayed, squares);
    /* Lag 0 spans the whole curve. */
    float noise = series->noise + 1e-4f * squares[0];
    for (size_t l = 0; l < RN_LAGS; l++) {
        scales[l] = inverse_size(squares[published ? 0 : l], squares[0], noise);
        view->energy[l] = squares[l] * scales[l] * scales[l];
    }
    for (size_t j = 0; j < series->rank; j++) {
        combine(weights, series->rank, series->cross + j, series->rank, view->weights[j]);
        for (size_t l = 0; l < RN_LAGS; l++)
            view->weights[j][l] *= scales[l];
    }
}

void rn_lag_view_regulator(const rn_lag_shapes *shapes, size_t gene, rn_lag_view *views)
{
    for (size_t s = 0; s < shapes->series_count; s++) {
        const float *record = rn_lag_record(shapes, gene, s);
        views[s].present = record[RN_LAG_PRESENT] > 0;
        if (views[s].present)
            view_series(&shapes->series[s], shapes->published, record, &views[s]);
    }
}

void rn_lag_match_target(const rn_lag_shapes *shapes, const rn_lag_view *views, size_t gene,
                         rn_lag_match *matches)
{
    for (size_t s = 0; s < shapes->series_count; s++) {
        const float *record = rn_lag_record(shapes, gene, s);
        rn_lag_match match = {.present = views[s].present && record[RN_LAG_PRESENT] > 0};
        if (match.present) {
            for (size_t k = 0; k < shapes->series[s].rank; k++)
                for (size_t l = 0; l < RN_LAGS; l++)
                    match.product[l] += record[RN_LAG_WEIGHTS + k] * views[s].weights[k][l];
            for (size_t l = 0; l < RN_LAGS; l++)
                match.product[l] *= record[RN_LAG_SCALES + l];
            memcpy(match.energy, views[s].energy, sizeof match.energy);
        }
        matches[s] = match;
    }
}

size_t rn_lag_shared_series(const rn_lag_shapes *shapes, size_t first, size_t second)
{
    size_t count = 0;
    for (size_t s = 0; s < shapes->series_count; s++)
        count += rn_lag_record(shapes, first, s)[RN_LAG_PRESENT] > 0 &&
                 rn_lag_record(shapes, second, s)[RN_LAG_PRESENT] > 0;
    return count;
}

static double movement(const rn_lag_shapes *shapes, size_t gene)
{
    double sum = 0;
    for (size_t s = 0; s < shapes->series_count; s++) {
        const float *weights = rn_lag_record(shapes, gene, s) + RN_LAG_WEIGHTS;
        for (size_t k = 0; k < shapes->series[s].rank; k++)
            sum += (double)weights[k] * weights[k];
    }
    return sum;
}

size_t *rn_lag_order_by_movement(const rn_lag_shapes *shapes, rn_arena *arena)
{
    double *movements = RN_NEW(arena, double, shapes->gene_count);
    size_t *order = RN_NEW(arena, size_t, shapes->gene_count);
    if (arena->failed)
        return NULL;
    for (size_t g = 0; g < shapes->gene_count; g++)
        movements[g] = movement(shapes, g);
    rn_order_falling(movements, shapes->gene_count, order);
    return order;
}
