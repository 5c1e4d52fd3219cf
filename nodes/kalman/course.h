/* A series as the model sees it: one row of values for each time, measured from activity's zero. */
#ifndef RN_KALMAN_COURSE_H
#define RN_KALMAN_COURSE_H

#include "study/series.h"

typedef enum rn_kalman_zero {
    RN_KALMAN_OWN_ZERO, /* log ratios */
    RN_KALMAN_FIRST_TIME,
    RN_KALMAN_CONTROL,
} rn_kalman_zero;

/* Examples of an error that a set's genes may share. Its variance at time t is multiples[t] times
 * the rows' sum of squares over their degrees of freedom. */
typedef struct rn_kalman_doubt {
    double *rows, freedom;
    size_t count;
    double *multiples;
} rn_kalman_doubt;

typedef struct rn_kalman_course {
    const char *name;
    rn_kalman_zero zero;
    size_t time_count, gene_count; /* all the study's genes */
    const double *times;
    const double *values; /* times x genes; NaN is missing */
    bool *present;        /* for each gene: it has a value at some measured time */
    bool *measured;       /* for each time: false for an empty sample and for the reference */
    bool *reference;      /* for each time: the others are relative to it, so it is 0 throughout */

    rn_kalman_doubt replicates;    /* how they differ from their mean */
    rn_kalman_doubt control_drift; /* how the control arm moves, if it lacks one of the times */
} rn_kalman_course;

/* Averages the replicates of the study's series `index`, less their donors' own levels if they
 * are paired, and subtracts the zero. `control` is a series' index, or RN_NONE. */
int rn_kalman_course_new(const rn_study *study, size_t index, size_t control, rn_arena *arena,
                         rn_kalman_course *course);

/* A copy of the values with gaps bridged by straight lines, and 0 for absent genes and for times
 * that were not measured. */
double *rn_kalman_course_filled(const rn_kalman_course *course, rn_arena *arena);

#endif
