#include "nodes/kalman/results/findings.h"

#include <math.h>

#include "numerics/statistics.h"

#define SIGNIFICANT 0.05
#define INTERVAL 1.959964

static void find_timing(const rn_kalman_course *course, const rn_kalman_posterior *posterior,
                        size_t n, bool significant, rn_kalman_finding *finding)
{
    const double *activity = posterior->activity + finding->set;
    size_t peak = RN_NONE;
    for (size_t t = 0; t < course->time_count; t++)
        if (course->measured[t] &&
            (peak == RN_NONE || fabs(activity[t * n]) > fabs(activity[peak * n])))
            peak = t;
    size_t onset = peak;
    while (onset > 0 && activity[(onset - 1) * n] / activity[peak * n] >= 0.5)
        onset--;
    finding->peak = peak;
    bool clear = fabs(activity[peak * n]) > INTERVAL * posterior->sd[peak * n + finding->set];
    finding->onset = clear || (significant && activity[peak * n] != 0) ? onset : RN_NONE;
}

static void find_drivers(const rn_kalman_course *course, const rn_kalman_weights *weights,
                         double direction, rn_kalman_finding *finding)
{
    double pushes[RN_KALMAN_DRIVERS] = {0};
    for (size_t m = weights->start[finding->set]; m < weights->start[finding->set + 1]; m++) {
        const rn_kalman_link *link = &weights->links[m];
        finding->genes += link->listed != 0 && course->present[link->gene];
        double push = direction * link->weight *
                      course->values[finding->peak * course->gene_count + link->gene];
        size_t at = finding->driver_count;
        if (!(push > 0) || (at == RN_KALMAN_DRIVERS && push <= pushes[--at]))
            continue;
        finding->driver_count = at + 1;
        for (; at > 0 && pushes[at - 1] < push; at--) {
            pushes[at] = pushes[at - 1];
            finding->drivers[at] = finding->drivers[at - 1];
        }
        pushes[at] = push;
        finding->drivers[at] = link->gene;
    }
}

/* The squared activity that the intervals vouch for: a small set's is often large by chance. */
static double movement(const rn_kalman_course *course, const rn_kalman_posterior *posterior,
                       size_t n, size_t set)
{
    double sure = 0, all = 0;
    for (size_t c = set; c < course->time_count * n; c += n) {
        double margin = fmax(fabs(posterior->activity[c]) - posterior->sd[c], 0);
        sure += margin * margin;
        all += posterior->activity[c] * posterior->activity[c];
    }
    return sure + 1e-6 * all;
}

rn_kalman_finding *rn_kalman_findings(const rn_kalman_analysis *a, size_t series, rn_arena *arena)
{
    const rn_kalman_course *course = &a->courses[series];
    const rn_kalman_posterior *posterior = &a->fits[series].posterior;
    size_t n = a->weights.set_count;
    rn_kalman_finding *findings = RN_NEW(arena, rn_kalman_finding, n);
    double *merit = RN_NEW(arena, double, n);
    size_t *order = RN_NEW(arena, size_t, n);
    if (arena->failed)
        return NULL;
    for (size_t j = 0; j < n; j++) {
        double moved = movement(course, posterior, n, j);
        merit[j] = a->q[series * n + j] < SIGNIFICANT ? moved : -1 / moved;
    }
    rn_order_falling(merit, n, order);
    for (size_t rank = 0; rank < n; rank++) {
        rn_kalman_finding *finding = &findings[rank];
        finding->set = order[rank];
        find_timing(course, posterior, n, a->q[series * n + finding->set] < SIGNIFICANT, finding);
        double peak = posterior->activity[finding->peak * n + finding->set];
        find_drivers(course, &a->weights, copysign(1, peak), finding);
    }
    return findings;
}
