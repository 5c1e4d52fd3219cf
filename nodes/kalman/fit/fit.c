#include "nodes/kalman/fit/fit.h"

#include <math.h>
#include <string.h>

#include "nodes/kalman/fit/dynamics.h"
#include "nodes/kalman/fit/probes.h"
#include "nodes/kalman/fit/redundancy.h"
#include "nodes/kalman/fit/variances.h"
#include "nodes/kalman/rows.h"

#define GAPS_PER_REFILL 0.08
#define MOST_REFILLS 6

typedef struct fitting {
    rn_job *job;
    rn_kalman_data data;
    const rn_kalman_weights *weights;
    bool plain;
    rn_kalman_accuracy accuracy;
    rn_kalman_fit *fits;
} fitting;

/* The reference is 0 by definition, but was measured no better than the time beside it. */
static void pin_references(const rn_kalman_course *course, size_t n, rn_kalman_posterior *posterior)
{
    size_t near = 0;
    while (near + 1 < course->time_count && !course->measured[near])
        near++;
    for (size_t t = 0; t < course->time_count; t++) {
        near = course->measured[t] ? t : near;
        if (!course->reference[t])
            continue;
        memset(posterior->activity + t * n, 0, n * sizeof(double));
        memmove(posterior->sd + t * n, posterior->sd + near * n, n * sizeof(double));
    }
}

/* A process without a measured gene could be doing whatever genes do. */
static void doubt_unmeasured(const rn_kalman_course *course, const rn_kalman_basis *basis,
                             const rn_kalman_posterior *posterior)
{
    size_t n = basis->count, genes = course->gene_count;
    for (size_t t = 0; t < course->time_count; t++) {
        double size =
            sqrt(rn_kalman_energy(rn_kalman_spread_of(course->values + t * genes, genes)));
        for (size_t j = 0, c = t * n; j < n; j++, c++) {
            if (basis->sizes[j] == 0) {
                posterior->activity[c] = 0;
                posterior->sd[c] = fmax(posterior->sd[c], size);
            }
        }
    }
}

/* One series on its way to a fit. */
typedef struct series_fit {
    const fitting *all;
    const rn_kalman_course *course;
    rn_kalman_fit *fit;
    rn_kalman_basis basis;
    double *loading; /* of each mode's z, with what the other modes add to it */
} series_fit;

static int find_basis(series_fit *s, rn_arena *arena)
{
    const fitting *f = s->all;
    int status = rn_kalman_basis_new(f->weights, s->course->present, arena, &s->basis);
    if (status == RN_OK && !f->plain) {
        double outside;
        const double *scales = rn_kalman_scales(s->course, f->weights, arena);
        status = scales ? rn_kalman_weigh_outside(f->job, s->course, &s->basis,
                                                  s->fit->posterior.filled, &outside)
                        : RN_ERROR_MEMORY;
        if (status == RN_OK)
            status = rn_kalman_check_offset(f->job, &s->basis, &outside);
        if (status == RN_OK)
            rn_kalman_basis_shape(&s->basis, scales, outside);
    }
    if (status == RN_OK)
        status = rn_kalman_basis_rotate(&s->basis, arena);
    if (status != RN_OK)
        return status;
    s->loading = RN_COPY(arena, double, s->basis.loading, s->basis.count);
    if (!s->loading)
        return RN_ERROR_MEMORY;
    return s->basis.modes ? RN_OK : rn_kalman_probe_loading(&s->basis, s->loading);
}

/* For what the model leaves out. */
static int widen(const series_fit *s, const rn_kalman_model *model,
                 const rn_kalman_residuals *residuals)
{
    const rn_kalman_course *course = s->course;
    const rn_kalman_weights *weights = s->all->weights;
    double *sd = s->fit->posterior.sd;
    rn_kalman_add_scatter(weights, residuals, sd);
    rn_kalman_add_unlisted(course, weights, model, &s->fit->posterior);
    int status = rn_kalman_add_shrinkage(model, residuals, &s->fit->posterior);
    if (status == RN_OK)
        status = rn_kalman_add_doubt(&course->replicates, course->time_count, weights, sd);
    return status == RN_OK
               ? rn_kalman_add_doubt(&course->control_drift, course->time_count, weights, sd)
               : status;
}

/* Estimates the variances with the gaps as they are now filled, and smooths with them. */
static int fit_round(const series_fit *s, bool last)
{
    const fitting *f = s->all;
    rn_kalman_step *steps = s->fit->steps;
    rn_kalman_posterior posterior = s->fit->posterior;
    posterior.sd = last ? posterior.sd : NULL;
    rn_arena scratch = {0};
    rn_kalman_residuals residuals;
    rn_sparse joined;
    rn_kalman_model model = {&s->basis, &joined, steps};
    int status = rn_kalman_residuals_new(f->job, s->course, &s->basis, posterior.filled, &scratch,
                                         &residuals);
    if (status == RN_OK)
        status = rn_kalman_noise_steps(s->course, &residuals, f->plain, steps);
    if (status == RN_OK)
        status = rn_kalman_fit_dynamics(f->job, s->course, s->basis.count, s->loading, residuals.z,
                                        f->plain, steps);
    if (status == RN_OK)
        status = f->plain || !last ? rn_kalman_join_none(s->basis.count, &scratch, &joined)
                                   : rn_kalman_join_redundant(f->job, f->weights, &s->basis,
                                                              &residuals, &scratch, &joined);
    if (status == RN_OK)
        status = rn_kalman_smooth(f->job, s->course, &model, last ? f->accuracy : RN_KALMAN_ROUGH,
                                  &posterior);
    if (status == RN_OK && posterior.sd && !f->plain)
        status = widen(s, &model, &residuals);
    rn_arena_free(&scratch);
    return status;
}

/* `cells` gets the number of values that the present genes could have. */
static size_t count_gaps(const rn_kalman_course *course, size_t *cells)
{
    size_t genes = 0, seen = 0;
    for (size_t g = 0; g < course->gene_count; g++)
        genes += course->present[g];
    *cells = 0;
    for (size_t t = 0; t < course->time_count; t++) {
        if (!course->measured[t])
            continue;
        const double *row = course->values + t * course->gene_count;
        *cells += genes;
        seen += (size_t)rn_kalman_spread_of(row, course->gene_count).count;
    }
    return *cells - seen;
}

/* Straight lines across many gaps pass for noise, so the smoother must first fill them better. */
static size_t count_refills(size_t gaps, size_t cells)
{
    return (size_t)fmin((double)gaps / (double)cells / GAPS_PER_REFILL, MOST_REFILLS);
}

static void keep_expected(const rn_kalman_course *course, rn_kalman_fit *fit)
{
    size_t genes = course->gene_count;
    double *expected = fit->expected;
    for (size_t t = 0; t < course->time_count; t++)
        for (size_t g = 0; course->measured[t] && g < genes; g++)
            if (isnan(course->values[t * genes + g]) && course->present[g])
                *expected++ = fit->posterior.filled[t * genes + g];
}

static int fit_course(const fitting *f, const rn_kalman_course *course, rn_kalman_fit *fit,
                      rn_arena *scratch)
{
    rn_kalman_posterior *posterior = &fit->posterior;
    size_t n = f->weights->set_count, times = course->time_count;
    bool rough = f->accuracy.tolerance >= RN_KALMAN_ROUGH.tolerance;
    *posterior = (rn_kalman_posterior){.filled = rn_kalman_course_filled(course, scratch),
                                       .state = RN_NEW(&fit->arena, double, times *n),
                                       .offset = RN_NEW(&fit->arena, double, times),
                                       .activity = RN_NEW(&fit->arena, double, times *n),
                                       .sd = rough ? NULL : RN_NEW(&fit->arena, double, times *n)};
    size_t cells, gaps = count_gaps(course, &cells);
    fit->expected = RN_NEW(&fit->arena, double, gaps);
    fit->steps = RN_NEW(&fit->arena, rn_kalman_step, times);
    series_fit s = {.all = f, .course = course, .fit = fit};
    int status = fit->arena.failed || scratch->failed ? RN_ERROR_MEMORY : find_basis(&s, scratch);
    for (size_t left = count_refills(gaps, cells) + 1; status == RN_OK && left > 0; left--)
        status = fit_round(&s, left == 1);
    if (status == RN_OK && !rough) {
        doubt_unmeasured(course, &s.basis, posterior);
        pin_references(course, n, posterior);
    }
    if (status == RN_OK && gaps > 0)
        keep_expected(course, fit);
    posterior->filled = NULL;
    return status;
}

static int fit_block(void *context, size_t index)
{
    const fitting *f = context;
    rn_arena scratch = {0};
    rn_arena_free(&f->fits[index].arena);
    int status = fit_course(f, &f->data.courses[index], &f->fits[index], &scratch);
    rn_arena_free(&scratch);
    rn_job_progress(f->job, "series smoothed", index + 1, f->data.count);
    return status;
}

int rn_kalman_fit_all(rn_job *job, rn_kalman_data data, const rn_kalman_weights *weights,
                      bool plain, rn_kalman_accuracy accuracy, rn_kalman_fit *fits)
{
    rn_arena scratch = {0};
    rn_kalman_weights used;
    int status = rn_kalman_weights_copy(weights, false, &scratch, &used);
    fitting f = {job, data, &used, plain, accuracy, fits};
    if (status == RN_OK)
        status = rn_job_parallel(job, data.count, fit_block, &f);
    rn_arena_free(&scratch);
    return status;
}

double *rn_kalman_fit_filled(const rn_kalman_fit *fit, const rn_kalman_course *course,
                             rn_arena *arena)
{
    size_t genes = course->gene_count;
    double *filled = RN_NEW(arena, double, course->time_count *genes);
    const double *expected = fit->expected;
    for (size_t t = 0; filled && t < course->time_count; t++) {
        const double *values = course->values + t * genes;
        for (size_t g = 0; course->measured[t] && g < genes; g++)
            filled[t * genes + g] = !isnan(values[g])    ? values[g]
                                    : course->present[g] ? *expected++
                                                         : 0;
    }
    return filled;
}

void rn_kalman_fits_free(rn_kalman_fit *fits, size_t count)
{
    for (size_t i = 0; fits && i < count; i++)
        rn_arena_free(&fits[i].arena);
}
