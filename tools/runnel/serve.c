/* `runnel serve` is the graph of that name. With --graph it lays the server over another. */
#include <string.h>

#include "program.h"

/* Takes --graph and its value out of the arguments. */
static int take_graph(char **arguments, const char **graph, rn_error *error)
{
    static const char name[] = "--graph";
    char **kept = arguments;
    for (char **next = arguments; *next; next++) {
        const char *rest = strncmp(*next, name, strlen(name)) == 0 ? *next + strlen(name) : NULL;
        if (!rest || (*rest != '\0' && *rest != '='))
            *kept++ = *next;
        else if (!(*graph = *rest == '=' ? rest + 1 : *++next))
            return rn_fail(error, RN_ERROR_USAGE, "--graph needs a value");
    }
    *kept = NULL;
    return RN_OK;
}

static int load_server(run *current, const char *graph)
{
    int status = rn_engine_load(current->engine, graph, &current->error);
    if (status != RN_OK || strcmp(graph, "serve") == 0)
        return status;
    rn_frame *described = rn_engine_describe(current->engine);
    if (!described)
        return rn_fail(&current->error, RN_ERROR_MEMORY, "out of memory");
    bool has_ledger = rn_value_get(rn_frame_get(described, "nodes"), "ledger") != NULL;
    rn_frame_release(described);
    status = rn_engine_load(current->engine, "parts/server", &current->error);
    return status == RN_OK && has_ledger
               ? rn_engine_load(current->engine, "parts/journal", &current->error)
               : status;
}

int serve_command(char **arguments)
{
    run current;
    const char *graph = "serve";
    int status = open_run(&current, "serve");
    if (status == RN_OK)
        status = take_graph(arguments, &graph, &current.error);
    if (status == RN_OK)
        status = load_server(&current, graph);
    if (status == RN_OK)
        status = perform_run(&current, arguments);
    return close_run(&current, status);
}
