#include "nodes/kalman/results/eliminate.h"

#include <math.h>
#include <string.h>

#include "nodes/kalman/rows.h"
#include "numerics/linear.h"

typedef struct least_squares {
    size_t count, times;
    double *inverse; /* of W'W */
    double *levels;  /* a row for each process */
    double squares, cells;
} least_squares;

/* Lets sets repeat one another. */
#define SLIGHT_RIDGE 1e-7

/* W'W and W'1 of the given sets, over the present genes. */
static void form_gram(const rn_kalman_weights *weights, const bool *present, const size_t *sets,
                      size_t count, double *gram, double *sums, size_t *places)
{
    /* The other sets share one place more, which is then dropped. */
    double *row = sums + count;
    for (size_t j = 0; j < weights->set_count; j++)
        places[j] = count;
    for (size_t i = 0; i < count; i++)
        places[sets[i]] = i;
    for (size_t i = 0; i < count; i++) {
        memset(row, 0, (count + 1) * sizeof *row);
        for (size_t m = weights->start[sets[i]]; m < weights->start[sets[i] + 1]; m++) {
            const rn_kalman_link *link = &weights->links[m];
            double weight = present[link->gene] ? link->weight : 0;
            sums[i] += weight;
            for (size_t l = 0; l < rn_kalman_sets_of(weights, link->gene); l++) {
                const rn_kalman_link *other = rn_kalman_link_of(weights, link->gene, l);
                row[places[other->set]] += weight * other->weight;
            }
        }
        row[i] += row[i] > 0 ? SLIGHT_RIDGE * row[i] : 1;
        memcpy(gram + i * count, row, count * sizeof *row);
    }
}

static int fit_all(const rn_kalman_course *course, const rn_kalman_weights *weights,
                   const rn_kalman_fit *smoothed, const size_t *sets, least_squares *fit,
                   rn_arena *scratch)
{
    size_t n = weights->set_count, count = fit->count, times = fit->times;
    double *sums = RN_NEW(scratch, double, 2 * count + 1);
    size_t *places = RN_NEW(scratch, size_t, n);
    double *totals = RN_NEW(scratch, double, n), *right = RN_NEW(scratch, double, count *times);
    double *linked = RN_NEW(scratch, double, course->gene_count);
    const double *filled = rn_kalman_fit_filled(smoothed, course, scratch);
    fit->inverse = RN_NEW(scratch, double, count *count);
    fit->levels = RN_NEW(scratch, double, count *times);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    form_gram(weights, course->present, sets, count, fit->inverse, sums, places);
    if (!rn_cholesky(fit->inverse, count))
        return RN_ERROR_INPUT;
    rn_cholesky_invert(fit->inverse, count);
    for (size_t g = 0; g < course->gene_count; g++)
        linked[g] = course->present[g] && rn_kalman_sets_of(weights, g) > 0 ? 1 : NAN;
    for (size_t t = 0; t < times; t++) {
        if (!course->measured[t])
            continue;
        const double *row = filled + t * course->gene_count;
        double offset = smoothed->posterior.offset[t];
        rn_kalman_project(weights, row, totals);
        for (size_t i = 0; i < count; i++)
            right[i * times + t] = totals[sets[i]] - offset * sums[i];
        rn_kalman_products p = rn_kalman_products_of(row, linked, course->gene_count);
        fit->squares += p.aa - 2 * offset * p.ab + offset * offset * p.count;
        fit->cells += p.count;
    }
    rn_multiply(RN_AB, count, times, count, 1, fit->inverse, count, right, times, 0, fit->levels,
                times);
    fit->squares -= rn_dot(fit->levels, right, count * times);
    return RN_OK;
}

static double cost_of_dropping(const least_squares *fit, size_t i)
{
    const double *levels = fit->levels + i * fit->times;
    return rn_dot(levels, levels, fit->times) / fit->inverse[i * fit->count + i];
}

/* `places` holds the rows that are still in, and after them those that were dropped. */
static void drop_all(least_squares *fit, size_t *places, double *errors)
{
    size_t count = fit->count;
    for (size_t kept = count; kept > 0; kept--) {
        errors[kept] = fmax(fit->squares, 0) / fmax(fit->cells, 1);
        size_t cheapest = 0;
        double cost = INFINITY;
        for (size_t i = 0; i < kept; i++) {
            double own = cost_of_dropping(fit, places[i]);
            cheapest = own < cost ? i : cheapest;
            cost = fmin(own, cost);
        }
        size_t gone = places[cheapest];
        places[cheapest] = places[kept - 1];
        places[kept - 1] = gone;
        fit->squares += cost;
        const double *row = fit->inverse + gone * count;
        for (size_t i = 0; i + 1 < kept; i++) {
            double share = -row[places[i]] / row[gone];
            rn_add_scaled(fit->inverse + places[i] * count, share, row, count);
            rn_add_scaled(fit->levels + places[i] * fit->times, share,
                          fit->levels + gone * fit->times, fit->times);
        }
    }
    errors[0] = fit->squares / fmax(fit->cells, 1);
}

int rn_kalman_eliminate(const rn_kalman_course *course, const rn_kalman_weights *weights,
                        const rn_kalman_fit *smoothed, size_t *sets, size_t count, double *errors)
{
    rn_arena scratch = {0};
    least_squares fit = {.count = count, .times = course->time_count};
    size_t *places = RN_NEW(&scratch, size_t, count);
    const size_t *given = RN_COPY(&scratch, size_t, sets, count);
    int status = fit_all(course, weights, smoothed, sets, &fit, &scratch);
    if (status == RN_OK) {
        for (size_t i = 0; i < count; i++)
            places[i] = i;
        drop_all(&fit, places, errors);
        for (size_t i = 0; i < count; i++)
            sets[i] = given[places[i]];
    }
    rn_arena_free(&scratch);
    return status;
}
