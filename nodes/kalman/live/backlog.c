#include "nodes/kalman/live/backlog.h"

#include <stdlib.h>

typedef struct rn_kalman_waiting {
    struct rn_kalman_waiting *next;
    rn_frame *frame;
    uint64_t sender;
} waiting;

static waiting *peek(rn_kalman_backlog *backlog)
{
    pthread_mutex_lock(&backlog->lock);
    waiting *first = backlog->first;
    pthread_mutex_unlock(&backlog->lock);
    return first;
}

static int add(rn_kalman_backlog *backlog, const rn_input *input)
{
    waiting *item = malloc(sizeof *item);
    if (!item)
        return RN_ERROR_MEMORY;
    *item = (waiting){.frame = rn_frame_retain(input->frame), .sender = input->sender};
    pthread_mutex_lock(&backlog->lock);
    *(backlog->first ? &backlog->last->next : &backlog->first) = item;
    backlog->last = item;
    pthread_mutex_unlock(&backlog->lock);
    return RN_OK;
}

static void drop(rn_kalman_backlog *backlog, waiting *first)
{
    pthread_mutex_lock(&backlog->lock);
    backlog->first = first->next;
    pthread_mutex_unlock(&backlog->lock);
    rn_frame_release(first->frame);
    free(first);
}

static int take(rn_kalman_online *online, rn_job *job, const rn_frame *frame, rn_frame **answer,
                rn_error *error)
{
    if (rn_frame_is(frame, "sample"))
        return rn_kalman_online_answer(job, online, frame, answer, error);
    rn_kalman_online_use(online, frame);
    return RN_OK;
}

int rn_kalman_backlog_receive(rn_kalman_backlog *backlog, rn_node *node, const rn_input *input,
                              rn_error *error)
{
    if (peek(backlog) || (rn_frame_is(input->frame, "sample") &&
                          rn_kalman_online_is_slow(backlog->online, input->frame))) {
        rn_node_request_work(node);
        return add(backlog, input);
    }
    rn_frame *answer = NULL;
    int status = take(backlog->online, NULL, input->frame, &answer, error);
    return answer ? rn_emit(node, backlog->port, answer) : status;
}

int rn_kalman_backlog_work(rn_kalman_backlog *backlog, rn_job *job)
{
    int status = RN_OK;
    for (waiting *item = NULL; status == RN_OK && (item = peek(backlog));) {
        rn_frame *answer = NULL;
        rn_error refusal = {0};
        status = rn_job_cancelled(job) ? RN_ERROR_CANCELLED
                                       : take(backlog->online, job, item->frame, &answer, &refusal);
        if (status == RN_ERROR_CANCELLED)
            return status;
        if (status == RN_ERROR_INPUT) {
            rn_note(rn_job_node(job), "a sample has no online estimate: %s", refusal.message);
            status = RN_OK;
        }
        if (answer)
            status = rn_job_emit_for(job, backlog->port, answer, item->sender);
        drop(backlog, item);
    }
    return status;
}

void rn_kalman_backlog_free(rn_kalman_backlog *backlog)
{
    while (backlog->first)
        drop(backlog, backlog->first);
    rn_kalman_online_free(backlog->online);
}
