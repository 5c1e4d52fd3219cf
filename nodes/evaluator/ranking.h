/* ROC and precision-recall of a ranking. Tied scores are one threshold, so no figure depends on
 * the order of the items.
 *
 * The curves turn only at the scores of true items, which are few. So only those are sorted, into
 * a ladder, and the false items are counted on and between its rungs. */
#ifndef RN_NODES_EVALUATOR_RANKING_H
#define RN_NODES_EVALUATOR_RANKING_H

#include "base/memory.h"

/* Recall or the false positive rate gains at least 1 / RN_EVALUATOR_STEPS from point to point. */
enum { RN_EVALUATOR_STEPS = 140, RN_EVALUATOR_MOST_POINTS = 2 * RN_EVALUATOR_STEPS + 2 };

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

/* A NaN score ranks last. A positive label is true, and an item whose label is NaN is not scored.
 */
int rn_evaluator_rank(const double *scores, const double *labels, size_t count,
                      rn_evaluator_ranking *ranking);

/* The same in steps, so that false items can be counted in parallel. No score is NaN here. */

typedef struct rn_evaluator_ladder {
    double *rungs; /* distinct scores, rising from -infinity */
    size_t *true_counts;
    size_t count;
} rn_evaluator_ladder;

/* Reorders the scores. Test arena->failed. */
rn_evaluator_ladder rn_evaluator_build_ladder(double *true_scores, size_t count, rn_arena *arena);
/* There are two bins for each rung: on it, and above it but below the next. */
void rn_evaluator_count_false(const rn_evaluator_ladder *ladder, const double *scores, size_t count,
                              size_t *bins);
void rn_evaluator_sweep(const rn_evaluator_ladder *ladder, const size_t *bins,
                        rn_evaluator_ranking *ranking);

#endif
