#include "study/units.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

/* The first spelling is the name. "hpi", "dpf" and their like count from infection, fertilisation
 * or treatment. */
static const struct {
    double seconds;
    const char *spellings[12];
} units[] = {
    [RN_UNIT_SECOND] = {1, {"s", "sec", "secs", "second", "seconds"}},
    [RN_UNIT_MINUTE] = {60, {"min", "m", "mn", "mins", "minute", "minutes", "minuten", "'"}},
    [RN_UNIT_HOUR] = {3600, {"h", "hr", "hrs", "hour", "hours", "hpi", "hpf", "hpt", "hpa"}},
    [RN_UNIT_DAY] = {86400, {"d", "day", "days", "dpi", "dpf", "dpt", "dpa", "dpc"}},
    [RN_UNIT_WEEK] = {604800, {"wk", "w", "wks", "week", "weeks", "wpi", "wpc"}},
    [RN_UNIT_MONTH] = {2629800, {"mo", "mos", "mth", "month", "months"}},
    [RN_UNIT_YEAR] = {31557600, {"y", "yr", "yrs", "year", "years"}},
};

const char *rn_unit_name(rn_unit unit)
{
    return units[unit].spellings[0];
}

rn_unit rn_unit_parse(const char *word, size_t length)
{
    for (size_t unit = 0; unit < RN_COUNT(units); unit++)
        for (const char *const *spelling = units[unit].spellings; *spelling; spelling++)
            if (length > 0 && **spelling == tolower((unsigned char)*word) &&
                strlen(*spelling) == length && strncasecmp(*spelling, word, length) == 0)
                return (rn_unit)unit;
    return RN_UNIT_NONE;
}

double rn_unit_convert(double time, rn_unit from, rn_unit to)
{
    if (from == to || from == RN_UNIT_NONE || to == RN_UNIT_NONE)
        return time;
    char digits[32];
    snprintf(digits, sizeof digits, "%.12g", time * units[from].seconds / units[to].seconds);
    return strtod(digits, NULL);
}
