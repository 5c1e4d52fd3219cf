/* The two threads that step nodes, and a run's way from start to end. */
#include <sched.h>
#include <signal.h>
#include <stdio.h>

#include "runtime/engine/engine.h"

enum { STACK_SIZE = 4 << 20, PASSES_IN_A_TURN = 4 };

int rn_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

void rn_wake_loop(rn_engine *engine)
{
    engine->waking++;
    if (engine->can_wake)
        uv_async_send(&engine->wake_up);
    engine->waking--;
}

static void wake(rn_engine *engine, bool loop)
{
    if (loop && !engine->loop_woken) {
        engine->loop_woken = true;
        rn_wake_loop(engine);
    } else if (!loop && !engine->dispatcher_woken) {
        engine->dispatcher_woken = true;
        pthread_cond_signal(&engine->dispatch);
    }
}

void rn_wake(rn_node *node)
{
    wake(node->engine, node->type->on_loop);
}

void rn_wake_all(rn_engine *engine)
{
    wake(engine, true);
    wake(engine, false);
}

void rn_stop(rn_engine *engine, const rn_node *node, const rn_error *error)
{
    if (engine->outcome.code != RN_OK)
        return;
    engine->outcome = *error;
    rn_explain(&engine->outcome, error->code);
    if (node)
        snprintf(engine->outcome.node, sizeof engine->outcome.node, "%s", node->planned->name);
    for (size_t i = 0; i < engine->node_count; i++)
        rn_job_cancel(&engine->nodes[i]->job);
    rn_wake_all(engine);
}

static bool step_nodes(rn_engine *engine, bool on_loop)
{
    bool acted = false;
    for (size_t i = 0; i < engine->node_count && engine->stage == RN_RUNNING; i++)
        if (engine->nodes[i]->type->on_loop == on_loop)
            acted |= rn_step(engine->nodes[i]);
    return acted;
}

static bool has_come_to_rest(const rn_engine *engine)
{
    for (size_t i = 0; i < engine->node_count; i++) {
        const rn_node *node = engine->nodes[i];
        bool drained = node->settled == RN_CLOSED && node->inbox.taken == node->inbox.added;
        if (node->stepping || node->job.phase != RN_JOB_IDLE ||
            (!drained && engine->outcome.code == RN_OK))
            return false;
    }
    return true;
}

static void *dispatch(void *argument)
{
    rn_engine *engine = argument;
    uselocale(engine->locale);
    pthread_mutex_lock(&engine->lock);
    while (engine->stage == RN_RUNNING) {
        engine->dispatcher_woken = false;
        if (step_nodes(engine, false) || engine->dispatcher_woken)
            continue;
        if (has_come_to_rest(engine))
            wake(engine, true);
        pthread_cond_wait(&engine->dispatch, &engine->lock);
    }
    pthread_mutex_unlock(&engine->lock);
    return NULL;
}

/* All of them are idle by now. */
static void join_threads(rn_engine *engine)
{
    pthread_cond_broadcast(&engine->dispatch);
    pthread_cond_broadcast(&engine->cores);
    pthread_cond_broadcast(&engine->room);
    for (size_t i = 0; i < engine->node_count; i++)
        pthread_cond_broadcast(&engine->nodes[i]->job.due);
    pthread_mutex_unlock(&engine->lock);
    if (engine->has_dispatcher)
        pthread_join(engine->dispatcher, NULL);
    for (size_t i = 0; i < engine->helpers.count; i++)
        pthread_join(engine->helpers.items[i], NULL);
    for (size_t i = 0; i < engine->node_count; i++)
        if (engine->nodes[i]->job.has_thread)
            pthread_join(engine->nodes[i]->job.thread, NULL);
    pthread_mutex_lock(&engine->lock);
}

/* The notes that came before a failure often explain it. */
static void tell_last_notes(rn_engine *engine)
{
    while (engine->output->inbox.taken < engine->output->inbox.added) {
        rn_item item = rn_take(engine->output);
        pthread_mutex_unlock(&engine->lock);
        if (rn_frame_is(item.frame, "note"))
            rn_call_host(engine, item.frame);
        rn_frame_release(item.frame);
        pthread_mutex_lock(&engine->lock);
    }
}

static void begin_closing(rn_engine *engine)
{
    engine->stage = RN_CLOSING;
    join_threads(engine);
    tell_last_notes(engine);
    rn_error outcome = engine->outcome;
    for (size_t i = 0; i < engine->node_count; i++) {
        rn_node *node = engine->nodes[i];
        if (!node->started || !node->type->close)
            continue;
        node->closing = true;
        pthread_mutex_unlock(&engine->lock);
        node->type->close(node, node->state, &outcome);
        pthread_mutex_lock(&engine->lock);
    }
}

static void report_done(uv_handle_t *handle)
{
    rn_engine *engine = handle->data;
    /* A copy, as the host may free the engine. */
    rn_error outcome = engine->outcome;
    if (engine->reports_done && engine->config.on_done)
        engine->config.on_done(engine->config.user, &outcome);
}

static void end_if_closed(rn_engine *engine)
{
    for (size_t i = 0; i < engine->node_count; i++)
        if (engine->nodes[i]->closing)
            return;
    engine->stage = RN_ENDED;
    engine->can_wake = false;
    while (engine->waking > 0)
        sched_yield();
    uv_close((uv_handle_t *)&engine->wake_up, report_done);
}

static void take_loop_turn(uv_async_t *handle)
{
    rn_engine *engine = handle->data;
    engine->host_locale = uselocale(engine->locale);
    pthread_mutex_lock(&engine->lock);
    if (engine->cancel_asked && engine->stage == RN_RUNNING)
        rn_stop(engine, NULL, &(rn_error){.code = RN_ERROR_CANCELLED});
    if (engine->finish_asked) {
        wake(engine, false);
        pthread_cond_broadcast(&engine->room);
    }
    /* The last pass of a turn that ends idle holds the lock throughout, so it misses nothing. */
    engine->loop_woken = true;
    bool acted = true;
    for (size_t pass = 0; acted && pass < PASSES_IN_A_TURN; pass++)
        acted = step_nodes(engine, true);
    engine->loop_woken = false;
    if (acted)
        wake(engine, true);
    if (engine->stage == RN_RUNNING && has_come_to_rest(engine))
        begin_closing(engine);
    if (engine->stage == RN_CLOSING)
        end_if_closed(engine);
    pthread_mutex_unlock(&engine->lock);
    uselocale(engine->host_locale);
}

static void *run_own_loop(void *argument)
{
    rn_engine *engine = argument;
    uv_run(engine->loop, UV_RUN_DEFAULT);
    return NULL;
}

static void start_nodes(rn_engine *engine)
{
    for (size_t i = 0; i < engine->node_count && engine->outcome.code == RN_OK; i++) {
        rn_node *node = engine->nodes[i];
        rn_error error = {0};
        node->started = true;
        int status = node->type->start ? node->type->start(node, node->state, &error) : RN_OK;
        if (rn_explain(&error, status) != RN_OK)
            rn_node_abort(node, &error);
    }
}

static void stop_unless_started(rn_engine *engine, int failure, bool *started)
{
    rn_error error;
    *started = failure == 0;
    if (failure != 0) {
        rn_fail_system(&error, NULL, "start a thread", failure);
        rn_stop(engine, NULL, &error);
    }
}

static int open_loop(rn_engine *engine, rn_error *error)
{
    int failure = engine->config.loop ? 0 : uv_loop_init(&engine->own_loop);
    if (failure == 0) {
        engine->loop = engine->config.loop ? engine->config.loop : &engine->own_loop;
        failure = uv_async_init(engine->loop, &engine->wake_up, take_loop_turn);
    }
    engine->wake_up.data = engine;
    engine->can_wake = failure == 0;
    return failure == 0 ? RN_OK : rn_fail_system(error, NULL, "start the event loop", -failure);
}

int rn_launch(rn_engine *engine, rn_error *error)
{
    int status = open_loop(engine, error);
    if (status != RN_OK)
        return status;
    start_nodes(engine);
    pthread_mutex_lock(&engine->lock);
    engine->stage = RN_RUNNING;
    for (size_t i = 0; i < engine->node_count; i++) {
        engine->nodes[i]->sent_at_start = engine->nodes[i]->inbox.added;
        rn_aim(engine->nodes[i]);
    }
    rn_wake_all(engine);
    stop_unless_started(engine, rn_start_thread(&engine->dispatcher, dispatch, engine),
                        &engine->has_dispatcher);
    if (!engine->config.loop && engine->outcome.code == RN_OK)
        stop_unless_started(engine, rn_start_thread(&engine->loop_thread, run_own_loop, engine),
                            &engine->loop_thread_runs);
    /* Handles can close only on a running loop, so on the host's a failure comes by on_done. */
    bool runs = engine->reports_done = engine->config.loop || engine->loop_thread_runs;
    pthread_mutex_unlock(&engine->lock);
    if (runs)
        return RN_OK;
    run_own_loop(engine);
    *error = engine->outcome;
    return error->code;
}
