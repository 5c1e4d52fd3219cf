#include "nodes/lag/shapes.h"

#include "nodes/lag/basis.h"
#include "numerics/statistics.h"
#include "study/series.h"

enum { GENES_AT_ONCE = 128 };

/* Variances are in units of the typical curve's. */
#define LEAST_VARIANCE 1e-9
#define LARGEST_WEIGHT 1e12

typedef struct building {
    rn_job *job;
    rn_lag_shapes *shapes;
    rn_lag_basis *bases;
} building;

static void fill_record(const rn_lag_series *series, const double *weights, float *record)
{
    double variance = 0;
    for (size_t k = 0; k < series->rank; k++)
        variance += weights[k] * weights[k];
    if (!(variance > LEAST_VARIANCE && variance < LARGEST_WEIGHT * LARGEST_WEIGHT))
        return;
    record[RN_LAG_PRESENT] = 1;
    for (size_t k = 0; k < series->rank; k++)
        record[RN_LAG_WEIGHTS + k] = (float)weights[k];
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
    double *room = RN_NEW(&arena, double, (basis->points * GENES_AT_ONCE));
    double *weights = RN_NEW(&arena, double, (basis->rank * GENES_AT_ONCE));
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    rn_lag_basis_products(basis, b->shapes, series);
    size_t genes = series->curves->gene_count;
    for (size_t first = 0; status == RN_OK && first < genes; first += GENES_AT_ONCE) {
        size_t count = rn_min(GENES_AT_ONCE, genes - first);
        rn_lag_basis_weigh(basis, series->curves, first, count, room, weights);
        for (size_t g = 0; g < count; g++)
            fill_record(series, weights + g * basis->rank,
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
        series->early = RN_NEW(arena, rn_lag_row, (series->rank * (series->rank + 1) / 2));
        series->late = RN_NEW(arena, rn_lag_row, (series->rank * (series->rank + 1) / 2));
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

rn_lag_shapes rn_lag_shapes_mirror(const rn_lag_shapes *shapes, rn_arena *arena)
{
    rn_lag_shapes mirror = *shapes;
    mirror.series = RN_COPY(arena, rn_lag_series, shapes->series, shapes->series_count);
    for (size_t s = 0; !arena->failed && s < shapes->series_count; s++) {
        const rn_lag_series *series = &shapes->series[s];
        size_t rank = series->rank;
        rn_lag_row *cross = mirror.series[s].cross = RN_NEW(arena, rn_lag_row, (rank * rank));
        for (size_t cell = 0; cross && cell < rank * rank; cell++)
            memcpy(cross[cell], series->cross[cell % rank * rank + cell / rank], sizeof *cross);
        mirror.series[s].early = shapes->published ? series->early : series->late;
        mirror.series[s].late = shapes->published ? series->late : series->early;
    }
    return mirror;
}

bool rn_lag_share_a_series(const rn_lag_shapes *shapes, size_t first, size_t second)
{
    for (size_t s = 0; s < shapes->series_count; s++)
        if (rn_lag_record(shapes, first, s)[RN_LAG_PRESENT] > 0 &&
            rn_lag_record(shapes, second, s)[RN_LAG_PRESENT] > 0)
            return true;
    return false;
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
