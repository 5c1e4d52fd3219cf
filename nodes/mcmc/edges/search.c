/* Searches for one best network by single-edge moves. */
#include "nodes/mcmc/edges/moves.h"
#include "nodes/mcmc/posterior.h"

#include <math.h>

enum { BEAM_WIDTH = 8, RESTARTS = 8, STEPS_BETWEEN_CHECKS = 256 };

/* Smaller changes are rounding, as between networks with the same independences. */
static const double LEAST_GAIN = 1e-3;
/* Annealing cools geometrically between these temperatures. */
static const double HOTTEST = 20, COLDEST = 0.2, ANNEALING_STEPS_AN_EDGE = 200, MOST_STEPS = 2e6;

typedef struct searcher {
    const rn_mcmc_plan *plan;
    rn_mcmc_space space;
    rn_mcmc_graph best, graphs[2 * BEAM_WIDTH];
    rn_random random;
} searcher;

typedef struct option {
    rn_mcmc_move move;
    const rn_mcmc_graph *from;
    double score;
} option;

/* Keeps the `width` best options, in order. Of those with one score, only the first. */
static void offer(option *best, size_t *count, size_t width, option offered)
{
    if (*count == width && offered.score <= best[width - 1].score)
        return;
    for (size_t i = 0; i < *count; i++)
        if (fabs(best[i].score - offered.score) < LEAST_GAIN)
            return;
    size_t place = *count < width ? (*count)++ : width - 1;
    for (; place && best[place - 1].score < offered.score; place--)
        best[place] = best[place - 1];
    best[place] = offered;
}

static int offer_moves(const searcher *self, rn_mcmc_graph *graph, option *best, size_t *count,
                       size_t width)
{
    for (size_t g = 0; g < self->space.model->gene_count; g++) {
        if (rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
        for (size_t m = 0; m < graph->move_counts[g]; m++) {
            rn_mcmc_move move = rn_mcmc_graph_move(graph, g, m);
            offer(best, count, width,
                  (option){move, graph, graph->score + rn_mcmc_graph_gain(graph, move)});
        }
    }
    return RN_OK;
}

/* Takes the best move while one helps, and then keeps the network if it is the best so far. */
static int climb(searcher *self, rn_mcmc_graph *graph)
{
    for (;;) {
        option best;
        size_t count = 0;
        if (offer_moves(self, graph, &best, &count, 1) != RN_OK)
            return RN_ERROR_CANCELLED;
        if (!count || !(best.score > graph->score + LEAST_GAIN))
            break;
        rn_mcmc_graph_apply(graph, best.move);
    }
    if (graph->score > self->best.score)
        rn_mcmc_graph_copy(&self->best, graph);
    return RN_OK;
}

/* Takes any random move that does no harm, until long after the last that helped. */
static int climb_at_random(searcher *self, rn_mcmc_graph *graph)
{
    for (size_t tries = 0, idle = 0; idle < 4 * graph->move_count; tries++, idle++) {
        if (tries % STEPS_BETWEEN_CHECKS == 0 && rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
        rn_mcmc_move move = rn_mcmc_graph_random_move(graph, &self->random);
        double gain = rn_mcmc_graph_gain(graph, move);
        if (gain > LEAST_GAIN)
            idle = 0;
        if (gain > -LEAST_GAIN / 100)
            rn_mcmc_graph_apply(graph, move);
    }
    return climb(self, graph);
}

static int search_at_random(searcher *self)
{
    int status = RN_OK;
    size_t restarts = (size_t)ceil(RESTARTS * self->plan->effort);
    for (size_t r = 0; !status && r < restarts; r++) {
        rn_job_progress(self->plan->job, "restarts", r, restarts);
        rn_mcmc_graph_copy(&self->graphs[1], &self->graphs[0]);
        status = climb_at_random(self, &self->graphs[1]);
    }
    return status;
}

/* Moves the few best networks on together, until a generation fails to beat the best. */
static int search_with_beam(searcher *self)
{
    rn_mcmc_graph *beam = self->graphs, *next = self->graphs + BEAM_WIDTH;
    for (size_t size = 1;;) {
        option best[BEAM_WIDTH];
        size_t count = 0;
        for (size_t b = 0; b < size; b++)
            if (offer_moves(self, &beam[b], best, &count, BEAM_WIDTH) != RN_OK)
                return RN_ERROR_CANCELLED;
        if (!count || !(best[0].score > self->best.score + LEAST_GAIN))
            return RN_OK;
        for (size = 0; size < count; size++) {
            rn_mcmc_graph_copy(&next[size], best[size].from);
            rn_mcmc_graph_apply(&next[size], best[size].move);
        }
        rn_mcmc_graph_copy(&self->best, &next[0]);
        rn_mcmc_graph *spent = beam;
        beam = next;
        next = spent;
    }
}

static int anneal(searcher *self)
{
    const rn_mcmc_model *model = self->space.model;
    double edges = (double)(model->gene_count * model->score.candidate_count);
    size_t steps = (size_t)(self->plan->effort * fmin(ANNEALING_STEPS_AN_EDGE * edges, MOST_STEPS));
    for (size_t step = 0; step < steps; step++) {
        if (step % STEPS_BETWEEN_CHECKS == 0) {
            rn_job_progress(self->plan->job, "annealing", step, steps);
            if (rn_job_cancelled(self->plan->job))
                return RN_ERROR_CANCELLED;
        }
        double temperature = HOTTEST * pow(COLDEST / HOTTEST, (double)step / (double)steps);
        rn_mcmc_graph_step(&self->graphs[0], 1 / temperature, &self->random);
        if (temperature < 1 && self->graphs[0].score > self->best.score + LEAST_GAIN)
            rn_mcmc_graph_copy(&self->best, &self->graphs[0]);
    }
    if (self->best.score > self->graphs[0].score)
        rn_mcmc_graph_copy(&self->graphs[0], &self->best);
    return climb(self, &self->graphs[0]);
}

static int record(searcher *self, rn_mcmc_target *targets, rn_arena *arena)
{
    const rn_mcmc_model *model = self->space.model;
    size_t regulators = model->regulator_count;
    float *reversible = RN_NEW(arena, float, regulators *regulators);
    if (!reversible)
        return RN_ERROR_MEMORY;
    if (model->acyclic)
        rn_mcmc_paths_count_reversible(&self->best.paths, self->best.parents, reversible);
    for (size_t g = 0; g < model->gene_count; g++) {
        rn_mcmc_set parents = rn_mcmc_without_inputs(model, &self->best.parents[g]);
        size_t own = model->regulator_of[g];
        for (size_t i = 0; targets[g].probability && i < parents.count; i++) {
            size_t j = parents.items[i];
            targets[g].probability[j] = 1;
            targets[g].undecided[j] = own == RN_NONE ? 0 : reversible[own * regulators + j];
        }
    }
    return RN_OK;
}

static int run(searcher *self, rn_mcmc_search search)
{
    switch (search) {
    case RN_MCMC_STOCHASTIC: return search_at_random(self);
    case RN_MCMC_BEAM: return search_with_beam(self);
    case RN_MCMC_ANNEALING: return anneal(self);
    default: return climb(self, &self->graphs[0]);
    }
}

int rn_mcmc_search_network(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                           rn_mcmc_search search, rn_mcmc_target *targets)
{
    rn_arena arena = {0};
    searcher self = {.plan = plan, .random = rn_random_stream(plan->seed, "network search", 0)};
    int status = rn_mcmc_space_open(&self.space, model, &arena);
    if (!status)
        status = rn_mcmc_graph_open(&self.best, &self.space, &arena);
    for (size_t i = 0; !status && i < (search == RN_MCMC_BEAM ? RN_COUNT(self.graphs) : 2); i++)
        status = rn_mcmc_graph_open(&self.graphs[i], &self.space, &arena);
    if (!status)
        status = run(&self, search);
    if (!status)
        status = record(&self, targets, &arena);
    rn_arena_free(&arena);
    return status;
}
