/* With few static samples the data say little, and a prior that expects parents everywhere would
 * turn chance correlations into likely edges. So the share of genes that have any link is learned
 * from how well single regulators explain them. */
#include "nodes/mcmc/prior/rates.h"

#include <math.h>

enum { MOST_TARGETS = 128, SHARES = 100 };

/* Where all genes are linked, a number of parents is this likely against one fewer. */
static const double DENSEST = 0.6;
/* No Bayes factor counts for more than the exponential of this. */
static const double CERTAIN = 30;

/* For one more parent against none, averaged over the regulators. */
static double bayes_factor(const rn_mcmc_model *model, size_t gene, float *gains, float *log_odds)
{
    rn_arena arena = {0};
    rn_mcmc_prior prior = {.log_odds = log_odds};
    const void *family = model->score.family(model->score.data, gene, &arena);
    void *scratch = model->score.scratch(model->score.data, &arena);
    double sum = arena.failed ? NAN : 0;
    if (!arena.failed) {
        rn_mcmc_prior_of(model, gene, &prior);
        model->score.evaluate(family, scratch, &(rn_mcmc_set){0}, gains);
        rn_mcmc_add_prior(model, &prior, &(rn_mcmc_set){0}, gains);
        for (size_t j = 0; j < model->regulator_count; j++)
            sum += exp(fmin(fmax(gains[j], -CERTAIN), CERTAIN));
    }
    rn_arena_free(&arena);
    return sum;
}

/* The geometric mean of the share's posterior, under a prior that falls with its root. */
static double linked_share(const double *factors, size_t count)
{
    double scores[SHARES], most = -INFINITY, sum = 0, logs = 0;
    for (size_t s = 0; s < SHARES; s++) {
        double share = ((double)s + 0.5) / SHARES;
        scores[s] = -log(share) / 2;
        for (size_t i = 0; i < count; i++)
            scores[s] += log(1 - share + share * factors[i]);
        most = fmax(most, scores[s]);
    }
    for (size_t s = 0; s < SHARES; s++) {
        sum += exp(scores[s] - most);
        logs += exp(scores[s] - most) * log(((double)s + 0.5) / SHARES);
    }
    return exp(logs / sum);
}

int rn_mcmc_learn_sparsity(rn_mcmc_model *model, rn_job *job)
{
    rn_arena arena = {0};
    size_t count = rn_min(MOST_TARGETS, model->gene_count);
    float *gains = RN_NEW(&arena, float, 2 * model->regulator_count);
    double factors[MOST_TARGETS];
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t i = 0; !status && i < count; i++) {
        factors[i] = bayes_factor(model, rn_mcmc_spread(i, count, model->gene_count), gains,
                                  gains + model->regulator_count);
        status = isnan(factors[i])       ? RN_ERROR_MEMORY
                 : rn_job_cancelled(job) ? RN_ERROR_CANCELLED
                                         : RN_OK;
    }
    rn_arena_free(&arena);
    if (status)
        return status;
    double ratio = DENSEST * linked_share(factors, count);
    for (size_t k = 0; k < RN_COUNT(model->size_prior); k++)
        model->size_prior[k] += (double)k * log(ratio);
    return RN_OK;
}
