#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/digits.h"
#include "formats/number.h"
#include "tests/support/check.h"

enum { CELLS = 300, LONGEST_CELL = 32, ROUNDS = 1200 };

static void random_cell(unsigned *seed, char *cell)
{
    double size = (rand_r(seed) / (double)RAND_MAX - 0.3) * pow(10, rand_r(seed) % 14 - 4);
    switch (rand_r(seed) % 5) {
    case 0: snprintf(cell, LONGEST_CELL, "%.*f", rand_r(seed) % 11, size); break;
    case 1: snprintf(cell, LONGEST_CELL, "%.*g", 1 + rand_r(seed) % 19, size); break;
    case 2: snprintf(cell, LONGEST_CELL, "%.17g", size); break;
    case 3: snprintf(cell, LONGEST_CELL, "%.*e", rand_r(seed) % 19, size); break;
    default: {
        int length = rand_r(seed) % 12;
        for (int i = 0; i < length; i++)
            cell[i] = "01234567890123456789..--eE+x/:\xFF"[rand_r(seed) % 31];
        cell[length] = '\0';
    }
    }
}

static void assert_as_strtod(const char *cell, double value)
{
    char *end = NULL;
    double expected = strtod(cell, &end);
    assert_true(end != cell && *end == '\0');
    assert_memory_equal(&value, &expected, sizeof value);
}

static bool is_fixed_point(const char *cell)
{
    char *end = NULL;
    strtod(cell, &end);
    return end != cell && !*end && !strpbrk(cell, "eEx+");
}

/* The longest cell of a run decides how many words each is held in. */
static size_t check_run(unsigned *seed, size_t longest)
{
    char cells[CELLS][LONGEST_CELL];
    char text[RN_LONGEST_PLAIN + sizeof cells] = "";
    uint32_t starts[CELLS + 1] = {RN_LONGEST_PLAIN};
    for (size_t i = 0; i < CELLS; i++) {
        do
            random_cell(seed, cells[i]);
        while (strlen(cells[i]) > longest);
        starts[i + 1] = (uint32_t)(stpcpy(text + starts[i], cells[i]) + 1 - text);
    }
    double values[CELLS];
    size_t others = rn_digits_parse(text, starts, CELLS, '.', values);
    size_t parsed = 0;
    for (size_t i = 0; i < CELLS; i++) {
        double alone = NAN;
        rn_number_parse(cells[i], RN_DECIMAL_POINT, &alone);
        if (!isnan(rn_digits_parse_text(cells[i], '.')))
            assert_as_strtod(cells[i], alone);
        if (!isnan(values[i])) {
            assert_as_strtod(cells[i], values[i]);
            assert_as_strtod(cells[i], alone);
            parsed++;
        } else {
            if (is_fixed_point(cells[i]))
                fail_msg("%s was left", cells[i]);
        }
    }
    assert_int_equal(parsed + others, CELLS);
    return parsed;
}

static void plain_numbers_get_the_bits_of_strtod(void **state)
{
    (void)state;
    unsigned seed = 1;
    size_t parsed = 0;
    for (size_t round = 0; round < ROUNDS; round++)
        parsed += check_run(&seed, LONGEST_CELL - round % 4 * 8);
    assert_true(parsed > ROUNDS * CELLS * 2 / 3);
}

static void a_run_of_counts_may_hold_one_other_cell(void **state)
{
    (void)state;
    const char *others[] = {"99999999", "", "-7", "2.5", "1e3", "NA", "7:"};
    const double expected[] = {99999999, NAN, -7, 2.5, NAN, NAN, NAN};
    for (size_t k = 0; k < sizeof others / sizeof *others; k++) {
        char text[RN_LONGEST_PLAIN + CELLS * LONGEST_CELL] = "";
        uint32_t starts[CELLS + 1] = {RN_LONGEST_PLAIN};
        size_t odd = 1 + 41 * k;
        for (size_t i = 0; i < CELLS; i++) {
            char *cell = text + starts[i];
            int size = i == odd ? snprintf(cell, LONGEST_CELL, "%s", others[k])
                                : snprintf(cell, LONGEST_CELL, "%zu", i * i * i);
            starts[i + 1] = starts[i] + (uint32_t)size + 1;
        }
        double values[CELLS];
        assert_int_equal(rn_digits_parse(text, starts, CELLS, '.', values),
                         isnan(expected[k]) ? 1 : 0);
        for (size_t i = 0; i < CELLS; i++)
            if (!isnan(values[i]))
                assert_close(values[i], i == odd ? expected[k] : (double)(i * i * i), 0);
    }
}

static void numbers_between_two_doubles_round_to_even(void **state)
{
    (void)state;
    const char *cells[] = {
        "9007199254740993",   "9007199254740995",        "9007199254740993.000001",
        "4503599627370496.5", "4.5035996273704975e+15",  "99999999999999999999999",
        "-0.000000000",       "1.0000000000000001110223"};
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        double value = NAN;
        rn_number_parse(cells[i], RN_DECIMAL_POINT, &value);
        assert_as_strtod(cells[i], value);
    }
}

static void numbers_are_read_in_each_spelling(void **state)
{
    (void)state;
    static const struct {
        const char *cell;
        double value;
    } cases[] = {
        {"+1.5", 1.5},
        {"1,5", 1.5},
        {"0,123", 0.123},
        {"1.234", 1.234},
        {"1,234.5", 1234.5},
        {"1.234,5", 1234.5},
        {"1 234,5", 1234.5},
        {"1'234.5", 1234.5},
        {"1,234,567", 1234567},
        {"1.234.567", 1234567},
        {"\xE2\x88\x92"
         "2",
         -2},
        {"2-", -2},
        {"(2.5)", -2.5},
        {"1,5E-03", 0.0015},
        {".5", 0.5},
        {"5.", 5},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double value = 0;
        assert_int_equal(rn_number_parse(cases[i].cell, RN_DECIMAL_AUTO, &value), RN_SPELLS_NUMBER);
        assert_close(value, cases[i].value, 0);
    }
}

static void other_cells_are_told_apart(void **state)
{
    (void)state;
    double value = 0;
    const char *missing[] = {"", "NA", "n/a", "#N/A", "NaN", "NULL", "None", "-Inf", "1e999"};
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++) {
        assert_int_equal(rn_number_parse(missing[i], RN_DECIMAL_AUTO, &value), RN_SPELLS_MISSING);
        assert_true(isnan(value));
    }
    const char *texts[] = {"0x10", "1.2.3", "1-2", "12 34", "e5", "--1", "()", "5%", "1-Mar"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_int_equal(rn_number_parse(texts[i], RN_DECIMAL_AUTO, &value), RN_SPELLS_TEXT);
    assert_int_equal(rn_number_parse("1,234", RN_DECIMAL_AUTO, &value), RN_SPELLS_AMBIGUOUS);
    rn_number_parse("1,234", RN_DECIMAL_POINT, &value);
    assert_close(value, 1234, 0);
    rn_number_parse("1,234", RN_DECIMAL_COMMA, &value);
    assert_close(value, 1.234, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_numbers_get_the_bits_of_strtod),
        cmocka_unit_test(a_run_of_counts_may_hold_one_other_cell),
        cmocka_unit_test(numbers_between_two_doubles_round_to_even),
        cmocka_unit_test(numbers_are_read_in_each_spelling),
        cmocka_unit_test(other_cells_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
