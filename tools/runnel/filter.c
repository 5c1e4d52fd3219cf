/* `runnel node NAME`: writes a small graph around one node, and runs it. */
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program.h"

typedef struct text {
    char letters[16384];
    size_t length;
} text;

RN_PRINTF(2, 3)
static void add(text *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->letters + to->length, sizeof to->letters - to->length, format, arguments);
    va_end(arguments);
    to->length += strlen(to->letters + to->length);
}

/* Further texts add to the graph. */
static int load(run *current, const text *graph)
{
    return rn_engine_load_text(current->engine, current->command, graph->letters, &current->error);
}

static int load_node(run *current, const rn_node_type *type, bool live)
{
    text graph = {0};
    add(&graph, "about: |-\n  %s With --live it answers as frames arrive.\n", type->help);
    add(&graph, "live: %s\nparameters:\n", live ? "true" : "false");
    for (const rn_option *option = type->options; option && option->name; option++)
        add(&graph, "  %s: {to: %s.%s, positional: %s}\n", option->name, type->name, option->name,
            strcmp(option->name, "files") == 0 ? "true" : "false");
    add(&graph,
        "nodes:\n  %s: {}\n  stdout: {node: outlet}\n  refusals: {node: hub, except: note}\n"
        "  ends: {node: hub, except: '*'}\n"
        "edges:\n  - output -> refusals -> stdout\n",
        type->name);
    /* `output` waits for the node's end, so that its refusals are written before that. */
    if (type->outputs)
        add(&graph, "  - %s -> stdout\n  - %s -> ends -> output\n", type->name, type->name);
    return load(current, &graph);
}

static bool lists(const text *types, const char *type)
{
    text word = {0};
    add(&word, " %s ", type);
    return strstr(types->letters, word.letters) != NULL;
}

/* Frames that the node does not take pass by it. Samples go through the ledger if the node is
 * scaling or stands behind it. */
static int load_input(run *current, const rn_node_type *type, const text *taken)
{
    bool is_scaling = strcmp(type->name, "scaling") == 0;
    const char *checked = is_scaling || lists(taken, "series") ? "sample" : "";
    text graph = {0};
    add(&graph,
        "nodes:\n  stdin: {node: inlet}\n  rest: {node: hub, except: '%s%s'}\n"
        "  direct: {node: hub, except: '%s'}\n%s"
        "edges:\n  - stdin -> rest -> stdout\n%s",
        taken->letters + 1, checked, checked, is_scaling ? "  ledger: {}\n" : "",
        is_scaling ? "  - stdin -> ledger -> scaling\n" : "");
    if (type->inputs)
        add(&graph, "  - stdin -> direct -> %s\n", type->name);
    return load(current, &graph);
}

/* A node that takes one of these types gets the part that makes it from samples or files. */
static int load_feeders(run *current, const rn_node_type *type, const text *taken)
{
    static const struct {
        const char *type, *part, *node;
    } feeders[] = {{"series", "filter/series", "scaling"},
                   {"sets", "sets", "sets"},
                   {"pair", "filter/pair", "listed"}};
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < COUNT(feeders); i++) {
        text graph = {0};
        add(&graph, "include: parts/%s\nedges: [%s -> %s]\n", feeders[i].part, feeders[i].node,
            type->name);
        if (lists(taken, feeders[i].type))
            status = load(current, &graph);
    }
    return status;
}

static int load_filter(run *current, const rn_node_type *type, bool live)
{
    if (type->on_loop)
        return rn_fail(&current->error, RN_ERROR_USAGE, "%s is no filter", type->name);
    text taken = {" ", 1};
    for (const rn_port *port = type->inputs; port && port->name; port++)
        add(&taken, "%s ", port->types);
    /* A node that reads files may begin a pipeline, or add to one. */
    struct stat input;
    bool is_piped_into = fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode);
    int status = load_node(current, type, live);
    if (status == RN_OK && (is_piped_into || (type->inputs && !lists(&taken, "path"))))
        status = load_input(current, type, &taken);
    return status == RN_OK ? load_feeders(current, type, &taken) : status;
}

static bool take_live(char **arguments)
{
    bool live = false;
    char **kept = arguments;
    for (char **next = arguments; *next; next++) {
        if (strcmp(*next, "--live") == 0)
            live = true;
        else
            *kept++ = *next;
    }
    *kept = NULL;
    return live;
}

int node_command(char **arguments)
{
    bool live = take_live(arguments);
    char typed[128];
    snprintf(typed, sizeof typed, "node %s", arguments[0] ? arguments[0] : "");
    run current;
    const rn_node_type *type = NULL;
    int status = open_run(&current, "node");
    if (status == RN_OK)
        status = arguments[0] ? find_node_type(&current, arguments[0], &type)
                              : rn_fail(&current.error, RN_ERROR_USAGE, "node needs a node's name");
    if (status == RN_OK && type) {
        current.command = typed;
        status = load_filter(&current, type, live);
    }
    if (status == RN_OK)
        status = perform_run(&current, arguments + 1);
    return close_run(&current, status);
}
