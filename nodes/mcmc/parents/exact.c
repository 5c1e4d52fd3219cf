#include "nodes/mcmc/parents/exact.h"

#include <math.h>

/* Sets that are worse than the best so far by this much add nothing. */
static const double NEGLIGIBLE = 40;

typedef struct enumeration {
    rn_job *job;
    const rn_mcmc_walker *walker;
    float *gains; /* a row for each size of set */
    rn_mcmc_set best;
    double best_score;
    double *sums, total; /* in units of the best set's posterior */
} enumeration;

double rn_mcmc_set_count(const rn_mcmc_model *model, size_t most_regulators)
{
    double count = 1, of_size = 1;
    for (size_t k = 0; k < rn_min(most_regulators, model->regulator_count); k++) {
        of_size *= (double)(model->regulator_count - k) / (double)(k + 1);
        count += of_size;
    }
    size_t inputs =
        rn_max(model->score.candidate_count, model->regulator_count) - model->regulator_count;
    return count * exp2((double)inputs);
}

static void count_set(enumeration *self, const rn_mcmc_set *parents, double score)
{
    if (score > self->best_score) {
        double scale = exp(self->best_score - score);
        for (size_t j = 0; j < self->walker->model->score.candidate_count; j++)
            self->sums[j] *= scale;
        self->total *= scale;
        self->best_score = score;
        self->best = *parents;
    }
    if (score < self->best_score - NEGLIGIBLE)
        return;
    double weight = exp(score - self->best_score);
    self->total += weight;
    for (size_t i = 0; i < parents->count; i++)
        self->sums[parents->items[i]] += weight;
}

/* Counts the sets that add candidates from `first` on to these parents. Scores are against that of
 * the required parents. */
static int count_supersets(enumeration *self, rn_mcmc_set *parents, double score, size_t first)
{
    const rn_mcmc_walker *walker = self->walker;
    const rn_mcmc_model *model = walker->model;
    size_t count = model->score.candidate_count;
    if (rn_mcmc_regulators_in(model, parents) == model->max_parents)
        first = rn_max(first, model->regulator_count);
    if (first >= count)
        return RN_OK;
    if (rn_job_cancelled(self->job))
        return RN_ERROR_CANCELLED;
    float *gains = self->gains + parents->count * count;
    model->score.evaluate(walker->family, walker->scratch, parents, gains);
    rn_mcmc_add_prior(model, &walker->prior, parents, gains);
    int status = RN_OK;
    for (size_t j = first; !status && j < count; j++) {
        if (gains[j] < RN_MCMC_NEVER / 2)
            continue;
        rn_mcmc_set_add(parents, j);
        count_set(self, parents, score + gains[j]);
        status = count_supersets(self, parents, score + gains[j], j + 1);
        parents->count--;
    }
    return status;
}

int rn_mcmc_enumerate(rn_job *job, const rn_mcmc_walker *walker, rn_arena *arena,
                      double *probabilities, rn_mcmc_set *best)
{
    const rn_mcmc_model *model = walker->model;
    size_t count = model->score.candidate_count;
    enumeration self = {.job = job,
                        .walker = walker,
                        .gains = RN_NEW(arena, float, (RN_MCMC_SET_SIZE + 1) * count),
                        .best_score = -INFINITY,
                        .sums = RN_NEW(arena, double, count)};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    rn_mcmc_set parents = walker->prior.required;
    count_set(&self, &parents, 0);
    int status = count_supersets(&self, &parents, 0, 0);
    for (size_t j = 0; j < count; j++)
        probabilities[j] = self.sums[j] / self.total;
    *best = self.best;
    return status;
}
