#include "nodes/kalman/fit/residuals.h"

#include <math.h>

#include "nodes/kalman/rows.h"
#include "numerics/linear.h"

size_t rn_kalman_fitted_modes(const rn_kalman_basis *basis)
{
    size_t n = basis->count, fitted = 0;
    while (fitted < rn_min(n, (size_t)basis->linked_genes / 2) &&
           basis->loading[n - 1 - fitted] > 0)
        fitted++;
    return fitted;
}

int rn_kalman_residuals_new(const rn_kalman_course *course, const rn_kalman_weights *weights,
                            const rn_kalman_basis *basis, const double *filled, const double *z,
                            rn_arena *arena, rn_kalman_residuals *residuals)
{
    size_t n = basis->count, genes = course->gene_count, times = course->time_count;
    size_t fitted = rn_kalman_fitted_modes(basis), cells = times * genes;
    double *amounts = RN_NEW(arena, double, times *n);
    *residuals = (rn_kalman_residuals){
        .time_count = times,
        .levels = RN_NEW(arena, double, times *n),
        .values = RN_COPY(arena, double, filled, cells),
        .freedom = 1 - (double)fitted / fmax(basis->linked_genes, 1),
        .least_variance = 1e-6 * rn_dot(filled, filled, cells) / (double)cells + 1e-30,
    };
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t t = 0; t < times; t++)
        for (size_t k = n - fitted; k < n; k++)
            amounts[t * n + k] = z[t * n + k] / basis->loading[k];
    rn_multiply(RN_AB, times, n, n, 1, amounts, n, basis->modes, n, 0, residuals->levels, n);
    for (size_t t = 0; t < times; t++) {
        const double *levels = residuals->levels + t * n, *values = course->values + t * genes;
        double *row = residuals->values + t * genes;
        double offset = basis->share * rn_kalman_counted_sum(weights, basis, row) -
                        rn_dot(basis->centre, levels, n);
        rn_kalman_expand(weights, levels, -1, row);
        for (size_t g = 0; g < genes; g++) {
            bool counts =
                course->measured[t] & !isnan(values[g]) & (rn_kalman_sets_of(weights, g) > 0);
            row[g] = counts ? row[g] - offset : NAN;
        }
    }
    return RN_OK;
}

double rn_kalman_lasting(const double *a, const double *b, size_t genes)
{
    rn_kalman_products p = rn_kalman_products_of(a, b, genes);
    double correlation = p.aa * p.bb > 0 ? p.ab / sqrt(p.aa * p.bb) : 0;
    return fmin(fmax(correlation * p.count / (p.count + 3), 0), RN_KALMAN_MOST_LASTING);
}
