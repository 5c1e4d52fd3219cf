#include "nodes/lag/crowd.h"

#include "numerics/statistics.h"

enum { CROWD = 128, GENES_PER_MOVER = 10 };

#define BAR_SHARE 0.8
/* A bar this high, for this regulator and as a rule, halves the evidence. */
#define HALVING_BAR 1.0

double rn_lag_crowd_bar(const rn_lag_crowd *crowd, const rn_lag_timing *timing, size_t regulator,
                        const rn_lag_view *view)
{
    /* Places that a small study leaves empty count as genes that say nothing. */
    double reached[CROWD] = {0};
    for (size_t first = 0; first < crowd->count; first += RN_LANES) {
        rn_lanes evidence;
        rn_lag_weigh(timing, view,
                     crowd->tiles + first / RN_LANES * rn_lag_tile_size(timing->shapes), &evidence,
                     NULL);
        for (size_t i = first; i < rn_min(first + RN_LANES, crowd->count); i++)
            reached[i] = crowd->genes[i] == regulator ? 0 : evidence.at[i - first];
    }
    return fmax(rn_quantile(reached, CROWD, BAR_SHARE), 0);
}

double rn_lag_crowd_discount(const rn_lag_crowd *crowd, double bar, double log_bayes_factor)
{
    return (log_bayes_factor - bar) / (1 + (bar + crowd->usual_bar) / (2 * HALVING_BAR));
}

int rn_lag_crowd_gather(const rn_lag_timing *timing, const rn_lag_pair *learned, size_t count,
                        rn_arena *arena, rn_lag_crowd *crowd)
{
    const rn_lag_shapes *shapes = timing->shapes;
    *crowd = (rn_lag_crowd){
        .count = rn_min(CROWD, shapes->gene_count),
        .genes = rn_lag_order_by_movement(shapes, arena),
        .tiles = RN_NEW(arena, rn_lanes, (CROWD / RN_LANES * rn_lag_tile_size(shapes))),
    };
    rn_lag_view *view = RN_NEW(arena, rn_lag_view, shapes->width);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    size_t movers = rn_max(crowd->count, shapes->gene_count / GENES_PER_MOVER);
    for (size_t i = 0; i < crowd->count; i++)
        crowd->genes[i] = crowd->genes[i * movers / crowd->count];
    for (size_t first = 0; first < crowd->count; first += RN_LANES)
        rn_lag_gather(shapes, crowd->genes + first, rn_min(RN_LANES, crowd->count - first),
                      crowd->tiles + first / RN_LANES * rn_lag_tile_size(shapes));
    double regulators = 0;
    for (size_t p = 0; p < count; p++) {
        if (p > 0 && learned[p].regulator == learned[p - 1].regulator)
            continue;
        rn_lag_view_regulator(shapes, learned[p].regulator, view);
        double bar = rn_lag_crowd_bar(crowd, timing, learned[p].regulator, view);
        crowd->usual_bar += (bar - crowd->usual_bar) / ++regulators;
    }
    return RN_OK;
}
