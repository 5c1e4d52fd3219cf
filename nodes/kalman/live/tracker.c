#include "nodes/kalman/live/tracker.h"

#include <string.h>

#include "nodes/kalman/fit/filter.h"
#include "nodes/kalman/fit/probes.h"
#include "nodes/kalman/fit/redundancy.h"
#include "nodes/kalman/rows.h"
#include "numerics/linear.h"
#include "numerics/vectorize.h"
#include "runnel.h"

enum { GAP_ROUNDS = 2, FEW_GENES = 10, ROWS_AT_ONCE = 8 };

/* Where the basis is not rotated, a sample is fitted by a ridge with this prior variance, in units
 * of the noise. Each reported activity then has a filter of its own. */
#define RIDGE_PRIOR 10.0
#define RIDGE_TOLERANCE 0.01

static int use_modes(rn_kalman_lens *lens, rn_arena *arena)
{
    const rn_kalman_basis *basis = &lens->basis;
    size_t n = basis->count;
    lens->fitted = rn_kalman_fitted_modes(basis);
    lens->freedom = 1 - (double)lens->fitted / fmax(basis->linked_genes, 1);
    lens->loading = basis->loading;
    lens->readout = RN_NEW(arena, double, n *n);
    if (!lens->readout)
        return RN_ERROR_MEMORY;
    rn_sparse_add_product(&lens->joined, 1, basis->modes, n, lens->readout, basis->room);
    return RN_OK;
}

static int use_ridge(rn_job *job, rn_kalman_lens *lens, rn_arena *arena)
{
    const rn_kalman_basis *basis = &lens->basis;
    lens->loading = RN_NEW(arena, double, basis->count);
    if (!lens->loading)
        return RN_ERROR_MEMORY;
    int status = rn_kalman_probe_sample(job, basis, &lens->joined, RIDGE_PRIOR, lens->loading);
    if (status != RN_OK)
        return status;
    for (size_t j = 0; j < basis->count; j++)
        lens->loading[j] = 1 / sqrt(lens->loading[j]);
    rn_kalman_ridge ridge = {RIDGE_PRIOR, 1, RIDGE_TOLERANCE};
    return rn_kalman_probe_regress(job, basis, ridge, NULL, 0, NULL, &lens->freedom);
}

int rn_kalman_lens_new(rn_job *job, const rn_kalman_weights *weights, bool plain, rn_arena *arena,
                       rn_kalman_lens *lens)
{
    rn_kalman_basis *basis = &lens->basis;
    *lens = (rn_kalman_lens){.linked = RN_NEW(arena, double, weights->gene_count),
                             .room = RN_NEW(arena, double, 2 * weights->set_count)};
    double outside = plain ? 0 : 1;
    int status = rn_kalman_weights_copy(weights, false, arena, &lens->weights);
    if (status == RN_OK)
        status = rn_kalman_basis_new(&lens->weights, NULL, arena, basis);
    if (status == RN_OK && !plain)
        status = rn_kalman_check_offset(job, basis, &outside);
    if (status != RN_OK)
        return status;
    for (size_t g = 0; g < weights->gene_count; g++)
        lens->linked[g] = rn_kalman_is_linked(basis, g) ? 1 : NAN;
    rn_kalman_basis_shape(basis, NULL, outside);
    status = plain
                 ? rn_kalman_join_none(basis->count, arena, &lens->joined)
                 : rn_kalman_join_redundant(job, &lens->weights, basis, NULL, arena, &lens->joined);
    if (status == RN_OK)
        status = rn_kalman_basis_rotate(basis, arena);
    if (status != RN_OK)
        return status;
    return basis->modes ? use_modes(lens, arena) : use_ridge(job, lens, arena);
}

rn_kalman_moment rn_kalman_moment_new(const rn_kalman_lens *lens, rn_arena *arena)
{
    size_t n = lens->basis.count;
    return (rn_kalman_moment){.state = RN_NEW(arena, double, n *RN_KALMAN_STATE_ROWS),
                              .residuals = RN_NEW(arena, double, lens->weights.gene_count),
                              .levels = RN_NEW(arena, double, n),
                              .sizes = RN_NEW(arena, double, n),
                              .z = RN_NEW(arena, double, n)};
}

/* sums = the rows of an n x n matrix, or their squares, times the amounts. Taking several rows at a
 * time spares most of the stores. */
RN_INLINE void combine_rows(const double *rows, size_t n, const double *amounts, bool squared,
                            double *sums)
{
    memset(sums, 0, n * sizeof *sums);
    for (size_t k = 0; k < n; k += ROWS_AT_ONCE) {
        const double *row[ROWS_AT_ONCE];
        double amount[ROWS_AT_ONCE];
        for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
            row[i] = rows + rn_min(k + i, n - 1) * n;
            amount[i] = k + i < n ? amounts[k + i] : 0;
        }
#pragma omp simd
        for (size_t j = 0; j < n; j++) {
            double sum = sums[j];
            for (size_t i = 0; i < ROWS_AT_ONCE; i++)
                sum += amount[i] * (squared ? row[i][j] * row[i][j] : row[i][j]);
            sums[j] = sum;
        }
    }
}

/* Of least squares, as in residuals.h. */
RN_VECTORIZED static void find_residuals(const rn_kalman_lens *lens, const double *values,
                                         double centre, rn_kalman_moment *moment)
{
    const rn_kalman_basis *basis = &lens->basis;
    size_t n = basis->count, genes = lens->weights.gene_count;
    double *amounts = lens->room, *levels = lens->room + n, *residuals = moment->residuals;
    for (size_t k = 0; k < n; k++)
        amounts[k] = k >= n - lens->fitted ? moment->z[k] / basis->loading[k] : 0;
    combine_rows(basis->modes, n, amounts, false, levels);
    double offset = centre - rn_dot(basis->centre, levels, n);
    const double *linked = lens->linked;
#pragma omp simd
    for (size_t g = 0; g < genes; g++)
        residuals[g] = (values[g] - offset) * linked[g];
    rn_kalman_expand(&lens->weights, levels, -1, residuals);
}

/* At first, missing genes are taken to be like the rest of their sets. Rounds of EM then give them
 * the values that the processes expect. */
static void observe_modes(const rn_kalman_lens *lens, const double *values, double centre,
                          rn_kalman_moment *after)
{
    size_t n = lens->basis.count;
    double *totals = lens->room, *other = lens->room + n;
    bool complete = true;
    for (size_t j = 0; j < n; j++) {
        totals[j] = after->levels[j] * lens->basis.sizes[j];
        complete &= after->sizes[j] > (1 - 1e-9) * lens->basis.sizes[j];
    }
    rn_kalman_to_modes(&lens->basis, totals, 1, after->z);
    find_residuals(lens, values, centre, after);
    for (int round = 0; !complete && round < GAP_ROUNDS; round++) {
        rn_kalman_average(&lens->weights, after->residuals, 0, totals, other);
        for (size_t j = 0; j < n; j++)
            totals[j] *= other[j];
        rn_kalman_to_modes(&lens->basis, totals, 1, other);
        rn_add_scaled(after->z + n - lens->fitted, 1, other + n - lens->fitted, lens->fitted);
        find_residuals(lens, values, centre, after);
    }
}

static int observe_ridge(const rn_kalman_lens *lens, const double *values, double energy,
                         rn_kalman_moment *after)
{
    const rn_kalman_basis *basis = &lens->basis;
    size_t n = basis->count, genes = lens->weights.gene_count;
    rn_arena scratch = {0};
    rn_kalman_solution found;
    rn_kalman_ridge ridge = {RIDGE_PRIOR * energy, energy, RIDGE_TOLERANCE};
    memcpy(after->residuals, values, genes * sizeof *values);
    int status = rn_kalman_regress(NULL, basis, ridge, after->residuals, 1, &scratch, &found);
    memset(after->z, 0, n * sizeof *after->z);
    if (status == RN_OK)
        rn_sparse_add_product(&lens->joined, 1, found.state, 1, after->z, basis->room);
    for (size_t j = 0; j < n; j++)
        after->z[j] = (after->sizes[j] > 0 ? after->z[j] : after->levels[j]) * lens->loading[j];
    for (size_t g = 0; g < genes; g++)
        after->residuals[g] *= lens->linked[g];
    rn_arena_free(&scratch);
    return status;
}

/* The processes' steps beyond chance, each weighted by its own size: a plain mean would hold back
 * the few that respond. */
static double find_drift(const rn_kalman_lens *lens, const rn_kalman_moment *before,
                         const rn_kalman_moment *after, double noise)
{
    double sum = 0, squares = 0, chances = 0;
    for (size_t j = 0; j < lens->basis.count; j++) {
        double step = after->levels[j] - (before->begun ? before->levels[j] : 0);
        double chance = after->sizes[j] > 0 ? noise / after->sizes[j] : 0;
        double excess = step * step > chance ? step * step - chance : 0;
        sum += excess;
        squares += excess * excess;
        chances += chance;
    }
    return fmax(sum > 0 ? squares / sum : 0, chances / (double)lens->basis.count);
}

/* The mean of all the lens's genes. Missing ones are like the others of their kind, in a set or in
 * none; where few of the latter were measured, they are taken to be near 0. */
static double find_centre(const rn_kalman_lens *lens, const double *values, rn_kalman_spread all)
{
    size_t genes = lens->weights.gene_count;
    if (lens->basis.share == 0 || all.count == (double)genes)
        return lens->basis.share == 0 ? 0 : all.mean;
    rn_kalman_products linked = rn_kalman_products_of(values, lens->linked, genes);
    double others = (all.mean * all.count - linked.ab) / fmax(all.count - linked.count, FEW_GENES);
    double share = lens->basis.linked_genes / (double)genes;
    return share * linked.ab / fmax(linked.count, 1) + (1 - share) * others;
}

/* A wholly missing set is taken to stand still. */
static int observe(const rn_kalman_lens *lens, const rn_kalman_moment *before, const double *values,
                   rn_kalman_spread spread, rn_kalman_moment *after)
{
    double centre = find_centre(lens, values, spread);
    rn_kalman_average(&lens->weights, values, centre, after->levels, after->sizes);
    for (size_t j = 0; before->begun && j < lens->basis.count; j++)
        if (after->sizes[j] == 0)
            after->levels[j] = before->levels[j];
    if (!lens->readout)
        return observe_ridge(lens, values, rn_kalman_energy(spread), after);
    observe_modes(lens, values, centre, after);
    return RN_OK;
}

int rn_kalman_track(const rn_kalman_lens *lens, const rn_kalman_moment *before,
                    const double *values, rn_kalman_moment *after, bool *moved)
{
    size_t n = lens->basis.count;
    rn_kalman_spread spread = rn_kalman_spread_of(values, lens->weights.gene_count);
    double energy = rn_kalman_energy(spread);
    *moved = energy > RN_KALMAN_NO_ENERGY && energy < 1e100;
    int status = *moved ? observe(lens, before, values, spread, after) : RN_OK;
    if (status != RN_OK || !*moved)
        return status;
    size_t genes = lens->weights.gene_count;
    rn_kalman_products own = rn_kalman_products_of(after->residuals, after->residuals, genes);
    double freedom = own.count * lens->freedom;
    double variance = fmax(own.aa / fmax(freedom, 1), 1e-6 * energy), earlier = 0, correlation = 0;
    if (before->begun) {
        earlier = before->variance;
        correlation = rn_kalman_lasting(before->residuals, after->residuals, genes);
        memcpy(after->state, before->state, n * RN_KALMAN_STATE_ROWS * sizeof *after->state);
    } else {
        memset(after->state, 0, n * RN_KALMAN_STATE_ROWS * sizeof *after->state);
    }
    double step_noise = variance + earlier - 2 * correlation * sqrt(earlier * variance);
    rn_kalman_step step = {
        .carry = 1,
        .drift = find_drift(lens, before, after, step_noise),
        .persist = before->begun ? correlation * sqrt(variance / earlier) : 0,
        .renew = RN_KALMAN_MOST_LASTING * variance * (1 - correlation * correlation),
        .noise = (1 - RN_KALMAN_MOST_LASTING) * variance,
    };
    rn_kalman_advance(after->state, n, &step, lens->loading, after->z);
    after->begun = true;
    after->variance = variance;
    after->drift = step.drift;
    return RN_OK;
}

RN_VECTORIZED static void read_out(const double *readout, size_t n, const double *state,
                                   double *activity, double *variance)
{
    combine_rows(readout, n, state + RN_KALMAN_X * n, false, activity);
    combine_rows(readout, n, state + RN_KALMAN_XX * n, true, variance);
}

void rn_kalman_moment_read(const rn_kalman_lens *lens, const rn_kalman_moment *moment,
                           double *activity, double *sd)
{
    size_t n = lens->basis.count;
    if (lens->readout) {
        read_out(lens->readout, n, moment->state, activity, sd);
    } else {
        memcpy(activity, moment->state + RN_KALMAN_X * n, n * sizeof *activity);
        memcpy(sd, moment->state + RN_KALMAN_XX * n, n * sizeof *sd);
    }
    for (size_t j = 0; j < n; j++) {
        double seen = moment->sizes[j];
        sd[j] = sqrt(fabs(seen > 0 ? sd[j] * lens->basis.sizes[j] / seen : sd[j] + moment->drift));
    }
}
