/* Values that no measurement on a log scale can have, such as a typing slip or -9999 for a gap. */
#ifndef RN_KALMAN_ABSURD_H
#define RN_KALMAN_ABSURD_H

#include "base/memory.h"

/* The values themselves if none is absurd, or else a copy in which those are NaN. `dropped` gets
 * their number. NULL without memory. */
const double *rn_kalman_drop_absurd(const double *values, size_t count, rn_arena *arena,
                                    size_t *dropped);

#endif
