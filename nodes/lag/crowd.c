#include "nodes/lag/crowd.h"

#include "numerics/statistics.h"

enum { CROWD = 128, GENES_PER_MOVER = 10 };

#define BAR_SHARE 0.8

/* These were fitted to simulations with and without shared causes, to noise, and to yeast. Among
 * independent genes the Bayes factor is too modest, by this slope and this constant. */
#define CLEAN_SLOPE 1.35
#define CLEAN_BONUS 2.0
/* Each of these halves the evidence: a bar, for this regulator and as a rule; a share of genes that
 * lead their regulator. */
#define HALVING_BAR 0.35
#define HALVING_LEADERS 0.006
/* Without a crowd, evidence grows as a square root past this, so that no one clue overrules all. */
#define LARGE_EVIDENCE 8.0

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
    if (crowd->count == 0)
        return log_bayes_factor / sqrt(1 + fabs(log_bayes_factor) / LARGE_EVIDENCE);
    double leading = crowd->census.leading, true_share = 1 - rn_lag_false_share(crowd->census);
    double clean = CLEAN_SLOPE * (log_bayes_factor - bar) + CLEAN_BONUS * true_share;
    return clean / (1 + (bar + crowd->usual_bar) / (2 * HALVING_BAR) + leading / HALVING_LEADERS);
}

int rn_lag_crowd_gather(rn_job *job, const rn_lag_timing *timing, const size_t *regulators,
                        size_t count, rn_arena *arena, rn_lag_crowd *crowd)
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
    size_t scouts[RN_LAG_SCOUTS], scout_count = rn_lag_choose_scouts(regulators, count, scouts);
    for (size_t r = 0; r < scout_count; r++) {
        rn_lag_view_regulator(shapes, scouts[r], view);
        crowd->usual_bar += rn_lag_crowd_bar(crowd, timing, scouts[r], view) / (double)scout_count;
    }
    return rn_lag_census_take(job, timing, scouts, scout_count, &crowd->census);
}
