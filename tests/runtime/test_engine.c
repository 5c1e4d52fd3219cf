/* Scheduling: settling, provisional work, back pressure, failure and cancellation. */
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <uv.h>

#include "tests/support/check.h"
#include "tests/support/engine.h"

static const rn_port any_port[] = {{.name = "all", .types = "*"}, {0}};

/* Adds up the numbers it gets. Its provisional work goes on until it is cancelled. */
typedef struct adder {
    double sum, snapshot;
    atomic_long blocks;
} adder;

static int add(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    double number = rn_frame_number(input->frame, "number");
    if (isnan(number))
        return rn_fail(error, RN_ERROR_INPUT, "no number");
    ((adder *)state)->sum += number;
    rn_node_request_work(node);
    return RN_OK;
}

static int set_aside(rn_node *node, void *state, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    adder *self = state;
    self->snapshot = self->sum;
    self->blocks = 0;
    return RN_OK;
}

static int count_block(void *context, size_t block)
{
    ((adder *)context)->blocks += (long)block;
    return RN_OK;
}

static int report_sum(rn_job *job, void *state, rn_error *error)
{
    adder *self = state;
    if (self->snapshot < 0)
        return rn_fail(error, RN_ERROR_INPUT, "too little");
    int status = rn_job_parallel(job, 100, count_block, self);
    rn_job_note(job, "the sum is %g", self->snapshot);
    rn_packer *packer = rn_job_result(job, rn_job_is_final(job) ? "sum" : "guess", "");
    rn_pack_number(packer, "number", self->snapshot);
    rn_pack_integer(packer, "blocks", self->blocks);
    int sent = rn_job_emit(job, 0, rn_pack_end(packer));
    while (!rn_job_is_final(job) && !rn_job_cancelled(job))
        sched_yield();
    return status == RN_OK ? sent : status;
}

static const rn_node_type adder_node = {.name = "adder",
                                        .state_size = sizeof(adder),
                                        .inputs = any_port,
                                        .outputs = any_port,
                                        .receive = add,
                                        .prepare = set_aside,
                                        .work = report_sum};

static int fail_late_blocks(void *context, size_t block)
{
    (void)context;
    return block < 40 ? RN_OK : block == 40 ? RN_ERROR_SYSTEM : RN_ERROR_MEMORY;
}

static int work_and_fail(rn_job *job, void *state, rn_error *error)
{
    (void)error;
    return rn_job_parallel(job, 1000, fail_late_blocks, state);
}

static const rn_node_type failing_node = {
    .name = "failing", .outputs = any_port, .work = work_and_fail};

static int pause_for_ever(rn_node *node, void *state, rn_error *error)
{
    (void)state, (void)error;
    rn_node_pause(node, true);
    return RN_OK;
}

static const rn_node_type stalled_node = {
    .name = "stalled", .inputs = any_port, .start = pause_for_ever};

static void load_and_start(rn_engine *engine, const char *yaml)
{
    const rn_node_type *const types[] = {&adder_node, &failing_node, &stalled_node};
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(rn_engine_register(engine, types[i], NULL), RN_OK);
    assert_int_equal(rn_engine_load_text(engine, "test", yaml, NULL), RN_OK);
    assert_int_equal(rn_engine_set(engine, "threads", "3", NULL), RN_OK);
    assert_int_equal(rn_engine_start(engine, NULL), RN_OK);
}

static int push_number(rn_engine *engine, double number)
{
    rn_packer *packer = rn_pack_begin("number");
    rn_pack_text(packer, "id", "n");
    rn_pack_number(packer, "number", number);
    return rn_engine_push(engine, rn_pack_end(packer), NULL);
}

static void push_end(rn_engine *engine)
{
    assert_int_equal(rn_engine_push(engine, rn_pack_end(rn_pack_begin("end")), NULL), RN_OK);
}

static const char adding[] = "nodes: {adder: }\nedges: [input -> adder -> output]";

static void an_end_gives_final_results_and_input_goes_on(void **state)
{
    (void)state;
    rn_test_run run;
    rn_test_open(&run, true);
    load_and_start(run.engine, adding);
    assert_int_equal(push_number(run.engine, 1), RN_OK);
    assert_true(rn_frame_flag(rn_test_await(&run, "guess", 0), "provisional"));
    /* Far more than an inbox holds, while the node is busy. */
    for (size_t i = 0; i < 30000; i++)
        assert_int_equal(push_number(run.engine, 1), RN_OK);
    push_end(run.engine);
    assert_close(rn_frame_number(rn_test_await(&run, "end", 0), "count"), 1, 0);
    assert_close(rn_frame_number(rn_test_await(&run, "sum", 0), "number"), 30001, 0);
    assert_close(rn_frame_number(rn_test_await(&run, "sum", 0), "blocks"), 4950, 0);

    assert_int_equal(push_number(run.engine, 9), RN_OK);
    push_end(run.engine);
    assert_close(rn_frame_number(rn_test_await(&run, "sum", 1), "number"), 30010, 0);
    assert_int_equal(rn_test_finish(&run), RN_OK);
    assert_null(rn_test_await(&run, "sum", 2));
    assert_null(rn_test_await(&run, "guess", 2));
    assert_int_equal(push_number(run.engine, 1), RN_ERROR_USAGE);
    rn_test_close(&run);
}

static void a_live_run_answers_bad_input_and_goes_on(void **state)
{
    (void)state;
    rn_test_run run;
    rn_test_open(&run, true);
    load_and_start(run.engine, adding);
    assert_int_equal(push_number(run.engine, NAN), RN_OK);
    assert_string_equal(rn_frame_text(rn_test_await(&run, "error", 0), "message"), "no number");
    assert_string_equal(rn_frame_text(rn_test_await(&run, "error", 0), "id"), "n");
    assert_int_equal(push_number(run.engine, -1), RN_OK);
    push_end(run.engine);
    assert_string_equal(rn_frame_text(rn_test_await(&run, "error", 1), "message"), "too little");
    assert_int_equal(rn_test_finish(&run), RN_ERROR_INPUT);
    assert_string_equal(run.error.node, "adder");
    rn_test_close(&run);
}

static void an_optional_node_with_too_little_leaves_a_note(void **state)
{
    (void)state;
    rn_test_run run;
    rn_test_open(&run, true);
    load_and_start(run.engine,
                   "nodes: {adder: {optional: true}}\nedges: [input -> adder -> output]");
    assert_int_equal(push_number(run.engine, -1), RN_OK);
    assert_int_equal(rn_test_finish(&run), RN_OK);
    assert_non_null(strstr(rn_frame_text(rn_test_await(&run, "note", 0), "message"), "too little"));
    rn_test_close(&run);
}

static void the_lowest_failed_block_ends_the_run(void **state)
{
    (void)state;
    rn_test_run run;
    rn_test_open(&run, false);
    load_and_start(run.engine, "nodes: {failing: , adder: }\nedges: [failing -> adder -> output]");
    assert_int_equal(rn_engine_wait(run.engine, &run.error), RN_ERROR_SYSTEM);
    assert_string_equal(run.error.node, "failing");
    assert_null(rn_test_await(&run, "sum", 0));
    rn_test_close(&run);
}

static void cancelling_stops_running_work(void **state)
{
    (void)state;
    rn_test_run run;
    rn_test_open(&run, true);
    load_and_start(run.engine, adding);
    assert_int_equal(push_number(run.engine, 1), RN_OK);
    assert_non_null(rn_test_await(&run, "guess", 0));
    rn_engine_cancel(run.engine);
    assert_int_equal(rn_engine_wait(run.engine, NULL), RN_ERROR_CANCELLED);
    assert_null(rn_test_await(&run, "sum", 0));
    rn_test_close(&run);
}

static void free_when_done(void *user, const rn_error *error)
{
    rn_test_run *run = user;
    run->error = *error;
    rn_engine_free(run->engine);
}

static rn_frame *large_frame(bool provisional)
{
    rn_packer *packer = rn_pack_begin("result");
    rn_pack_text(packer, "key", "same");
    rn_pack_flag(packer, "provisional", provisional);
    memset(rn_pack_reserve(packer, "values", 8192), 0, 8192 * sizeof(double));
    return rn_pack_end(packer);
}

/* Pushes 64 KB frames at a stalled node, and counts them until the engine is full. */
static size_t frames_taken(bool provisional, size_t most)
{
    uv_loop_t loop;
    rn_test_run run = {0};
    assert_int_equal(uv_loop_init(&loop), 0);
    rn_config config = {.loop = &loop, .live = true, .on_done = free_when_done, .user = &run};
    assert_int_equal(rn_engine_create(&config, &run.engine, NULL), RN_OK);
    load_and_start(run.engine, "nodes: {stalled: }\nedges: [input -> stalled]");
    size_t taken = 0;
    while (taken < most && rn_engine_push(run.engine, large_frame(provisional), NULL) == RN_OK)
        taken++;
    rn_engine_cancel(run.engine);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(run.error.code, RN_ERROR_CANCELLED);
    assert_int_equal(uv_loop_close(&loop), 0);
    return taken;
}

static void a_stalled_node_pushes_back_unless_results_replace_each_other(void **state)
{
    (void)state;
    assert_in_range(frames_taken(false, 1000), 60, 130);
    assert_int_equal(frames_taken(true, 1000), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_end_gives_final_results_and_input_goes_on),
        cmocka_unit_test(a_live_run_answers_bad_input_and_goes_on),
        cmocka_unit_test(an_optional_node_with_too_little_leaves_a_note),
        cmocka_unit_test(the_lowest_failed_block_ends_the_run),
        cmocka_unit_test(cancelling_stops_running_work),
        cmocka_unit_test(a_stalled_node_pushes_back_unless_results_replace_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
