#include "nodes/mcmc/prior/knowledge.h"

#include "nodes/mcmc/acyclic/paths.h"

#include "study/genes.h"

#include <stdlib.h>

/* No stated probability is taken as certain, so that the data can overrule it. */
static const double LEAST_PROBABILITY = 1e-3;

int rn_mcmc_mark_genes(rn_job *job, const char *what, rn_texts list, rn_texts genes, bool *marks,
                       rn_arena *arena, rn_error *error)
{
    const rn_gene_index *index = rn_gene_index_new(genes.items, genes.count, arena);
    if (!index)
        return RN_ERROR_MEMORY;
    size_t absent = 0;
    for (size_t i = 0; i < list.count; i++) {
        size_t gene = rn_gene_find(index, list.items[i], NULL);
        if (gene == RN_NONE)
            absent++;
        else
            marks[gene] = true;
    }
    if (absent == list.count) {
        char listed[200], measured[200];
        rn_fail(error, RN_ERROR_INPUT,
                "none of the listed %s varies in the data: the list has %s, the data %s", what,
                rn_genes_describe(list.items, list.count, listed, sizeof listed),
                rn_genes_describe(genes.items, genes.count, measured, sizeof measured));
        return rn_remedy(error, RN_ERROR_INPUT, "use one kind of id, or translate with --map");
    }
    if (absent)
        rn_job_note(job, "%zu of the %zu listed %s were not measured or do not vary", absent,
                    list.count, what);
    return RN_OK;
}

int rn_mcmc_use_regulators(rn_job *job, rn_mcmc_model *model, const rn_mcmc_data *data,
                           const rn_mcmc_knowledge *knowledge, rn_arena *arena, rn_error *error)
{
    size_t *regulators = RN_NEW(arena, size_t, data->gene_count), count = 0;
    size_t *places = RN_NEW(arena, size_t, data->gene_count);
    bool *listed = RN_NEW(arena, bool, data->gene_count), all = !knowledge->regulators.items;
    if (arena->failed)
        return RN_ERROR_MEMORY;
    int status =
        all ? RN_OK
            : rn_mcmc_mark_genes(job, "regulators", knowledge->regulators,
                                 (rn_texts){data->genes, data->gene_count}, listed, arena, error);
    for (size_t g = 0; g < data->gene_count; g++) {
        places[g] = all || listed[g] ? count : RN_NONE;
        if (places[g] != RN_NONE)
            regulators[count++] = g;
    }
    model->gene_count = data->gene_count;
    model->genes = data->genes;
    model->regulator_count = count;
    model->regulators = regulators;
    model->regulator_of = places;
    return status;
}

static int compare_hints(const void *a, const void *b)
{
    const rn_mcmc_hint *first = a, *second = b;
    if (first->target != second->target)
        return first->target < second->target ? -1 : 1;
    if (first->candidate != second->candidate)
        return first->candidate < second->candidate ? -1 : 1;
    return (first->log_odds > second->log_odds) - (first->log_odds < second->log_odds);
}

static double logit(double probability)
{
    probability = fmin(fmax(probability, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY);
    return log(probability / (1 - probability));
}

static float log_odds_of(const rn_mcmc_pair *pair, double rate)
{
    if (pair->claim == RN_MCMC_LAGGED)
        return (float)fmax(logit(pair->probability) - logit(rate), 0);
    if (pair->claim == RN_MCMC_LIKELY)
        return (float)(logit(pair->probability) - logit(rate));
    return pair->claim == RN_MCMC_REQUIRED ? INFINITY : -INFINITY;
}

static int add_pairs(rn_job *job, rn_mcmc_model *model, const rn_mcmc_knowledge *knowledge,
                     double rate, rn_mcmc_hint *hints, rn_arena *arena, rn_error *error)
{
    const rn_gene_index *index = rn_gene_index_new(model->genes, model->gene_count, arena);
    if (!index)
        return RN_ERROR_MEMORY;
    const rn_mcmc_pair *lost = NULL;
    size_t count = 0;
    for (const rn_mcmc_pair *pair = knowledge->pairs;
         pair < knowledge->pairs + knowledge->pair_count; pair++) {
        size_t gene = rn_gene_find(index, pair->regulator, NULL);
        size_t target = rn_gene_find(index, pair->target, NULL);
        if (gene != RN_NONE && target != RN_NONE && gene != target &&
            model->regulator_of[gene] != RN_NONE)
            hints[count++] = (rn_mcmc_hint){(uint32_t)target, (uint32_t)model->regulator_of[gene],
                                            log_odds_of(pair, rate)};
        else if (pair->claim == RN_MCMC_REQUIRED && !lost)
            lost = pair;
    }
    if (lost)
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_INPUT, "the required edge %s -> %s cannot exist",
                                 lost->regulator, lost->target),
                         "it needs two different genes that vary, the first of them a regulator");
    if (count < knowledge->pair_count)
        rn_job_note(job,
                    "%zu of the %zu listed edges are not possible edges here, and were ignored",
                    knowledge->pair_count - count, knowledge->pair_count);
    /* Of several claims on one edge the highest counts, unless it is forbidden. */
    qsort(hints, count, sizeof *hints, compare_hints);
    for (size_t i = 0; i < count; i++) {
        rn_mcmc_hint *last = model->hint_count ? &hints[model->hint_count - 1] : NULL;
        if (!last || last->target != hints[i].target || last->candidate != hints[i].candidate)
            hints[model->hint_count++] = hints[i];
        else if (last->log_odds != -INFINITY)
            *last = hints[i];
        else if (hints[i].log_odds == INFINITY)
            return rn_fail(
                error, RN_ERROR_INPUT, "the edge %s -> %s is both required and forbidden",
                model->genes[model->regulators[last->candidate]], model->genes[last->target]);
    }
    return RN_OK;
}

int rn_mcmc_use_pairs(rn_job *job, rn_mcmc_model *model, const rn_mcmc_knowledge *knowledge,
                      double rate, rn_arena *arena, rn_error *error)
{
    rn_mcmc_hint *hints = RN_NEW(arena, rn_mcmc_hint, knowledge->pair_count);
    if (!hints)
        return RN_ERROR_MEMORY;
    model->hints = hints;
    model->hint_count = 0;
    return knowledge->pair_count ? add_pairs(job, model, knowledge, rate, hints, arena, error)
                                 : RN_OK;
}

rn_mcmc_hint *rn_mcmc_grow_hints(rn_mcmc_model *model, size_t more, rn_arena *arena)
{
    rn_mcmc_hint *hints = RN_NEW(arena, rn_mcmc_hint, model->hint_count + more);
    for (size_t i = 0; hints && i < model->hint_count; i++)
        hints[i] = model->hints[i];
    if (hints)
        model->hints = hints;
    return hints;
}

void rn_mcmc_sort_hints(rn_mcmc_hint *hints, size_t count)
{
    qsort(hints, count, sizeof *hints, compare_hints);
}

static int check_limits(const rn_mcmc_model *model, rn_mcmc_set *parents, size_t *children,
                        rn_error *error)
{
    for (const rn_mcmc_hint *hint = model->hints; hint < model->hints + model->hint_count; hint++) {
        if (hint->log_odds != INFINITY)
            continue;
        if (parents[hint->target].count == model->max_parents)
            return rn_remedy(error,
                             rn_fail(error, RN_ERROR_INPUT, "%s has more than %zu required parents",
                                     model->genes[hint->target], model->max_parents),
                             "raise --max-parents");
        if (children[hint->candidate]++ == model->max_children)
            return rn_remedy(
                error,
                rn_fail(error, RN_ERROR_INPUT, "%s has more than %zu required children",
                        model->genes[model->regulators[hint->candidate]], model->max_children),
                "raise --max-children");
        rn_mcmc_set_add(&parents[hint->target], hint->candidate);
    }
    return RN_OK;
}

int rn_mcmc_check_required(const rn_mcmc_model *model, rn_error *error)
{
    rn_arena arena = {0};
    rn_mcmc_set *parents = RN_NEW(&arena, rn_mcmc_set, model->gene_count);
    size_t *children = RN_NEW(&arena, size_t, model->regulator_count);
    rn_mcmc_paths paths = rn_mcmc_paths_new(model, &arena);
    int status = arena.failed ? RN_ERROR_MEMORY : check_limits(model, parents, children, error);
    if (!status && model->acyclic && !rn_mcmc_paths_update(&paths, parents))
        status = rn_remedy(error, rn_fail(error, RN_ERROR_INPUT, "the required edges form a cycle"),
                           "a static network has none: drop one of them, or give time series");
    rn_arena_free(&arena);
    return status;
}
