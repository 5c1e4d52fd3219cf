#include "nodes/mcmc/edges/moves.h"

#include "runnel.h"

#include <math.h>
#include <string.h>

int rn_mcmc_space_open(rn_mcmc_space *space, const rn_mcmc_model *model, rn_arena *arena)
{
    size_t genes = model->gene_count, candidates = model->score.candidate_count;
    size_t words = rn_blocks(candidates, 64);
    *space = (rn_mcmc_space){model, RN_NEW(arena, const void *, genes),
                             RN_NEW(arena, rn_mcmc_prior, genes), words,
                             RN_NEW(arena, uint64_t, genes * words)};
    int status =
        rn_mcmc_open_targets(NULL, model, NULL, genes, space->families, space->priors, arena);
    for (size_t g = 0; status == RN_OK && g < genes; g++)
        for (size_t j = 0; j < candidates; j++)
            if (space->priors[g].log_odds[j] > RN_MCMC_NEVER / 2)
                space->allowed[g * words + j / 64] |= rn_mcmc_bit_of(j);
    return status;
}

static bool has_room(const rn_mcmc_graph *graph, size_t gene)
{
    const rn_mcmc_model *model = graph->space->model;
    return rn_mcmc_regulators_in(model, &graph->parents[gene]) < model->max_parents;
}

static bool can_reverse(const rn_mcmc_graph *graph, size_t target, size_t parent)
{
    const rn_mcmc_space *space = graph->space;
    size_t own = space->model->regulator_of[target], gene = space->model->regulators[parent];
    if (own == RN_NONE || !has_room(graph, gene) ||
        !(space->allowed[gene * space->words + own / 64] & ~graph->crowded[own / 64] &
          rn_mcmc_bit_of(own)))
        return false;
    const rn_mcmc_set *parents = &graph->parents[target];
    for (size_t i = 0; i < parents->count; i++)
        if (parents->items[i] != parent &&
            rn_mcmc_paths_reaches(&graph->paths, parent, parents->items[i]))
            return false;
    return true;
}

static size_t list_moves_of(rn_mcmc_graph *graph, size_t target)
{
    const rn_mcmc_space *space = graph->space;
    const rn_mcmc_model *model = space->model;
    const rn_mcmc_set *parents = &graph->parents[target];
    size_t words = space->words, own = model->regulator_of[target];
    size_t required = space->priors[target].required.count, count = parents->count - required;
    /* The candidates before this one cannot be added. */
    size_t first = parents->count == RN_MCMC_SET_SIZE ? words * 64
                   : has_room(graph, target)          ? 0
                                                      : model->regulator_count;
    uint64_t *addable = graph->addable + target * words;
    for (size_t w = 0; w < words; w++) {
        uint64_t open = w < first / 64   ? 0
                        : w > first / 64 ? UINT64_MAX
                                         : ~(rn_mcmc_bit_of(first) - 1);
        addable[w] = space->allowed[target * words + w] & ~graph->crowded[w] & open;
        if (model->acyclic && own != RN_NONE)
            addable[w] &= ~graph->paths.below[own * words + w];
    }
    graph->reversible[target] = 0;
    for (size_t i = required; i < parents->count; i++) {
        addable[parents->items[i] / 64] &= ~rn_mcmc_bit_of(parents->items[i]);
        if (model->acyclic && can_reverse(graph, target, parents->items[i])) {
            graph->reversible[target] |= 1U << i;
            count++;
        }
    }
    for (size_t w = 0; w < words; w++)
        count += (size_t)__builtin_popcountll(addable[w]);
    return count;
}

static void list_moves(rn_mcmc_graph *graph)
{
    const rn_mcmc_model *model = graph->space->model;
    memset(graph->crowded, 0, graph->space->words * sizeof(uint64_t));
    for (size_t j = 0; j < model->regulator_count; j++)
        if (graph->children[j] >= model->max_children)
            graph->crowded[j / 64] |= rn_mcmc_bit_of(j);
    if (model->acyclic)
        rn_mcmc_paths_update(&graph->paths, graph->parents);
    graph->move_count = 0;
    for (size_t g = 0; g < model->gene_count; g++)
        graph->move_count += graph->move_counts[g] = list_moves_of(graph, g);
}

static double family_score(rn_mcmc_graph *graph, size_t gene, const rn_mcmc_set *parents)
{
    const rn_mcmc_space *space = graph->space;
    return rn_mcmc_log_posterior(space->model, space->families[gene], &space->priors[gene],
                                 graph->scratch, parents);
}

static void rescore(rn_mcmc_graph *graph, size_t gene)
{
    size_t candidates = graph->space->model->score.candidate_count;
    double score = family_score(graph, gene, &graph->parents[gene]);
    graph->score += score - graph->scores[gene];
    graph->scores[gene] = score;
    for (size_t j = 0; j < candidates; j++)
        graph->gains[gene * candidates + j] = NAN;
}

int rn_mcmc_graph_open(rn_mcmc_graph *graph, const rn_mcmc_space *space, rn_arena *arena)
{
    const rn_mcmc_model *model = space->model;
    size_t genes = model->gene_count, candidates = model->score.candidate_count;
    *graph = (rn_mcmc_graph){.space = space,
                             .scratch = model->score.scratch(model->score.data, arena),
                             .parents = RN_NEW(arena, rn_mcmc_set, genes),
                             .scores = RN_NEW(arena, double, genes),
                             .gains = RN_NEW(arena, float, genes *candidates),
                             .children = RN_NEW(arena, size_t, candidates),
                             .crowded = RN_NEW(arena, uint64_t, space->words),
                             .paths = rn_mcmc_paths_new(model, arena),
                             .addable = RN_NEW(arena, uint64_t, genes * space->words),
                             .reversible = RN_NEW(arena, uint32_t, genes),
                             .move_counts = RN_NEW(arena, size_t, genes)};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t g = 0; g < genes; g++) {
        graph->parents[g] = space->priors[g].required;
        for (size_t i = 0; i < graph->parents[g].count; i++)
            graph->children[graph->parents[g].items[i]]++;
        rescore(graph, g);
    }
    list_moves(graph);
    return RN_OK;
}

void rn_mcmc_graph_copy(rn_mcmc_graph *graph, const rn_mcmc_graph *from)
{
    const rn_mcmc_model *model = graph->space->model;
    size_t genes = model->gene_count, candidates = model->score.candidate_count;
    memcpy(graph->parents, from->parents, genes * sizeof(rn_mcmc_set));
    memcpy(graph->scores, from->scores, genes * sizeof(double));
    memcpy(graph->gains, from->gains, genes * candidates * sizeof(float));
    memcpy(graph->children, from->children, candidates * sizeof(size_t));
    graph->score = from->score;
    list_moves(graph);
}

/* The place of the set bit that has `index` others below it. */
static size_t nth_bit(uint64_t bits, size_t index)
{
    while (index--)
        bits &= bits - 1;
    return (size_t)__builtin_ctzll(bits);
}

rn_mcmc_move rn_mcmc_graph_move(const rn_mcmc_graph *graph, size_t target, size_t index)
{
    const rn_mcmc_set *parents = &graph->parents[target];
    size_t required = graph->space->priors[target].required.count;
    if (index < parents->count - required)
        return (rn_mcmc_move){RN_MCMC_REMOVE, target, parents->items[required + index]};
    index -= parents->count - required;
    for (size_t w = 0; w < graph->space->words; w++) {
        uint64_t bits = graph->addable[target * graph->space->words + w];
        size_t count = (size_t)__builtin_popcountll(bits);
        if (index < count)
            return (rn_mcmc_move){RN_MCMC_ADD, target, w * 64 + nth_bit(bits, index)};
        index -= count;
    }
    return (rn_mcmc_move){RN_MCMC_REVERSE, target,
                          parents->items[nth_bit(graph->reversible[target], index)]};
}

rn_mcmc_move rn_mcmc_graph_random_move(const rn_mcmc_graph *graph, rn_random *random)
{
    size_t index = rn_random_below(random, graph->move_count), target = 0;
    while (index >= graph->move_counts[target])
        index -= graph->move_counts[target++];
    return rn_mcmc_graph_move(graph, target, index);
}

bool rn_mcmc_graph_can_add(const rn_mcmc_graph *graph, size_t target, size_t candidate)
{
    return graph->addable[target * graph->space->words + candidate / 64] &
           rn_mcmc_bit_of(candidate);
}

/* True if the candidate was added. */
static bool toggle(rn_mcmc_set *parents, size_t candidate)
{
    size_t place = rn_mcmc_set_find(parents, candidate);
    if (place == RN_NONE)
        rn_mcmc_set_add(parents, candidate);
    else
        rn_mcmc_set_remove(parents, place);
    return place == RN_NONE;
}

static double toggle_gain(rn_mcmc_graph *graph, size_t gene, size_t candidate)
{
    float *gain = &graph->gains[gene * graph->space->model->score.candidate_count + candidate];
    if (isnan(*gain)) {
        rn_mcmc_set parents = graph->parents[gene];
        toggle(&parents, candidate);
        *gain = (float)(family_score(graph, gene, &parents) - graph->scores[gene]);
    }
    return *gain;
}

/* The edge that a reversal adds. */
static rn_mcmc_move opposite(const rn_mcmc_graph *graph, rn_mcmc_move move)
{
    const rn_mcmc_model *model = graph->space->model;
    return (rn_mcmc_move){move.change, model->regulators[move.candidate],
                          model->regulator_of[move.target]};
}

double rn_mcmc_graph_gain(rn_mcmc_graph *graph, rn_mcmc_move move)
{
    double gain = toggle_gain(graph, move.target, move.candidate);
    if (move.change != RN_MCMC_REVERSE)
        return gain;
    rn_mcmc_move added = opposite(graph, move);
    return gain + toggle_gain(graph, added.target, added.candidate);
}

static void toggle_edge(rn_mcmc_graph *graph, rn_mcmc_move edge)
{
    if (toggle(&graph->parents[edge.target], edge.candidate))
        graph->children[edge.candidate]++;
    else
        graph->children[edge.candidate]--;
}

/* Changes the edges but not the scores. Doing it again undoes it. */
static void rewire(rn_mcmc_graph *graph, rn_mcmc_move move)
{
    toggle_edge(graph, move);
    if (move.change == RN_MCMC_REVERSE)
        toggle_edge(graph, opposite(graph, move));
    list_moves(graph);
}

static void rescore_after(rn_mcmc_graph *graph, rn_mcmc_move move)
{
    rescore(graph, move.target);
    if (move.change == RN_MCMC_REVERSE)
        rescore(graph, opposite(graph, move).target);
}

void rn_mcmc_graph_apply(rn_mcmc_graph *graph, rn_mcmc_move move)
{
    rewire(graph, move);
    rescore_after(graph, move);
}

void rn_mcmc_graph_step(rn_mcmc_graph *graph, double power, rn_random *random)
{
    /* Without idle steps, a chain that accepts every move would alternate between odd and even
     * numbers of edges. */
    if (!graph->move_count || rn_random_below(random, 64) == 0)
        return;
    rn_mcmc_move move = rn_mcmc_graph_random_move(graph, random);
    /* The Hastings ratio is the old number of neighbours over the new, so the move is accepted if
     * the new number is below this. */
    double limit = (double)graph->move_count *
                   exp(fmin(power * rn_mcmc_graph_gain(graph, move), 100)) /
                   rn_random_uniform(random);
    if (limit <= 1)
        return;
    rewire(graph, move);
    if ((double)graph->move_count < limit)
        rescore_after(graph, move);
    else
        rewire(graph, move);
}
