/* One run over all series, from the frames to what the tables report. */
#ifndef RN_KALMAN_ANALYSIS_H
#define RN_KALMAN_ANALYSIS_H

#include "nodes/kalman/fit/fit.h"
#include "nodes/kalman/learn/published.h"
#include "study/sets.h"
#include "study/shelf.h"

typedef enum rn_kalman_method {
    RN_KALMAN_ANCHORED,
    RN_KALMAN_PUBLISHED,
    RN_KALMAN_AVERAGING,
} rn_kalman_method;

/* The node's options. */
typedef struct rn_kalman_settings {
    int method;
    const char *model, *hold_out;
    long min_genes, max_processes, iterations, exact_gaps, folds;
    double weight_cost, listed_cost, unlisted_cost;
    bool series_curve;
} rn_kalman_settings;

/* What a held-out value is predicted by. */
enum {
    RN_KALMAN_BY_MODEL,
    RN_KALMAN_BY_INTERPOLATION,
    RN_KALMAN_BY_PROCESSES,
    RN_KALMAN_BY_AVERAGING,
    RN_KALMAN_FORECASTS,
};

typedef struct rn_kalman_forecast {
    size_t count;
    double *observed, *predicted[RN_KALMAN_FORECASTS];
} rn_kalman_forecast;

typedef struct rn_kalman_analysis {
    rn_job *job;
    const rn_kalman_settings *settings;
    rn_kalman_method method; /* the settings', or the model's */
    rn_arena arena;

    rn_study study; /* the time courses, and their control arm */
    size_t control; /* its place there, or RN_NONE */
    /* Of the series that have an activity. The last ones may be kept out of learning. */
    size_t count, learning_count;
    size_t *places; /* in the study */
    rn_kalman_course *courses;
    rn_arena *course_arenas;
    rn_kalman_fit *fits;
    double **averages; /* times x sets: the baseline */
    double *p, *q;     /* series x sets */

    /* The study's genes, and then those that scaling left out as constant. The latter count as
     * members, but have no weights. */
    const char **genes;
    rn_members members;
    rn_kalman_weights listed, weights;
    size_t refined_sets;
    double *scores; /* of the published EM, for each iteration */
    rn_kalman_forecast forecast;
} rn_kalman_analysis;

/* The first two fields are set, and the rest are 0. `sets` is a "sets" frame or a model's body. */
int rn_kalman_analyze(rn_kalman_analysis *analysis, const rn_shelf *shelf, const rn_frame *sets,
                      rn_error *error);
void rn_kalman_analysis_free(rn_kalman_analysis *analysis);

rn_kalman_penalties rn_kalman_penalties_of(const rn_kalman_settings *settings);

#endif
