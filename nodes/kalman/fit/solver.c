#include "nodes/kalman/fit/solver.h"

#include <string.h>

#include "nodes/kalman/rows.h"
#include "numerics/linear.h"
#include "numerics/vectorize.h"

enum { MOST_ITERATIONS = 5000 };

/* A vector has a row of modes for each time, and then a mean for each time. The unknowns are the
 * modes' amounts and the offset of the centred W. What they leave unexplained is kept as the z that
 * would call for it, which the modes' smoothers take as it is. */
typedef struct solver {
    const rn_kalman_basis *basis;
    const rn_kalman_gaps *gaps;
    size_t n, times, cells, length;
    rn_kalman_chain chain;
    rn_kalman_solution solution;
    double *values; /* times x genes */
    double *weighed, *room;
} solver;

/* to = kept to + added */
RN_VECTORIZED static void turn_vector(double *to, double kept, const double *added, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = kept * to[i] + added[i];
}

static void observe(const solver *s, double *z)
{
    rn_kalman_gaps_fill(s->gaps, s->values);
    rn_kalman_observe(s->basis, s->values, s->times, s->weighed, z, z + s->cells);
}

/* So that rounding errors cannot grow where nothing checks them. */
static void clear_unmeasured(const solver *s, double *z)
{
    for (size_t t = 0; t < s->times; t++) {
        if (isinf(s->gaps->steps[t].noise)) {
            memset(z + t * s->n, 0, s->n * sizeof *z);
            z[s->cells + t] = 0;
        }
    }
}

static void set_solution(const solver *s, const double *unknowns)
{
    rn_kalman_from_modes(s->basis, unknowns, s->times, s->solution.state);
    for (size_t t = 0; t < s->times; t++)
        s->solution.offset[t] =
            unknowns[s->cells + t] - rn_dot(s->basis->centre, s->solution.state + t * s->n, s->n);
}

static void add_solution(const solver *s, double scale)
{
    rn_kalman_add_fitted(s->basis, scale, s->solution.state, s->solution.offset, s->times,
                         s->values);
}

/* The z of these unknowns, if the modes were independent and no value missing. */
RN_VECTORIZED static void load_modes(const solver *s, const double *unknowns, double *z)
{
    size_t n = s->n;
    const double *loading = s->basis->loading;
    for (size_t t = 0; t < s->times; t++) {
#pragma omp simd
        for (size_t k = 0; k < n; k++)
            z[t * n + k] = loading[k] * unknowns[t * n + k];
    }
    memcpy(z + s->cells, unknowns + s->cells, s->times * sizeof *z);
}

/* Of two z, under the inverse covariance of the noise. */
static double product(const solver *s, const double *a, const double *b)
{
    double *means = s->weighed + s->cells;
    memcpy(s->weighed, a, s->length * sizeof *a);
    rn_kalman_weigh(s->gaps->steps, s->times, s->weighed, s->n, s->room);
    rn_kalman_weigh(s->gaps->steps, s->times, means, 1, s->room);
    return rn_dot(s->weighed, b, s->cells) +
           s->basis->total_precision * rn_dot(means, b + s->cells, s->times);
}

/* The prior may be singular, so its inverse is never applied. `assumed` follows what the smoothers
 * take the direction to explain, prior included, and the genes correct that. */
static int iterate(rn_job *job, const solver *s, double tolerance, double *unknowns,
                   rn_arena *scratch)
{
    size_t length = s->length;
    double *left = RN_NEW(scratch, double, length), *step = RN_NEW(scratch, double, length);
    double *direction = RN_NEW(scratch, double, length), *loaded = RN_NEW(scratch, double, length);
    double *assumed = RN_NEW(scratch, double, length), *explained = RN_NEW(scratch, double, length);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    observe(s, left);
    double last = INFINITY;
    for (size_t iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        clear_unmeasured(s, left);
        rn_kalman_smooth_modes(&s->chain, left, NULL, step, NULL);
        memcpy(step + s->cells, left + s->cells, s->times * sizeof *step);
        load_modes(s, step, loaded);
        double size = product(s, left, loaded);
        if (!isfinite(size))
            return RN_ERROR_INPUT;
        if (s->basis->modes && s->gaps->count == 0) {
            memcpy(unknowns, step, length * sizeof *step);
            break;
        }
        if (size <= (iteration > 0 ? tolerance * tolerance * (double)s->cells : 0))
            break;
        if (rn_job_cancelled(job))
            return RN_ERROR_CANCELLED;
        turn_vector(direction, size / last, step, length);
        turn_vector(assumed, size / last, left, length);
        set_solution(s, direction);
        memset(s->values, 0, s->times * s->gaps->gene_count * sizeof *s->values);
        add_solution(s, 1);
        observe(s, explained);
        load_modes(s, direction, loaded);
        rn_add_scaled(explained, -1, loaded, length);
        rn_add_scaled(explained, 1, assumed, length);
        double curvature = product(s, explained, loaded);
        if (!(curvature > 0))
            break;
        rn_add_scaled(unknowns, size / curvature, direction, length);
        rn_add_scaled(left, -size / curvature, explained, length);
        last = size;
    }
    return RN_OK;
}

/* A gap counts as 0, so its residual is first minus its fitted value. */
static void expect_gaps(const solver *s, const double *values, double *filled)
{
    const rn_kalman_gaps *gaps = s->gaps;
    rn_kalman_zero_missing(values, s->times * gaps->gene_count, s->values);
    add_solution(s, -1);
    for (size_t i = 0; i < gaps->count; i++)
        filled[gaps->places[i]] = -s->values[gaps->places[i]];
    rn_kalman_gaps_fill(gaps, s->values);
    for (size_t i = 0; i < gaps->count; i++)
        filled[gaps->places[i]] += s->values[gaps->places[i]];
}

int rn_kalman_solve(rn_job *job, const rn_kalman_basis *basis, const rn_kalman_gaps *gaps,
                    const double *values, double tolerance, rn_kalman_solution solution,
                    double *filled)
{
    size_t n = basis->count, times = gaps->times, length = times * n + times;
    rn_arena scratch = {0};
    solver s = {.basis = basis,
                .gaps = gaps,
                .n = n,
                .times = times,
                .cells = times * n,
                .length = length,
                .chain = rn_kalman_chain_new(n, times, gaps->steps, basis->loading, &scratch),
                .solution = solution,
                .values = RN_NEW(&scratch, double, times * gaps->gene_count),
                .weighed = RN_NEW(&scratch, double, length),
                .room = RN_NEW(&scratch, double, n + 2 * times)};
    double *unknowns = RN_NEW(&scratch, double, length);
    int status = RN_ERROR_MEMORY;
    if (!scratch.failed) {
        rn_kalman_zero_missing(values, times * gaps->gene_count, s.values);
        status = iterate(job, &s, tolerance, unknowns, &scratch);
    }
    if (status == RN_OK)
        set_solution(&s, unknowns);
    if (status == RN_OK && filled && gaps->count > 0)
        expect_gaps(&s, values, filled);
    rn_arena_free(&scratch);
    return status;
}

int rn_kalman_regress(rn_job *job, const rn_kalman_basis *basis, rn_kalman_ridge ridge,
                      double *values, size_t rows, rn_arena *arena, rn_kalman_solution *solution)
{
    rn_arena scratch = {0};
    rn_kalman_gaps gaps;
    rn_kalman_step *steps = RN_NEW(&scratch, rn_kalman_step, rows);
    for (size_t t = 0; steps && t < rows; t++)
        steps[t] = (rn_kalman_step){.drift = ridge.prior, .noise = ridge.noise};
    *solution = (rn_kalman_solution){RN_NEW(arena, double, rows * basis->count),
                                     RN_NEW(arena, double, rows)};
    int status = arena->failed || !steps
                     ? RN_ERROR_MEMORY
                     : rn_kalman_gaps_new(basis, steps, rows, values, &scratch, &gaps);
    if (status == RN_OK)
        status = rn_kalman_solve(job, basis, &gaps, values, ridge.tolerance, *solution, NULL);
    if (status == RN_OK)
        rn_kalman_add_fitted(basis, -1, solution->state, solution->offset, rows, values);
    rn_arena_free(&scratch);
    return status;
}
