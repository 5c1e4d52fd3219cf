/* What the user sets, and what the graph says of it. */
#include <stdio.h>
#include <string.h>

#include "runtime/graph/plan.h"

static bool was_given(const rn_plan *plan, const char *name)
{
    for (size_t i = plan->settings.count; i-- > 0;)
        if (!plan->settings.items[i].place.file && strcmp(plan->settings.items[i].name, name) == 0)
            return true;
    return false;
}

int rn_plan_set(rn_plan *plan, const char *name, const char *value, rn_error *error)
{
    const rn_parameter *parameter = rn_plan_parameter(plan, name);
    rn_place place = parameter ? parameter->place : (rn_place){0};
    if (!parameter && !strchr(name, '.')) {
        int code = rn_plan_fail(error, place, "there is no option --%s", name);
        size_t count = plan->parameters.count;
        return rn_offer_names(error, code, name, count > 0 ? &plan->parameters.items->name : NULL,
                              sizeof *parameter, count);
    }
    const rn_option *option = NULL;
    int status =
        rn_plan_find_option(plan, parameter ? parameter->target : name, place, &option, error);
    if (status != RN_OK)
        return status;
    rn_setting setting = {.name = rn_arena_text(&plan->arena, name),
                          .value = rn_arena_text(&plan->arena, value),
                          .continues = was_given(plan, name)};
    if (plan->arena.failed)
        return RN_ERROR_MEMORY;
    status = rn_option_set(option, &setting, NULL, NULL, error);
    if (status != RN_OK)
        return status;
    rn_setting *added = RN_APPEND(plan->settings);
    if (!added)
        return RN_ERROR_MEMORY;
    *added = setting;
    return RN_OK;
}

bool rn_plan_any_given(const rn_plan *plan, const char *choices)
{
    bool given = plan->live && rn_has_word(choices, "live");
    for (size_t i = 0; !given && i < plan->settings.count; i++) {
        const rn_setting *setting = &plan->settings.items[i];
        given = !setting->place.file && rn_has_word(choices, setting->name);
    }
    return given;
}

static int fail_required(const rn_plan *plan, const char *choices, rn_error *error)
{
    char wanted[sizeof error->message] = "";
    size_t size = 0;
    for (size_t length = 0; (length = rn_next_word(&choices)) > 0; choices += length) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)length, choices);
        const rn_parameter *parameter = rn_plan_parameter(plan, name);
        if (parameter && size < sizeof wanted)
            size += (size_t)snprintf(wanted + size, sizeof wanted - size, "%s%s%s",
                                     size > 0 ? " or " : "", parameter->positional ? "the " : "--",
                                     name);
    }
    return rn_fail(error, RN_ERROR_USAGE, "%s needs %s", plan->name, wanted);
}

int rn_plan_check_required(const rn_plan *plan, rn_error *error)
{
    for (size_t i = 0; i < plan->required.count; i++)
        if (!rn_plan_any_given(plan, plan->required.items[i]))
            return fail_required(plan, plan->required.items[i], error);
    return RN_OK;
}

int rn_plan_check_parameters(const rn_plan *plan, rn_error *error)
{
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < plan->parameters.count; i++) {
        const rn_parameter *parameter = &plan->parameters.items[i];
        const rn_planned_node *node = rn_plan_node(plan, parameter->target);
        const rn_option *option = NULL;
        /* A type that only some hosts register is looked for when its node is wanted. */
        if (!node || rn_plan_type(plan, node->type))
            status = rn_plan_find_option(plan, parameter->target, parameter->place, &option, error);
    }
    return status;
}

/* Which of the graph's open requirements the parameter would meet, from 1; or 0. */
static size_t requirement_of(const rn_plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->required.count; i++)
        if (rn_has_word(plan->required.items[i], name) &&
            !rn_plan_any_given(plan, plan->required.items[i]))
            return i + 1;
    return 0;
}

static void describe_parameter(rn_packer *packer, const rn_plan *plan, const rn_parameter *first,
                               const rn_option *option)
{
    const char *initial = option->initial;
    for (size_t i = 0; i < plan->settings.count; i++)
        if (plan->settings.items[i].place.file &&
            strcmp(plan->settings.items[i].name, first->target) == 0)
            initial = plan->settings.items[i].value;
    rn_pack_open_map(packer, NULL);
    rn_pack_text(packer, "name", first->name);
    rn_pack_text(packer, "help", first->help ? first->help : option->help);
    rn_pack_text(packer, "initial", initial);
    rn_pack_text(packer, "choices", option->choices);
    rn_pack_text(packer, "placeholder",
                 first->placeholder ? first->placeholder : option->placeholder);
    rn_pack_integer(packer, "option_type", option->type);
    rn_pack_flag(packer, "positional", first->positional);
    rn_pack_integer(packer, "requirement", (int64_t)requirement_of(plan, first->name));
    rn_pack_close(packer);
}

rn_frame *rn_plan_describe(const rn_plan *plan)
{
    rn_packer *packer = rn_pack_begin("graph");
    rn_pack_text(packer, "name", plan->name);
    rn_pack_text(packer, "about", plan->about);
    rn_pack_text(packer, "example", plan->example);
    rn_pack_flag(packer, "live", plan->live);
    rn_pack_open_map(packer, "nodes");
    for (size_t i = 0; i < plan->nodes.count; i++)
        rn_pack_text(packer, plan->nodes.items[i].name, plan->nodes.items[i].type);
    rn_pack_close(packer);
    rn_pack_open_list(packer, "parameters");
    for (size_t i = 0; i < plan->parameters.count; i++) {
        const rn_parameter *parameter = &plan->parameters.items[i];
        const rn_option *option = NULL;
        if (rn_plan_parameter(plan, parameter->name) == parameter &&
            rn_plan_find_option(plan, parameter->target, parameter->place, &option, NULL) == RN_OK)
            describe_parameter(packer, plan, parameter, option);
    }
    return rn_pack_end(packer);
}
