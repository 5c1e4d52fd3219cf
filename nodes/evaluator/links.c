#include "nodes/evaluator/links.h"

#include <math.h>
#include <string.h>

#include "study/genes.h"

enum { AS_FROM = 1, AS_TO = 2, IN_TRUTH = 4 };

typedef struct joining {
    const char *from_column, *to_column;
    rn_names names;
    size_t result_names;        /* these come first */
    const rn_gene_index *index; /* of them, once they are all there */
    unsigned char *roles;       /* for each name */
    rn_evaluator_links *links;
} joining;

static size_t number_name(joining *join, const char *name, int role)
{
    size_t number = join->index ? rn_gene_find(join->index, name, NULL) : RN_NONE;
    if (number == RN_NONE)
        number = rn_names_add(&join->names, name);
    if (number != RN_NONE)
        join->roles[number] |= (unsigned char)(role | (join->index ? IN_TRUTH : 0));
    return number;
}

static int add_rows(joining *join, const rn_table *table, bool is_truth)
{
    const rn_column *froms = rn_table_column(table, join->from_column);
    const rn_column *tos = rn_table_column(table, join->to_column);
    const rn_column *values = rn_table_column(table, is_truth ? "label" : "probability");
    for (size_t row = 0; row < table->row_count; row++) {
        const char *from_name = rn_column_text(froms, row), *to_name = rn_column_text(tos, row);
        if (!from_name || !to_name)
            continue;
        size_t from = number_name(join, from_name, AS_FROM), to = number_name(join, to_name, AS_TO);
        if (from == RN_NONE || to == RN_NONE)
            return RN_ERROR_MEMORY;
        if (from == to)
            continue;
        double value = values ? rn_column_number(values, row) : 1;
        join->links->items[join->links->count++] = (rn_evaluator_link){
            .from = (uint32_t)from,
            .to = (uint32_t)to,
            .score = is_truth ? NAN : value,
            .label = is_truth ? value : NAN,
            .result_row = is_truth ? RN_EVALUATOR_NO_ROW : (uint32_t)row,
            .truth_row = is_truth ? (uint32_t)row : RN_EVALUATOR_NO_ROW,
        };
    }
    return RN_OK;
}

/* A stable counting sort by one end. */
static void sort_by_end(const rn_evaluator_links *links, bool by_from,
                        const rn_evaluator_link *source, rn_evaluator_link *sorted)
{
    size_t *starts = memset(links->starts, 0, (links->name_count + 1) * sizeof *starts);
    for (size_t i = 0; i < links->count; i++)
        starts[1 + (size_t)(by_from ? source[i].from : source[i].to)]++;
    for (size_t name = 1; name < links->name_count; name++)
        starts[name] += starts[name - 1];
    for (size_t i = 0; i < links->count; i++)
        sorted[starts[by_from ? source[i].from : source[i].to]++] = source[i];
}

static void merge_repeats(rn_evaluator_links *links, bool add_scores)
{
    sort_by_end(links, false, links->items, links->spare);
    sort_by_end(links, true, links->spare, links->items);
    size_t count = 0;
    for (size_t i = 0; i < links->count; i++) {
        const rn_evaluator_link *link = &links->items[i];
        rn_evaluator_link *kept = &links->items[count - (count > 0)];
        if (count == 0 || kept->from != link->from || kept->to != link->to) {
            links->items[count++] = *link;
            continue;
        }
        double sum = kept->score + link->score;
        kept->score = add_scores && !isnan(sum) ? sum : fmax(kept->score, link->score);
        kept->label = fmax(kept->label, link->label);
        kept->truth_row = (uint32_t)rn_min(kept->truth_row, link->truth_row);
    }
    links->count = count;
}

static void count_names(const joining *join, bool memberships)
{
    rn_evaluator_links *links = join->links;
    double froms = 0, tos = 0, all = (double)join->names.count;
    for (size_t name = 0; name < join->names.count; name++) {
        froms += (join->roles[name] & AS_FROM) != 0;
        tos += (join->roles[name] & AS_TO) != 0;
        links->shared_names += name < join->result_names && join->roles[name] & IN_TRUTH;
    }
    links->unknown_names = join->result_names - links->shared_names;
    links->possible = memberships ? froms * tos : all * (all - 1);
    for (size_t i = 0; i < links->count; i++)
        if (links->items[i].label <= 0)
            links->possible = 0;
}

int rn_evaluator_join(const rn_table *result, const rn_table *truth, bool memberships,
                      rn_arena *arena, rn_evaluator_links *links)
{
    size_t rows = result->row_count + truth->row_count;
    *links = (rn_evaluator_links){
        .items = RN_NEW(arena, rn_evaluator_link, rows),
        .spare = RN_NEW(arena, rn_evaluator_link, rows),
        .starts = RN_NEW(arena, size_t, 2 * rows + 1),
    };
    joining join = {
        .from_column = memberships ? "gene" : "regulator",
        .to_column = memberships ? "process" : "target",
        .roles = RN_NEW(arena, unsigned char, 2 * rows),
        .links = links,
    };
    int status = arena->failed ? RN_ERROR_MEMORY : add_rows(&join, result, false);
    if (!status) {
        join.result_names = join.names.count;
        /* A copy, as the list moves when it grows. */
        const char **names = RN_COPY(arena, const char *, join.names.items, join.names.count);
        join.index = names ? rn_gene_index_new(names, join.result_names, arena) : NULL;
        status = join.index ? add_rows(&join, truth, true) : RN_ERROR_MEMORY;
    }
    if (!status) {
        links->name_count = join.names.count;
        merge_repeats(links, false);
        count_names(&join, memberships);
    }
    rn_names_free(&join.names);
    return status;
}

void rn_evaluator_drop_directions(rn_evaluator_links *links)
{
    bool probabilities = true;
    for (rn_evaluator_link *link = links->items; link < links->items + links->count; link++) {
        probabilities &= !(link->score < 0 || link->score > 1);
        uint32_t from = link->from;
        if (from > link->to) {
            link->from = link->to;
            link->to = from;
        }
    }
    merge_repeats(links, probabilities);
    links->possible /= 2;
}

int rn_evaluator_rank_links(const rn_evaluator_links *links, rn_evaluator_ranking *ranking)
{
    rn_arena arena = {0};
    double *scores = RN_NEW(&arena, double, links->count);
    double *labels = RN_NEW(&arena, double, links->count);
    for (size_t i = 0; i < links->count && !arena.failed; i++) {
        scores[i] = links->items[i].score;
        labels[i] = links->possible > 0 ? fmax(links->items[i].label, 0) : links->items[i].label;
    }
    rn_evaluator_items items = {
        .scores = scores,
        .labels = labels,
        .count = links->count,
        .unlisted_false = fmax(links->possible - (double)links->count, 0),
    };
    int status = arena.failed ? RN_ERROR_MEMORY : rn_evaluator_rank(&items, ranking);
    rn_arena_free(&arena);
    return status;
}
