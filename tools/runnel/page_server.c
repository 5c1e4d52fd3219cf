/* The live page's HTTP server: libmicrohttpd, driven by the engine's loop. It has two addresses,
 * / for the page and /events for its news, and both need the token. */
#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "page.h"

enum { MOST_CONNECTIONS = 64, IDLE_SECONDS = 60, NEWS_DELAY_MS = 100, HEARTBEAT_MS = 15000 };
enum { PARTING_RUNS = 16 };

static const char live_part[] = "<style>\n"
#include "tools/runnel/page.css.inc"
                                "</style>\n<script>\n"
#include "tools/runnel/page.js.inc"
                                "</script>\n</body></html>\n";

/* A browser on /events. It holds one event at a time, so a slow one just skips some. */
typedef struct listener {
    struct listener *next;
    page_server *server;
    struct MHD_Connection *connection;
    char *event;
    size_t size, sent;
    bool waiting, owed_news;
} listener;

static ssize_t read_event(void *opaque, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    listener *self = opaque;
    if (self->sent == self->size && self->owed_news) {
        free(self->event);
        self->event = write_news(self->server->latest, self->server->stopping, &self->size);
        if (!self->event)
            return MHD_CONTENT_READER_END_WITH_ERROR;
        self->sent = 0;
        self->owed_news = false;
    }
    if (self->sent == self->size && self->server->stopping)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (self->sent == self->size) {
        self->waiting = true;
        MHD_suspend_connection(self->connection);
        return 0;
    }
    size_t size = self->size - self->sent < room ? self->size - self->sent : room;
    memcpy(buffer, self->event + self->sent, size);
    self->sent += size;
    return (ssize_t)size;
}

static void free_listener(void *opaque)
{
    listener *self = opaque, **link = &self->server->listeners;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    free(self->event);
    free(self);
}

static struct MHD_Response *events_response(page_server *server, struct MHD_Connection *connection)
{
    listener *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (listener){
        .next = server->listeners, .server = server, .connection = connection, .owed_news = true};
    server->listeners = self;
    struct MHD_Response *response = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, 1 << 15, read_event, self, free_listener);
    if (!response)
        free_listener(self);
    return response;
}

static void release_frame(void *frame)
{
    rn_frame_release(frame);
}

/* The report, with the live page's own style and script in place of its last line. */
static struct MHD_Response *page_response(const rn_frame *report)
{
    static const char last_line[] = "</body></html>\n";
    size_t size = 0;
    const void *bytes = rn_value_bytes(rn_frame_get(report, "bytes"), &size);
    size_t body = size < sizeof last_line ? size : size - strlen(last_line);
    struct MHD_IoVec parts[] = {{bytes, body}, {live_part, sizeof live_part - 1}};
    rn_frame *held = rn_frame_retain(report);
    struct MHD_Response *response =
        MHD_create_response_from_iovec(parts, COUNT(parts), release_frame, held);
    if (!response)
        rn_frame_release(held);
    return response;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               struct MHD_Response *response)
{
    static const char *const headers[][2] = {{"Cache-Control", "no-store"},
                                             {"Referrer-Policy", "no-referrer"},
                                             {"X-Content-Type-Options", "nosniff"},
                                             {"X-Frame-Options", "DENY"},
                                             {"Allow", "GET"}};
    if (!response)
        return MHD_NO;
    bool ready = MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT(headers); i++)
        ready = ready && MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = ready ? MHD_queue_response(connection, status, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static struct MHD_Response *text_response(const char *constant)
{
    struct MHD_IoVec text = {constant, strlen(constant)};
    return MHD_create_response_from_iovec(&text, 1, NULL, NULL);
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return respond(connection, status, "text/plain", text_response(why));
}

/* Any other name could be a web site's, pointed at this machine. The port may be a tunnel's. */
static bool is_own_host(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; host && i < COUNT(names); i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

/* Takes as long however much of the token is right. */
static bool is_token(const page_server *server, const char *given)
{
    if (!given || strlen(given) != TOKEN_LENGTH)
        return false;
    int difference = 0;
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        difference |= given[i] ^ server->token[i];
    return difference == 0;
}

static enum MHD_Result answer(void *opaque, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request)
{
    (void)version, (void)upload, (void)upload_size, (void)request;
    page_server *server = opaque;
    if (!is_own_host(MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
        return refuse(connection, MHD_HTTP_FORBIDDEN,
                      "Open this page as 127.0.0.1 or localhost.\n");
    if (!is_token(server, MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token")))
        return refuse(connection, MHD_HTTP_FORBIDDEN,
                      "Open the whole address that runnel printed when it started.\n");
    if (strcmp(method, "GET") != 0)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "This page is read-only.\n");
    if (strcmp(path, "/events") == 0)
        return respond(connection, MHD_HTTP_OK, "text/event-stream",
                       events_response(server, connection));
    if (strcmp(path, "/") != 0)
        return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
    static const char starting[] = "<!doctype html><meta http-equiv=refresh content=1>"
                                   "<link rel=icon href=data:,><title>runnel</title>Starting.";
    return respond(connection, MHD_HTTP_OK, "text/html; charset=utf-8",
                   server->latest->report ? page_response(server->latest->report)
                                          : text_response(starting));
}

static void serve(uv_timer_t *deadline)
{
    page_server *server = deadline->data;
    MHD_UNSIGNED_LONG_LONG wait = 0;
    MHD_run(server->daemon);
    if (MHD_get_timeout(server->daemon, &wait) == MHD_YES)
        uv_timer_start(deadline, serve, wait > 0 ? wait : 1, 0);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    serve(&((page_server *)poll->data)->deadline);
}

/* Also runs when there is no news: only a write finds out that a browser has gone. */
static void wake_listeners(uv_timer_t *herald)
{
    page_server *server = herald->data;
    server->news_is_due = false;
    for (listener *each = server->listeners; each; each = each->next) {
        if (each->waiting)
            MHD_resume_connection(each->connection);
        each->waiting = false;
        each->owed_news = true;
    }
    serve(&server->deadline);
}

void announce_news(page_server *server)
{
    if (server->news_is_due || server->stopping || !server->listeners)
        return;
    server->news_is_due = true;
    uv_timer_start(&server->herald, wake_listeners, NEWS_DELAY_MS, HEARTBEAT_MS);
}

static int make_token(page_server *server, rn_error *error)
{
    unsigned char bytes[TOKEN_LENGTH / 2];
    int status = uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL);
    if (status < 0)
        return rn_fail(error, RN_ERROR_SYSTEM, "cannot make a token: %s", uv_strerror(status));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(server->token + 2 * i, 3, "%02x", bytes[i]);
    return RN_OK;
}

static int watch_daemon(page_server *server, rn_error *error)
{
    uv_loop_t *loop = rn_node_loop(server->node);
    int descriptor = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    int status = uv_poll_init(loop, &server->poll, descriptor);
    if (status < 0)
        return rn_fail(error, RN_ERROR_SYSTEM, "cannot serve the page: %s", uv_strerror(status));
    uv_timer_init(loop, &server->deadline);
    uv_timer_init(loop, &server->herald);
    server->poll.data = server->deadline.data = server->herald.data = server;
    server->open_handles = 3;
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
    uv_timer_start(&server->herald, wake_listeners, 0, HEARTBEAT_MS);
    return RN_OK;
}

int start_server(page_server *server, rn_node *node, const news *latest, unsigned port,
                 rn_error *error)
{
    server->node = node;
    server->latest = latest;
    int status = make_token(server, error);
    if (status != RN_OK)
        return status;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, (uint16_t)port, NULL, NULL, answer, server,
        MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon) {
        status = rn_fail(error, RN_ERROR_SYSTEM, "cannot serve the page on port %u: %s", port,
                         strerror(errno));
        return rn_remedy(error, status, "choose another with --http, or 0 for any free one");
    }
    server->port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return watch_daemon(server, error);
}

static void on_closed(uv_handle_t *handle)
{
    page_server *server = handle->data;
    if (--server->open_handles == 0)
        rn_node_closed(server->node);
}

void stop_server(page_server *server)
{
    server->stopping = true;
    if (server->open_handles > 0) {
        /* The daemon cannot stop while a connection is suspended. */
        wake_listeners(&server->herald);
        /* Each run writes one piece of the last event. */
        for (int i = 0; i < PARTING_RUNS; i++)
            MHD_run(server->daemon);
        uv_close((uv_handle_t *)&server->poll, on_closed);
        uv_close((uv_handle_t *)&server->deadline, on_closed);
        uv_close((uv_handle_t *)&server->herald, on_closed);
    }
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    if (server->open_handles == 0)
        rn_node_closed(server->node);
}
