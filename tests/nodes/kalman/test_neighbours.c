/* The reference compares every pair of genes. */
#include <string.h>

#include "nodes/kalman/learn/neighbours.h"
#include "tests/nodes/kalman/study.h"

enum { SETS = 12, TIMES = 40, FOLDS = 4, NEIGHBOURS = RN_KALMAN_NEIGHBOURS };

typedef struct fixture {
    rn_arena arena;
    rn_kalman_folds folds;
    rn_kalman_profiles profiles;
    size_t listed;
} fixture;

static void set_up(fixture *f, size_t genes)
{
    rn_random random = rn_random_stream(1, "neighbours", genes);
    *f = (fixture){0};
    rn_kalman_weights weights = random_weights(SETS, genes, 0.1, false, &random, &f->arena);
    rn_kalman_course course = random_course(&weights, TIMES, 1, 0.02, NULL, &random, &f->arena);
    assert_int_equal(rn_kalman_folds_new(&weights, FOLDS, 1, &f->arena, &f->folds), RN_OK);
    assert_int_equal(rn_kalman_profiles_new(NULL, (rn_kalman_data){&course, 1}, &f->folds,
                                            &f->arena, &f->profiles),
                     RN_OK);
    f->listed = f->folds.start[FOLDS];
}

static const rn_kalman_neighbour *find(fixture *f, size_t candidates)
{
    rn_kalman_neighbour *found =
        RN_NEW(&f->arena, rn_kalman_neighbour, f->profiles.count * NEIGHBOURS);
    assert_int_equal(rn_kalman_find_neighbours(NULL, &f->profiles, &f->folds, candidates, found),
                     RN_OK);
    return found;
}

static double product(const fixture *f, size_t a, size_t b)
{
    double sum = 0;
    for (size_t t = 0; t < TIMES; t++)
        sum += f->profiles.whitened[a * TIMES + t] * f->profiles.whitened[b * TIMES + t];
    return sum;
}

static void no_gene_of_another_fold_is_nearer_than_a_neighbour(void **state)
{
    (void)state;
    for (size_t genes = 50; genes < 1000; genes *= 4) {
        fixture f;
        set_up(&f, genes);
        const rn_kalman_neighbour *found = find(&f, RN_KALMAN_CANDIDATES);
        /* A gene that is nobody's neighbour hides its penalty, so it gets the largest. */
        double *penalty = RN_NEW(&f.arena, double, genes);
        for (size_t row = 0; row < genes; row++)
            penalty[row] = 1;
        for (size_t c = 0; c < genes * NEIGHBOURS; c++)
            if (isfinite(found[c].similarity))
                penalty[found[c].row] =
                    product(&f, c / NEIGHBOURS, found[c].row) - found[c].similarity;
        for (size_t row = 0; row < genes; row++) {
            bool *taken = RN_NEW(&f.arena, bool, genes);
            size_t fold = rn_kalman_fold_of(&f.folds, row), count = 0, others = 0;
            double least = INFINITY;
            for (const rn_kalman_neighbour *n = found + row * NEIGHBOURS;
                 n < found + (row + 1) * NEIGHBOURS; n++) {
                if (!isfinite(n->similarity))
                    continue;
                assert_true(n->row < f.listed && !taken[n->row]);
                assert_int_not_equal(rn_kalman_fold_of(&f.folds, n->row), fold);
                taken[n->row] = true;
                least = fmin(least, n->similarity);
                count++;
            }
            for (size_t other = 0; other < f.listed; other++) {
                if (rn_kalman_fold_of(&f.folds, other) == fold)
                    continue;
                others++;
                assert_true(taken[other] ||
                            product(&f, row, other) - penalty[other] < least + 1e-5);
            }
            assert_int_equal(count, rn_min(others, NEIGHBOURS));
        }
        rn_arena_free(&f.arena);
    }
}

static void a_third_of_the_candidates_holds_most_neighbours(void **state)
{
    (void)state;
    fixture f;
    set_up(&f, 6000);
    const rn_kalman_neighbour *all = find(&f, f.listed), *some = find(&f, f.listed / 3);
    size_t same = 0;
    for (size_t c = 0; c < f.listed * NEIGHBOURS; c++)
        for (size_t k = 0; k < NEIGHBOURS; k++)
            same += all[c].row == some[c - c % NEIGHBOURS + k].row;
    assert_true((double)same > 0.8 * (double)f.listed * NEIGHBOURS);
    rn_arena_free(&f.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_gene_of_another_fold_is_nearer_than_a_neighbour),
        cmocka_unit_test(a_third_of_the_candidates_holds_most_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
