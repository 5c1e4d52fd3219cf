#include "base/cells.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { DIGITS = 7, LONGEST_NUMBER = 32 };

bool rn_cell_needs_guard(const char *text)
{
    /* A name that looks guarded already gets one more, so that reading can always take one off. */
    while (*text == '\'')
        text++;
    bool lone_sign = (*text == '+' || *text == '-') && !text[1];
    return *text && !lone_sign && strchr("=+-@\t\r", *text);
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
    bool quoted = strpbrk(text, "\"\t\r\n") || !strcmp(text, "NA");
    if (quoted)
        rn_buffer_text(buffer, "\"");
    if (rn_cell_needs_guard(text))
        rn_buffer_text(buffer, "'");
    for (const char *quote = NULL; quoted && (quote = strchr(text, '"')); text = quote + 1) {
        rn_buffer_add(buffer, text, (size_t)(quote - text));
        rn_buffer_text(buffer, "\"\"");
    }
    rn_buffer_text(buffer, text);
    if (quoted)
        rn_buffer_text(buffer, "\"");
}

/* Numbers are written backward from the end of their text. Each of these returns the new start. */

static char *put_whole(char *start, uint64_t number)
{
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    return start;
}

/* digits / 10^decimals, without trailing zeros. */
static char *put_decimal(char *start, uint32_t digits, int decimals)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    if (decimals > 0) {
        for (; decimals > 0; decimals--, digits /= 10)
            *--start = (char)('0' + digits % 10);
        *--start = '.';
    }
    return put_whole(start, digits);
}

static double power_of_ten(int exponent)
{
    static const double small[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    return exponent < (int)RN_COUNT(small) ? small[exponent] : exp10(exponent);
}

/* NULL where printf must decide: at extreme sizes, and too near a tie to trust one product. */
static char *put_rounded(char *start, double size)
{
    if (size < 1e-290 || size >= 1e6)
        return NULL;
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    /* The binary exponent times log10(2), rounded down: right, or one too low. */
    int exponent = (((int)(bits >> 52) - 1023) * 78913) >> 18;
    double scaled = size * power_of_ten(DIGITS - 1 - exponent);
    if (scaled >= 1e7) {
        scaled /= 10;
        exponent++;
    }
    uint32_t digits = (uint32_t)scaled;
    double rest = scaled - digits;
    if (fabs(rest - 0.5) < 1e-6)
        return NULL;
    digits += rest > 0.5;
    if (digits == 10000000) {
        digits /= 10;
        exponent++;
    }
    if (exponent >= -4)
        return put_decimal(start, digits, DIGITS - 1 - exponent);
    start = put_whole(start, (uint64_t)-exponent);
    if (exponent > -10)
        *--start = '0';
    *--start = '-';
    *--start = 'e';
    return put_decimal(start, digits, DIGITS - 1);
}

static bool is_whole(double size)
{
    return size < 1e15 && size == (double)(int64_t)size;
}

void rn_cell_number(rn_buffer *buffer, double number)
{
    if (!isfinite(number)) {
        rn_buffer_text(buffer, isnan(number) ? "NA" : number > 0 ? "Inf" : "-Inf");
        return;
    }
    char text[LONGEST_NUMBER];
    char *end = text + sizeof text;
    double size = fabs(number);
    char *start = is_whole(size) ? put_whole(end, (uint64_t)size) : put_rounded(end, size);
    if (!start) {
        rn_buffer_format(buffer, "%.*g", DIGITS, number);
        return;
    }
    if (number < 0)
        *--start = '-';
    rn_buffer_add(buffer, start, (size_t)(end - start));
}

void rn_cell_exact(rn_buffer *buffer, double number)
{
    if (!isfinite(number) || is_whole(fabs(number))) {
        rn_cell_number(buffer, number);
        return;
    }
    char text[LONGEST_NUMBER];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    rn_buffer_text(buffer, text);
}
