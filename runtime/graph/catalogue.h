/* What the build compiles in: every node folder and every graph file. Each list ends with NULL. */
#ifndef RN_RUNTIME_CATALOGUE_H
#define RN_RUNTIME_CATALOGUE_H

#include "runnel_node.h"

typedef struct rn_shipped_graph {
    const char *name; /* the path below graphs/, without .yaml */
    const char *text;
} rn_shipped_graph;

extern const rn_node_type *const rn_shipped_nodes[];
extern const rn_shipped_graph rn_shipped_graphs[];

#endif
