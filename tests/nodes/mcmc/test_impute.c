#include "nodes/mcmc/data/matrix.h"
#include "numerics/random.h"
#include "tests/support/check.h"

enum { CELLS = 3000 };

/* Genes follow one of three factors, some upside down, with a fifth as much noise. */
static void check_imputation(rn_mcmc_imputation method, size_t genes)
{
    size_t samples = CELLS / genes;
    double factors[3][CELLS], truth[CELLS], values[CELLS];
    bool hidden[CELLS];
    rn_random random = rn_random_stream(1, "imputation", genes);
    for (size_t i = 0; i < 3 * samples; i++)
        factors[i / samples][i % samples] = rn_random_normal(&random);
    for (size_t i = 0; i < CELLS; i++) {
        size_t gene = i / samples;
        truth[i] = (double)gene + (gene % 2 ? -1 : 1) * factors[gene % 3][i % samples] +
                   0.2 * rn_random_normal(&random);
        hidden[i] = rn_random_uniform(&random) < 0.1;
        values[i] = hidden[i] ? NAN : truth[i];
    }
    assert_int_equal(rn_mcmc_impute(NULL, method, values, genes, samples, NULL), RN_OK);
    double squares = 0, count = 0;
    for (size_t i = 0; i < CELLS; i++) {
        assert_true(hidden[i] || values[i] == truth[i]);
        squares += pow(values[i] - truth[i], 2);
        count += hidden[i];
    }
    /* The gene's mean would leave an error of about 1, and the noise alone 0.2. */
    assert_close(sqrt(squares / count), 0.2, 0.25);
}

static void both_methods_recover_hidden_values(void **state)
{
    (void)state;
    for (rn_mcmc_imputation method = RN_MCMC_KNN; method <= RN_MCMC_EM; method++) {
        check_imputation(method, 20);
        check_imputation(method, 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_methods_recover_hidden_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
