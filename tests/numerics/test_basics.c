/* Random streams, and the row-major wrappers around BLAS. */
#include <string.h>

#include "numerics/linear.h"
#include "numerics/random.h"
#include "tests/support/check.h"

static void draws_have_their_known_moments(void **state)
{
    (void)state;
    enum { DRAWS = 100000 };
    rn_random random = rn_random_stream(1, "test", 0);
    double means[2] = {0};
    for (size_t i = 0; i < DRAWS; i++) {
        means[0] += rn_random_uniform(&random) / DRAWS;
        means[1] += pow(rn_random_normal(&random), 2) / DRAWS;
    }
    assert_close(means[0], 0.5, 0.005);
    assert_close(means[1], 1, 0.02);
}

static void factorings_give_the_matrix_back(void **state)
{
    (void)state;
    const double matrix[9] = {4, 1, 2, 1, 3, 0, 2, 0, 5};
    double work[9];
    double product[9];
    memcpy(work, matrix, sizeof work);
    assert_true(rn_cholesky(work, 3));
    assert_close(work[3], 0.5, 1e-15);
    double solved[3] = {7, 4, 7};
    rn_cholesky_solve(work, 3, solved, 1);
    rn_cholesky_invert(work, 3);
    rn_multiply(RN_AB, 3, 3, 3, 1, matrix, 3, work, 3, 0, product, 3);
    for (size_t i = 0; i < 9; i++) {
        assert_close(solved[i / 3], 1, 1e-14);
        assert_close(product[i], i % 4 == 0, 1e-14);
    }
    double values[3];
    memcpy(work, matrix, sizeof work);
    assert_int_equal(rn_eigen(work, 3, values), 0);
    rn_multiply(RN_ABt, 3, 3, 3, 1, work, 3, matrix, 3, 0, product, 3);
    for (size_t i = 0; i < 9; i++)
        assert_close(product[i], values[i / 3] * work[i], 1e-13);
    assert_false(rn_cholesky((double[]){1, 2, 2, 1}, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_have_their_known_moments),
        cmocka_unit_test(factorings_give_the_matrix_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
