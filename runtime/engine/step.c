/* One turn of one node: collect its work, hand it frames, and begin the work that is due. */
#include <stdio.h>

#include "runtime/engine/engine.h"
#include "runtime/frames/frame.h"

/* Frames in one turn, so that no node keeps the others waiting. */
enum { TURN_LENGTH = 256 };

static void unlock(const rn_node *node)
{
    pthread_mutex_unlock(&node->engine->lock);
}

static void lock(const rn_node *node)
{
    pthread_mutex_lock(&node->engine->lock);
}

static bool is_sound(const rn_node *node)
{
    return node->engine->outcome.code == RN_OK;
}

static void stop_if_failed(rn_node *node, int status, rn_error *error)
{
    if (status == RN_OK)
        return;
    rn_explain(error, status);
    rn_stop(node->engine, node, error);
}

void rn_aim(rn_node *node)
{
    uint64_t mark = RN_CLOSED, bypassing = RN_CLOSED;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const rn_edge *edge = node->inputs.items[i];
        uint64_t *lowest = edge->bypasses_input ? &bypassing : &mark;
        if (!edge->input->reply && edge->from->settled < *lowest)
            *lowest = edge->from->settled;
    }
    if (mark == RN_CLOSED)
        mark = bypassing;
    if (mark > node->target && !(mark == RN_CLOSED && node->held)) {
        node->target = mark;
        node->settle_after = node->inbox.added;
        rn_wake(node);
    }
}

static void pass_mark(rn_node *node, uint64_t mark)
{
    node->settled = mark;
    for (size_t i = 0; i < node->outputs.count; i++)
        rn_aim(node->outputs.items[i]->to);
    rn_wake_all(node->engine);
}

static void repeat_naming_keys(rn_packer *packer, const rn_item *refused)
{
    const char *keys = refused->edge ? refused->edge->input->naming_keys : NULL;
    const rn_value *root = rn_frame_root(refused->frame);
    rn_pack_value(packer, "id", rn_value_get(root, "id"));
    for (size_t i = 0; keys && i < rn_value_count(root); i++)
        if (rn_value_key(root, i) && rn_has_word(keys, rn_value_key(root, i)))
            rn_pack_value(packer, rn_value_key(root, i), rn_value_at(root, i));
}

static void report_refusal(rn_node *node, const rn_error *error, const rn_item *cause)
{
    rn_error unplaced = *error;
    unplaced.node[0] = '\0';
    rn_packer *packer = rn_pack_error(&unplaced);
    rn_pack_text(packer, "node", node->planned->name);
    if (cause)
        repeat_naming_keys(packer, cause);
    uint64_t sender = cause ? cause->sender : node->own_sender;
    stop_if_failed(node, rn_tell_host(node->engine, rn_pack_end(packer), sender), &(rn_error){0});
}

static void judge_work(rn_node *node, int status, rn_error *error)
{
    const rn_job *job = &node->job;
    bool waits_for_more = node->engine->plan.live && job->mark != RN_CLOSED;
    char text[sizeof *error + 128];
    if (!job->final && (status == RN_ERROR_INPUT || status == RN_ERROR_CANCELLED))
        return;
    rn_explain(error, status);
    if (status == RN_ERROR_INPUT && node->planned->optional && !error->file[0]) {
        size_t size = (size_t)snprintf(text, 128, "no result from %.100s: ", node->planned->name);
        rn_error_text(error, text + size, sizeof text - size);
        rn_note_locked(node, text, true);
    } else if (status == RN_ERROR_INPUT && waits_for_more) {
        report_refusal(node, error, NULL);
        node->changed = true;
    } else {
        stop_if_failed(node, status, error);
    }
    if (job->final && is_sound(node))
        pass_mark(node, job->mark);
}

static void collect(rn_node *node)
{
    rn_job *job = &node->job;
    int status = job->error.code;
    rn_error error = {0};
    unlock(node);
    int collected =
        node->type->collect ? node->type->collect(node, node->state, status, &error) : 0;
    lock(node);
    job->phase = RN_JOB_IDLE;
    if (status != RN_OK)
        judge_work(node, status, &job->error);
    /* A collect may hand back the status that it was given. */
    if (status == RN_OK)
        judge_work(node, collected, &error);
    else if (collected != status)
        stop_if_failed(node, collected, &error);
}

static void begin_work(rn_node *node, bool final)
{
    rn_job *job = &node->job;
    job->final = final;
    job->mark = node->target;
    job->cancelled = false;
    job->error = (rn_error){0};
    job->revision++;
    node->wants_work = false;
    if (final) {
        node->changed = false;
        rn_drop_notes(node, true);
    }
    unlock(node);
    int status =
        node->type->prepare ? node->type->prepare(node, node->state, final, &job->error) : 0;
    lock(node);
    if (status != RN_OK) {
        judge_work(node, status, &job->error);
    } else if (!node->type->work || rn_job_start(job, &job->error) != RN_OK) {
        collect(node);
    }
}

static bool is_due_to_settle(const rn_node *node)
{
    return node->target > node->settled && node->inbox.taken >= node->settle_after;
}

static bool begin_due_work(rn_node *node)
{
    bool settles = is_due_to_settle(node);
    if (node->job.phase != RN_JOB_IDLE) {
        if (settles && !node->job.final && !node->job.cancelled)
            rn_job_cancel(&node->job);
        return false;
    }
    if (settles && node->type->work && !node->changed && !node->wants_work)
        pass_mark(node, node->target);
    else if (settles ||
             (node->wants_work && node->target == node->settled && node->target != RN_CLOSED))
        begin_work(node, settles);
    else
        return false;
    return true;
}

static bool reads_files(const rn_node *node)
{
    return node->inputs.count == 0 && node->type->work && !node->type->on_loop;
}

/* Live input and a journal's replay wait until the graph's files are read, so that the first
 * frame finds them there. A replay may be what holds a file up, and then goes first. */
static bool waits_for_files(const rn_node *node)
{
    const rn_engine *engine = node->engine;
    bool is_input = node == engine->input || (engine->plan.live && node->inputs.count == 1 &&
                                              node->inputs.items[0]->from->type == &rn_inlet_node);
    bool is_replay = node->inbox.taken < node->sent_at_start && node != engine->output;
    for (size_t i = 0; (is_input || is_replay) && i < engine->node_count; i++) {
        const rn_node *source = engine->nodes[i];
        if (reads_files(source) && source->target == RN_CLOSED && source->settled != RN_CLOSED &&
            (is_input || !rn_outputs_full(source)))
            return true;
    }
    return false;
}

static bool may_receive(const rn_node *node)
{
    if (node->inbox.taken == node->inbox.added || node->paused || !is_sound(node))
        return false;
    if (is_due_to_settle(node) && node->job.phase == RN_JOB_IDLE)
        return false;
    /* Replies must drain, or a cycle could block itself. */
    return (node->has_reply_input || !rn_outputs_full(node)) && !waits_for_files(node);
}

static void receive(rn_node *node, rn_error *error)
{
    rn_item item = rn_take(node);
    rn_input input = {item.frame, item.edge ? item.edge->to_port : 0, item.sender,
                      item.edge && reads_files(item.edge->from)};
    node->changed = true;
    node->refused_last = false;
    unlock(node);
    node->answering = item.sender;
    int status = node->type->receive ? node->type->receive(node, node->state, &input, error) : 0;
    node->answering = node->own_sender;
    if (status == RN_OK) {
        rn_frame_release(item.frame);
        lock(node);
        return;
    }
    lock(node);
    rn_explain(error, status);
    node->refused_last = status == RN_ERROR_INPUT && node->engine->plan.live;
    if (node->refused_last)
        report_refusal(node, error, &item);
    else
        rn_stop(node->engine, node, error);
    rn_frame_release(item.frame);
    *error = (rn_error){0};
}

static bool take_turn(rn_node *node)
{
    bool unblocked = node->was_blocked && !rn_outputs_full(node) && is_sound(node);
    if (!unblocked && !may_receive(node))
        return false;
    rn_error error = {0};
    for (size_t i = 0; i < TURN_LENGTH && may_receive(node); i++)
        receive(node, &error);
    node->was_blocked &= rn_outputs_full(node);
    if (node->type->flush && is_sound(node)) {
        unlock(node);
        int status = node->type->flush(node, node->state, &error);
        lock(node);
        stop_if_failed(node, status, &error);
    }
    return true;
}

static bool tell_to_finish(rn_node *node)
{
    if (!node->engine->finish_asked || node->told_to_finish || !node->type->finish)
        return false;
    node->told_to_finish = true;
    unlock(node);
    node->type->finish(node, node->state);
    lock(node);
    return true;
}

bool rn_step(rn_node *node)
{
    bool acted = node->job.phase == RN_JOB_ENDED;
    node->stepping = true;
    if (acted)
        collect(node);
    acted |= is_sound(node) && tell_to_finish(node);
    acted |= take_turn(node);
    acted |= is_sound(node) && begin_due_work(node);
    node->stepping = false;
    return acted;
}
