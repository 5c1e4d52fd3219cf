/* Plain decimal numbers, many at once. rn_number_parse takes every other spelling. */
#ifndef RN_FORMATS_DIGITS_H
#define RN_FORMATS_DIGITS_H

#include <stddef.h>
#include <stdint.h>

enum { RN_LONGEST_PLAIN = 24 };

/* Gives the nearest double for cells such as 12, -0.5 and 1.25e-07, and NaN for the others. Returns
 * how many others there are. Cell i ends a byte before starts[i + 1]. Reads RN_LONGEST_PLAIN bytes
 * before the end of each. */
size_t rn_digits_parse(const char *text, const uint32_t *starts, size_t count, char mark,
                       double *values);
/* The same for one cell, which ends in a NUL and needs no room before it. */
double rn_digits_parse_text(const char *cell, char mark);

#endif
