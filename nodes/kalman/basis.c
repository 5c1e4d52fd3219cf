#include "nodes/kalman/basis.h"

#include <math.h>

#include "numerics/linear.h"
#include "runnel.h"

/* An offset is fitted when this many genes' worth of data tell it from the processes. */
#define OFFSET_EVIDENCE 10.0
/* Sets are redundant from this overlap beyond chance on, and wholly so from the second. */
#define REDUNDANT_FROM 0.05
#define REDUNDANT_AT 0.25
/* In a collection of a few sets, no larger overlap counts as chance. */
#define LARGEST_CHANCE_OVERLAP 0.4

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

typedef struct overlaps {
    size_t count;
    double *gram, *sums;
    double genes, linked_genes;
} overlaps;

/* How far a constant lies from all that the processes can express. If every gene is in exactly
 * two sets, say, an offset would only take away their common activity. */
static double offset_evidence(const overlaps *o, rn_arena *scratch)
{
    size_t n = o->count;
    if (o->genes - o->linked_genes >= OFFSET_EVIDENCE)
        return o->genes - o->linked_genes;
    double *factor = RN_COPY(scratch, double, o->gram, n *n);
    double *solved = RN_COPY(scratch, double, o->sums, n);
    if (scratch->failed)
        return 0;
    for (size_t j = 0; j < n; j++)
        factor[j * n + j] += factor[j * n + j] > 0 ? 1e-8 * factor[j * n + j] : 1;
    if (!rn_cholesky(factor, n))
        return 0;
    rn_cholesky_solve(factor, n, solved, 1);
    return o->genes - rn_dot(solved, o->sums, n);
}

/* From 0, for sets that share genes as if by chance, to 1 for sets that say the same thing. */
static double redundancy(const overlaps *o, size_t j, size_t k)
{
    size_t n = o->count;
    double smaller = fmin(o->gram[j * n + j], o->gram[k * n + k]);
    double overlap = fabs(o->gram[j * n + k]) / smaller;
    double chance = fabs(o->sums[j] * o->sums[k]) / o->linked_genes / smaller;
    chance = fmin(chance, LARGEST_CHANCE_OVERLAP);
    chance = fmin(chance + 3 * sqrt(chance * (1 - chance) / smaller), 0.6);
    double beyond = (overlap - chance) / (1 - chance);
    return fmin(fmax((beyond - REDUNDANT_FROM) / (REDUNDANT_AT - REDUNDANT_FROM), 0), 1);
}

/* The model splits a signal among the sets that repeat one another, in shares that are mostly
 * noise. So a process is reported with what those sets add to its genes, which is well measured. */
static void find_readout(const overlaps *o, const rn_kalman_basis *basis, double *joined)
{
    size_t n = o->count;
    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k < n; k++)
            if (j == k)
                joined[j * n + k] = 1;
            else if (o->gram[j * n + k] != 0)
                joined[j * n + k] = redundancy(o, j, k) * o->gram[j * n + k] / o->gram[j * n + j];
    rn_multiply(RN_ABt, n, n, n, 1, basis->modes, n, joined, n, 0, basis->readout, n);
}

static int find_modes(const overlaps *o, const double *scales, rn_kalman_basis *basis)
{
    size_t n = o->count;
    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k < n; k++)
            basis->modes[j * n + k] = (o->gram[j * n + k] - basis->centre[j] * o->sums[k]) *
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
                        bool plain, rn_arena *arena, rn_kalman_basis *basis)
{
    size_t n = weights->set_count;
    rn_arena scratch = {0};
    overlaps o = {n, RN_NEW(&scratch, double, n *n), RN_NEW(&scratch, double, n), 0, 0};
    double *joined = RN_NEW(&scratch, double, plain ? 0 : n *n);
    *basis = (rn_kalman_basis){.count = n,
                               .centre = RN_NEW(arena, double, n),
                               .loading = RN_NEW(arena, double, n),
                               .modes = RN_NEW(arena, double, n *n)};
    basis->readout = plain ? basis->modes : RN_NEW(arena, double, n *n);
    int status = scratch.failed || arena->failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK) {
        rn_kalman_gram(weights, present, o.gram, o.sums);
        for (size_t g = 0; g < weights->gene_count; g++) {
            o.genes += !present || present[g];
            o.linked_genes += (!present || present[g]) && rn_kalman_sets_of(weights, g) > 0;
        }
        if (!plain && offset_evidence(&o, &scratch) >= OFFSET_EVIDENCE)
            basis->share = 1 / o.genes;
        for (size_t j = 0; j < n; j++)
            basis->centre[j] = o.sums[j] * basis->share;
        status = scratch.failed ? RN_ERROR_MEMORY : find_modes(&o, scales, basis);
    }
    if (status == RN_OK && !plain)
        find_readout(&o, basis, joined);
    rn_arena_free(&scratch);
    return status;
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
