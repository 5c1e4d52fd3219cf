/* `runnel cat`: frames as JSON, a line each. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "program.h"

static const char graph[] = "about: Prints frames as JSON, a line each. A missing number is null.\n"
                            "example: runnel send series.tsv | runnel cat\n"
                            "parameters:\n"
                            "  file: {to: inlet.file, positional: true}\n"
                            "nodes:\n"
                            "  inlet: {keep-ends: true}\n"
                            "  json: {}\n"
                            "edges:\n"
                            "  - inlet -> json\n";

static int fail_to_write(rn_error *error)
{
    return errno == EPIPE ? RN_ERROR_CANCELLED
                          : rn_fail_system(error, "standard output", "write", errno);
}

static int print(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node, (void)state;
    char *line = rn_frame_json(input->frame);
    int status = !line ? RN_ERROR_MEMORY : fputs(line, stdout) < 0 ? fail_to_write(error) : RN_OK;
    free(line);
    return status;
}

static int flush(rn_node *node, void *state, rn_error *error)
{
    (void)node, (void)state;
    return fflush(stdout) == 0 ? RN_OK : fail_to_write(error);
}

static const rn_node_type json_node = {
    .name = "json",
    .inputs = (const rn_port[]){{.name = "in", .types = "*"}, {0}},
    .receive = print,
    .flush = flush,
};

int cat_command(char **arguments)
{
    run current;
    int status = open_run(&current, "cat");
    if (status == RN_OK)
        status = rn_engine_register(current.engine, &json_node, &current.error);
    if (status == RN_OK)
        status = rn_engine_load_text(current.engine, "cat", graph, &current.error);
    if (status == RN_OK)
        status = perform_run(&current, arguments);
    /* The reader has seen enough, as `head` does: end as any filter would. */
    if (status == RN_ERROR_CANCELLED) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    return close_run(&current, status);
}
