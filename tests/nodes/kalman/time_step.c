/* Prints the microseconds that one step of the online filter takes, from an array of values to the
 * activities and their sd. tools/bench/online_step.c times the whole answer to a frame.
 *
 *     time_step GENES PROCESSES PERCENT_MISSING
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "nodes/kalman/live/tracker.h"

enum { SET_SIZE = 45, DISTINCT = 16, STEPS = 5000 };

static bool make_lens(size_t genes, size_t processes, rn_arena *arena, rn_kalman_lens *lens)
{
    rn_kalman_weights weights = {.set_count = processes,
                                 .gene_count = genes,
                                 .count = processes * SET_SIZE,
                                 .links = RN_NEW(arena, rn_kalman_link, processes * SET_SIZE)};
    for (size_t m = 0; weights.links && m < weights.count; m++)
        weights.links[m] =
            (rn_kalman_link){m / SET_SIZE, (size_t)(drand48() * (double)genes), 1, 1};
    return !rn_kalman_weights_index(&weights, arena) &&
           !rn_kalman_lens_new(NULL, &weights, false, arena, lens);
}

/* NaN if a step fails. */
static double time_steps(const rn_kalman_lens *lens, double missing, rn_arena *arena)
{
    size_t genes = lens->weights.gene_count;
    double *values = RN_NEW(arena, double, DISTINCT *genes);
    double *activity = RN_NEW(arena, double, lens->basis.count);
    double *sd = RN_NEW(arena, double, lens->basis.count);
    rn_kalman_moment moments[] = {rn_kalman_moment_new(lens, arena),
                                  rn_kalman_moment_new(lens, arena)};
    if (arena->failed)
        return NAN;
    for (size_t i = 0; i < DISTINCT * genes; i++)
        values[i] = drand48() < missing ? NAN : drand48() - 0.5;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (size_t step = 0; step < STEPS; step++) {
        rn_kalman_moment *before = &moments[step % 2], *after = &moments[1 - step % 2];
        bool moved;
        if (rn_kalman_track(lens, before, values + step % DISTINCT * genes, after, &moved) ||
            !moved)
            return NAN;
        rn_kalman_moment_read(lens, after, activity, sd);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (difftime(end.tv_sec, start.tv_sec) * 1e6 +
            (double)(end.tv_nsec - start.tv_nsec) / 1e3) /
           STEPS;
}

int main(int count, char **arguments)
{
    if (count != 4)
        return 2;
    size_t genes = strtoul(arguments[1], NULL, 10), processes = strtoul(arguments[2], NULL, 10);
    rn_arena arena = {0};
    rn_kalman_lens lens;
    double microseconds = make_lens(genes, processes, &arena, &lens)
                              ? time_steps(&lens, strtod(arguments[3], NULL) / 100, &arena)
                              : NAN;
    rn_arena_free(&arena);
    printf("%g\n", microseconds);
    return isnan(microseconds) ? 1 : 0;
}
