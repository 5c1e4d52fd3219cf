/* Help, all of it drawn from the graphs and the nodes' option tables. */
#include <string.h>

#include "program.h"

enum { WIDTH = 100, COLUMN = 26 };

static const flag common_flags[] = {
    {.name = "seed",
     .type = RN_OPTION_INTEGER,
     .initial = "1",
     .help = "The same input and seed give the same results."},
    {.name = "threads", .type = RN_OPTION_INTEGER, .help = "All cores by default."},
    {.name = "set",
     .type = RN_OPTION_TEXT,
     .placeholder = "NODE.OPTION=VALUE",
     .help = "Sets any option of any node."},
    {.name = "quiet", .type = RN_OPTION_FLAG, .help = "No notes, progress or summary."},
};

bool flag_at(const rn_frame *graph, size_t index, flag *found)
{
    const rn_value *parameters = rn_frame_get(graph, "parameters");
    const rn_value *parameter = rn_value_at(parameters, index);
    if (!parameter) {
        index -= rn_value_count(parameters);
        if (index < COUNT(common_flags))
            *found = common_flags[index];
        return index < COUNT(common_flags);
    }
    *found = (flag){
        .name = rn_value_text(rn_value_get(parameter, "name")),
        .placeholder = rn_value_text(rn_value_get(parameter, "placeholder")),
        .help = rn_value_text(rn_value_get(parameter, "help")),
        .choices = rn_value_text(rn_value_get(parameter, "choices")),
        .initial = rn_value_text(rn_value_get(parameter, "initial")),
        .type = (rn_option_type)rn_value_number(rn_value_get(parameter, "option_type")),
        .positional = rn_value_flag(rn_value_get(parameter, "positional")),
        .requirement = (size_t)rn_value_number(rn_value_get(parameter, "requirement")),
    };
    return true;
}

void format_flag(const flag *shown, char *text, size_t size)
{
    static const char *const placeholders[] = {
        [RN_OPTION_FLAG] = "",       [RN_OPTION_INTEGER] = "N", [RN_OPTION_NUMBER] = "X",
        [RN_OPTION_CHOICE] = "WORD", [RN_OPTION_TEXT] = "TEXT", [RN_OPTION_LIST] = "FILE",
    };
    const char *value = shown->placeholder ? shown->placeholder : placeholders[shown->type];
    bool is_on = shown->type == RN_OPTION_FLAG && shown->initial && shown->initial[0] == 't';
    if (shown->positional)
        snprintf(text, size, "%s%s", value,
                 shown->type == RN_OPTION_LIST && !strstr(value, "...") ? "..." : "");
    else
        snprintf(text, size, "--%s%s%s%s", is_on ? "[no-]" : "", shown->name, value[0] ? " " : "",
                 value);
}

static void print_wrapped(FILE *stream, const char *text, int column, int indent)
{
    while (text && *(text += strspn(text, " \n")) != '\0') {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > WIDTH) {
            fputc('\n', stream);
            column = 0;
        }
        int gap = column < indent ? indent - column : column > indent;
        column += fprintf(stream, "%*s%.*s", gap, "", length, text);
        text += length;
    }
    fputc('\n', stream);
}

void print_entry(FILE *stream, const char *term, const char *explanation)
{
    int column = fprintf(stream, "  %s", term);
    if (column + 2 > COLUMN) {
        fputc('\n', stream);
        column = 0;
    }
    print_wrapped(stream, explanation, column, COLUMN);
}

void print_flag(const flag *shown, const char *term)
{
    char text[2048];
    const char *help = shown->help ? shown->help : "";
    const char *initial = shown->type == RN_OPTION_FLAG ? NULL : shown->initial;
    bool has_stop = !help[0] || strchr(".?", help[strlen(help) - 1]);
    snprintf(text, sizeof text, "%s%s%s%s%s%s%s%s", help, has_stop ? "" : ".",
             shown->choices ? " One of: " : "", shown->choices ? shown->choices : "",
             shown->choices ? "." : "", initial ? " Default: " : "", initial ? initial : "",
             initial ? "." : "");
    print_entry(stdout, term, text);
}

static void print_example(const char *example)
{
    if (example)
        puts("\nExample:");
    while (example && *example) {
        int length = (int)strcspn(example, "\n");
        printf("  %.*s\n", length, example);
        example += length + (example[length] == '\n');
    }
}

/* As "(--sets FILE | --gaf FILE)", with a space before it. */
static void print_requirement(const rn_frame *graph, size_t requirement)
{
    size_t count = 0, shown = 0;
    flag each;
    for (size_t i = 0; flag_at(graph, i, &each); i++)
        count += each.requirement == requirement;
    for (size_t i = 0; flag_at(graph, i, &each); i++) {
        if (each.requirement != requirement)
            continue;
        char term[256];
        format_flag(&each, term, sizeof term);
        shown++;
        printf("%s%s%s",
               shown > 1   ? " | "
               : count > 1 ? " ("
                           : " ",
               term, count > 1 && shown == count ? ")" : "");
    }
}

static void print_usage(const char *command_name, const rn_frame *graph)
{
    size_t requirements = 0;
    flag each;
    printf("Usage: runnel %s", command_name);
    for (size_t i = 0; flag_at(graph, i, &each); i++) {
        char term[256];
        format_flag(&each, term, sizeof term);
        if (each.positional && !each.requirement)
            printf(" [%s]", term);
        requirements = each.requirement > requirements ? each.requirement : requirements;
    }
    for (size_t requirement = 1; requirement <= requirements; requirement++)
        print_requirement(graph, requirement);
    puts(" [options]\n");
}

static void print_flags(const rn_frame *graph, bool in_usage)
{
    flag each;
    for (size_t i = 0; flag_at(graph, i, &each); i++) {
        char term[256];
        format_flag(&each, term, sizeof term);
        if (in_usage == (each.positional || each.requirement))
            print_flag(&each, term);
    }
}

void print_graph_help(const char *command_name, const rn_frame *graph)
{
    print_usage(command_name, graph);
    print_wrapped(stdout, rn_frame_text(graph, "about"), 0, 0);
    print_example(rn_frame_text(graph, "example"));
    puts("\nOptions:");
    print_flags(graph, true);
    print_flags(graph, false);
}

void print_command_help(const command *shown)
{
    printf("Usage: runnel %s %s\n\n", shown->name, shown->usage);
    print_wrapped(stdout, shown->about, 0, 0);
    print_example(shown->example);
}

rn_frame *describe_graph(const char *name)
{
    run current;
    rn_frame *graph = NULL;
    if (open_run(&current, name) == RN_OK && rn_engine_load(current.engine, name, NULL) == RN_OK)
        graph = rn_engine_describe(current.engine);
    close_run(&current, RN_OK);
    return graph;
}

static void print_first_sentence(FILE *stream, const char *name, const char *about)
{
    char sentence[512];
    const char *stop = about ? strstr(about, ". ") : NULL;
    snprintf(sentence, stop && stop - about < 500 ? (size_t)(stop - about) + 2 : sizeof sentence,
             "%s", about ? about : "");
    print_entry(stream, name, sentence);
}

void print_overview(FILE *stream)
{
    fputs("runnel finds process activity, lagged regulation and networks in gene-expression time "
          "courses.\n\nUsage: runnel COMMAND [options]\n\nCommands:\n",
          stream);
    for (size_t i = 0; graph_command(i); i++) {
        rn_frame *graph = describe_graph(graph_command(i));
        print_first_sentence(stream, graph_command(i), rn_frame_text(graph, "about"));
        rn_frame_release(graph);
    }
    for (const command *each = commands; each->name; each++)
        print_first_sentence(stream, each->name, each->about);
    fputs("\nStart with `runnel demo`. `runnel COMMAND --help` shows options and an example.\n",
          stream);
}
