#include "nodes/kalman/fit/redundancy.h"

#include <stdlib.h>
#include <string.h>

#include "nodes/kalman/rows.h"
#include "numerics/linear.h"
#include "numerics/vectorize.h"

/* Each test goes smoothly from no to yes, so that one gene more changes little. */
typedef struct ramp {
    double no, yes;
} ramp;

static const ramp WITHIN = {0.7, 0.85};     /* the share of the smaller set that both have */
static const ramp BEYOND_CHANCE = {0, 0.1}; /* the same, less chance */
static const ramp MISFIT = {0.25, 0.5};     /* of the shared genes, relative to the activity */
/* In a collection of a few sets, no larger overlap counts as chance. */
#define LARGEST_CHANCE_OVERLAP 0.4
/* Chance gives up to this normal quantile of the shared genes' count, which is skewed. */
#define SIGMAS 3.0

typedef struct judge {
    const rn_kalman_weights *weights;
    const rn_kalman_basis *basis;
    size_t times;      /* 0 without residuals */
    double *residuals; /* genes x times, 0 where missing */
    double noise;      /* a gene's residual variance, summed over the times */
    double *energies;  /* each process's squared level, likewise */

    /* The sets that share genes with the one being judged. */
    uint32_t *others;
    size_t other_count;
    bool *met;
    double *both;      /* for each set: the products of the shared genes' weights, summed */
    double *suspicion; /* for each set */
    double *shared;    /* sets x times: the shared genes' residuals */
} judge;

/* Unlike fmin, this takes one instruction. */
RN_INLINE double lesser(double a, double b)
{
    return a < b ? a : b;
}

RN_INLINE double climb(ramp r, double value)
{
    return value > r.no ? lesser((value - r.no) / (r.yes - r.no), 1) : 0;
}

static void find_others(judge *g, size_t j)
{
    const rn_sparse w = g->basis->matrix;
    size_t count = 0;
    for (size_t m = g->weights->start[j]; m < g->weights->start[j + 1]; m++) {
        const rn_kalman_link link = g->weights->links[m];
        for (size_t e = w.start[link.gene], end = w.start[link.gene + 1]; e < end; e++) {
            uint32_t k = w.column[e];
            g->others[count] = k;
            count += !g->met[k];
            g->met[k] = true;
            g->both[k] += link.weight * w.value[e];
        }
    }
    g->other_count = count;
}

/* How far each overlap is beyond chance. */
RN_VECTORIZED static void suspect_overlaps(const judge *g, size_t j)
{
    const double *sizes = g->basis->sizes, *sums = g->basis->sums, *both = g->both;
    const uint32_t *others = g->others;
    double size = sizes[j], share = sums[j] / g->basis->linked_genes, *suspicion = g->suspicion;
    size_t count = g->other_count;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        int k = (int)others[i];
        double part = 1 / lesser(size, sizes[k]);
        double chance = lesser(fabs(share * sums[k]) * part, LARGEST_CHANCE_OVERLAP);
        double deviation = sqrt(chance * (1 - chance) * part), skew = (1 - 2 * chance) * part;
        chance = lesser(chance + SIGMAS * deviation + (SIGMAS * SIGMAS - 1) / 6 * skew, WITHIN.no);
        suspicion[k] = climb(BEYOND_CHANCE, (fabs(both[k]) * part - chance) / (1 - chance));
    }
    suspicion[j] = 0;
}

RN_VECTORIZED static void sum_shared_residuals(const judge *g, size_t j)
{
    const rn_sparse w = g->basis->matrix;
    size_t times = g->times;
    for (size_t m = g->weights->start[j]; m < g->weights->start[j + 1]; m++) {
        const rn_kalman_link link = g->weights->links[m];
        const double *residuals = g->residuals + link.gene * times;
        for (size_t e = w.start[link.gene], end = w.start[link.gene + 1]; e < end; e++) {
            if (g->suspicion[w.column[e]] == 0)
                continue;
            double *sums = g->shared + w.column[e] * times, product = link.weight * w.value[e];
#pragma omp simd
            for (size_t t = 0; t < times; t++)
                sums[t] += product * residuals[t];
        }
    }
}

/* How far the shared genes may be from the sum of the two sets' own genes, given the noise. */
static double misfit(const judge *g, size_t j, size_t k)
{
    const double *sizes = g->basis->sizes, *sums = g->shared + k * g->times;
    double both = fabs(g->both[k]);
    if (both >= lesser(sizes[j], sizes[k]))
        return 1;
    double variance = 1 / both + 1 / (sizes[j] - both) + 1 / (sizes[k] - both);
    double squares = rn_dot(sums, sums, g->times) * variance * variance + g->noise * variance;
    double energy = fmax(g->energies[j], g->energies[k]);
    return energy > 0 ? climb(MISFIT, sqrt(squares / energy)) : 1;
}

/* What process k adds to the activity reported for process j. Leaves the judge clear of k. */
static double take_share(const judge *g, size_t j, size_t k)
{
    const double *sizes = g->basis->sizes;
    double share = g->suspicion[k], both = g->both[k];
    bool suspected = share > 0;
    if (suspected && g->times > 0) {
        share *= misfit(g, j, k);
        memset(g->shared + k * g->times, 0, g->times * sizeof *g->shared);
    }
    g->both[k] = 0;
    g->met[k] = false;
    if (!suspected)
        return 0;
    return fmax(share, climb(WITHIN, fabs(both) / lesser(sizes[j], sizes[k]))) * both / sizes[j];
}

/* The caller frees the matrix's entries. */
static int find_shares(rn_job *job, judge *g, rn_sparse *joined)
{
    size_t count = 0, column_capacity = 0, value_capacity = 0;
    for (size_t j = 0; j < joined->rows; j++) {
        if (rn_job_cancelled(job))
            return RN_ERROR_CANCELLED;
        find_others(g, j);
        size_t needed = count + g->other_count + 1;
        if (!RN_GROW(joined->column, column_capacity, needed) ||
            !RN_GROW(joined->value, value_capacity, needed))
            return RN_ERROR_MEMORY;
        suspect_overlaps(g, j);
        if (g->times > 0)
            sum_shared_residuals(g, j);
        joined->column[count] = (uint32_t)j;
        joined->value[count++] = 1;
        for (size_t i = 0; i < g->other_count; i++) {
            joined->column[count] = g->others[i];
            joined->value[count] = take_share(g, j, g->others[i]);
            count += joined->value[count] != 0;
        }
        joined->start[j + 1] = count;
    }
    return RN_OK;
}

static void take_residuals(judge *g, const rn_kalman_residuals *residuals)
{
    size_t n = g->basis->count, genes = g->weights->gene_count;
    for (size_t t = 0; t < g->times; t++) {
        g->noise += rn_kalman_spread_of(residuals->values + t * genes, genes).variance;
        for (size_t j = 0; j < n; j++)
            g->energies[j] += residuals->levels[t * n + j] * residuals->levels[t * n + j];
    }
    for (size_t gene = 0; gene < genes; gene++) {
        for (size_t t = 0; rn_kalman_is_linked(g->basis, gene) && t < g->times; t++) {
            double residual = residuals->values[t * genes + gene];
            g->residuals[gene * g->times + t] = isnan(residual) ? 0 : residual;
        }
    }
}

int rn_kalman_join_redundant(rn_job *job, const rn_kalman_weights *weights,
                             const rn_kalman_basis *basis, const rn_kalman_residuals *residuals,
                             rn_arena *arena, rn_sparse *joined)
{
    size_t n = basis->count, times = residuals ? residuals->time_count : 0;
    rn_arena scratch = {0};
    judge g = {.weights = weights,
               .basis = basis,
               .times = times,
               .residuals = RN_NEW(&scratch, double, weights->gene_count *times),
               .energies = RN_NEW(&scratch, double, n),
               .others = RN_NEW(&scratch, uint32_t, n + 1),
               .met = RN_NEW(&scratch, bool, n),
               .both = RN_NEW(&scratch, double, n),
               .suspicion = RN_NEW(&scratch, double, n),
               .shared = RN_NEW(&scratch, double, n *times)};
    rn_sparse grown = {n, n, .start = RN_NEW(arena, size_t, n + 1)};
    int status = RN_ERROR_MEMORY;
    if (grown.start && !scratch.failed) {
        take_residuals(&g, residuals);
        status = find_shares(job, &g, &grown);
    }
    if (status == RN_OK)
        *joined =
            (rn_sparse){n, n, grown.start, RN_COPY(arena, uint32_t, grown.column, grown.start[n]),
                        RN_COPY(arena, double, grown.value, grown.start[n])};
    free(grown.column);
    free(grown.value);
    rn_arena_free(&scratch);
    return arena->failed ? RN_ERROR_MEMORY : status;
}

int rn_kalman_join_none(size_t count, rn_arena *arena, rn_sparse *joined)
{
    *joined = (rn_sparse){count, count, RN_NEW(arena, size_t, count + 1),
                          RN_NEW(arena, uint32_t, count), RN_NEW(arena, double, count)};
    for (size_t j = 0; !arena->failed && j < count; j++) {
        joined->start[j + 1] = j + 1;
        joined->column[j] = (uint32_t)j;
        joined->value[j] = 1;
    }
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}
