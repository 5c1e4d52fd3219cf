/* Edges, pairs and memberships against the truth. */
#include <math.h>

#include "nodes/evaluator/links.h"
#include "nodes/evaluator/marks.h"
#include "numerics/statistics.h"

static int mark_links(rn_evaluator_marks *marks, const rn_evaluator_links *links)
{
    rn_evaluator_ranking ranking;
    int status = rn_evaluator_rank_links(links, &ranking);
    if (status || ranking.positives == 0)
        return status;
    double candidates = ranking.positives + ranking.negatives;
    rn_evaluator_mark_ranking(marks, &ranking);
    if (ranking.negatives == 0)
        rn_evaluator_say(marks, "all %.0f candidates are true, so any ranking is right",
                         candidates);
    else
        rn_evaluator_say(marks,
                         "AUPR %.3f (chance %.3g), AUROC %.3f, recall %.2f at 50%% precision; "
                         "%.0f true of %.0f",
                         ranking.average_precision, ranking.positives / candidates,
                         ranking.roc_area, ranking.recall_at_half, ranking.positives, candidates);
    return RN_OK;
}

/* The numbers that both tables give for true links. */
typedef struct paired {
    double *found, *planted;
    size_t count;
} paired;

static paired pair_up(const rn_evaluator_links *links, const rn_table *result,
                      const rn_table *truth, const char *name, rn_arena *arena)
{
    paired both = {RN_NEW(arena, double, truth->row_count), RN_NEW(arena, double, truth->row_count),
                   0};
    const rn_column *found = rn_table_column(result, name), *planted = rn_table_column(truth, name);
    for (size_t i = 0; i < links->count && !arena->failed; i++) {
        const rn_evaluator_link *link = &links->items[i];
        if (!(link->label > 0) || link->result_row == RN_EVALUATOR_NO_ROW)
            continue;
        both.found[both.count] = rn_column_number(found, link->result_row);
        both.planted[both.count] = rn_column_number(planted, link->truth_row);
        if (!isnan(both.found[both.count] - both.planted[both.count]))
            both.count++;
    }
    return both;
}

static void mark_signs(rn_evaluator_marks *marks, paired signs)
{
    double signed_links = 0, right = 0;
    for (size_t i = 0; i < signs.count; i++) {
        signed_links += signs.planted[i] != 0;
        right += signs.planted[i] * signs.found[i] > 0;
    }
    if (signed_links == 0)
        return;
    rn_evaluator_mark(marks, "sign_accuracy", right / signed_links);
    rn_evaluator_say(marks, "%.0f of %.0f signs are right", right, signed_links);
}

static void mark_lags(rn_evaluator_marks *marks, paired lags)
{
    if (lags.count == 0)
        return;
    rn_evaluator_errors errors = rn_evaluator_compare(lags.found, lags.planted, NULL, lags.count);
    for (size_t i = 0; i < lags.count; i++)
        lags.found[i] = fabs(lags.found[i] - lags.planted[i]);
    double median = rn_quantile(lags.found, lags.count, 0.5);
    marks->task = "lags";
    rn_evaluator_mark_errors(marks, &errors);
    rn_evaluator_mark(marks, "median_error", median);
    rn_evaluator_say(marks, "median error %.2g, on lags of about %.3g", median,
                     rn_quantile(lags.planted, lags.count, 0.5));
}

typedef enum kind { PAIRS, EDGES, MEMBERSHIPS } kind;

static int mark_table(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth,
                      kind what)
{
    rn_arena arena = {0};
    rn_evaluator_links links;
    int status = rn_evaluator_join(result, truth, what == MEMBERSHIPS, &arena, &links);
    bool related = !status && links.shared_names > 0;
    if (related && links.unknown_names > links.shared_names && what != MEMBERSHIPS)
        rn_job_note(marks->job, "the truth names only %zu of the %zu genes in %s; %s",
                    links.shared_names, links.shared_names + links.unknown_names, result->name,
                    links.possible > 0 ? "links of the others count as false"
                                       : "links of the others are not scored");
    if (related) {
        status = mark_links(marks, &links);
        mark_signs(marks, pair_up(&links, result, truth, "sign", &arena));
        mark_lags(marks, pair_up(&links, result, truth, "lag", &arena));
    }
    if (related && !status && what == EDGES) {
        marks->task = "skeleton";
        rn_evaluator_drop_directions(&links);
        status = mark_links(marks, &links);
    }
    status = arena.failed ? RN_ERROR_MEMORY : status;
    rn_arena_free(&arena);
    return status;
}

int rn_evaluator_pairs(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth)
{
    return mark_table(marks, result, truth, PAIRS);
}

int rn_evaluator_edges(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth)
{
    return mark_table(marks, result, truth, EDGES);
}

int rn_evaluator_memberships(rn_evaluator_marks *marks, const rn_table *result,
                             const rn_table *truth)
{
    return mark_table(marks, result, truth, MEMBERSHIPS);
}
