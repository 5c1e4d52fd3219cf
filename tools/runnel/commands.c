/* The commands that are not graphs. */
#include <string.h>

#include "program.h"

const char *graph_command(size_t index)
{
    for (size_t i = 0; rn_graph_name(i); i++)
        if (!strchr(rn_graph_name(i), '/') && index-- == 0)
            return rn_graph_name(i);
    return NULL;
}

static int list_graphs(void)
{
    puts("Usage: runnel run GRAPH [its arguments]\n\nShipped graphs that are not commands:");
    for (size_t i = 0; rn_graph_name(i); i++) {
        const char *name = rn_graph_name(i);
        if (!strchr(name, '/') || strstr(name, "parts/"))
            continue;
        rn_frame *graph = describe_graph(name);
        print_entry(stdout, name, rn_frame_text(graph, "about"));
        rn_frame_release(graph);
    }
    return 0;
}

static int run_command(char **arguments)
{
    if (!arguments[0])
        return list_graphs();
    char typed[256];
    snprintf(typed, sizeof typed, "run %s", arguments[0]);
    return run_graph(typed, arguments[0], arguments + 1);
}

static int check_graph(const char *graph)
{
    run current;
    int status = open_run(&current, "check");
    if (status == RN_OK && !graph)
        status = rn_fail(&current.error, RN_ERROR_USAGE, "check needs a graph's name or file");
    if (status == RN_OK)
        status = rn_engine_load(current.engine, graph, &current.error);
    if (status == RN_OK)
        status = rn_engine_check(current.engine, &current.error);
    if (status == RN_OK) {
        print_plain(stdout, graph);
        puts(": ok");
    }
    return close_run(&current, status);
}

static int check_command(char **arguments)
{
    int status = check_graph(arguments[0]);
    for (size_t i = 1; status == 0 && arguments[i]; i++)
        status = check_graph(arguments[i]);
    return status;
}

const command commands[] = {
    {.name = "run",
     .usage = "GRAPH [its arguments]",
     .about = "Runs a graph file, or a shipped graph. Without one, lists the papers' experiments.",
     .example = "runnel run my-graph.yaml series/*.tsv --out results",
     .run = run_command},
    {.name = "check",
     .usage = "GRAPH...",
     .about = "Checks a graph's nodes, options and edges without running it.",
     .example = "runnel check my-graph.yaml",
     .run = check_command},
    {.name = "nodes",
     .usage = "[NAME...]",
     .about = "Describes the nodes, with their ports and options.",
     .example = "runnel nodes spline",
     .run = nodes_command},
    {.name = "node",
     .usage = "NAME [its options]",
     .about = "Runs one node as a filter, from frames to frames.",
     .example = "runnel send series.tsv | runnel node spline | runnel cat",
     .run = node_command},
    {.name = "cat",
     .usage = "[FILE]",
     .about = "Prints frames as JSON, a line each.",
     .example = "runnel send series.tsv | runnel cat",
     .run = cat_command},
    {0},
};
