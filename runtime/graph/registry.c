/* The node types that an engine knows. */
#include <string.h>

#include "runtime/engine/engine.h"
#include "runtime/graph/catalogue.h"

static const rn_node_type *const runtime_nodes[] = {
    &rn_input_node,  &rn_output_node, &rn_hub_node,    &rn_socket_node,
    &rn_folder_node, &rn_inlet_node,  &rn_outlet_node, NULL,
};

static int add_types(rn_plan *plan, const rn_node_type *const *types)
{
    for (; *types; types++) {
        const rn_node_type **added = RN_APPEND(plan->types);
        if (!added)
            return RN_ERROR_MEMORY;
        *added = *types;
    }
    return RN_OK;
}

int rn_plan_add_shipped_types(rn_plan *plan)
{
    int status = add_types(plan, rn_shipped_nodes);
    return status == RN_OK ? add_types(plan, runtime_nodes) : status;
}

const rn_node_type *rn_plan_type(const rn_plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->types.count; i++)
        if (strcmp(plan->types.items[i]->name, name) == 0)
            return plan->types.items[i];
    return NULL;
}

int rn_plan_find_type(const rn_plan *plan, const rn_planned_node *node, const rn_node_type **type,
                      rn_error *error)
{
    *type = rn_plan_type(plan, node->type);
    if (*type)
        return RN_OK;
    const char *names[128];
    size_t count = rn_min(plan->types.count, RN_COUNT(names));
    for (size_t i = 0; i < count; i++)
        names[i] = plan->types.items[i]->name;
    int code = rn_plan_fail(error, node->place, "there is no node type \"%s\"", node->type);
    return rn_offer_names(error, code, node->type, names, sizeof *names, count);
}

int rn_engine_register(rn_engine *engine, const rn_node_type *type, rn_error *error)
{
    if (!type || !type->name)
        return rn_fail(error, RN_ERROR_USAGE, "a node type needs a name");
    if (rn_plan_type(&engine->plan, type->name))
        return rn_fail(error, RN_ERROR_USAGE, "there is a node type \"%s\" already", type->name);
    const rn_node_type *const types[] = {type, NULL};
    return rn_explain(error, add_types(&engine->plan, types));
}

const rn_node_type *rn_engine_node_type(const rn_engine *engine, size_t index)
{
    return index < engine->plan.types.count ? engine->plan.types.items[index] : NULL;
}

const char *rn_graph_name(size_t index)
{
    size_t place = 0;
    while (place < index && rn_shipped_graphs[place].name)
        place++;
    return rn_shipped_graphs[place].name;
}
