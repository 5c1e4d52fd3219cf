/* Makes a plan's nodes, and fills in their options. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/engine/engine.h"

rn_node *rn_add_node(rn_engine *engine, const rn_planned_node *planned, const rn_node_type *type)
{
    rn_node *node = RN_NEW(&engine->arena, rn_node, 1);
    void *state = rn_arena_new(&engine->arena, 1, type->state_size);
    if (engine->arena.failed)
        return NULL;
    *node = (rn_node){.engine = engine, .planned = planned, .type = type, .state = state};
    node->job.node = node;
    node->changed = true;
    node->answering = node->own_sender = ++engine->last_sender;
    pthread_cond_init(&node->job.due, NULL);
    return engine->nodes[engine->node_count++] = node;
}

static int add_node(rn_engine *engine, const rn_planned_node *planned, rn_error *error)
{
    const rn_node_type *type = NULL;
    int status = rn_plan_find_type(&engine->plan, planned, &type, error);
    if (status != RN_OK)
        return status;
    rn_node *node = rn_add_node(engine, planned, type);
    return node ? rn_options_reset(type->options, &engine->arena, node->state, error)
                : RN_ERROR_MEMORY;
}

static int apply(rn_engine *engine, const char *target, const rn_setting *setting, rn_error *error)
{
    rn_node *node = rn_node_named(engine, target);
    const rn_option *option = NULL;
    if (!node)
        return RN_OK;
    int status = rn_plan_find_option(&engine->plan, target, setting->place, &option, error);
    return status == RN_OK ? rn_option_set(option, setting, &engine->arena, node->state, error)
                           : status;
}

static int apply_settings(rn_engine *engine, bool from_user, rn_error *error)
{
    const rn_plan *plan = &engine->plan;
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < plan->settings.count; i++) {
        const rn_setting *setting = &plan->settings.items[i];
        if (from_user == (setting->place.file != NULL))
            continue;
        if (strchr(setting->name, '.'))
            status = apply(engine, setting->name, setting, error);
        for (size_t p = 0; status == RN_OK && p < plan->parameters.count; p++)
            if (strcmp(plan->parameters.items[p].name, setting->name) == 0)
                status = apply(engine, plan->parameters.items[p].target, setting, error);
    }
    return status;
}

static int fail_unset(const rn_node *node, const char *path, rn_error *error)
{
    const rn_plan *plan = &node->engine->plan;
    for (size_t i = 0; i < plan->parameters.count; i++)
        if (strcmp(plan->parameters.items[i].target, path) == 0)
            return rn_fail(error, RN_ERROR_USAGE, "%s needs --%s", plan->name,
                           plan->parameters.items[i].name);
    return rn_remedy(error, rn_plan_fail(error, node->planned->place, "%s is not set", path),
                     "give it a value or a parameter");
}

/* Checks that required options are set, and keeps all for the run's record. */
static int record_options(rn_engine *engine, rn_error *error)
{
    rn_packer *packer = rn_pack_begin("options");
    rn_pack_open_map(packer, "options");
    int status = RN_OK;
    for (size_t i = 0; i < engine->node_count; i++) {
        const rn_node *node = engine->nodes[i];
        for (const rn_option *option = node->type->options; option && option->name; option++) {
            char path[256];
            snprintf(path, sizeof path, "%s.%s", node->planned->name, option->name);
            bool is_set = rn_option_is_set(option, node->state);
            if (is_set && !option->unrecorded)
                rn_option_pack(packer, path, option, node->state);
            if (!is_set && option->required && status == RN_OK)
                status = fail_unset(node, path, error);
        }
    }
    engine->options = rn_pack_end(packer);
    return engine->options ? status : RN_ERROR_MEMORY;
}

int rn_make_nodes(rn_engine *engine, bool all, rn_error *error)
{
    const rn_plan *plan = &engine->plan;
    engine->nodes = RN_NEW(&engine->arena, rn_node *, plan->nodes.count);
    int status = engine->nodes && !plan->arena.failed ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = 0; status == RN_OK && i < plan->nodes.count; i++) {
        const rn_planned_node *planned = &plan->nodes.items[i];
        if (all || !planned->when || rn_plan_any_given(plan, planned->when))
            status = add_node(engine, planned, error);
    }
    engine->input = rn_node_named(engine, "input");
    engine->output = rn_node_named(engine, "output");
    if (status == RN_OK)
        status = rn_plan_check_parameters(plan, error);
    if (status == RN_OK)
        status = apply_settings(engine, false, error);
    if (status == RN_OK)
        status = apply_settings(engine, true, error);
    if (status == RN_OK)
        status = rn_connect_nodes(engine, error);
    if (status == RN_OK)
        status = rn_sort_nodes(engine, error);
    if (status == RN_OK && !all)
        status = rn_plan_check_required(plan, error);
    if (status == RN_OK && !all)
        status = record_options(engine, error);
    return status == RN_OK && !all ? rn_cut(engine, error) : status;
}

static void free_node(rn_node *node)
{
    if (node->type->destroy)
        node->type->destroy(node->state);
    const rn_inbox *inbox = &node->inbox;
    for (uint64_t place = inbox->taken; place < inbox->added; place++)
        rn_frame_release(inbox->ring[place & (inbox->capacity - 1)].frame);
    rn_drop_notes(node, false);
    free(node->notes.items);
    free(node->inbox.ring);
    free(node->inputs.items);
    free(node->outputs.items);
    pthread_cond_destroy(&node->job.due);
}

void rn_free_nodes(rn_engine *engine)
{
    for (size_t i = 0; i < engine->node_count; i++)
        free_node(engine->nodes[i]);
    rn_frame_release(engine->options);
    rn_arena_free(&engine->arena);
    engine->options = NULL;
    engine->node_count = 0;
}
