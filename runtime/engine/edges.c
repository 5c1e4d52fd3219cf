/* Joins ports, and puts the nodes in order. */
#include <stdio.h>
#include <string.h>

#include "runtime/engine/engine.h"

/* One end of a planned edge: a node and the ports that it may mean. */
typedef struct end {
    rn_node *node;
    const rn_port *ports;
    size_t first, past;
} end;

rn_node *rn_node_named(const rn_engine *engine, const char *path)
{
    const rn_planned_node *planned = rn_plan_node(&engine->plan, path);
    for (size_t i = 0; i < engine->node_count; i++)
        if (engine->nodes[i]->planned == planned)
            return engine->nodes[i];
    return NULL;
}

bool rn_port_carries(const rn_port *port, const char *type)
{
    return port->types[0] == '*' || rn_has_word(port->types, type);
}

static bool share_a_type(const rn_port *output, const rn_port *input)
{
    const char *types = output->types;
    bool shared = types[0] == '*' || input->types[0] == '*';
    for (size_t length = 0; !shared && (length = rn_next_word(&types)) > 0; types += length)
        shared = rn_word_place(input->types, types, length) != RN_NONE;
    return shared;
}

/* Leaves found->node NULL for a node that `when` left out. */
static int find_end(const rn_engine *engine, const rn_planned_edge *edge, bool is_input, end *found,
                    rn_error *error)
{
    const char *path = is_input ? edge->to : edge->from;
    const rn_planned_node *planned = NULL;
    int status = rn_plan_find_node(&engine->plan, path, edge->place, &planned, error);
    *found = (end){.node = rn_node_named(engine, path)};
    if (!found->node)
        return status;
    found->ports = is_input ? found->node->type->inputs : found->node->type->outputs;
    const char *dot = strchr(path, '.');
    for (; found->ports && found->ports[found->past].name; found->past++) {
        if (dot && strcmp(found->ports[found->past].name, dot + 1) == 0) {
            found->first = found->past++;
            return RN_OK;
        }
    }
    if (!dot)
        return RN_OK;
    status = rn_plan_fail(error, edge->place, "the node \"%s\" has no %s \"%s\"", planned->name,
                          is_input ? "input" : "output", dot + 1);
    return rn_offer_names(error, status, dot + 1, found->ports ? &found->ports->name : NULL,
                          sizeof *found->ports, found->past);
}

static int add_edge(rn_edge wanted)
{
    for (size_t i = 0; i < wanted.from->outputs.count; i++) {
        const rn_edge *old = wanted.from->outputs.items[i];
        if (old->to == wanted.to && old->from_port == wanted.from_port &&
            old->to_port == wanted.to_port)
            return RN_OK;
    }
    rn_edge *edge = RN_COPY(&wanted.from->engine->arena, rn_edge, &wanted, 1);
    rn_edge **output = edge ? RN_APPEND(wanted.from->outputs) : NULL;
    rn_edge **input = output ? RN_APPEND(wanted.to->inputs) : NULL;
    if (!input)
        return RN_ERROR_MEMORY;
    *output = *input = edge;
    wanted.to->has_reply_input |= wanted.input->reply;
    return RN_OK;
}

static const char *list_types(const end *side, char *text, size_t room)
{
    size_t size = 0;
    for (size_t i = side->first; i < side->past && size < room; i++)
        size += (size_t)snprintf(text + size, room - size, "%s%s", size > 0 ? " " : "",
                                 side->ports[i].types);
    return size > 0 ? text : "nothing";
}

static int connect_ends(const rn_planned_edge *planned, end from, end to, rn_error *error)
{
    bool joined = false;
    for (size_t out = from.first; out < from.past; out++) {
        for (size_t in = to.first; in < to.past; in++) {
            if (!share_a_type(&from.ports[out], &to.ports[in]))
                continue;
            joined = true;
            if (add_edge(
                    (rn_edge){from.node, to.node, out, in, &to.ports[in], planned->place, false}))
                return RN_ERROR_MEMORY;
        }
    }
    if (joined)
        return RN_OK;
    char sent[256];
    char taken[256];
    int code = rn_plan_fail(
        error, planned->place, "wrong port type: %s sends [%s], but %s takes [%s]", planned->from,
        list_types(&from, sent, sizeof sent), planned->to, list_types(&to, taken, sizeof taken));
    return rn_remedy(error, code, "join ports that share a frame type; `runnel nodes` lists them");
}

int rn_connect_nodes(rn_engine *engine, rn_error *error)
{
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < engine->plan.edges.count; i++) {
        const rn_planned_edge *planned = &engine->plan.edges.items[i];
        end from = {0};
        end to = {0};
        status = find_end(engine, planned, false, &from, error);
        if (status == RN_OK)
            status = find_end(engine, planned, true, &to, error);
        if (status == RN_OK && from.node && to.node)
            status = connect_ends(planned, from, to, error);
    }
    for (size_t i = 0; i < engine->input->inputs.count; i++) {
        const rn_node *feeder = engine->input->inputs.items[i]->from;
        for (size_t e = 0; e < feeder->outputs.count; e++)
            feeder->outputs.items[e]->bypasses_input =
                feeder->outputs.items[e]->to != engine->input;
    }
    return status;
}

/* An edge into the node from one of those that are not sorted yet. */
static const rn_edge *unsorted_input(const rn_node *node, size_t sorted)
{
    const rn_engine *engine = node->engine;
    for (size_t e = 0; e < node->inputs.count; e++)
        for (size_t i = sorted; !node->inputs.items[e]->input->reply && i < engine->node_count; i++)
            if (engine->nodes[i] == node->inputs.items[e]->from)
                return node->inputs.items[e];
    return NULL;
}

/* Every unsorted node has an unsorted input, so walking back along them ends on a cycle. */
static int fail_cycle(const rn_engine *engine, size_t sorted, rn_error *error)
{
    const rn_edge *edge = unsorted_input(engine->nodes[sorted], sorted);
    for (size_t i = 0; i < engine->node_count; i++)
        edge = unsorted_input(edge->from, sorted);
    int code = rn_plan_fail(error, edge->place, "the edge %s -> %s is part of a cycle",
                            edge->from->planned->name, edge->to->planned->name);
    return rn_remedy(error, code, "remove an edge of the cycle");
}

int rn_sort_nodes(rn_engine *engine, rn_error *error)
{
    rn_node **nodes = engine->nodes;
    for (size_t sorted = 0; sorted < engine->node_count; sorted++) {
        size_t next = sorted;
        while (next < engine->node_count && unsorted_input(nodes[next], sorted))
            next++;
        if (next == engine->node_count)
            return fail_cycle(engine, sorted, error);
        rn_node *ready = nodes[next];
        memmove(nodes + sorted + 1, nodes + sorted, (next - sorted) * sizeof(rn_node *));
        nodes[sorted] = ready;
    }
    return RN_OK;
}
