/* Whole reports from made-up tables. */
#include "nodes/report/report.h"
#include "numerics/random.h"
#include "tests/support/check.h"

#include <string.h>

#define TEXTS(name_, ...) \
    { \
        .name = (name_), .texts = (const char *const[]) \
        { \
            __VA_ARGS__ \
        } \
    }
#define NUMBERS(name_, ...) \
    { \
        .name = (name_), .numbers = (const double[]) \
        { \
            __VA_ARGS__ \
        } \
    }

static void shelve(rn_shelf *shelf, rn_packer *packer)
{
    rn_frame *frame = rn_pack_end(packer);
    assert_non_null(frame);
    assert_int_equal(rn_shelf_put(shelf, frame), RN_OK);
    rn_frame_release(frame);
}

static void shelve_table(rn_shelf *shelf, rn_table table)
{
    rn_packer *packer = rn_pack_begin("table");
    rn_pack_text(packer, "key", table.name);
    rn_table_pack(packer, &table, true);
    shelve(shelf, packer);
}

/* The page, and the findings a line each. Empties the shelf. */
static void write_report(rn_shelf *shelf, rn_buffer *page, rn_buffer *findings)
{
    rn_report report = {.results = shelf};
    assert_int_equal(rn_report_write(&report, false, page, NULL), RN_OK);
    rn_buffer_text(findings, "");
    for (size_t at = 0; at < report.lines.size; at += strlen(report.lines.bytes + at) + 1)
        rn_buffer_format(findings, "%s\n", report.lines.bytes + at);
    rn_report_free(&report);
    rn_shelf_free(shelf);
}

static void assert_findings(rn_shelf *shelf, const char *expected)
{
    rn_buffer page = {0}, findings = {0};
    write_report(shelf, &page, &findings);
    assert_string_equal(findings.bytes, expected);
    rn_buffer_free(&page);
    rn_buffer_free(&findings);
}

static void only_significant_processes_are_said_to_move(void **unused)
{
    (void)unused;
    const rn_column columns[] = {
        TEXTS("series", "heat", "heat", "heat", "mock"),
        TEXTS("process", "growth", "repair", "folding", "growth"),
        NUMBERS("rank", 2, 3, 1, 1),
        NUMBERS("q", 0.01, 0.05, 1e-9, 0.8),
        NUMBERS("peak", -1.5, 3, 2.04, 0.1),
        NUMBERS("peak_time", 30, 5, 7.5, 0),
    };
    rn_shelf shelf = {0};
    shelve_table(&shelf, (rn_table){"processes", columns, RN_COUNT(columns), 4});
    rn_packer *facts = rn_pack_begin("facts");
    rn_pack_open_map(facts, "facts");
    rn_pack_text(facts, "time_unit", "min");
    rn_pack_text(facts, "comparison", "the change since the first time");
    rn_pack_close(facts);
    shelve(&shelf, facts);
    assert_findings(&shelf,
                    "Activity is the change since the first time. To compare the others with mock "
                    "at each time, give --control mock.\n"
                    "In heat, 2 of 3 processes move more than random genes do (q below "
                    "0.05): folding (up 2 at 7.5 min) and growth (down 1.5 at 30 min).\n"
                    "In mock, no process moves more than random genes do (q below 0.05).\n");
}

static void a_sure_change_is_named_though_it_does_not_stand_out(void **unused)
{
    (void)unused;
    const rn_column columns[] = {
        TEXTS("series", "panel"), TEXTS("process", "early"), NUMBERS("q", 0.08),
        NUMBERS("onset", 1),      NUMBERS("peak", 4.07),     NUMBERS("peak_time", 2),
    };
    rn_shelf shelf = {0};
    shelve_table(&shelf, (rn_table){"processes", columns, RN_COUNT(columns), 1});
    assert_findings(&shelf, "In panel, no process moves more than random genes do (q below 0.05). "
                            "The clearest change is early (up 4.1 at time 2).\n");
}

static void of_many_series_those_that_move_are_drawn(void **unused)
{
    (void)unused;
    enum { SERIES = 100 };
    rn_arena arena = {0};
    const char *names[SERIES];
    double q[SERIES];
    for (size_t s = 0; s < SERIES; s++) {
        names[s] = rn_arena_format(&arena, "s%02zu", s);
        q[s] = s >= 90 ? 0.001 : 0.9;
    }
    const rn_column columns[] = {{.name = "series", .texts = names}, {.name = "q", .numbers = q}};
    rn_shelf shelf = {0};
    rn_buffer page = {0}, findings = {0};
    shelve_table(&shelf, (rn_table){"processes", columns, RN_COUNT(columns), SERIES});
    write_report(&shelf, &page, &findings);
    assert_non_null(strstr(page.bytes, "<option>s29</option><option selected>s90</option>"));
    assert_non_null(strstr(page.bytes, "<option>s99</option></select>"));
    rn_buffer_free(&page);
    rn_buffer_free(&findings);
    rn_arena_free(&arena);
}

static void a_known_pair_is_no_finding(void **unused)
{
    (void)unused;
    const rn_column columns[] = {
        TEXTS("regulator", "A", "B", "C"),
        TEXTS("target", "X", "Y", "Z"),
        NUMBERS("probability", 0.2, 0.99, 0.7),
        NUMBERS("known", 0, 1, 0),
        NUMBERS("sign", 1, 1, -1),
        NUMBERS("lag", 1, 2, 12),
    };
    rn_shelf shelf = {0};
    shelve_table(&shelf, (rn_table){"pairs", columns, RN_COUNT(columns), 3});
    assert_findings(&shelf, "Of 3 regulator–target pairs listed, 2 are more likely than not (1 of "
                            "them given as known). The most probable new one: C represses Z "
                            "(probability 0.70, lag about 12).\n");
}

static void an_undecided_edge_is_given_no_direction(void **unused)
{
    (void)unused;
    const rn_column columns[] = {
        TEXTS("regulator", "A", "B", "C"),
        TEXTS("target", "B", "A", "A"),
        NUMBERS("probability", 0.48, 0.46, 0.3),
        NUMBERS("sign", 1, 1, 1),
        TEXTS("direction", "undecided", "undecided", "decided"),
    };
    rn_shelf shelf = {0};
    shelve_table(&shelf, (rn_table){"edges", columns, RN_COUNT(columns), 3});
    assert_findings(&shelf, "1 edge is more likely than not, 1 of them of undecided direction. The "
                            "most probable: A is linked with B (probability 0.94).\n");
}

static void the_best_rows_are_those_of_a_full_sort(void **unused)
{
    (void)unused;
    enum { ROWS = 60 };
    rn_random random = rn_random_stream(1, "best", 0);
    double numbers[ROWS];
    const rn_table table = {"scores", &(rn_column){.name = "p", .numbers = numbers}, 1, ROWS};
    const rn_view all = {.table = &table, .count = ROWS};
    for (size_t count = 1; count <= ROWS + 1; count++) {
        for (size_t i = 0; i < ROWS; i++)
            numbers[i] = i % 7 ? (double)rn_random_below(&random, 2 * count) : NAN;
        rn_arena arena = {0};
        rn_view best = rn_report_best(&arena, all, "p", count);
        rn_view sorted = rn_report_sort(&arena, all, "p", RN_FALLING);
        assert_int_equal(best.count, rn_min(count, ROWS));
        assert_memory_equal(best.rows, sorted.rows, best.count * sizeof *best.rows);
        rn_arena_free(&arena);
    }
}

/* Each table's columns; those of texts are marked with a $. */
static const char *const shapes[][2] = {
    {"design", "$series samples times first last genes"},
    {"samples", "$series $id time surprise flagged"},
    {"activity", "$series time $process activity sd"},
    {"processes", "$series $process rank q $direction peak peak_time"},
    {"drivers", "$series $process $gene change"},
    {"predictions", "$gene $process probability"},
    {"pairs", "$regulator $target probability sign lag known $basis"},
    {"pair_curves", "$regulator $target $series confidence sign lag time regulator_level "
                    "target_level"},
    {"timescales", "$series factor low high determined"},
    {"edges", "$regulator $target probability sign $direction"},
    {"chains", "first second"},
    {"evaluation", "$task $method $metric value"},
    {"curves", "$task $method recall precision false_positive_rate"},
    {"<script>", "$<script> number"},
};

static rn_column random_column(rn_arena *arena, rn_random *random, const char *name, size_t rows)
{
    static const char *const words[] = {
        "<script>",
        "\"><script>'",
        "\xff<script>\xc3",
        "",
        "aupr",
        "undecided",
        NULL,
        "a long name with spaces, that has to be cut before its <script> and its other <script>"};
    static const double odd[] = {0, 1, -1, NAN, INFINITY, -1e308, 1e308, 1e-320, 1e15};
    bool is_text = (name[0] == '$') != (rn_random_below(random, 30) == 0);
    bool has_odd = rn_random_below(random, 3) == 0;
    const char **texts = RN_NEW(arena, const char *, rows);
    double *numbers = RN_NEW(arena, double, rows);
    for (size_t i = 0; i < rows; i++) {
        texts[i] = words[rn_random_below(random, RN_COUNT(words))];
        numbers[i] =
            has_odd ? odd[rn_random_below(random, RN_COUNT(odd))] : rn_random_uniform(random);
    }
    return (rn_column){.name = rn_arena_text(arena, name + (name[0] == '$')),
                       .texts = is_text ? texts : NULL,
                       .numbers = is_text ? NULL : numbers};
}

static void shelve_random_tables(rn_shelf *shelf, uint64_t seed)
{
    rn_random random = rn_random_stream(seed, "tables", 0);
    rn_arena arena = {0};
    for (size_t t = 0; t < RN_COUNT(shapes); t++) {
        rn_column columns[10];
        rn_table table = {shapes[t][0], columns, 0, rn_random_below(&random, seed % 2 ? 4 : 200)};
        char *rest = rn_arena_text(&arena, shapes[t][1]);
        for (const char *name; (name = strsep(&rest, " "));)
            if (rn_random_below(&random, 10) > 0)
                columns[table.column_count++] =
                    random_column(&arena, &random, name, table.row_count);
        if (table.column_count > 0 && rn_random_below(&random, 8) > 0)
            shelve_table(shelf, table);
    }
    rn_arena_free(&arena);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0, size = strlen(part);
    for (; *text; text++)
        count += *text == *part && strncmp(text, part, size) == 0;
    return count;
}

static void any_tables_give_a_sound_page(void **unused)
{
    (void)unused;
    static const char *const figures[] = {"\"overview",
                                          "\"heat-map-",
                                          "\"curves-",
                                          "\"genes-",
                                          "\"pairs\"><header><h3>The",
                                          "\"timescales",
                                          "\"network\"><header",
                                          "\"convergence",
                                          "\"roc-"};
    size_t drawn[RN_COUNT(figures)] = {0};
    for (uint64_t seed = 0; seed < 100; seed++) {
        rn_shelf shelf = {0};
        rn_buffer page = {0}, findings = {0};
        shelve_random_tables(&shelf, seed);
        write_report(&shelf, &page, &findings);
        assert_int_equal(occurrences(page.bytes, "<script"), 1);
        assert_null(memchr(page.bytes, 0xff, page.size));
        assert_int_equal(occurrences(page.bytes, "<svg "), occurrences(page.bytes, "</svg>"));
        assert_int_equal(occurrences(page.bytes, "<g"), occurrences(page.bytes, "</g>"));
        for (size_t f = 0; f < RN_COUNT(figures); f++)
            drawn[f] += occurrences(page.bytes, figures[f]);
        rn_buffer_free(&page);
        rn_buffer_free(&findings);
    }
    for (size_t f = 0; f < RN_COUNT(figures); f++)
        assert_in_range(drawn[f], 5, SIZE_MAX);
}

static size_t page_size(size_t series, size_t processes, size_t times)
{
    rn_arena arena = {0};
    size_t rows = series * processes * times, names = rn_max(series, processes);
    const char **levels = RN_NEW(&arena, const char *, names);
    uint32_t *series_codes = RN_NEW(&arena, uint32_t, rows),
             *codes = RN_NEW(&arena, uint32_t, rows);
    double *time = RN_NEW(&arena, double, rows), *values = RN_NEW(&arena, double, rows);
    for (size_t i = 0; i < names; i++)
        levels[i] = rn_arena_format(&arena, "a name of ordinary length, number %zu", i);
    for (size_t i = 0; i < rows; i++) {
        size_t step = i / processes / series;
        codes[i] = (uint32_t)(i % processes);
        series_codes[i] = (uint32_t)(i / processes % series);
        time[i] = (double)step;
        values[i] = fabs(sin((double)i));
    }
    const rn_column columns[] = {{"series", NULL, levels, series_codes, series},
                                 {"process", NULL, levels, codes, processes},
                                 {.name = "time", .numbers = time},
                                 {.name = "activity", .numbers = values},
                                 {.name = "sd", .numbers = values},
                                 {.name = "peak", .numbers = values},
                                 {.name = "q", .numbers = values}};
    rn_shelf shelf = {0};
    rn_buffer page = {0}, findings = {0};
    shelve_table(&shelf, (rn_table){"activity", columns, 5, rows});
    shelve_table(&shelf, (rn_table){"processes", columns, RN_COUNT(columns), series * processes});
    write_report(&shelf, &page, &findings);
    assert_non_null(strstr(page.bytes, "Activity over time"));
    size_t size = page.size;
    rn_buffer_free(&page);
    rn_buffer_free(&findings);
    rn_arena_free(&arena);
    return size;
}

static void the_page_stays_small(void **unused)
{
    (void)unused;
    assert_in_range(page_size(28, 2000, 10), 1, 2000000);
    assert_in_range(page_size(1000, 20, 10), 1, 2000000);
    assert_in_range(page_size(1, 20, 10000), 1, 200000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_significant_processes_are_said_to_move),
        cmocka_unit_test(a_sure_change_is_named_though_it_does_not_stand_out),
        cmocka_unit_test(of_many_series_those_that_move_are_drawn),
        cmocka_unit_test(a_known_pair_is_no_finding),
        cmocka_unit_test(an_undecided_edge_is_given_no_direction),
        cmocka_unit_test(the_best_rows_are_those_of_a_full_sort),
        cmocka_unit_test(any_tables_give_a_sound_page),
        cmocka_unit_test(the_page_stays_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
