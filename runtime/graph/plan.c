#include "runtime/graph/plan.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rn_plan_init(rn_plan *plan)
{
    if (!RN_GROW(plan->nodes.items, plan->nodes.capacity, 2))
        return RN_ERROR_MEMORY;
    plan->nodes.items[plan->nodes.count++] = (rn_planned_node){.name = "input", .type = "input"};
    plan->nodes.items[plan->nodes.count++] = (rn_planned_node){.name = "output", .type = "output"};
    return rn_plan_add_shipped_types(plan);
}

void rn_plan_free(rn_plan *plan)
{
    free(plan->nodes.items);
    free(plan->edges.items);
    free(plan->parameters.items);
    free(plan->settings.items);
    free(plan->types.items);
    rn_names_free(&plan->included);
    rn_names_free(&plan->required);
    rn_arena_free(&plan->arena);
}

int rn_plan_fail(rn_error *error, rn_place place, const char *format, ...)
{
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    int code = place.file ? RN_ERROR_GRAPH : RN_ERROR_USAGE;
    rn_fail_at(error, place.file, place.line, "%s", message);
    if (error)
        error->code = code;
    return code;
}

rn_planned_node *rn_plan_node(const rn_plan *plan, const char *path)
{
    for (size_t i = 0; i < plan->nodes.count; i++)
        if (rn_word_place(plan->nodes.items[i].name, path, strcspn(path, ".")) == 0)
            return &plan->nodes.items[i];
    return NULL;
}

const rn_parameter *rn_plan_parameter(const rn_plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->parameters.count; i++)
        if (strcmp(plan->parameters.items[i].name, name) == 0)
            return &plan->parameters.items[i];
    return NULL;
}

int rn_plan_find_node(const rn_plan *plan, const char *path, rn_place place,
                      const rn_planned_node **node, rn_error *error)
{
    *node = rn_plan_node(plan, path);
    if (*node)
        return RN_OK;
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(path, "."), path);
    int code = rn_plan_fail(error, place, "the graph has no node \"%s\"", name);
    return rn_offer_names(error, code, name, &plan->nodes.items->name, sizeof **node,
                          plan->nodes.count);
}

int rn_plan_find_option(const rn_plan *plan, const char *path, rn_place place,
                        const rn_option **option, rn_error *error)
{
    const char *dot = strchr(path, '.');
    if (!dot)
        return rn_plan_fail(error, place, "\"%s\" should have the form node.option", path);
    const rn_planned_node *node = NULL;
    const rn_node_type *type = NULL;
    int status = rn_plan_find_node(plan, path, place, &node, error);
    if (status == RN_OK)
        status = rn_plan_find_type(plan, node, &type, error);
    if (status != RN_OK)
        return status;
    size_t count = 0;
    for (*option = type->options; *option && (*option)->name; ++*option, count++)
        if (strcmp((*option)->name, dot + 1) == 0)
            return RN_OK;
    status =
        rn_plan_fail(error, place, "the node \"%s\" has no option \"%s\"", node->name, dot + 1);
    return rn_offer_names(error, status, dot + 1, count > 0 ? &type->options->name : NULL,
                          sizeof **option, count);
}
