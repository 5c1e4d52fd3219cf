#include "nodes/mcmc/acyclic/chain.h"

#include <math.h>

/* A step weighs every regulator and a redeal does not, so a large network gets more redeals. */
enum { FEWEST_DEALS_AN_EDGE = 3, REGULATORS_A_DEAL = 40, DEALS_BETWEEN_CHECKS = 64 };

/* For each visit that the whole network gets, the doubts get one for so many regulators. */
static const double REGULATORS_A_FOCUS = 25, MOST_FOCUS = 4;
/* The ladder gets a sweep for each of theirs with this many regulators. It costs more and is of
 * less use in a larger network, so its share falls with the square of the size. */
static const double LADDER_SIZE = 36, MOST_LADDER_SWEEPS = 4;

static const rn_mcmc_model *model_of(const rn_mcmc_chain *chain)
{
    return chain->dag.regulators->model;
}

/* Brings the states and their paths up to date. */
static void trace(rn_mcmc_chain *chain)
{
    const rn_mcmc_model *model = model_of(chain);
    for (size_t j = 0; j < model->regulator_count; j++)
        chain->states[model->regulators[j]] = chain->dag.parents[j];
    rn_mcmc_paths_update(&chain->paths, chain->states);
}

static void take_offer(rn_mcmc_chain *chain)
{
    const rn_mcmc_model *model = model_of(chain);
    for (size_t j = 0; j < model->regulator_count; j++)
        rn_mcmc_dag_set(&chain->dag, j, &chain->offered[model->regulators[j]]);
}

/* A cold chain starts empty, and the order of its turns sets it apart from the others. */
bool rn_mcmc_chain_open(rn_mcmc_chain *chain, const rn_mcmc_regulators *regulators,
                        const rn_mcmc_plan *plan, size_t index)
{
    const rn_mcmc_model *model = regulators->model;
    size_t count = model->regulator_count;
    rn_arena *arena = &chain->arena;
    chain->job = plan->job;
    chain->paths = rn_mcmc_paths_new(model, arena);
    chain->states = plan->states + index * model->gene_count;
    chain->offered = RN_NEW(arena, rn_mcmc_set, model->gene_count);
    chain->turns = RN_NEW(arena, size_t, count);
    chain->reversible = RN_NEW(arena, float, count *count);
    chain->ladder.random = rn_random_stream(plan->seed, "ladder", index);
    if (!rn_mcmc_dag_open(&chain->dag, regulators, rn_random_stream(plan->seed, "acyclic", index),
                          arena))
        return false;
    rn_random_order(&chain->dag.random, chain->turns, count);
    for (size_t j = 0; plan->warm && j < count; j++) {
        size_t gene = model->regulators[j];
        chain->offered[gene] = rn_mcmc_allowed(model, &regulators->priors[j], &chain->states[gene]);
    }
    /* An edge that is newly required may close a cycle. */
    if (plan->warm && rn_mcmc_paths_update(&chain->paths, chain->offered))
        take_offer(chain);
    return true;
}

bool rn_mcmc_chain_mount(rn_mcmc_chain *chain, const rn_mcmc_shortlists *shortlists)
{
    rn_mcmc_ladder *ladder = &chain->ladder;
    if (!ladder->shortlists &&
        !rn_mcmc_ladder_open(ladder, shortlists, ladder->random, &chain->arena))
        return false;
    for (size_t rung = 0; rung < RN_MCMC_RUNGS; rung++)
        rn_mcmc_ladder_put(ladder, rung, chain->dag.parents, chain->paths.order);
    return true;
}

static double worth_of(rn_mcmc_chain *chain, size_t child, const rn_mcmc_set *with,
                       const rn_mcmc_set *without)
{
    const rn_mcmc_regulators *all = chain->dag.regulators;
    const void *family = all->families[child];
    const rn_mcmc_prior *prior = &all->priors[child];
    return rn_mcmc_log_posterior(all->model, family, prior, chain->dag.scratch, with) -
           rn_mcmc_log_posterior(all->model, family, prior, chain->dag.scratch, without);
}

/* Offers the network and the ladder's first rung to exchange their shortlisted edges. The network
 * keeps its other edges, so only their worth after and before decides. Thus the shortlists set how
 * well a chain mixes, but not what it samples. */
static void trade(rn_mcmc_chain *chain)
{
    const rn_mcmc_model *model = model_of(chain);
    double gain = 0;
    for (size_t j = 0; j < model->regulator_count; j++) {
        const rn_mcmc_shortlist *list = &chain->ladder.shortlists->lists[j];
        const rn_mcmc_set *parents = &chain->dag.parents[j];
        rn_mcmc_set taken = rn_mcmc_shortlist_set(list, chain->ladder.rungs[0].parents[j]);
        rn_mcmc_set given = rn_mcmc_shortlist_set(list, rn_mcmc_shortlist_mask(list, parents));
        rn_mcmc_set *offered = &chain->offered[model->regulators[j]];
        *offered = taken;
        if (given.count == parents->count)
            continue;
        if (taken.count + parents->count - given.count > model->max_parents)
            return;
        for (size_t i = 0; i < parents->count; i++)
            if (rn_mcmc_set_find(&given, parents->items[i]) == RN_NONE)
                rn_mcmc_set_add(offered, parents->items[i]);
        gain += worth_of(chain, j, offered, &taken) - worth_of(chain, j, parents, &given);
    }
    if (log(rn_random_uniform(&chain->dag.random)) > gain ||
        !rn_mcmc_paths_update(&chain->paths, chain->offered))
        return;
    trace(chain);
    rn_mcmc_ladder_put(&chain->ladder, 0, chain->dag.parents, chain->paths.order);
    take_offer(chain);
}

/* Redeals the edges among some regulators. `marks` shows them, or is NULL for all. A place is drawn
 * even if it is empty, so that an edge is offered as often in every network. */
static void redeal_among(rn_mcmc_chain *chain, const size_t *items, size_t count, const bool *marks)
{
    rn_mcmc_dag *dag = &chain->dag;
    size_t places = model_of(chain)->max_parents;
    size_t deals = FEWEST_DEALS_AN_EDGE + model_of(chain)->regulator_count / REGULATORS_A_DEAL;
    for (size_t i = 0; i < deals * count * places; i++) {
        if (i % DEALS_BETWEEN_CHECKS == 0 && rn_job_cancelled(chain->job))
            return;
        size_t child = items[rn_random_below(&dag->random, count)];
        size_t place = rn_random_below(&dag->random, places);
        const rn_mcmc_set *parents = &dag->parents[child];
        if (place < parents->count && (!marks || marks[parents->items[place]]))
            rn_mcmc_dag_redeal(dag, parents->items[place], child);
    }
}

static void visit_doubts(rn_mcmc_chain *chain, const rn_mcmc_doubts *doubts)
{
    for (size_t i = 0; i < doubts->count && !rn_job_cancelled(chain->job); i++)
        rn_mcmc_dag_redraw(&chain->dag, doubts->items[i], RN_MCMC_STEPS_A_SWEEP, NULL);
    redeal_among(chain, doubts->items, doubts->count, doubts->marks);
    double smallness = LADDER_SIZE / (double)model_of(chain)->regulator_count;
    chain->owed += fmin(smallness * smallness, MOST_LADDER_SWEEPS);
    if (chain->owed < 1 || !chain->ladder.shortlists)
        return;
    while (chain->owed >= 1) {
        chain->dag.work +=
            rn_mcmc_ladder_sweep(chain->job, &chain->ladder, doubts->items, doubts->count);
        chain->owed--;
    }
    trade(chain);
}

int rn_mcmc_chain_sweep(rn_mcmc_chain *chain, const rn_mcmc_doubts *doubts, double *sums,
                        size_t stride)
{
    size_t count = model_of(chain)->regulator_count;
    double focus = fmin((double)count / REGULATORS_A_FOCUS, MOST_FOCUS);
    for (size_t visits = 0; doubts->count && (double)visits < focus * (double)count;
         visits += doubts->count)
        visit_doubts(chain, doubts);
    for (size_t i = 0; i < count && !rn_job_cancelled(chain->job); i++)
        rn_mcmc_dag_redraw(&chain->dag, chain->turns[i], RN_MCMC_STEPS_A_SWEEP,
                           sums + chain->turns[i] * stride);
    redeal_among(chain, chain->turns, count, NULL);
    trace(chain);
    rn_mcmc_paths_count_reversible(&chain->paths, chain->states, chain->reversible);
    return rn_job_cancelled(chain->job) ? RN_ERROR_CANCELLED : RN_OK;
}
