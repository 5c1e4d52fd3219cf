/* Samples the acyclic network among the regulators. Chains run on shortlists of parents, which
 * short trial runs revise. An edge off the shortlist gets its probability from the chance of adding
 * it to sampled networks. */
#include "nodes/mcmc/acyclic/ladder.h"
#include "nodes/mcmc/acyclic/paths.h"
#include "nodes/mcmc/posterior.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 4, REVISIONS = 2, BATCHES = 8, MOST_BATCHES = 64, SURVEYS_A_BATCH = 2 };

/* A chain's budget, in sweeps times regulators times the cost of a move, and the bounds on its
 * sweeps. */
static const double SMALL_BUDGET = 2e6, LARGE_BUDGET = 1e8;
static const double FEWEST_SWEEPS = 32, USUAL_SWEEPS = 400, MOST_SWEEPS = 2e4;

typedef struct chain {
    rn_arena arena;
    rn_mcmc_ladder ladder;
    rn_mcmc_paths paths;
    rn_mcmc_set *parents; /* by gene */
    void *scratch;
    float *gains;
    /* Regulators x regulators. Sums over the kept sweeps, and over the surveys. */
    float *reversible, *outside;
    double *sums; /* regulators x shortlist */
} chain;

typedef struct sampler {
    const rn_mcmc_model *model;
    const rn_mcmc_plan *plan;
    const void **families; /* by regulator */
    rn_mcmc_prior *priors;
    rn_mcmc_shortlists shortlists;
    float *merits; /* regulators x regulators */
    chain chains[RN_MCMC_MOST_CHAINS];
    size_t heated, sweeps; /* to take next: the first are burn-in, the others are kept */
    size_t kept, surveys;
    bool revising;
} sampler;

/* Log odds of adding each regulator to these parents. Returns their own log posterior. */
static double weigh_additions(const sampler *self, size_t child, const rn_mcmc_set *parents,
                              void *scratch, float *gains)
{
    const rn_mcmc_model *model = self->model;
    double score = model->score.evaluate(self->families[child], scratch, parents, gains);
    rn_mcmc_add_prior(model, &self->priors[child], parents, gains);
    return score + rn_mcmc_log_prior(model, &self->priors[child], parents);
}

/* The first shortlist: the best few additions at each step of a greedy choice of parents. */
static void guess_merits(const sampler *self, size_t child, void *scratch, float *gains)
{
    size_t count = self->model->regulator_count;
    float *merits = self->merits + child * count, rank = (float)count;
    rn_mcmc_set parents = self->priors[child].required;
    size_t steps = rn_min(4, self->model->max_parents - parents.count);
    for (size_t step = 0; step < steps; step++) {
        weigh_additions(self, child, &parents, scratch, gains);
        for (size_t taken = 0; taken < RN_MCMC_SHORTLIST_SIZE / steps; taken++) {
            size_t best = RN_NONE;
            for (size_t j = 0; j < count; j++)
                if (merits[j] == 0 && gains[j] > RN_MCMC_NEVER / 2 &&
                    (best == RN_NONE || gains[j] > gains[best]))
                    best = j;
            if (best == RN_NONE)
                return;
            merits[best] = rank--;
            if (taken == 0)
                rn_mcmc_set_add(&parents, best);
        }
    }
}

static int fill_shortlists(void *context, size_t block)
{
    sampler *self = context;
    const rn_mcmc_model *model = self->model;
    size_t count = model->regulator_count;
    rn_arena arena = {0};
    void *scratch = model->score.scratch(model->score.data, &arena);
    float *gains = RN_NEW(&arena, float, count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t j = block * BLOCK; !status && j < rn_min(count, (block + 1) * BLOCK); j++) {
        rn_mcmc_shortlist *list = &self->shortlists.lists[j];
        if (!list->choice_count)
            guess_merits(self, j, scratch, gains);
        rn_mcmc_shortlist_fill(list, model, self->families[j], &self->priors[j], scratch,
                               self->merits + j * count);
        status = rn_job_cancelled(self->plan->job) ? RN_ERROR_CANCELLED : RN_OK;
    }
    rn_arena_free(&arena);
    return status;
}

/* Adds each shortlisted edge's probability given the other regulators' parents. */
static void keep_network(const sampler *self, chain *own)
{
    const rn_mcmc_model *model = self->model;
    size_t count = model->regulator_count;
    for (size_t j = 0; j < count; j++)
        own->parents[model->regulators[j]] =
            rn_mcmc_shortlist_set(&self->shortlists.lists[j], own->ladder.rungs[0].parents[j]);
    rn_mcmc_paths_update(&own->paths, own->parents);
    rn_mcmc_paths_count_reversible(&own->paths, own->parents, own->reversible);
    for (size_t j = 0; j < count; j++) {
        const rn_mcmc_shortlist *list = &self->shortlists.lists[j];
        uint32_t allowed = 0;
        for (size_t m = 0; m < list->members.count; m++)
            allowed |= (uint32_t)!rn_mcmc_paths_reaches(&own->paths, j, list->members.items[m])
                       << m;
        for (uint32_t left = allowed; left; left &= left - 1) {
            size_t m = (size_t)__builtin_ctz(left);
            double without = list->sums[allowed ^ 1U << m] - list->sums[allowed];
            own->sums[j * RN_MCMC_SHORTLIST_SIZE + m] += without < -30 ? 1
                                                         : without < 0 ? 1 - expf((float)without)
                                                                       : 0;
        }
    }
}

/* Adds the chance of adding each edge to the last kept network or, in a trial run, of swapping it
 * for a parent. */
static int survey(const sampler *self, chain *own)
{
    size_t count = self->model->regulator_count;
    for (size_t j = 0; j < count; j++) {
        const rn_mcmc_set *parents = &own->parents[self->model->regulators[j]];
        size_t first = self->revising ? self->priors[j].required.count : parents->count;
        double current = 0;
        for (size_t place = parents->count + 1; place-- > first;) {
            rn_mcmc_set kept = *parents;
            if (place < parents->count)
                rn_mcmc_set_remove(&kept, place);
            double score = weigh_additions(self, j, &kept, own->scratch, own->gains);
            current = place == parents->count ? score : current;
            for (size_t i = 0; i < count; i++)
                if (!rn_mcmc_paths_reaches(&own->paths, j, i))
                    own->outside[j * count + i] +=
                        1 / (1 + expf(fminf((float)(current - score) - own->gains[i], 80)));
        }
        if (rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
    }
    return RN_OK;
}

static int run_chain(void *context, size_t index)
{
    sampler *self = context;
    chain *own = &self->chains[index];
    if (self->heated)
        rn_mcmc_ladder_redraw(&own->ladder);
    for (size_t sweep = 0; sweep < self->heated + self->sweeps; sweep++) {
        if (rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
        double cooled = 2 * ((double)sweep + 1) / ((double)self->heated + 1);
        bool anneals = self->revising && !self->plan->warm && cooled < 1;
        rn_mcmc_ladder_sweep(&own->ladder, anneals ? 0.2 + 0.8 * cooled : 1);
        if (sweep < self->heated)
            continue;
        keep_network(self, own);
        if ((sweep - self->heated + 1) % (self->sweeps / SURVEYS_A_BATCH) == 0 &&
            self->model->regulator_count > RN_MCMC_SHORTLIST_SIZE + 1 && survey(self, own) != RN_OK)
            return RN_ERROR_CANCELLED;
    }
    return RN_OK;
}

/* Runs a batch. With burn-in, what was kept before is forgotten. */
static int run_batch(sampler *self, size_t heated, size_t sweeps)
{
    size_t count = self->model->regulator_count;
    for (size_t c = 0; heated && c < self->plan->chains; c++) {
        memset(self->chains[c].sums, 0, count * RN_MCMC_SHORTLIST_SIZE * sizeof(double));
        memset(self->chains[c].reversible, 0, count * count * sizeof(float));
        memset(self->chains[c].outside, 0, count * count * sizeof(float));
        self->kept = self->surveys = 0;
    }
    self->heated = heated;
    self->sweeps = sweeps;
    self->kept += sweeps;
    self->surveys += SURVEYS_A_BATCH;
    return rn_job_parallel(self->plan->job, self->plan->chains, run_chain, self);
}

/* `estimates` has room for every chain's probabilities for one target. */
static double record(const sampler *self, double *estimates, rn_mcmc_target *targets)
{
    size_t count = self->model->regulator_count, chains = self->plan->chains;
    double error = 0;
    for (size_t j = 0; j < count; j++) {
        rn_mcmc_target *target = &targets[self->model->regulators[j]];
        const rn_mcmc_set *members = &self->shortlists.lists[j].members;
        memset(target->undecided, 0, count * sizeof(float));
        for (size_t c = 0; c < chains; c++) {
            const chain *own = &self->chains[c];
            for (size_t i = 0; i < count; i++) {
                estimates[c * count + i] = own->outside[j * count + i] / (double)self->surveys;
                target->undecided[i] +=
                    own->reversible[j * count + i] / (float)(self->kept * chains);
            }
            for (size_t m = 0; m < members->count; m++)
                estimates[c * count + members->items[m]] =
                    own->sums[j * RN_MCMC_SHORTLIST_SIZE + m] / (double)self->kept;
        }
        error = fmax(error, rn_mcmc_target_record(target, count, estimates, count, chains, 1));
        target->steps = self->kept;
    }
    return error;
}

/* A parent has merit if the edge is likely, or its reverse, or if reversing an edge would need it:
 * that is, if the two share a child. */
static void revise_merits(sampler *self, const rn_mcmc_target *targets)
{
    const size_t *genes = self->model->regulators;
    size_t count = self->model->regulator_count;
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i < count; i++)
            self->merits[j * count + i] =
                targets[genes[j]].probability[i] + targets[genes[i]].probability[j] / 2;
    for (size_t j = 0; j < count; j++) {
        const rn_mcmc_set *members = &self->shortlists.lists[j].members;
        const float *chances = targets[genes[j]].probability;
        for (const uint32_t *a = members->items; a < members->items + members->count; a++)
            for (const uint32_t *b = members->items; b < members->items + members->count; b++)
                self->merits[*a * count + *b] += chances[*a] * chances[*b] / 10;
    }
}

static int renew_shortlists(sampler *self)
{
    int status = rn_job_parallel(self->plan->job, rn_blocks(self->shortlists.count, BLOCK),
                                 fill_shortlists, self);
    if (!status)
        rn_mcmc_shortlists_index(&self->shortlists);
    return status;
}

/* A warm chain starts from an order of its last network, and a cold one from a random order. */
static bool open_chain(sampler *self, size_t index)
{
    const rn_mcmc_model *model = self->model;
    size_t count = model->regulator_count;
    chain *own = &self->chains[index];
    rn_arena *arena = &own->arena;
    own->paths = rn_mcmc_paths_new(model, arena);
    own->parents = RN_NEW(arena, rn_mcmc_set, model->gene_count);
    own->scratch = model->score.scratch(model->score.data, arena);
    own->gains = RN_NEW(arena, float, count);
    own->reversible = RN_NEW(arena, float, count *count);
    own->outside = RN_NEW(arena, float, count *count);
    own->sums = RN_NEW(arena, double, count *RN_MCMC_SHORTLIST_SIZE);
    if (arena->failed)
        return false;
    rn_random random = rn_random_stream(self->plan->seed, "orders", index);
    size_t required = 0;
    for (size_t j = 0; j < count; j++) {
        own->parents[model->regulators[j]] = self->priors[j].required;
        required += self->priors[j].required.count;
    }
    const rn_mcmc_set *last = self->plan->states + index * model->gene_count;
    if (required)
        rn_mcmc_paths_update(&own->paths, own->parents);
    else if (!self->plan->warm || !rn_mcmc_paths_update(&own->paths, last))
        rn_random_order(&random, own->paths.order, count);
    return rn_mcmc_ladder_open(&own->ladder, &self->shortlists, own->paths.order, random, arena);
}

static bool open_sampler(sampler *self, rn_arena *arena)
{
    const rn_mcmc_model *model = self->model;
    size_t count = model->regulator_count;
    self->families = RN_NEW(arena, const void *, count);
    self->priors = RN_NEW(arena, rn_mcmc_prior, count);
    self->merits = RN_NEW(arena, float, count *count);
    self->shortlists =
        (rn_mcmc_shortlists){count, RN_NEW(arena, rn_mcmc_shortlist, count),
                             RN_NEW(arena, rn_mcmc_listing, count * RN_MCMC_SHORTLIST_SIZE),
                             RN_NEW(arena, size_t, count + 1)};
    float *log_odds = RN_NEW(arena, float, count *count);
    for (size_t j = 0; !arena->failed && j < count; j++) {
        self->families[j] = model->score.family(model->score.data, model->regulators[j], arena);
        self->shortlists.lists[j] = rn_mcmc_shortlist_new(model, arena);
        self->priors[j].log_odds = log_odds + j * count;
        rn_mcmc_prior_of(model, model->regulators[j], &self->priors[j]);
    }
    bool opened = !arena->failed;
    for (size_t c = 0; opened && c < self->plan->chains; c++)
        opened = open_chain(self, c);
    return opened;
}

static double work_of_a_sweep(const sampler *self)
{
    double count = (double)self->model->regulator_count;
    return count * (count + 30);
}

static size_t batch_size(const sampler *self)
{
    double sweep = work_of_a_sweep(self);
    double sweeps = fmax(SMALL_BUDGET / sweep, fmin(USUAL_SWEEPS, LARGE_BUDGET / sweep));
    sweeps = fmax(self->plan->effort * fmin(sweeps, MOST_SWEEPS), FEWEST_SWEEPS);
    return (size_t)(sweeps / BATCHES / SURVEYS_A_BATCH) * SURVEYS_A_BATCH;
}

/* Final chains that still differ may spend the budget of a large network. */
static size_t batch_limit(const sampler *self, size_t batch)
{
    double affordable = self->plan->effort * LARGE_BUDGET / work_of_a_sweep(self) / (double)batch;
    if (self->plan->warm || self->plan->chains == 1)
        return BATCHES;
    return (size_t)fmin(fmax(affordable, BATCHES), MOST_BATCHES);
}

static int run_chains(sampler *self, double *estimates, rn_mcmc_target *targets)
{
    const rn_mcmc_plan *plan = self->plan;
    bool complete = self->model->regulator_count <= RN_MCMC_SHORTLIST_SIZE + 1;
    size_t batch = batch_size(self), revisions = complete ? 0 : REVISIONS;
    size_t batches = batch_limit(self, batch);
    int status = renew_shortlists(self);
    self->revising = true;
    for (size_t round = 0; !status && round < revisions; round++) {
        rn_job_progress(plan->job, "sweeps", round, revisions + batches);
        status = run_batch(self, batch / 2, rn_max(batch / 4 & ~1U, SURVEYS_A_BATCH));
        if (status)
            return status;
        record(self, estimates, targets);
        revise_merits(self, targets);
        status = renew_shortlists(self);
    }
    self->revising = false;
    for (size_t done = 0; !status && done < batches; done++) {
        rn_job_progress(plan->job, "sweeps", revisions + done, revisions + batches);
        status = run_batch(self, done ? 0 : batch / 2, batch);
        if (record(self, estimates, targets) <= plan->tolerance && plan->chains > 1)
            break;
    }
    return status;
}

/* The two directions of an edge are estimated apart, but exclude each other. */
static void cap_pairs(const rn_mcmc_model *model, rn_mcmc_target *targets)
{
    for (size_t j = 0; j < model->regulator_count; j++)
        for (size_t i = 0; i < j; i++) {
            rn_mcmc_target *one = &targets[model->regulators[j]],
                           *other = &targets[model->regulators[i]];
            float scale = 1 / fmaxf(one->probability[i] + other->probability[j], 1);
            one->probability[i] *= scale;
            one->first_half[i] *= scale;
            other->probability[j] *= scale;
            other->first_half[j] *= scale;
        }
}

int rn_mcmc_sample_orders(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                          rn_mcmc_target *targets)
{
    rn_arena arena = {0};
    sampler self = {.model = model, .plan = plan};
    double *estimates = RN_NEW(&arena, double, plan->chains * model->regulator_count);
    int status =
        open_sampler(&self, &arena) ? run_chains(&self, estimates, targets) : RN_ERROR_MEMORY;
    cap_pairs(model, targets);
    for (size_t c = 0; c < plan->chains; c++) {
        for (size_t j = 0; !status && j < model->regulator_count; j++)
            plan->states[c * model->gene_count + model->regulators[j]] =
                self.chains[c].parents[model->regulators[j]];
        rn_arena_free(&self.chains[c].arena);
    }
    rn_arena_free(&arena);
    return status;
}
