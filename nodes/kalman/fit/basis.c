#include "nodes/kalman/fit/basis.h"

#include <math.h>

#include "numerics/linear.h"
#include "numerics/vectorize.h"
#include "runnel.h"

/* An offset is fitted when this many genes' worth of data tell it from the processes. */
#define OFFSET_EVIDENCE 10.0

void rn_kalman_gram(const rn_kalman_weights *weights, const bool *present, double *gram,
                    double *sums)
{
    for (size_t m = 0; m < weights->count; m++) {
        const rn_kalman_link *link = &weights->links[m];
        if (present && !present[link->gene])
            continue;
        double *row = gram + link->set * weights->set_count;
        sums[link->set] += link->weight;
        for (size_t i = 0; i < rn_kalman_sets_of(weights, link->gene); i++) {
            const rn_kalman_link *other = rn_kalman_link_of(weights, link->gene, i);
            row[other->set] += link->weight * other->weight;
        }
    }
}

bool rn_kalman_factor_gram(double *gram, size_t n)
{
    for (size_t j = 0; j < n; j++)
        gram[j * n + j] += gram[j * n + j] > 0 ? 1e-7 * gram[j * n + j] : 1;
    return rn_cholesky(gram, n);
}

/* How far a constant lies from all that the processes can express. If every gene is in exactly
 * two sets, say, an offset would only take away their common activity. */
static double offset_evidence(const rn_kalman_basis *basis, rn_arena *scratch)
{
    size_t n = basis->count;
    if (basis->genes - basis->linked_genes >= OFFSET_EVIDENCE)
        return basis->genes - basis->linked_genes;
    double *factor = RN_COPY(scratch, double, basis->gram, n *n);
    double *solved = RN_COPY(scratch, double, basis->sums, n);
    if (scratch->failed || !rn_kalman_factor_gram(factor, n))
        return 0;
    rn_cholesky_solve(factor, n, solved, 1);
    return basis->genes - rn_dot(solved, basis->sums, n);
}

static int find_modes(const double *scales, rn_kalman_basis *basis)
{
    size_t n = basis->count;
    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k < n; k++)
            basis->modes[j * n + k] = (basis->gram[j * n + k] - basis->centre[j] * basis->sums[k]) *
                                      (scales ? scales[j] * scales[k] : 1);
    int status = rn_eigen(basis->modes, n, basis->loading);
    if (status != RN_OK)
        return status;
    double rounding = 1e-13 * basis->loading[n - 1];
    for (size_t k = 0; k < n; k++) {
        basis->loading[k] = basis->loading[k] > fabs(rounding) ? sqrt(basis->loading[k]) : 0;
        for (size_t j = 0; scales && j < n; j++)
            basis->modes[k * n + j] *= scales[j];
    }
    return RN_OK;
}

int rn_kalman_basis_new(const rn_kalman_weights *weights, const bool *present, const double *scales,
                        double outside, rn_arena *arena, rn_kalman_basis *basis)
{
    size_t n = weights->set_count;
    *basis = (rn_kalman_basis){.count = n,
                               .outside = outside,
                               .gram = RN_NEW(arena, double, n *n),
                               .sums = RN_NEW(arena, double, n),
                               .centre = RN_NEW(arena, double, n),
                               .loading = RN_NEW(arena, double, n),
                               .modes = RN_NEW(arena, double, n *n)};
    basis->readout = basis->modes;
    if (arena->failed)
        return RN_ERROR_MEMORY;
    rn_kalman_gram(weights, present, basis->gram, basis->sums);
    for (size_t g = 0; g < weights->gene_count; g++) {
        bool linked = rn_kalman_sets_of(weights, g) > 0;
        basis->genes += !present || present[g] ? (linked ? 1 : outside) : 0;
        basis->linked_genes += (!present || present[g]) && linked;
    }
    rn_arena scratch = {0};
    if (outside > 0 && offset_evidence(basis, &scratch) >= OFFSET_EVIDENCE)
        basis->share = 1 / basis->genes;
    bool failed = scratch.failed;
    rn_arena_free(&scratch);
    for (size_t j = 0; j < n; j++)
        basis->centre[j] = basis->sums[j] * basis->share;
    return failed ? RN_ERROR_MEMORY : find_modes(scales, basis);
}

RN_VECTORIZED static double sum_linked(const size_t *gene_start, const double *values, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t g = 0; g < count; g++) {
        double value = values[g];
        sum += gene_start[g + 1] != gene_start[g] ? value : 0.0;
    }
    return sum;
}

double rn_kalman_counted_sum(const rn_kalman_weights *weights, const rn_kalman_basis *basis,
                             const double *values)
{
    return basis->outside * rn_sum(values, weights->gene_count) +
           (1 - basis->outside) * sum_linked(weights->gene_start, values, weights->gene_count);
}

void rn_kalman_to_modes(const rn_kalman_basis *basis, const double *totals, size_t rows, double *z)
{
    size_t n = basis->count;
    /* For one row, packing the matrix would cost BLAS more than the product. */
    if (rows == 1)
        for (size_t k = 0; k < n; k++)
            z[k] = rn_dot(totals, basis->modes + k * n, n);
    else
        rn_multiply(RN_ABt, rows, n, n, 1, totals, n, basis->modes, n, 0, z, n);
    for (size_t t = 0; t < rows; t++)
        for (size_t k = 0; k < n; k++)
            z[t * n + k] = basis->loading[k] > 0 ? z[t * n + k] / basis->loading[k] : 0;
}
