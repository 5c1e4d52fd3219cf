#include "tests/nodes/lag/planted.h"

#include "base/names.h"
#include "nodes/lag/answers.h"
#include "nodes/lag/screen.h"

static void check_timescales(const planted *study, double tolerance)
{
    const rn_lag_timescale *found = study->model.timescales;
    for (size_t s = 0; s < SERIES; s++) {
        assert_close(found[s].factor / found[0].factor / planted_factors[s], 1, tolerance);
        assert_true(found[s].determined);
    }
}

static rn_lag_answer answer(planted *study, size_t regulator, size_t target)
{
    rn_lag_answer result = {.regulator = "r", .pair = {regulator, target, 0}};
    assert_int_equal(rn_lag_answer_all(NULL, &study->model, &result, 1, &study->arena), RN_OK);
    return result;
}

static void planted_timescales_lags_and_signs_come_back(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_EXACT);
    learn_planted(&study, 60);
    check_timescales(&study, 0.05);
    double scale = study.model.timescales[0].factor, error = 0, covered = 0, wrong = 0;
    for (size_t p = 60; p < PAIRS; p++) {
        rn_lag_answer found = answer(&study, p / 4, PAIRS + p);
        assert_close(found.sign, planted_sign(p), 0);
        assert_string_equal(found.basis, "curves only");
        assert_true(found.probability > 0.5);
        error += fabs(found.lag * scale - planted_lag(p)) / 60;
        covered += found.low * scale <= planted_lag(p) && planted_lag(p) <= found.high * scale;
        for (size_t s = 0; s < SERIES; s++) {
            wrong += (found.confidences[s] > 0.5) != planted_acts(p, s);
            if (planted_acts(p, s))
                assert_close(found.lags[s] / planted_factors[s], planted_lag(p), 5);
        }
    }
    assert_close(error, 0, 1);
    assert_close(covered, 60, 6);
    assert_close(wrong, 0, 0.05 * 60 * SERIES);
    rn_arena_free(&study.arena);
}

static void the_published_algorithm_finds_the_timescales(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_PUBLISHED);
    learn_planted(&study, PAIRS);
    check_timescales(&study, 0.1);
    rn_arena_free(&study.arena);
}

static void timescales_need_no_known_pair(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_EXACT);
    learn_planted(&study, 0);
    check_timescales(&study, 0.1);
    assert_true(answer(&study, 0, PAIRS).probability > 0.5);
    assert_true(answer(&study, 0, GENES - 2).probability < 0.05);
    rn_arena_free(&study.arena);
}

static void a_series_where_no_pair_acts_has_no_timescale(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_EXACT);
    double *values = RN_NEW(&study.arena, double, (size_t)TIMES *GENES);
    for (size_t t = 0; t < TIMES; t++)
        for (size_t g = 0; g < GENES; g++)
            values[t * GENES + g] = planted_wave(g, SERIES, study.series[2].times[t]);
    study.series[2].values = values;
    rn_lag_settings settings = study.model.settings;
    assert_int_equal(rn_spline_fit(NULL, &study.series[2], NAN, &study.arena, &study.curves[2]),
                     RN_OK);
    assert_int_equal(
        rn_lag_model_begin(NULL, &settings, study.curves, SERIES, &study.arena, &study.model),
        RN_OK);
    learn_planted(&study, PAIRS);
    for (size_t s = 0; s < SERIES; s++)
        assert_int_equal(study.model.timescales[s].determined, s != 2);
    rn_arena_free(&study.arena);
}

static void a_known_pair_does_not_vouch_for_itself(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_EXACT);
    study.pairs[3].target = GENES - 2;
    learn_planted(&study, PAIRS);
    rn_lag_answer false_pair = answer(&study, 0, GENES - 2);
    assert_close(false_pair.known, 1, 0);
    assert_close(false_pair.known_targets, 3, 0);
    assert_true(false_pair.probability < 0.05);

    /* Its likeness is exactly that of a new pair under the other known ones. */
    rn_lag_targets others;
    rn_lag_regulon left_out, never_known;
    assert_int_equal(
        rn_lag_targets_build(NULL, &study.model.shapes, study.pairs, 3, &study.arena, &others),
        RN_OK);
    rn_lag_regulon_of(&study.model.targets, 0, GENES - 2, &left_out);
    rn_lag_regulon_of(&others, 0, RN_NONE, &never_known);
    assert_close(rn_lag_liken(&study.model.targets, &left_out, GENES - 2).to_targets,
                 rn_lag_liken(&others, &never_known, GENES - 2).to_targets, 1e-4);
    rn_arena_free(&study.arena);
}

static void a_known_sign_hints_at_the_others_and_not_at_itself(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_EXACT);
    for (size_t p = 0; p < 4; p++)
        study.pairs[p].sign = p < 3 ? 1 : -1;
    rn_lag_targets all, others;
    const rn_lag_shapes *shapes = &study.model.shapes;
    assert_int_equal(rn_lag_targets_build(NULL, shapes, study.pairs, 4, &study.arena, &all), RN_OK);
    assert_int_equal(rn_lag_targets_build(NULL, shapes, study.pairs, 3, &study.arena, &others),
                     RN_OK);
    rn_lag_sign_hints left_out = rn_lag_hint_sign(&all, 0, study.pairs[3].target);
    rn_lag_sign_hints never_known = rn_lag_hint_sign(&others, 0, study.pairs[3].target);
    assert_close(left_out.habit, log(3.5 / 0.5), 1e-12);
    assert_close(left_out.likeness, never_known.likeness, 1e-4);
    rn_arena_free(&study.arena);
}

static void a_screen_keeps_the_most_probable_new_targets(void **state)
{
    (void)state;
    enum { BEST = 7 };
    planted study;
    plant(&study, RN_LAG_EXACT);
    learn_planted(&study, 42);
    size_t regulator = 10, count;
    rn_lag_pair found[BEST];
    assert_int_equal(rn_lag_screen(NULL, &study.model, &regulator, 1, BEST, found, &count), RN_OK);
    assert_int_equal(count, BEST);
    double least = 1;
    for (size_t i = 0; i < BEST; i++)
        least = fmin(least, answer(&study, regulator, found[i].target).probability);
    size_t as_good = 0;
    for (size_t g = 0; g < GENES; g++) {
        rn_lag_answer other = answer(&study, regulator, g);
        as_good += other.scored && other.known == 0 && other.probability >= least;
    }
    assert_int_equal(as_good, BEST);
    rn_arena_free(&study.arena);
}

/* One clue is normal with mean 1 in true pairs and 0 in decoys: its log ratio is clue - 1/2. */
static void odds_find_a_known_likelihood_ratio(void **state)
{
    (void)state;
    enum { COUNT = 32000 };
    rn_arena arena = {0};
    rn_lag_example *examples = RN_NEW(&arena, rn_lag_example, COUNT);
    rn_random random = rn_random_stream(3, "test", 0);
    for (size_t e = 0; e < COUNT; e++) {
        bool known = e % 16 == 0;
        double clue = known + rn_random_normal(&random),
               misleading = rn_random_normal(&random) - known;
        examples[e] = (rn_lag_example){{.values = {1, clue, misleading}}, .known = known};
    }
    rn_lag_odds odds = rn_lag_odds_guess(false);
    rn_lag_odds_fit(examples, COUNT, RN_NONE, odds, &odds);
    assert_close(odds.curves.of[RN_LAG_CONSTANT], -0.5, 0.06);
    assert_close(odds.curves.of[RN_LAG_DELAYED], 1, 0.06);
    assert_close(odds.curves.of[RN_LAG_SIMULTANEOUS], 0, 1e-12);
    rn_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_timescales_lags_and_signs_come_back),
        cmocka_unit_test(the_published_algorithm_finds_the_timescales),
        cmocka_unit_test(timescales_need_no_known_pair),
        cmocka_unit_test(a_series_where_no_pair_acts_has_no_timescale),
        cmocka_unit_test(a_known_pair_does_not_vouch_for_itself),
        cmocka_unit_test(a_known_sign_hints_at_the_others_and_not_at_itself),
        cmocka_unit_test(a_screen_keeps_the_most_probable_new_targets),
        cmocka_unit_test(odds_find_a_known_likelihood_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
