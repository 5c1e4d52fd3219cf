#include "tests/support/check.h"

#include "nodes/spline/fit.h"
#include "numerics/linear.h"
#include "numerics/random.h"

enum { TIMES = 9, SAMPLES = 12, GENES = 70, INNER = TIMES - 2 };

static const double knots[TIMES] = {5, 6, 10, 25, 30, 60, 61.5, 90, 205};
static const size_t knot_of[SAMPLES] = {0, 0, 1, 2, 3, 3, 3, 4, 5, 6, 7, 8};

static rn_series make_series(rn_arena *arena, size_t genes, size_t samples, double **times,
                             double **values)
{
    const char **names = RN_NEW(arena, const char *, genes);
    for (size_t g = 0; g < genes; g++)
        names[g] = rn_arena_format(arena, "g%03zu", g);
    *times = RN_NEW(arena, double, samples);
    *values = RN_NEW(arena, double, (genes * samples));
    return (rn_series){.name = "course",
                       .gene_count = genes,
                       .sample_count = samples,
                       .genes = names,
                       .times = *times,
                       .values = *values};
}

/* Green and Silverman's dense form: the integral of f''^2 is f' Q inverse(R) Q' f. */
static void dense_penalty(double penalty[TIMES][TIMES])
{
    double q[TIMES][INNER] = {0}, solved[TIMES][INNER] = {0}, r[INNER][INNER] = {0};
    for (size_t j = 0; j < INNER; j++) {
        double left = (knots[j + 1] - knots[j]) / 200, right = (knots[j + 2] - knots[j + 1]) / 200;
        q[j][j] = solved[j][j] = 1 / left;
        q[j + 1][j] = solved[j + 1][j] = -1 / left - 1 / right;
        q[j + 2][j] = solved[j + 2][j] = 1 / right;
        r[j][j] = (left + right) / 3;
        if (j + 1 < INNER)
            r[j][j + 1] = r[j + 1][j] = right / 6;
    }
    assert_true(rn_cholesky(*r, INNER));
    rn_cholesky_solve(*r, INNER, *solved, TIMES);
    for (size_t i = 0; i < TIMES; i++)
        for (size_t j = 0; j < TIMES; j++)
            penalty[i][j] = rn_dot(q[i], solved[j], INNER);
}

/* Returns the trace of the hat matrix. */
static double dense_fit(const double *values, size_t gene, double roughness, double *levels)
{
    double system[TIMES][TIMES], counts[TIMES] = {0}, trace = 0;
    dense_penalty(system);
    for (size_t i = 0; i < TIMES; i++) {
        levels[i] = 0;
        for (size_t j = 0; j < TIMES; j++)
            system[i][j] /= roughness;
    }
    for (size_t s = 0; s < SAMPLES; s++)
        if (!isnan(values[s * GENES + gene])) {
            counts[knot_of[s]]++;
            system[knot_of[s]][knot_of[s]]++;
            levels[knot_of[s]] += values[s * GENES + gene];
        }
    assert_true(rn_cholesky(*system, TIMES));
    rn_cholesky_solve(*system, TIMES, levels, 1);
    rn_cholesky_invert(*system, TIMES);
    for (size_t i = 0; i < TIMES; i++)
        trace += counts[i] * system[i][i];
    return trace;
}

static void equals_the_dense_spline_with_gaps_and_replicates(void **state)
{
    (void)state;
    rn_arena arena = {0};
    double *times, *values;
    rn_series series = make_series(&arena, GENES, SAMPLES, &times, &values);
    rn_random random = rn_random_stream(1, "test", 0);
    for (size_t s = 0; s < SAMPLES; s++) {
        times[s] = knots[knot_of[s]];
        for (size_t g = 0; g < GENES; g++)
            values[s * GENES + g] = g > 0 && (s + g) % 7 < 2 ? NAN : 8 + rn_random_normal(&random);
    }
    const double roughnesses[] = {3, 500, 1e6};
    for (size_t r = 0; r < RN_COUNT(roughnesses); r++) {
        rn_curves curves;
        assert_int_equal(rn_spline_fit(NULL, &series, roughnesses[r], &arena, &curves), RN_OK);
        assert_int_equal(curves.time_count, TIMES);
        for (size_t g = 0; g < GENES; g++) {
            double levels[TIMES], trace = dense_fit(values, g, roughnesses[r], levels);
            for (size_t t = 0; t < TIMES; t++)
                assert_close(curves.levels[t * GENES + g], (float)(levels[t] - curves.centres[g]),
                             1e-7);
            if (g == 0)
                assert_close(curves.freedom, trace, 1e-5);
        }
    }
    rn_arena_free(&arena);
}

static double wave(size_t gene, double time)
{
    return sin(time / 12 + (double)gene);
}

/* The error between the samples, in the first ten genes. The others are noise. */
static double error_at_noise(double noise, double *freedom)
{
    enum { MANY = 200, LONG = 30 };
    rn_arena arena = {0};
    double *times, *values, squares = 0;
    rn_series series = make_series(&arena, MANY, LONG, &times, &values);
    rn_random random = rn_random_stream(2, "test", 0);
    for (size_t s = 0; s < LONG; s++) {
        times[s] = 5 * (double)s + 3 * rn_random_uniform(&random);
        for (size_t g = 0; g < MANY; g++)
            values[s * MANY + g] =
                (g < 10 ? wave(g, times[s]) : 0) + noise * rn_random_normal(&random);
    }
    rn_curves curves;
    assert_int_equal(rn_spline_fit(NULL, &series, NAN, &arena, &curves), RN_OK);
    for (size_t step = 0; step < 100; step++) {
        double levels[10], time = 20 + (double)step;
        rn_curves_at(&curves, time, 0, 10, levels);
        for (size_t g = 0; g < 10; g++)
            squares += pow(curves.centres[g] + levels[g] - wave(g, time), 2) / 1000;
    }
    *freedom = curves.freedom;
    rn_arena_free(&arena);
    return sqrt(squares);
}

static void smoothness_follows_the_genes_that_move(void **state)
{
    (void)state;
    double clean, noisy;
    assert_true(error_at_noise(0.01, &clean) < 0.012);
    assert_true(error_at_noise(0.3, &noisy) < 0.6 * 0.3);
    assert_true(clean > 1.5 * noisy);
}

static void sparse_genes_get_no_curve_and_close_times_do_no_harm(void **state)
{
    (void)state;
    const double when[] = {0, 1, 1 + 1e-12, 2, 3, 5};
    rn_arena arena = {0};
    double *times, *values;
    rn_series series = make_series(&arena, 3, RN_COUNT(when), &times, &values);
    for (size_t s = 0; s < RN_COUNT(when); s++) {
        times[s] = when[s];
        values[3 * s] = 2 * when[s] - 1;
        values[3 * s + 1] = s < 2 ? 1 : NAN;
        values[3 * s + 2] = 7;
    }
    rn_curves curves;
    assert_int_equal(rn_spline_fit(NULL, &series, NAN, &arena, &curves), RN_OK);
    double levels[3];
    rn_curves_at(&curves, 2.25, 0, 3, levels);
    assert_close(curves.centres[0] + levels[0], 3.5, 1e-9);
    assert_true(isnan(levels[1]));
    assert_close(curves.centres[2] + levels[2], 7, 1e-12);
    rn_arena_free(&arena);
}

static void a_frame_with_falling_times_is_refused(void **state)
{
    (void)state;
    const char *genes[] = {"a"};
    double times[] = {0, 1}, centre = 5;
    float cells[] = {1, 2};
    rn_curves sent = {"course", NULL, 1, 2, genes, times, &centre, cells, cells, cells, 2, 0, true},
              read;
    for (int round = 0; round < 2; round++) {
        rn_arena arena = {0};
        rn_frame *frame = rn_curves_frame(NULL, &sent);
        assert_int_equal(rn_curves_read(frame, &arena, &read, NULL),
                         round ? RN_ERROR_INPUT : RN_OK);
        assert_true(read.absolute);
        assert_close(read.slopes[1], 2, 0);
        rn_frame_release(frame);
        rn_arena_free(&arena);
        times[1] = -1;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_the_dense_spline_with_gaps_and_replicates),
        cmocka_unit_test(smoothness_follows_the_genes_that_move),
        cmocka_unit_test(sparse_genes_get_no_curve_and_close_times_do_no_harm),
        cmocka_unit_test(a_frame_with_falling_times_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
