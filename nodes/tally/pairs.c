#include <math.h>
#include <stdlib.h>

#include "nodes/tally/tally.h"

static int compare_pairs(const void *a, const void *b)
{
    const rn_tally_pair *x = a, *y = b;
    if (x->regulator != y->regulator)
        return x->regulator < y->regulator ? -1 : 1;
    return (x->target > y->target) - (x->target < y->target);
}

int rn_tally_read(const rn_table *pairs, rn_tally *tally)
{
    tally->pairs = RN_NEW(&tally->arena, rn_tally_pair, pairs->row_count);
    for (size_t row = 0; !tally->arena.failed && row < pairs->row_count; row++) {
        const char *regulator = rn_column_text(rn_table_column(pairs, "regulator"), row);
        const char *target = rn_column_text(rn_table_column(pairs, "target"), row);
        double count = rn_column_number(rn_table_column(pairs, "series_count"), row);
        if (!regulator || !target || !(count >= 0 && count < 1e5))
            continue;
        rn_tally_pair *pair = &tally->pairs[tally->count++];
        pair->regulator = rn_names_add(&tally->genes, regulator);
        pair->target = rn_names_add(&tally->genes, target);
        pair->series_count = count;
        tally->arena.failed = pair->regulator == RN_NONE || pair->target == RN_NONE;
    }
    tally->index = rn_gene_index_new(tally->genes.items, tally->genes.count, &tally->arena);
    if (tally->arena.failed)
        return RN_ERROR_MEMORY;
    qsort(tally->pairs, tally->count, sizeof *tally->pairs, compare_pairs);
    return RN_OK;
}

size_t rn_tally_find(const rn_tally *tally, const rn_table *table, size_t row)
{
    const char *regulator = rn_column_text(rn_table_column(table, "regulator"), row);
    const char *target = rn_column_text(rn_table_column(table, "target"), row);
    if (!regulator || !target)
        return RN_NONE;
    rn_tally_pair key = {rn_gene_find(tally->index, regulator, NULL),
                         rn_gene_find(tally->index, target, NULL), 0};
    const rn_tally_pair *found =
        bsearch(&key, tally->pairs, tally->count, sizeof key, compare_pairs);
    return found ? (size_t)(found - tally->pairs) : RN_NONE;
}

bool *rn_tally_mark(rn_tally *tally, const rn_table *truth)
{
    bool *marks = RN_NEW(&tally->arena, bool, tally->count);
    for (size_t row = 0; marks && truth && row < truth->row_count; row++) {
        size_t place = rn_tally_find(tally, truth, row);
        if (place != RN_NONE)
            marks[place] |= rn_column_number(rn_table_column(truth, "label"), row) != 0;
    }
    return marks;
}

void rn_tally_free(rn_tally *tally)
{
    rn_names_free(&tally->genes);
    rn_arena_free(&tally->arena);
}

rn_frame *rn_tally_scores(rn_tally *tally, const bool *real, const char *method)
{
    rn_packer *packer = rn_job_result(tally->job, "scores", method);
    rn_pack_text(packer, "task", "real among random pairs");
    rn_pack_text(packer, "method", method);
    double *scores = rn_pack_reserve(packer, "score", tally->count);
    for (size_t p = 0; scores && p < tally->count; p++)
        scores[p] = tally->pairs[p].series_count;
    double *labels = rn_pack_reserve(packer, "label", tally->count);
    for (size_t p = 0; labels && p < tally->count; p++)
        labels[p] = real[p];
    return rn_pack_end(packer);
}

/* For each pair, whether some set has both of its genes. */
static bool *mark_shared(rn_tally *tally, const rn_members *members)
{
    bool *shared = RN_NEW(&tally->arena, bool, tally->count);
    size_t *last_set = RN_NEW(&tally->arena, size_t, tally->genes.count);
    for (size_t set = 1; !tally->arena.failed && members && set <= members->set_count; set++) {
        for (size_t m = members->start[set - 1]; m < members->start[set]; m++)
            last_set[members->gene[m]] = set;
        for (size_t p = 0; p < tally->count; p++)
            shared[p] |= last_set[tally->pairs[p].regulator] == set &&
                         last_set[tally->pairs[p].target] == set;
    }
    return shared;
}

rn_frame *rn_tally_enrichment(rn_tally *tally, const bool *real, const bool *bound,
                              const rn_members *members)
{
    const bool *shared = mark_shared(tally, members);
    if (tally->arena.failed)
        return NULL;
    rn_rows *rows = rn_rows_begin("enrichment", "least_series pairs bound share_a_set");
    for (size_t least = 0;; least++) {
        double pairs = 0, bound_count = bound ? 0 : NAN, shared_count = members ? 0 : NAN;
        for (size_t p = 0; p < tally->count; p++)
            if (!real[p] && tally->pairs[p].series_count >= (double)least) {
                pairs++;
                bound_count += bound && bound[p];
                shared_count += shared[p];
            }
        if (pairs == 0)
            return rn_rows_end(rows, tally->job, "table");
        rn_rows_number(rows, (double)least);
        rn_rows_number(rows, pairs);
        rn_rows_number(rows, bound_count / pairs);
        rn_rows_number(rows, shared_count / pairs);
    }
}
