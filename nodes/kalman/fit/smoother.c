#include "nodes/kalman/fit/smoother.h"

#include <math.h>
#include <string.h>

#include "base/names.h"
#include "numerics/linear.h"

enum { MOST_ITERATIONS = 500 };

typedef struct smoother {
    rn_job *job;
    const rn_kalman_course *course;
    const rn_kalman_model *model;
    size_t n, times;
    rn_kalman_chain chain;
    double *modal, *state, *offset; /* of the last pass */
    double *variance, *precision;   /* of one gene's residual, by time */

    /* The genes that have gaps form a panel of their own, which is all that iterations touch. */
    rn_kalman_weights panel_weights;
    size_t width, gap_count;
    size_t *genes;  /* the course's number for each */
    size_t *gaps;   /* places in the panel */
    double *counts; /* for each gap, the relative precision of its gene */
    double *panel, *room;
} smoother;

void rn_kalman_observe(const rn_kalman_weights *weights, const rn_kalman_basis *basis,
                       const double *values, size_t times, double *totals, double *z)
{
    size_t n = basis->count, genes = weights->gene_count;
    for (size_t t = 0; t < times; t++) {
        rn_kalman_project(weights, values + t * genes, totals + t * n);
        rn_add_scaled(totals + t * n, -rn_kalman_counted_sum(weights, basis, values + t * genes),
                      basis->centre, n);
    }
    rn_kalman_to_modes(basis, totals, times, z);
}

/* One pass over complete values: the whole course's, or the panel's with 0 for all other genes. */
static void pass(smoother *s, const rn_kalman_weights *weights, const double *values,
                 double *variance)
{
    const rn_kalman_basis *basis = s->model->basis;
    size_t n = s->n, genes = weights->gene_count;
    rn_kalman_observe(weights, basis, values, s->times, s->state, s->modal);
    rn_kalman_smooth_modes(&s->chain, s->modal, NULL, s->modal, variance);
    rn_multiply(RN_AB, s->times, n, n, 1, s->modal, n, basis->modes, n, 0, s->state, n);
    for (size_t t = 0; t < s->times; t++)
        s->offset[t] = basis->share * rn_kalman_counted_sum(weights, basis, values + t * genes) -
                       rn_dot(basis->centre, s->state + t * n, n);
}

/* After a pass: the inverse covariance of all the data times those values, at the gaps. */
static void weigh_residuals(smoother *s, double *at_gaps)
{
    for (size_t t = 0; t < s->times; t++) {
        double *row = s->panel + t * s->width;
        rn_kalman_expand(&s->panel_weights, s->state + t * s->n, -1, row);
        for (size_t i = 0; i < s->width; i++)
            row[i] -= s->offset[t];
    }
    rn_kalman_weigh(s->model->steps, s->times, s->panel, s->width, s->room);
    for (size_t i = 0; i < s->gap_count; i++)
        at_gaps[i] = s->panel[s->gaps[i]] * s->counts[i];
}

/* result = the precision matrix of the missing values, times `values`. */
static void apply_precision(smoother *s, const double *values, double *result)
{
    memset(s->panel, 0, s->times * s->width * sizeof *s->panel);
    for (size_t i = 0; i < s->gap_count; i++)
        s->panel[s->gaps[i]] = values[i];
    pass(s, &s->panel_weights, s->panel, NULL);
    weigh_residuals(s, result);
}

static size_t time_of(const smoother *s, size_t gap)
{
    return s->gaps[gap] / rn_max(s->width, 1);
}

static size_t column_of(const smoother *s, size_t gap)
{
    return s->gaps[gap] - time_of(s, gap) * s->width;
}

static bool is_gap(const rn_kalman_course *course, size_t time, size_t gene)
{
    return course->measured[time] && course->present[gene] &&
           isnan(course->values[time * course->gene_count + gene]);
}

static int find_gaps(smoother *s, rn_arena *scratch)
{
    const rn_kalman_basis *basis = s->model->basis;
    size_t genes = s->course->gene_count, count = 0;
    size_t *place = RN_NEW(scratch, size_t, genes);
    s->genes = RN_NEW(scratch, size_t, genes);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t t = 0; t < s->times; t++)
        for (size_t g = 0; g < genes; g++)
            place[g] += is_gap(s->course, t, g);
    for (size_t g = 0; g < genes; g++) {
        count += place[g];
        s->genes[s->width] = g;
        place[g] = place[g] > 0 ? s->width++ : RN_NONE;
    }
    s->gaps = RN_NEW(scratch, size_t, count);
    s->panel = RN_NEW(scratch, double, s->times * s->width);
    s->room = RN_NEW(scratch, double, s->width + 2 * s->times);
    s->counts = RN_NEW(scratch, double, count);
    for (size_t t = 0; !scratch->failed && t < s->times; t++) {
        for (size_t i = 0; i < s->width; i++) {
            if (!is_gap(s->course, t, s->genes[i]))
                continue;
            bool alone = rn_kalman_sets_of(s->model->weights, s->genes[i]) == 0;
            s->counts[s->gap_count] = alone && basis->share > 0 ? basis->outside : 1;
            s->gaps[s->gap_count++] = t * s->width + i;
        }
    }
    return rn_kalman_weights_select(s->model->weights, place, s->width, scratch, &s->panel_weights);
}

/* Moves the gaps' values to where the weighed residuals vanish. */
static int fill_gaps(smoother *s, double tolerance, double *filled, rn_arena *scratch)
{
    size_t count = s->gap_count, genes = s->course->gene_count;
    double *slope = RN_NEW(scratch, double, count), *direction = RN_NEW(scratch, double, count);
    double *bend = RN_NEW(scratch, double, count), *change = RN_NEW(scratch, double, count);
    double *ease = RN_NEW(scratch, double, count), *eased = RN_NEW(scratch, double, count);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    pass(s, s->model->weights, filled, NULL);
    for (size_t t = 0; t < s->times; t++)
        for (size_t i = 0; i < s->width; i++)
            s->panel[t * s->width + i] = filled[t * genes + s->genes[i]];
    weigh_residuals(s, slope);
    for (size_t i = 0; i < count; i++)
        ease[i] = 1 / (s->precision[time_of(s, i)] * s->counts[i]);

    double first = 0, last = 0;
    for (size_t iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        for (size_t i = 0; i < count; i++)
            eased[i] = ease[i] * slope[i];
        double size = rn_dot(slope, eased, count);
        first = iteration == 0 ? size : first;
        if (!(size > tolerance * tolerance * first))
            break;
        if (rn_job_cancelled(s->job))
            return RN_ERROR_CANCELLED;
        double kept = iteration == 0 ? 0 : size / last;
        for (size_t i = 0; i < count; i++)
            direction[i] = kept * direction[i] - eased[i];
        apply_precision(s, direction, bend);
        double curvature = rn_dot(direction, bend, count);
        if (!(curvature > 0))
            break;
        rn_add_scaled(change, size / curvature, direction, count);
        rn_add_scaled(slope, size / curvature, bend, count);
        last = size;
    }
    for (size_t i = 0; i < count; i++)
        filled[time_of(s, i) * genes + s->genes[column_of(s, i)]] += change[i];
    return RN_OK;
}

static void read_out(const smoother *s, double *activity)
{
    size_t n = s->n;
    rn_multiply(RN_AB, s->times, n, n, 1, s->modal, n, s->model->basis->readout, n, 0, activity, n);
}

/* The law of total variance: adds what the uncertain gaps pass on to each activity. */
static int add_gap_variance(smoother *s, double *variance, rn_arena *scratch)
{
    size_t count = s->gap_count, cells = s->times * s->n;
    double *covariance = RN_NEW(scratch, double, count *count);
    double *effects = RN_NEW(scratch, double, count *cells);
    double *unit = RN_NEW(scratch, double, count), *joint = RN_NEW(scratch, double, count *cells);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        if (rn_job_cancelled(s->job))
            return RN_ERROR_CANCELLED;
        unit[i] = 1;
        apply_precision(s, unit, covariance + i * count);
        read_out(s, effects + i * cells);
        unit[i] = 0;
    }
    if (!rn_cholesky(covariance, count))
        return RN_ERROR_INPUT;
    rn_cholesky_invert(covariance, count);
    rn_multiply(RN_AB, count, cells, count, 1, covariance, count, effects, cells, 0, joint, cells);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < cells; c++)
            variance[c] += effects[i * cells + c] * joint[i * cells + c];
    return RN_OK;
}

/* The noise that a process's gaps add to the mean of its genes, on the scale of z. A value between
 * two known ones is less of a loss than one in a run of gaps. */
static void find_gap_noise(const smoother *s, const double *sizes, double *noise, double *lost)
{
    const rn_kalman_weights *weights = &s->panel_weights;
    for (size_t i = 0; i < s->gap_count; i++) {
        size_t t = time_of(s, i), column = column_of(s, i), gene = s->genes[column];
        bool in_run = (t > 0 && is_gap(s->course, t - 1, gene)) ||
                      (t + 1 < s->times && is_gap(s->course, t + 1, gene));
        double doubt = in_run ? sqrt(s->variance[t] / s->precision[t]) : 1 / s->precision[t];
        for (size_t m = 0; m < rn_kalman_sets_of(weights, column); m++) {
            const rn_kalman_link *link = rn_kalman_link_of(weights, column, m);
            noise[t * s->n + link->set] += link->weight * link->weight * doubt;
            lost[t * s->n + link->set] += link->weight * link->weight;
        }
    }
    for (size_t c = 0; c < s->times * s->n; c++)
        if (noise[c] > 0)
            noise[c] /= fmax(sizes[c % s->n] - lost[c], 1e-9 * lost[c]);
}

/* Scales each variance as it would change if its process were the only one. */
static int widen_for_gaps(smoother *s, double *variance, rn_arena *scratch)
{
    size_t n = s->n, cells = s->times * n;
    const rn_kalman_weights *weights = s->model->weights;
    double *sizes = RN_NEW(scratch, double, n), *loading = RN_NEW(scratch, double, n);
    double *noise = RN_NEW(scratch, double, cells), *lost = RN_NEW(scratch, double, cells);
    double *whole = RN_NEW(scratch, double, cells), *gapped = RN_NEW(scratch, double, cells);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (const rn_kalman_link *link = weights->links; link < weights->links + weights->count;
         link++)
        sizes[link->set] += s->course->present[link->gene] ? link->weight * link->weight : 0;
    for (size_t j = 0; j < n; j++)
        loading[j] = sqrt(sizes[j]) * (s->model->scales ? s->model->scales[j] : 1);
    find_gap_noise(s, sizes, noise, lost);
    rn_kalman_chain alone = s->chain;
    alone.loading = loading;
    rn_kalman_smooth_modes(&alone, lost, NULL, lost, whole);
    rn_kalman_smooth_modes(&alone, lost, noise, lost, gapped);
    for (size_t c = 0; c < cells; c++)
        variance[c] *= whole[c] > 0 ? gapped[c] / whole[c] : 1;
    return RN_OK;
}

static int summarize(smoother *s, size_t exact_gaps, rn_kalman_posterior *posterior,
                     rn_arena *scratch)
{
    size_t n = s->n, cells = s->times * n;
    double *modal_variance = RN_NEW(scratch, double, cells);
    double *squares = RN_NEW(scratch, double, n *n), *variance = posterior->sd;
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    pass(s, s->model->weights, posterior->filled, modal_variance);
    memcpy(posterior->state, s->state, cells * sizeof *s->state);
    memcpy(posterior->offset, s->offset, s->times * sizeof *s->offset);
    read_out(s, posterior->activity);
    for (size_t i = 0; i < n * n; i++)
        squares[i] = s->model->basis->readout[i] * s->model->basis->readout[i];
    rn_multiply(RN_AB, s->times, n, n, 1, modal_variance, n, squares, n, 0, variance, n);
    int status = RN_OK;
    if (s->gap_count > exact_gaps)
        status = widen_for_gaps(s, variance, scratch);
    else if (s->gap_count > 0)
        status = add_gap_variance(s, variance, scratch);
    for (size_t c = 0; c < cells; c++)
        posterior->sd[c] = sqrt(variance[c]);
    return status;
}

int rn_kalman_smooth(rn_job *job, const rn_kalman_course *course, const rn_kalman_model *model,
                     rn_kalman_accuracy accuracy, rn_arena *arena, rn_kalman_posterior *posterior)
{
    size_t n = model->basis->count, times = course->time_count, cells = times * n;
    rn_arena scratch = {0};
    smoother s = {
        .job = job,
        .course = course,
        .model = model,
        .n = n,
        .times = times,
        .chain = rn_kalman_chain_new(n, times, model->steps, model->basis->loading, &scratch),
        .modal = RN_NEW(&scratch, double, cells),
        .state = RN_NEW(&scratch, double, cells),
        .offset = RN_NEW(&scratch, double, times),
        .variance = RN_NEW(&scratch, double, times),
        .precision = RN_NEW(&scratch, double, times),
    };
    posterior->state = RN_NEW(arena, double, cells);
    posterior->offset = RN_NEW(arena, double, times);
    posterior->activity = RN_NEW(arena, double, cells);
    posterior->sd = RN_NEW(arena, double, cells);
    int status = arena->failed ? RN_ERROR_MEMORY : find_gaps(&s, &scratch);
    if (status == RN_OK)
        rn_kalman_noise_levels(model->steps, times, s.variance, s.precision);
    if (status == RN_OK && s.gap_count > 0)
        status = fill_gaps(&s, accuracy.tolerance, posterior->filled, &scratch);
    if (status == RN_OK)
        status = summarize(&s, accuracy.exact_gaps, posterior, &scratch);
    rn_arena_free(&scratch);
    return status;
}
