/* ROC and precision-recall of a ranking. Tied scores are one threshold, so no figure depends on
 * the order of the items. */
#ifndef RN_NODES_EVALUATOR_RANKING_H
#define RN_NODES_EVALUATOR_RANKING_H

#include <stddef.h>

/* Recall or the false positive rate gains at least 1 / RN_EVALUATOR_STEPS from point to point. */
enum { RN_EVALUATOR_STEPS = 140, RN_EVALUATOR_MOST_POINTS = 2 * RN_EVALUATOR_STEPS + 2 };

typedef struct rn_evaluator_items {
    const double *scores; /* NaN ranks last */
    const double *labels; /* positive is true, NaN is not scored */
    size_t count;
    /* Further items that have no score. They too rank last. */
    double unlisted_true, unlisted_false;
} rn_evaluator_items;

typedef struct rn_evaluator_point {
    double recall, precision, false_positive_rate;
} rn_evaluator_point;

/* Without a true item every figure is NaN; without a false one, the ROC area is. */
typedef struct rn_evaluator_ranking {
    double positives, negatives;
    double roc_area, average_precision;
    double recall_at_half; /* the highest recall at which precision is 50% or more */
    rn_evaluator_point points[RN_EVALUATOR_MOST_POINTS];
    size_t point_count;
} rn_evaluator_ranking;

int rn_evaluator_rank(const rn_evaluator_items *items, rn_evaluator_ranking *ranking);

#endif
