/* The embedding API. */
#include "runtime/engine/engine.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const rn_option engine_options[] = {
    {.name = "seed",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(rn_engine, seed),
     .initial = "1",
     .max = (double)LONG_MAX},
    {.name = "threads",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(rn_engine, threads),
     .min = 1,
     .max = 1024},
    {.name = "only", .type = RN_OPTION_TEXT, .offset = offsetof(rn_engine, only)},
    {.name = "without", .type = RN_OPTION_TEXT, .offset = offsetof(rn_engine, without)},
    {.name = "cuts", .type = RN_OPTION_TEXT, .offset = offsetof(rn_engine, cuts)},
    {0},
};

int rn_explain(rn_error *error, int status)
{
    if (!error)
        return status;
    if (status != RN_OK && (error->code != status || !error->message[0]))
        rn_fail(error, status, "%s", rn_status_text(status));
    error->code = status;
    return status;
}

/* A call that plans the run: it works in the C locale, with an error of its own. */
typedef struct call {
    rn_error error;
    locale_t host_locale;
} call;

static int begin_call(const rn_engine *engine, call *current)
{
    *current = (call){.host_locale = uselocale(engine->locale)};
    if (engine->loop)
        return rn_fail(&current->error, RN_ERROR_USAGE, "the engine has been started already");
    return RN_OK;
}

static int end_call(call *current, int status, rn_error *error)
{
    uselocale(current->host_locale);
    if (rn_explain(&current->error, status) != RN_OK && error)
        *error = current->error;
    return status;
}

int rn_engine_create(const rn_config *config, rn_engine **engine, rn_error *error)
{
    rn_engine *created = calloc(1, sizeof *created);
    *engine = NULL;
    if (!created)
        return rn_fail(error, RN_ERROR_MEMORY, "out of memory");
    if (config)
        created->config = *config;
    created->plan.live = created->config.live;
    created->threads = uv_available_parallelism();
    created->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    pthread_mutex_init(&created->lock, NULL);
    pthread_cond_init(&created->room, NULL);
    pthread_cond_init(&created->dispatch, NULL);
    pthread_cond_init(&created->cores, NULL);
    if (!created->locale || rn_plan_init(&created->plan) != RN_OK) {
        rn_engine_free(created);
        return rn_fail(error, RN_ERROR_MEMORY, "out of memory");
    }
    *engine = created;
    return rn_options_reset(engine_options, NULL, created, error);
}

void rn_engine_free(rn_engine *engine)
{
    if (!engine)
        return;
    rn_engine_cancel(engine);
    if (engine->loop_thread_runs)
        pthread_join(engine->loop_thread, NULL);
    rn_free_nodes(engine);
    if (engine->loop == &engine->own_loop)
        uv_loop_close(engine->loop);
    rn_plan_free(&engine->plan);
    if (engine->locale)
        freelocale(engine->locale);
    pthread_cond_destroy(&engine->cores);
    pthread_cond_destroy(&engine->dispatch);
    pthread_cond_destroy(&engine->room);
    pthread_mutex_destroy(&engine->lock);
    free(engine->helpers.items);
    free(engine);
}

int rn_engine_load(rn_engine *engine, const char *graph, rn_error *error)
{
    call current;
    int status = begin_call(engine, &current);
    if (status == RN_OK)
        status = rn_plan_load(&engine->plan, graph, &current.error);
    return end_call(&current, status, error);
}

int rn_engine_load_text(rn_engine *engine, const char *name, const char *yaml, rn_error *error)
{
    call current;
    int status = begin_call(engine, &current);
    if (status == RN_OK)
        status = rn_plan_load_text(&engine->plan, name, yaml, &current.error);
    return end_call(&current, status, error);
}

static int set(rn_engine *engine, const char *name, const char *value, rn_error *error)
{
    if (!name || !value)
        return rn_fail(error, RN_ERROR_USAGE, "a setting needs a name and a value");
    for (const rn_option *option = engine_options; option->name; option++) {
        if (strcmp(option->name, name) != 0)
            continue;
        rn_setting setting = {.name = name, .value = rn_arena_text(&engine->plan.arena, value)};
        return setting.value ? rn_option_set(option, &setting, NULL, engine, error)
                             : RN_ERROR_MEMORY;
    }
    return rn_plan_set(&engine->plan, name, value, error);
}

int rn_engine_set(rn_engine *engine, const char *name, const char *value, rn_error *error)
{
    call current;
    int status = begin_call(engine, &current);
    if (status == RN_OK)
        status = set(engine, name, value, &current.error);
    return end_call(&current, status, error);
}

int rn_engine_check(rn_engine *engine, rn_error *error)
{
    call current;
    int status = begin_call(engine, &current);
    if (status == RN_OK) {
        status = rn_make_nodes(engine, true, &current.error);
        rn_free_nodes(engine);
    }
    return end_call(&current, status, error);
}

rn_frame *rn_engine_describe(const rn_engine *engine)
{
    return rn_plan_describe(&engine->plan);
}

static int start(rn_engine *engine, rn_error *error)
{
    if (!engine->plan.name)
        return rn_fail(error, RN_ERROR_USAGE, "no graph is loaded");
    int status = rn_make_nodes(engine, false, error);
    if (status == RN_OK)
        return rn_launch(engine, error);
    rn_free_nodes(engine);
    return status;
}

int rn_engine_start(rn_engine *engine, rn_error *error)
{
    call current;
    int status = begin_call(engine, &current);
    if (status == RN_OK)
        status = start(engine, &current.error);
    return end_call(&current, status, error);
}

void rn_engine_finish(rn_engine *engine)
{
    engine->finish_asked = true;
    rn_wake_loop(engine);
}

void rn_engine_cancel(rn_engine *engine)
{
    engine->cancel_asked = true;
    rn_wake_loop(engine);
}

int rn_engine_wait(rn_engine *engine, rn_error *error)
{
    if (engine->loop != &engine->own_loop ||
        (engine->loop_thread_runs && pthread_equal(pthread_self(), engine->loop_thread)))
        return rn_fail(error, RN_ERROR_USAGE,
                       "only a run on the engine's own loop can be waited for, and not from its "
                       "callbacks");
    if (engine->loop_thread_runs)
        pthread_join(engine->loop_thread, NULL);
    engine->loop_thread_runs = false;
    if (error)
        *error = engine->outcome;
    return engine->outcome.code;
}
