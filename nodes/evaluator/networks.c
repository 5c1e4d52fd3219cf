/* Edges, pairs and memberships against the truth. A first walk over the pairs finds the true links,
 * and a second counts the false ones between them. */
#include <math.h>
#include <stdlib.h>

#include "nodes/evaluator/links.h"
#include "nodes/evaluator/marks.h"
#include "numerics/order.h"

/* The skeleton has one link for the two directions, which is true if either is. */
typedef enum view { DIRECTED, SKELETON, VIEWS } view;

enum { RESULT = RN_EVALUATOR_RESULT, TRUTH = RN_EVALUATOR_TRUTH, CHUNK = 256 };

/* What one block of the walks finds. */
typedef struct findings {
    rn_evaluator_pair *true_pairs;
    size_t count, capacity;
    size_t *bins[VIEWS];
} findings;

typedef struct scoring {
    rn_arena arena;
    rn_evaluator_links links;
    bool listed_only; /* the truth lists false links too, so only what it lists is scored */
    size_t view_count;
    findings *blocks;
    size_t block_count, true_pair_count;
    rn_evaluator_ladder ladders[VIEWS];
} scoring;

static double higher(double a, double b)
{
    return a > b ? a : b;
}

/* Probabilities are added; of other scores the higher counts. */
static double skeleton_score(const scoring *all, const rn_evaluator_pair *pair)
{
    const double *scores = pair->values[RESULT];
    double best = higher(scores[0], scores[1]);
    return all->links.values[RESULT].unbounded ? best : higher(best, scores[0] + scores[1]);
}

static double skeleton_label(const rn_evaluator_pair *pair)
{
    return higher(pair->values[TRUTH][0], pair->values[TRUTH][1]);
}

static int keep_true(void *context, size_t block, const rn_evaluator_pair *pairs, size_t count)
{
    findings *found = &((scoring *)context)->blocks[block];
    for (size_t i = 0; i < count; i++) {
        if (skeleton_label(&pairs[i]) <= 0)
            continue;
        if (!RN_GROW(found->true_pairs, found->capacity, found->count + 1))
            return RN_ERROR_MEMORY;
        found->true_pairs[found->count++] = pairs[i];
    }
    return RN_OK;
}

static void build_ladders(scoring *all)
{
    for (size_t block = 0; block < all->block_count; block++)
        all->true_pair_count += all->blocks[block].count;
    double *directed = RN_NEW(&all->arena, double, 2 * all->true_pair_count);
    double *skeleton = RN_NEW(&all->arena, double, all->true_pair_count);
    size_t links = 0, pairs = 0;
    for (size_t block = 0; block < all->block_count && !all->arena.failed; block++) {
        for (size_t i = 0; i < all->blocks[block].count; i++) {
            const rn_evaluator_pair *pair = &all->blocks[block].true_pairs[i];
            skeleton[pairs++] = skeleton_score(all, pair);
            for (size_t way = 0; way < 2; way++)
                if (pair->values[TRUTH][way] > 0)
                    directed[links++] = pair->values[RESULT][way];
        }
    }
    all->ladders[DIRECTED] = rn_evaluator_build_ladder(directed, links, &all->arena);
    all->ladders[SKELETON] = rn_evaluator_build_ladder(skeleton, pairs, &all->arena);
    for (size_t block = 0; block < all->block_count; block++)
        for (size_t v = 0; v < all->view_count; v++)
            all->blocks[block].bins[v] = RN_NEW(&all->arena, size_t, 2 * all->ladders[v].count);
}

/* The false links that neither side lists are added afterwards, all at once. */
static bool is_false(const scoring *all, double score, double label)
{
    return (label <= 0) & ((all->listed_only ? label : score) > -INFINITY);
}

static int count_false(void *context, size_t block, const rn_evaluator_pair *pairs, size_t count)
{
    const scoring *all = context;
    for (size_t first = 0; first < count; first += CHUNK) {
        double scores[VIEWS][2 * CHUNK];
        size_t directed = 0, skeleton = 0;
        for (size_t i = first; i < rn_min(first + CHUNK, count); i++) {
            for (size_t way = 0; way < 2; way++) {
                double score = scores[DIRECTED][directed] = pairs[i].values[RESULT][way];
                directed += is_false(all, score, pairs[i].values[TRUTH][way]);
            }
            double score = scores[SKELETON][skeleton] = skeleton_score(all, &pairs[i]);
            skeleton += is_false(all, score, skeleton_label(&pairs[i]));
        }
        for (size_t v = 0; v < all->view_count; v++)
            rn_evaluator_count_false(&all->ladders[v], scores[v],
                                     v == DIRECTED ? directed : skeleton,
                                     all->blocks[block].bins[v]);
    }
    return RN_OK;
}

static int count_links(rn_job *job, scoring *all)
{
    all->listed_only = all->links.values[TRUTH].others > 0;
    size_t block_count = rn_evaluator_block_count(&all->links);
    if (!(all->blocks = RN_NEW(&all->arena, findings, block_count)))
        return RN_ERROR_MEMORY;
    all->block_count = block_count;
    int status = rn_evaluator_walk(job, &all->links, keep_true, all);
    if (status)
        return status;
    build_ladders(all);
    return all->arena.failed ? RN_ERROR_MEMORY
                             : rn_evaluator_walk(job, &all->links, count_false, all);
}

static void rank(const scoring *all, view v, rn_evaluator_ranking *ranking)
{
    const rn_evaluator_ladder *ladder = &all->ladders[v];
    size_t *bins = all->blocks[0].bins[v], counted = 0;
    for (size_t block = 1; block < all->block_count; block++)
        for (size_t bin = 0; bin < 2 * ladder->count; bin++)
            bins[bin] += all->blocks[block].bins[v][bin];
    for (size_t rung = 0; rung < ladder->count; rung++)
        counted += ladder->true_counts[rung] + bins[2 * rung] + bins[2 * rung + 1];
    if (!all->listed_only)
        bins[0] += all->links.possible / (v == SKELETON ? 2 : 1) - counted;
    rn_evaluator_sweep(ladder, bins, ranking);
}

static void mark_ranking(rn_evaluator_marks *marks, const rn_evaluator_ranking *ranking)
{
    double candidates = ranking->positives + ranking->negatives;
    rn_evaluator_mark_ranking(marks, ranking);
    if (ranking->negatives == 0)
        rn_evaluator_say(marks, "all %.0f candidates are true, so any ranking is right",
                         candidates);
    else
        rn_evaluator_say(marks,
                         "AUPR %.3f (chance %.3g), AUROC %.3f, recall %.2f at 50%% precision; "
                         "%.0f true of %.0f",
                         ranking->average_precision, ranking->positives / candidates,
                         ranking->roc_area, ranking->recall_at_half, ranking->positives,
                         candidates);
}

/* The numbers that both tables give for true links. */
typedef struct paired {
    double *found, *planted;
    size_t count;
} paired;

static paired pair_up(scoring *all, const rn_table *result, const rn_table *truth, const char *name)
{
    const rn_column *found = rn_table_column(result, name), *planted = rn_table_column(truth, name);
    if (!found || !planted)
        return (paired){0};
    paired both = {RN_NEW(&all->arena, double, 2 * all->true_pair_count),
                   RN_NEW(&all->arena, double, 2 * all->true_pair_count), 0};
    for (size_t block = 0; block < all->block_count && !all->arena.failed; block++) {
        for (size_t i = 0; i < 2 * all->blocks[block].count; i++) {
            const rn_evaluator_pair *pair = &all->blocks[block].true_pairs[i / 2];
            size_t way = i % 2;
            if (pair->values[TRUTH][way] <= 0 || pair->rows[RESULT][way] == 0)
                continue;
            both.found[both.count] = rn_column_number(found, pair->rows[RESULT][way] - 1);
            both.planted[both.count] = rn_column_number(planted, pair->rows[TRUTH][way] - 1);
            if (!isnan(both.found[both.count] - both.planted[both.count]))
                both.count++;
        }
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

/* Graded answers, most of them "true", to a result of only yes and no. */
static bool looks_swapped(const rn_evaluator_links *links, const rn_evaluator_ranking *ranking)
{
    return links->values[TRUTH].graded && !links->values[RESULT].graded &&
           !links->values[RESULT].unbounded && ranking->positives > ranking->negatives;
}

static int mark_links(rn_evaluator_marks *marks, scoring *all, const rn_table *result,
                      const rn_table *truth)
{
    int status = count_links(marks->job, all);
    if (status || all->true_pair_count == 0)
        return status;
    rn_evaluator_ranking ranking;
    rank(all, DIRECTED, &ranking);
    marks->swapped |= looks_swapped(&all->links, &ranking);
    mark_ranking(marks, &ranking);
    mark_signs(marks, pair_up(all, result, truth, "sign"));
    mark_lags(marks, pair_up(all, result, truth, "lag"));
    if (all->view_count > SKELETON) {
        marks->task = "skeleton";
        rank(all, SKELETON, &ranking);
        mark_ranking(marks, &ranking);
    }
    return all->arena.failed ? RN_ERROR_MEMORY : RN_OK;
}

static int mark_table(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth,
                      kind what)
{
    scoring all = {.view_count = what == EDGES ? VIEWS : DIRECTED + 1};
    const rn_evaluator_links *links = &all.links;
    int status =
        rn_evaluator_join(marks->job, result, truth, what == MEMBERSHIPS, &all.arena, &all.links);
    if (!status && links->shared_names > 0) {
        marks->matched = true;
        status = mark_links(marks, &all, result, truth);
        if (links->unknown_names > links->shared_names && what != MEMBERSHIPS)
            rn_job_note(marks->job,
                        "the truth names only %zu of the %zu genes in %s; links of the others %s",
                        links->shared_names, links->shared_names + links->unknown_names,
                        result->name, all.listed_only ? "are not scored" : "count as false");
    }
    for (size_t block = 0; block < all.block_count; block++)
        free(all.blocks[block].true_pairs);
    rn_arena_free(&all.arena);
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
