/* What a node may ask of the engine, besides emitting. */
#include "runtime/engine/engine.h"

const char *rn_node_name(const rn_node *node)
{
    return node->planned->name;
}

uint64_t rn_node_seed(const rn_node *node)
{
    return (uint64_t)node->engine->seed;
}

bool rn_node_is_live(const rn_node *node)
{
    return node->engine->plan.live;
}

struct uv_loop_s *rn_node_loop(const rn_node *node)
{
    return node->engine->loop;
}

static void set_and_wake(rn_node *node, bool *flag, bool value)
{
    pthread_mutex_lock(&node->engine->lock);
    *flag = value;
    if (node->engine->stage == RN_RUNNING)
        rn_aim(node);
    rn_wake(node);
    pthread_mutex_unlock(&node->engine->lock);
}

void rn_node_request_work(rn_node *node)
{
    if (rn_node_is_live(node))
        set_and_wake(node, &node->wants_work, true);
}

void rn_node_hold(rn_node *node)
{
    set_and_wake(node, &node->held, true);
}

void rn_node_release(rn_node *node)
{
    set_and_wake(node, &node->held, false);
}

void rn_node_pause(rn_node *node, bool paused)
{
    set_and_wake(node, &node->paused, paused);
}

void rn_node_closed(rn_node *node)
{
    set_and_wake(node, &node->closing, false);
}

void rn_node_settle_to(rn_node *node, uint64_t mark)
{
    pthread_mutex_lock(&node->engine->lock);
    node->ends = mark;
    if (mark > node->target)
        node->target = mark;
    rn_wake(node);
    pthread_mutex_unlock(&node->engine->lock);
}

void rn_node_settle(rn_node *node)
{
    rn_node_settle_to(node, node->ends + 1);
}

bool rn_node_is_blocked(rn_node *node)
{
    pthread_mutex_lock(&node->engine->lock);
    bool blocked = rn_outputs_full(node);
    node->was_blocked |= blocked;
    pthread_mutex_unlock(&node->engine->lock);
    return blocked;
}

uint64_t rn_node_new_sender(rn_node *node)
{
    pthread_mutex_lock(&node->engine->lock);
    uint64_t sender = ++node->engine->last_sender;
    pthread_mutex_unlock(&node->engine->lock);
    return sender;
}

void rn_node_abort(rn_node *node, const rn_error *error)
{
    pthread_mutex_lock(&node->engine->lock);
    rn_stop(node->engine, node, error);
    pthread_mutex_unlock(&node->engine->lock);
}
