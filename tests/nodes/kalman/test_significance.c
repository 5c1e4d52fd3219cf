#include "nodes/kalman/significance.h"
#include "tests/nodes/kalman/study.h"

static void the_tail_matches_closed_forms(void **state)
{
    (void)state;
    /* Pairs of equal variances make exponentials. */
    const double equal[] = {1, 1}, mixed[] = {1, 1, 3, 3};
    const double values[] = {0.5, 2, 8, 30, 200};
    for (size_t i = 0; i < RN_COUNT(values); i++) {
        double x = values[i], both = 1.5 * exp(-x / 6) - 0.5 * exp(-x / 2);
        assert_close(rn_kalman_quadratic_tail(equal, 2, x) / exp(-x / 2), 1, 0.1);
        assert_close(rn_kalman_quadratic_tail(mixed, 4, x) / both, 1, 0.1);
    }
    assert_close(rn_kalman_quadratic_tail(equal, 2, 0), 1, 0);
}

/* Heavy tails, a shift of all genes, and residuals that last: none makes a random set active. */
static void random_sets_get_uniform_p_and_a_planted_one_a_small_q(void **state)
{
    (void)state;
    enum { SETS = 1000, GENES = 1500, TIMES = 8 };
    static double p[SETS], q[SETS];
    rn_arena arena = {0};
    rn_random random = rn_random_stream(1, "significance", 0);
    rn_kalman_weights none = random_weights(1, GENES, 0, false, &random, &arena);
    rn_kalman_course course = random_course(&none, TIMES, 0.3, 0.05, NULL, &random, &arena);
    rn_kalman_weights sets = random_weights(SETS, GENES, 0.015, false, &random, &arena);
    for (size_t g = 0; g < GENES; g++) {
        double own = rn_random_normal(&random) * exp(rn_random_normal(&random) * 0.7);
        for (size_t t = 0; t < TIMES; t++)
            values_of(&course)[t * GENES + g] += (own + 2) * (double)t / TIMES;
    }
    for (size_t m = 0; m < sets.start[1]; m++)
        for (size_t t = 0; t < TIMES; t++)
            values_of(&course)[t * GENES + sets.links[m].gene] += t < 4 ? 0 : 2;
    assert_int_equal(rn_kalman_test_sets(&course, &sets, p, q), RN_OK);
    size_t below_half = 0, below_twentieth = 0;
    for (size_t j = 1; j < SETS; j++) {
        below_half += p[j] < 0.5;
        below_twentieth += p[j] < 0.05;
        assert_true(q[j] >= p[j] && q[j] > 0.05);
    }
    assert_in_range(below_half, 450, 550);
    assert_in_range(below_twentieth, 30, 70);
    assert_true(q[0] < 0.001);
    rn_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tail_matches_closed_forms),
        cmocka_unit_test(random_sets_get_uniform_p_and_a_planted_one_a_small_q),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
