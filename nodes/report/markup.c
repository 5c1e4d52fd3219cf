#include "nodes/report/markup.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static void put_text(rn_buffer *out, bool terminal, const char *text)
{
    size_t start = out->size;
    (terminal ? rn_buffer_utf8 : rn_buffer_markup)(out, text ? text : "NA");
    /* A terminal would obey control characters. */
    for (size_t i = start; terminal && i < out->size; i++)
        if (iscntrl((unsigned char)out->bytes[i]))
            out->bytes[i] = ' ';
}

static void put_count(rn_buffer *out, size_t count)
{
    if (count < 1000) {
        rn_buffer_format(out, "%zu", count);
        return;
    }
    put_count(out, count / 1000);
    rn_buffer_format(out, ",%03zu", count % 1000);
}

/* Plots are mostly coordinates, and printing doubles would be most of a report's time. */
static void put_coordinate(rn_buffer *out, double place)
{
    const double far = 1e5;
    long tenths = lround(fmin(fmax(place, -far), far) * 10);
    char digits[16];
    char *end = digits + sizeof digits, *first = end;
    long rest = tenths < 0 ? -tenths : tenths;
    if (rest % 10) {
        *--first = (char)('0' + rest % 10);
        *--first = '.';
    }
    do {
        rest /= 10;
        *--first = (char)('0' + rest % 10);
    } while (rest >= 10);
    if (tenths < 0)
        *--first = '-';
    rn_buffer_add(out, first, (size_t)(end - first));
}

static void put_number(rn_buffer *out, double number, char style, int digits)
{
    if (isnan(number))
        rn_buffer_text(out, "NA");
    else if (number == 0 && style == 'g')
        rn_buffer_text(out, "0");
    else if (style == 'f')
        rn_buffer_format(out, "%.*f", digits, number);
    else if (fabs(number) >= 999.5 && fabs(number) < 1e9 && digits <= 4)
        rn_buffer_format(out, "%.0f", number);
    else if (fabs(number) >= 99.5 && digits == 2)
        rn_buffer_format(out, "%g", 10 * round(number / 10));
    else
        rn_buffer_format(out, "%.*g", digits, number);
}

void rn_report_put_list(rn_buffer *out, bool terminal, const char *format, va_list arguments)
{
    for (const char *at = format; *at; at++) {
        size_t plain = strcspn(at, terminal ? "%<" : "%");
        rn_buffer_add(out, at, plain);
        at += plain;
        if (!*at)
            return;
        if (*at == '<') {
            at = strchr(at, '>');
            continue;
        }
        int precision = -1;
        if (*++at == '.') {
            precision = at[1] - '0';
            at += 2;
        }
        if (*at == 's') {
            put_text(out, terminal, va_arg(arguments, const char *));
        } else if (*at == 'z') {
            put_count(out, va_arg(arguments, size_t));
            at++;
        } else if (*at == '%') {
            rn_buffer_text(out, "%");
        } else if (*at == 'f' && precision < 0) {
            put_coordinate(out, va_arg(arguments, double));
        } else {
            put_number(out, va_arg(arguments, double), *at, precision < 0 ? 3 : precision);
        }
    }
}

void rn_report_put(rn_buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rn_report_put_list(out, false, format, arguments);
    va_end(arguments);
}

/* In units of the font's size. A character's further UTF-8 bytes take no room. */
static double byte_width(unsigned char byte)
{
    if (byte >= 0x80)
        return byte < 0xc0 ? 0 : byte < 0xe0 ? 0.65 : 1;
    if (strchr(" !'(),-./:;I[]fijlrt|", byte))
        return 0.3;
    if (strchr("%@MWmw", byte))
        return 0.88;
    return isupper(byte) ? 0.71 : 0.56;
}

double rn_report_text_width(const char *text, double font_size)
{
    double width = 0;
    for (; *text; text++)
        width += byte_width((unsigned char)*text);
    return width * font_size;
}

size_t rn_report_text_fit(const char *text, double font_size, double width)
{
    size_t size = 0;
    for (double used = 0; text[size]; size++) {
        used += byte_width((unsigned char)text[size]);
        if (used * font_size > width)
            break;
    }
    return size;
}
