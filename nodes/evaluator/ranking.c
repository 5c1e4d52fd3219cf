/* The curves turn only at the scores of true items, which are few. So only those are sorted, and
 * the false items are counted between them. */
#include "nodes/evaluator/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "numerics/statistics.h"
#include "runnel.h"

typedef struct threshold {
    double score;
    double true_at, false_at;
    double false_above; /* but below the next threshold */
} threshold;

static double score_of(const rn_evaluator_items *items, size_t i)
{
    return isnan(items->scores[i]) ? -INFINITY : items->scores[i];
}

/* Rising; the first is always the last rank's. Returns their number, or 0 without memory. */
static size_t find_thresholds(const rn_evaluator_items *items, rn_arena *arena, threshold **found)
{
    size_t true_count = 0;
    for (size_t i = 0; i < items->count; i++)
        true_count += items->labels[i] > 0;
    double *scores = RN_NEW(arena, double, true_count);
    threshold *thresholds = *found = RN_NEW(arena, threshold, true_count + 1);
    if (arena->failed)
        return 0;
    for (size_t i = 0, taken = 0; i < items->count; i++)
        if (items->labels[i] > 0)
            scores[taken++] = score_of(items, i);
    qsort(scores, true_count, sizeof *scores, rn_compare_doubles);
    thresholds[0] = (threshold){-INFINITY, items->unlisted_true, items->unlisted_false, 0};
    size_t count = 1;
    for (size_t i = 0; i < true_count; i++) {
        if (scores[i] > thresholds[count - 1].score)
            thresholds[count++].score = scores[i];
        thresholds[count - 1].true_at++;
    }
    return count;
}

static void count_false(threshold *thresholds, size_t count, double score)
{
    threshold *below = thresholds;
    for (size_t left = count; left > 1; left -= left / 2)
        below += below[left / 2].score <= score ? left / 2 : 0;
    if (score > below->score)
        below->false_above++;
    else
        below->false_at++;
}

static void add_point(rn_evaluator_ranking *ranking, double found, double wrong)
{
    if (found + wrong == 0)
        return;
    rn_evaluator_point point = {found / ranking->positives, found / (found + wrong),
                                wrong / fmax(ranking->negatives, 1)};
    if (ranking->point_count == 0)
        ranking->points[ranking->point_count++] = (rn_evaluator_point){0, point.precision, 0};
    const rn_evaluator_point *last = &ranking->points[ranking->point_count - 1];
    double gain =
        fmax(point.recall - last->recall, point.false_positive_rate - last->false_positive_rate);
    bool end = found == ranking->positives && wrong == ranking->negatives;
    if (gain * RN_EVALUATOR_STEPS >= 1 || (end && gain > 0))
        ranking->points[ranking->point_count++] = point;
}

static void sweep(const threshold *thresholds, size_t count, rn_evaluator_ranking *ranking)
{
    double found = 0, wrong = 0, pairs_in_order = 0, precisions = 0, found_at_half = 0;
    while (count-- > 0) {
        const threshold *at = &thresholds[count];
        wrong += at->false_above;
        add_point(ranking, found, wrong);
        pairs_in_order += at->true_at * (ranking->negatives - wrong - at->false_at / 2);
        found += at->true_at;
        wrong += at->false_at;
        add_point(ranking, found, wrong);
        precisions += at->true_at * found / (found + wrong);
        found_at_half = found >= wrong ? found : found_at_half;
    }
    if (ranking->negatives > 0)
        ranking->roc_area = pairs_in_order / ranking->positives / ranking->negatives;
    ranking->average_precision = precisions / ranking->positives;
    ranking->recall_at_half = found_at_half / ranking->positives;
}

int rn_evaluator_rank(const rn_evaluator_items *items, rn_evaluator_ranking *ranking)
{
    *ranking = (rn_evaluator_ranking){
        .positives = items->unlisted_true,
        .negatives = items->unlisted_false,
        .roc_area = NAN,
        .average_precision = NAN,
        .recall_at_half = NAN,
    };
    rn_arena arena = {0};
    threshold *thresholds = NULL;
    size_t count = find_thresholds(items, &arena, &thresholds);
    for (size_t i = 0; count > 0 && i < items->count; i++) {
        ranking->positives += items->labels[i] > 0;
        if (items->labels[i] <= 0) {
            ranking->negatives++;
            count_false(thresholds, count, score_of(items, i));
        }
    }
    if (count > 0 && ranking->positives > 0)
        sweep(thresholds, count, ranking);
    rn_arena_free(&arena);
    return count > 0 ? RN_OK : RN_ERROR_MEMORY;
}
