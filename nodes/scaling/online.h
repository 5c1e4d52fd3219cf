/* Scales one sample as it arrives, at a cost that does not grow with the history. */
#ifndef RN_SCALING_ONLINE_H
#define RN_SCALING_ONLINE_H

#include "nodes/scaling/store.h"

/* Starts as {0}. */
typedef struct rn_online {
    const rn_gene_list *sent_list;
    /* Depth is measured against the first sample that needed it. */
    const rn_gene_list *first_list;
    size_t first_arrival;
    double first_depth; /* as the last work found it, so that online and revised levels agree */
    rn_evidence linear;
} rn_online;

/* A "sample" frame of logs, or NULL without memory. */
rn_frame *rn_scaling_online(rn_online *online, rn_store *store, const rn_scaling_options *options,
                            const rn_raw_sample *sample);

#endif
