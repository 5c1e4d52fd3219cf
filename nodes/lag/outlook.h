/* Whether the input so far will give a model. Curves come long after their samples, so the samples
 * are counted as they pass. Starts as {0}. */
#ifndef RN_LAG_OUTLOOK_H
#define RN_LAG_OUTLOOK_H

#include "base/names.h"
#include "runnel_node.h"

typedef struct rn_lag_outlook {
    rn_names series;
    struct rn_lag_times *times; /* for each series */
    size_t capacity, most_times;
    bool baseline; /* may add a time to every series */
} rn_lag_outlook;

/* Takes a "sample" or "curves" frame, and passes over others. */
int rn_lag_outlook_add(rn_lag_outlook *outlook, const rn_frame *frame);
bool rn_lag_outlook_is_good(const rn_lag_outlook *outlook);
void rn_lag_outlook_free(rn_lag_outlook *outlook);

#endif
