#include "nodes/report/layout.h"

#include "base/names.h"
#include "numerics/random.h"

#include <math.h>
#include <stdbool.h>

enum { MOST_CELLS = 2 * RN_LAYOUT_NODES + 24 };

/* A sweep tries as many moves as there are nodes times cells. Rough ones only shorten links. */
enum { ROUGH_SWEEPS = 12, CAREFUL_SWEEPS = 3 };
#define ROUGH_HEAT 1.0
#define CAREFUL_HEAT 0.3

/* Against a link one cell long, which costs about 1. */
#define CROSSING_COST 1.5
#define PIERCING_COST 6.0
/* For each row down, so that unconnected parts leave no wide gaps. */
#define ROW_COST 0.3

/* Positive if c is to the left of the line from a to b. */
static double side(rn_point a, rn_point b, rn_point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool cross(const rn_point *places, rn_link one, rn_link other)
{
    rn_point a = places[one.from], b = places[one.to], c = places[other.from], d = places[other.to];
    return side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;
}

static bool pierces(const rn_layout *layout, rn_link link, size_t node)
{
    if (node == link.from || node == link.to)
        return false;
    rn_point a = layout->places[link.from], b = layout->places[link.to], c = layout->places[node];
    double dx = fabs(b.x - a.x), dy = fabs(b.y - a.y);
    return fabs(a.x + b.x - 2 * c.x) <= dx + 1 && fabs(a.y + b.y - 2 * c.y) <= dy + 1 &&
           2 * fabs(side(a, b, c)) < dy * (layout->box.x + 8) + dx * (layout->box.y + 8);
}

typedef struct grid {
    rn_layout *layout;
    size_t cell_count;
    size_t nodes[MOST_CELLS]; /* RN_NONE in an empty cell */
    rn_point centres[MOST_CELLS];
    size_t cells[RN_LAYOUT_NODES];
    size_t degrees[RN_LAYOUT_NODES];
    uint8_t links[RN_LAYOUT_NODES][RN_LAYOUT_LINKS]; /* each node's own */
    rn_random random;
} grid;

/* The part of the whole cost that a node has a hand in is this and its tangles. */
static double stretch_of(const grid *g, size_t node)
{
    if (node == RN_NONE)
        return 0;
    const rn_layout *layout = g->layout;
    double cost = ROW_COST * layout->places[node].y / layout->step.y;
    for (size_t i = 0; i < g->degrees[node]; i++) {
        rn_link link = layout->links[g->links[node][i]];
        rn_point a = layout->places[link.from], b = layout->places[link.to];
        double dx = (b.x - a.x) / layout->step.x, dy = (b.y - a.y) / layout->step.y;
        cost += sqrt(dx * dx + dy * dy);
    }
    return cost;
}

/* Stops counting once past `enough`. */
static double tangles_of(const grid *g, size_t node, double enough)
{
    if (node == RN_NONE)
        return 0;
    const rn_layout *layout = g->layout;
    double cost = 0;
    for (size_t i = 0; i < g->degrees[node] && cost <= enough; i++) {
        rn_link link = layout->links[g->links[node][i]];
        for (size_t n = 0; n < layout->node_count; n++)
            cost += pierces(layout, link, n) ? PIERCING_COST : 0;
        for (size_t j = 0; j < layout->link_count && cost <= enough; j++)
            cost += cross(layout->places, link, layout->links[j]) ? CROSSING_COST : 0;
    }
    for (size_t i = 0; i < layout->link_count && cost <= enough; i++)
        cost += pierces(layout, layout->links[i], node) ? PIERCING_COST : 0;
    return cost;
}

static void put(grid *g, size_t node, size_t cell)
{
    g->nodes[cell] = node;
    if (node == RN_NONE)
        return;
    g->cells[node] = cell;
    g->layout->places[node] = g->centres[cell];
}

/* Few careful moves are accepted, so the nodes' tangles are kept until one is. */
static double known_tangles(const grid *g, size_t node, double *known)
{
    if (node != RN_NONE && isnan(known[node]))
        known[node] = tangles_of(g, node, INFINITY);
    return node == RN_NONE ? 0 : known[node];
}

static void anneal(grid *g, size_t moves, double heat, bool careful)
{
    double known[RN_LAYOUT_NODES];
    bool moved = true;
    for (size_t move = 0; move < moves; move++) {
        for (size_t n = 0; careful && moved && n < RN_LAYOUT_NODES; n++)
            known[n] = NAN;
        size_t node = move % g->layout->node_count, from = g->cells[node];
        size_t to = rn_random_below(&g->random, g->cell_count), other = g->nodes[to];
        double temperature = heat * (1 - (double)move / (double)moves);
        double allowed = stretch_of(g, node) + stretch_of(g, other) -
                         temperature * log(rn_random_uniform(&g->random));
        if (careful)
            allowed += known_tangles(g, node, known) + known_tangles(g, other, known);
        put(g, other, from);
        put(g, node, to);
        allowed -= stretch_of(g, node) + stretch_of(g, other);
        if (careful && allowed >= 0)
            allowed -= tangles_of(g, node, allowed);
        if (careful && allowed >= 0)
            allowed -= tangles_of(g, other, allowed);
        moved = allowed >= 0;
        if (!moved) {
            put(g, other, to);
            put(g, node, from);
        }
    }
}

void rn_report_lay_out(rn_layout *layout)
{
    size_t count = layout->node_count, rows = 3 * count / 2 / layout->columns + 2;
    grid g = {.layout = layout,
              .cell_count = rows * layout->columns,
              .random = rn_random_stream(0, "layout", 0)};
    for (size_t cell = 0; cell < g.cell_count; cell++) {
        size_t row = cell / layout->columns, column = cell % layout->columns;
        g.centres[cell] = (rn_point){((double)column + (row % 2 ? 0.5 : 0)) * layout->step.x,
                                     (double)row * layout->step.y};
        put(&g, cell < count ? cell : RN_NONE, cell);
    }
    for (size_t i = 0; i < layout->link_count; i++) {
        rn_link link = layout->links[i];
        g.links[link.from][g.degrees[link.from]++] = (uint8_t)i;
        g.links[link.to][g.degrees[link.to]++] = (uint8_t)i;
    }
    anneal(&g, ROUGH_SWEEPS * g.cell_count * count, ROUGH_HEAT, false);
    anneal(&g, CAREFUL_SWEEPS * g.cell_count * count, CAREFUL_HEAT, true);

    rn_point corner = {INFINITY, INFINITY};
    for (size_t n = 0; n < count; n++)
        corner =
            (rn_point){fmin(corner.x, layout->places[n].x), fmin(corner.y, layout->places[n].y)};
    layout->extent = (rn_point){0, 0};
    for (size_t n = 0; n < count; n++) {
        rn_point *place = &layout->places[n];
        *place = (rn_point){place->x - corner.x, place->y - corner.y};
        layout->extent =
            (rn_point){fmax(layout->extent.x, place->x), fmax(layout->extent.y, place->y)};
    }
}
