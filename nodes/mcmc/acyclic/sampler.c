/* Runs chains on the acyclic network among the regulators, until they agree or the budget ends. */
#include "nodes/mcmc/acyclic/chain.h"

#include <math.h>
#include <string.h>

enum { BURN_IN_BATCHES = 2, FEWEST_BATCHES = 2 };

/* For one chain: its work in all and in a batch, and the bounds on a batch's sweeps. */
static const double BUDGET = 3e8, BATCH_WORK = 2e7, FEWEST_SWEEPS = 8, MOST_SWEEPS = 64;
/* Chains that promise to agree within so many budgets may go on. */
static const double GRACE = 3;
/* Past so many regulators, the budget grows with their number, and ladders are of no use. */
static const double MANY_REGULATORS = 400;
/* Chains get help if, to agree, they would need more batches than this, and more work. */
static const double PATIENT_BATCHES = 24, PATIENT_WORK = 1.5e7;
/* Within the tolerance, they go on toward the aim only up to this work. */
static const double CHEAP_WORK = 5e6;
/* They may start again in this first share of the budget, if their error is so many tolerances. */
static const double RESTARTING_SHARE = 1.0 / 3, RESTARTING_ERROR = 2;
/* A regulator is in doubt if its error is over this share of the largest. */
static const double DOUBTFUL_SHARE = 0.3;

typedef struct sampler {
    const rn_mcmc_model *model;
    const rn_mcmc_plan *plan;
    rn_mcmc_target *targets;
    rn_mcmc_regulators regulators;
    rn_mcmc_shortlists shortlists;
    rn_mcmc_doubts doubts;
    rn_mcmc_chain chains[RN_MCMC_MOST_CHAINS];
    double *sums;       /* children x chains x parents */
    size_t batch, kept; /* in sweeps */
} sampler;

static int run_chain(void *context, size_t index)
{
    sampler *self = context;
    size_t count = self->model->regulator_count;
    int status = RN_OK;
    for (size_t done = 0; !status && done < self->batch; done++)
        status = rn_mcmc_chain_sweep(&self->chains[index], &self->doubts,
                                     self->sums + index * count, self->plan->chains * count);
    return status;
}

/* Runs some batches, and then forgets all so far. */
static int burn_in(sampler *self, size_t batches)
{
    size_t pairs = self->model->regulator_count * self->model->regulator_count;
    int status = RN_OK;
    for (size_t done = 0; !status && done < batches; done++)
        status = rn_job_parallel(self->plan->job, self->plan->chains, run_chain, self);
    if (status)
        return status;
    memset(self->sums, 0, self->plan->chains * pairs * sizeof(double));
    for (size_t c = 0; c < self->plan->chains; c++)
        memset(self->chains[c].reversible, 0, pairs * sizeof(float));
    self->kept = 0;
    return RN_OK;
}

static rn_mcmc_target *target_of(const sampler *self, size_t regulator)
{
    return &self->targets[self->model->regulators[regulator]];
}

/* Returns the largest standard error. */
static double record(sampler *self)
{
    size_t count = self->model->regulator_count, chains = self->plan->chains;
    double error = 0;
    for (size_t j = 0; j < count; j++) {
        rn_mcmc_target *target = target_of(self, j);
        error =
            fmax(error, rn_mcmc_target_record(target, count, self->sums + j * chains * count, count,
                                              chains, self->kept * RN_MCMC_STEPS_A_SWEEP));
        target->steps = self->kept;
    }
    return error;
}

static double work_of_a_chain(const sampler *self)
{
    double work = 0;
    for (size_t c = 0; c < self->plan->chains; c++)
        work += self->chains[c].dag.work;
    return work / (double)self->plan->chains;
}

static int mount_ladders(sampler *self, rn_arena *arena)
{
    int status = rn_mcmc_shortlists_fill(self->plan->job, &self->shortlists, &self->regulators,
                                         self->targets, arena);
    for (size_t c = 0; !status && c < self->plan->chains; c++)
        status = rn_mcmc_chain_mount(&self->chains[c], &self->shortlists) ? RN_OK : RN_ERROR_MEMORY;
    return status;
}

/* Turns the chains to where they differ. A restart also renews the shortlists from what they have
 * found, and drops the sweeps from before they had help. */
static int help(sampler *self, double largest_error, bool restart, rn_arena *arena)
{
    rn_mcmc_doubts *doubts = &self->doubts;
    bool first = !doubts->count;
    doubts->count = 0;
    for (size_t j = 0; j < self->model->regulator_count; j++) {
        doubts->marks[j] = target_of(self, j)->error > DOUBTFUL_SHARE * largest_error;
        if (doubts->marks[j])
            doubts->items[doubts->count++] = j;
    }
    if (!first && !restart)
        return RN_OK;
    int status = (double)self->model->regulator_count <= MANY_REGULATORS
                     ? mount_ladders(self, arena)
                     : RN_OK;
    return status || !restart ? status : burn_in(self, first);
}

/* How many times their sweeps so far the chains need for this error. */
static double needed_for(double wanted, double error)
{
    return wanted > 0 ? error * error / (wanted * wanted) : INFINITY;
}

/* One chain has nothing to agree with, and provisional ones must be quick. */
static bool is_brief(const rn_mcmc_plan *plan)
{
    return plan->chains == 1 || plan->warm;
}

static bool is_done(const rn_mcmc_plan *plan, double error, double batches, double work,
                    double budget)
{
    bool is_cheap = work < CHEAP_WORK * plan->effort;
    if (plan->chains > 1 && error <= (is_cheap ? plan->aim : plan->tolerance))
        return true;
    if (is_brief(plan))
        return work >= budget || (!is_cheap && batches >= PATIENT_BATCHES * plan->effort);
    return work >= budget && work * needed_for(plan->tolerance, error) > GRACE * budget;
}

static int run_chains(sampler *self, rn_arena *arena)
{
    const rn_mcmc_plan *plan = self->plan;
    double size = fmax((double)self->model->regulator_count / MANY_REGULATORS, 1);
    double budget = plan->effort * BUDGET * size, next_help = 0;
    int status = burn_in(self, plan->warm ? 1 : BURN_IN_BATCHES);
    while (!status) {
        status = rn_job_parallel(plan->job, plan->chains, run_chain, self);
        self->kept += self->batch;
        double batches = (double)self->kept / (double)self->batch, work = work_of_a_chain(self);
        rn_job_progress(plan->job, "sampling", (size_t)fmin(work, budget), (size_t)budget);
        if (status || batches < FEWEST_BATCHES)
            continue;
        double error = record(self);
        if (is_done(plan, error, batches, work, budget))
            break;
        double needed = needed_for(plan->aim, error);
        if (is_brief(plan) || batches < next_help || batches * needed < PATIENT_BATCHES ||
            work * needed < PATIENT_WORK)
            continue;
        /* Ever rarer changes leave the chains' estimates sound. */
        next_help = 2 * batches;
        status = help(
            self, error,
            error > RESTARTING_ERROR * plan->tolerance && work < RESTARTING_SHARE * budget, arena);
    }
    return status;
}

static int open_sampler(sampler *self, rn_arena *arena)
{
    const rn_mcmc_model *model = self->model;
    size_t count = model->regulator_count;
    double work_of_a_sweep = (double)(RN_MCMC_STEPS_A_SWEEP * count * count) * model->score.cost;
    self->batch = (size_t)fmin(
        fmax(self->plan->effort * BATCH_WORK / work_of_a_sweep, FEWEST_SWEEPS), MOST_SWEEPS);
    self->sums = RN_NEW(arena, double, self->plan->chains *count *count);
    self->shortlists.size = rn_min(RN_MCMC_SHORTLIST_SIZE, count - 1);
    self->doubts.items = RN_NEW(arena, size_t, count);
    self->doubts.marks = RN_NEW(arena, bool, count);
    int status = rn_mcmc_regulators_open(self->plan->job, &self->regulators, model, arena);
    for (size_t c = 0; !status && c < self->plan->chains; c++)
        if (!rn_mcmc_chain_open(&self->chains[c], &self->regulators, self->plan, c))
            status = RN_ERROR_MEMORY;
    return status;
}

static void finish(sampler *self)
{
    size_t count = self->model->regulator_count, chains = self->plan->chains;
    for (size_t j = 0; j < count; j++) {
        rn_mcmc_target *one = target_of(self, j);
        for (size_t c = 0; c < chains; c++)
            for (size_t i = 0; i < count; i++)
                one->undecided[i] +=
                    self->chains[c].reversible[j * count + i] / (float)(self->kept * chains);
        /* The two directions of an edge are estimated apart, but exclude each other. */
        for (size_t i = 0; i < j; i++) {
            rn_mcmc_target *other = target_of(self, i);
            float scale = 1 / fmaxf(one->probability[i] + other->probability[j], 1);
            one->probability[i] *= scale;
            one->first_half[i] *= scale;
            other->probability[j] *= scale;
            other->first_half[j] *= scale;
        }
    }
}

int rn_mcmc_sample_acyclic(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                           rn_mcmc_target *targets)
{
    rn_arena arena = {0};
    sampler self = {.model = model, .plan = plan, .targets = targets};
    int status = open_sampler(&self, &arena);
    if (!status)
        status = run_chains(&self, &arena);
    if (!status)
        finish(&self);
    for (size_t c = 0; c < plan->chains; c++)
        rn_arena_free(&self.chains[c].arena);
    rn_arena_free(&arena);
    return status;
}
