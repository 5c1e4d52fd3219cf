/* Places a small network's nodes on a staggered grid, so that their boxes never overlap. */
#ifndef RN_REPORT_LAYOUT_H
#define RN_REPORT_LAYOUT_H

#include <stddef.h>

enum { RN_LAYOUT_NODES = 40, RN_LAYOUT_LINKS = 50 };

typedef struct rn_point {
    double x, y;
} rn_point;

typedef struct rn_link {
    size_t from, to;
} rn_link;

typedef struct rn_layout {
    size_t node_count, link_count;
    rn_link links[RN_LAYOUT_LINKS];
    rn_point box;  /* the width and height of a node */
    rn_point step; /* from one cell to the next */
    size_t columns;

    rn_point places[RN_LAYOUT_NODES]; /* the nodes' centres, from 0 to `extent` */
    rn_point extent;
} rn_layout;

/* Seeks short links that pass through no box and seldom cross. Columns are from 3 to 12,
 * and no link joins a node to itself. */
void rn_report_lay_out(rn_layout *layout);

#endif
