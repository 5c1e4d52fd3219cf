/* The reference forms the covariance of every measured value with every other, and conditions. */
#include <string.h>

#include "nodes/kalman/fit/redundancy.h"
#include "numerics/linear.h"
#include "tests/nodes/kalman/study.h"

enum { SETS = 5, GENES = 40, TIMES = 7, CELLS = SETS * TIMES, ABSENT = 3, UNMEASURED = 4 };

typedef struct fixture {
    rn_arena arena;
    rn_kalman_weights weights;
    rn_kalman_course course;
    rn_kalman_basis basis;
    rn_kalman_step steps[TIMES];
    double scales[SETS];
    bool plain;
} fixture;

static void set_up_unrotated(fixture *f, uint64_t seed, double missing, bool plain)
{
    rn_random random = rn_random_stream(seed, "smoother", 0);
    *f = (fixture){.plain = plain};
    f->weights = random_weights(SETS, GENES, 0.2, true, &random, &f->arena);
    f->course = random_course(&f->weights, TIMES, 0.5, missing, NULL, &random, &f->arena);
    f->course.present[ABSENT] = false;
    f->course.measured[UNMEASURED] = false;
    for (size_t t = 0; t < TIMES; t++) {
        double gap = t > 0 ? f->course.times[t] - f->course.times[t - 1] : 1;
        values_of(&f->course)[t * GENES + ABSENT] = NAN;
        f->steps[t] =
            (rn_kalman_step){plain ? 1 : exp(-0.3 * gap), gap, plain ? 0 : exp(-gap),
                             plain ? 0 : 0.2 * gap, 0.1 + 0.2 * rn_random_uniform(&random)};
    }
    f->steps[UNMEASURED].noise = INFINITY;
    for (size_t j = 0; j < SETS; j++)
        f->scales[j] = plain ? 1 : 0.5 + rn_random_uniform(&random);
    assert_int_equal(rn_kalman_basis_new(&f->weights, f->course.present, &f->arena, &f->basis),
                     RN_OK);
    rn_kalman_basis_shape(&f->basis, f->scales, plain ? 0 : 0.6);
}

static void set_up(fixture *f, uint64_t seed, double missing, bool plain)
{
    set_up_unrotated(f, seed, missing, plain);
    assert_int_equal(rn_kalman_basis_rotate(&f->basis, &f->arena), RN_OK);
}

static double chain_covariance(const fixture *f, size_t a, size_t b, bool of_residual)
{
    double covariance = 0;
    for (size_t t = 0; t <= rn_max(a, b); t++) {
        double carry = of_residual ? f->steps[t].persist : f->steps[t].carry;
        double added = of_residual ? f->steps[t].renew : f->steps[t].drift;
        covariance = t <= rn_min(a, b) ? carry * carry * covariance + added : carry * covariance;
    }
    return covariance;
}

/* The precision of the measured values. A free offset for each time is projected out of it. */
static double *dense_precision(fixture *f, double w[GENES][SETS], const size_t *seen, size_t count)
{
    double *p = RN_NEW(&f->arena, double, count *count), *pull = RN_NEW(&f->arena, double, count);
    for (size_t a = 0; a < count * count; a++) {
        size_t s = seen[a / count] / GENES, t = seen[a % count] / GENES;
        size_t g = seen[a / count] % GENES, h = seen[a % count] % GENES;
        for (size_t j = 0; j < SETS; j++)
            p[a] +=
                w[g][j] * w[h][j] * f->scales[j] * f->scales[j] * chain_covariance(f, s, t, false);
        double precision = rn_kalman_sets_of(&f->weights, g) == 0 && !f->plain ? 0.6 : 1;
        if (g == h)
            p[a] +=
                (chain_covariance(f, s, t, true) + (s == t ? f->steps[t].noise : 0)) / precision;
    }
    assert_true(rn_cholesky(p, count));
    rn_cholesky_invert(p, count);
    for (size_t t = 0; f->basis.share > 0 && t < TIMES; t++) {
        double total = 0;
        memset(pull, 0, count * sizeof *pull);
        for (size_t a = 0; a < count * count; a++)
            pull[a / count] += seen[a % count] / GENES == t ? p[a] : 0;
        for (size_t a = 0; a < count; a++)
            total += seen[a] / GENES == t ? pull[a] : 0;
        for (size_t a = 0; total > 0 && a < count * count; a++)
            p[a] -= pull[a / count] * pull[a % count] / total;
    }
    return p;
}

static void dense_smoother(fixture *f, double *mean, double *sd)
{
    double w[GENES][SETS] = {{0}}, with[GENES * TIMES];
    size_t seen[GENES * TIMES], count = 0;
    for (size_t m = 0; m < f->weights.count; m++)
        w[f->weights.links[m].gene][f->weights.links[m].set] = f->weights.links[m].weight;
    for (size_t c = 0; c < (size_t)GENES * TIMES; c++)
        if (f->course.measured[c / GENES] && !isnan(f->course.values[c]))
            seen[count++] = c;
    const double *precision = dense_precision(f, w, seen, count);
    for (size_t c = 0; c < CELLS; c++) {
        size_t t = c / SETS, j = c % SETS;
        double square = f->scales[j] * f->scales[j],
               variance = square * chain_covariance(f, t, t, false);
        for (size_t a = 0; a < count; a++)
            with[a] =
                w[seen[a] % GENES][j] * square * chain_covariance(f, t, seen[a] / GENES, false);
        mean[c] = 0;
        for (size_t a = 0; a < count; a++) {
            double pull = rn_dot(precision + a * count, with, count);
            mean[c] += pull * f->course.values[seen[a]];
            variance -= pull * with[a];
        }
        sd[c] = sqrt(variance);
    }
}

static rn_kalman_posterior smooth(fixture *f, size_t exact_gaps)
{
    rn_sparse joined;
    assert_int_equal(rn_kalman_join_none(SETS, &f->arena, &joined), RN_OK);
    rn_kalman_model model = {&f->basis, &joined, f->steps};
    rn_kalman_posterior posterior = {
        rn_kalman_course_filled(&f->course, &f->arena), RN_NEW(&f->arena, double, CELLS),
        RN_NEW(&f->arena, double, TIMES), RN_NEW(&f->arena, double, CELLS),
        RN_NEW(&f->arena, double, CELLS)};
    rn_kalman_accuracy accuracy = {RN_KALMAN_TOLERANCE, exact_gaps};
    assert_int_equal(rn_kalman_smooth(NULL, &f->course, &model, accuracy, &posterior), RN_OK);
    return posterior;
}

static void equals_the_dense_smoother(void **state)
{
    (void)state;
    size_t with_offset = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        fixture f;
        double mean[CELLS], sd[CELLS];
        set_up(&f, seed, 0.15 * (double)(seed % 3), seed % 4 == 0);
        with_offset += f.basis.share > 0;
        dense_smoother(&f, mean, sd);
        rn_kalman_posterior found = smooth(&f, SIZE_MAX);
        for (size_t c = 0; c < CELLS; c++) {
            assert_close(found.activity[c], mean[c], 1e-9);
            assert_close(found.sd[c], sd[c], 1e-9);
        }
        rn_arena_free(&f.arena);
    }
    assert_true(with_offset >= 6);
}

static void many_gaps_keep_the_mean_exact_and_the_sd_close(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        fixture f;
        double mean[CELLS], sd[CELLS];
        set_up(&f, seed, 0.1, seed == 0);
        for (size_t m = f.weights.start[0]; m < f.weights.start[1]; m++)
            values_of(&f.course)[(size_t)2 * GENES + f.weights.links[m].gene] = NAN;
        dense_smoother(&f, mean, sd);
        rn_kalman_posterior found = smooth(&f, 0);
        for (size_t c = 0; c < CELLS; c++) {
            assert_close(found.activity[c], mean[c], 1e-9);
            assert_close(found.sd[c] / sd[c], 1, 0.2);
        }
        rn_arena_free(&f.arena);
    }
}

static void without_eigenvectors_the_mean_is_exact_and_the_sd_close(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        fixture f;
        double mean[CELLS], sd[CELLS];
        set_up_unrotated(&f, seed, 0.05 * (double)(seed % 3), seed % 4 == 0);
        dense_smoother(&f, mean, sd);
        rn_kalman_posterior found = smooth(&f, 0);
        for (size_t c = 0; c < CELLS; c++) {
            assert_close(found.activity[c], mean[c], 1e-9);
            assert_close(found.sd[c] / sd[c], 1, 0.15);
        }
        rn_arena_free(&f.arena);
    }
}

static void the_filter_equals_the_dense_smoother_of_the_past(void **state)
{
    (void)state;
    fixture f;
    double totals[CELLS], z[CELLS], filter[SETS * RN_KALMAN_STATE_ROWS] = {0}, mean[CELLS],
                                                  sd[CELLS];
    set_up(&f, 1, 0, false);
    rn_kalman_observe(&f.basis, rn_kalman_course_filled(&f.course, &f.arena), TIMES, totals, z,
                      mean);
    for (size_t t = 0; t < TIMES; t++) {
        rn_kalman_advance(filter, SETS, &f.steps[t], f.basis.loading, z + t * SETS);
        for (size_t u = 0; u < TIMES; u++)
            f.course.measured[u] = u <= t && u != UNMEASURED;
        dense_smoother(&f, mean, sd);
        for (size_t j = 0; j < SETS; j++) {
            double x = 0, variance = 0;
            for (size_t k = 0; k < SETS; k++) {
                double share = f.basis.modes[k * SETS + j];
                x += share * filter[(size_t)RN_KALMAN_X * SETS + k];
                variance += share * share * filter[(size_t)RN_KALMAN_XX * SETS + k];
            }
            assert_close(x, mean[t * SETS + j], 1e-9);
            assert_close(sqrt(variance), sd[t * SETS + j], 1e-9);
        }
    }
    rn_arena_free(&f.arena);
}

typedef struct conditions {
    bool plain;
    double missing, wildness; /* the second is further noise on the genes in no set */
} conditions;

/* Returns the squared error over that of the sets' means. */
static double check_coverage(const rn_kalman_weights *weights, conditions given, rn_random *random,
                             rn_arena *arena)
{
    enum { LONG = 30 };
    size_t n = weights->set_count;
    double *truth = RN_NEW(arena, double, LONG *n), *means = RN_NEW(arena, double, 2 * n);
    rn_kalman_course course = random_course(weights, LONG, 1, given.missing, truth, random, arena);
    for (size_t c = 0; c < LONG * weights->gene_count; c++)
        if (rn_kalman_sets_of(weights, c % weights->gene_count) == 0)
            values_of(&course)[c] += given.wildness * rn_random_normal(random);
    rn_kalman_fit fit = {0};
    assert_int_equal(rn_kalman_fit_all(NULL, (rn_kalman_data){&course, 1}, weights, given.plain,
                                       (rn_kalman_accuracy){RN_KALMAN_TOLERANCE, 0}, &fit),
                     RN_OK);
    double covered = 0, error = 0, baseline = 0;
    for (size_t c = 0; c < LONG * n; c++) {
        if (c % n == 0)
            rn_kalman_average(weights, course.values + c / n * weights->gene_count, 0, means,
                              means + n);
        covered += fabs(fit.posterior.activity[c] - truth[c]) < 1.96 * fit.posterior.sd[c];
        error += pow(fit.posterior.activity[c] - truth[c], 2);
        baseline += pow(means[c % n] - truth[c], 2);
    }
    assert_close(covered / (LONG * (double)n), 0.95, 0.04);
    rn_kalman_fits_free(&fit, 1);
    return error / baseline;
}

static void fitted_variances_give_intervals_that_hold(void **state)
{
    (void)state;
    rn_arena arena = {0};
    rn_random random = rn_random_stream(1, "coverage", 0);
    rn_kalman_weights weights = random_weights(20, 800, 0.1, false, &random, &arena);
    assert_true(check_coverage(&weights, (conditions){.missing = 0.05}, &random, &arena) < 0.1);
    assert_true(check_coverage(&weights, (conditions){.plain = true}, &random, &arena) < 0.1);
    rn_arena_free(&arena);
}

static void wild_genes_in_no_set_and_many_gaps_leave_the_intervals_true(void **state)
{
    (void)state;
    rn_arena arena = {0};
    rn_random random = rn_random_stream(1, "wild", 0);
    rn_kalman_weights weights = random_weights(10, 800, 0.15, false, &random, &arena);
    assert_true(check_coverage(&weights, (conditions){.wildness = 8}, &random, &arena) < 0.1);
    assert_true(check_coverage(&weights, (conditions){.missing = 0.5}, &random, &arena) < 0.2);
    rn_arena_free(&arena);
}

static void a_large_collection_gives_intervals_that_hold(void **state)
{
    (void)state;
    rn_arena arena = {0};
    rn_random random = rn_random_stream(1, "large", 0);
    rn_kalman_weights weights =
        random_weights(RN_KALMAN_MOST_ROTATED + 1, 1500, 0.01, false, &random, &arena);
    assert_true(check_coverage(&weights, (conditions){.missing = 0.05}, &random, &arena) < 0.1);
    rn_arena_free(&arena);
}

/* An offset could not be told from the processes' mean here, and must not take it away. */
static void two_sets_for_every_gene_need_no_offset(void **state)
{
    (void)state;
    rn_arena arena = {0};
    rn_random random = rn_random_stream(1, "pairs", 0);
    rn_kalman_weights weights = {
        .set_count = 10, .gene_count = 800, .links = RN_NEW(&arena, rn_kalman_link, 1600)};
    for (size_t g = 0; g < 800; g++) {
        size_t other = (g + 1 + rn_random_below(&random, 9)) % 10;
        weights.links[weights.count++] = (rn_kalman_link){g % 10, g, 1, 1};
        weights.links[weights.count++] = (rn_kalman_link){other, g, 1, 1};
    }
    assert_int_equal(rn_kalman_weights_index(&weights, &arena), RN_OK);
    assert_true(check_coverage(&weights, (conditions){.missing = 0.05}, &random, &arena) < 0.1);
    rn_arena_free(&arena);
}

static void gaps_are_first_bridged_by_lines_and_held_level_at_the_ends(void **state)
{
    (void)state;
    rn_arena arena = {0};
    const double times[] = {0, 1, 2, 4, 5};
    const double values[][3] = {
        {NAN, 0, NAN}, {2, NAN, NAN}, {9, 9, NAN}, {5, NAN, NAN}, {NAN, 10, NAN}};
    const double bridged[][3] = {{2, 0, 0}, {2, 2, 0}, {0, 0, 0}, {5, 8, 0}, {5, 10, 0}};
    rn_kalman_course course = {.time_count = 5,
                               .gene_count = 3,
                               .times = times,
                               .values = (const double *)values,
                               .measured = (bool[]){true, true, false, true, true}};
    const double *filled = rn_kalman_course_filled(&course, &arena);
    for (size_t c = 0; c < 15; c++)
        assert_close(filled[c], bridged[c / 3][c % 3], 1e-12);
    rn_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_the_dense_smoother),
        cmocka_unit_test(many_gaps_keep_the_mean_exact_and_the_sd_close),
        cmocka_unit_test(without_eigenvectors_the_mean_is_exact_and_the_sd_close),
        cmocka_unit_test(the_filter_equals_the_dense_smoother_of_the_past),
        cmocka_unit_test(fitted_variances_give_intervals_that_hold),
        cmocka_unit_test(wild_genes_in_no_set_and_many_gaps_leave_the_intervals_true),
        cmocka_unit_test(a_large_collection_gives_intervals_that_hold),
        cmocka_unit_test(gaps_are_first_bridged_by_lines_and_held_level_at_the_ends),
        cmocka_unit_test(two_sets_for_every_gene_need_no_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
