#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "tests/support/check.h"

enum { COUNT = 20000, LONGEST = 3000 };

/* The first is empty, and some are longer than a page of copies. */
static const char *name_of(size_t number, char *text)
{
    snprintf(text, LONGEST, "%.*zu", number % 500 == 1 ? LONGEST - 1 : 0, number);
    return text;
}

static void names_keep_their_numbers_and_places_as_the_table_grows(void **state)
{
    (void)state;
    static const char *copies[COUNT];
    char text[LONGEST];
    rn_names names = {0};
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(rn_names_find(&names, name_of(i, text)), RN_NONE);
        assert_int_equal(rn_names_add(&names, text), i);
        assert_int_equal(rn_names_add(&names, name_of(i / 2, text)), i / 2);
        copies[i] = names.items[i];
    }
    assert_int_equal(names.count, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(rn_names_find(&names, name_of(i, text)), i);
        assert_ptr_equal(names.items[i], copies[i]);
        assert_string_equal(copies[i], text);
    }
    rn_names_free(&names);
}

static void short_names_differ_by_any_letter_and_by_length(void **state)
{
    (void)state;
    rn_names names = {0};
    for (size_t length = 1; length <= 10; length++) {
        for (size_t bits = 0; bits < (size_t)1 << length; bits++) {
            char text[12] = "";
            for (size_t i = 0; i < length; i++)
                text[i] = bits >> i & 1 ? 'a' : '\xe9';
            size_t number = names.count;
            assert_int_equal(rn_names_add(&names, text), number);
            text[length] = 'a';
            assert_int_equal(rn_names_find_part(&names, text, length), number);
        }
    }
    rn_names_free(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_keep_their_numbers_and_places_as_the_table_grows),
        cmocka_unit_test(short_names_differ_by_any_letter_and_by_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
