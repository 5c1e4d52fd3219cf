/* Scales one sample as it arrives, at a cost that does not grow with the history. */
#ifndef RN_SCALING_ONLINE_H
#define RN_SCALING_ONLINE_H

#include "nodes/scaling/transform.h"

/* Starts as {0}. */
typedef struct rn_online {
    const rn_gene_list *sent_list;
    const char *unit;      /* the smallest so far */
    rn_evidence *evidence; /* for each series */
    rn_evidence linear;
    double *inverses; /* as in a reference, but for each gene number; 0 for most */
    size_t evidence_capacity, inverse_capacity;
} rn_online;

/* A "sample" frame of logs, or NULL without memory. */
rn_frame *rn_scaling_online(rn_online *online, const rn_scaling_options *options,
                            rn_raw_sample *sample);
/* Depth is measured against the first library, and then against the reference of the last work, so
 * that online and revised levels agree. Its places are gene numbers. False without memory. */
bool rn_scaling_adopt_reference(rn_online *online, const rn_reference *reference);
void rn_scaling_free_online(rn_online *online);

#endif
