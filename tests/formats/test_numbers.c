#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/digits.h"
#include "formats/number.h"
#include "tests/support/check.h"

enum { PADDING = 64, CELLS = 300, LONGEST_CELL = 32, ROUNDS = 600 };

static void random_cell(unsigned *seed, char *cell)
{
    double size = (rand_r(seed) / (double)RAND_MAX - 0.3) * pow(10, rand_r(seed) % 14 - 4);
    switch (rand_r(seed) % 4) {
    case 0: snprintf(cell, LONGEST_CELL, "%.*f", rand_r(seed) % 11, size); break;
    case 1: snprintf(cell, LONGEST_CELL, "%.*g", 1 + rand_r(seed) % 19, size); break;
    case 2: snprintf(cell, LONGEST_CELL, "%.17g", size); break;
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

static void quick_ways_give_the_bits_of_strtod(void **state)
{
    (void)state;
    unsigned seed = 1;
    size_t in_runs = 0;
    size_t alone = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char cells[CELLS][LONGEST_CELL];
        char room[PADDING + sizeof cells + PADDING] = "";
        char *text = room + PADDING;
        size_t size = 0;
        for (size_t i = 0; i < CELLS; i++) {
            random_cell(&seed, cells[i]);
            size += (size_t)snprintf(text + size, LONGEST_CELL + 1, "%s\t", cells[i]);
        }
        uint32_t starts[CELLS + RN_DIGITS_SPARE_STARTS];
        double values[CELLS];
        assert_false(rn_digits_find_cells(text, size, '\t', CELLS, starts));
        assert_true(rn_digits_find_cells(text, size - 1, '\t', CELLS, starts));
        size_t left = rn_digits_parse_cells(text, starts, CELLS, '.', values);
        in_runs += CELLS - left;
        for (size_t i = 0; i < CELLS; i++) {
            if (isnan(values[i]))
                left--;
            else
                assert_as_strtod(cells[i], values[i]);
            if (rn_digits_parse(text + starts[i], '.', &values[i]) == text + starts[i + 1] - 1) {
                assert_as_strtod(cells[i], values[i]);
                alone++;
            }
        }
        assert_int_equal(left, 0);
    }
    assert_true(in_runs > ROUNDS * CELLS / 5 && alone > ROUNDS * CELLS * 2 / 3);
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
        cmocka_unit_test(quick_ways_give_the_bits_of_strtod),
        cmocka_unit_test(numbers_are_read_in_each_spelling),
        cmocka_unit_test(other_cells_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
