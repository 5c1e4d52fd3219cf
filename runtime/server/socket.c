/* The node `socket`: a server for many clients. Its output feeds `input`, and `output` feeds it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "runtime/server/server.h"

/* At the end, clients get this long to read what is left for them. */
enum { FAREWELL_MS = 2000 };

static void on_timer_closed(uv_handle_t *timer)
{
    rn_node_closed(((rn_server *)timer->data)->node);
}

void rn_server_count_closed(rn_server *server)
{
    if (--server->handles == 0)
        uv_close((uv_handle_t *)&server->timer, on_timer_closed);
}

static void on_listener_closed(rn_listener *listener)
{
    rn_server_count_closed(listener->owner);
}

static void on_accepted(rn_listener *listener, int descriptor)
{
    rn_server *server = listener->owner;
    rn_error error = {0};
    if (rn_explain(&error, rn_client_accept(server, descriptor, &error)) == RN_ERROR_MEMORY)
        rn_node_abort(server->node, &error);
}

/* It goes by way of `input`, and so is shown once the graph's files have been read. */
static int announce(const rn_server *server)
{
    char line[sizeof server->default_path + 128];
    if (server->listener.open)
        snprintf(line, sizeof line, "Ready: listening on %s", server->listener.path);
    else
        snprintf(line, sizeof line, "Ready, but %s is too long for a socket: clients need --socket",
                 server->default_path);
    rn_packer *packer = rn_pack_begin("summary");
    rn_pack_texts(packer, "lines", (const char *[]){line}, 1);
    return rn_emit(server->node, 0, rn_pack_end(packer));
}

/* Not in start: by now the journal is ours and has been replayed, and its folder exists. */
static void begin_listening(uv_timer_t *timer)
{
    rn_server *server = timer->data;
    pthread_mutex_lock(&server->node->engine->lock);
    bool has_failed = server->node->engine->outcome.code != RN_OK;
    pthread_mutex_unlock(&server->node->engine->lock);
    if (has_failed || server->finishing)
        return;
    rn_error error = {0};
    int status = RN_OK;
    if (server->path || strlen(server->default_path) < sizeof((struct sockaddr_un){0}).sun_path)
        status = rn_listener_open(&server->listener, timer->loop, &error);
    server->handles += server->listener.open;
    if (status == RN_OK)
        status = announce(server);
    if (rn_explain(&error, status) != RN_OK)
        rn_node_abort(server->node, &error);
}

static int start(rn_node *node, void *state, rn_error *error)
{
    rn_server *server = state;
    server->node = node;
    server->handles = 1;
    uv_timer_init(rn_node_loop(node), &server->timer);
    server->timer.data = server;
    if (!rn_node_is_live(node))
        return rn_remedy(error, rn_fail(error, RN_ERROR_GRAPH, "only a live graph can be served"),
                         "add `live: true`");
    if (!server->path && !server->state)
        return rn_fail(error, RN_ERROR_USAGE, "a server needs --socket");
    if (!server->path)
        snprintf(server->default_path, sizeof server->default_path, "%s/" RN_SOCKET_NAME,
                 server->state);
    server->listener = (rn_listener){.owner = server,
                                     .path = server->path ? server->path : server->default_path,
                                     .accepted = on_accepted,
                                     .closed = on_listener_closed};
    rn_node_hold(node);
    uv_timer_start(&server->timer, begin_listening, 0, 0);
    return RN_OK;
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node, (void)error;
    rn_server *server = state;
    const rn_frame *frame = input->frame;
    if (rn_frame_is(frame, "end")) {
        double count = rn_frame_number(frame, "count");
        server->settled = count >= 0 ? (uint64_t)count : RN_CLOSED;
        return RN_OK;
    }
    if (rn_frame_is_result(frame))
        return rn_bulletin_post(&server->bulletin, frame);
    if (server->sticky && rn_frame_get(frame, server->sticky)) {
        rn_frame_release(server->sticky_frame);
        server->sticky_frame = rn_frame_retain(frame);
        server->sticky_version++;
    }
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < server->clients.count; i++)
        status = rn_client_send(server->clients.items[i], frame, input->sender);
    return status;
}

static int flush(rn_node *node, void *state, rn_error *error)
{
    (void)error;
    rn_server *server = state;
    server->blocked = rn_node_is_blocked(node);
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < server->clients.count; i++)
        status = rn_client_advance(server->clients.items[i]);
    return status;
}

static void finish(rn_node *node, void *state)
{
    rn_server *server = state;
    server->finishing = true;
    rn_listener_close(&server->listener);
    rn_node_release(node);
}

static void drop_clients(uv_timer_t *timer)
{
    rn_server *server = timer->data;
    for (size_t i = 0; i < server->clients.count; i++)
        rn_wire_close(&server->clients.items[i]->wire);
}

static void close_server(rn_node *node, void *state, const rn_error *outcome)
{
    (void)node;
    rn_server *server = state;
    server->finishing = server->closing = true;
    rn_listener_close(&server->listener);
    for (size_t i = 0; i < server->clients.count; i++)
        rn_client_take_leave(server->clients.items[i], outcome);
    uv_timer_start(&server->timer, drop_clients, outcome->code == RN_OK ? FAREWELL_MS : 0, 0);
    rn_server_count_closed(server);
}

static void destroy(void *state)
{
    rn_server *server = state;
    rn_bulletin_free(&server->bulletin);
    rn_frame_release(server->sticky_frame);
    free(server->clients.items);
}

static const rn_option options[] = {
    {.name = "socket",
     .help = "The Unix socket for clients. The default is `socket` in the state folder.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(rn_server, path),
     .placeholder = "PATH",
     .unrecorded = true},
    {.name = "state",
     .help = "The state folder.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(rn_server, state),
     .placeholder = "DIR",
     .unrecorded = true},
    {.name = "sticky",
     .help = "A key that answers have only when its value is new. Each client gets it once.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(rn_server, sticky),
     .placeholder = "KEY",
     .unrecorded = true},
    {.name = "max-clients",
     .help = "Further clients are turned away.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(rn_server, client_limit),
     .initial = "512",
     .min = 1,
     .max = 100000,
     .unrecorded = true},
    {.name = "max-frame",
     .help = "The largest frame that a client may send.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(rn_server, frame_mib),
     .initial = "64",
     .placeholder = "MIB",
     .min = 1,
     .max = 1024,
     .unrecorded = true},
    {.name = "max-queue",
     .help = "With this much of its answers unread, a client's frames wait.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(rn_server, queue_mib),
     .initial = "16",
     .placeholder = "MIB",
     .min = 1,
     .max = 65536,
     .unrecorded = true},
    {0},
};

const rn_node_type rn_socket_node = {
    .name = "socket",
    .help = "Serves clients on a Unix socket.",
    .state_size = sizeof(rn_server),
    .inputs = (const rn_port[]){{.name = "replies",
                                 .types = "*",
                                 .help = "Answers go to their senders, results to subscribers.",
                                 .reply = true},
                                {0}},
    .outputs = (const rn_port[]){{.name = "out", .types = "*", .help = "What clients send."}, {0}},
    .options = options,
    .on_loop = true,
    .start = start,
    .receive = receive,
    .flush = flush,
    .finish = finish,
    .close = close_server,
    .destroy = destroy,
};
