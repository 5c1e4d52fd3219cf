#include "base/memory.h"
#include "formats/expression/times.h"
#include "tests/support/check.h"

static void times_are_found_in_names(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double value;
        rn_unit unit;
    } cases[] = {
        {"30min", 30, RN_UNIT_MINUTE},    {"2hr", 2, RN_UNIT_HOUR},
        {"0.5h", 0.5, RN_UNIT_HOUR},      {"0,5 h", 0.5, RN_UNIT_HOUR},
        {"0p5h", 0.5, RN_UNIT_HOUR},      {"day07", 7, RN_UNIT_DAY},
        {"Day 3", 3, RN_UNIT_DAY},        {"T12", 12, RN_UNIT_NONE},
        {"ZT4_a", 4, RN_UNIT_NONE},       {"WT_6h_rep2", 6, RN_UNIT_HOUR},
        {"rep2_WT6h", 6, RN_UNIT_HOUR},   {"3D_culture_24H", 24, RN_UNIT_HOUR},
        {"1h30min", 90, RN_UNIT_MINUTE},  {"1h30", 90, RN_UNIT_MINUTE},
        {"1:30:00", 90, RN_UNIT_MINUTE},  {"-10min", -10, RN_UNIT_MINUTE},
        {"WT-10min", 10, RN_UNIT_MINUTE}, {"X10", 10, RN_UNIT_NONE},
        {"X.10", -10, RN_UNIT_NONE},      {"X30.min", 30, RN_UNIT_MINUTE},
        {"15'", 15, RN_UNIT_MINUTE},      {"1,440 min", 1440, RN_UNIT_MINUTE},
        {"24hpi", 24, RN_UNIT_HOUR},      {"1e+03", 1000, RN_UNIT_NONE},
        {"cells_0h_D1", 0, RN_UNIT_HOUR}, {"t=5", 5, RN_UNIT_NONE},
    };
    for (size_t i = 0; i < RN_COUNT(cases); i++) {
        rn_time time = rn_time_find(cases[i].text);
        if (time.sign <= RN_TIME_LOOSE || time.value != cases[i].value ||
            time.unit != cases[i].unit)
            fail_msg("%s is read as %g in unit %d", cases[i].text, time.value, time.unit);
    }
}

static void other_numbers_are_no_sure_times(void **state)
{
    (void)state;
    const char *names[] = {"GSM340097", "sample3", "rep2", "YML081W",
                           "ALL_12",    "10uM",    "WT1",  "D4"};
    for (size_t i = 0; i < RN_COUNT(names); i++)
        if (rn_time_find(names[i]).sign > RN_TIME_LOOSE)
            fail_msg("%s is taken for a time", names[i]);
}

static void headings_give_their_unit(void **state)
{
    (void)state;
    static const struct {
        const char *heading;
        rn_unit unit;
    } cases[] = {{"Time", RN_UNIT_NONE},
                 {"time point", RN_UNIT_NONE},
                 {"Time (min)", RN_UNIT_MINUTE},
                 {"time_h", RN_UNIT_HOUR},
                 {"TimeHours", RN_UNIT_HOUR},
                 {"Day", RN_UNIT_DAY},
                 {"hours after infection", RN_UNIT_HOUR}};
    rn_unit unit = RN_UNIT_NONE;
    for (size_t i = 0; i < RN_COUNT(cases); i++) {
        assert_true(rn_is_time_heading(cases[i].heading, &unit));
        assert_int_equal(unit, cases[i].unit);
    }
    const char *others[] = {"TIMELESS", "time_unit", "sample", "time0", "Y"};
    for (size_t i = 0; i < RN_COUNT(others); i++)
        assert_false(rn_is_time_heading(others[i], &unit));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_found_in_names),
        cmocka_unit_test(other_numbers_are_no_sure_times),
        cmocka_unit_test(headings_give_their_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
