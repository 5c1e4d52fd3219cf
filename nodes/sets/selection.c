#include "nodes/sets/selection.h"

#include <stdlib.h>
#include <string.h>

#include "numerics/order.h"

typedef struct process {
    const char *id;
    size_t term, size;
    size_t *genes;
    size_t shared; /* with the process being tried */
} process;

typedef struct walk {
    rn_job *job;
    const rn_ontology *ontology;
    size_t gene_count;
    size_t *parents;                /* as in the ontology, but current process terms or RN_NONE */
    size_t *terms;                  /* likewise, for each annotation */
    uint32_t *starts, *annotations; /* of each gene */
    size_t *sizes;                  /* for each term: its genes, and its descendants' */
    process **process_of;           /* for each term, if it is a candidate */
    size_t *visitor, *stack;        /* visitor: the last gene to reach each term, plus one */
    rn_arena arena;
} walk;

static size_t process_term(const rn_ontology *ontology, size_t term)
{
    term = rn_ontology_resolve(ontology, term);
    return term != RN_NONE && ontology->terms[term].foreign ? RN_NONE : term;
}

static bool resolve_terms(walk *self, const rn_annotations *annotations, rn_selection_rule rule,
                          rn_selection *selection)
{
    const rn_ontology *ontology = self->ontology;
    size_t *listed = RN_NEW(&self->arena, size_t, annotations->terms.count);
    self->terms = RN_NEW(&self->arena, size_t, annotations->count);
    self->parents = RN_NEW(&self->arena, size_t, ontology->parent_count);
    if (self->arena.failed)
        return false;
    for (size_t i = 0; i < ontology->parent_count; i++)
        self->parents[i] = process_term(ontology, ontology->parents[i]);
    for (size_t t = 0; t < annotations->terms.count; t++)
        listed[t] = rn_names_find(&ontology->ids, annotations->terms.items[t]);
    for (size_t i = 0; i < annotations->count; i++) {
        size_t given = listed[annotations->items[i].term];
        size_t term = rn_ontology_resolve(ontology, given);
        if (term != RN_NONE)
            selection->redirected += term != given;
        else if (given != RN_NONE && ontology->terms[given].obsolete)
            selection->obsolete++;
        else
            selection->unknown++;
        bool counts = annotations->items[i].experimental || !rule.experimental;
        self->terms[i] = counts ? process_term(ontology, term) : RN_NONE;
    }
    return true;
}

static bool group_by_gene(walk *self, const rn_annotations *annotations)
{
    uint32_t *genes = RN_NEW(&self->arena, uint32_t, annotations->count);
    self->starts = RN_NEW(&self->arena, uint32_t, self->gene_count + 1);
    self->annotations = RN_NEW(&self->arena, uint32_t, annotations->count);
    if (self->arena.failed)
        return false;
    for (size_t i = 0; i < annotations->count; i++)
        genes[i] = annotations->items[i].gene;
    rn_group(genes, annotations->count, self->gene_count, self->starts, self->annotations);
    return true;
}

static size_t parent_of(const walk *self, size_t term, size_t i)
{
    return self->parents[self->ontology->terms[term].first_parent + i];
}

static void reach(walk *self, size_t gene, size_t term, size_t *depth)
{
    if (term == RN_NONE || self->visitor[term] == gene + 1)
        return;
    self->visitor[term] = gene + 1;
    self->stack[(*depth)++] = term;
}

/* Carries each gene to its ancestors, once each, and into the candidates among them. */
static void carry_genes_up(walk *self)
{
    const rn_ontology *ontology = self->ontology;
    memset(self->visitor, 0, ontology->ids.count * sizeof *self->visitor);
    memset(self->sizes, 0, ontology->ids.count * sizeof *self->sizes);
    for (size_t gene = 0; gene < self->gene_count && !rn_job_cancelled(self->job); gene++) {
        size_t depth = 0;
        for (size_t i = self->starts[gene]; i < self->starts[gene + 1]; i++)
            reach(self, gene, self->terms[self->annotations[i]], &depth);
        while (depth > 0) {
            size_t term = self->stack[--depth];
            if (self->process_of[term])
                self->process_of[term]->genes[self->sizes[term]] = gene;
            self->sizes[term]++;
            for (size_t i = 0; i < ontology->terms[term].parent_count; i++)
                reach(self, gene, parent_of(self, term, i), &depth);
        }
    }
}

static int compare_processes(const void *first, const void *second)
{
    const process *a = first, *b = second;
    return a->size != b->size ? (a->size < b->size ? 1 : -1) : strcmp(a->id, b->id);
}

/* Folding small leaves into their parents until none is left ends at just the terms that pass the
 * threshold while none of their children does. Largest first. */
static process *find_candidates(walk *self, size_t threshold, size_t *count)
{
    const rn_ontology *ontology = self->ontology;
    bool *has_large_child = RN_NEW(&self->arena, bool, ontology->ids.count);
    process *candidates = RN_NEW(&self->arena, process, ontology->ids.count);
    if (self->arena.failed)
        return NULL;
    for (size_t term = 0; term < ontology->ids.count; term++)
        for (size_t i = 0; self->sizes[term] > threshold && i < ontology->terms[term].parent_count;
             i++)
            if (parent_of(self, term, i) != RN_NONE)
                has_large_child[parent_of(self, term, i)] = true;
    for (size_t term = 0; term < ontology->ids.count; term++)
        if (self->sizes[term] > threshold && !has_large_child[term])
            candidates[(*count)++] = (process){
                .id = ontology->ids.items[term],
                .term = term,
                .size = self->sizes[term],
                .genes = RN_NEW(&self->arena, size_t, self->sizes[term]),
            };
    qsort(candidates, *count, sizeof *candidates, compare_processes);
    for (size_t i = 0; i < *count; i++)
        self->process_of[candidates[i].term] = &candidates[i];
    return self->arena.failed ? NULL : candidates;
}

/* The kept processes of one gene. */
typedef struct link {
    process *kept;
    struct link *next;
} link;

static size_t most_shared(const process *tried, link *const *links)
{
    size_t most = 0;
    for (size_t i = 0; i < tried->size; i++)
        for (const link *at = links[tried->genes[i]]; at; at = at->next)
            most = rn_max(most, ++at->kept->shared);
    for (size_t i = 0; i < tried->size; i++)
        for (const link *at = links[tried->genes[i]]; at; at = at->next)
            at->kept->shared = 0;
    return most;
}

static bool keep(walk *self, process *kept, link **links, rn_collection *collection,
                 rn_selection *selection)
{
    const char *name = rn_ontology_name(self->ontology, kept->term);
    if (rn_names_find(&collection->sets, name) != RN_NONE)
        name = rn_arena_format(&self->arena, "%s (%s)", name, kept->id);
    size_t set = !name ? RN_NONE : rn_collection_add_set(collection, name, kept->id);
    link *added = RN_NEW(&self->arena, link, kept->size);
    for (size_t i = 0; !self->arena.failed && i < kept->size; i++) {
        size_t gene = kept->genes[i];
        if (!rn_collection_add_member(collection, set, gene, 1))
            return false;
        selection->gene_count += !links[gene];
        added[i] = (link){kept, links[gene]};
        links[gene] = &added[i];
    }
    return !self->arena.failed;
}

static bool choose(walk *self, rn_selection_rule rule, rn_collection *collection,
                   rn_selection *selection)
{
    carry_genes_up(self);
    /* "biological_process" holds every gene, and is no process. */
    size_t root = rn_names_find(&self->ontology->ids, "GO:0008150");
    if (root != RN_NONE)
        self->sizes[root] = 0;
    for (size_t term = 0; term < self->ontology->ids.count; term++)
        selection->largest = rn_max(selection->largest, self->sizes[term]);
    size_t count = 0;
    process *candidates = find_candidates(self, rule.threshold, &count);
    link **links = RN_NEW(&self->arena, link *, self->gene_count);
    if (!candidates || !links)
        return false;
    carry_genes_up(self);
    for (size_t i = 0; i < count && !rn_job_cancelled(self->job); i++) {
        if ((double)most_shared(&candidates[i], links) > rule.overlap * (double)candidates[i].size)
            selection->overlapping++;
        else if (!keep(self, &candidates[i], links, collection, selection))
            return false;
    }
    return true;
}

int rn_sets_select(rn_job *job, const rn_ontology *ontology, const rn_annotations *annotations,
                   rn_selection_rule rule, rn_collection *collection, rn_selection *selection)
{
    *selection = (rn_selection){0};
    walk self = {.job = job, .ontology = ontology, .gene_count = annotations->genes.count};
    self.sizes = RN_NEW(&self.arena, size_t, ontology->ids.count);
    self.process_of = RN_NEW(&self.arena, process *, ontology->ids.count);
    self.visitor = RN_NEW(&self.arena, size_t, ontology->ids.count);
    self.stack = RN_NEW(&self.arena, size_t, ontology->ids.count);
    bool done = resolve_terms(&self, annotations, rule, selection) &&
                group_by_gene(&self, annotations) && choose(&self, rule, collection, selection);
    rn_arena_free(&self.arena);
    return !done ? RN_ERROR_MEMORY : rn_job_cancelled(job) ? RN_ERROR_CANCELLED : RN_OK;
}
