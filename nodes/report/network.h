/* What the network section's words and drawing share. */
#ifndef RN_REPORT_NETWORK_H
#define RN_REPORT_NETWORK_H

#include "nodes/report/report.h"

/* One of undecided direction stands for both of its directions, and has their summed probability.
 */
typedef struct rn_edge {
    const char *regulator, *target;
    double probability, sign;
    bool undecided;
} rn_edge;

/* The edges come most probable first. */
void rn_report_draw_network(rn_report *report, const rn_edge *edges, size_t count);

#endif
