/* Unix sockets that only their owner can reach. */
#ifndef RN_RUNTIME_LISTENER_H
#define RN_RUNTIME_LISTENER_H

#include <sys/stat.h>
#include <uv.h>

#include "runnel_node.h"

/* Of a server's socket in its state folder. */
#define RN_SOCKET_NAME "socket"

typedef struct rn_listener rn_listener;

/* The owner zeroes it, sets the first group, and keeps it in place until `closed`. */
struct rn_listener {
    void *owner;
    const char *path;
    void (*accepted)(rn_listener *listener, int descriptor);
    void (*closed)(rn_listener *listener);

    bool open;

    uv_poll_t poll;
    int descriptor;
    struct stat file;
};

/* Takes the place of a socket that a crash left, but not of a live one or of any other file. */
int rn_listener_open(rn_listener *listener, uv_loop_t *loop, rn_error *error);
/* A listener rests when the process has run out of descriptors, until this is called. */
void rn_listener_resume(rn_listener *listener);
/* Removes the socket. `closed` follows, on a later turn of the loop. */
void rn_listener_close(rn_listener *listener);

/* Connects without waiting, to a socket or to that in a state folder. If nothing accepts there
 * yet, the result is RN_ERROR_FULL. */
int rn_connect(const char *path, int *descriptor, rn_error *error);

#endif
