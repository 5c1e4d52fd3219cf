#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cells.h"
#include "base/memory.h"
#include "base/text.h"
#include "numerics/random.h"
#include "tests/support/check.h"

static void check_text(void (*add)(rn_buffer *, const char *), const char *text, const char *wanted)
{
    rn_buffer buffer = {0};
    add(&buffer, text);
    assert_string_equal(buffer.bytes, wanted);
    rn_buffer_free(&buffer);
}

static void check_number(void (*add)(rn_buffer *, double), double number, const char *wanted)
{
    rn_buffer buffer = {0};
    add(&buffer, number);
    assert_string_equal(buffer.bytes, wanted);
    rn_buffer_free(&buffer);
}

static void check_against_printf(double number)
{
    char wanted[32];
    snprintf(wanted, sizeof wanted, "%.7g", number);
    check_number(rn_cell_number, number, wanted);
}

static void numbers_are_rounded_as_printf_rounds(void **state)
{
    (void)state;
    rn_random random = rn_random_stream(1, "numbers", 0);
    for (size_t i = 0; i < 100000; i++) {
        double exponent =
            i % 4 ? -7 + 13 * rn_random_uniform(&random) : -320 * rn_random_uniform(&random);
        check_against_printf((i % 2 ? -1 : 1) * pow(10, exponent));
        /* On a tie in the eighth digit, but for the error of its representation. */
        check_against_printf((double)(rn_random_below(&random, 10000000) * 10 + 5) / 1e8);
        /* Exact ties, and numbers with few digits. */
        check_against_printf(ldexp((double)rn_random_below(&random, 10000000), -(int)(i % 12)));
        check_against_printf((double)(i % 1000) / pow(10, (double)(i % 13)));
    }
    for (int exponent = -300; exponent <= 6; exponent++) {
        double power = pow(10, exponent);
        check_against_printf(power);
        check_against_printf(nextafter(power, 0));
        check_against_printf(nextafter(power, INFINITY));
        check_against_printf(power * 0.99999996);
    }
}

static void special_numbers_have_their_usual_spelling(void **state)
{
    (void)state;
    check_number(rn_cell_number, NAN, "NA");
    check_number(rn_cell_number, -INFINITY, "-Inf");
    check_number(rn_cell_number, -0.0, "0");
    check_number(rn_cell_number, -123456789012, "-123456789012");
    check_number(rn_cell_number, 9999999, "9999999");
    check_number(rn_cell_number, 9999999.5, "1e+07");
    check_number(rn_cell_number, 1.5e300, "1.5e+300");
    check_number(rn_cell_exact, 0.1, "0.1");
    check_number(rn_cell_exact, 1700000000.25, "1700000000.25");
    check_number(rn_cell_exact, 0.1 + 0.2, "0.30000000000000004");
}

static void texts_are_quoted_only_if_need_be(void **state)
{
    (void)state;
    check_text(rn_cell_text, "5'-end, processing", "5'-end, processing");
    check_text(rn_cell_text, "a \"b\"", "\"a \"\"b\"\"\"");
    check_text(rn_cell_text, "a\tb", "\"a\tb\"");
    check_text(rn_cell_text, NULL, "NA");
    check_text(rn_cell_text, "NA", "\"NA\"");
    check_text(rn_cell_text, "=\"a\"", "\"'=\"\"a\"\"\"");
    check_text(rn_cell_text, "-", "-");
}

static void guarded_names_come_back(void **state)
{
    (void)state;
    const char *names[] = {"=1+1", "+A1", "-Leu", "@SUM(A1)", "'=x", "''-y", "'a", "'", "'-", "a"};
    for (size_t i = 0; i < RN_COUNT(names); i++) {
        rn_buffer cell = {0};
        rn_cell_text(&cell, names[i]);
        assert_null(strchr("=+-@", cell.bytes[0]));
        assert_string_equal(rn_cell_unguard(cell.bytes), names[i]);
        rn_buffer_free(&cell);
    }
}

static void odd_bytes_are_spelled_out(void **state)
{
    (void)state;
    check_text(rn_buffer_utf8, "NF-\u03baB \U0001F9EC", "NF-\u03baB \U0001F9EC");
    check_text(rn_buffer_utf8, "37\xb0 \xe2\x82", "37\\xB0 \\xE2\\x82");
    check_text(rn_buffer_utf8, "\xc0\xbc\xed\xa0\x80", "\\xC0\\xBC\\xED\\xA0\\x80");
    check_text(rn_buffer_markup, "<a b='\"'>&\n\x01\xff",
               "&lt;a b=&#39;&quot;&#39;&gt;&amp;&#10;\\x01\\xFF");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_rounded_as_printf_rounds),
        cmocka_unit_test(special_numbers_have_their_usual_spelling),
        cmocka_unit_test(texts_are_quoted_only_if_need_be),
        cmocka_unit_test(guarded_names_come_back),
        cmocka_unit_test(odd_bytes_are_spelled_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
