#include "nodes/report/layout.h"

#include "base/names.h"
#include "numerics/random.h"

#include <math.h>
#include <stdbool.h>

enum { MOST_CELLS = 2 * RN_LAYOUT_NODES + 24, ROUGH_MOVES = 1500, CAREFUL_MOVES = 200 };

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

static bool cross(rn_point a, rn_point b, rn_point c, rn_point d)
{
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

/* The part of the whole cost that a node has a hand in. */
static double cost_of(const rn_layout *layout, size_t node, bool careful)
{
    if (node == RN_NONE)
        return 0;
    double cost = ROW_COST * layout->places[node].y / layout->step.y;
    for (size_t i = 0; i < layout->link_count; i++) {
        rn_link link = layout->links[i];
        if (link.from != node && link.to != node) {
            cost += careful && pierces(layout, link, node) ? PIERCING_COST : 0;
            continue;
        }
        rn_point a = layout->places[link.from], b = layout->places[link.to];
        double dx = (b.x - a.x) / layout->step.x, dy = (b.y - a.y) / layout->step.y;
        cost += sqrt(dx * dx + dy * dy);
        for (size_t n = 0; careful && n < layout->node_count; n++)
            cost += pierces(layout, link, n) ? PIERCING_COST : 0;
        for (size_t j = 0; careful && j < layout->link_count; j++) {
            rn_link other = layout->links[j];
            if (cross(a, b, layout->places[other.from], layout->places[other.to]))
                cost += CROSSING_COST;
        }
    }
    return cost;
}

typedef struct grid {
    rn_layout *layout;
    size_t cell_count;
    size_t nodes[MOST_CELLS]; /* RN_NONE in an empty cell */
    size_t cells[RN_LAYOUT_NODES];
    rn_random random;
} grid;

static void put(grid *g, size_t node, size_t cell)
{
    size_t row = cell / g->layout->columns, column = cell % g->layout->columns;
    g->nodes[cell] = node;
    if (node == RN_NONE)
        return;
    g->cells[node] = cell;
    g->layout->places[node] = (rn_point){((double)column + (row % 2 ? 0.5 : 0)) * g->layout->step.x,
                                         (double)row * g->layout->step.y};
}

static void anneal(grid *g, size_t moves, double heat, bool careful)
{
    for (size_t move = 0; move < moves; move++) {
        size_t node = move % g->layout->node_count, from = g->cells[node];
        size_t to = rn_random_below(&g->random, g->cell_count), other = g->nodes[to];
        double temperature = heat * (1 - (double)move / (double)moves);
        double allowed = cost_of(g->layout, node, careful) + cost_of(g->layout, other, careful) -
                         temperature * log(rn_random_uniform(&g->random));
        put(g, other, from);
        put(g, node, to);
        if (cost_of(g->layout, node, careful) + cost_of(g->layout, other, careful) > allowed) {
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
    for (size_t cell = 0; cell < g.cell_count; cell++)
        put(&g, cell < count ? cell : RN_NONE, cell);
    anneal(&g, ROUGH_MOVES * count, 1, false);
    anneal(&g, CAREFUL_MOVES * count, 0.3, true);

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
