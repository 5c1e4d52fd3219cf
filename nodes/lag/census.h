/* A cause comes first. So genes that match a regulator but lead it are not its targets, and chance
 * or a shared cause makes as many false matches follow it. */
#ifndef RN_LAG_CENSUS_H
#define RN_LAG_CENSUS_H

#include "nodes/lag/timing.h"

/* The mean shares of all genes that clearly follow a regulator, and that clearly lead it. Both are
 * over 0. */
typedef struct rn_lag_census {
    double following, leading;
} rn_lag_census;

enum { RN_LAG_SCOUTS = 48 };

/* Takes up to RN_LAG_SCOUTS of the regulators, at even steps. Returns how many. */
size_t rn_lag_choose_scouts(const size_t *regulators, size_t count, size_t *scouts);
/* Needs a scout or more. */
int rn_lag_census_take(rn_job *job, const rn_lag_timing *timing, const size_t *scouts, size_t count,
                       rn_lag_census *census);

/* The share of the clear followers that are expected to be false. */
static inline double rn_lag_false_share(rn_lag_census census)
{
    return fmin(census.leading / census.following, 1);
}

#endif
