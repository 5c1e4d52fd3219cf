/* Shares a graph between two processes. Each runs the same command, one with `only` set to some
 * nodes and the other with `without`; every edge between them becomes an outlet and an inlet. */
#include <stdio.h>
#include <string.h>

#include "runtime/streams/stream.h"

/* For the other process to start. */
static const double wait_seconds = 60;

static bool is_here(const rn_node *node)
{
    const rn_engine *engine = node->engine;
    const char *named = engine->only ? engine->only : engine->without;
    return rn_has_word(named, node->planned->name) == (engine->only != NULL);
}

static int check(const rn_engine *engine, rn_error *error)
{
    if (!engine->cuts || !engine->only == !engine->without)
        return rn_fail(error, RN_ERROR_USAGE,
                       "to cut a graph, set `cuts` to a folder, and `only` or `without` to nodes");
    const char *names = engine->only ? engine->only : engine->without;
    for (size_t length = 0; (length = rn_next_word(&names)) > 0; names += length) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        const rn_planned_node *planned = NULL;
        int status = rn_plan_find_node(&engine->plan, name, (rn_place){0}, &planned, error);
        if (status != RN_OK)
            return status;
        if (!planned->place.file || strcmp(planned->type, rn_socket_node.name) == 0)
            return rn_fail(error, RN_ERROR_USAGE,
                           "%s stays with the main process: name the node beside it", name);
    }
    return RN_OK;
}

static rn_node *add_end(rn_engine *engine, const rn_node_type *type, const rn_edge *edge)
{
    rn_arena *arena = &engine->arena;
    const char *name = rn_arena_format(arena, "%s.%zu-%s.%zu", edge->from->planned->name,
                                       edge->from_port, edge->to->planned->name, edge->to_port);
    rn_planned_node *planned = RN_NEW(arena, rn_planned_node, 1);
    const char *socket = name ? rn_arena_format(arena, "%s/%s", engine->cuts, name) : NULL;
    if (arena->failed)
        return NULL;
    *planned = (rn_planned_node){.name = name, .type = type->name};
    rn_node *end = rn_add_node(engine, planned, type);
    if (end)
        *(rn_stream *)end->state = (rn_stream){.socket = socket, .wait = wait_seconds, .cut = true};
    return end;
}

static int cut_edge(rn_engine *engine, rn_edge *edge)
{
    bool leaves = is_here(edge->from);
    rn_node *end = add_end(engine, leaves ? &rn_outlet_node : &rn_inlet_node, edge);
    /* The outlet takes only the types that the far port takes, and always waits for their end. */
    rn_port *port = RN_COPY(&engine->arena, rn_port, edge->input, 1);
    rn_edge **slot = !end || !port ? NULL
                     : leaves      ? RN_APPEND(end->inputs)
                                   : RN_APPEND(end->outputs);
    if (!slot)
        return RN_ERROR_MEMORY;
    *slot = edge;
    port->reply = false;
    if (leaves) {
        edge->to = end;
        edge->to_port = 0;
        edge->input = port;
    } else {
        edge->from = end;
        edge->from_port = 0;
    }
    return RN_OK;
}

/* A node of the other process stays as a hub without edges, which has nothing to do. */
static void stand_down(rn_node *node)
{
    node->elsewhere = true;
    node->inputs.count = node->outputs.count = 0;
    if (node == node->engine->input || node == node->engine->output)
        return;
    if (node->type->destroy)
        node->type->destroy(node->state);
    node->type = &rn_hub_node;
}

int rn_cut(rn_engine *engine, rn_error *error)
{
    if (!engine->cuts && !engine->only && !engine->without)
        return RN_OK;
    size_t count = engine->node_count, room = count;
    for (size_t i = 0; i < count; i++)
        room += engine->nodes[i]->outputs.count;
    rn_node **nodes = RN_NEW(&engine->arena, rn_node *, room);
    if (!nodes)
        return RN_ERROR_MEMORY;
    engine->nodes = memcpy(nodes, engine->nodes, count * sizeof(rn_node *));
    int status = check(engine, error);
    for (size_t i = 0; i < count; i++) {
        for (size_t e = 0; status == RN_OK && e < nodes[i]->outputs.count; e++) {
            rn_edge *edge = nodes[i]->outputs.items[e];
            if (is_here(edge->from) != is_here(edge->to))
                status = cut_edge(engine, edge);
        }
    }
    for (size_t i = 0; status == RN_OK && i < count; i++)
        if (!is_here(nodes[i]))
            stand_down(nodes[i]);
    return status;
}
