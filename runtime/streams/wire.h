/* Frames over one descriptor: a socket, a pipe or a file.
 *
 * libuv says when the descriptor is ready, and the reads and writes are ours. Its streams would
 * raise SIGPIPE in the host, and cannot read files. */
#ifndef RN_RUNTIME_WIRE_H
#define RN_RUNTIME_WIRE_H

#include <uv.h>

#include "runtime/frames/frame.h"

typedef struct rn_wire rn_wire;

/* The owner zeroes it, sets the first group, and keeps it in place until `closed`. */
struct rn_wire {
    void *owner;
    const char *name; /* for messages */
    size_t size_limit, value_limit;
    void (*ready)(rn_wire *wire, bool readable);
    void (*closed)(rn_wire *wire);

    bool open;
    bool ended;    /* no more frames will come */
    bool deaf;     /* a write failed, so output is dropped */
    size_t queued; /* bytes waiting to be written */

    union {
        uv_handle_t any;
        uv_poll_t poll;
        uv_idle_t idle; /* for files, which are always ready */
    } handle;
    int descriptor, old_flags, events;
    bool is_socket;

    char *input;
    size_t capacity, start, filled;
    rn_scan scan;
    bool at_eof;

    rn_frame **output;
    size_t output_capacity, first, last;
    size_t written; /* of the first frame */
};

/* Takes over the descriptor, whatever the result. */
int rn_wire_open(rn_wire *wire, uv_loop_t *loop, int descriptor, rn_error *error);
/* `ready` follows when there is input, if `reading`, or room for queued output. */
void rn_wire_watch(rn_wire *wire, bool reading);
/* Drops what is queued. `closed` follows, on a later turn of the loop. */
void rn_wire_close(rn_wire *wire);

/* Reads what has come, without waiting. */
int rn_wire_fill(rn_wire *wire, rn_error *error);
/* The next whole frame, or NULL. After an error the stream goes on, unless it has `ended`. */
int rn_wire_next(rn_wire *wire, rn_frame **frame, rn_error *error);

/* Takes over the frame; NULL gives RN_ERROR_MEMORY. */
int rn_wire_queue(rn_wire *wire, rn_frame *frame);
/* Now and from now on. Frames may be queued before the wire opens; this frees them. */
void rn_wire_drop_output(rn_wire *wire);
/* Writes what fits, without waiting. */
int rn_wire_flush(rn_wire *wire, rn_error *error);

#endif
