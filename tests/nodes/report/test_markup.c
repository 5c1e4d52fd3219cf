#include "nodes/report/markup.h"
#include "numerics/random.h"
#include "tests/support/check.h"

#include <stdio.h>
#include <stdlib.h>

#define assert_puts(expected, ...) \
    do { \
        rn_buffer out = {0}; \
        rn_report_put(&out, __VA_ARGS__); \
        assert_string_equal(out.bytes, expected); \
        rn_buffer_free(&out); \
    } while (0)

static void arguments_stay_text(void **unused)
{
    (void)unused;
    assert_puts("<b>&lt;i a=&quot;&#39;%s&amp;\\xFF</b>", "<b>%s</b>", "<i a=\"'%s&\xff");
}

RN_PRINTF(2, 3)
static void put_for_terminal(rn_buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rn_report_put_list(out, true, format, arguments);
    va_end(arguments);
}

static void a_terminal_gets_no_tags_and_no_control_characters(void **unused)
{
    (void)unused;
    rn_buffer out = {0};
    put_for_terminal(&out, "In <b>%s</b>, 5%%", "a<b>\033[2J\n");
    assert_string_equal(out.bytes, "In a<b> [2J , 5%");
    rn_buffer_free(&out);
}

static void numbers_are_short(void **unused)
{
    (void)unused;
    assert_puts("7 1,002,003", "%zu %zu", (size_t)7, (size_t)1002003);
    assert_puts("0.123 1.2e-09 22520 NA 0", "%g %g %g %g %g", 0.12345, 1.2e-9, 22520.0, NAN, -0.0);
    assert_puts("120 0.053 102.5 0.50", "%.2g %.2g %.6g %.2f", 123.0, 0.0531, 102.5, 0.5);
}

static void numbers_are_rounded_as_printf_does(void **unused)
{
    (void)unused;
    rn_random random = rn_random_stream(1, "numbers", 0);
    for (int i = 0; i < 2000; i++) {
        double number = rn_random_uniform(&random) * pow(i % 2 ? -10 : 10, 1 - i % 320);
        char expected[64];
        snprintf(expected, sizeof expected, "%.3g %.6g %.2f", number, number, fabs(number));
        assert_puts(expected, "%g %.6g %.2f", number, number, fabs(number));
    }
}

static void coordinates_read_back_to_a_tenth(void **unused)
{
    (void)unused;
    rn_random random = rn_random_stream(1, "coordinates", 0);
    for (int i = 0; i < 2000; i++) {
        double place = rn_random_normal(&random) * pow(10, i % 5 - 1);
        rn_buffer out = {0};
        rn_report_put(&out, "%f", place);
        assert_close(strtod(out.bytes, NULL), place, 0.05 + 1e-9);
        rn_buffer_free(&out);
    }
}

static void text_is_cut_between_characters(void **unused)
{
    (void)unused;
    for (int width = 0; width < 40; width++)
        assert_int_equal(rn_report_text_fit("κκκκκκκκ", 12, width) % 2, 0);
    assert_int_equal(rn_report_text_fit("κκ", 12, 100), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_stay_text),
        cmocka_unit_test(a_terminal_gets_no_tags_and_no_control_characters),
        cmocka_unit_test(numbers_are_short),
        cmocka_unit_test(numbers_are_rounded_as_printf_does),
        cmocka_unit_test(coordinates_read_back_to_a_tenth),
        cmocka_unit_test(text_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
