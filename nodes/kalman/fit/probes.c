#include "nodes/kalman/fit/probes.h"

#include <math.h>
#include <string.h>

#include "numerics/linear.h"
#include "numerics/random.h"

enum { BATCH = RN_SPARSE_LANES, LOADING_BATCHES = 2, NOISE_ROWS = 2 };
#define VARIANCE_TOLERANCE 0.03
/* Two ladders, from these multiples of the typical ratio of signal to noise: the priors that are
 * probed, and the loadings at which curves are compared. */
enum { PRIORS = 6, CURVES = PRIORS + 1, GRID = 16, MIXING_STEPS = 100 };
#define LOWEST_PRIOR 0.2
#define LOWEST_SIGNAL 0.003
#define SPACING 2.5

/* Only the variance of a draw matters, and signs are the cheapest draws that scatter least. */
static void draw_signs(const char *purpose, size_t batch, double size, double *values, size_t count)
{
    rn_random random = rn_random_stream(0, purpose, batch);
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++, bits >>= 1) {
        bits = i % 64 == 0 ? rn_random_bits(&random) : bits;
        values[i] = size * (2 * (double)(bits & 1) - 1);
    }
}

int rn_kalman_probe_loading(const rn_kalman_basis *basis, double *loading)
{
    size_t n = basis->count, cells = BATCH * n, genes = basis->matrix.rows;
    rn_arena scratch = {0};
    double *amounts = RN_NEW(&scratch, double, cells), *levels = RN_NEW(&scratch, double, cells);
    double *z = RN_NEW(&scratch, double, cells), *values = RN_NEW(&scratch, double, BATCH *genes);
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    memset(loading, 0, n * sizeof *loading);
    for (size_t batch = 0; status == RN_OK && batch < LOADING_BATCHES; batch++) {
        double means[BATCH] = {0};
        draw_signs("loading", batch, 1, amounts, cells);
        rn_kalman_from_modes(basis, amounts, BATCH, levels);
        memset(values, 0, BATCH * genes * sizeof *values);
        rn_kalman_add_fitted(basis, 1, levels, means, BATCH, values);
        rn_kalman_observe(basis, values, BATCH, levels, z, means);
        for (size_t c = 0; c < cells; c++)
            loading[c % n] += pow(z[c] - basis->loading[c % n] * amounts[c], 2);
    }
    for (size_t j = 0; j < n; j++)
        loading[j] = sqrt(pow(basis->loading[j], 2) + loading[j] / (BATCH * LOADING_BATCHES));
    rn_arena_free(&scratch);
    return status;
}

static double precision_alone(const rn_kalman_basis *basis, size_t set, double prior)
{
    return 1 / prior + basis->loading[set] * basis->loading[set];
}

/* Draws processes and noise, and fits them. A process's error is the one that it would have alone,
 * whose variance is known, plus an uncorrelated rest. Only the rest is measured. */
static int probe_batch(rn_job *job, const rn_kalman_basis *basis, const rn_sparse *joined,
                       double prior, size_t batch, size_t batches, double *variance,
                       rn_arena *scratch)
{
    size_t n = basis->count, cells = BATCH * n, genes = basis->matrix.rows;
    double *amounts = RN_NEW(scratch, double, cells), *levels = RN_NEW(scratch, double, cells);
    double *rest = RN_NEW(scratch, double, cells), *values = RN_NEW(scratch, double, BATCH *genes);
    double *sizes = RN_NEW(scratch, double, genes), means[BATCH];
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    draw_signs("processes", batch, sqrt(prior), amounts, cells);
    draw_signs("noise", batch, 1, values, BATCH * genes);
    for (size_t g = 0; g < genes; g++)
        sizes[g] = basis->precisions[g] > 0 ? 1 / sqrt(basis->precisions[g]) : 0;
    for (size_t t = 0; t < BATCH; t++)
        for (size_t g = 0; g < genes; g++)
            values[t * genes + g] *= sizes[g];
    rn_kalman_observe(basis, values, BATCH, levels, rest, means);
    for (size_t c = 0, j = 0; c < cells; c++, j = c % n)
        rest[c] = basis->scales[j] * (basis->loading[j] * rest[c] - amounts[c] / prior) /
                  precision_alone(basis, j, prior);
    rn_kalman_from_modes(basis, amounts, BATCH, levels);
    rn_kalman_add_fitted(basis, 1, levels, means, BATCH, values);
    rn_kalman_solution found;
    int status = rn_kalman_regress(job, basis, (rn_kalman_ridge){prior, 1, VARIANCE_TOLERANCE},
                                   values, BATCH, scratch, &found);
    if (status != RN_OK)
        return status;
    rn_add_scaled(levels, -1, found.state, cells);
    rn_sparse_add_product(joined, 1, levels, BATCH, rest, basis->room);
    for (size_t c = 0; c < cells; c++)
        variance[c % n] += rest[c] * rest[c] / (double)(BATCH * batches);
    return RN_OK;
}

static int probe_sample(rn_job *job, const rn_kalman_basis *basis, const rn_sparse *joined,
                        double prior, size_t first, size_t batches, double *variance)
{
    for (size_t j = 0; j < basis->count; j++)
        variance[j] = basis->scales[j] * basis->scales[j] / precision_alone(basis, j, prior);
    int status = RN_OK;
    for (size_t batch = first; status == RN_OK && batch < first + batches; batch++) {
        rn_arena scratch = {0};
        status = probe_batch(job, basis, joined, prior, batch, batches, variance, &scratch);
        rn_arena_free(&scratch);
    }
    return status;
}

int rn_kalman_probe_sample(rn_job *job, const rn_kalman_basis *basis, const rn_sparse *joined,
                           double prior, double *variance)
{
    return probe_sample(job, basis, joined, prior, 0, PRIORS, variance);
}

/* What is new in a process at a typical time, over what is new in a gene's residual. */
static double typical_ratio(const rn_kalman_step *steps, size_t times)
{
    double logs = 0, count = 0, drift = 0, lasting = 0;
    for (const rn_kalman_step *step = steps; step < steps + times; step++) {
        drift = step->carry * step->carry * drift + step->drift;
        lasting = step->persist * step->persist * lasting + step->renew;
        if (isinf(step->noise) || drift == 0)
            continue;
        logs += log(drift / (lasting + step->noise));
        count++;
        lasting *= step->noise / (lasting + step->noise);
        drift = 0;
    }
    return exp(logs / fmax(count, 1));
}

/* Non-negative amounts of the curves, whose sum is relatively closest to the wanted one. The
 * multiplicative steps spread them over like curves, so that the probes' errors average out. */
static void mix_curves(double curves[CURVES][GRID], const double *wanted, double *amounts)
{
    double relative[CURVES][GRID], gram[CURVES][CURVES], sums[CURVES];
    for (size_t i = 0; i < CURVES; i++) {
        for (size_t l = 0; l < GRID; l++)
            relative[i][l] = curves[i][l] / wanted[l];
        sums[i] = rn_sum(relative[i], GRID);
        amounts[i] = 1 / sums[i];
        for (size_t k = 0; k <= i; k++)
            gram[i][k] = gram[k][i] = rn_dot(relative[i], relative[k], GRID);
    }
    for (size_t step = 0; step < MIXING_STEPS; step++) {
        double fitted[CURVES] = {0};
        for (size_t k = 0; k < CURVES; k++)
            for (size_t i = 0; i < CURVES; i++)
                fitted[i] += gram[k][i] * amounts[k];
        for (size_t i = 0; i < CURVES; i++)
            amounts[i] *= sums[i] / fitted[i];
    }
}

/* An activity's variance is a sum over the eigenvectors, of a curve of their loadings. That of the
 * smoother at any time is close to a mixture of those of single samples, under several priors, and
 * of no sample. The same mixture of the probes' variances then needs no eigenvectors. */
int rn_kalman_probe_series(rn_job *job, const rn_kalman_basis *basis, const rn_sparse *joined,
                           const rn_kalman_step *steps, size_t times, double *variance)
{
    size_t n = basis->count;
    double ratio = typical_ratio(steps, times), loading[GRID], curves[CURVES][GRID];
    for (size_t l = 0; l < GRID; l++) {
        loading[l] = sqrt(LOWEST_SIGNAL * pow(SPACING, (double)l) / ratio);
        curves[PRIORS][l] = 1;
    }
    rn_arena scratch = {0};
    rn_kalman_chain chain = rn_kalman_chain_new(GRID, times, steps, loading, &scratch);
    double *probed = RN_NEW(&scratch, double, CURVES *n);
    double *z = RN_NEW(&scratch, double, times *GRID),
           *wanted = RN_NEW(&scratch, double, times *GRID);
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t i = 0; status == RN_OK && i < PRIORS; i++) {
        double prior = ratio * LOWEST_PRIOR * pow(SPACING, (double)i);
        for (size_t l = 0; l < GRID; l++)
            curves[i][l] = 1 / (1 / prior + loading[l] * loading[l]);
        status = probe_sample(job, basis, joined, prior, i, 1, probed + i * n);
    }
    for (size_t j = 0; status == RN_OK && j < n; j++)
        for (size_t e = joined->start[j]; e < joined->start[j + 1]; e++)
            probed[PRIORS * n + j] += pow(joined->value[e] * basis->scales[joined->column[e]], 2);
    if (status == RN_OK)
        rn_kalman_smooth_modes(&chain, z, NULL, z, wanted);
    for (size_t t = 0; status == RN_OK && t < times; t++) {
        double amounts[CURVES] = {0};
        if (wanted[t * GRID + GRID - 1] > 0)
            mix_curves(curves, wanted + t * GRID, amounts);
        rn_multiply(RN_AB, 1, n, CURVES, 1, amounts, CURVES, probed, n, 0, variance + t * n, n);
    }
    rn_arena_free(&scratch);
    return status;
}

/* Rows that are solved together meet the same steps, so this holds at any tolerance. */
int rn_kalman_probe_regress(rn_job *job, const rn_kalman_basis *basis, rn_kalman_ridge ridge,
                            double *values, size_t rows, double *levels, double *freedom)
{
    size_t genes = basis->matrix.rows, cells = rows * genes;
    rn_arena scratch = {0};
    double *all = RN_NEW(&scratch, double, cells + NOISE_ROWS * genes), left = 0;
    if (!all)
        return RN_ERROR_MEMORY;
    draw_signs("freedom", 0, sqrt(ridge.noise), all + cells, NOISE_ROWS * genes);
    if (rows > 0)
        memcpy(all, values, cells * sizeof *all);
    rn_kalman_solution found;
    int status = rn_kalman_regress(job, basis, ridge, all, rows + NOISE_ROWS, &scratch, &found);
    for (size_t c = 0; c < NOISE_ROWS * genes; c++)
        left += rn_kalman_is_linked(basis, c % genes) ? all[cells + c] * all[cells + c] : 0;
    *freedom =
        basis->linked_genes > 0 ? left / (NOISE_ROWS * basis->linked_genes * ridge.noise) : 1;
    if (status == RN_OK && rows > 0) {
        memcpy(values, all, cells * sizeof *values);
        memcpy(levels, found.state, rows * basis->count * sizeof *levels);
    }
    rn_arena_free(&scratch);
    return status;
}
