#include "nodes/kalman/fit/fit.h"

#include <math.h>
#include <string.h>

#include "nodes/kalman/fit/dynamics.h"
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
                             double *sd)
{
    size_t n = basis->count, genes = course->gene_count;
    for (size_t t = 0; t < course->time_count; t++) {
        rn_kalman_spread all = rn_kalman_spread_of(course->values + t * genes, genes);
        for (size_t j = 0; j < n; j++)
            if (basis->gram[j * n + j] == 0)
                sd[t * n + j] = fmax(sd[t * n + j], sqrt(all.variance + all.mean * all.mean));
    }
}

/* Estimates the variances with the gaps as they are now filled, and smooths with them. */
static int fit_round(const fitting *f, const rn_kalman_course *course, rn_kalman_basis basis,
                     const double *scales, rn_kalman_accuracy accuracy, rn_kalman_fit *fit)
{
    rn_arena scratch = {0};
    rn_kalman_posterior *posterior = &fit->posterior;
    rn_kalman_residuals residuals;
    size_t cells = course->time_count * basis.count;
    double *totals = RN_NEW(&scratch, double, cells), *z = RN_NEW(&scratch, double, cells);
    int status = RN_ERROR_MEMORY;
    if (!scratch.failed) {
        rn_kalman_observe(f->weights, &basis, posterior->filled, course->time_count, totals, z);
        status = rn_kalman_residuals_new(course, f->weights, &basis, posterior->filled, z, &scratch,
                                         &residuals);
    }
    if (status == RN_OK)
        status = rn_kalman_noise_steps(course, &residuals, f->plain, fit->steps);
    if (status == RN_OK)
        status = rn_kalman_fit_dynamics(course, &basis, z, f->plain, fit->steps);
    if (status == RN_OK && !f->plain)
        status = rn_kalman_join_redundant(f->weights, &residuals, &scratch, &basis);
    rn_kalman_model model = {f->weights, &basis, scales, fit->steps};
    if (status == RN_OK)
        status = rn_kalman_smooth(f->job, course, &model, accuracy, &fit->arena, posterior);
    if (status == RN_OK && !f->plain) {
        rn_kalman_add_scatter(f->weights, &residuals, posterior->sd);
        rn_kalman_add_unlisted(course, &model, posterior);
        status =
            rn_kalman_add_doubt(&course->replicates, course->time_count, f->weights, posterior->sd);
    }
    if (status == RN_OK && !f->plain)
        status = rn_kalman_add_doubt(&course->control_drift, course->time_count, f->weights,
                                     posterior->sd);
    rn_arena_free(&scratch);
    return status;
}

/* Straight lines across many gaps pass for noise, so the smoother must first fill them better. */
static size_t count_refills(const rn_kalman_course *course)
{
    double cells = 0, seen = 0, genes = 0;
    for (size_t g = 0; g < course->gene_count; g++)
        genes += course->present[g];
    for (size_t t = 0; t < course->time_count; t++) {
        const double *row = course->values + t * course->gene_count;
        cells += course->measured[t] ? genes : 0;
        seen += course->measured[t] ? rn_kalman_spread_of(row, course->gene_count).count : 0;
    }
    return (size_t)fmin((1 - seen / cells) / GAPS_PER_REFILL, MOST_REFILLS);
}

static int fit_course(const fitting *f, const rn_kalman_course *course, rn_kalman_fit *fit,
                      rn_arena *scratch)
{
    rn_kalman_posterior *posterior = &fit->posterior;
    posterior->filled = rn_kalman_course_filled(course, &fit->arena);
    fit->steps = RN_NEW(&fit->arena, rn_kalman_step, course->time_count);
    const double *scales = f->plain ? NULL : rn_kalman_scales(course, f->weights, scratch);
    if (scratch->failed || fit->arena.failed)
        return RN_ERROR_MEMORY;
    double outside = 0;
    int status = f->plain
                     ? RN_OK
                     : rn_kalman_outside_precision(course, f->weights, posterior->filled, &outside);
    rn_kalman_basis basis;
    if (status == RN_OK)
        status = rn_kalman_basis_new(f->weights, course->present, scales, outside, scratch, &basis);
    for (size_t left = count_refills(course); status == RN_OK && left > 0; left--)
        status = fit_round(f, course, basis, scales, RN_KALMAN_ROUGH, fit);
    if (status == RN_OK)
        status = fit_round(f, course, basis, scales, f->accuracy, fit);
    if (status == RN_OK) {
        doubt_unmeasured(course, &basis, posterior->sd);
        pin_references(course, basis.count, posterior);
    }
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

void rn_kalman_fits_free(rn_kalman_fit *fits, size_t count)
{
    for (size_t i = 0; fits && i < count; i++)
        rn_arena_free(&fits[i].arena);
}
