#include "nodes/evaluator/ranking.h"

#include <math.h>

#include "numerics/order.h"
#include "runnel.h"

enum { SEARCHES = 8 };

rn_evaluator_ladder rn_evaluator_build_ladder(double *true_scores, size_t count, rn_arena *arena)
{
    rn_evaluator_ladder ladder = {RN_NEW(arena, double, count + 1),
                                  RN_NEW(arena, size_t, count + 1), 1};
    if (arena->failed)
        return ladder;
    rn_sort_doubles(true_scores, count);
    ladder.rungs[0] = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (true_scores[i] > ladder.rungs[ladder.count - 1])
            ladder.rungs[ladder.count++] = true_scores[i];
        ladder.true_counts[ladder.count - 1]++;
    }
    return ladder;
}

/* Several binary searches go in step, so that none waits for its own loads. */
void rn_evaluator_count_false(const rn_evaluator_ladder *ladder, const double *scores, size_t count,
                              size_t *bins)
{
    const double *rungs = ladder->rungs;
    for (size_t first = 0; first < count; first += SEARCHES) {
        double sought[SEARCHES];
        const double *below[SEARCHES];
        for (size_t i = 0; i < SEARCHES; i++) {
            sought[i] = scores[rn_min(first + i, count - 1)];
            below[i] = rungs;
        }
        for (size_t left = ladder->count; left > 1; left -= left / 2)
            for (size_t i = 0; i < SEARCHES; i++)
                below[i] += below[i][left / 2] <= sought[i] ? left / 2 : 0;
        for (size_t i = 0; i < SEARCHES; i++)
            bins[2 * (below[i] - rungs) + (sought[i] > *below[i])] += first + i < count;
    }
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

void rn_evaluator_sweep(const rn_evaluator_ladder *ladder, const size_t *bins,
                        rn_evaluator_ranking *ranking)
{
    *ranking =
        (rn_evaluator_ranking){.roc_area = NAN, .average_precision = NAN, .recall_at_half = NAN};
    for (size_t rung = 0; rung < ladder->count; rung++) {
        ranking->positives += (double)ladder->true_counts[rung];
        ranking->negatives += (double)(bins[2 * rung] + bins[2 * rung + 1]);
    }
    if (ranking->positives == 0)
        return;
    double found = 0, wrong = 0, pairs_in_order = 0, precisions = 0, found_at_half = 0;
    for (size_t rung = ladder->count; rung-- > 0;) {
        double true_here = (double)ladder->true_counts[rung], false_here = (double)bins[2 * rung];
        wrong += (double)bins[2 * rung + 1];
        add_point(ranking, found, wrong);
        pairs_in_order += true_here * (ranking->negatives - wrong - false_here / 2);
        found += true_here;
        wrong += false_here;
        add_point(ranking, found, wrong);
        precisions += true_here * found / (found + wrong);
        found_at_half = found >= wrong ? found : found_at_half;
    }
    if (ranking->negatives > 0)
        ranking->roc_area = pairs_in_order / ranking->positives / ranking->negatives;
    ranking->average_precision = precisions / ranking->positives;
    ranking->recall_at_half = found_at_half / ranking->positives;
}

int rn_evaluator_rank(const double *scores, const double *labels, size_t count,
                      rn_evaluator_ranking *ranking)
{
    rn_arena arena = {0};
    /* The true items' scores from the front, and the false ones' from the back. */
    double *parted = RN_NEW(&arena, double, count);
    size_t true_count = 0, first_false = count;
    for (size_t i = 0; parted && i < count; i++)
        if (!isnan(labels[i]))
            parted[labels[i] > 0 ? true_count++ : --first_false] =
                isnan(scores[i]) ? -INFINITY : scores[i];
    rn_evaluator_ladder ladder = rn_evaluator_build_ladder(parted, true_count, &arena);
    size_t *bins = RN_NEW(&arena, size_t, 2 * ladder.count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (!status) {
        rn_evaluator_count_false(&ladder, parted + first_false, count - first_false, bins);
        rn_evaluator_sweep(&ladder, bins, ranking);
    }
    rn_arena_free(&arena);
    return status;
}
