/* What a series says of each process, in terms that people use. */
#ifndef RN_KALMAN_FINDINGS_H
#define RN_KALMAN_FINDINGS_H

#include "nodes/kalman/analysis.h"

enum { RN_KALMAN_DRIVERS = 10 };

typedef struct rn_kalman_finding {
    size_t set;
    size_t peak;  /* the time furthest from 0 */
    size_t onset; /* the first time of the rise that is past half the peak; RN_NONE if neither q
                     nor the peak's interval shows a movement */
    size_t genes; /* listed, and measured in this series */
    size_t drivers[RN_KALMAN_DRIVERS], driver_count; /* those that add most to the peak */
} rn_kalman_finding;

/* A finding for each set, by rank: the significant ones first, and each kind by how far it moves.
 * NULL without memory. */
rn_kalman_finding *rn_kalman_findings(const rn_kalman_analysis *analysis, size_t series,
                                      rn_arena *arena);

#endif
