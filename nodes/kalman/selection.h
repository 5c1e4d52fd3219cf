/* Which series have an activity. */
#ifndef RN_KALMAN_SELECTION_H
#define RN_KALMAN_SELECTION_H

#include "nodes/kalman/analysis.h"

/* Fills in the study and its courses. Series that cannot be used get a note, or an error if there
 * are no others. */
int rn_kalman_select(rn_kalman_analysis *analysis, const rn_shelf *shelf, rn_error *error);

#endif
