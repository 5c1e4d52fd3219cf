/* Targets that do not depend on one another: sampled or, where their parent sets are few, summed.
 */
#include "nodes/mcmc/parents/exact.h"
#include "nodes/mcmc/posterior.h"

#include <math.h>
#include <string.h>

/* A block has several targets only where that leaves enough blocks to share out. */
enum { LARGEST_BLOCK = 4, ENOUGH_BLOCKS = 16, WORK_BETWEEN_CHECKS = 200000 };

/* A chain's share of the work, in a small network and in a large one, and the bounds on its draws
 * for each target. */
static const double SMALL_BUDGET = 4e7, LARGE_BUDGET = 8e8;
static const double FEWEST_STEPS = 64, USUAL_STEPS = 400, MOST_STEPS = 1e5;

/* Chains that differ by this much after a while are in different modes, and start again with
 * tempering. */
static const double STUCK_ERROR = 0.1;
/* The bounds on how many times its budget a target may take while its chains differ. */
static const double LEAST_PATIENCE = 2, MOST_PATIENCE = 16;

typedef struct task {
    const rn_mcmc_model *model;
    const rn_mcmc_plan *plan;
    rn_mcmc_target *targets;
    size_t block;
    int (*solve)(const struct task *self, rn_mcmc_walker *walker, size_t gene, rn_arena *arena);
} task;

static double work_of_a_step(const rn_mcmc_model *model)
{
    return 100 + (double)model->score.candidate_count * model->score.cost;
}

static size_t step_budget(const task *self)
{
    double sweep = (double)self->model->gene_count * work_of_a_step(self->model);
    double steps = fmax(SMALL_BUDGET / sweep, fmin(USUAL_STEPS, LARGE_BUDGET / sweep));
    return (size_t)fmax(self->plan->effort * fmin(steps, MOST_STEPS), FEWEST_STEPS);
}

/* Few targets need more than their budget, so final chains may have that of a large network. */
static double patience_of(const task *self)
{
    double sweep = (double)self->model->gene_count * work_of_a_step(self->model);
    double affordable = self->plan->effort * LARGE_BUDGET / sweep / (double)step_budget(self);
    if (self->plan->warm || self->plan->chains == 1)
        return 1;
    return fmin(fmax(affordable, LEAST_PATIENCE), MOST_PATIENCE);
}

typedef struct chain {
    rn_mcmc_set parents[RN_MCMC_HEATS];
    rn_random random;
    bool tempered;
} chain;

static int walk(const task *self, rn_mcmc_walker *walker, chain *own, size_t steps, double *sums)
{
    size_t piece = 1 + (size_t)(WORK_BETWEEN_CHECKS / work_of_a_step(self->model));
    for (size_t done = 0; done < steps; done += piece) {
        if (rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
        (own->tempered ? rn_mcmc_walk_tempered : rn_mcmc_walk)(walker, own->parents, &own->random,
                                                               rn_min(piece, steps - done), sums);
    }
    return RN_OK;
}

static int start_tempering(const task *self, rn_mcmc_walker *walker, chain *own, size_t burn_in,
                           double *sums)
{
    for (size_t h = 1; h < RN_MCMC_HEATS; h++)
        own->parents[h] = own->parents[0];
    own->tempered = true;
    memset(sums, 0, self->model->score.candidate_count * sizeof(double));
    return walk(self, walker, own, burn_in, NULL);
}

/* Cold chains start far apart, so that their agreement means something. */
static rn_mcmc_set first_state(const task *self, rn_mcmc_walker *walker, const rn_mcmc_set *last,
                               rn_random *random)
{
    rn_mcmc_set wanted = {0};
    for (size_t i = 0; i < 2; i++)
        rn_mcmc_set_add(&wanted, rn_random_below(random, self->model->regulator_count));
    return rn_mcmc_allowed(self->model, &walker->prior, self->plan->warm ? last : &wanted);
}

static int sample_target(const task *self, rn_mcmc_walker *walker, size_t gene, rn_arena *arena)
{
    const rn_mcmc_model *model = self->model;
    const rn_mcmc_plan *plan = self->plan;
    size_t stride = model->score.candidate_count, budget = step_budget(self);
    size_t batch = rn_max(budget / 8, 32), burn_in = plan->warm ? batch / 4 : batch / 2;
    double *sums = RN_NEW(arena, double, plan->chains *stride);
    int status = sums ? RN_OK : RN_ERROR_MEMORY;
    chain chains[RN_MCMC_MOST_CHAINS] = {0};
    for (size_t c = 0; !status && c < plan->chains; c++) {
        chains[c] = (chain){.random = rn_random_stream(plan->seed, model->genes[gene], c)};
        chains[c].parents[0] = first_state(
            self, walker, &plan->states[c * model->gene_count + gene], &chains[c].random);
        status = walk(self, walker, &chains[c], burn_in, NULL);
    }
    rn_mcmc_target *target = &self->targets[gene];
    double allowance = (double)(plan->chains * budget);
    for (size_t kept = batch; !status; kept += batch) {
        for (size_t c = 0; !status && c < plan->chains; c++)
            status = walk(self, walker, &chains[c], batch, sums + c * stride);
        target->steps = kept;
        double error =
            rn_mcmc_target_record(target, model->regulator_count, sums, stride, plan->chains, kept);
        if (status || (plan->chains > 1 && error <= plan->aim))
            break;
        if (!chains[0].tempered && error > STUCK_ERROR && walker->work > allowance / 4) {
            for (size_t c = 0; !status && c < plan->chains; c++)
                status = start_tempering(self, walker, &chains[c], burn_in, sums + c * stride);
            kept = 0;
            allowance *= RN_MCMC_HEATS;
        } else if (walker->work >= allowance * patience_of(self)) {
            break;
        }
    }
    for (size_t c = 0; !status && c < plan->chains; c++)
        plan->states[c * model->gene_count + gene] =
            rn_mcmc_without_inputs(model, &chains[c].parents[0]);
    return status;
}

static int sum_target(const task *self, rn_mcmc_walker *walker, size_t gene, rn_arena *arena)
{
    size_t count = self->model->score.candidate_count;
    double *probabilities = RN_NEW(arena, double, count);
    rn_mcmc_set best;
    int status = rn_mcmc_enumerate(self->plan->job, walker, arena, probabilities, &best);
    if (!status)
        rn_mcmc_target_record(&self->targets[gene], self->model->regulator_count, probabilities,
                              count, 1, 1);
    return status;
}

static int search_target(const task *self, rn_mcmc_walker *walker, size_t gene, rn_arena *arena)
{
    double *probabilities = RN_NEW(arena, double, self->model->score.candidate_count);
    rn_mcmc_set best = {0};
    int status = rn_mcmc_enumerate(self->plan->job, walker, arena, probabilities, &best);
    for (size_t i = 0; i < best.count; i++)
        self->targets[gene].probability[best.items[i]] = 1;
    return status;
}

/* A block is the next few targets of this shard. */
static int solve_block(void *context, size_t block)
{
    const task *self = context;
    const rn_mcmc_model *model = self->model;
    rn_shard shard = self->plan->shard;
    rn_arena arena = {0};
    rn_mcmc_walker walker;
    size_t draws = self->solve == sample_target ? step_budget(self) : 1;
    int status = rn_mcmc_walker_open(&walker, model, draws, &arena) ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = block * self->block; !status && i < (block + 1) * self->block; i++) {
        size_t gene = i * shard.count + shard.index;
        if (gene >= model->gene_count || (model->acyclic && model->regulator_of[gene] != RN_NONE))
            continue;
        const void *family = model->score.family(model->score.data, gene, &arena);
        if (family)
            rn_mcmc_walker_aim(&walker, gene, family);
        status = family ? self->solve(self, &walker, gene, &arena) : RN_ERROR_MEMORY;
        rn_job_progress(self->plan->job, "targets", gene, model->gene_count);
    }
    rn_arena_free(&arena);
    return status;
}

static int solve_all(task *self)
{
    size_t owned = rn_blocks(self->model->gene_count, self->plan->shard.count);
    self->block = rn_min(rn_blocks(owned, ENOUGH_BLOCKS), LARGEST_BLOCK);
    return rn_job_parallel(self->plan->job, rn_blocks(owned, self->block), solve_block, self);
}

int rn_mcmc_sample_parents(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                           rn_mcmc_target *targets)
{
    task self = {model, plan, targets, .solve = sample_target};
    /* A step scores about as many sets as there are candidates. */
    if (rn_mcmc_set_count(model, model->max_parents - 1) <= (double)step_budget(&self))
        self.solve = sum_target;
    return solve_all(&self);
}

int rn_mcmc_search_parents(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                           rn_mcmc_target *targets)
{
    return solve_all(&(task){model, plan, targets, .solve = search_target});
}
