#include "nodes/mcmc/score/discrete.h"
#include "nodes/mcmc/score/kinetic.h"
#include "tests/nodes/mcmc/small.h"

/* Both ways to a score, for every family: directly, and as a gain from one parent fewer. */
static void check_every_family(const small *study, const rn_mcmc_model *model, double ess,
                               rn_arena *arena)
{
    void *scratch = model->score.scratch(model->score.data, arena);
    for (size_t target = 0; target < study->genes; target++) {
        const void *family = model->score.family(model->score.data, target, arena);
        for (unsigned mask = 0; mask < 1U << study->genes; mask++) {
            if (mask >> target & 1)
                continue;
            double expected = study->categories ? plain_discrete(study, target, mask, ess)
                                                : plain_bge(study, target, mask);
            rn_mcmc_set parents = set_of(mask);
            assert_close(model->score.evaluate(family, scratch, &parents, NULL), expected, 1e-9);
            if (!parents.count)
                continue;
            float gains[MOST_GENES];
            size_t last = parents.items[--parents.count];
            double fewer = model->score.evaluate(family, scratch, &parents, gains);
            assert_close(fewer + gains[last], expected, 1e-4);
        }
    }
}

static void scores_equal_the_textbook_formulas(void **state)
{
    (void)state;
    static const double sizes[] = {0, 1, 7.5};
    for (size_t kind = 0; kind < 8; kind++) {
        rn_arena arena = {0};
        rn_mcmc_data data;
        small study = small_study(5, kind % 2, kind < 6, 1);
        rn_mcmc_model model = small_model(&study, &arena, &data);
        double ess = sizes[kind / 2 % 3];
        if (study.categories)
            assert_int_equal(rn_mcmc_use_discrete_score(&model, &data, ess, &arena), RN_OK);
        else
            assert_int_equal(
                rn_mcmc_use_gaussian_score(NULL, &model, &data, &(rn_mcmc_form){0}, &arena), RN_OK);
        check_every_family(&study, &model, ess, &arena);
        rn_arena_free(&arena);
    }
}

/* The density of the kept rows of y, which is multivariate t with the scale matrix I + X X'. */
static double dense_likelihood(const rn_mcmc_regression *regression,
                               const rn_mcmc_response *response, const rn_mcmc_set *parents)
{
    size_t rows = regression->row_count, kept[SAMPLES], count = 0;
    double scale[SAMPLES * SAMPLES], y[SAMPLES], solved[SAMPLES];
    for (size_t r = 0; r < rows; r++)
        if (!response->dropped[r]) {
            y[count] = solved[count] = response->columns[response->fixed_count * rows + r];
            kept[count++] = r;
        }
    for (size_t i = 0; i < count * count; i++) {
        size_t a = kept[i / count], b = kept[i % count];
        scale[i] = a == b;
        for (size_t c = 0; c < response->fixed_count; c++)
            scale[i] += response->columns[c * rows + a] * response->columns[c * rows + b];
        for (size_t p = 0; p < parents->count; p++)
            for (size_t c = parents->items[p]; c < regression->width; c += regression->stride)
                scale[i] += regression->features[a * regression->width + c] *
                            regression->features[b * regression->width + c];
    }
    double n = (double)count, degrees = regression->prior_degrees;
    double score = lgamma((n + degrees) / 2) - lgamma(degrees / 2) - n / 2 * log(M_PI) +
                   degrees / 2 * log(regression->prior_squares) - log_determinant(scale, count) / 2;
    rn_cholesky_solve(scale, count, solved, 1);
    return score - (n + degrees) / 2 * log(regression->prior_squares + rn_dot(y, solved, count)) +
           response->log_jacobian;
}

static void kinetic_score_equals_a_dense_density(void **state)
{
    (void)state;
    rn_arena arena = {0};
    rn_mcmc_data data;
    small study = small_study(5, true, false, 2);
    for (size_t i = 0; i < SAMPLES; i++)
        study.times[i] = (double)(i * i) / 20 + (double)i;
    study.values[7 * 5 + 2] = study.values[30 * 5 + 2] = study.values[11 * 5 + 1] = NAN;
    rn_mcmc_model model = small_model(&study, &arena, &data);
    rn_mcmc_form form = rn_mcmc_plain_kinetic_form();
    form.parts[RN_MCMC_MOMENTUM] = form.parts[RN_MCMC_INPUT_END] = form.parts[RN_MCMC_SATURATION] =
        0.5;
    form.parts[RN_MCMC_BEND] = form.parts[RN_MCMC_MEASUREMENT] = form.parts[RN_MCMC_SMOOTHING] =
        0.3;
    assert_int_equal(rn_mcmc_use_gaussian_score(NULL, &model, &data, &form, &arena), RN_OK);
    const rn_mcmc_design *design = model.score.data;
    rn_mcmc_response response;
    double *scores;
    assert_int_equal(rn_mcmc_design_response(design, 2, &arena, &response, &scores), RN_OK);
    assert_true(response.dropped[6] && response.dropped[29] && !response.dropped[10]);
    const void *family = model.score.family(model.score.data, 2, &arena);
    void *scratch = model.score.scratch(model.score.data, &arena);
    assert_int_equal(model.score.candidate_count, 6);
    for (unsigned mask = 1; mask < 64; mask++) {
        rn_mcmc_set parents = set_of(mask);
        double expected = dense_likelihood(&design->regression, &response, &parents);
        assert_close(model.score.evaluate(family, scratch, &parents, NULL), expected, 1e-8);
        float gains[6];
        size_t last = parents.items[--parents.count];
        double fewer = model.score.evaluate(family, scratch, &parents, gains);
        assert_close(fewer + gains[last], expected, 1e-4);
    }
    rn_arena_free(&arena);
}

/* The gain from the only regulator, for an outcome that is 1 or -1. Both keep their
 * signs for runs of the given length, and the regulator's is wrong in one run of every four. */
static double gain_in_runs(size_t length, bool discounts_rows)
{
    enum { ROWS = 1600 };
    rn_arena arena = {0};
    rn_mcmc_regression regression = {.row_count = ROWS,
                                     .candidate_count = 1,
                                     .regulator_count = 1,
                                     .terms = 1,
                                     .prior_squares = 0.05,
                                     .prior_degrees = 1,
                                     .discounts_rows = discounts_rows};
    rn_mcmc_response response = {RN_NEW(&arena, double, 2 * (size_t)ROWS), 1,
                                 RN_NEW(&arena, bool, ROWS), 0, NULL};
    rn_mcmc_regression_begin(&regression, &arena);
    for (size_t r = 0; r < ROWS; r++) {
        double y = response.columns[ROWS + r] = r / length % 2 ? 1 : -1;
        regression.features[r * regression.width] = r / length % 4 ? y : -y;
    }
    rn_mcmc_regression_end(NULL, &regression);
    float gain;
    rn_mcmc_regression_evaluate(rn_mcmc_regression_family(&regression, &response, &arena),
                                rn_mcmc_regression_scratch(&regression, &arena), &(rn_mcmc_set){0},
                                &gain);
    rn_arena_free(&arena);
    return gain;
}

static void rows_that_repeat_count_for_less(void **state)
{
    (void)state;
    assert_close(gain_in_runs(1, true), gain_in_runs(1, false), 0.5);
    assert_close(gain_in_runs(100, false), gain_in_runs(1, false), 1e-3);
    /* A window holds 4 rows, so these count as 400, of which a quarter of the variance is fitted.
     */
    assert_close(gain_in_runs(100, true), -200 * log(0.75) - log(400) / 2, 1.5);
}

/* Forms can be compared only if each is a density of the values as given. */
static void evidence_is_in_the_units_of_the_data(void **state)
{
    (void)state;
    for (int transform = RN_MCMC_AS_GIVEN; transform <= RN_MCMC_LOG; transform++) {
        double scores[2];
        for (size_t scaled = 0; scaled < 2; scaled++) {
            rn_arena arena = {0};
            rn_mcmc_data data;
            small study = small_study(4, true, false, 3);
            for (size_t i = 0; i < SAMPLES * study.genes; i++)
                study.values[i] = exp(study.values[i]) * (scaled ? 10 : 1);
            rn_mcmc_model model = small_model(&study, &arena, &data);
            rn_mcmc_form form = rn_mcmc_plain_kinetic_form();
            form.parts[RN_MCMC_TRANSFORM] = transform;
            rn_mcmc_use_gaussian_score(NULL, &model, &data, &form, &arena);
            rn_mcmc_set parents = set_of(1);
            scores[scaled] =
                model.score.evaluate(model.score.family(model.score.data, 1, &arena),
                                     model.score.scratch(model.score.data, &arena), &parents, NULL);
            rn_arena_free(&arena);
        }
        assert_close(scores[0] - scores[1], (SAMPLES - 1) * log(10), 1e-8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_equal_the_textbook_formulas),
        cmocka_unit_test(kinetic_score_equals_a_dense_density),
        cmocka_unit_test(rows_that_repeat_count_for_less),
        cmocka_unit_test(evidence_is_in_the_units_of_the_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
