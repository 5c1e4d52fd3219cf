/* Splines for all genes of one time course, with one smoothness chosen from the data. */
#ifndef RN_SPLINE_FIT_H
#define RN_SPLINE_FIT_H

#include "study/curves.h"
#include "study/series.h"

/* A gene gets a curve if it has values at three times, and at half of the times.
 * `roughness` is as in smoother.h, with the course's length as the unit of time; NaN chooses it.
 * The curves point into the series and the arena. */
int rn_spline_fit(rn_job *job, const rn_series *series, double roughness, rn_arena *arena,
                  rn_curves *curves);

#endif
