/* Finds the cells that are no measurements: codes for a gap, such as -999, and slips. */
#ifndef RN_SCALING_SCREEN_H
#define RN_SCALING_SCREEN_H

#include "nodes/scaling/intake.h"

/* In log units. The strongest responses and the highest levels stay far below it. */
#define RN_SCALING_LARGEST_LOG 48.0

/* Of raw values, before their scale is judged. */
typedef struct rn_screening {
    rn_fences fences;
    size_t fenced;                    /* the values outside them */
    rn_evidence evidence, undeclared; /* of the others; and of the samples without a scale */
} rn_screening;

/* Also counts each sample's genes above 0. */
int rn_scaling_screen(rn_job *job, rn_raw_sample *const *samples, size_t count,
                      rn_screening *screening);
/* Adds the sample's values within the fences. False without memory. */
bool rn_scaling_add_evidence(rn_evidence *evidence, const rn_raw_sample *sample, rn_fences fences);

/* Makes the logs NaN that are far from all others, and counts them. Reads only the series' sizes,
 * and its genes if it has knockouts. */
size_t rn_scaling_drop_absurd(const rn_series *series, double *logs);

#endif
