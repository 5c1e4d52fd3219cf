/* Reads graph files into a plan. Names are looked up later, as a part may name another's nodes. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

#include "runtime/graph/catalogue.h"
#include "runtime/graph/plan.h"

/* The size bounds every search over nodes and edges, and the depth of libyaml's recursion. */
enum { FILE_LIMIT = 32768, ENTRY_LIMIT = 4096, INCLUDE_DEPTH_LIMIT = 16 };

typedef struct reader {
    rn_plan *plan;
    const char *file;
    size_t depth; /* of includes */
    yaml_document_t document;
    rn_error *error;
} reader;

typedef int (*item_reader)(reader *, const yaml_node_t *item, const char *text, void *context);
typedef int (*entry_reader)(reader *, const yaml_node_t *key, const char *name,
                            const yaml_node_t *value, void *context);

static int load(rn_plan *plan, const char *graph, const char *beside, size_t depth,
                rn_error *error);

static rn_place place_of(const reader *in, const yaml_node_t *node)
{
    return (rn_place){in->file, node->start_mark.line + 1};
}

static int read_text(reader *in, const yaml_node_t *node, const char **text)
{
    const rn_plan *plan = in->plan;
    if (node->type != YAML_SCALAR_NODE)
        return rn_plan_fail(in->error, place_of(in, node), "a single value is expected here");
    if (plan->settings.count + plan->parameters.count + plan->edges.count > ENTRY_LIMIT)
        return rn_plan_fail(in->error, place_of(in, node),
                            "the graph has more than %d options and edges", ENTRY_LIMIT);
    *text = rn_arena_text(&in->plan->arena, (const char *)node->data.scalar.value);
    return *text ? RN_OK : RN_ERROR_MEMORY;
}

static int read_flag(reader *in, const yaml_node_t *node, const char *name, bool *flag)
{
    const rn_option option = {.type = RN_OPTION_FLAG};
    rn_setting setting = {.name = name, .place = place_of(in, node)};
    int status = read_text(in, node, &setting.value);
    return status == RN_OK ? rn_option_set(&option, &setting, NULL, flag, in->error) : status;
}

/* Takes one value, or a list of them. */
static int read_items(reader *in, const yaml_node_t *node, item_reader read, void *context)
{
    bool is_list = node->type == YAML_SEQUENCE_NODE;
    const yaml_node_item_t *first = is_list ? node->data.sequence.items.start : NULL;
    size_t count = is_list ? (size_t)(node->data.sequence.items.top - first) : 1;
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < count; i++) {
        const yaml_node_t *item = first ? yaml_document_get_node(&in->document, first[i]) : node;
        const char *text = "";
        status = read_text(in, item, &text);
        if (status == RN_OK)
            status = read(in, item, text, context);
    }
    return status;
}

/* Nothing at all counts as an empty map. libyaml lets a key repeat; we do not. */
static int read_entries(reader *in, const yaml_node_t *node, entry_reader read, void *context)
{
    if (node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0)
        return RN_OK;
    if (node->type != YAML_MAPPING_NODE)
        return rn_plan_fail(in->error, place_of(in, node),
                            "lines of \"key: value\" are expected here");
    rn_names seen = {0};
    int status = RN_OK;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         status == RN_OK && pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&in->document, pair->key);
        const char *name = "";
        status = read_text(in, key, &name);
        if (status != RN_OK)
            break;
        if (rn_names_find(&seen, name) != RN_NONE)
            status = rn_plan_fail(in->error, place_of(in, key), "\"%s\" stands here twice", name);
        else if (rn_names_add(&seen, name) == RN_NONE)
            status = RN_ERROR_MEMORY;
        else
            status =
                read(in, key, name, yaml_document_get_node(&in->document, pair->value), context);
    }
    rn_names_free(&seen);
    return status;
}

/* Sets `place` to the key's among the known ones. */
static int find_key(reader *in, const yaml_node_t *key, const char *name, const char *const *known,
                    size_t count, size_t *place)
{
    for (*place = 0; *place < count; ++*place)
        if (strcmp(known[*place], name) == 0)
            return RN_OK;
    int code = rn_plan_fail(in->error, place_of(in, key), "unknown key \"%s\"", name);
    return rn_offer_names(in->error, code, name, known, sizeof *known, count);
}

static int check_name(reader *in, const yaml_node_t *key, const char *name)
{
    if (name[0] != '\0' && !strpbrk(name, ". |>="))
        return RN_OK;
    return rn_remedy(in->error,
                     rn_plan_fail(in->error, place_of(in, key), "\"%s\" cannot be a name", name),
                     "use letters, digits and hyphens");
}

static int add_setting(reader *in, const yaml_node_t *item, const char *text, void *context)
{
    rn_setting *next = context;
    rn_setting *added = RN_APPEND(in->plan->settings);
    if (!added)
        return RN_ERROR_MEMORY;
    *added = (rn_setting){next->name, text, next->continues, place_of(in, item)};
    next->continues = true;
    return RN_OK;
}

static int read_node_entry(reader *in, const yaml_node_t *key, const char *name,
                           const yaml_node_t *value, void *context)
{
    rn_planned_node *node = context;
    if (strcmp(name, "node") == 0) {
        node->place = place_of(in, key);
        return read_text(in, value, &node->type);
    }
    if (strcmp(name, "when") == 0)
        return read_text(in, value, &node->when);
    if (strcmp(name, "optional") == 0)
        return read_flag(in, value, name, &node->optional);
    rn_setting next = {.name = rn_arena_format(&in->plan->arena, "%s.%s", node->name, name)};
    return next.name ? read_items(in, value, add_setting, &next) : RN_ERROR_MEMORY;
}

static int read_node(reader *in, const yaml_node_t *key, const char *name, const yaml_node_t *value,
                     void *context)
{
    (void)context;
    int status = check_name(in, key, name);
    if (status != RN_OK)
        return status;
    rn_planned_node *node = rn_plan_node(in->plan, name);
    if (node && !node->place.file)
        return rn_plan_fail(in->error, place_of(in, key), "every graph has \"%s\" already", name);
    if (!node) {
        node = RN_APPEND(in->plan->nodes);
        if (!node)
            return RN_ERROR_MEMORY;
        *node = (rn_planned_node){.name = name, .type = name, .place = place_of(in, key)};
    }
    return read_entries(in, value, read_node_entry, node);
}

static int add_target(reader *in, const yaml_node_t *item, const char *text, void *name)
{
    rn_parameter *added = RN_APPEND(in->plan->parameters);
    if (!added)
        return RN_ERROR_MEMORY;
    *added =
        (rn_parameter){.name = *(const char **)name, .target = text, .place = place_of(in, item)};
    return RN_OK;
}

static int read_parameter_entry(reader *in, const yaml_node_t *key, const char *name,
                                const yaml_node_t *value, void *context)
{
    enum { TO, HELP, PLACEHOLDER, POSITIONAL };
    static const char *const keys[] = {"to", "help", "placeholder", "positional"};
    rn_parameter *said = context;
    size_t which = 0;
    int status = find_key(in, key, name, keys, RN_COUNT(keys), &which);
    switch (which) {
    case TO: return read_items(in, value, add_target, &said->name);
    case HELP: return read_text(in, value, &said->help);
    case PLACEHOLDER: return read_text(in, value, &said->placeholder);
    case POSITIONAL: return read_flag(in, value, name, &said->positional);
    default: return status;
    }
}

static int read_parameter(reader *in, const yaml_node_t *key, const char *name,
                          const yaml_node_t *value, void *context)
{
    (void)context;
    rn_parameter said = {.name = name};
    int status = check_name(in, key, name);
    if (status == RN_OK)
        status = value->type == YAML_MAPPING_NODE
                     ? read_entries(in, value, read_parameter_entry, &said)
                     : read_items(in, value, add_target, &said.name);
    if (status == RN_OK && !rn_plan_parameter(in->plan, name))
        return rn_remedy(in->error,
                         rn_plan_fail(in->error, place_of(in, key), "\"%s\" sets nothing", name),
                         "add \"to: node.option\"");
    for (size_t i = 0; status == RN_OK && i < in->plan->parameters.count; i++) {
        rn_parameter *parameter = &in->plan->parameters.items[i];
        if (strcmp(parameter->name, name) == 0) {
            parameter->help = said.help ? said.help : parameter->help;
            parameter->placeholder = said.placeholder ? said.placeholder : parameter->placeholder;
            parameter->positional |= said.positional;
        }
    }
    return status;
}

/* A chain: "a -> b.port -> c". */
static int read_edges(reader *in, const yaml_node_t *item, const char *text, void *context)
{
    (void)context;
    const char *from = NULL;
    for (const char *at = text, *arrow = text; arrow; at = arrow ? arrow + 2 : at) {
        arrow = strstr(at, "->");
        at += strspn(at, " ");
        size_t length = arrow ? (size_t)(arrow - at) : strlen(at);
        while (length > 0 && at[length - 1] == ' ')
            length--;
        if (length == 0 || (!arrow && !from))
            return rn_remedy(in->error,
                             rn_plan_fail(in->error, place_of(in, item), "\"%s\" is no edge", text),
                             "write it as \"a -> b\"");
        const char *to = rn_arena_format(&in->plan->arena, "%.*s", (int)length, at);
        rn_planned_edge *added = from && to ? RN_APPEND(in->plan->edges) : NULL;
        if (!to || (from && !added))
            return RN_ERROR_MEMORY;
        if (added)
            *added = (rn_planned_edge){from, to, place_of(in, item)};
        from = to;
    }
    return RN_OK;
}

static int read_include(reader *in, const yaml_node_t *item, const char *text, void *context)
{
    (void)context;
    if (in->depth == INCLUDE_DEPTH_LIMIT)
        return rn_plan_fail(in->error, place_of(in, item), "includes nest deeper than %d levels",
                            INCLUDE_DEPTH_LIMIT);
    int status = load(in->plan, text, in->file, in->depth + 1, in->error);
    if (status != RN_ERROR_USAGE)
        return status;
    return rn_plan_fail(in->error, place_of(in, item),
                        "\"%s\" is neither a shipped graph nor a file beside this one", text);
}

static int read_required(reader *in, const yaml_node_t *item, const char *text, void *context)
{
    (void)item, (void)context;
    return in->depth == 0 && rn_names_add(&in->plan->required, text) == RN_NONE ? RN_ERROR_MEMORY
                                                                                : RN_OK;
}

static int add_name(reader *in, const yaml_node_t *item, const char *text, void *names)
{
    if (!rn_plan_parameter(in->plan, text))
        return rn_plan_fail(in->error, place_of(in, item), "there is no parameter \"%s\"", text);
    return rn_names_add(names, text) == RN_NONE ? RN_ERROR_MEMORY : RN_OK;
}

static int read_offers(reader *in, const yaml_node_t *node)
{
    rn_plan *plan = in->plan;
    rn_names offered = {0};
    int status = read_items(in, node, add_name, &offered);
    size_t kept = 0;
    for (size_t i = 0; i < plan->parameters.count; i++)
        if (rn_names_find(&offered, plan->parameters.items[i].name) != RN_NONE)
            plan->parameters.items[kept++] = plan->parameters.items[i];
    plan->parameters.count = kept;
    rn_names_free(&offered);
    return status;
}

/* Called twice for each key: includes come first, wherever they stand. */
static int read_section(reader *in, const yaml_node_t *key, const char *name,
                        const yaml_node_t *value, void *includes_only)
{
    enum { ABOUT, EXAMPLE, LIVE, REQUIRES, INCLUDE, OFFERS, PARAMETERS, NODES, EDGES };
    static const char *const keys[] = {"about",  "example",    "live",  "requires", "include",
                                       "offers", "parameters", "nodes", "edges"};
    rn_plan *plan = in->plan;
    const char *unused = NULL;
    bool describes = in->depth == 0 && plan->name == in->file;
    bool live = false;
    size_t which = 0;
    int status = find_key(in, key, name, keys, RN_COUNT(keys), &which);
    if (status != RN_OK || *(bool *)includes_only != (which == INCLUDE))
        return status;
    switch (which) {
    case ABOUT: return read_text(in, value, describes ? &plan->about : &unused);
    case EXAMPLE: return read_text(in, value, describes ? &plan->example : &unused);
    case REQUIRES: return read_items(in, value, read_required, NULL);
    case INCLUDE: return read_items(in, value, read_include, NULL);
    case OFFERS: return in->depth == 0 ? read_offers(in, value) : RN_OK;
    case PARAMETERS: return read_entries(in, value, read_parameter, NULL);
    case NODES: return read_entries(in, value, read_node, NULL);
    case EDGES: return read_items(in, value, read_edges, NULL);
    default:
        status = read_flag(in, value, name, &live);
        plan->live |= live;
        return status;
    }
}

static int fail_syntax(const reader *in, const yaml_parser_t *parser, const char *yaml)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return RN_ERROR_MEMORY;
    rn_place place = {in->file, parser->problem_mark.line + 1};
    /* A fault in the encoding has only an offset. */
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        place.line += yaml[i] == '\n';
    return rn_remedy(in->error, rn_plan_fail(in->error, place, "%s", parser->problem),
                     "check the YAML's indentation, brackets and quotes");
}

static int read_graph(reader *in, const char *yaml, size_t size)
{
    rn_place whole_file = {in->file, 0};
    if (!in->file || rn_names_add(&in->plan->included, in->file) == RN_NONE)
        return RN_ERROR_MEMORY;
    if (size > FILE_LIMIT)
        return rn_plan_fail(in->error, whole_file, "a graph may have %d bytes at most", FILE_LIMIT);
    if (!in->plan->name)
        in->plan->name = in->file;
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return RN_ERROR_MEMORY;
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml, size);
    int status = yaml_parser_load(&parser, &in->document) ? RN_OK : fail_syntax(in, &parser, yaml);
    yaml_parser_delete(&parser);
    if (status != RN_OK)
        return status;
    const yaml_node_t *root = yaml_document_get_root_node(&in->document);
    status = root ? read_entries(in, root, read_section, &(bool){true})
                  : rn_plan_fail(in->error, whole_file, "the graph is empty");
    if (root && status == RN_OK)
        status = read_entries(in, root, read_section, &(bool){false});
    yaml_document_delete(&in->document);
    return status;
}

static int read_file(reader *in)
{
    FILE *file = fopen(in->file, "rbe");
    if (!file && errno == ENOENT)
        return rn_fail(in->error, RN_ERROR_USAGE, "\"%s\" is neither a shipped graph nor a file",
                       in->file);
    if (!file)
        return rn_fail_system(in->error, in->file, "open it", errno);
    char *yaml = RN_NEW(&in->plan->arena, char, FILE_LIMIT + 1);
    size_t size = yaml ? fread(yaml, 1, FILE_LIMIT + 1, file) : 0;
    int status = ferror(file) ? rn_fail_system(in->error, in->file, "read it", errno) : RN_OK;
    fclose(file);
    if (!yaml)
        return RN_ERROR_MEMORY;
    return status == RN_OK ? read_graph(in, yaml, size) : status;
}

static int load(rn_plan *plan, const char *graph, const char *beside, size_t depth, rn_error *error)
{
    const rn_shipped_graph *shipped = rn_shipped_graphs;
    while (shipped->name && strcmp(shipped->name, graph) != 0)
        shipped++;
    const char *slash = shipped->name || graph[0] == '/' ? NULL : strrchr(beside, '/');
    int folder_length = slash ? (int)(slash - beside) + 1 : 0;
    reader in = {.plan = plan, .depth = depth, .error = error};
    in.file = rn_arena_format(&plan->arena, "%.*s%s", folder_length, beside, graph);
    if (!in.file)
        return RN_ERROR_MEMORY;
    if (rn_names_find(&plan->included, in.file) != RN_NONE)
        return RN_OK;
    return shipped->name ? read_graph(&in, shipped->text, strlen(shipped->text)) : read_file(&in);
}

int rn_plan_load(rn_plan *plan, const char *graph, rn_error *error)
{
    return load(plan, graph, "", 0, error);
}

int rn_plan_load_text(rn_plan *plan, const char *name, const char *yaml, rn_error *error)
{
    reader in = {.plan = plan, .file = rn_arena_text(&plan->arena, name), .error = error};
    return read_graph(&in, yaml, strlen(yaml));
}
