/* The "curves" frame: a cubic spline for each gene of one time course. */
#ifndef RN_STUDY_CURVES_H
#define RN_STUDY_CURVES_H

#include "base/memory.h"
#include "runnel_node.h"

/* Single precision is ample for a measurement, and halves the largest frames of a run. A frame's
 * bytes need not be aligned. */
typedef float rn_curve_cell __attribute__((aligned(1)));

typedef struct rn_curves {
    const char *name;
    const char *unit; /* of time; NULL if unknown */
    size_t gene_count, time_count;
    const char *const *genes; /* distinct, sorted by bytes */
    const double *times;      /* distinct, rising */
    const double *centres;    /* each gene's mean over the times at which it was measured */
    /* Each is [time * gene_count + gene], less the gene's centre, so that a large offset costs no
     * precision. Between two times a curve is the cubic with these levels and slopes, whose unit
     * of time is the whole course. They are NaN for a gene that was measured too seldom. */
    const rn_curve_cell *levels, *slopes;
    const rn_curve_cell *observed; /* the mean of the replicates; NaN is missing */
    double freedom;                /* the effective number of parameters of a curve */
    double noise;  /* the variance that measurement error leaves in a typical curve */
    bool absolute; /* levels, whose zero means nothing, rather than log ratios */
} rn_curves;

/* NULL without memory. */
rn_frame *rn_curves_frame(const rn_job *job, const rn_curves *curves);
/* Checks the frame. The curves point into it and into the arena. */
int rn_curves_read(const rn_frame *frame, rn_arena *arena, rn_curves *curves, rn_error *error);
/* The levels of `count` genes from `first` on, less their centres, at a time within the course.
 * Needs two times. */
void rn_curves_at(const rn_curves *curves, double time, size_t first, size_t count, double *levels);

#endif
