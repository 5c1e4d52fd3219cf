#include "nodes/discretizer/states.h"
#include "tests/support/check.h"

enum { TIMES = 7 };

static void check_states(const double *values, rn_series series, rn_discretizer_rule rule,
                         double threshold, const double *expected)
{
    static const char *const genes[] = {"gene"};
    static const double times[TIMES] = {0, 1, 2, 3, 4, 5, 6};
    rn_arena arena = {0};
    double states[TIMES], *rows[] = {states};
    series.genes = genes;
    series.gene_count = 1;
    series.sample_count = TIMES;
    series.times = times;
    series.values = values;
    rn_study study = {.series = &series, .series_count = 1};
    assert_int_equal(rn_study_join_genes(&study, &arena), RN_OK);
    assert_int_equal(rn_discretizer_states(NULL, &study, rule, threshold, rows), RN_OK);
    for (size_t i = 0; i < TIMES; i++)
        assert_true(isnan(expected[i]) ? isnan(states[i]) : states[i] == expected[i]);
    rn_arena_free(&arena);
}

static void thirds_are_equally_filled(void **state)
{
    (void)state;
    check_states((double[]){1.16, -1.06, NAN, 0.21, 1.19, -0.12, 0.18}, (rn_series){0},
                 RN_DISCRETIZER_THIRDS, NAN, (double[]){2, 0, NAN, 1, 2, 0, 1});
}

static void equal_values_share_a_bin(void **state)
{
    (void)state;
    check_states((double[]){0, 0, 5, 0, 0, 0, 9}, (rn_series){0}, RN_DISCRETIZER_THIRDS, NAN,
                 (double[]){1, 1, 2, 1, 1, 1, 2});
}

static void ratios_change_from_zero_and_levels_from_the_first_time(void **state)
{
    (void)state;
    const double values[] = {2, 2.5, 4, 0.5, NAN, -3, 0};
    check_states(values, (rn_series){0}, RN_DISCRETIZER_CHANGE, 1,
                 (double[]){2, 2, 2, 1, NAN, 0, 1});
    check_states(values, (rn_series){.absolute = true}, RN_DISCRETIZER_CHANGE, 1,
                 (double[]){1, 1, 2, 0, NAN, 0, 0});
}

static void the_default_threshold_follows_the_gene(void **state)
{
    (void)state;
    check_states((double[]){0, 30, -40, 5, -9, 12, 0}, (rn_series){0}, RN_DISCRETIZER_CHANGE, NAN,
                 (double[]){1, 2, 0, 1, 1, 2, 1});
}

static void categories_are_not_binned_again(void **state)
{
    (void)state;
    const double values[] = {0, 1, 2, 3, 4, 4, 4};
    check_states(values, (rn_series){.source = RN_SCALE_CATEGORIES}, RN_DISCRETIZER_THIRDS, NAN,
                 values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thirds_are_equally_filled),
        cmocka_unit_test(equal_values_share_a_bin),
        cmocka_unit_test(ratios_change_from_zero_and_levels_from_the_first_time),
        cmocka_unit_test(the_default_threshold_follows_the_gene),
        cmocka_unit_test(categories_are_not_binned_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
