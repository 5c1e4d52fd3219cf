/* Infers a network, with a probability for each edge. docs/networks.md has the methods.
 *
 * data/     joins the received frames into one matrix without gaps.
 * infer.c   builds a model (model.h) of it from
 *   score/    the likelihood of a target's parents, and
 *   prior/    what else speaks for an edge,
 * and gives that to a method (posterior.h):
 *   parents/  each target on its own: the default in time;
 *   acyclic/  the default for static samples;
 *   edges/    the whole network by single edges, sampled or searched.
 * results/  adds signs and predictions, and makes the frames. */
#include "nodes/mcmc/data/received.h"
#include "nodes/mcmc/results/results.h"
#include "study/table.h"

#include <string.h>

/* The ports for pairs are in the order of rn_mcmc_claim. */
enum { SERIES, GENES, REGULATORS, LAGS, PRIORS, REQUIRED, FORBIDDEN };

static const double PROVISIONAL_EFFORT = 0.25;

typedef struct mcmc {
    rn_mcmc_settings settings;
    rn_shard shard;
    rn_mcmc_received received, snapshot;
    rn_mcmc_inference last; /* where provisional work goes on from */
} mcmc;

static int start(rn_node *node, void *state, rn_error *error)
{
    (void)node;
    mcmc *self = state;
    return rn_shard_parse(self->settings.shard, &self->shard, error);
}

static bool is_of_use(const rn_input *input)
{
    const char *key = rn_frame_text(input->frame, "key");
    return input->port != LAGS || (rn_frame_has_table(input->frame) && key &&
                                   (strcmp(key, "pairs") == 0 || strcmp(key, "timescales") == 0));
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    mcmc *self = state;
    if (!is_of_use(input))
        return RN_OK;
    rn_node_request_work(node);
    if (input->port == GENES)
        return rn_shelf_put(&self->received.chosen, input->frame);
    if (input->port < PRIORS)
        return rn_shelf_put(&self->received.shelf, input->frame);
    return rn_mcmc_received_add_pair(&self->received, input->frame,
                                     (rn_mcmc_claim)(input->port - PRIORS), error);
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    mcmc *self = state;
    return rn_mcmc_received_copy(&self->received, &self->snapshot);
}

static int work(rn_job *job, void *state, rn_error *error)
{
    mcmc *self = state;
    const rn_mcmc_settings *settings = &self->settings;
    bool live = rn_node_is_live(rn_job_node(job)), final = rn_job_is_final(job);
    if (live && !rn_shelf_get(&self->snapshot.shelf, "series", NULL))
        return RN_OK;
    rn_mcmc_plan plan = {.job = job,
                         .seed = rn_node_seed(rn_job_node(job)),
                         .shard = self->shard,
                         .chains = (size_t)settings->chains,
                         .tolerance = settings->tolerance,
                         .effort = settings->effort * (final ? 1 : PROVISIONAL_EFFORT),
                         .burn_in = settings->burn_in,
                         .keep = settings->keep};
    rn_arena brief = {0};
    rn_mcmc_inference inference = {0};
    rn_mcmc_knowledge knowledge;
    int status =
        rn_mcmc_received_read(job, &self->snapshot, (rn_mcmc_imputation)settings->impute,
                              &inference.arena, &brief, &inference.data, &knowledge, error);
    if (!status)
        status = rn_mcmc_infer(&inference, settings, &knowledge, &plan, final ? NULL : &self->last,
                               error);
    rn_arena_free(&brief);
    if (!status)
        status = rn_mcmc_emit_results(&inference, settings, &plan);
    if (!status && live) {
        rn_arena_free(&self->last.arena);
        self->last = inference;
    } else {
        rn_arena_free(&inference.arena);
    }
    return status;
}

static void destroy(void *state)
{
    mcmc *self = state;
    rn_mcmc_received_free(&self->received);
    rn_mcmc_received_free(&self->snapshot);
    rn_arena_free(&self->last.arena);
}

static const rn_port inputs[] = {
    [SERIES] = {.name = "series", .types = "series", .help = "Time series and static samples."},
    [GENES] = {.name = "genes",
               .types = "regulators",
               .help = "The genes to take, beside the regulators."},
    [REGULATORS] = {.name = "regulators",
                    .types = "regulators",
                    .help = "The genes that may regulate."},
    [LAGS] = {.name = "lags",
              .types = "lag table",
              .help = "The tables pairs and timescales, as edge priors and a common clock."},
    [PRIORS] = {.name = "priors",
                .types = "pair",
                .help = "Likely edges, each with a probability."},
    [REQUIRED] = {.name = "required", .types = "pair", .help = "Edges that every network has."},
    [FORBIDDEN] = {.name = "forbidden", .types = "pair", .help = "Edges that no network has."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "results",
     .types = "edges table split facts summary scores",
     .help = "The edges, the chains' agreement, and predictions of held-out times."},
    {0},
};

#define SETTING(field) offsetof(mcmc, settings.field)

static const rn_option options[] = {
    {.name = "score",
     .type = RN_OPTION_CHOICE,
     .offset = SETTING(score),
     .choices = "auto gaussian bdeu bic",
     .initial = "auto",
     .help = "auto fits the model to the data; gaussian is linear (BGe); bdeu and bic put numbers "
             "in three equal bins."},
    {.name = "ess",
     .type = RN_OPTION_NUMBER,
     .offset = SETTING(ess),
     .min = 1e-6,
     .max = 1e6,
     .help = "The equivalent sample size of bdeu: 10 for binned numbers, 1 for categories."},
    {.name = "prior",
     .type = RN_OPTION_CHOICE,
     .offset = SETTING(prior),
     .choices = "auto sparse uniform",
     .initial = "auto",
     .help = "auto learns how common edges are; sparse makes all numbers of parents equally "
             "likely, uniform all networks."},
    {.name = "method",
     .type = RN_OPTION_CHOICE,
     .offset = SETTING(method),
     .choices = "auto edges exhaustive greedy stochastic beam annealing",
     .initial = "auto",
     .help = "auto samples whole parent sets, and edges single edges; the others search for one "
             "network."},
    {.name = "max-parents",
     .type = RN_OPTION_INTEGER,
     .offset = SETTING(max_parents),
     .min = 1,
     .max = 12,
     .help = "The most regulators of one gene: 4, or 6 for numbers in time."},
    {.name = "max-children",
     .type = RN_OPTION_INTEGER,
     .offset = SETTING(max_children),
     .min = 1,
     .max = 1e9,
     .help = "The most targets of one regulator."},
    {.name = "self",
     .type = RN_OPTION_CHOICE,
     .offset = SETTING(self),
     .choices = "always optional",
     .initial = "always",
     .help = "Whether a gene's own last value is always a parent, or competes with the others."},
    {.name = "mix",
     .type = RN_OPTION_NUMBER,
     .offset = SETTING(mix),
     .min = 0,
     .max = 1,
     .help = "Infer a static and a dynamic network apart, and give the static one this weight."},
    {.name = "mix-steps",
     .type = RN_OPTION_INTEGER,
     .offset = SETTING(mix_steps),
     .min = 1,
     .max = 100,
     .help = "Also write the mixtures from weight 0 to 1, in so many steps."},
    {.name = "impute",
     .type = RN_OPTION_CHOICE,
     .offset = SETTING(impute),
     .choices = "knn em",
     .initial = "knn",
     .help = "How a regulator's missing values are filled."},
    {.name = "chains",
     .type = RN_OPTION_INTEGER,
     .offset = SETTING(chains),
     .initial = "4",
     .min = 1,
     .max = RN_MCMC_MOST_CHAINS,
     .help = "Independent chains."},
    {.name = "tolerance",
     .type = RN_OPTION_NUMBER,
     .offset = SETTING(tolerance),
     .initial = "0.04",
     .min = 0,
     .max = 1,
     .help = "Chains have converged when no edge probability has a larger standard error."},
    {.name = "effort",
     .type = RN_OPTION_NUMBER,
     .offset = SETTING(effort),
     .initial = "1",
     .min = 0.01,
     .max = 1e4,
     .help = "Multiplies the work that chains and searches may do."},
    {.name = "burn-in",
     .type = RN_OPTION_NUMBER,
     .offset = SETTING(burn_in),
     .min = 0,
     .max = 1e9,
     .help = "With method edges: the steps discarded, for each gene."},
    {.name = "keep",
     .type = RN_OPTION_NUMBER,
     .offset = SETTING(keep),
     .min = 1,
     .max = 1e9,
     .help =
         "With method edges: the networks kept, for each gene, whether or not the chains agree."},
    {.name = "top",
     .type = RN_OPTION_INTEGER,
     .offset = SETTING(top),
     .min = 1,
     .max = 1e9,
     .help = "The edges written for each target: all, up to 250,000 in the table."},
    {.name = "name",
     .type = RN_OPTION_TEXT,
     .offset = SETTING(name),
     .initial = "edges",
     .help = "The table's name. Under any but edges, it is the only result."},
    {.name = "shard",
     .type = RN_OPTION_TEXT,
     .offset = SETTING(shard),
     .placeholder = "I/N",
     .unrecorded = true,
     .help = "Work on every Nth target, from the Ith."},
    {0},
};

const rn_node_type rn_mcmc_node = {
    .name = "mcmc",
    .help = "Infers a static, dynamic or mixed network, with a probability for each edge.",
    .state_size = sizeof(mcmc),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .start = start,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .destroy = destroy,
};
