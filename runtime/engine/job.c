/* Each node's work runs on a thread of its own, so that short work never queues behind long. */
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/engine/engine.h"

/* In nanoseconds. */
enum { MILLISECOND = 1000 * 1000, SECOND = 1000 * MILLISECOND };
static const uint64_t report_interval = SECOND / 10, lull = SECOND / 50;
static const uint64_t longest_wait = (uint64_t)2 * SECOND, slice = (uint64_t)4 * MILLISECOND;

enum { NICENESS = 15 };

/* A batch run keeps to its number of threads. A live run lets the system share the cores. */
static void wait_for_core(rn_job *job)
{
    rn_engine *engine = job->node->engine;
    engine->jobs_waiting++;
    while (!engine->plan.live && engine->cores_busy >= engine->threads && !job->cancelled)
        pthread_cond_wait(&engine->cores, &engine->lock);
    if (--engine->jobs_waiting == 0)
        pthread_cond_broadcast(&engine->cores);
    engine->cores_busy++;
}

/* During a burst a refit would be stale at once, and would slow the answers. */
static void wait_for_lull(rn_job *job)
{
    rn_engine *engine = job->node->engine;
    uint64_t latest = uv_hrtime() + longest_wait;
    while (!job->cancelled) {
        uint64_t due = rn_min(engine->last_input + lull, latest);
        if (uv_hrtime() >= due)
            return;
        struct timespec until = {(time_t)(due / SECOND), (long)(due % SECOND)};
        pthread_cond_clockwait(&job->due, &engine->lock, CLOCK_MONOTONIC, &until);
    }
}

bool rn_job_is_refit(const rn_job *job)
{
    return !job->final && !job->node->type->urgent;
}

static bool has_the_turn(const rn_job *job)
{
    const rn_engine *engine = job->node->engine;
    for (size_t i = 0; i < engine->node_count; i++)
        if (engine->nodes[i]->job.turn != 0 && engine->nodes[i]->job.turn < job->turn)
            return false;
    return true;
}

/* Refits go one at a time, in the order they were asked for, and leave a core for the answers. With
 * more of them than cores, one that held a lock could wait a whole time slice, and an answer with
 * it. */
static void wait_for_turn(rn_job *job)
{
    rn_engine *engine = job->node->engine;
    job->turn = ++engine->turns;
    while (!job->cancelled && !has_the_turn(job))
        pthread_cond_wait(&engine->cores, &engine->lock);
}

static void run_work(rn_job *job)
{
    rn_node *node = job->node;
    rn_engine *engine = node->engine;
    job->phase = RN_JOB_RUNNING;
    if (rn_job_is_refit(job)) {
        wait_for_lull(job);
        wait_for_turn(job);
    }
    wait_for_core(job);
    bool in_vain = engine->outcome.code != RN_OK;
    pthread_mutex_unlock(&engine->lock);
    job->next_report = uv_hrtime() + report_interval;
    int status = in_vain ? RN_ERROR_CANCELLED : node->type->work(job, node->state, &job->error);
    rn_explain(&job->error, status);
    pthread_mutex_lock(&engine->lock);
    engine->cores_busy--;
    job->turn = 0;
    pthread_cond_broadcast(&engine->cores);
    job->phase = RN_JOB_ENDED;
    rn_wake(node);
}

/* Both settings affect the calling thread alone, and if they are refused, answers are only slower.
 * Since Linux 6.12, a waking thread takes the core at once only from one with a longer slice. */
void rn_stand_back(const rn_engine *engine)
{
    if (!engine->plan.live)
        return;
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t niceness;
        uint32_t priority;
        uint64_t slice, deadline, period;
    } attributes = {.size = sizeof attributes,
                    .policy = SCHED_BATCH,
                    .niceness = getpriority(PRIO_PROCESS, 0) + NICENESS,
                    .slice = slice};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void *serve_node(void *argument)
{
    rn_job *job = argument;
    rn_engine *engine = job->node->engine;
    uselocale(engine->locale);
    if (!job->node->type->urgent)
        rn_stand_back(engine);
    pthread_mutex_lock(&engine->lock);
    while (engine->stage == RN_RUNNING) {
        if (job->phase == RN_JOB_DUE)
            run_work(job);
        else
            pthread_cond_wait(&job->due, &engine->lock);
    }
    pthread_mutex_unlock(&engine->lock);
    return NULL;
}

int rn_job_start(rn_job *job, rn_error *error)
{
    int failure = job->has_thread ? 0 : rn_start_thread(&job->thread, serve_node, job);
    if (failure != 0)
        return rn_fail_system(error, NULL, "start a thread", failure);
    job->has_thread = true;
    job->phase = RN_JOB_DUE;
    pthread_cond_signal(&job->due);
    return RN_OK;
}

void rn_job_cancel(rn_job *job)
{
    job->cancelled = true;
    pthread_cond_signal(&job->due);
    pthread_cond_broadcast(&job->node->engine->room);
    pthread_cond_broadcast(&job->node->engine->cores);
}

bool rn_job_cancelled(const rn_job *job)
{
    return job && atomic_load_explicit(&job->cancelled, memory_order_relaxed);
}

rn_node *rn_job_node(const rn_job *job)
{
    return job ? job->node : NULL;
}

bool rn_job_is_final(const rn_job *job)
{
    return !job || job->final;
}

bool rn_job_is_last(const rn_job *job)
{
    return job && job->final && job->mark == RN_CLOSED;
}

rn_packer *rn_job_result(const rn_job *job, const char *type, const char *key)
{
    rn_packer *packer = rn_pack_begin(type);
    rn_pack_text(packer, "key", key);
    rn_pack_integer(packer, "revision", job ? job->revision : 1);
    rn_pack_flag(packer, "provisional", !rn_job_is_final(job));
    return packer;
}

void rn_job_progress(rn_job *job, const char *what, size_t done, size_t total)
{
    if (!job || !job->final)
        return;
    uint64_t now = uv_hrtime();
    uint64_t due = job->next_report;
    if (now < due ||
        !atomic_compare_exchange_strong(&job->next_report, &due, now + report_interval))
        return;
    rn_node *node = job->node;
    rn_packer *packer = rn_pack_begin("progress");
    rn_pack_text(packer, "key", rn_node_name(node));
    rn_pack_flag(packer, "provisional", true);
    rn_pack_text(packer, "node", rn_node_name(node));
    rn_pack_text(packer, "what", what);
    rn_pack_integer(packer, "done", (int64_t)done);
    rn_pack_integer(packer, "total", (int64_t)total);
    rn_frame *frame = rn_pack_end(packer);
    pthread_mutex_lock(&node->engine->lock);
    /* A report that finds no memory is not missed. */
    (void)rn_tell_host(node->engine, frame, node->own_sender);
    pthread_mutex_unlock(&node->engine->lock);
}
