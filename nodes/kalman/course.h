/* A series as the model sees it: one row of values for each time, measured from activity's zero. */
#ifndef RN_KALMAN_COURSE_H
#define RN_KALMAN_COURSE_H

#include "study/series.h"

typedef enum rn_kalman_zero {
    RN_KALMAN_OWN_ZERO, /* log ratios */
    RN_KALMAN_FIRST_TIME,
    RN_KALMAN_CONTROL,
} rn_kalman_zero;

typedef struct rn_kalman_course {
    const char *name;
    rn_kalman_zero zero;
    size_t time_count, gene_count; /* all the study's genes */
    double *times;
    double *values;        /* times x genes; NaN is missing */
    bool *present;         /* for each gene: it has a value at some measured time */
    bool *measured;        /* for each time: false for an empty sample and for the reference */
    bool *reference;       /* for each time: the others are relative to it, so it is 0 throughout */
    bool between_controls; /* the control arm lacks one of the times */

    /* How replicates differ from their mean: a row for each, and their degrees of freedom. */
    double *scatter, freedom;
    size_t scatter_count;
    double *sampling; /* for each time, its variance as a multiple of one replicate's */
} rn_kalman_course;

/* Averages the replicates of the study's series `index`, less their donors' own levels if they
 * are paired, and subtracts the zero. `control` is a series' index, or RN_NONE. */
int rn_kalman_course_new(const rn_study *study, size_t index, size_t control, rn_arena *arena,
                         rn_kalman_course *course);

/* A copy of the values with gaps bridged by straight lines, and 0 for absent genes and for times
 * that were not measured. */
double *rn_kalman_course_filled(const rn_kalman_course *course, rn_arena *arena);

#endif
