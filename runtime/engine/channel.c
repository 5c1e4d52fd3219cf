/* Bounded inboxes, and the calls that put frames in them. */
#include <stdlib.h>

#include "runtime/engine/engine.h"
#include "runtime/frames/frame.h"

/* A frame is always let in; its sender then waits, so an inbox can pass this by a frame or so. */
enum { INBOX_LIMIT = 4 << 20 };

static rn_item *item_at(const rn_inbox *inbox, uint64_t place)
{
    return &inbox->ring[place & (inbox->capacity - 1)];
}

static bool grow(rn_inbox *inbox)
{
    rn_inbox larger = {.capacity = rn_max(16, 2 * inbox->capacity)};
    larger.ring = malloc(larger.capacity * sizeof *larger.ring);
    if (!larger.ring)
        return false;
    for (uint64_t place = inbox->taken; place < inbox->added; place++)
        *item_at(&larger, place) = *item_at(inbox, place);
    free(inbox->ring);
    inbox->ring = larger.ring;
    inbox->capacity = larger.capacity;
    return true;
}

static void count_out(rn_inbox *inbox, const rn_frame *frame)
{
    inbox->memory -= rn_frame_memory(frame);
    inbox->provisionals -= rn_frame_is_provisional(frame);
}

/* The place of a queued result that this one outdates, emptied; or NULL. */
static rn_item *take_place_of_outdated(rn_inbox *inbox, rn_item item)
{
    size_t unseen = rn_frame_is_result(item.frame) ? inbox->provisionals : 0;
    for (uint64_t place = inbox->added; unseen > 0;) {
        rn_item *old = item_at(inbox, --place);
        unseen -= rn_frame_is_provisional(old->frame);
        if (old->edge == item.edge && old->sender == item.sender &&
            rn_frame_replaces(item.frame, old->frame)) {
            count_out(inbox, old->frame);
            rn_frame_release(old->frame);
            return old;
        }
    }
    return NULL;
}

int rn_deliver(rn_node *node, rn_item item)
{
    rn_inbox *inbox = &node->inbox;
    rn_item *place = take_place_of_outdated(inbox, item);
    if (!place && inbox->added - inbox->taken == inbox->capacity && !grow(inbox)) {
        rn_frame_release(item.frame);
        return RN_ERROR_MEMORY;
    }
    *(place ? place : item_at(inbox, inbox->added++)) = item;
    inbox->memory += rn_frame_memory(item.frame);
    inbox->provisionals += rn_frame_is_provisional(item.frame);
    inbox->full |= inbox->memory >= INBOX_LIMIT;
    if (node == node->engine->input) {
        node->engine->last_input = uv_hrtime();
        node->engine->ends_asked += rn_frame_is(item.frame, "end");
    }
    rn_wake(node);
    return RN_OK;
}

rn_item rn_take(rn_node *node)
{
    rn_inbox *inbox = &node->inbox;
    rn_item item = *item_at(inbox, inbox->taken++);
    count_out(inbox, item.frame);
    if (inbox->full && inbox->memory <= INBOX_LIMIT / 2) {
        inbox->full = false;
        pthread_cond_broadcast(&node->engine->room);
        rn_wake_all(node->engine);
    }
    return item;
}

int rn_tell_host(rn_engine *engine, rn_frame *frame, uint64_t sender)
{
    return frame ? rn_deliver(engine->output, (rn_item){frame, NULL, sender}) : RN_ERROR_MEMORY;
}

bool rn_outputs_full(const rn_node *node)
{
    for (size_t i = 0; i < node->outputs.count; i++)
        if (node->outputs.items[i]->to->inbox.full)
            return true;
    /* Errors go straight to the output, and must not pile up there either. */
    return node->refused_last && node->engine->output->inbox.full;
}

/* The last edge takes over the frame if it carries it, which leaves *frame NULL. */
static int send_locked(rn_node *node, size_t port, rn_frame **frame, uint64_t sender)
{
    int status = *frame ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = 0; status == RN_OK && i < node->outputs.count; i++) {
        const rn_edge *edge = node->outputs.items[i];
        if (edge->from_port != port || !rn_port_carries(edge->input, rn_frame_type(*frame)))
            continue;
        rn_item item = {*frame, edge, sender};
        *frame = i + 1 < node->outputs.count ? rn_frame_retain(*frame) : NULL;
        status = rn_deliver(edge->to, item);
    }
    return status;
}

int rn_emit_all(rn_node *node, size_t port, rn_frame **frames, size_t count, uint64_t sender)
{
    int status = RN_OK;
    pthread_mutex_lock(&node->engine->lock);
    for (size_t i = 0; status == RN_OK && i < count; i++)
        status = send_locked(node, port, &frames[i], sender);
    pthread_mutex_unlock(&node->engine->lock);
    for (size_t i = 0; i < count; i++)
        rn_frame_release(frames[i]);
    return status;
}

int rn_emit_for(rn_node *node, size_t port, rn_frame *frame, uint64_t sender)
{
    return rn_emit_all(node, port, &frame, 1, sender);
}

int rn_emit(rn_node *node, size_t port, rn_frame *frame)
{
    return rn_emit_for(node, port, frame, node->answering);
}

int rn_job_emit_for(rn_job *job, size_t port, rn_frame *frame, uint64_t sender)
{
    rn_engine *engine = job->node->engine;
    pthread_mutex_lock(&engine->lock);
    while (!job->cancelled && rn_outputs_full(job->node))
        pthread_cond_wait(&engine->room, &engine->lock);
    /* Even cancelled work delivers what it has made: it may be the only copy of an input. */
    int status = send_locked(job->node, port, &frame, sender);
    if (status == RN_OK && engine->outcome.code != RN_OK)
        status = RN_ERROR_CANCELLED;
    pthread_mutex_unlock(&engine->lock);
    rn_frame_release(frame);
    return status;
}

int rn_job_emit(rn_job *job, size_t port, rn_frame *frame)
{
    return rn_job_emit_for(job, port, frame, job->node->own_sender);
}

static bool takes_input(const rn_engine *engine)
{
    return engine->stage == RN_RUNNING && engine->outcome.code == RN_OK && engine->input->held &&
           !engine->finish_asked;
}

static int push_locked(rn_engine *engine, rn_frame *frame, rn_error *error)
{
    bool may_wait = !engine->config.loop && !pthread_equal(pthread_self(), engine->loop_thread);
    while (may_wait && takes_input(engine) && engine->input->inbox.full)
        pthread_cond_wait(&engine->room, &engine->lock);
    if (engine->outcome.code != RN_OK) {
        if (error)
            *error = engine->outcome;
        return engine->outcome.code;
    }
    if (!takes_input(engine))
        return rn_fail(error, RN_ERROR_USAGE,
                       "frames can be pushed only into a live engine, between start and finish");
    if (engine->input->inbox.full)
        return rn_fail(error, RN_ERROR_FULL, "%s", rn_status_text(RN_ERROR_FULL));
    if (!frame || rn_deliver(engine->input,
                             (rn_item){rn_frame_retain(frame), NULL, engine->input->own_sender}))
        return rn_fail(error, RN_ERROR_MEMORY, "out of memory");
    return RN_OK;
}

int rn_engine_push(rn_engine *engine, rn_frame *frame, rn_error *error)
{
    pthread_mutex_lock(&engine->lock);
    int status = push_locked(engine, frame, error);
    pthread_mutex_unlock(&engine->lock);
    rn_frame_release(frame);
    return status;
}
