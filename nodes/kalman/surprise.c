#include "nodes/kalman/surprise.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FLAG_AT 2.0
#define MEMORY 0.8

rn_kalman_watch rn_kalman_watch_new(const rn_kalman_weights *weights, rn_arena *arena)
{
    return (rn_kalman_watch){.weights = weights,
                             .trusted.values = RN_NEW(arena, double, weights->gene_count),
                             .suspect.values = RN_NEW(arena, double, weights->gene_count),
                             .change = RN_NEW(arena, double, weights->gene_count),
                             .levels = RN_NEW(arena, double, weights->set_count),
                             .sizes = RN_NEW(arena, double, weights->set_count)};
}

rn_kalman_verdict rn_kalman_judge(rn_kalman_watch *watch, double time, const double *values)
{
    (void)watch;
    (void)time;
    (void)values;
    return (rn_kalman_verdict){NAN, false};
}
