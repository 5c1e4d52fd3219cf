/* Three states for each value of a study: 0 low, 1 middle, 2 high. NaN stays. */
#ifndef RN_DISCRETIZER_STATES_H
#define RN_DISCRETIZER_STATES_H

#include "study/series.h"

typedef enum rn_discretizer_rule {
    /* Each gene's values, over all series, fill three bins equally. Static samples go apart. */
    RN_DISCRETIZER_THIRDS,
    /* Repressed, unchanged or induced against the series' zero. */
    RN_DISCRETIZER_CHANGE,
    /* For the node alone, which then passes the numbers on. */
    RN_DISCRETIZER_NONE,
} rn_discretizer_rule;

/* states[s] has room for the values of series s. A change counts from `threshold` on; NaN takes
 * half the root mean square of the gene's changes. Categories stay as they are. */
int rn_discretizer_states(rn_job *job, const rn_study *study, rn_discretizer_rule rule,
                          double threshold, double *const *states);

#endif
