/* Turns the data into the design matrix and the responses of the Gaussian scores: BGe, and the
 * kinetic model of docs/networks.md. */
#ifndef RN_MCMC_SCORE_GAUSSIAN_H
#define RN_MCMC_SCORE_GAUSSIAN_H

#include "nodes/mcmc/data/matrix.h"
#include "nodes/mcmc/score/regression.h"

typedef enum rn_mcmc_transform {
    RN_MCMC_AS_GIVEN,
    RN_MCMC_ROOT,
    RN_MCMC_SOFT_LOG,
    RN_MCMC_LOG,
    RN_MCMC_NORMAL_SCORES, /* of the ranks among the static samples; these have no slopes */
} rn_mcmc_transform;

typedef enum rn_mcmc_clock {
    RN_MCMC_EQUAL_STEPS,
    RN_MCMC_OWN_CLOCKS, /* real gaps, relative to the usual gap of their series */
    RN_MCMC_ONE_CLOCK,
} rn_mcmc_clock;

typedef enum rn_mcmc_noise {
    RN_MCMC_ONE_NOISE,
    RN_MCMC_SERIES_NOISE,
    RN_MCMC_AMPLITUDES, /* each gene has its own in each series, and effects are relative to them */
} rn_mcmc_noise;

/* The parts of the kinetic model that the evidence sets. At 0 a part is off. */
typedef enum rn_mcmc_part {
    RN_MCMC_INPUT_END, /* the share of each series for which unknown perturbations act */
    RN_MCMC_TRANSFORM, /* an rn_mcmc_transform */
    RN_MCMC_MOMENTUM,  /* the prior variance for a gene's own recent change, against an effect's */
    RN_MCMC_SPREAD,    /* the prior variance of an effect, against the noise */
    RN_MCMC_CLOCK,     /* an rn_mcmc_clock */
    RN_MCMC_NOISE,     /* an rn_mcmc_noise */
    RN_MCMC_BEND,      /* the prior variance of the term |x|, against that of x */
    RN_MCMC_SMOOTHING, /* of the regulators: the penalty on their first differences */
    RN_MCMC_MEASUREMENT, /* the variance of a measurement, against that of a usual step */
    RN_MCMC_DELAY,       /* the share of an effect that comes a step later */
    RN_MCMC_SATURATION,  /* regulators act through x / sqrt(1 + this * x^2) */
    RN_MCMC_DECAY,       /* the share of a gene's level expected to be lost in a usual step */
    RN_MCMC_PART_COUNT,
} rn_mcmc_part;

typedef struct rn_mcmc_form {
    double parts[RN_MCMC_PART_COUNT];
    /* Otherwise the linear Gaussian (BGe) score, which of the parts has only the transform. */
    bool kinetic;
    double misfit; /* these two as in rn_mcmc_regression */
    bool discounts_rows;
    bool hides_last_steps; /* of each track, from the fit */
} rn_mcmc_form;

/* A transition, or a static sample, whose `from` is its `to`. */
typedef struct rn_mcmc_row {
    size_t from, to;
    size_t track;  /* RN_NONE if static */
    double gap;    /* in usual steps */
    double reach;  /* how far a gene moves toward its goal, against a usual step */
    double weight; /* 1 / the noise */
    double echo;   /* a whitened row is weight * row + echo * the whitened row before */
} rn_mcmc_row;

typedef struct rn_mcmc_design {
    const rn_mcmc_data *data;
    rn_mcmc_form form;
    rn_mcmc_regression regression;
    rn_mcmc_row *rows;
    double *quantiles;                 /* the normal score of each half rank */
    size_t first_scaled, scaled_count; /* the samples that z-scores are measured on */
    bool with_own_past;
} rn_mcmc_design;

/* Sets the model's score, whose data is then an rn_mcmc_design. An acyclic model gets the static
 * samples; any other the transitions. */
int rn_mcmc_use_gaussian_score(rn_job *job, rn_mcmc_model *model, const rn_mcmc_data *data,
                               const rn_mcmc_form *form, rn_arena *arena);

/* One gene's columns of the regression. `scores` gets its z-score in each sample. */
int rn_mcmc_design_response(const rn_mcmc_design *design, size_t gene, rn_arena *arena,
                            rn_mcmc_response *response, double **scores);

#endif
