/* The node `socket`: socket.c routes the graph's frames, and client.c talks to one client. */
#ifndef RN_RUNTIME_SERVER_H
#define RN_RUNTIME_SERVER_H

#include "runtime/engine/engine.h"
#include "runtime/server/bulletin.h"
#include "runtime/streams/listener.h"
#include "runtime/streams/wire.h"

typedef struct rn_client rn_client;

typedef struct rn_server {
    const char *path, *state, *sticky;
    long client_limit, frame_mib, queue_mib;

    rn_node *node;
    char default_path[4096];
    rn_listener listener;
    uv_timer_t timer;
    size_t handles;
    RN_LIST_OF(rn_client *) clients;
    rn_bulletin bulletin;
    rn_frame *sticky_frame; /* the last answer that had the sticky key */
    uint64_t sticky_version;
    uint64_t settled; /* the mark that `output` has reached */
    bool blocked, finishing, closing;
} rn_server;

struct rn_client {
    rn_server *server;
    rn_wire wire;
    uint64_t sender;
    rn_frame *subscription; /* its last `subscribe` frame, or NULL */
    uint64_t serial;        /* of the last posting that it has been sent */
    uint64_t sticky_version;
    rn_frame *end;    /* its last `end` frame, until that is answered */
    size_t ends_owed; /* answers to come, once the graph has settled this far: */
    uint64_t awaited;
    bool has_sent, unsettled; /* the graph has had frames of it: ever, and since its last end */
    bool left, shut;          /* we have heard the last of it; and it of us */
};

void rn_server_count_closed(rn_server *server);

/* Takes over the descriptor. */
int rn_client_accept(rn_server *server, int descriptor, rn_error *error);
/* Does what is due: catches up, answers ends, writes, and closes the client when it is done. */
int rn_client_advance(rn_client *client);
/* Sends an answer to a frame of its own, or one to someone else's if it has subscribed. */
int rn_client_send(rn_client *client, const rn_frame *frame, uint64_t sender);
/* Tells it how the run ended. It closes once that is written. */
void rn_client_take_leave(rn_client *client, const rn_error *outcome);

#endif
