#include "nodes/kalman/fit/redundancy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nodes/kalman/rows.h"
#include "numerics/linear.h"

/* Each test goes smoothly from no to yes, so that one gene more changes little. */
typedef struct ramp {
    double no, yes;
} ramp;

static const ramp WITHIN = {0.7, 0.85};     /* the share of the smaller set that both have */
static const ramp BEYOND_CHANCE = {0, 0.1}; /* the same, less chance */
static const ramp MISFIT = {0.25, 0.5};     /* of the shared genes, relative to the activity */
/* In a collection of a few sets, no larger overlap counts as chance. */
#define LARGEST_CHANCE_OVERLAP 0.4

typedef struct judge {
    const rn_kalman_weights *weights;
    const rn_kalman_residuals *residuals;
    const rn_kalman_basis *basis;
    double noise;     /* a gene's residual variance, summed over the times */
    double *energies; /* each process's squared level, likewise */
    double *shared;   /* sets x times: the residuals of the genes that each shares with one set */
} judge;

static double climb(ramp r, double value)
{
    return fmin(fmax((value - r.no) / (r.yes - r.no), 0), 1);
}

static double overlap_of(const rn_kalman_basis *basis, size_t j, size_t k)
{
    size_t n = basis->count;
    return fabs(basis->gram[j * n + k]) / fmin(basis->gram[j * n + j], basis->gram[k * n + k]);
}

static double beyond_chance(const rn_kalman_basis *basis, size_t j, size_t k)
{
    size_t n = basis->count;
    double smaller = fmin(basis->gram[j * n + j], basis->gram[k * n + k]);
    double chance = fabs(basis->sums[j] * basis->sums[k]) / basis->linked_genes / smaller;
    chance = fmin(chance, LARGEST_CHANCE_OVERLAP);
    chance = fmin(chance + 3 * sqrt(chance * (1 - chance) / smaller), WITHIN.no);
    return climb(BEYOND_CHANCE, (overlap_of(basis, j, k) - chance) / (1 - chance));
}

static void sum_shared_residuals(const judge *g, size_t j, const double *suspicion)
{
    const rn_kalman_weights *weights = g->weights;
    size_t times = g->residuals->time_count;
    for (size_t k = 0; k < weights->set_count; k++)
        if (suspicion[k] > 0)
            memset(g->shared + k * times, 0, times * sizeof *g->shared);
    for (size_t m = weights->start[j]; m < weights->start[j + 1]; m++) {
        const rn_kalman_link *link = &weights->links[m];
        for (size_t i = 0; i < rn_kalman_sets_of(weights, link->gene); i++) {
            const rn_kalman_link *other = rn_kalman_link_of(weights, link->gene, i);
            for (size_t t = 0; suspicion[other->set] > 0 && t < times; t++) {
                double residual = g->residuals->values[t * weights->gene_count + link->gene];
                g->shared[other->set * times + t] +=
                    isnan(residual) ? 0 : link->weight * other->weight * residual;
            }
        }
    }
}

/* How far the shared genes may be from the sum of the two sets' own genes, given the noise. */
static double misfit(const judge *g, size_t j, size_t k)
{
    size_t n = g->basis->count, times = g->residuals->time_count;
    const double *gram = g->basis->gram, *sums = g->shared + k * times;
    double both = fabs(gram[j * n + k]);
    if (both >= fmin(gram[j * n + j], gram[k * n + k]))
        return 1;
    double variance = 1 / both + 1 / (gram[j * n + j] - both) + 1 / (gram[k * n + k] - both);
    double squares = rn_dot(sums, sums, times) * variance * variance + g->noise * variance;
    double energy = fmax(g->energies[j], g->energies[k]);
    return energy > 0 ? climb(MISFIT, sqrt(squares / energy)) : 1;
}

/* What each process adds to the activity reported for process j. */
static void join_to(const judge *g, size_t j, double *shares)
{
    size_t n = g->basis->count;
    const double *row = g->basis->gram + j * n;
    for (size_t k = 0; k < n; k++)
        shares[k] = k != j && row[k] != 0 ? beyond_chance(g->basis, j, k) : 0;
    if (g->residuals)
        sum_shared_residuals(g, j, shares);
    for (size_t k = 0; k < n; k++) {
        if (shares[k] > 0 && g->residuals)
            shares[k] *= misfit(g, j, k);
        if (row[k] != 0)
            shares[k] =
                fmax(shares[k], climb(WITHIN, overlap_of(g->basis, j, k))) * row[k] / row[j];
    }
    shares[j] = 1;
}

/* As a sparse matrix, with processes in place of genes. The caller frees its links. */
static int find_shares(const judge *g, rn_arena *scratch, rn_kalman_weights *joined)
{
    size_t n = g->basis->count, capacity = 0;
    double *shares = RN_NEW(scratch, double, n);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t j = 0; j < n; j++) {
        join_to(g, j, shares);
        if (!RN_GROW(joined->links, capacity, joined->count + n))
            return RN_ERROR_MEMORY;
        for (size_t k = 0; k < n; k++)
            if (shares[k] != 0)
                joined->links[joined->count++] = (rn_kalman_link){j, k, shares[k], 0};
    }
    return rn_kalman_weights_index(joined, scratch);
}

int rn_kalman_join_redundant(const rn_kalman_weights *weights, const rn_kalman_residuals *residuals,
                             rn_arena *arena, rn_kalman_basis *basis)
{
    size_t n = basis->count, genes = weights->gene_count;
    size_t times = residuals ? residuals->time_count : 0;
    rn_arena scratch = {0};
    judge g = {.weights = weights,
               .residuals = residuals,
               .basis = basis,
               .energies = RN_NEW(&scratch, double, n),
               .shared = RN_NEW(&scratch, double, n *times)};
    for (size_t t = 0; !scratch.failed && t < times; t++) {
        g.noise += rn_kalman_spread_of(residuals->values + t * genes, genes).variance;
        for (size_t j = 0; j < n; j++)
            g.energies[j] += residuals->levels[t * n + j] * residuals->levels[t * n + j];
    }
    rn_kalman_weights joined = {.set_count = n, .gene_count = n};
    basis->readout = RN_NEW(arena, double, n *n);
    int status = basis->readout ? find_shares(&g, &scratch, &joined) : RN_ERROR_MEMORY;
    for (size_t k = 0; status == RN_OK && k < n; k++)
        rn_kalman_project(&joined, basis->modes + k * n, basis->readout + k * n);
    free(joined.links);
    rn_arena_free(&scratch);
    return status;
}
