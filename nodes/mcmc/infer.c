#include "nodes/mcmc/infer.h"

#include "nodes/mcmc/parents/exact.h"
#include "nodes/mcmc/prior/rates.h"
#include "nodes/mcmc/prior/steady.h"
#include "nodes/mcmc/results/signs.h"
#include "nodes/mcmc/score/discrete.h"
#include "nodes/mcmc/score/kinetic.h"

#include <string.h>

enum { FEWEST_ROWS = 3, SMALL_NETWORK = 32, MOST_FORECAST_REGULATORS = 500 };

/* Limits on what is held at once, and on the parent sets that an exhaustive search tries. */
static const double MOST_REGULATORS = 3000, MOST_EDGES = 5e7, MOST_WHOLE_EDGES = 1.2e6;
static const double MOST_SETS = 2e9;

typedef struct task {
    rn_mcmc_inference *inference;
    const rn_mcmc_settings *settings;
    const rn_mcmc_knowledge *knowledge;
    rn_mcmc_plan plan;
    int score;
    rn_error *error;
} task;

static bool is_discrete(const task *self)
{
    return self->score == RN_MCMC_BDEU || self->score == RN_MCMC_BIC;
}

/* A limit on children ties the targets together, which only single-edge moves allow for. */
static int method_of(const rn_mcmc_settings *settings)
{
    return settings->method == RN_MCMC_AUTO_METHOD && settings->max_children ? RN_MCMC_SINGLE_EDGES
                                                                             : settings->method;
}

static size_t max_parents_of(const task *self, bool acyclic)
{
    if (self->settings->max_parents)
        return (size_t)self->settings->max_parents;
    if (self->settings->method == RN_MCMC_EXHAUSTIVE)
        return 2;
    return is_discrete(self) || acyclic ? 4 : 6;
}

/* Bins of noisy numbers are far from deterministic, and a small size would expect them to be. */
static double ess_of(const task *self)
{
    const rn_mcmc_data *data = &self->inference->data;
    if (self->score == RN_MCMC_BIC)
        return 0;
    if (!isnan(self->settings->ess))
        return self->settings->ess;
    return data->categories && !data->ordered ? 1 : 10;
}

static int refuse_size(const task *self, const char *what, double size, double limit,
                       const char *remedy)
{
    const rn_mcmc_model *genes = &self->inference->genes;
    rn_fail(self->error, RN_ERROR_INPUT,
            "%zu genes with %zu regulators make %.0f %s, and the limit is %.0f", genes->gene_count,
            genes->regulator_count, size, what, limit);
    return rn_remedy(self->error, RN_ERROR_INPUT, "%s", remedy);
}

static int check_size(const task *self)
{
    const rn_mcmc_model *model = &self->inference->genes;
    double genes = (double)model->gene_count, regulators = (double)model->regulator_count;
    double edges = genes * regulators, shards = (double)self->plan.shard.count;
    int method = method_of(self->settings);
    if (regulators > MOST_REGULATORS) {
        rn_fail(
            self->error, RN_ERROR_INPUT,
            "%.0f genes with %.0f regulators make %.0f possible edges, which need about %.1f GB",
            genes, regulators, edges, (13 * edges + 32 * regulators * regulators) / 1e9);
        return rn_remedy(self->error, RN_ERROR_INPUT,
                         "list at most %.0f genes with --regulators or --genes", MOST_REGULATORS);
    }
    if (edges / shards > MOST_EDGES)
        return refuse_size(self, "possible edges in one process", edges / shards, MOST_EDGES,
                           "list fewer --regulators, or split the job with --shard I/N");
    if (method != RN_MCMC_AUTO_METHOD && method != RN_MCMC_EXHAUSTIVE && edges > MOST_WHOLE_EDGES)
        return refuse_size(self, "possible edges for single-edge moves", edges, MOST_WHOLE_EDGES,
                           "list fewer --regulators, or leave out --method and --max-children");
    double sets = genes / shards * rn_mcmc_set_count(model, max_parents_of(self, false));
    if (method == RN_MCMC_EXHAUSTIVE && sets > MOST_SETS)
        return refuse_size(self, "parent sets to try", sets, MOST_SETS,
                           "lower --max-parents, or list fewer --regulators");
    return RN_OK;
}

static int use_score(task *self, rn_mcmc_network *network, const rn_mcmc_plan *plan,
                     rn_arena *arena)
{
    const rn_mcmc_data *data = &self->inference->data;
    rn_mcmc_model *model = &network->model;
    if (is_discrete(self)) {
        network->description = data->categories ? "categories" : "three equally filled bins";
        return rn_mcmc_use_discrete_score(model, data, ess_of(self), arena);
    }
    int status = RN_OK;
    if (network->form.kinetic)
        status = rn_mcmc_choose_form(model, data, plan, &network->form);
    else if (self->score == RN_MCMC_AUTO_SCORE && model->acyclic)
        network->form.parts[RN_MCMC_TRANSFORM] = RN_MCMC_NORMAL_SCORES;
    if (status)
        return status;
    network->description = rn_mcmc_describe_form(&network->form, &self->inference->arena);
    return network->description
               ? rn_mcmc_use_gaussian_score(plan->job, model, data, &network->form, arena)
               : RN_ERROR_MEMORY;
}

static int use_prior(task *self, rn_mcmc_model *model, const rn_mcmc_plan *plan, rn_arena *arena)
{
    const rn_mcmc_data *data = &self->inference->data;
    int prior = self->settings->prior;
    double rate = prior == RN_MCMC_UNIFORM ? 0.5 : rn_mcmc_usual_rate(model->regulator_count);
    /* In a mixture, the static samples are for the static network alone. */
    bool joined =
        !model->acyclic && !self->inference->steady.targets && self->score == RN_MCMC_AUTO_SCORE;
    bool informed = model->acyclic && prior != RN_MCMC_UNIFORM && !data->categories;
    int status = rn_mcmc_use_pairs(plan->job, model, self->knowledge, rate, arena, self->error);
    if (!status)
        status = rn_mcmc_check_required(model, self->error);
    if (!status && (joined || informed))
        status = rn_mcmc_hint_from_knockouts(model, data, arena);
    if (!status && joined && rn_mcmc_static_count(data) >= FEWEST_ROWS)
        status = rn_mcmc_hint_from_links(model, data, plan, arena);
    if (prior == RN_MCMC_SPARSE || (prior == RN_MCMC_AUTO_PRIOR && model->acyclic))
        rn_mcmc_use_sparse_prior(model);
    return status;
}

static int run_method(const task *self, rn_mcmc_network *network, const rn_mcmc_plan *plan)
{
    const rn_mcmc_model *model = &network->model;
    int method = method_of(self->settings);
    if (method >= RN_MCMC_FIRST_SEARCH)
        return rn_mcmc_search_network(model, plan, (rn_mcmc_search)(method - RN_MCMC_FIRST_SEARCH),
                                      network->targets);
    if (method == RN_MCMC_EXHAUSTIVE)
        return rn_mcmc_search_parents(model, plan, network->targets);
    if (method == RN_MCMC_SINGLE_EDGES)
        return rn_mcmc_sample_edges(model, plan, network->targets);
    int status = model->acyclic ? rn_mcmc_sample_acyclic(model, plan, network->targets) : RN_OK;
    return status ? status : rn_mcmc_sample_parents(model, plan, network->targets);
}

/* A knockout or a known edge tells apart two directions that the samples alone cannot. */
static void decide_hinted(rn_mcmc_network *network)
{
    const rn_mcmc_model *model = &network->model;
    for (const rn_mcmc_hint *hint = model->hints; hint < model->hints + model->hint_count; hint++) {
        size_t own = model->regulator_of[hint->target];
        if (own == RN_NONE)
            continue;
        network->targets[hint->target].undecided[hint->candidate] = 0;
        network->targets[model->regulators[hint->candidate]].undecided[own] = 0;
    }
}

static int add_signs(const task *self, const rn_mcmc_network *network, rn_arena *arena)
{
    rn_mcmc_model model = network->model;
    if (self->inference->data.categories && !self->inference->data.ordered)
        return RN_OK;
    int status = is_discrete(self)
                     ? rn_mcmc_use_gaussian_score(self->plan.job, &model, &self->inference->data,
                                                  &network->form, arena)
                     : RN_OK;
    return status ? status : rn_mcmc_find_signs(&model, &self->plan, network->targets);
}

/* Sets up everything of a network that outlives its score. */
static int begin(task *self, rn_mcmc_network *network, bool acyclic, const rn_mcmc_network *last)
{
    const rn_mcmc_settings *settings = self->settings;
    rn_arena *arena = &self->inference->arena;
    rn_mcmc_model *model = &network->model;
    *model = self->inference->genes;
    model->acyclic = acyclic;
    model->self_is_candidate = !acyclic && settings->self == RN_MCMC_SELF_OPTIONAL;
    model->max_parents = max_parents_of(self, acyclic);
    model->max_children = settings->max_children ? (size_t)settings->max_children : SIZE_MAX;
    if (self->score == RN_MCMC_AUTO_SCORE && !acyclic && !model->self_is_candidate &&
        settings->method != RN_MCMC_EXHAUSTIVE)
        network->form = rn_mcmc_plain_kinetic_form();
    size_t states = self->plan.chains * model->gene_count;
    network->targets = rn_mcmc_targets_new(model, self->plan.shard, arena);
    network->states = RN_NEW(arena, rn_mcmc_set, states);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    if (last) {
        memcpy(network->states, last->states, states * sizeof(rn_mcmc_set));
        network->form = last->form;
    }
    return RN_OK;
}

static int infer_network(task *self, rn_mcmc_network *network, bool acyclic,
                         const rn_mcmc_network *last)
{
    rn_mcmc_inference *inference = self->inference;
    rn_mcmc_model *model = &network->model;
    rn_arena arena = {0};
    int status = begin(self, network, acyclic, last && last->targets ? last : NULL);
    rn_mcmc_plan plan = self->plan;
    plan.states = network->states;
    plan.warm = last && last->targets;
    /* Precision is cheap in a small network, so its chains go on past the tolerance. */
    plan.aim = plan.tolerance * fmin((double)model->gene_count / SMALL_NETWORK, 1);
    if (!status)
        status = use_prior(self, model, &plan, &arena);
    if (!status)
        status = use_score(self, network, &plan, &arena);
    if (!status && self->settings->prior == RN_MCMC_AUTO_PRIOR)
        status = acyclic ? rn_mcmc_learn_sparsity(model, plan.job)
                         : rn_mcmc_learn_rates(model, &plan, &arena);
    if (!status)
        status = run_method(self, network, &plan);
    if (!status && acyclic)
        decide_hinted(network);
    if (!status)
        status = add_signs(self, network, &arena);
    if (!status && network->form.kinetic && model->regulator_count <= MOST_FORECAST_REGULATORS)
        status = rn_mcmc_forecast_last_steps(model, &inference->data, &network->form, &plan,
                                             &inference->arena, &inference->forecast);
    rn_arena_free(&arena);
    return status;
}

static bool has_same_genes(const rn_mcmc_inference *a, const rn_mcmc_inference *b)
{
    bool same = a->genes.gene_count == b->genes.gene_count && a->data.amounts == b->data.amounts &&
                a->data.categories == b->data.categories;
    for (size_t g = 0; same && g < a->genes.gene_count; g++)
        same = strcmp(a->genes.genes[g], b->genes.genes[g]) == 0 &&
               a->genes.regulator_of[g] == b->genes.regulator_of[g];
    return same;
}

static int check_data(const task *self)
{
    const rn_mcmc_data *data = &self->inference->data;
    size_t transitions = rn_mcmc_transition_count(data), samples = rn_mcmc_static_count(data);
    if (transitions < FEWEST_ROWS && samples < FEWEST_ROWS)
        return rn_fail(self->error, RN_ERROR_INPUT,
                       "a network needs %d steps in time or %d static samples, and there are %zu "
                       "and %zu",
                       FEWEST_ROWS, FEWEST_ROWS, transitions, samples);
    if (data->gene_count < 2)
        return rn_fail(self->error, RN_ERROR_INPUT,
                       "a network needs 2 variables that vary, and there are %zu",
                       data->gene_count);
    if (data->categories && !data->ordered && self->score == RN_MCMC_GAUSSIAN)
        return rn_remedy(self->error,
                         rn_fail(self->error, RN_ERROR_INPUT,
                                 "the Gaussian score needs numbers, and these are categories"),
                         "use --score bdeu");
    if (self->settings->method == RN_MCMC_EXHAUSTIVE && (samples || self->settings->max_children))
        return rn_remedy(self->error,
                         rn_fail(self->error, RN_ERROR_USAGE,
                                 "an exhaustive search takes time series only, and no limit on "
                                 "children"),
                         "use --method annealing");
    return RN_OK;
}

int rn_mcmc_infer(rn_mcmc_inference *inference, const rn_mcmc_settings *settings,
                  const rn_mcmc_knowledge *knowledge, const rn_mcmc_plan *plan,
                  const rn_mcmc_inference *last, rn_error *error)
{
    static const char *const score_names[] = {"kinetic", "gaussian", "bdeu", "bic"};
    const rn_mcmc_data *data = &inference->data;
    task self = {inference, settings, knowledge, *plan, settings->score, error};
    if (self.score == RN_MCMC_AUTO_SCORE && data->categories)
        self.score = RN_MCMC_BDEU;
    int status = check_data(&self);
    if (!status)
        status = rn_mcmc_use_regulators(plan->job, &inference->genes, data, knowledge,
                                        &inference->arena, error);
    if (!status)
        status = check_size(&self);
    if (status)
        return status;
    if (last && !has_same_genes(inference, last))
        last = NULL;
    bool dynamic = rn_mcmc_transition_count(data) >= FEWEST_ROWS;
    bool joined = self.score == RN_MCMC_AUTO_SCORE && isnan(settings->mix) && !settings->mix_steps;
    bool steady = rn_mcmc_static_count(data) >= FEWEST_ROWS && !(dynamic && joined);
    inference->mix = !dynamic ? 1 : !steady ? 0 : isnan(settings->mix) ? 0.5 : settings->mix;
    size_t unused = dynamic ? rn_mcmc_static_count(data) : data->timed_count;
    if (unused && (!dynamic || unused < FEWEST_ROWS))
        rn_job_note(plan->job, "the %zu %s are too few for a network of their own", unused,
                    dynamic ? "static samples" : "samples in time");
    if (steady)
        status = infer_network(&self, &inference->steady, true, last ? &last->steady : NULL);
    if (dynamic && !status)
        status = infer_network(&self, &inference->dynamic, false, last ? &last->dynamic : NULL);
    bool plain = self.score == RN_MCMC_AUTO_SCORE && !inference->dynamic.form.kinetic;
    inference->score = score_names[plain ? RN_MCMC_GAUSSIAN : self.score];
    return status;
}
