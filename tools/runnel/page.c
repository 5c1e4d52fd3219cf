#include "page.h"

typedef struct page_state {
    long port;
    news latest;
    page_server server;
} page_state;

static int start(rn_node *node, void *opaque, rn_error *error)
{
    page_state *state = opaque;
    int status = start_server(&state->server, node, &state->latest, (unsigned)state->port, error);
    if (status != RN_OK)
        return status;
    /* Not a note: those are recorded, sent to clients, and hidden by --quiet. */
    fprintf(stderr, "Live page: http://127.0.0.1:%u/?token=%s\n", state->server.port,
            state->server.token);
    fflush(stderr);
    return RN_OK;
}

static int receive(rn_node *node, void *opaque, const rn_input *input, rn_error *error)
{
    (void)node, (void)error;
    page_state *state = opaque;
    add_news(&state->latest, input->frame);
    announce_news(&state->server);
    return RN_OK;
}

static void close_page(rn_node *node, void *opaque, const rn_error *outcome)
{
    (void)node, (void)outcome;
    stop_server(&((page_state *)opaque)->server);
}

static void destroy(void *opaque)
{
    free_news(&((page_state *)opaque)->latest);
}

const rn_node_type page_node = {
    .name = "page",
    .help = "Serves the report, the latest samples and what was refused, to browsers on this "
            "machine. It is part of the program, not of the library.",
    .state_size = sizeof(page_state),
    .inputs = (const rn_port[]){{.name = "report", .types = "file", .help = "report.html."},
                                {.name = "news",
                                 .types = "activity error mended",
                                 .help = "Online estimates, refusals, and files since mended.",
                                 .reply = true},
                                {0}},
    .options = (const rn_option[]){{.name = "port",
                                    .help = "Serve a live page on this port of 127.0.0.1; 0 takes "
                                            "any free one.",
                                    .placeholder = "PORT",
                                    .type = RN_OPTION_INTEGER,
                                    .offset = offsetof(page_state, port),
                                    .max = 65535,
                                    .unrecorded = true},
                                   {0}},
    .on_loop = true,
    .start = start,
    .receive = receive,
    .close = close_page,
    .destroy = destroy,
};
