/* Helper threads, which take blocks from any job while a core is free. */
#include "runtime/engine/engine.h"

typedef struct rn_batch {
    struct rn_batch *next;
    rn_job *job;
    int (*body)(void *context, size_t block);
    void *context;
    size_t count;
    atomic_size_t next_block;
    size_t helpers;
    pthread_cond_t helpers_left;
    size_t failed_block;
    int status;
} rn_batch;

/* Blocks are claimed in order and run to their end, so the lowest failure is always seen. */
static void record_failure(rn_batch *batch, size_t block, int status)
{
    pthread_mutex_t *lock = &batch->job->node->engine->lock;
    batch->next_block = batch->count;
    pthread_mutex_lock(lock);
    if (batch->status == RN_OK || block < batch->failed_block) {
        batch->status = status;
        batch->failed_block = block;
    }
    pthread_mutex_unlock(lock);
}

static bool run_block(rn_batch *batch)
{
    size_t block = batch->next_block++;
    if (block >= batch->count)
        return false;
    int status =
        rn_job_cancelled(batch->job) ? RN_ERROR_CANCELLED : batch->body(batch->context, block);
    if (status != RN_OK)
        record_failure(batch, block, status);
    return true;
}

static rn_batch *batch_to_help(const rn_engine *engine)
{
    if (engine->cores_busy >= engine->threads || engine->jobs_waiting > 0)
        return NULL;
    bool is_last_core = engine->cores_busy + 1 == engine->threads;
    rn_batch *batch = engine->batches;
    while (batch &&
           (batch->next_block >= batch->count || (is_last_core && rn_job_is_refit(batch->job))))
        batch = batch->next;
    return batch;
}

static void help_with(rn_engine *engine, rn_batch *batch)
{
    engine->cores_busy++;
    batch->helpers++;
    pthread_mutex_unlock(&engine->lock);
    /* A job that waits for a core goes first: its serial parts then overlap with this one. */
    while (run_block(batch) && engine->jobs_waiting == 0) {
    }
    pthread_mutex_lock(&engine->lock);
    engine->cores_busy--;
    if (--batch->helpers == 0)
        pthread_cond_signal(&batch->helpers_left);
    if (engine->jobs_waiting > 0)
        pthread_cond_broadcast(&engine->cores);
}

static void *help(void *argument)
{
    rn_engine *engine = argument;
    uselocale(engine->locale);
    rn_stand_back(engine);
    pthread_mutex_lock(&engine->lock);
    while (engine->stage == RN_RUNNING) {
        rn_batch *batch = batch_to_help(engine);
        if (batch)
            help_with(engine, batch);
        else
            pthread_cond_wait(&engine->cores, &engine->lock);
    }
    pthread_mutex_unlock(&engine->lock);
    return NULL;
}

/* Fewer helpers than wanted only make the work slower. */
static void start_helpers(rn_engine *engine, size_t blocks)
{
    size_t wanted = rn_min((size_t)engine->threads, blocks) - 1;
    while (engine->helpers.count < wanted &&
           RN_GROW(engine->helpers.items, engine->helpers.capacity, wanted) &&
           rn_start_thread(&engine->helpers.items[engine->helpers.count], help, engine) == 0)
        engine->helpers.count++;
}

static int run_shared(rn_engine *engine, rn_batch *batch)
{
    pthread_cond_init(&batch->helpers_left, NULL);
    pthread_mutex_lock(&engine->lock);
    start_helpers(engine, batch->count);
    batch->next = engine->batches;
    engine->batches = batch;
    if (engine->cores_busy < engine->threads)
        pthread_cond_broadcast(&engine->cores);
    pthread_mutex_unlock(&engine->lock);

    while (run_block(batch)) {
    }

    pthread_mutex_lock(&engine->lock);
    rn_batch **link = &engine->batches;
    while (*link != batch)
        link = &(*link)->next;
    *link = batch->next;
    while (batch->helpers > 0)
        pthread_cond_wait(&batch->helpers_left, &engine->lock);
    pthread_mutex_unlock(&engine->lock);
    pthread_cond_destroy(&batch->helpers_left);
    return batch->status;
}

int rn_job_parallel(rn_job *job, size_t count, int (*body)(void *context, size_t block),
                    void *context)
{
    if (job && count > 1 && job->node->engine->threads > 1) {
        rn_batch batch = {.job = job, .body = body, .context = context, .count = count};
        return run_shared(job->node->engine, &batch);
    }
    int status = RN_OK;
    for (size_t block = 0; status == RN_OK && block < count; block++)
        status = rn_job_cancelled(job) ? RN_ERROR_CANCELLED : body(context, block);
    return status;
}
