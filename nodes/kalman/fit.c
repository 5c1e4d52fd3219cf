#include "nodes/kalman/fit.h"

#include <string.h>

#include "nodes/kalman/dynamics.h"
#include "nodes/kalman/redundancy.h"
#include "nodes/kalman/variances.h"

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

/* All that the smoother takes as given, from the data with straight lines across the gaps. */
static int fit_parameters(const fitting *f, const rn_kalman_course *course, const double *filled,
                          rn_kalman_basis *basis, rn_arena *scratch, rn_kalman_residuals *residuals,
                          rn_kalman_step *steps)
{
    size_t cells = course->time_count * basis->count;
    double *totals = RN_NEW(scratch, double, cells), *z = RN_NEW(scratch, double, cells);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    rn_kalman_observe(f->weights, basis, filled, course->time_count, totals, z);
    int status = rn_kalman_residuals_new(course, f->weights, basis, filled, z, scratch, residuals);
    if (status == RN_OK)
        status = rn_kalman_noise_steps(course, residuals, f->plain, steps);
    if (status == RN_OK)
        status = rn_kalman_fit_dynamics(course, basis, z, f->plain, steps);
    if (status == RN_OK && !f->plain)
        status = rn_kalman_join_redundant(f->weights, residuals, scratch, basis);
    return status;
}

static int fit_course(const fitting *f, const rn_kalman_course *course, rn_kalman_fit *fit,
                      rn_arena *scratch)
{
    rn_kalman_basis basis;
    rn_kalman_residuals residuals;
    rn_kalman_posterior *posterior = &fit->posterior;
    posterior->filled = rn_kalman_course_filled(course, &fit->arena);
    fit->steps = RN_NEW(&fit->arena, rn_kalman_step, course->time_count);
    const double *scales = f->plain ? NULL : rn_kalman_scales(course, f->weights, scratch);
    if (scratch->failed || fit->arena.failed)
        return RN_ERROR_MEMORY;
    int status =
        rn_kalman_basis_new(f->weights, course->present, scales, f->plain, scratch, &basis);
    if (status == RN_OK)
        status =
            fit_parameters(f, course, posterior->filled, &basis, scratch, &residuals, fit->steps);
    rn_kalman_model model = {f->weights, &basis, scales, fit->steps};
    if (status == RN_OK)
        status = rn_kalman_smooth(f->job, course, &model, f->accuracy, &fit->arena, posterior);
    if (status == RN_OK && !f->plain) {
        rn_kalman_add_scatter(f->weights, &residuals, posterior->sd);
        status = rn_kalman_add_replicate_variance(course, f->weights, posterior->sd);
    }
    if (status == RN_OK)
        pin_references(course, basis.count, posterior);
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
