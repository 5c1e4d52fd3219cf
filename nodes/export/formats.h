/* A network in the formats of other programs. */
#ifndef RN_NODES_EXPORT_FORMATS_H
#define RN_NODES_EXPORT_FORMATS_H

#include "base/buffer.h"

typedef struct rn_export_edge {
    const char *regulator, *target;
    double probability;
    int sign;       /* 0 if unknown */
    bool undecided; /* the data cannot tell the direction */
} rn_export_edge;

typedef struct rn_export_network {
    const rn_export_edge *edges; /* best first */
    size_t count;
    size_t likely_count; /* the first so many are worth drawing */
} rn_export_network;

/* These three hold the likely edges. */
void rn_export_sif(const rn_export_network *network, rn_buffer *text);
void rn_export_graphml(const rn_export_network *network, rn_buffer *text);
void rn_export_dot(const rn_export_network *network, rn_buffer *text);
/* The whole ranking. */
void rn_export_beeline(const rn_export_network *network, rn_buffer *text);

#endif
