/* Small random studies with known activities. */
#ifndef RN_TESTS_KALMAN_STUDY_H
#define RN_TESTS_KALMAN_STUDY_H

#include "nodes/kalman/fit/fit.h"
#include "numerics/random.h"
#include "tests/support/check.h"

/* Each gene is in each set with this chance, with a weight from 0.5 to 1.5 if `uneven`. */
static inline rn_kalman_weights random_weights(size_t sets, size_t genes, double chance,
                                               bool uneven, rn_random *random, rn_arena *arena)
{
    rn_kalman_weights weights = {.set_count = sets,
                                 .gene_count = genes,
                                 .links = RN_NEW(arena, rn_kalman_link, sets * genes)};
    for (size_t c = 0; c < sets * genes; c++) {
        double weight = uneven ? 0.5 + rn_random_uniform(random) : 1;
        if (rn_random_uniform(random) < chance)
            weights.links[weights.count++] = (rn_kalman_link){c % sets, c / sets, weight, weight};
    }
    assert_int_equal(rn_kalman_weights_index(&weights, arena), RN_OK);
    return weights;
}

/* Random walks seen through the weights at uneven times. `truth` (times x sets) may be NULL. */
static inline rn_kalman_course random_course(const rn_kalman_weights *weights, size_t times,
                                             double noise, double missing, double *truth,
                                             rn_random *random, rn_arena *arena)
{
    size_t genes = weights->gene_count, n = weights->set_count;
    double *at = RN_NEW(arena, double, times), *values = RN_NEW(arena, double, times *genes);
    rn_kalman_course course = {.name = "random",
                               .time_count = times,
                               .gene_count = genes,
                               .times = at,
                               .values = values,
                               .present = RN_NEW(arena, bool, genes),
                               .measured = RN_NEW(arena, bool, times),
                               .reference = RN_NEW(arena, bool, times)};
    double *x = RN_NEW(arena, double, n);
    for (size_t t = 0; t < times; t++) {
        double gap = 0.1 + rn_random_uniform(random), *row = values + t * genes;
        at[t] = t > 0 ? at[t - 1] + gap : 0;
        course.measured[t] = true;
        for (size_t j = 0; j < n; j++) {
            x[j] += sqrt(t > 0 ? gap : 1) * rn_random_normal(random);
            if (truth)
                truth[t * n + j] = x[j];
        }
        rn_kalman_expand(weights, x, 1, row);
        for (size_t g = 0; g < genes; g++) {
            row[g] += rn_random_uniform(random) < missing ? NAN : noise * rn_random_normal(random);
            course.present[g] |= !isnan(row[g]);
        }
    }
    return course;
}

/* The values of a random course, for a test to change. */
static inline double *values_of(const rn_kalman_course *course)
{
    union {
        const double *given;
        double *own;
    } values = {course->values};
    return values.own;
}

#endif
