/* From a command line to a graph's parameters. getopt cannot do it: a flag may take several values,
 * and the flags are only known from the graph. */
#include <string.h>

#include "program.h"

typedef struct parser {
    run *current;
    const rn_frame *graph;
    char **next;
    size_t positionals_filled;
} parser;

static bool is_flag(const char *argument)
{
    return argument[0] == '-' && argument[1] != '\0' && !strchr("0123456789.", argument[1]);
}

bool asks_for_help(char **arguments)
{
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++)
        if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0)
            return true;
    return false;
}

static bool find_flag(const rn_frame *graph, const char *name, flag *found)
{
    for (size_t i = 0; flag_at(graph, i, found); i++)
        if (strcmp(found->name, name) == 0)
            return true;
    return false;
}

static int fail_unknown(const parser *line, const char *typed, const char *name)
{
    const char *names[256];
    size_t count = 0;
    for (flag each; count < COUNT(names) && flag_at(line->graph, count, &each);)
        names[count++] = each.name;
    const char *likely = rn_closest_name(name, names, count);
    rn_error *error = &line->current->error;
    int code = rn_fail(error, RN_ERROR_USAGE, "there is no option %s", typed);
    return likely ? rn_remedy(error, code, "did you mean --%s?", likely) : code;
}

static int set(const parser *line, const char *name, char *value)
{
    run *current = line->current;
    if (strcmp(name, "set") != 0)
        return rn_engine_set(current->engine, name, value, &current->error);
    const char *option = strsep(&value, "=");
    if (!value)
        return rn_fail(&current->error, RN_ERROR_USAGE, "--set takes node.option=value");
    return rn_engine_set(current->engine, option, value, &current->error);
}

static int switch_flag(const parser *line, const char *name, const char *value)
{
    if (strcmp(name, "quiet") != 0)
        return rn_engine_set(line->current->engine, name, value, &line->current->error);
    line->current->screen.quiet = strcmp(value, "false") != 0;
    return RN_OK;
}

static int take_flag(parser *line)
{
    char *value = *line->next++;
    const char *typed = strsep(&value, "=");
    const char *name = strcmp(typed, "-q") == 0 ? "quiet" : typed + strspn(typed, "-");
    flag found;
    if (!find_flag(line->graph, name, &found)) {
        bool negates = !value && strncmp(name, "no-", 3) == 0 &&
                       find_flag(line->graph, name + 3, &found) && found.type == RN_OPTION_FLAG;
        return negates ? switch_flag(line, found.name, "false") : fail_unknown(line, typed, name);
    }
    if (found.type == RN_OPTION_FLAG)
        return switch_flag(line, name, value ? value : "true");
    if (value)
        return set(line, name, value);
    if (!*line->next || is_flag(*line->next))
        return rn_fail(&line->current->error, RN_ERROR_USAGE, "%s needs a value", typed);
    bool takes_several = found.placeholder && strstr(found.placeholder, "...");
    int status = set(line, name, *line->next++);
    while (status == RN_OK && takes_several && *line->next && !is_flag(*line->next))
        status = set(line, name, *line->next++);
    return status;
}

static int take_positional(parser *line)
{
    char *value = *line->next++;
    size_t passed = 0;
    flag each;
    for (size_t i = 0; flag_at(line->graph, i, &each); i++) {
        if (each.positional && passed++ == line->positionals_filled) {
            line->positionals_filled += each.type != RN_OPTION_LIST;
            return set(line, each.name, value);
        }
    }
    return rn_fail(&line->current->error, RN_ERROR_USAGE, "\"%s\" is one argument too many", value);
}

int take_arguments(run *current, const rn_frame *graph, char **arguments)
{
    parser line = {.current = current, .graph = graph, .next = arguments};
    bool flags_ended = false;
    int status = RN_OK;
    while (status == RN_OK && *line.next) {
        if (flags_ended || !is_flag(*line.next)) {
            status = take_positional(&line);
        } else if (strcmp(*line.next, "--") == 0) {
            flags_ended = true;
            line.next++;
        } else {
            status = take_flag(&line);
        }
    }
    return status;
}
