#include "tests/support/engine.h"

#include <stdlib.h>

#include "base/memory.h"
#include "tests/support/check.h"

static void keep_frame(void *user, const rn_frame *frame)
{
    rn_test_run *run = user;
    pthread_mutex_lock(&run->lock);
    if (!RN_GROW(run->frames, run->capacity, run->count + 1))
        abort();
    run->frames[run->count++] = rn_frame_retain(frame);
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
}

static void mark_done(void *user, const rn_error *error)
{
    (void)error;
    rn_test_run *run = user;
    pthread_mutex_lock(&run->lock);
    run->done = true;
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
}

void rn_test_open(rn_test_run *run, bool live)
{
    *run = (rn_test_run){0};
    pthread_mutex_init(&run->lock, NULL);
    pthread_cond_init(&run->changed, NULL);
    rn_config config = {.live = live, .on_frame = keep_frame, .on_done = mark_done, .user = run};
    assert_int_equal(rn_engine_create(&config, &run->engine, &run->error), RN_OK);
}

const rn_frame *rn_test_await(rn_test_run *run, const char *type, size_t index)
{
    const rn_frame *found = NULL;
    pthread_mutex_lock(&run->lock);
    for (size_t next = 0; !found && (next < run->count || !run->done);) {
        if (next == run->count)
            pthread_cond_wait(&run->changed, &run->lock);
        else if (rn_frame_is(run->frames[next++], type) && index-- == 0)
            found = run->frames[next - 1];
    }
    pthread_mutex_unlock(&run->lock);
    return found;
}

int rn_test_finish(rn_test_run *run)
{
    rn_engine_finish(run->engine);
    return rn_engine_wait(run->engine, &run->error);
}

void rn_test_close(rn_test_run *run)
{
    rn_engine_free(run->engine);
    for (size_t i = 0; i < run->count; i++)
        rn_frame_release(run->frames[i]);
    free(run->frames);
    pthread_cond_destroy(&run->changed);
    pthread_mutex_destroy(&run->lock);
}
