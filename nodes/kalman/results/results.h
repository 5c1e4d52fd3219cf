/* The frames that an analysis gives. */
#ifndef RN_KALMAN_RESULTS_H
#define RN_KALMAN_RESULTS_H

#include "nodes/kalman/analysis.h"

enum { RN_KALMAN_PORT_RESULTS, RN_KALMAN_PORT_ACTIVITY, RN_KALMAN_PORT_SERIES };

/* estimates.c: the tables activity and activity_matrix, the smoothed "activity" frames, and the
 * activities as "series" frames. */
int rn_kalman_emit_estimates(const rn_kalman_analysis *analysis);
/* tables.c: processes, drivers, samples and, in final work, elimination. */
int rn_kalman_emit_findings(const rn_kalman_analysis *analysis);
/* learned.c: the facts and, in final work, the weights, the files sets.gmt and model, and the
 * scores at held-out times. */
int rn_kalman_emit_learned(const rn_kalman_analysis *analysis);
/* memberships.c: the table predictions, and the scores of hidden memberships. */
int rn_kalman_emit_memberships(const rn_kalman_analysis *analysis);

static inline int rn_kalman_emit(const rn_kalman_analysis *analysis, rn_frame *frame)
{
    return rn_job_emit(analysis->job, RN_KALMAN_PORT_RESULTS, frame);
}

#endif
