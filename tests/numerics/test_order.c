#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "numerics/order.h"
#include "numerics/random.h"
#include "tests/support/check.h"

enum { MOST = 700, PATTERNS = 7 };

static int compare(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void fill(double *values, size_t count, size_t pattern)
{
    rn_random random = rn_random_stream(pattern, "order", count);
    const double odd[] = {0.0, -0.0, INFINITY, -INFINITY, 5e-324, -1e308};
    for (size_t i = 0; i < count; i++) {
        double few = (double)rn_random_below(&random, 5);
        const double kinds[PATTERNS] = {
            rn_random_normal(&random),
            few - 2,
            (double)i,
            -fabs((double)i - (double)count / 2),
            7,
            1 + few * 0x1p-52, /* apart only in the bits that a place displaces */
            odd[rn_random_below(&random, RN_COUNT(odd))],
        };
        values[i] = kinds[pattern];
    }
}

static void sorting_and_quantiles_agree_with_qsort(void **state)
{
    (void)state;
    for (size_t count = 1; count < MOST; count += 1 + count / 8) {
        for (size_t pattern = 0; pattern < PATTERNS; pattern++) {
            double values[MOST], wanted[MOST];
            fill(wanted, count, pattern);
            qsort(wanted, count, sizeof *wanted, compare);
            for (size_t tenths = 0; tenths <= 10 && pattern + 1 < PATTERNS; tenths++) {
                double share = (double)tenths / 10, place = share * (double)(count - 1);
                double low = wanted[(size_t)place], high = wanted[(size_t)ceil(place)];
                fill(values, count, pattern);
                assert_close(rn_quantile(values, count, share), low + fmod(place, 1) * (high - low),
                             1e-12);
            }
            fill(values, count, pattern);
            rn_sort_doubles(values, count);
            for (size_t i = 0; i < count; i++)
                assert_true(values[i] == wanted[i]);
        }
    }
}

static void a_falling_order_keeps_ties_and_puts_missing_values_last(void **state)
{
    (void)state;
    for (size_t count = 1; count < MOST; count += 1 + count / 2) {
        for (size_t pattern = 0; pattern < PATTERNS; pattern++) {
            double values[MOST];
            size_t order[MOST];
            fill(values, count, pattern);
            for (size_t i = 3; i < count; i += 11)
                values[i] = i % 2 ? NAN : -NAN;
            rn_order_falling(values, count, order);
            for (size_t i = 0; i < count; i++) {
                size_t ahead = 0;
                for (size_t j = 0; j < count; j++)
                    ahead += isnan(values[i])
                                 ? !isnan(values[j]) || j < i
                                 : values[j] > values[i] || (values[j] == values[i] && j < i);
                assert_int_equal(order[ahead], i);
            }
        }
    }
}

static void texts_are_ordered_as_by_strcmp(void **state)
{
    (void)state;
    enum { LONGEST = 40 };
    for (size_t count = 1; count < MOST; count += 1 + count / 2) {
        rn_random random = rn_random_stream(1, "texts", count);
        char bytes[MOST][LONGEST] = {0};
        const char *texts[MOST];
        size_t order[MOST];
        /* Long shared starts, repeats, and bytes above ASCII. */
        for (size_t i = 0; i < count; i++) {
            size_t length = rn_random_below(&random, LONGEST);
            texts[i] = memset(bytes[i], 'b', length);
            if (length > 0 && i % 2)
                bytes[i][rn_random_below(&random, length)] = i % 3 ? 'a' : '\xe9';
        }
        rn_order_texts(texts, count, order);
        for (size_t i = 1; i < count; i++) {
            int step = strcmp(texts[order[i - 1]], texts[order[i]]);
            assert_true(step < 0 || (step == 0 && order[i - 1] < order[i]));
        }
    }
}

static void groups_list_their_places_in_order(void **state)
{
    (void)state;
    uint32_t starts[5], places[5];
    rn_group((const uint32_t[]){2, 0, 2, 3, 0}, 5, 4, starts, places);
    assert_memory_equal(starts, ((uint32_t[]){0, 2, 2, 4, 5}), sizeof starts);
    assert_memory_equal(places, ((uint32_t[]){1, 4, 0, 2, 3}), sizeof places);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_and_quantiles_agree_with_qsort),
        cmocka_unit_test(a_falling_order_keeps_ties_and_puts_missing_values_last),
        cmocka_unit_test(texts_are_ordered_as_by_strcmp),
        cmocka_unit_test(groups_list_their_places_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
