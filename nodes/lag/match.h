/* A regulator and a tile of targets, each made ready to be correlated at every lag. */
#ifndef RN_LAG_MATCH_H
#define RN_LAG_MATCH_H

#include "nodes/lag/shapes.h"

/* A regulator's curves, delayed by each lag. It is laid out as a gene's row, with the mean square
 * in place of the mark of presence. */
typedef struct rn_lag_view {
    rn_lag_row at;
} rn_lag_view;

/* A tile has the records of up to RN_LANES targets side by side. Before each record stands, for
 * each lag, 1 / the size of the stretch that is compared. */
static inline size_t rn_lag_tile_offset(const rn_lag_shapes *shapes, size_t series)
{
    return shapes->series[series].offset + (series + 1) * RN_LAGS;
}

static inline size_t rn_lag_tile_size(const rn_lag_shapes *shapes)
{
    return shapes->width + shapes->series_count * RN_LAGS;
}

static inline bool rn_lag_in_view(const rn_lag_view *record)
{
    return record[RN_LAG_PRESENT].at[0] > 0;
}

/* One pair in one series. */
typedef struct rn_lag_match {
    bool present;
    rn_lag_row product, energy;
} rn_lag_match;

/* One thread's room for a view, a tile, and a pair's match in each series. */
typedef struct rn_lag_desk {
    rn_lag_view *view;
    rn_lanes *tile;
    rn_lag_match *matches;
} rn_lag_desk;

/* Test the arena for failure. */
rn_lag_desk rn_lag_desk_new(const rn_lag_shapes *shapes, rn_arena *arena);
void rn_lag_view_regulator(const rn_lag_shapes *shapes, size_t gene, rn_lag_view *view);
void rn_lag_gather(const rn_lag_shapes *shapes, const size_t *genes, size_t count, rn_lanes *tile);
/* Fills the desk's matches, for its view and one lane of its tile. */
void rn_lag_match_lane(const rn_lag_shapes *shapes, const rn_lag_desk *desk, size_t lane);

#endif
