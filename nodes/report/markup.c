#include "nodes/report/markup.h"

#include "base/cells.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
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

/* Plots are mostly numbers, and printf would take most of a report's time. A count has commas
 * between its thousands. */
static void put_digits(rn_buffer *out, long long digits, int decimals, bool count)
{
    char text[32];
    char *end = text + sizeof text, *first = end;
    long long rest = llabs(digits);
    for (int place = -decimals; rest > 0 || place <= 0; place++, rest /= 10) {
        if (first < end && (place == 0 || (count && place % 3 == 0)))
            *--first = count ? ',' : '.';
        *--first = (char)('0' + rest % 10);
    }
    if (digits < 0)
        *--first = '-';
    rn_buffer_add(out, first, (size_t)(end - first));
}

static void put_coordinate(rn_buffer *out, double place)
{
    const double far = 1e5;
    long tenths = lrint(10 * (place > far ? far : place > -far ? place : -far));
    put_digits(out, tenths % 10 ? tenths : tenths / 10, tenths % 10 != 0, false);
}

/* From 1,000 on, all whole digits are kept. */
static void put_significant(rn_buffer *out, double number, int digits)
{
    double size = fabs(number);
    if (size > 1e-290 && size < 1e15) {
        double decimals = digits - 1 - floor(log10(size));
        double scale = exp10(size >= 999.5 ? fmax(decimals, 0) : decimals);
        number = rint(number * scale) / scale;
    } else if (size > 0 && isfinite(size)) {
        rn_buffer_format(out, "%.*g", digits, number);
        return;
    }
    rn_cell_number(out, number);
}

static void put_number(rn_buffer *out, double number, char style, int digits)
{
    if (style == 'f' && fabs(number) < 1e9)
        put_digits(out, llrint(number * exp10(digits)), digits, false);
    else
        put_significant(out, number, style == 'f' ? 3 : digits);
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
            put_digits(out, (long long)va_arg(arguments, size_t), 0, true);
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
