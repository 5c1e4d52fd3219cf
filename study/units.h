/* Units of time. */
#ifndef RN_STUDY_UNITS_H
#define RN_STUDY_UNITS_H

#include <stddef.h>

/* From the smallest to the largest. */
typedef enum rn_unit {
    RN_UNIT_NONE,
    RN_UNIT_SECOND,
    RN_UNIT_MINUTE,
    RN_UNIT_HOUR,
    RN_UNIT_DAY,
    RN_UNIT_WEEK,
    RN_UNIT_MONTH,
    RN_UNIT_YEAR,
} rn_unit;

/* "s", "min", "h", "d", "wk", "mo" or "y"; NULL for none. */
const char *rn_unit_name(rn_unit unit);
/* The unit that the whole word spells, in any case: "m", "Mins", "hr", "hpi", "DAYS". */
rn_unit rn_unit_parse(const char *word, size_t length);
/* Rounded to 12 digits, so that 0.1 h is exactly 6 min. Unchanged if either unit is none. */
double rn_unit_convert(double time, rn_unit from, rn_unit to);

#endif
