#include "nodes/evaluator/errors.h"
#include "nodes/evaluator/ranking.h"
#include "numerics/random.h"
#include "tests/support/check.h"

enum { COUNT = 600 };

typedef struct figures {
    double roc_area, average_precision, recall_at_half;
} figures;

/* Straight from the definitions. */
static figures by_definition(const double *scores, const double *labels)
{
    double positives = 0;
    for (size_t i = 0; i < COUNT; i++)
        positives += labels[i];
    figures sum = {0};
    for (size_t i = 0; i < COUNT; i++) {
        double taken = 0, found = 0, beaten = 0;
        for (size_t j = 0; j < COUNT; j++) {
            taken += scores[j] >= scores[i];
            found += (scores[j] >= scores[i]) * labels[j];
            beaten += (1 - labels[j]) * (scores[j] == scores[i] ? 0.5 : scores[j] < scores[i]);
        }
        sum.roc_area += labels[i] * beaten / positives / (COUNT - positives);
        sum.average_precision += labels[i] * found / taken / positives;
        if (found / taken >= 0.5)
            sum.recall_at_half = fmax(sum.recall_at_half, found / positives);
    }
    return sum;
}

static void check_curve(const rn_evaluator_ranking *ranking)
{
    const rn_evaluator_point *points = ranking->points, *last = points + ranking->point_count - 1;
    assert_in_range(ranking->point_count, 2, RN_EVALUATOR_MOST_POINTS);
    assert_close(points[0].recall + points[0].false_positive_rate, 0, 0);
    assert_close(last->recall + last->false_positive_rate, 2, 0);
    double area = 0;
    for (const rn_evaluator_point *p = points; p < last; p++)
        area += (p[1].false_positive_rate - p->false_positive_rate) * (p[1].recall + p->recall) / 2;
    assert_close(area, ranking->roc_area, 0.01);
}

static void areas_equal_their_definitions_with_ties_and_unscored_items(void **state)
{
    (void)state;
    for (uint64_t trial = 0; trial < 30; trial++) {
        rn_random random = rn_random_stream(1, "ranking", trial);
        double scores[COUNT], labels[COUNT], steps = pow(10, (double)(trial % 5) - 1);
        for (size_t i = 0; i < COUNT; i++) {
            labels[i] = rn_random_uniform(&random) < (trial % 2 ? 0.1 : 0.45);
            scores[i] = round((1.5 * labels[i] + rn_random_normal(&random)) * steps);
            if (i < 10 * trial)
                scores[i] = -INFINITY;
        }
        figures wanted = by_definition(scores, labels);
        rn_evaluator_ranking ranking;
        assert_int_equal(rn_evaluator_rank(scores, labels, COUNT, &ranking), 0);
        assert_close(ranking.roc_area, wanted.roc_area, 1e-12);
        assert_close(ranking.average_precision, wanted.average_precision, 1e-12);
        assert_close(ranking.recall_at_half, wanted.recall_at_half, 1e-12);
        check_curve(&ranking);
    }
}

static void missing_scores_rank_last_and_missing_labels_do_not_count(void **state)
{
    (void)state;
    const double scores[] = {9, 3, NAN, -5}, labels[] = {NAN, 1, 1, 0};
    rn_evaluator_ranking ranking;
    assert_int_equal(rn_evaluator_rank(scores, labels, 4, &ranking), 0);
    assert_close(ranking.roc_area, 0.5, 1e-15);
    assert_close(ranking.average_precision, (1 + 2.0 / 3) / 2, 1e-15);
}

static void one_class_has_no_area(void **state)
{
    (void)state;
    const double scores[] = {1, 2}, none[] = {0, 0}, all[] = {1, 1};
    rn_evaluator_ranking ranking;
    assert_int_equal(rn_evaluator_rank(scores, none, 2, &ranking), 0);
    assert_true(isnan(ranking.roc_area) && isnan(ranking.average_precision));
    assert_int_equal(rn_evaluator_rank(scores, all, 2, &ranking), 0);
    assert_true(isnan(ranking.roc_area));
}

static void errors_pass_over_missing_numbers(void **state)
{
    (void)state;
    const double predicted[] = {1, 2, 3, NAN, 5}, observed[] = {1, 4, 4, 1, NAN};
    const double sd[] = {1, 1, 1, 1, 1};
    rn_evaluator_errors errors = rn_evaluator_compare(predicted, observed, sd, 5);
    assert_int_equal(errors.count, 3);
    assert_close(errors.mean_squared, 5.0 / 3, 1e-15);
    assert_close(errors.coverage, 2.0 / 3, 1e-15);
    assert_close(errors.correlation, sqrt(0.75), 1e-15);
    assert_true(isnan(rn_evaluator_compare(predicted, observed, NULL, 5).coverage));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(areas_equal_their_definitions_with_ties_and_unscored_items),
        cmocka_unit_test(missing_scores_rank_last_and_missing_labels_do_not_count),
        cmocka_unit_test(one_class_has_no_area),
        cmocka_unit_test(errors_pass_over_missing_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
