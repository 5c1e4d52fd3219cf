/* All series as one matrix, with replicates joined and gaps filled. */
#ifndef RN_MCMC_DATA_MATRIX_H
#define RN_MCMC_DATA_MATRIX_H

#include "study/series.h"

#include <math.h>

/* Consecutive samples: one path through time, or static samples. */
typedef struct rn_mcmc_track {
    size_t first, count;
    size_t series;   /* numbered among the time series; subjects of one series share it */
    double slowness; /* of the series against the common clock */
} rn_mcmc_track;

typedef struct rn_mcmc_data {
    size_t gene_count, sample_count;
    const char **genes; /* those that vary, sorted */
    size_t constant_count;
    double *values; /* values[gene * sample_count + sample] */
    bool *missing;  /* where a value was filled in */
    size_t missing_count;
    /* Samples in time come first, track by track, and then the static ones. */
    rn_mcmc_track *tracks;
    size_t track_count, series_count, timed_count;
    size_t *batch_sizes, batch_count; /* of the static samples, in their order */
    const char **series_names;
    double *times;
    size_t *knockouts; /* the gene deleted in each sample, or RN_NONE */
    bool categories;   /* values are 0, 1, ...; a gap has a category of its own */
    bool ordered;      /* the categories are levels, from low to high */
    bool amounts;      /* values are not negative and share a scale, so they may be transformed */
} rn_mcmc_data;

typedef enum rn_mcmc_imputation { RN_MCMC_KNN, RN_MCMC_EM } rn_mcmc_imputation;

/* Takes the study's genes that are `chosen`, or all if that is NULL. */
int rn_mcmc_data_build(rn_job *job, const rn_study *study, const bool *chosen,
                       rn_mcmc_imputation imputation, rn_arena *arena, rn_mcmc_data *data,
                       rn_error *error);

static inline size_t rn_mcmc_transition_count(const rn_mcmc_data *data)
{
    return data->timed_count - data->track_count;
}

static inline size_t rn_mcmc_static_count(const rn_mcmc_data *data)
{
    return data->sample_count - data->timed_count;
}

/* True if a sample tells how its regulators set this gene. */
static inline bool rn_mcmc_is_observed(const rn_mcmc_data *data, size_t gene, size_t sample)
{
    return !data->missing[gene * data->sample_count + sample] && data->knockouts[sample] != gene;
}

/* Replaces each NaN of a genes x samples matrix. Every gene has values that differ. */
int rn_mcmc_impute(rn_job *job, rn_mcmc_imputation method, double *values, size_t genes,
                   size_t samples, rn_error *error);

#endif
