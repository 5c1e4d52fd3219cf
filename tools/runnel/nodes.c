/* `runnel nodes`: the node reference. */
#include <string.h>

#include "program.h"

static void print_ports(const char *direction, const rn_port *ports)
{
    for (const rn_port *port = ports; port && port->name; port++) {
        char term[128];
        char text[1024];
        snprintf(term, sizeof term, "%s %s", direction, port->name);
        snprintf(text, sizeof text, "[%s] %s", port->types, port->help ? port->help : "");
        print_entry(stdout, term, text);
    }
}

static void print_node(const rn_node_type *type)
{
    printf("%s\n", type->name);
    print_entry(stdout, "does", type->help);
    print_ports("input", type->inputs);
    print_ports("output", type->outputs);
    for (const rn_option *option = type->options; option && option->name; option++) {
        char term[128];
        snprintf(term, sizeof term, "option %s", option->name);
        print_flag(&(flag){.help = option->help,
                           .choices = option->choices,
                           .initial = option->initial,
                           .type = option->type},
                   term);
    }
    putchar('\n');
}

int find_node_type(run *current, const char *name, const rn_node_type **type)
{
    const char *names[128];
    size_t count = 0;
    while (count < COUNT(names) && (*type = rn_engine_node_type(current->engine, count))) {
        if (strcmp((*type)->name, name) == 0)
            return RN_OK;
        names[count++] = (*type)->name;
    }
    const char *likely = rn_closest_name(name, names, count);
    rn_fail(&current->error, RN_ERROR_USAGE, "there is no node \"%s\"", name);
    if (likely)
        rn_remedy(&current->error, RN_ERROR_USAGE, "did you mean \"%s\"?", likely);
    return RN_ERROR_USAGE;
}

int nodes_command(char **arguments)
{
    run current;
    const rn_node_type *type = NULL;
    int status = open_run(&current, "nodes");
    for (size_t i = 0; status == RN_OK && !arguments[0] && rn_engine_node_type(current.engine, i);
         i++)
        print_node(rn_engine_node_type(current.engine, i));
    for (size_t i = 0; status == RN_OK && arguments[i]; i++) {
        status = find_node_type(&current, arguments[i], &type);
        if (status == RN_OK)
            print_node(type);
    }
    return close_run(&current, status);
}
