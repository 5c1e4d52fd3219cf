#include "nodes/mcmc/model.h"

#include "numerics/vectorize.h"

/* One series in ten is expected to perturb a given gene. */
static const float INPUT_LOG_ODDS = -2.2F;

double rn_mcmc_usual_rate(size_t regulator_count)
{
    return fmin(0.4, 2.0 / (double)rn_max(regulator_count - 1, 1));
}

void rn_mcmc_use_sparse_prior(rn_mcmc_model *model)
{
    size_t others = rn_max(model->regulator_count - 1, 1);
    model->size_prior[0] = 0;
    for (size_t k = 1; k < RN_COUNT(model->size_prior); k++) {
        double ways = k <= others ? (double)(others - k + 1) / (double)k : 1;
        model->size_prior[k] = model->size_prior[k - 1] - log(ways);
    }
}

/* A target's own edges are left out of the rates that it is judged by. */
static void fill_rates(const rn_mcmc_model *model, size_t target, float *log_odds)
{
    const rn_mcmc_rates *rates = model->rates;
    size_t place = rates->place[target];
    const double *own =
        place == RN_NONE ? NULL : rates->found + place * model->score.candidate_count;
    double others = (double)(rates->sample_count - (own != NULL));
    for (size_t j = 0; j < model->regulator_count; j++) {
        double edges = fmax(rates->total[j] - (own ? own[j] : 0), 0);
        log_odds[j] = logf((float)((rates->shape + edges) / (rates->rest + others - edges)));
    }
}

static size_t first_hint(const rn_mcmc_model *model, size_t target)
{
    size_t low = 0, high = model->hint_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (model->hints[middle].target < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void rn_mcmc_prior_of(const rn_mcmc_model *model, size_t target, rn_mcmc_prior *prior)
{
    float *log_odds = prior->log_odds;
    for (size_t j = 0; j < model->score.candidate_count; j++)
        log_odds[j] = j < model->regulator_count ? 0 : INPUT_LOG_ODDS;
    if (model->rates)
        fill_rates(model, target, log_odds);
    if (!model->self_is_candidate && model->regulator_of[target] != RN_NONE)
        log_odds[model->regulator_of[target]] = RN_MCMC_NEVER;
    prior->required.count = 0;
    for (size_t h = first_hint(model, target);
         h < model->hint_count && model->hints[h].target == target; h++) {
        const rn_mcmc_hint *hint = &model->hints[h];
        if (hint->log_odds == INFINITY)
            rn_mcmc_set_add(&prior->required, hint->candidate);
        float *odds = &log_odds[hint->candidate];
        *odds = isinf(hint->log_odds) ? RN_MCMC_NEVER : *odds + hint->log_odds;
    }
}

size_t rn_mcmc_regulators_in(const rn_mcmc_model *model, const rn_mcmc_set *parents)
{
    size_t count = 0;
    for (size_t i = 0; i < parents->count; i++)
        count += parents->items[i] < model->regulator_count;
    return count;
}

rn_mcmc_set rn_mcmc_without_inputs(const rn_mcmc_model *model, const rn_mcmc_set *parents)
{
    rn_mcmc_set regulators = {0};
    for (size_t i = 0; i < parents->count; i++)
        if (parents->items[i] < model->regulator_count)
            rn_mcmc_set_add(&regulators, parents->items[i]);
    return regulators;
}

int rn_mcmc_open_targets(rn_job *job, const rn_mcmc_model *model, const size_t *targets,
                         size_t count, const void **families, rn_mcmc_prior *priors,
                         rn_arena *arena)
{
    size_t candidates = model->score.candidate_count;
    float *log_odds = RN_NEW(arena, float, count *candidates);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        if (rn_job_cancelled(job))
            return RN_ERROR_CANCELLED;
        size_t target = targets ? targets[i] : i;
        families[i] = model->score.family(model->score.data, target, arena);
        priors[i].log_odds = log_odds + i * candidates;
        rn_mcmc_prior_of(model, target, &priors[i]);
    }
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}

double rn_mcmc_log_prior(const rn_mcmc_model *model, const rn_mcmc_prior *prior,
                         const rn_mcmc_set *parents)
{
    size_t inputs = model->score.candidate_count - model->regulator_count;
    double sum = model->size_prior[rn_mcmc_regulators_in(model, parents)] -
                 (double)inputs * log1p(exp((double)INPUT_LOG_ODDS));
    for (size_t i = 0; i < parents->count; i++)
        if (rn_mcmc_set_find(&prior->required, parents->items[i]) == RN_NONE)
            sum += prior->log_odds[parents->items[i]];
    return sum;
}

double rn_mcmc_log_posterior(const rn_mcmc_model *model, const void *family,
                             const rn_mcmc_prior *prior, void *scratch, const rn_mcmc_set *parents)
{
    return model->score.evaluate(family, scratch, parents, NULL) +
           rn_mcmc_log_prior(model, prior, parents);
}

rn_mcmc_set rn_mcmc_allowed(const rn_mcmc_model *model, const rn_mcmc_prior *prior,
                            const rn_mcmc_set *wanted)
{
    rn_mcmc_set parents = prior->required;
    for (size_t i = 0; i < wanted->count && parents.count < RN_MCMC_SET_SIZE; i++) {
        size_t j = wanted->items[i];
        bool has_room = j >= model->regulator_count ||
                        rn_mcmc_regulators_in(model, &parents) < model->max_parents;
        if (has_room && j < model->score.candidate_count &&
            prior->log_odds[j] > RN_MCMC_NEVER / 2 && rn_mcmc_set_find(&parents, j) == RN_NONE)
            rn_mcmc_set_add(&parents, j);
    }
    return parents;
}

RN_VECTORIZED static void add_odds(float *gains, const float *log_odds, float shift, size_t count)
{
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        gains[j] += log_odds[j] + shift;
}

void rn_mcmc_add_prior(const rn_mcmc_model *model, const rn_mcmc_prior *prior,
                       const rn_mcmc_set *parents, float *gains)
{
    size_t regulators = model->regulator_count, size = rn_mcmc_regulators_in(model, parents);
    float growth = (float)(model->size_prior[size + 1] - model->size_prior[size]);
    bool full = parents->count == RN_MCMC_SET_SIZE;
    add_odds(gains, prior->log_odds, full || size >= model->max_parents ? RN_MCMC_NEVER : growth,
             regulators);
    add_odds(gains + regulators, prior->log_odds + regulators, full ? RN_MCMC_NEVER : 0,
             model->score.candidate_count - regulators);
    for (size_t i = 0; i < parents->count; i++)
        gains[parents->items[i]] = RN_MCMC_NEVER;
}
