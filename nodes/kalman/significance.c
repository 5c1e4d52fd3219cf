#include "nodes/kalman/significance.h"

#include <float.h>
#include <math.h>

#include "numerics/linear.h"
#include "numerics/statistics.h"

/* A longer series is tested at this many of its times, evenly spread. */
enum { MOST_TIMES = 256 };
/* No gene moves further than this quantile of the genes, so that one gene cannot carry a set and
 * the sums of small sets are near normal. */
#define LARGEST_MOVEMENT 0.95

double rn_kalman_quadratic_tail(const double *variances, size_t count, double value)
{
    double largest = count > 0 ? variances[count - 1] : 0;
    if (!(largest > 0 && value > 1e-9 * largest))
        return 1;
    /* Newton's method on 1 / K', which is nearly straight, from above the root. */
    double point = (1 / largest - 1 / value) / 2, bend = 0, skew = 0;
    for (int iteration = 0; iteration < 50; iteration++) {
        double slope = 0;
        bend = skew = 0;
        for (size_t i = 0; i < count; i++) {
            double tilted = variances[i] / (1 - 2 * point * variances[i]);
            slope += tilted;
            bend += 2 * tilted * tilted;
            skew += 8 * tilted * tilted * tilted;
        }
        if (fabs(slope - value) < 1e-10 * value)
            break;
        point -= slope * (slope - value) / (value * bend);
    }
    double exponent = point * value;
    for (size_t i = 0; i < count; i++)
        exponent += log1p(-2 * point * variances[i]) / 2;
    double root = copysign(sqrt(2 * fmax(exponent, 0)), point);
    /* At the mean the correction is 0 / 0, and its limit is a sixth of the skewness. */
    double correction =
        fabs(root) > 1e-3 ? log(point * sqrt(bend) / root) / root : skew / (6 * pow(bend, 1.5));
    return fmax(rn_normal_tail(root + correction), DBL_MIN);
}

typedef struct profiles {
    size_t times, genes;
    double *values; /* times x genes: 0 for absent genes, and centred over the others */
    double present;
} profiles;

static void centre_times(const profiles *y, const bool *present)
{
    for (size_t t = 0; t < y->times; t++) {
        double *row = y->values + t * y->genes;
        double mean = rn_sum(row, y->genes) / y->present;
        for (size_t g = 0; g < y->genes; g++)
            row[g] -= present[g] ? mean : 0;
    }
}

static void limit_movements(const profiles *y, const bool *present, double *squares, double *room)
{
    size_t moving = 0;
    for (size_t t = 0; t < y->times; t++)
        for (size_t g = 0; g < y->genes; g++)
            squares[g] += y->values[t * y->genes + g] * y->values[t * y->genes + g];
    for (size_t g = 0; g < y->genes; g++)
        if (present[g])
            room[moving++] = squares[g];
    double limit = rn_quantile(room, moving, LARGEST_MOVEMENT);
    for (size_t g = 0; g < y->genes; g++)
        room[g] = squares[g] > limit ? sqrt(limit / squares[g]) : 1;
    for (size_t t = 0; t < y->times; t++)
        for (size_t g = 0; g < y->genes; g++)
            y->values[t * y->genes + g] *= room[g];
}

static int gather_profiles(const rn_kalman_course *course, rn_arena *scratch, profiles *y)
{
    size_t genes = course->gene_count, stride = rn_blocks(course->time_count, MOST_TIMES);
    *y = (profiles){.genes = genes, .values = rn_kalman_course_filled(course, scratch)};
    double *squares = RN_NEW(scratch, double, genes), *room = RN_NEW(scratch, double, genes);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t t = 0; t < course->time_count; t += stride, y->times++)
        for (size_t g = 0; t != y->times && g < genes; g++)
            y->values[y->times * genes + g] = y->values[t * genes + g];
    for (size_t g = 0; g < genes; g++)
        y->present += course->present[g];
    centre_times(y, course->present);
    limit_movements(y, course->present, squares, room);
    centre_times(y, course->present);
    return RN_OK;
}

/* The variance of a set's weighted sum, over all ways to draw its genes, in genes' variances. */
static double drawing_variance(const rn_kalman_weights *listed, size_t set, const bool *present,
                               double genes)
{
    double sum = 0, squares = 0;
    for (size_t m = listed->start[set]; m < listed->start[set + 1]; m++) {
        double weight = present[listed->links[m].gene] ? listed->links[m].weight : 0;
        sum += weight;
        squares += weight * weight;
    }
    double variance = squares - sum * sum / genes;
    return variance > 1e-9 * squares ? variance : INFINITY;
}

static void adjust(const double *p, size_t count, size_t *order, double *q)
{
    double harmonic = 0, lowest = 1;
    for (size_t i = 1; i <= count; i++)
        harmonic += 1 / (double)i;
    rn_order_falling(p, count, order);
    for (size_t i = 0; i < count; i++) {
        lowest = fmin(lowest, p[order[i]] * harmonic * (double)count / (double)(count - i));
        q[order[i]] = lowest;
    }
}

static int test_sets(const rn_kalman_course *course, const rn_kalman_weights *listed, double *p,
                     double *q, rn_arena *scratch)
{
    size_t n = listed->set_count;
    profiles y;
    int status = gather_profiles(course, scratch, &y);
    double *covariance = RN_NEW(scratch, double, y.times *y.times);
    double *variances = RN_NEW(scratch, double, y.times);
    double *totals = RN_NEW(scratch, double, n), *squares = RN_NEW(scratch, double, n);
    size_t *order = RN_NEW(scratch, size_t, n);
    if (status != RN_OK || scratch->failed)
        return RN_ERROR_MEMORY;
    rn_multiply(RN_ABt, y.times, y.times, y.genes, 1 / fmax(y.present - 1, 1), y.values, y.genes,
                y.values, y.genes, 0, covariance, y.times);
    status = rn_eigen(covariance, y.times, variances);
    if (status != RN_OK)
        return status;
    for (size_t t = 0; t < y.times; t++) {
        variances[t] = fmax(variances[t], 0);
        rn_kalman_project(listed, y.values + t * y.genes, totals);
        for (size_t j = 0; j < n; j++)
            squares[j] += totals[j] * totals[j];
    }
    for (size_t j = 0; j < n; j++) {
        double scale = drawing_variance(listed, j, course->present, y.present);
        p[j] = rn_kalman_quadratic_tail(variances, y.times, squares[j] / scale);
    }
    adjust(p, n, order, q);
    return RN_OK;
}

int rn_kalman_test_sets(const rn_kalman_course *course, const rn_kalman_weights *listed, double *p,
                        double *q)
{
    rn_arena scratch = {0};
    int status = test_sets(course, listed, p, q, &scratch);
    rn_arena_free(&scratch);
    return status;
}
