#include "nodes/kalman/live/zeros.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "nodes/kalman/rows.h"

bool rn_kalman_level_add(rn_kalman_level *level, double time, const double *values, size_t count)
{
    if (!RN_GROW(level->values, level->capacity, count))
        return false;
    size_t known = level->samples > 0 && level->time == time ? level->gene_count : 0;
    level->samples = known > 0 ? level->samples + 1 : 1;
    for (size_t g = 0; g < known; g++) {
        double *mean = &level->values[g];
        if (!isnan(values[g]))
            *mean = isnan(*mean) ? values[g] : *mean + (values[g] - *mean) / level->samples;
    }
    memcpy(level->values + known, values + known, (count - known) * sizeof *values);
    level->time = time;
    level->gene_count = count;
    return true;
}

void rn_kalman_level_subtract(const rn_kalman_level *level, const double *values, size_t count,
                              double *difference)
{
    rn_kalman_subtract(values, level->values, level->gene_count, difference);
    for (size_t g = level->gene_count; g < count; g++)
        difference[g] = NAN;
}

void rn_kalman_level_free(rn_kalman_level *level)
{
    free(level->values);
}

static size_t find_nearest(const rn_kalman_controls *controls, double time)
{
    size_t nearest = 0;
    for (size_t i = 1; i < rn_min(controls->added, RN_KALMAN_CONTROL_TIMES); i++)
        if (fabs(controls->levels[i].time - time) < fabs(controls->levels[nearest].time - time))
            nearest = i;
    return nearest;
}

bool rn_kalman_controls_add(rn_kalman_controls *controls, double time, const double *values,
                            size_t count)
{
    size_t place = find_nearest(controls, time);
    bool known = controls->added > 0 && controls->levels[place].time == time;
    place = known ? place : controls->added % RN_KALMAN_CONTROL_TIMES;
    if (!rn_kalman_level_add(&controls->levels[place], time, values, count))
        return false;
    controls->added += !known;
    return true;
}

const rn_kalman_level *rn_kalman_nearest_control(const rn_kalman_controls *controls, double time)
{
    return controls->added > 0 ? &controls->levels[find_nearest(controls, time)] : NULL;
}

void rn_kalman_controls_free(rn_kalman_controls *controls)
{
    for (size_t i = 0; i < RN_KALMAN_CONTROL_TIMES; i++)
        rn_kalman_level_free(&controls->levels[i]);
}
