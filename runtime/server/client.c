/* One connection to the server. Its own answers are never dropped: when too many wait, we stop
 * reading from it. What it has only subscribed to is sent while it keeps up. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/server/server.h"
#include "runtime/streams/stream.h"

enum { VALUE_LIMIT = 4 * 1000 * 1000, KEEPING_UP = 1 << 20 };

static int refuse(rn_client *client, const rn_error *error)
{
    return rn_wire_queue(&client->wire, rn_pack_end(rn_pack_error(error)));
}

/* Sending */

/* `request` is a subscribe or an end frame, which may list the types that it is for. */
static bool asks_for(const rn_frame *request, const rn_frame *frame)
{
    const rn_value *types = rn_frame_get(request, "types");
    if (rn_value_kind(types) != RN_LIST)
        return request && !rn_frame_flag(request, "last") &&
               (!rn_value_text(types) || rn_frame_is(frame, rn_value_text(types)));
    for (size_t i = 0; i < rn_value_count(types); i++) {
        const char *type = rn_value_text(rn_value_at(types, i));
        if (type && rn_frame_is(frame, type))
            return true;
    }
    return false;
}

static int send_result(rn_client *client, const rn_frame *result)
{
    /* It may bring a list other than that of the answers. */
    if (client->server->sticky && rn_frame_get(result, client->server->sticky))
        client->sticky_version = 0;
    return rn_wire_queue(&client->wire, rn_frame_retain(result));
}

static rn_frame *copy_with(const rn_frame *frame, const char *added, const rn_value *value)
{
    const rn_value *root = rn_frame_root(frame);
    rn_packer *packer = rn_pack_begin(rn_frame_type(frame));
    for (size_t i = 0; i < rn_value_count(root); i++) {
        const char *key = rn_value_key(root, i);
        if (key && key[0] && strcmp(key, "type") != 0)
            rn_pack_value(packer, key, rn_value_at(root, i));
    }
    rn_pack_value(packer, added, value);
    return rn_pack_end(packer);
}

/* The graph names a list once, when it is new. It must be new to each client once. */
static int send_answer(rn_client *client, const rn_frame *frame)
{
    const rn_server *server = client->server;
    const rn_frame *source = server->sticky_frame;
    bool is_news = source && client->sticky_version != server->sticky_version &&
                   rn_frame_is(frame, rn_frame_type(source));
    if (is_news)
        client->sticky_version = server->sticky_version;
    if (!is_news || frame == source)
        return rn_wire_queue(&client->wire, rn_frame_retain(frame));
    return rn_wire_queue(&client->wire,
                         copy_with(frame, server->sticky, rn_frame_get(source, server->sticky)));
}

static bool listens_to(const rn_client *client, const rn_frame *frame, uint64_t sender)
{
    if (rn_frame_is(frame, "ack") || client->wire.queued >= KEEPING_UP)
        return false;
    if (!rn_frame_is(frame, "error"))
        return asks_for(client->subscription, frame);
    /* A client's errors are its own. Those of work explain why a final result is missing. */
    return sender <= client->server->node->engine->node_count &&
           (asks_for(client->subscription, frame) ||
            (!rn_frame_get(frame, "file") && asks_for(client->end, frame)));
}

int rn_client_send(rn_client *client, const rn_frame *frame, uint64_t sender)
{
    return sender == client->sender || listens_to(client, frame, sender)
               ? send_answer(client, frame)
               : RN_OK;
}

static int catch_up(rn_client *client)
{
    const rn_bulletin *bulletin = &client->server->bulletin;
    int status = RN_OK;
    bool has_news = client->subscription && client->serial < bulletin->serial;
    for (size_t i = 0; has_news && status == RN_OK && i < bulletin->names.count; i++) {
        const rn_posting *posting = &bulletin->postings[i];
        if (posting->serial > client->serial && asks_for(client->subscription, posting->newest))
            status = send_result(client, posting->newest);
    }
    client->serial = bulletin->serial;
    return status;
}

static int send_finals(rn_client *client, const rn_frame *request)
{
    const rn_bulletin *bulletin = &client->server->bulletin;
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < bulletin->names.count; i++) {
        const rn_posting *posting = &bulletin->postings[i];
        if (!posting->final || !asks_for(request, posting->final))
            continue;
        if (posting->final != posting->newest || !asks_for(client->subscription, posting->final))
            status = send_result(client, posting->final);
    }
    return status;
}

static int answer_ends(rn_client *client)
{
    int status = catch_up(client);
    if (status == RN_OK)
        status = send_finals(client, client->end);
    for (; status == RN_OK && client->ends_owed > 0; client->ends_owed--) {
        rn_packer *end = rn_pack_begin("end");
        if (client->ends_owed == 1 && rn_frame_flag(client->end, "last"))
            rn_pack_flag(end, "last", true);
        status = rn_wire_queue(&client->wire, rn_pack_end(end));
    }
    rn_frame_release(client->end);
    client->end = NULL;
    client->awaited = 0;
    return status;
}

/* Receiving */

static int ask_to_settle(rn_client *client)
{
    rn_node *node = client->server->node;
    int status = rn_emit_for(node, 0, rn_pack_end(rn_pack_begin("end")), client->sender);
    client->awaited = node->engine->ends_asked;
    client->unsettled = false;
    return status;
}

/* Takes over the frame. */
static int take(rn_client *client, rn_frame *frame)
{
    if (rn_frame_is(frame, "subscribe")) {
        rn_frame_release(client->subscription);
        client->subscription = frame;
        client->serial = 0;
        return RN_OK;
    }
    if (rn_frame_is(frame, "end")) {
        rn_frame_release(client->end);
        client->end = frame;
        client->ends_owed++;
        return ask_to_settle(client);
    }
    /* An outlet's first frame, and its last if it fails. */
    if (rn_frame_is(frame, "begin") || rn_is_fatal(frame)) {
        rn_frame_release(frame);
        return RN_OK;
    }
    client->has_sent = client->unsettled = true;
    return rn_emit_for(client->server->node, 0, frame, client->sender);
}

static bool has_hung_up(const rn_client *client)
{
    return poll(&(struct pollfd){.fd = client->wire.descriptor}, 1, 0) > 0;
}

/* One that has only stopped writing still waits for its answers. All are in when the graph has
 * settled. */
static int hear_last(rn_client *client)
{
    client->left = true;
    int status = client->unsettled && !has_hung_up(client) ? ask_to_settle(client) : RN_OK;
    if (status != RN_OK || !client->has_sent)
        return status;
    return rn_emit_for(client->server->node, 0, rn_pack_end(rn_pack_begin("leave")),
                       client->sender);
}

static int take_all(rn_client *client)
{
    rn_error error;
    int status = rn_wire_fill(&client->wire, &error);
    if (status == RN_ERROR_SYSTEM) {
        client->wire.ended = client->wire.at_eof = true;
        status = RN_OK;
    }
    while (status == RN_OK) {
        rn_frame *frame;
        status = rn_wire_next(&client->wire, &frame, &error);
        if (status == RN_OK && !frame)
            break;
        if (status == RN_ERROR_INPUT && client->wire.ended)
            rn_remedy(&error, status, "nothing more is taken from this connection");
        status = frame                      ? take(client, frame)
                 : status == RN_ERROR_INPUT ? refuse(client, &error)
                                            : status;
    }
    return status == RN_OK && client->wire.ended && !client->left ? hear_last(client) : status;
}

/* Its life */

static void on_closed(rn_wire *wire)
{
    rn_client *client = wire->owner;
    rn_server *server = client->server;
    size_t place = 0;
    while (server->clients.items[place] != client)
        place++;
    server->clients.items[place] = server->clients.items[--server->clients.count];
    rn_frame_release(client->subscription);
    rn_frame_release(client->end);
    free(client);
    rn_listener_resume(&server->listener);
    rn_server_count_closed(server);
}

static bool has_more_to_hear(const rn_client *client)
{
    if (client->wire.queued > 0)
        return true;
    if (client->server->closing || client->shut)
        return false;
    return !client->left || (!client->wire.deaf && (client->awaited > 0 || client->subscription));
}

int rn_client_advance(rn_client *client)
{
    rn_server *server = client->server;
    rn_wire *wire = &client->wire;
    if (!wire->open)
        return RN_OK;
    int status = RN_OK;
    rn_wire_flush(wire, NULL);
    if (client->awaited > 0 && client->awaited <= server->settled)
        status = answer_ends(client);
    else if (wire->queued < KEEPING_UP)
        status = catch_up(client);
    /* What one that has gone had sent still counts, so a failed write closes nothing. */
    rn_wire_flush(wire, NULL);
    if (!has_more_to_hear(client)) {
        /* Closing on one that is still writing would fail it before it has read why. */
        client->shut = true;
        if (wire->at_eof || server->finishing)
            rn_wire_close(wire);
        else
            shutdown(wire->descriptor, SHUT_WR);
    }
    bool has_room = !server->blocked && wire->queued < (size_t)server->queue_mib << 20;
    rn_wire_watch(wire, !server->finishing && (has_room || client->left));
    return status;
}

void rn_client_take_leave(rn_client *client, const rn_error *outcome)
{
    /* The run is over, so without memory the client learns that from the connection alone. */
    if (outcome->code != RN_OK) {
        (void)rn_wire_queue(&client->wire, rn_fatal_frame(outcome));
    } else if (client->subscription) {
        client->ends_owed = rn_max(client->ends_owed, 1);
        (void)answer_ends(client);
    }
    (void)rn_client_advance(client);
}

static void on_ready(rn_wire *wire, bool readable)
{
    rn_client *client = wire->owner;
    rn_server *server = client->server;
    int status = RN_OK;
    if (readable && !server->finishing && (!server->blocked || client->left)) {
        status = take_all(client);
        server->blocked = rn_node_is_blocked(server->node);
    }
    if (status == RN_OK)
        status = rn_client_advance(client);
    if (status != RN_OK)
        rn_node_abort(server->node, &(rn_error){.code = status});
}

/* A subscriber that has stopped writing is not watched, so its leaving goes unseen until now. */
static size_t count_present(const rn_server *server)
{
    size_t count = 0;
    for (size_t i = 0; i < server->clients.count; i++) {
        rn_client *client = server->clients.items[i];
        if (client->wire.open && client->left && has_hung_up(client))
            rn_wire_close(&client->wire);
        count += client->wire.open;
    }
    return count;
}

int rn_client_accept(rn_server *server, int descriptor, rn_error *error)
{
    bool is_one_too_many = count_present(server) >= (size_t)server->client_limit;
    rn_client *client = calloc(1, sizeof *client);
    if (!client ||
        !RN_GROW(server->clients.items, server->clients.capacity, server->clients.count + 1)) {
        free(client);
        close(descriptor);
        return RN_ERROR_MEMORY;
    }
    client->server = server;
    client->sender = rn_node_new_sender(server->node);
    client->wire = (rn_wire){.owner = client,
                             .name = "a client",
                             .size_limit = (size_t)server->frame_mib << 20,
                             .value_limit = VALUE_LIMIT,
                             .ready = on_ready,
                             .closed = on_closed};
    int status = rn_wire_open(&client->wire, rn_node_loop(server->node), descriptor, error);
    if (status != RN_OK) {
        free(client);
        return status;
    }
    server->clients.items[server->clients.count++] = client;
    server->handles++;
    if (is_one_too_many) {
        rn_error refusal;
        rn_fail(&refusal, RN_ERROR_FULL, "the server has its limit of %ld clients",
                server->client_limit);
        client->left = client->wire.at_eof = true;
        status = refuse(client, &refusal);
    }
    return status == RN_OK ? rn_client_advance(client) : status;
}
