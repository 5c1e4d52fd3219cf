#include "numerics/logistic.h"
#include "runnel.h"
#include "tests/support/check.h"

static void two_groups_get_their_log_odds(void **state)
{
    (void)state;
    double features[200], coefficients[2] = {8, -20};
    bool labels[100];
    for (size_t i = 0; i < 100; i++) {
        features[2 * i] = 1;
        features[2 * i + 1] = i >= 50;
        labels[i] = i < 50 ? i < 10 : i < 95;
    }
    assert_int_equal(rn_logistic_fit(features, labels, 100, 2, 1e-7, coefficients), RN_OK);
    assert_close(coefficients[0], log(10.0 / 40), 1e-3);
    assert_close(coefficients[0] + coefficients[1], log(45.0 / 5), 1e-3);
}

static void the_ridge_holds_separable_labels(void **state)
{
    (void)state;
    double features[] = {-1, 1}, slope = 0;
    bool labels[] = {false, true};
    assert_int_equal(rn_logistic_fit(features, labels, 2, 1, 0.5, &slope), RN_OK);
    assert_close(2 / (1 + exp(slope)), 0.5 * slope, 1e-3);
}

/* Three rows in four are true, and the last is left out. */
static rn_logistic_row doubled_row(const void *context, size_t row, const double *coefficients)
{
    const double *ones = context;
    return (rn_logistic_row){row < 400 ? ones : NULL, row % 4 > 0,
                             2 * (coefficients[0] + coefficients[1]), 2};
}

static void a_bound_holds_and_the_rest_make_up_for_it(void **state)
{
    (void)state;
    const double ones[] = {1, 1}, centres[] = {0, 0}, precisions[] = {1e-6, 1}, least[] = {-9, 2};
    double coefficients[] = {0, 3};
    rn_logistic_model model = {401, 2, doubled_row, ones, centres, precisions, least};
    assert_close(rn_logistic_climb(&model, coefficients), 300 * log(0.75) + 100 * log(0.25) - 2,
                 1e-4);
    assert_close(coefficients[0], log(3) / 2 - 2, 1e-4);
    assert_close(coefficients[1], 2, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_groups_get_their_log_odds),
        cmocka_unit_test(a_bound_holds_and_the_rest_make_up_for_it),
        cmocka_unit_test(the_ridge_holds_separable_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
