#include "base/names.h"
#include "nodes/kalman/learn/published.h"
#include "nodes/kalman/learn/refine.h"
#include "nodes/kalman/results/eliminate.h"
#include "numerics/linear.h"
#include "tests/nodes/kalman/study.h"

enum { SETS = 6, GENES = 400, TIMES = 15, SERIES = 4 };

typedef struct fixture {
    rn_arena arena;
    rn_kalman_weights truth, listed;
    rn_kalman_course courses[SERIES];
    rn_kalman_fit fits[SERIES];
    rn_kalman_data data;
} fixture;

static void set_up(fixture *f, bool uneven)
{
    rn_random random = rn_random_stream(1, "learning", 0);
    *f = (fixture){.data = {f->courses, SERIES}};
    f->truth = random_weights(SETS, GENES, 0.15, uneven, &random, &f->arena);
    for (size_t m = 0; m < f->truth.count; m++)
        f->truth.links[m].listed = 1;
    assert_int_equal(rn_kalman_weights_copy(&f->truth, true, &f->arena, &f->listed), RN_OK);
    for (size_t d = 0; d < SERIES; d++)
        f->courses[d] = random_course(&f->truth, TIMES, 0.5, 0.03, NULL, &random, &f->arena);
    assert_int_equal(rn_kalman_fit_all(NULL, f->data, &f->listed, false, RN_KALMAN_ROUGH, f->fits),
                     RN_OK);
}

static void tear_down(fixture *f)
{
    rn_kalman_fits_free(f->fits, SERIES);
    rn_arena_free(&f->arena);
}

static double weight_error(const fixture *f)
{
    double error = 0;
    for (size_t m = 0; m < f->truth.count; m++)
        error += pow(f->listed.links[m].weight - f->truth.links[m].weight, 2);
    return error;
}

static void confirmed_weights_are_learned_in_moving_sets(void **state)
{
    (void)state;
    fixture f;
    double q[SERIES][SETS] = {{0}};
    size_t refined;
    set_up(&f, true);
    for (size_t d = 1; d < SERIES; d++)
        q[d][0] = 1;
    double before = weight_error(&f);
    assert_int_equal(rn_kalman_refine(NULL, f.data, f.fits, q[0], &f.listed, &refined), RN_OK);
    assert_int_equal(refined, SETS - 1);
    assert_true(weight_error(&f) < 0.5 * before);
    for (size_t m = 0; m < f.listed.start[1]; m++)
        assert_close(f.listed.links[m].weight, 1, 0);
    tear_down(&f);
}

static void noise_teaches_nothing(void **state)
{
    (void)state;
    fixture f;
    double q[SERIES * SETS] = {0};
    size_t refined;
    set_up(&f, false);
    assert_int_equal(rn_kalman_refine(NULL, f.data, f.fits, q, &f.listed, &refined), RN_OK);
    assert_close(weight_error(&f), 0, 0);
    tear_down(&f);
}

static double weight_of(const rn_kalman_weights *weights, size_t gene, size_t set)
{
    for (size_t i = 0; i < rn_kalman_sets_of(weights, gene); i++)
        if (rn_kalman_link_of(weights, gene, i)->set == set)
            return rn_kalman_link_of(weights, gene, i)->weight;
    return 0;
}

static rn_kalman_weights learn_with_hidden(fixture *f, rn_kalman_penalties penalties)
{
    size_t place[GENES];
    double scores[4];
    rn_kalman_weights shown, learned;
    for (size_t g = 0; g < GENES; g++)
        place[g] = g % 8 == 0 ? RN_NONE : g;
    assert_int_equal(rn_kalman_weights_select(&f->listed, place, GENES, &f->arena, &shown), RN_OK);
    assert_int_equal(
        rn_kalman_learn_published(NULL, f->data, &shown, penalties, 4, &f->arena, &learned, scores),
        RN_OK);
    assert_true(scores[3] > scores[0]);
    return learned;
}

static void the_published_em_finds_hidden_links_and_their_weights(void **state)
{
    (void)state;
    fixture f;
    set_up(&f, true);
    rn_kalman_weights learned = learn_with_hidden(&f, (rn_kalman_penalties){4, 1, 1, 10});
    size_t wrong = 0;
    for (size_t c = 0; c < (size_t)GENES * SETS; c++)
        wrong += fabs(weight_of(&learned, c / SETS, c % SETS) -
                      weight_of(&f.truth, c / SETS, c % SETS)) > 0.2;
    assert_in_range(wrong, 0, 10);
    tear_down(&f);
}

static void the_published_em_obeys_its_limit_and_penalties(void **state)
{
    (void)state;
    fixture f;
    set_up(&f, true);
    for (size_t most = 1; most <= 3; most++) {
        rn_kalman_weights learned = learn_with_hidden(&f, (rn_kalman_penalties){most, 1, 1, 1e9});
        size_t largest = 0;
        for (size_t g = 0; g < GENES; g++) {
            size_t count = 0;
            for (size_t j = 0; j < SETS; j++) {
                assert_true(weight_of(&learned, g, j) >= 0);
                count += weight_of(&learned, g, j) > 0;
            }
            assert_true(g % 8 != 0 || count == 0);
            largest = rn_max(largest, count);
        }
        assert_int_equal(largest, most);
    }
    tear_down(&f);
}

/* Least squares from scratch on the given sets. */
static double refit_error(fixture *f, const size_t *sets, size_t count)
{
    const rn_kalman_posterior *posterior = &f->fits[0].posterior;
    const double *filled = rn_kalman_fit_filled(&f->fits[0], &f->courses[0], &f->arena);
    double w[SETS][GENES], gram[SETS * SETS], squares = 0, cells = 0;
    for (size_t c = 0; c < count * GENES; c++)
        w[c / GENES][c % GENES] = weight_of(&f->listed, c % GENES, sets[c / GENES]);
    for (size_t c = 0; c < count * count; c++)
        gram[c] = rn_dot(w[c / count], w[c % count], GENES);
    assert_true(rn_cholesky(gram, count));
    for (size_t t = 0; t < TIMES; t++) {
        double y[GENES], x[SETS];
        for (size_t g = 0; g < GENES; g++)
            y[g] = filled[t * GENES + g] - posterior->offset[t];
        for (size_t i = 0; i < count; i++)
            x[i] = rn_dot(w[i], y, GENES);
        rn_cholesky_solve(gram, count, x, 1);
        for (size_t i = 0; i < count; i++)
            rn_add_scaled(y, -x[i], w[i], GENES);
        for (size_t g = 0; g < GENES; g++)
            if (rn_kalman_sets_of(&f->listed, g) > 0) {
                squares += y[g] * y[g];
                cells++;
            }
    }
    return squares / cells;
}

static void elimination_equals_refitting_and_drops_the_cheapest(void **state)
{
    (void)state;
    fixture f;
    size_t sets[SETS] = {5, 4, 3, 2, 1, 0};
    double errors[SETS + 1];
    set_up(&f, false);
    assert_int_equal(rn_kalman_eliminate(&f.courses[0], &f.listed, &f.fits[0], sets, SETS, errors),
                     RN_OK);
    for (size_t kept = 0; kept <= SETS; kept++) {
        assert_close(errors[kept], refit_error(&f, sets, kept), 1e-4);
        for (size_t i = 0; kept < SETS && i < kept; i++) {
            size_t other[SETS];
            for (size_t j = 0; j < kept; j++)
                other[j] = sets[j == i ? kept : j];
            assert_true(refit_error(&f, other, kept) > errors[kept]);
        }
    }
    tear_down(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(confirmed_weights_are_learned_in_moving_sets),
        cmocka_unit_test(noise_teaches_nothing),
        cmocka_unit_test(the_published_em_finds_hidden_links_and_their_weights),
        cmocka_unit_test(the_published_em_obeys_its_limit_and_penalties),
        cmocka_unit_test(elimination_equals_refitting_and_drops_the_cheapest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
