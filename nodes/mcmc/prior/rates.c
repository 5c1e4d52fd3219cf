/* Stochastic EM for the regulators' edge rates: short walks under the current rates alternate with
 * updates from what the walks found. */
#include "nodes/mcmc/prior/rates.h"

#include "nodes/mcmc/parents/walker.h"
#include "numerics/statistics.h"

#include <math.h>
#include <string.h>

enum { MOST_TARGETS = 384, BLOCK = 16, ROUNDS = 16, STEPS = 24, SHAPES = 9 };

/* The shapes tried double from this one. A small shape makes hubs, a large one equal rates. */
static const double LEAST_SHAPE = 0.1;
/* The usual rate counts as much as this many targets. */
static const double PRIOR_TARGETS = 10;

typedef struct block {
    rn_arena arena;
    rn_mcmc_walker walker;
    const void *families[BLOCK];
    rn_random randoms[BLOCK];
} block;

typedef struct learner {
    const rn_mcmc_model *model;
    const rn_mcmc_plan *plan;
    rn_mcmc_rates *rates;
    double *found, *total;
    block *blocks;
    rn_mcmc_set *states;
    double *sums;     /* of the newest round */
    size_t *children; /* of each regulator, in the newest states */
    double likelihoods[SHAPES];
} learner;

static int walk_block(void *context, size_t index)
{
    learner *self = context;
    const rn_mcmc_model *model = self->model;
    block *own = &self->blocks[index];
    size_t count = self->rates->sample_count, stride = model->score.candidate_count;
    if (!own->walker.model && !rn_mcmc_walker_open(&own->walker, model, STEPS, &own->arena))
        return RN_ERROR_MEMORY;
    for (size_t i = index * BLOCK; i < rn_min(count, (index + 1) * BLOCK); i++) {
        size_t gene = rn_mcmc_spread(i, count, model->gene_count), slot = i % BLOCK;
        if (!own->families[slot]) {
            own->families[slot] = model->score.family(model->score.data, gene, &own->arena);
            own->randoms[slot] =
                rn_random_stream(self->plan->seed, model->genes[gene], RN_MCMC_MOST_CHAINS);
        }
        if (!own->families[slot])
            return RN_ERROR_MEMORY;
        if (rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
        rn_mcmc_walker_aim(&own->walker, gene, own->families[slot]);
        self->states[i] = rn_mcmc_allowed(model, &own->walker.prior, &self->states[i]);
        memset(self->sums + i * stride, 0, stride * sizeof(double));
        rn_mcmc_walk(&own->walker, &self->states[i], &own->randoms[slot], STEPS,
                     self->sums + i * stride);
    }
    return RN_OK;
}

static double log_beta(double a, double b)
{
    return rn_log_gamma(a) + rn_log_gamma(b) - rn_log_gamma(a + b);
}

/* The geometric mean of the shape's posterior, given how the edges fall to the regulators. */
static double fit_shape(learner *self, double rate, double weight)
{
    size_t regulators = self->model->regulator_count, count = self->rates->sample_count;
    memset(self->children, 0, regulators * sizeof(size_t));
    for (size_t i = 0; i < count; i++)
        for (size_t p = 0; p < self->states[i].count; p++)
            if (self->states[i].items[p] < regulators)
                self->children[self->states[i].items[p]]++;
    double most = -INFINITY, sum = 0, doublings = 0;
    for (int s = 0; s < SHAPES; s++) {
        double a = ldexp(LEAST_SHAPE, s), b = a * (1 - rate) / rate;
        double likelihood = -(double)regulators * log_beta(a, b);
        for (size_t j = 0; j < regulators; j++)
            likelihood +=
                log_beta(a + (double)self->children[j], b + (double)(count - self->children[j]));
        self->likelihoods[s] += weight * (likelihood - self->likelihoods[s]);
        most = fmax(most, self->likelihoods[s]);
    }
    for (int s = 0; s < SHAPES; s++) {
        sum += exp(self->likelihoods[s] - most);
        doublings += s * exp(self->likelihoods[s] - most);
    }
    return LEAST_SHAPE * exp2(doublings / sum);
}

/* Moves the estimates toward the newest round's by this weight. */
static void update(learner *self, double weight)
{
    size_t regulators = self->model->regulator_count, stride = self->model->score.candidate_count;
    size_t count = self->rates->sample_count;
    double edges = 0;
    memset(self->total, 0, regulators * sizeof(double));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < regulators; j++) {
            double *found = &self->found[i * stride + j];
            *found += weight * (self->sums[i * stride + j] / STEPS - *found);
            self->total[j] += *found;
            edges += *found;
        }
    double rate = (edges / (double)regulators + PRIOR_TARGETS * rn_mcmc_usual_rate(regulators)) /
                  ((double)count + PRIOR_TARGETS);
    rate = fmin(rate, 0.5);
    self->rates->shape = fit_shape(self, rate, weight);
    self->rates->rest = self->rates->shape * (1 - rate) / rate;
}

/* At first every regulator has the usual rate. */
static void begin(learner *self, size_t *places, size_t count)
{
    const rn_mcmc_model *model = self->model;
    double rate = rn_mcmc_usual_rate(model->regulator_count);
    for (size_t g = 0; g < model->gene_count; g++)
        places[g] = RN_NONE;
    for (size_t i = 0; i < count; i++) {
        places[rn_mcmc_spread(i, count, model->gene_count)] = i;
        for (size_t j = 0; j < model->regulator_count; j++) {
            self->found[i * model->score.candidate_count + j] = rate;
            self->total[j] += rate;
        }
    }
    *self->rates = (rn_mcmc_rates){1, (1 - rate) / rate, count, places, self->found, self->total};
}

int rn_mcmc_learn_rates(rn_mcmc_model *model, const rn_mcmc_plan *plan, rn_arena *arena)
{
    size_t count = rn_min(MOST_TARGETS, model->gene_count), blocks = rn_blocks(count, BLOCK);
    size_t stride = model->score.candidate_count;
    rn_arena brief = {0};
    size_t *places = RN_NEW(arena, size_t, model->gene_count);
    learner self = {.model = model,
                    .plan = plan,
                    .rates = RN_NEW(arena, rn_mcmc_rates, 1),
                    .found = RN_NEW(arena, double, count *stride),
                    .total = RN_NEW(arena, double, stride),
                    .blocks = RN_NEW(&brief, block, blocks),
                    .states = RN_NEW(&brief, rn_mcmc_set, count),
                    .sums = RN_NEW(&brief, double, count *stride),
                    .children = RN_NEW(&brief, size_t, stride)};
    int status = arena->failed || brief.failed ? RN_ERROR_MEMORY : RN_OK;
    if (!status) {
        begin(&self, places, count);
        model->rates = self.rates;
    }
    for (size_t round = 0; !status && round < ROUNDS; round++) {
        rn_job_progress(plan->job, "edge rates", round, ROUNDS);
        status = rn_job_parallel(plan->job, blocks, walk_block, &self);
        /* Early rounds forget quickly; later ones average. */
        if (!status)
            update(&self, round == 0 ? 1 : round < ROUNDS / 2 ? 0.5 : 0.25);
    }
    for (size_t b = 0; self.blocks && b < blocks; b++)
        rn_arena_free(&self.blocks[b].arena);
    rn_arena_free(&brief);
    return status;
}
