#include "nodes/kalman/fit/smoother.h"

#include <math.h>
#include <string.h>

#include "nodes/kalman/fit/probes.h"
#include "numerics/linear.h"

typedef struct smoother {
    rn_job *job;
    const rn_kalman_course *course;
    const rn_kalman_model *model;
    size_t n, times, cells;
    rn_kalman_gaps gaps;
    rn_kalman_chain chain;
    double *readout;   /* a row for each rotated mode: what it adds to each reported activity */
    double *z, *other; /* room for times x sets */
} smoother;

static int rotated_variance(smoother *s, double *variance, rn_arena *scratch)
{
    const rn_kalman_basis *basis = s->model->basis;
    size_t n = s->n;
    double *squares = RN_NEW(scratch, double, n *n);
    s->readout = RN_NEW(scratch, double, n *n);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    rn_sparse_add_product(s->model->joined, 1, basis->modes, n, s->readout, basis->room);
    for (size_t i = 0; i < n * n; i++)
        squares[i] = s->readout[i] * s->readout[i];
    rn_kalman_smooth_modes(&s->chain, s->z, NULL, s->z, s->other);
    rn_multiply(RN_AB, s->times, n, n, 1, s->other, n, squares, n, 0, variance, n);
    return RN_OK;
}

/* The z of a 1 in a gap, at its time. */
static void observe_gap(const smoother *s, size_t gap, double *z)
{
    const rn_kalman_basis *basis = s->model->basis;
    size_t gene = s->gaps.places[gap] % s->gaps.gene_count;
    memset(s->other, 0, s->n * sizeof *s->other);
    for (size_t e = basis->matrix.start[gene]; e < basis->matrix.start[gene + 1]; e++)
        s->other[basis->matrix.column[e]] = basis->matrix.value[e];
    rn_add_scaled(s->other, -basis->precisions[gene], basis->centre, s->n);
    rn_kalman_to_modes(basis, s->other, 1, z);
}

/* A row of the gaps' precision matrix, which is that of the noise less what the offset and the
 * modes would explain. `units` has observe_gap's row for each gap. */
static void find_precision(const smoother *s, size_t gap, const double *units, double *row,
                           double *room)
{
    const rn_kalman_basis *basis = s->model->basis;
    size_t n = s->n, genes = s->gaps.gene_count;
    size_t time = s->gaps.places[gap] / genes, gene = s->gaps.places[gap] % genes;
    double *of_noise = s->other;
    memset(s->z, 0, s->cells * sizeof *s->z);
    memcpy(s->z + time * n, units + gap * n, n * sizeof *units);
    rn_kalman_smooth_modes(&s->chain, s->z, NULL, s->z, NULL);
    for (size_t t = 0; t < s->times; t++) {
        of_noise[t] = t == time ? basis->precisions[gene] : 0;
        for (size_t k = 0; k < n; k++)
            s->z[t * n + k] *= basis->loading[k];
    }
    rn_kalman_weigh(s->model->steps, s->times, s->z, n, room);
    rn_kalman_weigh(s->model->steps, s->times, of_noise, 1, room);
    for (size_t i = 0; i < s->gaps.count; i++) {
        size_t t = s->gaps.places[i] / genes, g = s->gaps.places[i] % genes;
        row[i] = of_noise[t] * ((g == gene) - basis->share * basis->precisions[g]) -
                 rn_dot(units + i * n, s->z + t * n, n);
    }
}

/* The law of total variance: adds what the uncertain gaps pass on to each activity, for one
 * independent mixture of gaps after another. */
static int add_gap_variance(const smoother *s, double *variance, rn_arena *scratch)
{
    size_t count = s->gaps.count, n = s->n;
    double *mixtures = RN_NEW(scratch, double, count *count);
    double *units = RN_NEW(scratch, double, count *n);
    double *room = RN_NEW(scratch, double, n + 2 * s->times);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        observe_gap(s, i, units + i * n);
    for (size_t i = 0; i < count && !rn_job_cancelled(s->job); i++)
        find_precision(s, i, units, mixtures + i * count, room);
    if (rn_job_cancelled(s->job))
        return RN_ERROR_CANCELLED;
    if (!rn_cholesky(mixtures, count))
        return RN_ERROR_INPUT;
    rn_cholesky_invert(mixtures, count);
    if (!rn_cholesky(mixtures, count))
        return RN_ERROR_INPUT;
    for (size_t m = 0; m < count; m++) {
        if (rn_job_cancelled(s->job))
            return RN_ERROR_CANCELLED;
        memset(s->z, 0, s->cells * sizeof *s->z);
        for (size_t i = m; i < count; i++)
            rn_add_scaled(s->z + s->gaps.places[i] / s->gaps.gene_count * n,
                          mixtures[i * count + m], units + i * n, n);
        rn_kalman_smooth_modes(&s->chain, s->z, NULL, s->z, NULL);
        rn_multiply(RN_AB, s->times, n, n, 1, s->z, n, s->readout, n, 0, s->other, n);
        for (size_t c = 0; c < s->cells; c++)
            variance[c] += s->other[c] * s->other[c];
    }
    return RN_OK;
}

static bool is_gap(const rn_kalman_course *course, size_t time, size_t gene)
{
    return course->measured[time] && isnan(course->values[time * course->gene_count + gene]);
}

/* The noise that a process's gaps add to the mean of its genes, on the scale of z. A value between
 * two known ones is less of a loss than one in a run of gaps. */
static void find_gap_noise(const smoother *s, double *noise, double *lost, double *room)
{
    const rn_kalman_basis *basis = s->model->basis;
    const rn_sparse *w = &basis->matrix;
    double *variance = room, *precision = room + s->times;
    rn_kalman_noise_levels(s->model->steps, s->times, variance, precision);
    for (size_t i = 0; i < s->gaps.count; i++) {
        size_t t = s->gaps.places[i] / w->rows, gene = s->gaps.places[i] % w->rows;
        bool in_run = (t > 0 && is_gap(s->course, t - 1, gene)) ||
                      (t + 1 < s->times && is_gap(s->course, t + 1, gene));
        double doubt = in_run ? sqrt(variance[t] / precision[t]) : 1 / precision[t];
        for (size_t e = w->start[gene]; e < w->start[gene + 1]; e++) {
            noise[t * s->n + w->column[e]] += w->value[e] * w->value[e] * doubt;
            lost[t * s->n + w->column[e]] += w->value[e] * w->value[e];
        }
    }
    for (size_t t = 0; t < s->times; t++)
        for (size_t j = 0, c = t * s->n; j < s->n; j++, c++)
            if (noise[c] > 0)
                noise[c] /= fmax(basis->sizes[j] - lost[c], 1e-9 * lost[c]);
}

/* Scales each variance as it would change if its process were the only one. */
static int widen_for_gaps(const smoother *s, double *variance, rn_arena *scratch)
{
    const rn_kalman_basis *basis = s->model->basis;
    double *loading = RN_NEW(scratch, double, s->n), *room = RN_NEW(scratch, double, 2 * s->times);
    double *noise = RN_NEW(scratch, double, s->cells), *lost = RN_NEW(scratch, double, s->cells);
    double *whole = s->other, *gapped = lost;
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t j = 0; j < s->n; j++)
        loading[j] = sqrt(basis->sizes[j]) * basis->scales[j];
    find_gap_noise(s, noise, lost, room);
    rn_kalman_chain alone = s->chain;
    alone.loading = loading;
    rn_kalman_smooth_modes(&alone, s->z, NULL, s->z, whole);
    rn_kalman_smooth_modes(&alone, s->z, noise, s->z, gapped);
    for (size_t c = 0; c < s->cells; c++)
        variance[c] *= whole[c] > 0 ? gapped[c] / whole[c] : 1;
    return RN_OK;
}

static int find_sd(smoother *s, size_t exact_gaps, double *sd, rn_arena *scratch)
{
    const rn_kalman_basis *basis = s->model->basis;
    s->chain = rn_kalman_chain_new(s->n, s->times, s->model->steps, basis->loading, scratch);
    s->z = RN_NEW(scratch, double, s->cells);
    s->other = RN_NEW(scratch, double, s->cells);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    int status = basis->modes ? rotated_variance(s, sd, scratch)
                              : rn_kalman_probe_series(s->job, basis, s->model->joined,
                                                       s->model->steps, s->times, sd);
    if (status == RN_OK && s->gaps.count > 0)
        status = basis->modes && s->gaps.count <= exact_gaps ? add_gap_variance(s, sd, scratch)
                                                             : widen_for_gaps(s, sd, scratch);
    for (size_t c = 0; c < s->cells; c++)
        sd[c] = sqrt(sd[c]);
    return status;
}

int rn_kalman_smooth(rn_job *job, const rn_kalman_course *course, const rn_kalman_model *model,
                     rn_kalman_accuracy accuracy, const rn_kalman_posterior *posterior)
{
    const rn_kalman_basis *basis = model->basis;
    size_t n = basis->count, times = course->time_count;
    rn_arena scratch = {0};
    smoother s = {job, course, model, n, times, .cells = times * n};
    int status = rn_kalman_gaps_new(basis, model->steps, times, course->values, &scratch, &s.gaps);
    if (status == RN_OK)
        status = rn_kalman_solve(job, basis, &s.gaps, course->values, accuracy.tolerance,
                                 (rn_kalman_solution){posterior->state, posterior->offset},
                                 posterior->filled);
    memset(posterior->activity, 0, s.cells * sizeof *posterior->activity);
    rn_sparse_add_product(model->joined, 1, posterior->state, times, posterior->activity,
                          basis->room);
    if (status == RN_OK && posterior->sd)
        status = find_sd(&s, accuracy.exact_gaps, posterior->sd, &scratch);
    rn_arena_free(&scratch);
    return status;
}
