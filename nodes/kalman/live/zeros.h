/* Activity's zero in a live run, from the samples that have arrived so far. */
#ifndef RN_KALMAN_ZEROS_H
#define RN_KALMAN_ZEROS_H

#include <stdbool.h>
#include <stddef.h>

/* The running mean of the samples at one time. Starts as {0}, which holds none. */
typedef struct rn_kalman_level {
    double time, samples;
    double *values;
    size_t gene_count, capacity;
} rn_kalman_level;

/* Joins the level's samples if the time is the same, or else takes their place. The list of genes
 * may have grown. False without memory. */
bool rn_kalman_level_add(rn_kalman_level *level, double time, const double *values, size_t count);
/* difference = values - level, which is NaN for genes that the level does not know. */
void rn_kalman_level_subtract(const rn_kalman_level *level, const double *values, size_t count,
                              double *difference);
void rn_kalman_level_free(rn_kalman_level *level);

/* So that memory stays flat, only the control arm's newest times are kept. */
enum { RN_KALMAN_CONTROL_TIMES = 64 };

typedef struct rn_kalman_controls {
    rn_kalman_level levels[RN_KALMAN_CONTROL_TIMES];
    size_t added;
} rn_kalman_controls;

bool rn_kalman_controls_add(rn_kalman_controls *controls, double time, const double *values,
                            size_t count);
/* NULL if no control has arrived. */
const rn_kalman_level *rn_kalman_nearest_control(const rn_kalman_controls *controls, double time);
void rn_kalman_controls_free(rn_kalman_controls *controls);

#endif
