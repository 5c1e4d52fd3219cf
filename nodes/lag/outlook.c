#include "nodes/lag/outlook.h"

#include <stdlib.h>

#include "nodes/lag/shapes.h"

typedef struct rn_lag_times {
    double distinct[RN_LAG_FEWEST_TIMES];
    size_t count;
} rn_lag_times;

static int add_time(rn_lag_outlook *outlook, const char *series, double time)
{
    size_t place = RN_NAME_ITEM(&outlook->series, series, outlook->times, outlook->capacity);
    if (place == RN_NONE)
        return RN_ERROR_MEMORY;
    rn_lag_times *times = &outlook->times[place];
    for (size_t t = 0; t < times->count; t++)
        if (times->distinct[t] == time)
            return RN_OK;
    times->distinct[times->count++] = time;
    outlook->most_times = rn_max(outlook->most_times, times->count);
    return RN_OK;
}

int rn_lag_outlook_add(rn_lag_outlook *outlook, const rn_frame *frame)
{
    if (rn_lag_outlook_is_good(outlook))
        return RN_OK;
    if (rn_frame_is(frame, "curves"))
        outlook->most_times =
            rn_max(outlook->most_times, rn_value_count(rn_frame_get(frame, "times")));
    if (!rn_frame_is(frame, "sample"))
        return RN_OK;
    outlook->baseline |= rn_frame_flag(frame, "baseline");
    const char *series = rn_frame_text(frame, "series");
    double time = rn_frame_number(frame, "time");
    return series && isfinite(time) ? add_time(outlook, series, time) : RN_OK;
}

bool rn_lag_outlook_is_good(const rn_lag_outlook *outlook)
{
    return outlook->most_times + outlook->baseline >= RN_LAG_FEWEST_TIMES;
}

void rn_lag_outlook_free(rn_lag_outlook *outlook)
{
    rn_names_free(&outlook->series);
    free(outlook->times);
    *outlook = (rn_lag_outlook){0};
}
