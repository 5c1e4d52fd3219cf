#include "tests/nodes/lag/planted.h"

#include "tests/support/engine.h"

static void start(rn_test_run *run)
{
    rn_test_open(run, true);
    const char *graph = "nodes: {spline: {}, lag: {best: 2}}\n"
                        "edges: [input -> spline -> lag -> output, input -> lag, spline -> output]";
    assert_int_equal(rn_engine_load_text(run->engine, "test", graph, &run->error), RN_OK);
    assert_int_equal(rn_engine_start(run->engine, &run->error), RN_OK);
}

static void push_series(rn_test_run *run, const rn_series *series)
{
    rn_series whole = *series;
    const char *ids[TIMES];
    for (size_t t = 0; t < TIMES; t++)
        ids[t] = series->genes[t];
    whole.ids = ids;
    rn_packer *packer = rn_job_result(NULL, "series", series->name);
    rn_series_pack(packer, &whole);
    assert_int_equal(rn_engine_push(run->engine, rn_pack_end(packer), NULL), RN_OK);
}

static void push_pair(rn_test_run *run, const char *regulator, const char *target, bool known)
{
    rn_packer *packer = rn_pack_begin("pair");
    rn_pack_text(packer, "id", target);
    rn_pack_text(packer, "regulator", regulator);
    rn_pack_text(packer, "target", target);
    rn_pack_flag(packer, "known", known);
    assert_int_equal(rn_engine_push(run->engine, rn_pack_end(packer), NULL), RN_OK);
}

/* The first frame of the type in which `key` has this text. */
static const rn_frame *await_text(rn_test_run *run, const char *type, const char *key,
                                  const char *text)
{
    for (size_t i = 0;; i++) {
        const rn_frame *frame = rn_test_await(run, type, i);
        assert_non_null(frame);
        if (rn_frame_text(frame, key) && strcmp(rn_frame_text(frame, key), text) == 0)
            return frame;
    }
}

static void every_pair_is_answered_while_the_run_goes_on(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_EXACT);
    rn_test_run run;
    start(&run);
    push_pair(&run, "g000", "g121", false);
    assert_non_null(strstr(rn_frame_text(rn_test_await(&run, "lag", 0), "basis"), "too little"));
    push_series(&run, &study.series[0]);
    const rn_frame *early = await_text(&run, "lag", "basis", "curves only");
    assert_string_equal(rn_frame_text(early, "id"), "g121");
    assert_close(rn_frame_number(early, "sign"), planted_sign(1), 0);

    push_pair(&run, "G000", "nobody", false);
    push_pair(&run, "G000", "g000", false);
    push_pair(&run, "g000", NULL, false);
    const rn_frame *unknown = await_text(&run, "lag", "id", "nobody");
    assert_string_equal(rn_frame_text(unknown, "regulator"), "G000");
    assert_string_equal(rn_frame_text(unknown, "basis"), "not scored: unknown target");
    assert_close(rn_frame_number(unknown, "probability"), 0.05, 0);
    assert_non_null(
        strstr(rn_frame_text(await_text(&run, "lag", "id", "g000"), "basis"), "itself"));
    assert_non_null(rn_test_await(&run, "error", 0));

    /* A new series is the only one refitted. */
    push_series(&run, &study.series[1]);
    assert_string_equal(rn_frame_text(rn_test_await(&run, "curves", 1), "key"), "s1");

    push_pair(&run, "g000", "g122", true);
    assert_true(rn_frame_flag(await_text(&run, "table", "key", "calibration"), "provisional"));
    assert_int_equal(rn_test_finish(&run), RN_OK);
    rn_test_close(&run);
    rn_arena_free(&study.arena);
}

static void a_pair_with_no_data_is_told_so(void **state)
{
    (void)state;
    rn_test_run run;
    start(&run);
    push_pair(&run, "a", "b", false);
    assert_int_equal(rn_test_finish(&run), RN_OK);
    assert_non_null(strstr(rn_frame_text(rn_test_await(&run, "lag", 0), "basis"), "too little"));
    rn_test_close(&run);
}

static const rn_frame *final_pairs(rn_test_run *run, const planted *study, bool backwards)
{
    start(run);
    const char *const *genes = study->series[0].genes;
    for (size_t i = 0; i < 60; i++) {
        size_t p = backwards ? 59 - i : i;
        for (int repeat = 0; repeat <= backwards; repeat++)
            push_pair(run, genes[p / 4], genes[PAIRS + p], p % 2);
        if (p % 20 == 0)
            push_series(run, &study->series[p / 20]);
    }
    assert_int_equal(rn_test_finish(run), RN_OK);
    for (size_t i = 0;; i++) {
        const rn_frame *frame = rn_test_await(run, "lag", i);
        assert_non_null(frame);
        if (!rn_frame_flag(frame, "provisional"))
            return frame;
    }
}

static void final_results_ignore_order_and_repeats(void **state)
{
    (void)state;
    planted study;
    plant(&study, RN_LAG_EXACT);
    rn_test_run first, second;
    const rn_frame *a = final_pairs(&first, &study, false), *b = final_pairs(&second, &study, true);
    const char *columns[] = {"probability", "lag", "targets_evidence"};
    for (size_t c = 0; c < RN_COUNT(columns); c++) {
        size_t size, other_size;
        const void *bytes = rn_value_bytes(rn_frame_get(a, columns[c]), &size);
        const void *other = rn_value_bytes(rn_frame_get(b, columns[c]), &other_size);
        assert_int_equal(size, 30 * sizeof(double));
        assert_int_equal(other_size, size);
        assert_memory_equal(bytes, other, size);
    }
    rn_test_close(&first);
    rn_test_close(&second);
    rn_arena_free(&study.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_is_answered_while_the_run_goes_on),
        cmocka_unit_test(a_pair_with_no_data_is_told_so),
        cmocka_unit_test(final_results_ignore_order_and_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
