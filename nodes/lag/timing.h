/* The model of the curves (MDTC; Shi, Mitchell and Bar-Joseph 2007).
 *
 * A pair has a sign and a canonical lag of d steps. In each series it acts with the probability
 * `share`, and then with a lag near rate * d. Rates and lags are shares of the grid's reach. */
#ifndef RN_LAG_TIMING_H
#define RN_LAG_TIMING_H

#include "nodes/lag/match.h"

enum { RN_SIGNS = 2 }; /* as an index, 0 activates and 1 represses */

/* Most canonical lags are under this many steps, and the rest of the grid is headroom. */
#define RN_LAG_USUAL_STEPS 14.0
#define RN_LAG_USUAL_RATE (0.4 / RN_LAG_USUAL_STEPS)

/* The probability of each lag, given each canonical lag. */
typedef struct rn_lag_delays {
    rn_lag_row cells[RN_LAGS]; /* [lag][canonical] */
    /* Each band of columns is 0 outside the rows from `first` to before `last`. */
    size_t first[RN_LAG_BANDS], last[RN_LAG_BANDS];
    rn_lag_row beyond; /* of a lag past the grid, where the curves can say nothing */
} rn_lag_delays;

/* The log likelihood ratio of acting at a lag: offset + sign slope product - penalty energy. */
typedef struct rn_lag_response {
    float offset, slope, penalty;
    /* Smooth curves often match by chance, which makes the slope gentle. Which lag matches best is
     * surer than that: see rn_lag_focus. This is the degrees of freedom over the slope, or 0. */
    float focus;
} rn_lag_response;

typedef struct rn_lag_clock {
    double rate, low, high; /* the last two bound a 95% interval */
    double share;
    /* How closely a target follows. As published, the curve's degrees of freedom over the noise
     * variance; otherwise the concentration of a von Mises-Fisher distribution. */
    double sharpness;
    /* 1 / the variance of unrelated genes' correlations. It is one for all lags: its own at each
     * would favour the longer overlaps, and so shorten every lag. */
    double null_freedom;
    rn_lag_delays delays;
    rn_lag_response response;
} rn_lag_clock;

typedef struct rn_lag_timing {
    const rn_lag_shapes *shapes;
    rn_lag_clock *clocks;       /* for each series */
    double jitter;              /* the standard deviation of a lag, in points of its grid */
    double spread;              /* a further one, as a share of the lag */
    rn_lag_row prior[RN_SIGNS]; /* of the sign and the canonical lag */
} rn_lag_timing;

typedef struct rn_lag_pair {
    size_t regulator, target;
    int sign; /* 0 if unknown */
} rn_lag_pair;

/* The model before it has seen any pair's curves. `activating` is the prior of that sign. */
int rn_lag_timing_start(rn_job *job, const rn_lag_shapes *shapes, double activating, uint64_t seed,
                        rn_arena *arena, rn_lag_timing *timing);
/* Brings each clock's delays and response up to date. */
void rn_lag_timing_refresh(rn_lag_timing *timing);
void rn_lag_delays_at(const rn_lag_timing *timing, double rate, rn_lag_delays *delays);
rn_lag_response rn_lag_response_at(const rn_lag_timing *timing, size_t series, double sharpness);
double rn_lag_usual_sharpness(const rn_lag_timing *timing, size_t series);
/* Fills the desk's matches for pair p. Take the pairs in turn, from a multiple of RN_LANES. */
void rn_lag_match_pair(const rn_lag_shapes *shapes, const rn_lag_pair *pairs, size_t count,
                       size_t p, const rn_lag_desk *desk);
/* For qsort: by regulator, then target. */
int rn_lag_compare_pairs(const void *a, const void *b);

#endif
