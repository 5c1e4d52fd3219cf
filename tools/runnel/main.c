#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "program.h"

static void prepare_process(void)
{
    restore_affinity();
    rn_use_one_blas_thread();
    setvbuf(stderr, NULL, _IOLBF, 0);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* A closed standard stream would be taken by the next file, and libuv asserts against that. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

static int fail_unknown(const char *name)
{
    const char *names[64];
    size_t count = 0;
    while (count < COUNT(names) && graph_command(count)) {
        names[count] = graph_command(count);
        count++;
    }
    for (const command *each = commands; each->name && count < COUNT(names); each++)
        names[count++] = each->name;
    rn_error error;
    const char *likely = rn_closest_name(name, names, count);
    rn_fail(&error, RN_ERROR_USAGE, "there is no command \"%s\"", name);
    if (likely)
        rn_remedy(&error, error.code, "did you mean \"%s\"?", likely);
    return report_error(&error, NULL);
}

static int dispatch(const char *name, char **arguments)
{
    for (const command *each = commands; each->name; each++) {
        if (strcmp(each->name, name) != 0)
            continue;
        if (!arguments[0] || !asks_for_help((char *[]){arguments[0], NULL}))
            return each->run(arguments);
        print_command_help(each);
        return 0;
    }
    if (strcmp(name, "serve") == 0)
        return serve_command(arguments);
    for (size_t i = 0; graph_command(i); i++)
        if (strcmp(graph_command(i), name) == 0)
            return run_graph(name, name, arguments);
    return fail_unknown(name);
}

static int start(char **arguments)
{
    char help[] = "--help";
    if (!arguments[0]) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    bool is_help = strcmp(arguments[0], "help") == 0;
    if (is_help && arguments[1])
        return dispatch(arguments[1], (char *[]){help, NULL});
    if (is_help || asks_for_help((char *[]){arguments[0], NULL}))
        print_overview(stdout);
    else if (strcmp(arguments[0], "--version") == 0)
        puts("runnel " RN_VERSION);
    else
        return dispatch(arguments[0], arguments + 1);
    return 0;
}

int main(int count, char **arguments)
{
    prepare_process();
    int status = start(count > 0 ? arguments + 1 : arguments);
    if ((fflush(stdout) == 0 && !ferror(stdout)) || status != 0)
        return status;
    rn_error error;
    rn_fail_system(&error, "standard output", "write", errno);
    return report_error(&error, NULL);
}
