#include "base/cells.h"

#include <endian.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { DIGITS = 7, LOWEST_PLAIN_EXPONENT = -4 };

#define PAST_DIGITS 10000000 /* the first number with more digits */
#define ZEROS 0x3030303030303030

bool rn_cell_needs_guard(const char *text)
{
    /* A name that looks guarded already gets one more, so that reading can always take one off. */
    while (*text == '\'')
        text++;
    if (*text == '+' || *text == '-')
        return text[1] != '\0';
    return *text == '=' || *text == '@' || *text == '\t' || *text == '\r';
}

const char *rn_cell_unguard(const char *cell)
{
    return cell + (*cell == '\'' && rn_cell_needs_guard(cell));
}

void rn_cell_text(rn_buffer *buffer, const char *text)
{
    if (!text) {
        rn_buffer_text(buffer, "NA");
        return;
    }
    size_t plain = strcspn(text, "\"\t\r\n");
    bool quoted = text[plain] || (plain == 2 && !strcmp(text, "NA"));
    if (quoted)
        rn_buffer_text(buffer, "\"");
    if (rn_cell_needs_guard(text))
        rn_buffer_text(buffer, "'");
    if (!quoted) {
        rn_buffer_add(buffer, text, plain);
        return;
    }
    for (const char *quote = NULL; (quote = strchr(text, '"')); text = quote + 1) {
        rn_buffer_add(buffer, text, (size_t)(quote - text));
        rn_buffer_text(buffer, "\"\"");
    }
    rn_buffer_text(buffer, text);
    rn_buffer_text(buffer, "\"");
}

/* Digits are made eight at a time, as the bytes of a word, and stored whole: a number's text is
 * followed by scrap. Signs and sizes cannot be predicted, so the usual ones take no branch. */

static void put_word(char *text, uint64_t word)
{
    word = htole64(word);
    memcpy(text, &word, sizeof word);
}

/* The seven digits of a number below 10^7, the first in the lowest byte: split in fours, pairs and
 * ones, with products for the divisions. */
static uint64_t spread_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000F;
    return (tens | (pairs - 10 * tens) << 8) >> 8;
}

/* d.dddddd times 10^exponent, without an exponent or trailing zeros. */
static char *put_plain(char *text, uint32_t digits, int exponent)
{
    uint64_t word = spread_digits(digits);
    int kept = 8 - (__builtin_clzll(word) >> 3);
    int below_one = exponent >> 8; /* all ones, or 0 */
    int whole_digits = (exponent + 1) & ~below_one;
    int point = whole_digits - below_one;
    int fraction = point + 1 + (~exponent & below_one);
    put_word(text, (word & ~(uint64_t)(int64_t)below_one) | ZEROS);
    put_word(text + fraction, word >> 8 * whole_digits | ZEROS);
    text[point] = '.';
    return text + (kept > whole_digits ? fraction + kept - whole_digits : point);
}

static char *put_small(char *text, uint32_t digits, int exponent)
{
    text = mempcpy(put_plain(text, digits, 0), "e-", 2);
    int width = exponent <= -100 ? 3 : 2;
    put_word(text, spread_digits((uint32_t)-exponent) >> 8 * (DIGITS - width) | ZEROS);
    return text + width;
}

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double power_of_ten(int exponent)
{
    return exponent < (int)RN_COUNT(exact_powers) ? exact_powers[exponent] : exp10(exponent);
}

/* Rounds as printf does. NULL where one product cannot tell which way. */
static char *put_rounded(char *text, double size)
{
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    /* The binary exponent times log10(2), rounded down: right, or one too low. */
    int exponent = (((int)(bits >> 52) - 1023) * 78913) >> 18;
    exponent += size * power_of_ten(DIGITS - 1 - exponent) >= PAST_DIGITS;
    double power = power_of_ten(DIGITS - 1 - exponent), scaled = size * power;
    uint32_t digits = (uint32_t)(scaled + 0.5);
    if (fabs(scaled - digits) > 0.499999) {
        if (DIGITS - 1 - exponent >= (int)RN_COUNT(exact_powers))
            return NULL;
        digits = (uint32_t)scaled;
        double past_half = fma(size, power, -(digits + 0.5));
        digits += past_half > 0 || (past_half == 0 && digits % 2 == 1);
    }
    if (digits == PAST_DIGITS) {
        digits /= 10;
        exponent++;
    }
    return exponent >= LOWEST_PLAIN_EXPONENT ? put_plain(text, digits, exponent)
                                             : put_small(text, digits, exponent);
}

static bool is_whole(double size)
{
    return size < 1e15 && size == (double)(int64_t)size;
}

/* strfromd, unlike printf, is not slowed by the formats that other libraries register. */
static char *put_by_format(char *text, const char *format, double number)
{
    return text + strfromd(text, RN_CELL_NUMBER_ROOM - 1, format, number);
}

char *rn_cell_put_number(char *text, double number)
{
    double size = fabs(number);
    *text = '-';
    text += number < 0;
    char *end = size >= 1e-290 && size < PAST_DIGITS - 1 ? put_rounded(text, size) : NULL;
    if (end)
        return end;
    if (size == 0 || !isfinite(size))
        return stpcpy(text, size == 0 ? "0" : isnan(size) ? "NA" : "Inf");
    return put_by_format(text, is_whole(size) ? "%.0f" : "%.7g", size);
}

char *rn_cell_put_exact(char *text, double number)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    if (!isfinite(number) || is_whole(fabs(number)))
        return rn_cell_put_number(text, number);
    char *end = NULL;
    for (size_t i = 0; i < RN_COUNT(formats) && (!end || strtod(text, NULL) != number); i++)
        end = put_by_format(text, formats[i], number);
    return end;
}

void rn_cell_number(rn_buffer *buffer, double number)
{
    char text[RN_CELL_NUMBER_ROOM];
    rn_buffer_add(buffer, text, (size_t)(rn_cell_put_number(text, number) - text));
}

void rn_cell_exact(rn_buffer *buffer, double number)
{
    char text[RN_CELL_NUMBER_ROOM];
    rn_buffer_add(buffer, text, (size_t)(rn_cell_put_exact(text, number) - text));
}
