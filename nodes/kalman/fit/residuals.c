#include "nodes/kalman/fit/residuals.h"

#include <string.h>

#include "nodes/kalman/fit/probes.h"
#include "nodes/kalman/rows.h"
#include "numerics/linear.h"
#include "numerics/vectorize.h"

/* Without eigenvectors, a ridge leaves out the weak modes. This is its prior variance. */
#define LOOSE_PRIOR 30.0
#define LOOSE_TOLERANCE 0.03
/* In genes' variances, a prior that makes a ridge least squares. */
#define FLAT_PRIOR 1e4
#define OUTSIDE_TOLERANCE 0.3
#define LEAST_OUTSIDE 1e-3
/* An offset is fitted when this many genes' worth of data tell it from the processes. */
#define OFFSET_EVIDENCE 10.0
#define EVIDENCE_TOLERANCE 1e-3

size_t rn_kalman_fitted_modes(const rn_kalman_basis *basis)
{
    size_t n = basis->count, fitted = 0;
    while (fitted < rn_min(n, (size_t)basis->linked_genes / 2) &&
           basis->loading[n - 1 - fitted] > 0)
        fitted++;
    return fitted;
}

static int fit_modes(const rn_kalman_basis *basis, double *means, rn_arena *arena,
                     rn_kalman_residuals *residuals)
{
    size_t n = basis->count, times = residuals->time_count, fitted = rn_kalman_fitted_modes(basis);
    double *amounts = RN_NEW(arena, double, times *n);
    if (!amounts)
        return RN_ERROR_MEMORY;
    for (size_t t = 0; t < times; t++)
        for (size_t k = n - fitted; k < n; k++)
            amounts[t * n + k] = residuals->z[t * n + k] / basis->loading[k];
    rn_kalman_from_modes(basis, amounts, times, residuals->levels);
    for (size_t t = 0; t < times; t++)
        means[t] -= rn_dot(basis->centre, residuals->levels + t * n, n);
    rn_kalman_add_fitted(basis, -1, residuals->levels, means, times, residuals->values);
    residuals->freedom = 1 - (double)fitted / fmax(basis->linked_genes, 1);
    return RN_OK;
}

RN_VECTORIZED static void keep_linked(const size_t *start, const double *values, bool measured,
                                      size_t genes, double *residuals)
{
    double blank = measured ? 0 : NAN;
#pragma omp simd
    for (size_t g = 0; g < genes; g++) {
        double residual = residuals[g] + blank + 0 * values[g];
        residuals[g] = start[g + 1] != start[g] ? residual : NAN;
    }
}

int rn_kalman_residuals_new(rn_job *job, const rn_kalman_course *course,
                            const rn_kalman_basis *basis, const double *filled, rn_arena *arena,
                            rn_kalman_residuals *residuals)
{
    size_t n = basis->count, genes = course->gene_count, times = course->time_count;
    double energy = rn_dot(filled, filled, times * genes) / (double)(times * genes);
    double *means = RN_NEW(arena, double, times);
    *residuals = (rn_kalman_residuals){.time_count = times,
                                       .z = RN_NEW(arena, double, times *n),
                                       .levels = RN_NEW(arena, double, times *n),
                                       .values = RN_COPY(arena, double, filled, times *genes),
                                       .least_variance = 1e-6 * energy + 1e-30};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    rn_kalman_observe(basis, filled, times, residuals->levels, residuals->z, means);
    rn_kalman_ridge ridge = {LOOSE_PRIOR, energy, LOOSE_TOLERANCE};
    int status = basis->modes ? fit_modes(basis, means, arena, residuals)
                              : rn_kalman_probe_regress(job, basis, ridge, residuals->values, times,
                                                        residuals->levels, &residuals->freedom);
    for (size_t t = 0; t < times; t++)
        keep_linked(basis->matrix.start, course->values + t * genes, course->measured[t], genes,
                    residuals->values + t * genes);
    return status;
}

static double count_outside(const rn_kalman_basis *basis)
{
    return basis->total_precision - basis->linked_genes;
}

/* The residual variance of the linked genes, over the variance of the others. */
static double compare_variances(const rn_kalman_basis *basis, const double *residuals, size_t rows,
                                double *outsiders)
{
    size_t genes = basis->matrix.rows;
    double inside = 0, outside = 0, alone = count_outside(basis);
    for (size_t g = 0; g < genes; g++)
        outsiders[g] = basis->precisions[g] > 0 && !rn_kalman_is_linked(basis, g) ? 1 : NAN;
    for (const double *row = residuals; row < residuals + rows * genes; row += genes) {
        rn_kalman_products p = rn_kalman_products_of(row, outsiders, genes);
        inside += (rn_dot(row, row, genes) - p.aa) / (basis->linked_genes - (double)basis->count);
        outside += (p.aa - p.ab * p.ab / alone) / (alone - 1);
    }
    return outside > inside ? fmax(inside / outside, LEAST_OUTSIDE) : 1;
}

int rn_kalman_weigh_outside(rn_job *job, const rn_kalman_course *course,
                            const rn_kalman_basis *basis, const double *filled, double *outside)
{
    *outside = 1;
    if (count_outside(basis) < 2 || basis->linked_genes < 2 * (double)basis->count)
        return RN_OK;
    size_t genes = course->gene_count, stride = rn_blocks(course->time_count, RN_SPARSE_LANES);
    size_t rows = rn_blocks(course->time_count, stride);
    rn_arena scratch = {0};
    double *values = RN_NEW(&scratch, double, (rows + 1) * genes);
    if (!values)
        return RN_ERROR_MEMORY;
    for (size_t r = 0; r < rows; r++)
        memcpy(values + r * genes, filled + r * stride * genes, genes * sizeof *values);
    double energy = rn_dot(values, values, rows * genes) / (double)(rows * genes) + 1e-30;
    rn_kalman_ridge ridge = {FLAT_PRIOR * energy, energy, OUTSIDE_TOLERANCE};
    rn_kalman_solution unused;
    int status = rn_kalman_regress(job, basis, ridge, values, rows, &scratch, &unused);
    *outside = compare_variances(basis, values, rows, values + rows * genes);
    rn_arena_free(&scratch);
    return status;
}

/* The evidence is how far a constant lies from all that the processes can express. */
int rn_kalman_check_offset(rn_job *job, const rn_kalman_basis *basis, double *outside)
{
    size_t genes = basis->matrix.rows;
    double evidence = *outside * count_outside(basis);
    if (evidence >= OFFSET_EVIDENCE)
        return RN_OK;
    rn_arena scratch = {0};
    double *constant = RN_NEW(&scratch, double, genes);
    if (!constant)
        return RN_ERROR_MEMORY;
    for (size_t g = 0; g < genes; g++)
        constant[g] = rn_kalman_is_linked(basis, g);
    rn_kalman_ridge ridge = {FLAT_PRIOR, 1, EVIDENCE_TOLERANCE};
    rn_kalman_solution unused;
    int status = rn_kalman_regress(job, basis, ridge, constant, 1, &scratch, &unused);
    if (evidence + rn_dot(constant, constant, genes) < OFFSET_EVIDENCE)
        *outside = 0;
    rn_arena_free(&scratch);
    return status;
}

double rn_kalman_lasting(const double *a, const double *b, size_t genes)
{
    rn_kalman_products p = rn_kalman_products_of(a, b, genes);
    double correlation = p.aa * p.bb > 0 ? p.ab / sqrt(p.aa * p.bb) : 0;
    return fmin(fmax(correlation * p.count / (p.count + 3), 0), RN_KALMAN_MOST_LASTING);
}
