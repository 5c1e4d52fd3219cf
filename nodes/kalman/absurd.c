#include "nodes/kalman/absurd.h"

#include "numerics/vectorize.h"

/* In log units. The strongest responses and the highest levels stay far below it. */
#define LOWEST_LIMIT 48.0

RN_VECTORIZED static size_t count_beyond(const double *values, size_t count, double limit)
{
    size_t beyond = 0;
#pragma omp simd reduction(+ : beyond)
    for (size_t i = 0; i < count; i++)
        beyond += fabs(values[i]) > limit;
    return beyond;
}

/* Data in larger units has values all the way up to its largest. So the limit doubles until those
 * beyond it are a minority, with no value in the octave below them. */
static double find_limit(const double *values, size_t count)
{
    size_t measured = count_beyond(values, count, -1);
    size_t beyond_half = count_beyond(values, count, LOWEST_LIMIT / 2);
    double limit = LOWEST_LIMIT;
    while (isfinite(limit)) {
        size_t beyond = count_beyond(values, count, limit);
        if (beyond == beyond_half && 2 * beyond < measured)
            break;
        beyond_half = beyond;
        limit *= 2;
    }
    return limit;
}

const double *rn_kalman_drop_absurd(const double *values, size_t count, rn_arena *arena,
                                    size_t *dropped)
{
    *dropped = 0;
    if (count_beyond(values, count, LOWEST_LIMIT) == 0)
        return values;
    double limit = find_limit(values, count);
    double *kept = RN_COPY(arena, double, values, count);
    for (size_t i = 0; kept && i < count; i++) {
        if (fabs(kept[i]) > limit) {
            kept[i] = NAN;
            ++*dropped;
        }
    }
    return kept;
}
