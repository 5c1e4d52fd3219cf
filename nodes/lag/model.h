/* All that is learned from the curves and the known pairs. A fitted model is only read, by any
 * number of threads. */
#ifndef RN_LAG_MODEL_H
#define RN_LAG_MODEL_H

#include "nodes/lag/crowd.h"
#include "nodes/lag/odds.h"

typedef enum rn_lag_method { RN_LAG_EXACT, RN_LAG_PUBLISHED } rn_lag_method;

typedef struct rn_lag_settings {
    int method;
    double longest_lag;
    double prior; /* NaN leaves it to the model */
    bool fixed_factor, curves_only;
    uint64_t seed;
} rn_lag_settings;

/* A known pair or a decoy, scored by weights that were fitted without it. */
typedef struct rn_lag_held_out {
    size_t count;
    double *curves, *joined; /* log likelihood ratios */
    double *labels;
} rn_lag_held_out;

typedef struct rn_lag_timescale {
    double factor, low, high;
    bool determined;
} rn_lag_timescale;

/* What is expected of a kind of regulator. */
typedef struct rn_lag_standing {
    double rivals; /* the share of genes that clearly follow one, and are not its targets */
    double hidden_per_known; /* its targets that are left to find */
} rn_lag_standing;

typedef struct rn_lag_model {
    rn_lag_settings settings;
    rn_lag_shapes shapes;
    rn_lag_timing timing;
    rn_lag_targets targets;
    rn_lag_crowd crowd;
    rn_lag_standing proven, unproven; /* regulators with a known target, and without */
    rn_lag_odds odds;
    rn_lag_held_out held_out;
    /* The pairs that the timing is learned from. Some are found in the data if few are known. */
    rn_lag_pair *learned;
    size_t learned_count, found_count;
    rn_lag_timescale *timescales;
    double step; /* one step of canonical lag in real time, at factor 1 */
} rn_lag_model;

/* What a model is fitted to. The known pairs are sorted and distinct, and outlive the model. If
 * they are few, the best matches of some of the regulators are learned from too. */
typedef struct rn_lag_brief {
    rn_lag_pair *known;
    size_t known_count;
    size_t *regulators;
    size_t regulator_count;
    bool screen; /* the regulators are to be tried against all genes */
} rn_lag_brief;

/* The first stage: the model's shapes, which number the genes. */
int rn_lag_model_begin(rn_job *job, const rn_lag_settings *settings, const rn_curves *curves,
                       size_t count, rn_arena *arena, rn_lag_model *model);
int rn_lag_model_fit(rn_job *job, const rn_lag_brief *brief, rn_arena *arena, rn_lag_model *model);
/* Sets the model's odds and held-out scores from its timing and targets. */
int rn_lag_calibrate(rn_job *job, rn_arena *arena, rn_lag_model *model);

static inline rn_lag_standing rn_lag_standing_of(const rn_lag_model *model, size_t known_targets)
{
    return known_targets > 0 ? model->proven : model->unproven;
}

/* The model's clues for a gene that is not in the regulon. `bar` is the crowd's. */
static inline rn_lag_clues rn_lag_model_clues(const rn_lag_model *model,
                                              const rn_lag_regulon *regulon, double bar,
                                              size_t gene, double log_bayes_factor)
{
    return rn_lag_clues_of(rn_lag_crowd_discount(&model->crowd, bar, log_bayes_factor),
                           rn_lag_liken(&model->targets, regulon, gene),
                           regulon->count > 0 && !model->settings.curves_only,
                           rn_lag_standing_of(model, regulon->count).rivals);
}

/* The share of true pairs among those that someone had reason to ask for. */
double rn_lag_asked_prior(const rn_lag_settings *settings);
/* The share of a regulator's other genes that are its targets too, if so many are known. */
double rn_lag_hidden_share(const rn_lag_model *model, size_t known_targets);
double rn_lag_probability(double prior, double evidence);

#endif
