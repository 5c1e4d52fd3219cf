#include "nodes/kalman/significance.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "numerics/linear.h"
#include "numerics/statistics.h"

/* A longer series is tested at this many of its times, evenly spread. */
enum { MOST_TIMES = 256 };
enum { BROAD_SETS = 20 };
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
    double *values; /* times x genes: centred over the pool of genes, and 0 outside it */
    double *means;  /* what centring took from each time */
    double pooled;
} profiles;

static void centre_times(const profiles *y, const bool *pool)
{
    for (size_t t = 0; t < y->times; t++) {
        double *row = y->values + t * y->genes;
        double mean = rn_sum(row, y->genes) / y->pooled;
        y->means[t] += mean;
        for (size_t g = 0; g < y->genes; g++)
            row[g] -= pool[g] * mean;
    }
}

static void limit_movements(const profiles *y, const bool *pool, double *squares, double *room)
{
    size_t count = 0;
    for (size_t t = 0; t < y->times; t++)
        for (size_t g = 0; g < y->genes; g++)
            squares[g] += y->values[t * y->genes + g] * y->values[t * y->genes + g];
    for (size_t g = 0; g < y->genes; g++)
        if (pool[g])
            room[count++] = squares[g];
    double limit = rn_quantile(room, count, LARGEST_MOVEMENT);
    for (size_t g = 0; g < y->genes; g++)
        room[g] = squares[g] > limit ? sqrt(limit / squares[g]) : 1;
    for (size_t t = 0; t < y->times; t++)
        for (size_t g = 0; g < y->genes; g++)
            y->values[t * y->genes + g] *= room[g];
}

static int gather_profiles(const rn_kalman_course *course, const double *filled, const bool *pool,
                           rn_arena *scratch, profiles *y)
{
    size_t genes = course->gene_count, stride = rn_blocks(course->time_count, MOST_TIMES);
    *y = (profiles){.times = rn_blocks(course->time_count, stride), .genes = genes};
    y->values = RN_NEW(scratch, double, y->times *genes);
    y->means = RN_NEW(scratch, double, y->times);
    double *squares = RN_NEW(scratch, double, genes), *room = RN_NEW(scratch, double, genes);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t t = 0; t < y->times; t++) {
        /* Shifting within the stride keeps a cycle from always being met in one phase. */
        size_t time = rn_min(t * stride + t % stride, course->time_count - 1);
        for (size_t g = 0; g < genes; g++)
            y->values[t * genes + g] = pool[g] * filled[time * genes + g];
    }
    for (size_t g = 0; g < genes; g++)
        y->pooled += pool[g];
    centre_times(y, pool);
    limit_movements(y, pool, squares, room);
    centre_times(y, pool);
    return RN_OK;
}

/* The squared sums of a set's genes, over what drawing them at random would give. A set that stays
 * at 0 while the others move differs from them too, but does not move more. */
static double set_statistic(const profiles *y, const double *totals,
                            const rn_kalman_weights *listed, size_t set, const bool *pool)
{
    double sum = 0, squares = 0, from_mean = 0, from_zero = 0;
    for (size_t m = listed->start[set]; m < listed->start[set + 1]; m++) {
        double weight = pool[listed->links[m].gene] ? listed->links[m].weight : 0;
        sum += weight;
        squares += weight * weight;
    }
    for (size_t t = 0; t < y->times; t++) {
        double total = totals[t * listed->set_count + set], whole = total + sum * y->means[t];
        from_mean += total * total;
        from_zero += whole * whole;
    }
    double variance = squares - sum * sum / y->pooled;
    return variance > 1e-9 * squares ? fmin(from_mean, from_zero) / variance : 0;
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

/* Raises each p to that against random genes of the pool. */
static int test_against(const rn_kalman_course *course, const double *filled, const bool *pool,
                        const rn_kalman_weights *listed, double *p, rn_arena *scratch)
{
    size_t n = listed->set_count;
    profiles y;
    int status = gather_profiles(course, filled, pool, scratch, &y);
    double *covariance = RN_NEW(scratch, double, y.times *y.times);
    double *variances = RN_NEW(scratch, double, y.times);
    double *totals = RN_NEW(scratch, double, y.times *n);
    if (status != RN_OK || scratch->failed)
        return RN_ERROR_MEMORY;
    rn_multiply(RN_ABt, y.times, y.times, y.genes, 1 / fmax(y.pooled - 1, 1), y.values, y.genes,
                y.values, y.genes, 0, covariance, y.times);
    status = rn_eigen(covariance, y.times, variances);
    if (status != RN_OK)
        return status;
    for (size_t t = 0; t < y.times; t++) {
        variances[t] = fmax(variances[t], 0);
        rn_kalman_project(listed, y.values + t * y.genes, totals + t * n);
    }
    for (size_t j = 0; j < n; j++) {
        double statistic = set_statistic(&y, totals, listed, j, pool);
        p[j] = fmax(p[j], rn_kalman_quadratic_tail(variances, y.times, statistic));
    }
    return RN_OK;
}

int rn_kalman_test_sets(const rn_kalman_course *course, const rn_kalman_weights *listed, double *p,
                        double *q)
{
    rn_arena scratch = {0};
    const double *filled = rn_kalman_course_filled(course, &scratch);
    bool *annotated = RN_NEW(&scratch, bool, course->gene_count);
    size_t *order = RN_NEW(&scratch, size_t, listed->set_count), present = 0, covered = 0;
    for (size_t g = 0; annotated && g < course->gene_count; g++) {
        annotated[g] = course->present[g] && rn_kalman_sets_of(listed, g) > 0;
        present += course->present[g];
        covered += annotated[g];
    }
    memset(p, 0, listed->set_count * sizeof *p);
    int status = scratch.failed
                     ? RN_ERROR_MEMORY
                     : test_against(course, filled, course->present, listed, p, &scratch);
    /* Annotated genes as a whole move unlike the rest, many of which are barely expressed. A broad
     * collection shows how, and its sets must stand out from that too. */
    bool broad = listed->set_count >= BROAD_SETS && 3 * covered >= present && covered < present;
    if (status == RN_OK && broad)
        status = test_against(course, filled, annotated, listed, p, &scratch);
    if (status == RN_OK)
        adjust(p, listed->set_count, order, q);
    rn_arena_free(&scratch);
    return status;
}
