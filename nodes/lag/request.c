#include "nodes/lag/request.h"

#include <stdlib.h>

#include "study/values.h"

enum { MOVERS = 100, FEWEST_TO_DOUBT = 100, MOST_REGULATORS_PER_TARGET = 4 };

#define DROPPED "constant, faint or without values"

typedef struct reading {
    rn_job *job;
    const rn_lag_shapes *shapes;
    const rn_lag_entry *entries;
    size_t count;
    rn_arena *arena;
    rn_lag_request *request;
} reading;

/* Pairs that cannot be scored. */
typedef struct faults {
    size_t all, unknown, dropped, selves, unmeasured;
    const char *example; /* the first unknown name, by bytes */
} faults;

static bool was_dropped(const rn_lag_request *request, const char *name, size_t gene)
{
    return gene == RN_NONE && rn_gene_find(request->dropped, name, NULL) != RN_NONE;
}

rn_lag_answer rn_lag_question(const rn_lag_request *request, const char *regulator,
                              const char *target)
{
    const rn_lag_shapes *shapes = request->shapes;
    rn_lag_pair pair = {rn_gene_find(request->index, regulator, NULL),
                        rn_gene_find(request->index, target, NULL), 0};
    const char *basis = NULL;
    if (was_dropped(request, regulator, pair.regulator))
        basis = "not scored: the regulator is " DROPPED;
    else if (was_dropped(request, target, pair.target))
        basis = "not scored: the target is " DROPPED;
    return (rn_lag_answer){
        .regulator = pair.regulator == RN_NONE ? regulator : shapes->genes[pair.regulator],
        .target = pair.target == RN_NONE ? target : shapes->genes[pair.target],
        .pair = pair,
        .basis = basis,
    };
}

static int compare_names(const void *a, const void *b)
{
    const rn_lag_answer *x = a, *y = b;
    int order = strcmp(x->regulator, y->regulator);
    return order ? order : strcmp(x->target, y->target);
}

static int compare_asked_first(const void *a, const void *b)
{
    const rn_lag_answer *x = a, *y = b;
    int order = compare_names(x, y);
    return order ? order : x->screened - y->screened;
}

size_t rn_lag_sort_questions(rn_lag_answer *answers, size_t count)
{
    qsort(answers, count, sizeof *answers, compare_asked_first);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || compare_names(&answers[kept - 1], &answers[i]) != 0)
            answers[kept++] = answers[i];
    return kept;
}

static void name_unknown(faults *f, const char *name)
{
    f->unknown++;
    if (!f->example || strcmp(name, f->example) < 0)
        f->example = name;
}

/* True if the pair can be scored. */
static bool check_pair(const rn_lag_shapes *shapes, const rn_lag_answer *question, faults *f)
{
    rn_lag_pair pair = question->pair;
    f->all++;
    if (!rn_lag_obstacle(shapes, pair))
        return true;
    if (question->basis)
        f->dropped++;
    else if (pair.regulator == RN_NONE || pair.target == RN_NONE)
        name_unknown(f, pair.regulator == RN_NONE ? question->regulator : question->target);
    else if (pair.regulator == pair.target)
        f->selves++;
    else
        f->unmeasured++;
    return false;
}

static void note_faults(const reading *r, const faults *f, size_t repeats, const char *kind,
                        const char *fate)
{
    char ids[256];
    if (f->unknown > 0)
        rn_job_note(
            r->job, "%zu of %zu %s pairs name an unknown gene, such as %s, and %s%s%s", f->unknown,
            f->all, kind, f->example, fate, 2 * f->unknown > f->all ? "; the series have " : "",
            2 * f->unknown > f->all
                ? rn_genes_describe(r->shapes->genes, r->shapes->gene_count, ids, sizeof ids)
                : "");
    if (f->dropped > 0)
        rn_job_note(r->job, "%zu of %zu %s pairs name a gene that is " DROPPED ", and %s",
                    f->dropped, f->all, kind, fate);
    if (f->selves > 0)
        rn_job_note(r->job, "%zu of %zu %s pairs join a gene to itself, and %s", f->selves, f->all,
                    kind, fate);
    if (f->unmeasured > 0)
        rn_job_note(r->job,
                    "%zu of %zu %s pairs have no series with a curve for both genes, and %s",
                    f->unmeasured, f->all, kind, fate);
    if (repeats > 0)
        rn_job_note(r->job, "%zu of %zu %s pairs repeat another under other names, and count once",
                    repeats, f->all, kind);
}

/* Until here a pair's `sign` holds the signs it came with. Both together say nothing. */
static size_t merge_known(rn_lag_pair *pairs, size_t count)
{
    qsort(pairs, count, sizeof *pairs, rn_lag_compare_pairs);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept > 0 && rn_lag_compare_pairs(&pairs[kept - 1], &pairs[i]) == 0)
            pairs[kept - 1].sign |= pairs[i].sign;
        else
            pairs[kept++] = pairs[i];
    for (size_t i = 0; i < kept; i++)
        pairs[i].sign = (pairs[i].sign == RN_LAG_ACTIVATES) - (pairs[i].sign == RN_LAG_REPRESSES);
    return kept;
}

/* A live run goes on, because the genes may be yet to come. */
static int refuse_strangers(const reading *r, const faults *f, const char *kind, rn_error *error)
{
    if (f->all == 0 || f->unknown < f->all || rn_node_is_live(rn_job_node(r->job)))
        return RN_OK;
    char ids[256];
    return rn_remedy(error,
                     rn_fail(error, RN_ERROR_INPUT,
                             "each of the %zu %s pairs names an unknown gene, such as %s", f->all,
                             kind, f->example),
                     "list them by the series' ids: %s",
                     rn_genes_describe(r->shapes->genes, r->shapes->gene_count, ids, sizeof ids));
}

/* Regulators have many targets, so a list with far fewer targets is likely the wrong way round. */
static int doubt_order(const reading *r)
{
    const rn_lag_brief *brief = &r->request->brief;
    bool *seen = RN_NEW(r->arena, bool, r->shapes->gene_count);
    if (!seen)
        return RN_ERROR_MEMORY;
    size_t regulators = 0, targets = 0;
    for (size_t p = 0; p < brief->known_count; p++) {
        regulators += p == 0 || brief->known[p].regulator != brief->known[p - 1].regulator;
        targets += !seen[brief->known[p].target];
        seen[brief->known[p].target] = true;
    }
    if (regulators >= FEWEST_TO_DOUBT && regulators > MOST_REGULATORS_PER_TARGET * targets)
        rn_job_note(
            r->job,
            "the known pairs have %zu regulators and only %zu targets: are their columns swapped?",
            regulators, targets);
    return RN_OK;
}

static int read_pairs(const reading *r, rn_error *error)
{
    rn_lag_request *request = r->request;
    faults known = {0}, asked = {0};
    size_t known_count = 0, asked_count = 0;
    for (const rn_lag_entry *entry = r->entries; entry < r->entries + r->count; entry++) {
        rn_lag_answer question = rn_lag_question(request, entry->regulator, entry->target);
        if (entry->asked) {
            check_pair(r->shapes, &question, &asked);
            request->asked[asked_count++] = question;
        }
        question.pair.sign = (int)entry->signs;
        if (entry->known && check_pair(r->shapes, &question, &known))
            request->brief.known[known_count++] = question.pair;
    }
    int status = refuse_strangers(r, &known, "known", error);
    if (status == RN_OK)
        status = refuse_strangers(r, &asked, "asked", error);
    if (status != RN_OK)
        return status;
    request->brief.known_count = merge_known(request->brief.known, known_count);
    request->asked_count = rn_lag_sort_questions(request->asked, asked_count);
    note_faults(r, &known, known_count - request->brief.known_count, "known", "are left out");
    note_faults(r, &asked, asked_count - request->asked_count, "asked",
                "keep the prior probability");
    return doubt_order(r);
}

static int mark_listed(const reading *r, const rn_shelf *shelf, bool *marks, rn_error *error)
{
    faults f = {0};
    for (size_t i = 0; i < shelf->count; i++) {
        if (!rn_frame_is(shelf->frames[i], "regulators"))
            continue;
        const rn_value *list = rn_frame_get(shelf->frames[i], "genes");
        const char **names = rn_texts_of(list, r->arena);
        if (!names)
            return rn_fail_key(error, r->arena, shelf->frames[i], "genes");
        for (size_t n = 0; n < rn_value_count(list); n++, f.all++) {
            size_t gene = rn_gene_find(r->request->index, names[n], NULL);
            if (was_dropped(r->request, names[n], gene))
                f.dropped++;
            else if (gene == RN_NONE)
                name_unknown(&f, names[n]);
            else
                marks[gene] = true;
        }
    }
    char ids[256];
    if (f.unknown > 0 && f.unknown == f.all)
        return rn_remedy(
            error,
            rn_fail(error, RN_ERROR_INPUT,
                    "none of the %zu regulators, such as %s, is a gene of the series", f.all,
                    f.example),
            "list them by the series' ids: %s",
            rn_genes_describe(r->shapes->genes, r->shapes->gene_count, ids, sizeof ids));
    if (f.unknown > 0)
        rn_job_note(r->job, "%zu of %zu regulators are unknown genes, such as %s, and are left out",
                    f.unknown, f.all, f.example);
    if (f.dropped > 0)
        rn_job_note(r->job, "%zu of %zu regulators are " DROPPED ", and are left out", f.dropped,
                    f.all);
    return RN_OK;
}

static int mark_movers(const reading *r, bool *marks)
{
    size_t count = rn_min(r->shapes->gene_count, MOVERS);
    const size_t *order = rn_lag_order_by_movement(r->shapes, r->arena);
    if (!order)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        marks[order[i]] = true;
    r->request->movers = true;
    return RN_OK;
}

static int mark_regulators(const reading *r, const rn_shelf *shelf, bool *marks, rn_error *error)
{
    rn_lag_request *request = r->request;
    bool listed = rn_shelf_get(shelf, "regulators", NULL) != NULL;
    request->brief.screen = listed || request->asked_count == 0;
    if (listed)
        return mark_listed(r, shelf, marks, error);
    for (size_t i = 0; i < request->asked_count; i++)
        if (request->asked[i].pair.regulator != RN_NONE)
            marks[request->asked[i].pair.regulator] = true;
    for (size_t i = 0; request->brief.screen && i < request->brief.known_count; i++)
        marks[request->brief.known[i].regulator] = true;
    return request->brief.screen && request->brief.known_count == 0 ? mark_movers(r, marks) : RN_OK;
}

static int index_dropped(const reading *r, const rn_shelf *shelf, rn_error *error)
{
    const rn_frame *frame = rn_shelf_get(shelf, "dropped", NULL);
    const rn_value *list = frame ? rn_frame_get(frame, "genes") : NULL;
    const char **names = frame ? rn_texts_of(list, r->arena) : NULL;
    if (frame && !names)
        return rn_fail_key(error, r->arena, frame, "genes");
    r->request->dropped = rn_gene_index_new(names, rn_value_count(list), r->arena);
    return r->request->dropped ? RN_OK : RN_ERROR_MEMORY;
}

int rn_lag_request_read(rn_job *job, const rn_lag_shapes *shapes, const rn_lag_entry *entries,
                        size_t count, const rn_shelf *shelf, rn_arena *arena,
                        rn_lag_request *request, rn_error *error)
{
    *request = (rn_lag_request){
        .shapes = shapes,
        .index = rn_gene_index_new(shapes->genes, shapes->gene_count, arena),
        .brief.known = RN_NEW(arena, rn_lag_pair, count),
        .asked = RN_NEW(arena, rn_lag_answer, count),
        .brief.regulators = RN_NEW(arena, size_t, shapes->gene_count),
    };
    bool *marks = RN_NEW(arena, bool, shapes->gene_count);
    if (arena->failed || !request->index)
        return RN_ERROR_MEMORY;
    reading r = {job, shapes, entries, count, arena, request};
    int status = index_dropped(&r, shelf, error);
    if (status == RN_OK)
        status = read_pairs(&r, error);
    if (status == RN_OK)
        status = mark_regulators(&r, shelf, marks, error);
    for (size_t g = 0; g < shapes->gene_count; g++)
        if (marks[g])
            request->brief.regulators[request->brief.regulator_count++] = g;
    return status;
}
