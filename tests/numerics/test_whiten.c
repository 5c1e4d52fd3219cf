#include "numerics/linear.h"
#include "numerics/random.h"
#include "numerics/whiten.h"
#include "tests/support/check.h"

enum { GENES = 300, SAMPLES = 100, CELLS = GENES * SAMPLES };

static void centre(const float *profiles, double *centred)
{
    for (size_t s = 0; s < SAMPLES; s++) {
        double sum = 0, count = 0;
        for (size_t at = s; at < CELLS; at += SAMPLES)
            if (!isnan(profiles[at]))
                sum += profiles[at], count++;
        for (size_t at = s; at < CELLS; at += SAMPLES)
            centred[at] = isnan(profiles[at]) ? 0 : profiles[at] - sum / count;
    }
}

static void products_equal_those_of_scaled_components(void **state)
{
    (void)state;
    static float profiles[CELLS];
    static double centred[CELLS], scores[CELLS], axes[SAMPLES * SAMPLES], variances[SAMPLES];
    rn_random random = rn_random_stream(1, "whiten", 0);
    for (size_t g = 0; g < GENES; g++) {
        double shared = 3 * rn_random_normal(&random);
        for (size_t s = 0; s < SAMPLES; s++) {
            double value = 1 + shared * sin((double)s) + rn_random_normal(&random);
            profiles[g * SAMPLES + s] = rn_random_uniform(&random) < 0.05 ? NAN : (float)value;
        }
    }
    centre(profiles, centred);
    rn_multiply(RN_AtB, SAMPLES, SAMPLES, GENES, 1, centred, SAMPLES, centred, SAMPLES, 0, axes,
                SAMPLES);
    assert_int_equal(rn_eigen(axes, SAMPLES, variances), RN_OK);
    double mean = rn_dot(centred, centred, CELLS) / SAMPLES;
    for (size_t at = 0; at < CELLS; at++)
        scores[at] = rn_dot(centred + at - at % SAMPLES, axes + at % SAMPLES * SAMPLES, SAMPLES) /
                     sqrt(variances[at % SAMPLES] + 2 * mean);

    assert_int_equal(rn_whiten(NULL, profiles, GENES, SAMPLES, 2), RN_OK);
    for (size_t g = 0; g < GENES; g++) {
        const double *a = scores, *b = scores + g * SAMPLES;
        double product = 0;
        for (size_t s = 0; s < SAMPLES; s++)
            product += profiles[s] * profiles[g * SAMPLES + s];
        double lengths = sqrt(rn_dot(a, a, SAMPLES) * rn_dot(b, b, SAMPLES));
        assert_close(product, rn_dot(a, b, SAMPLES) / lengths, 1e-4);
    }
}

static void flat_and_missing_profiles_become_zero(void **state)
{
    (void)state;
    float profiles[] = {2, NAN, 2, NAN, NAN, NAN};
    assert_int_equal(rn_whiten(NULL, profiles, 3, 2, 1), RN_OK);
    for (size_t i = 0; i < 6; i++)
        assert_close(profiles[i], 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_equal_those_of_scaled_components),
        cmocka_unit_test(flat_and_missing_profiles_become_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
