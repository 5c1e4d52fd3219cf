#include "nodes/sets/selection.h"

#include <stdlib.h>
#include <string.h>

typedef struct process {
    const char *id;
    size_t term, size;
    size_t *genes;
    size_t shared; /* with the process being tried */
} process;

typedef struct walk {
    const rn_ontology *ontology;
    size_t gene_count;
    size_t *start, *terms;   /* each gene's own terms */
    size_t *sizes;           /* for each term: its genes, and its descendants' */
    process **process_of;    /* for each term, if it is a candidate */
    size_t *visitor, *stack; /* visitor: the last gene to reach each term, plus one */
    rn_arena arena;
} walk;

/* Each annotation's current process term, or RN_NONE. */
static size_t *resolve_terms(walk *self, const rn_annotations *annotations, rn_selection_rule rule,
                             rn_selection *selection)
{
    const rn_ontology *ontology = self->ontology;
    size_t *listed = RN_NEW(&self->arena, size_t, annotations->terms.count);
    size_t *resolved = RN_NEW(&self->arena, size_t, annotations->count);
    if (self->arena.failed)
        return NULL;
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
        resolved[i] = annotations->items[i].experimental || !rule.experimental ? term : RN_NONE;
    }
    return resolved;
}

static bool group_by_gene(walk *self, const rn_annotations *annotations, const size_t *resolved)
{
    self->start = RN_NEW(&self->arena, size_t, self->gene_count + 2);
    self->terms = RN_NEW(&self->arena, size_t, annotations->count);
    if (self->arena.failed)
        return false;
    for (size_t i = 0; i < annotations->count; i++)
        self->start[annotations->items[i].gene + 2]++;
    for (size_t g = 0; g < self->gene_count; g++)
        self->start[g + 2] += self->start[g + 1];
    for (size_t i = 0; i < annotations->count; i++)
        self->terms[self->start[annotations->items[i].gene + 1]++] = resolved[i];
    return true;
}

static size_t parent_of(const rn_ontology *ontology, size_t term, size_t i)
{
    return rn_ontology_resolve(ontology, ontology->parents[ontology->terms[term].first_parent + i]);
}

static void reach(walk *self, size_t gene, size_t term, size_t *depth)
{
    if (term == RN_NONE || self->visitor[term] == gene + 1 || self->ontology->terms[term].foreign)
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
    for (size_t gene = 0; gene < self->gene_count; gene++) {
        size_t depth = 0;
        for (size_t i = self->start[gene]; i < self->start[gene + 1]; i++)
            reach(self, gene, self->terms[i], &depth);
        while (depth > 0) {
            size_t term = self->stack[--depth];
            if (self->process_of[term])
                self->process_of[term]->genes[self->sizes[term]] = gene;
            self->sizes[term]++;
            for (size_t i = 0; i < ontology->terms[term].parent_count; i++)
                reach(self, gene, parent_of(ontology, term, i), &depth);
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
            if (parent_of(ontology, term, i) != RN_NONE)
                has_large_child[parent_of(ontology, term, i)] = true;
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
    const char *name = self->ontology->terms[kept->term].name;
    if (name && rn_names_find(&collection->sets, name) != RN_NONE)
        name = rn_arena_format(&self->arena, "%s (%s)", name, kept->id);
    size_t set = rn_collection_add_set(collection, name ? name : kept->id, kept->id);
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
    for (size_t i = 0; i < count; i++) {
        if ((double)most_shared(&candidates[i], links) > rule.overlap * (double)candidates[i].size)
            selection->overlapping++;
        else if (!keep(self, &candidates[i], links, collection, selection))
            return false;
    }
    return true;
}

int rn_sets_select(const rn_ontology *ontology, const rn_annotations *annotations,
                   rn_selection_rule rule, rn_collection *collection, rn_selection *selection)
{
    *selection = (rn_selection){0};
    walk self = {.ontology = ontology, .gene_count = annotations->genes.count};
    self.sizes = RN_NEW(&self.arena, size_t, ontology->ids.count);
    self.process_of = RN_NEW(&self.arena, process *, ontology->ids.count);
    self.visitor = RN_NEW(&self.arena, size_t, ontology->ids.count);
    self.stack = RN_NEW(&self.arena, size_t, ontology->ids.count);
    const size_t *resolved = resolve_terms(&self, annotations, rule, selection);
    bool done = resolved && group_by_gene(&self, annotations, resolved) &&
                choose(&self, rule, collection, selection);
    rn_arena_free(&self.arena);
    return done ? RN_OK : RN_ERROR_MEMORY;
}
