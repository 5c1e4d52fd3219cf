#include "nodes/mcmc/score/transform.h"

#include "numerics/bins.h"
#include "numerics/statistics.h"
#include "numerics/vectorize.h"

#include <string.h>

RN_VECTORIZED static void log_all(double *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = log(values[i]);
}

void rn_mcmc_transform_gene(const rn_mcmc_data *data, size_t gene, rn_mcmc_transform transform,
                            double *values, double *log_slopes)
{
    /* Added before the transform, as shares of the gene's mean. */
    static const double offsets[] = {0, 0.01, 0.5, 0.02};
    size_t count = data->sample_count;
    const double *given = data->values + gene * count;
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += given[i];
    mean /= (double)count;
    for (size_t i = 0; i < count; i++)
        values[i] = given[i] + offsets[transform] * mean;
    if (transform == RN_MCMC_ROOT)
        for (size_t i = 0; i < count; i++)
            values[i] = sqrt(values[i]);
    else if (transform != RN_MCMC_AS_GIVEN)
        log_all(values, count);

    for (size_t i = 0; i < count; i++)
        log_slopes[i] = transform == RN_MCMC_AS_GIVEN ? 0
                        : transform == RN_MCMC_ROOT   ? 0.5 / values[i]
                                                      : -values[i];
    if (transform == RN_MCMC_ROOT)
        log_all(log_slopes, count);
}

/* The quantile of the standard normal, by Newton's method on the log of its tail. */
static double normal_quantile(double share)
{
    double tail = fmin(share, 1 - share), z = sqrt(-2 * log(2 * tail));
    for (int step = 0; step < 6; step++) {
        double above = rn_normal_tail(z);
        z += log(above / tail) * above * sqrt(2 * M_PI) * exp(z * z / 2);
    }
    return share < 0.5 ? -z : z;
}

double *rn_mcmc_half_rank_scores(size_t count, rn_arena *arena)
{
    size_t halves = 2 * count;
    double *quantiles = RN_NEW(arena, double, halves);
    for (size_t i = 1; quantiles && i < halves; i++)
        quantiles[i] = normal_quantile((double)i / (double)halves);
    return quantiles;
}

/* Equal values share their middle rank. Batches are ranked apart: a shift between two is one
 * observation, and would link all genes that have it as surely as if every sample showed it. */
static void score_ranks(const rn_mcmc_design *design, size_t gene, double *scores, double *scratch)
{
    const rn_mcmc_data *data = design->data;
    double *ranks = scores + data->timed_count;
    size_t count = rn_mcmc_static_count(data);
    memcpy(scores, data->values + gene * data->sample_count, data->sample_count * sizeof(double));
    for (size_t b = 0, first = 0; b < data->batch_count; first += data->batch_sizes[b++])
        rn_bin_equally(ranks + first, data->batch_sizes[b], 2 * count, scratch);
    for (size_t i = 0; i < count; i++)
        ranks[i] = design->quantiles[(size_t)ranks[i]];
    memset(scratch, 0, data->sample_count * sizeof(double));
}

double rn_mcmc_standardize(const rn_mcmc_design *design, size_t gene, double *scores,
                           double *log_slopes)
{
    const rn_mcmc_data *data = design->data;
    rn_mcmc_transform transform = (rn_mcmc_transform)design->form.parts[RN_MCMC_TRANSFORM];
    if (transform == RN_MCMC_NORMAL_SCORES)
        score_ranks(design, gene, scores, log_slopes);
    else
        rn_mcmc_transform_gene(data, gene, transform, scores, log_slopes);
    /* Where the gene was deleted, its value is no draw from its distribution. */
    size_t first = design->first_scaled, end = first + design->scaled_count;
    double count = 0, mean = 0, squares = 0;
    for (size_t i = first; i < end; i++) {
        count += data->knockouts[i] != gene;
        mean += data->knockouts[i] != gene ? scores[i] : 0;
    }
    mean /= fmax(count, 1);
    for (size_t i = first; i < end; i++)
        squares += data->knockouts[i] != gene ? (scores[i] - mean) * (scores[i] - mean) : 0;
    double sd = sqrt(squares / fmax(count - 1, 1));
    double inverse = sd > 1e-12 * fabs(mean) ? 1 / sd : 0;
    for (size_t i = 0; i < data->sample_count; i++)
        scores[i] = (scores[i] - mean) * inverse;
    return inverse > 0 ? sd : 0;
}
