#include "nodes/lag/basis.h"

#include <math.h>

#include "numerics/linear.h"
#include "numerics/statistics.h"
#include "numerics/vectorize.h"

enum { FEWEST_POINTS = 48, RUN = 32, MOST_RUNS = 32 };

#define VARIANCE_KEPT 0.998

/* levels[point * count + gene], less the gene's first level; 0 without a curve. */
RN_VECTORIZED static void sample_curves(const rn_curves *curves, size_t points, size_t first,
                                        size_t count, double *levels)
{
    double start = curves->times[0], duration = curves->times[curves->time_count - 1] - start;
    const rn_curve_cell *origins = curves->levels + first;
    for (size_t p = 0; p < points; p++) {
        double *row = levels + p * count;
        rn_curves_at(curves, start + duration * ((double)p + 0.5) / (double)points, first, count,
                     row);
        for (size_t g = 0; g < count; g++)
            row[g] = fabs(row[g] - origins[g]) < 1e100 ? row[g] - origins[g] : 0;
    }
}

/* Gives the curve mean 0 and, noise aside, variance 1. Returns the variance that it had. */
static double standardise(double *levels, size_t points, size_t stride, double noise)
{
    double mean = 0, variance = 0;
    for (size_t p = 0; p < points; p++)
        mean += levels[p * stride] / (double)points;
    for (size_t p = 0; p < points; p++)
        variance += (levels[p * stride] - mean) * (levels[p * stride] - mean) / (double)points;
    double scale = variance > 1e-200 ? 1 / sqrt(variance + noise) : 0;
    for (size_t p = 0; p < points; p++)
        levels[p * stride] = (levels[p * stride] - mean) * scale;
    return variance;
}

/* Over runs of genes that are spread through the series. Returns the median variance. */
static double sum_products(const rn_curves *curves, size_t points, double *levels, double *products)
{
    double variances[RUN * MOST_RUNS];
    size_t moving = 0;
    size_t stride = RUN * rn_blocks(rn_blocks(curves->gene_count, RUN), MOST_RUNS);
    for (size_t first = 0; first < curves->gene_count; first += stride) {
        size_t count = rn_min(RUN, curves->gene_count - first);
        sample_curves(curves, points, first, count, levels);
        for (size_t g = 0; g < count; g++) {
            variances[moving] = standardise(levels + g, points, count, curves->noise);
            moving += variances[moving] > 1e-200;
        }
        rn_multiply(RN_ABt, points, points, count, 1, levels, count, levels, count, 1, products,
                    points);
    }
    return moving ? rn_quantile(variances, moving, 0.5) : 1;
}

static void keep_shapes(const double *vectors, const double *values, rn_lag_basis *basis)
{
    size_t points = basis->points;
    double total = 0, kept = 0;
    for (size_t p = 0; p < points; p++)
        total += values[p];
    for (; basis->rank < RN_LAG_MOST_SHAPES && kept < VARIANCE_KEPT * total; basis->rank++) {
        size_t place = points - 1 - basis->rank;
        kept += values[place];
        for (size_t p = 0; p < points; p++)
            basis->shapes[basis->rank][p] = vectors[place * points + p] * sqrt((double)points);
    }
}

int rn_lag_basis_find(const rn_curves *curves, rn_lag_basis *basis)
{
    size_t points = rn_min(rn_max(2 * curves->time_count, FEWEST_POINTS), RN_LAG_MOST_POINTS);
    *basis = (rn_lag_basis){.points = points};
    rn_arena arena = {0};
    double *levels = RN_NEW(&arena, double, (points * RUN));
    double *products = RN_NEW(&arena, double, (points * points));
    double values[RN_LAG_MOST_POINTS];
    int status = RN_ERROR_MEMORY;
    if (!arena.failed) {
        basis->size = sqrt(sum_products(curves, points, levels, products));
        status = rn_eigen(products, points, values);
    }
    if (status == RN_OK)
        keep_shapes(products, values, basis);
    rn_arena_free(&arena);
    return status;
}

void rn_lag_basis_weigh(const rn_lag_basis *basis, const rn_curves *curves, size_t first,
                        size_t count, double *room, double *weights)
{
    if (basis->rank == 0)
        return;
    sample_curves(curves, basis->points, first, count, room);
    double turned[RN_LAG_MOST_POINTS * RN_LAG_MOST_SHAPES];
    for (size_t k = 0; k < basis->rank; k++)
        for (size_t p = 0; p < basis->points; p++)
            turned[p * basis->rank + k] = basis->shapes[k][p];
    rn_multiply(RN_AtB, count, basis->rank, basis->points,
                1 / (basis->size * (double)basis->points), room, count, turned, basis->rank, 0,
                weights, basis->rank);
}

typedef double stretch[RN_LAG_MOST_SHAPES][RN_LAG_MOST_POINTS];

/* The shapes over a part of the series, by straight lines between their points. */
static void cut_stretch(const rn_lag_basis *basis, double start, double length, bool centred,
                        stretch cut)
{
    double points = (double)basis->points;
    for (size_t k = 0; k < basis->rank; k++) {
        double mean = 0;
        for (size_t p = 0; p < basis->points; p++) {
            double place = start * points + length * ((double)p + 0.5) - 0.5;
            size_t left = rn_min(place > 0 ? (size_t)place : 0, basis->points - 2);
            const double *ends = &basis->shapes[k][left];
            cut[k][p] = ends[0] + (place - (double)left) * (ends[1] - ends[0]);
            mean += cut[k][p] / points;
        }
        for (size_t p = 0; centred && p < basis->points; p++)
            cut[k][p] -= mean;
    }
}

void rn_lag_basis_products(const rn_lag_basis *basis, const rn_lag_shapes *shapes,
                           rn_lag_series *series)
{
    size_t rank = basis->rank, points = basis->points;
    stretch regulator, target;
    for (size_t l = 0; l < RN_LAGS; l++) {
        double lag = shapes->reach * shapes->places[l];
        cut_stretch(basis, 0, 1 - lag, !shapes->published, regulator);
        cut_stretch(basis, lag, 1 - lag, !shapes->published, target);
        double scale = (shapes->published ? 1 - lag : 1) / (double)points;
        for (size_t i = 0, term = 0; i < rank; i++) {
            for (size_t j = 0; j < rank; j++)
                series->cross[i * rank + j][l] =
                    (float)(scale * rn_dot(regulator[i], target[j], points));
            for (size_t j = 0; j <= i; j++, term++) {
                double weight = j < i ? 2 * scale : scale;
                series->early[term][l] =
                    (float)(weight * rn_dot(regulator[i], regulator[j], points));
                series->late[term][l] =
                    shapes->published ? (float)(i == j)
                                      : (float)(weight * rn_dot(target[i], target[j], points));
            }
        }
    }
}
