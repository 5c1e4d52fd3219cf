/* A live engine through the public API, against the batch run on the same frames. */
#include <string.h>

#include "base/memory.h"
#include "numerics/random.h"
#include "tests/support/check.h"
#include "tests/support/engine.h"

enum { MOST_FRAMES = 256 };

static const char study[] =
    "nodes: {simulate: {genes: 60, series: 2, times: 8, processes: 3, regulators: 3, pairs: 16}}\n";
static const char models[] =
    "nodes: {ledger: {}, scaling: {}, kalman: {}, spline: {}, lag: {}, mcmc: {}}\n"
    "edges:\n"
    "  - input -> ledger -> scaling -> kalman -> output\n"
    "  - input -> kalman.sets\n"
    "  - scaling -> spline -> lag -> output\n"
    "  - ledger -> lag\n"
    "  - kalman.series -> mcmc -> output\n";

static void start(rn_test_run *run, bool live, const char *const *texts, const char *threads)
{
    rn_test_open(run, live);
    for (; *texts; texts++)
        assert_int_equal(rn_engine_load_text(run->engine, "test", *texts, &run->error), RN_OK);
    assert_int_equal(rn_engine_set(run->engine, "threads", threads, NULL), RN_OK);
    assert_int_equal(rn_engine_start(run->engine, &run->error), RN_OK);
}

/* With the genes of the last sample that named them, so that it can come in any order. */
static rn_frame *standing_alone(const rn_frame *frame, const rn_value **genes)
{
    if (rn_frame_get(frame, "genes"))
        *genes = rn_frame_get(frame, "genes");
    if (!rn_frame_is(frame, "sample") || rn_frame_get(frame, "genes"))
        return rn_frame_retain(frame);
    const rn_value *root = rn_frame_root(frame);
    rn_packer *packer = rn_pack_begin("sample");
    rn_pack_value(packer, "genes", *genes);
    for (size_t i = 1; i < rn_value_count(root); i++)
        rn_pack_value(packer, rn_value_key(root, i), rn_value_at(root, i));
    return rn_pack_end(packer);
}

static void assert_same_value(const rn_value *a, const rn_value *b)
{
    rn_frame *frames[2];
    for (size_t i = 0; i < 2; i++) {
        rn_packer *packer = rn_pack_begin("value");
        rn_pack_value(packer, "value", i == 0 ? a : b);
        frames[i] = rn_pack_end(packer);
    }
    size_t size, other_size;
    const void *bytes = rn_frame_bytes(frames[0], &size);
    const void *other = rn_frame_bytes(frames[1], &other_size);
    assert_int_equal(size, other_size);
    assert_memory_equal(bytes, other, size);
    rn_frame_release(frames[0]);
    rn_frame_release(frames[1]);
}

static const rn_frame *last_result(const rn_test_run *run, const char *key)
{
    for (size_t i = run->count; i-- > 0;) {
        const char *its_key = rn_frame_text(run->frames[i], "key");
        if (its_key && strcmp(its_key, key) == 0 && rn_frame_get(run->frames[i], "columns"))
            return run->frames[i];
    }
    return NULL;
}

static void assert_same_tables(const rn_test_run *run, const rn_test_run *batch)
{
    static const char *const keys[] = {"activity", "processes", "pairs", "timescales", "edges"};
    for (size_t k = 0; k < RN_COUNT(keys); k++) {
        const rn_frame *ours = last_result(run, keys[k]), *theirs = last_result(batch, keys[k]);
        assert_true(ours && theirs && !rn_frame_flag(ours, "provisional"));
        const rn_value *columns = rn_frame_get(theirs, "columns");
        for (size_t c = 0; c < rn_value_count(columns); c++) {
            const char *name = rn_value_text(rn_value_at(columns, c));
            assert_same_value(rn_frame_get(ours, name), rn_frame_get(theirs, name));
        }
    }
}

/* Pushes one frame. A sample must be answered before the next goes in. */
static void push(rn_test_run *run, const rn_frame *frame, size_t *next_activity)
{
    assert_int_equal(rn_engine_push(run->engine, rn_frame_retain(frame), NULL), RN_OK);
    if (!rn_frame_is(frame, "sample"))
        return;
    const rn_frame *answer;
    do {
        answer = rn_test_await(run, "activity", (*next_activity)++);
        assert_non_null(answer);
    } while (strcmp(rn_frame_text(answer, "estimate"), "online") != 0);
    assert_string_equal(rn_frame_text(answer, "id"), rn_frame_text(frame, "id"));
    assert_string_equal(rn_frame_text(answer, "series"), rn_frame_text(frame, "series"));
}

static void shuffled_input_in_two_engines_at_once_ends_at_the_batch_answer(void **unused)
{
    (void)unused;
    rn_test_run source, batch, runs[3];
    start(&source, false, (const char *[]){study, "edges: [simulate -> output]", NULL}, "1");
    start(&batch, false,
          (const char *[]){study, models, "edges: [simulate -> ledger, simulate.sets -> kalman]",
                           NULL},
          "1");
    assert_int_equal(rn_test_finish(&source), RN_OK);
    assert_int_equal(rn_test_finish(&batch), RN_OK);

    rn_frame *frames[MOST_FRAMES];
    size_t count = 0;
    const rn_value *genes = NULL;
    for (size_t i = 0; i < source.count && count < MOST_FRAMES; i++)
        if (rn_frame_is(source.frames[i], "sample") || rn_frame_is(source.frames[i], "pair"))
            frames[count++] = standing_alone(source.frames[i], &genes);

    size_t orders[RN_COUNT(runs)][MOST_FRAMES], next_activity[RN_COUNT(runs)] = {0};
    for (size_t r = 0; r < RN_COUNT(runs); r++) {
        rn_random random = rn_random_stream(1, "order", r);
        rn_random_order(&random, orders[r], count);
        start(&runs[r], true, (const char *[]){models, NULL}, r == 0 ? "1" : "2");
        push(&runs[r], rn_test_await(&source, "sets", 0), &next_activity[r]);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t r = 0; r < RN_COUNT(runs); r++)
            push(&runs[r], frames[orders[r][i]], &next_activity[r]);

    /* The third is abandoned while the others finish. */
    rn_engine_finish(runs[0].engine);
    rn_engine_finish(runs[1].engine);
    rn_test_close(&runs[2]);
    for (size_t r = 0; r < 2; r++) {
        assert_int_equal(rn_test_finish(&runs[r]), RN_OK);
        assert_same_tables(&runs[r], &batch);
        rn_test_close(&runs[r]);
    }
    while (count > 0)
        rn_frame_release(frames[--count]);
    rn_test_close(&batch);
    rn_test_close(&source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shuffled_input_in_two_engines_at_once_ends_at_the_batch_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
