/* The quick way from plain decimal text to the nearest double, several times faster than strtod,
 * which stays the judge of everything else. */
#ifndef RN_FORMATS_DIGITS_H
#define RN_FORMATS_DIGITS_H

#include <endian.h>
#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "numerics/vectorize.h"

enum { RN_MOST_DIGITS = 19, RN_LARGEST_EXACT_POWER = 22, RN_DIGITS_SPARE_STARTS = 66 };

#define RN_DIGITS_ZEROS 0x3030303030303030

/* Finds where each of `count` cells starts, and where a next one would. False if the text has
 * another number of cells. Needs room for count + RN_DIGITS_SPARE_STARTS, and reads up to 64 bytes
 * past the text. */
bool rn_digits_find_cells(const char *text, size_t size, char separator, size_t count,
                          uint32_t *starts);
/* Parses the cells that are short plain numbers. Returns how many others there are; those are NaN.
 * Reads up to eight bytes on either side of the text. */
size_t rn_digits_parse_cells(const char *text, const uint32_t *starts, size_t count, char mark,
                             double *values);

RN_INLINE uint64_t rn_digits_load(const char *text)
{
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    return le64toh(word);
}

/* The top bit of each byte that is above 9, and perhaps of bytes after the first such. */
RN_INLINE uint64_t rn_digits_others(uint64_t word)
{
    return ((word + 0x7676767676767676) | word) & 0x8080808080808080;
}

/* The number that eight digits, one in each byte, spell: joined in pairs, fours and eights. */
RN_INLINE uint64_t rn_digits_value(uint64_t word)
{
    word = (word * 2561 >> 8) & 0x00FF00FF00FF00FF;
    word = (word * 6553601 >> 16) & 0x0000FFFF0000FFFF;
    return word * 42949672960001 >> 32;
}

/* Takes up to eight digits at once, and gives their number. Reads eight bytes. */
static inline unsigned rn_digits_eight(const char *text, uint64_t *value)
{
    uint64_t word = rn_digits_load(text) ^ RN_DIGITS_ZEROS;
    uint64_t others = rn_digits_others(word);
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    /* In two steps, since a shift by all 64 bits is undefined. */
    *value = rn_digits_value(word << (32 - 4 * count) << (32 - 4 * count));
    return count;
}

/* Appends a run of digits to `whole`, which wraps around if there are too many. */
static inline const char *rn_digits_append(const char *text, uint64_t *whole)
{
    static const uint64_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    unsigned count = 0;
    do {
        uint64_t value = 0;
        count = rn_digits_eight(text, &value);
        *whole = *whole * tens[count] + value;
        text += count;
    } while (count == 8);
    return text;
}

/* One operation on exact operands is rounded correctly (Clinger 1990). Past 53 bits it is done in
 * long double, whose second rounding can only go wrong exactly halfway between two doubles. */
static inline bool rn_digits_scale(uint64_t whole, ptrdiff_t exponent, double *value)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (exponent < -RN_LARGEST_EXACT_POWER || exponent > RN_LARGEST_EXACT_POWER)
        return false;
    double power = powers[exponent < 0 ? -exponent : exponent];
    if (whole >> DBL_MANT_DIG == 0) {
        double exact = (double)(int64_t)whole;
        *value = exponent < 0 ? exact / power : exact * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)whole / power : (long double)whole * power;
    *value = (double)wide;
    long double mirrored = 2 * wide - *value;
    return LDBL_MANT_DIG >= 64 && (wide == *value || (double)mirrored != mirrored);
}

/* Returns the end of the number, or NULL if it needs strtod. Reads up to eight bytes past it. */
static inline const char *rn_digits_parse(const char *text, char mark, double *value)
{
    bool negative = *text == '-';
    const char *first = text + negative;
    uint64_t whole = 0;
    const char *at = rn_digits_append(first, &whole);
    ptrdiff_t digits = at - first;
    ptrdiff_t exponent = 0;
    if (*at == mark) {
        const char *fraction = at + 1;
        digits -= digits == 1 && whole == 0 && *fraction >= '0' && *fraction <= '9';
        at = rn_digits_append(fraction, &whole);
        exponent = fraction - at;
        digits -= exponent;
    }
    if (digits == 0 || digits > RN_MOST_DIGITS)
        return NULL;
    if ((*at | ' ') == 'e') {
        const char *power_text = at + 1 + (at[1] == '-' || at[1] == '+');
        uint64_t power = 0;
        unsigned count = rn_digits_eight(power_text, &power);
        if (count == 0)
            return NULL;
        exponent += at[1] == '-' ? -(ptrdiff_t)power : (ptrdiff_t)power;
        at = power_text + count;
    }
    double size = 0;
    if (!rn_digits_scale(whole, exponent, &size))
        return NULL;
    static const double signs[] = {1, -1};
    *value = signs[negative] * size;
    return at;
}

#endif
