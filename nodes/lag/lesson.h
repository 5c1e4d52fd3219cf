/* The pairs that the model learns from, and what each says of one series given all the others. */
#ifndef RN_LAG_LESSON_H
#define RN_LAG_LESSON_H

#include "nodes/lag/sheets.h"

typedef struct rn_lag_lesson {
    rn_job *job;
    const rn_lag_timing *timing;
    const rn_lag_pair *pairs;
    size_t pair_count, tile_count;
    /* A regulator's pairs share its noise, so k of them weigh as sqrt(k). */
    rn_lanes *weights;
    struct rn_lag_lesson_tile *tiles; /* [tile][series] */
    rn_lag_sheet *log_beliefs;        /* for each tile, over the series that have been absorbed */
} rn_lag_lesson;

/* One series' parameters, to be tried. */
typedef struct rn_lag_trial {
    const rn_lag_response *response;
    const rn_lag_delays *delays;
} rn_lag_trial;

/* The pairs are sorted. No series has been absorbed yet. */
int rn_lag_lesson_begin(rn_job *job, const rn_lag_timing *timing, const rn_lag_pair *pairs,
                        size_t count, rn_arena *arena, rn_lag_lesson *lesson);
/* For each trial and pair, ratios[trial * tile_count + tile]: the likelihood ratio of the pair's
 * acting in the series, with its sign and canonical lag as the other series have them. */
int rn_lag_lesson_try(const rn_lag_lesson *lesson, size_t series, const rn_lag_trial *trials,
                      size_t count, rn_lanes *ratios);
/* Takes in the series from `first` to before `last` with their present clocks, in place of what
 * they said before. Returns the weighted log-likelihood in `merit`. */
int rn_lag_lesson_absorb(const rn_lag_lesson *lesson, size_t first, size_t last, double *merit);
/* Each pair's weighted log-likelihood from one trial's ratios; `each` may be NULL. Their sum. */
double rn_lag_lesson_merit(const rn_lag_lesson *lesson, const rn_lanes *ratios, double share,
                           rn_lanes *each);

#endif
