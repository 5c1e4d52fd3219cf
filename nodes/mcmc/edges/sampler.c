/* Structure MCMC with single-edge moves (Madigan and York 1995; Husmeier 2003). */
#include "nodes/mcmc/edges/moves.h"
#include "nodes/mcmc/posterior.h"

#include <math.h>

enum { STEPS_BETWEEN_CHECKS = 256, BATCHES = 8, HEATS = 3, MOST_TEMPERED_GENES = 12 };

/* Single edges seldom cross between distant modes, such as no parents and all of them. Hotter
 * copies of a chain do, and in a small network they can trade places with it. */
static const double POWERS[HEATS] = {1, 0.5, 0.2};

/* A chain's budget, in steps times genes, and the bounds on its steps. */
static const double BUDGET = 1e7, MOST_STEPS = 1.6e6, FEWEST_STEPS_AN_EDGE = 4;

typedef struct chain {
    rn_arena arena;
    rn_mcmc_graph graphs[HEATS]; /* the first samples the posterior */
    rn_random random;
    float *reversible;
    size_t surveys; /* the networks that `reversible` has counted */
} chain;

typedef struct sampler {
    const rn_mcmc_plan *plan;
    rn_mcmc_space space;
    chain chains[RN_MCMC_MOST_CHAINS];
    double *sums; /* genes x chains x regulators */
    size_t heats; /* in use */
    size_t steps; /* to take next */
    bool keeping;
} sampler;

/* A cold chain starts from a random network with about one parent a gene. */
static int start_chain(void *context, size_t index)
{
    sampler *self = context;
    const rn_mcmc_model *model = self->space.model;
    chain *own = &self->chains[index];
    own->random = rn_random_stream(self->plan->seed, "single edges", index);
    own->reversible = RN_NEW(&own->arena, float, model->regulator_count * model->regulator_count);
    for (size_t h = 0; h < self->heats; h++)
        if (rn_mcmc_graph_open(&own->graphs[h], &self->space, &own->arena) != RN_OK)
            return RN_ERROR_MEMORY;
    for (size_t g = 0; g < model->gene_count; g++) {
        rn_mcmc_set wanted = {0};
        rn_mcmc_set_add(&wanted, rn_random_below(&own->random, model->regulator_count));
        if (self->plan->warm)
            wanted = self->plan->states[index * model->gene_count + g];
        for (size_t i = 0; i < wanted.count; i++)
            if (rn_mcmc_graph_can_add(own->graphs, g, wanted.items[i]))
                rn_mcmc_graph_apply(own->graphs, (rn_mcmc_move){RN_MCMC_ADD, g, wanted.items[i]});
        if (rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
    }
    return RN_OK;
}

static void count_edges(sampler *self, size_t index, const rn_mcmc_set *parents)
{
    const rn_mcmc_model *model = self->space.model;
    size_t regulators = model->regulator_count;
    for (size_t g = 0; g < model->gene_count; g++)
        for (size_t i = 0; i < parents[g].count; i++)
            if (parents[g].items[i] < regulators)
                self->sums[(g * self->plan->chains + index) * regulators + parents[g].items[i]]++;
}

static void take_tempered_step(chain *own)
{
    rn_mcmc_graph *graphs = own->graphs;
    for (size_t h = 0; h < HEATS; h++)
        rn_mcmc_graph_step(&graphs[h], POWERS[h], &own->random);
    size_t h = rn_random_below(&own->random, HEATS - 1);
    double gain = (POWERS[h] - POWERS[h + 1]) * (graphs[h + 1].score - graphs[h].score);
    if (log(rn_random_uniform(&own->random)) < gain) {
        rn_mcmc_graph colder = graphs[h];
        graphs[h] = graphs[h + 1];
        graphs[h + 1] = colder;
    }
}

static int run_chain(void *context, size_t index)
{
    sampler *self = context;
    const rn_mcmc_model *model = self->space.model;
    chain *own = &self->chains[index];
    for (size_t step = 0; step < self->steps; step++) {
        if (step % STEPS_BETWEEN_CHECKS == 0 && rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
        if (self->heats == HEATS)
            take_tempered_step(own);
        else
            rn_mcmc_graph_step(own->graphs, 1, &own->random);
        if (!self->keeping)
            continue;
        count_edges(self, index, own->graphs->parents);
        if (model->acyclic && step % model->gene_count == 0) {
            rn_mcmc_paths_count_reversible(&own->graphs->paths, own->graphs->parents,
                                           own->reversible);
            own->surveys++;
        }
    }
    return RN_OK;
}

static double record(const sampler *self, size_t burn_in, size_t kept, rn_mcmc_target *targets)
{
    const rn_mcmc_model *model = self->space.model;
    size_t regulators = model->regulator_count, chains = self->plan->chains;
    double error = 0;
    for (size_t g = 0; g < model->gene_count; g++) {
        const double *sums = self->sums + g * chains * regulators;
        error = fmax(
            error, rn_mcmc_target_record(&targets[g], regulators, sums, regulators, chains, kept));
        targets[g].steps = burn_in + kept;
    }
    return error;
}

static void finish(const sampler *self, rn_mcmc_target *targets)
{
    const rn_mcmc_model *model = self->space.model;
    size_t regulators = model->regulator_count, chains = self->plan->chains;
    for (size_t c = 0; c < chains; c++) {
        const chain *own = &self->chains[c];
        for (size_t g = 0; g < model->gene_count; g++)
            self->plan->states[c * model->gene_count + g] =
                rn_mcmc_without_inputs(model, &own->graphs->parents[g]);
        for (size_t i = 0; own->surveys && i < regulators * regulators; i++)
            targets[model->regulators[i / regulators]].undecided[i % regulators] +=
                own->reversible[i] / (float)(own->surveys * chains);
    }
}

static int run_chains(sampler *self, rn_mcmc_target *targets)
{
    const rn_mcmc_plan *plan = self->plan;
    const rn_mcmc_model *model = self->space.model;
    double genes = (double)model->gene_count;
    double fewest = FEWEST_STEPS_AN_EDGE * genes * (double)model->score.candidate_count;
    double steps = plan->effort * fmax(fmin(BUDGET / genes, MOST_STEPS), fewest);
    size_t batches = isnan(plan->keep) ? BATCHES * self->heats : 1;
    size_t batch = (size_t)ceil(isnan(plan->keep) ? steps / (double)batches : plan->keep * genes);
    size_t burn_in = isnan(plan->burn_in) ? batch : (size_t)(plan->burn_in * genes);
    int status = rn_job_parallel(plan->job, plan->chains, start_chain, self);
    self->steps = burn_in;
    if (!status)
        status = rn_job_parallel(plan->job, plan->chains, run_chain, self);
    self->steps = batch;
    self->keeping = true;
    for (size_t done = 1; !status && done <= batches; done++) {
        rn_job_progress(plan->job, "networks", (done - 1) * batch, batches * batch);
        status = rn_job_parallel(plan->job, plan->chains, run_chain, self);
        if (record(self, burn_in, done * batch, targets) <= plan->aim && plan->chains > 1)
            break;
    }
    return status;
}

int rn_mcmc_sample_edges(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                         rn_mcmc_target *targets)
{
    rn_arena arena = {0};
    bool tempered = isnan(plan->keep) && model->gene_count <= MOST_TEMPERED_GENES;
    sampler self = {.plan = plan, .heats = tempered ? HEATS : 1};
    self.sums = RN_NEW(&arena, double, model->gene_count * plan->chains * model->regulator_count);
    int status = rn_mcmc_space_open(&self.space, model, &arena);
    if (!status)
        status = run_chains(&self, targets);
    if (!status)
        finish(&self, targets);
    for (size_t c = 0; c < plan->chains; c++)
        rn_arena_free(&self.chains[c].arena);
    rn_arena_free(&arena);
    return status;
}
