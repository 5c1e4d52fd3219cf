/* What an outlet and an inlet say to each other, besides the graph's frames:
 *
 *     begin {version}         first. It promises a last `end`, so a stream cut short is known
 *     from {sender}           on a cut edge: whom the following frames answer
 *     notes {number, nodes}   on a cut edge, before each end: the notes of that process so far
 *     end {count}             the input has settled, for that many `end` frames in all
 *     end {last: true}        all is well, and nothing follows. A socket answers it in kind
 *     error {message, fatal}  the run that wrote the stream has failed
 *
 * A stream from another program needs none of them. */
#ifndef RN_RUNTIME_STREAM_H
#define RN_RUNTIME_STREAM_H

#include "runtime/engine/engine.h"
#include "runtime/streams/wire.h"

enum { RN_STREAM_VERSION = 1 };

/* Either end. The node's state begins with it, so the wire's owner and the timer's data are both.
 */
typedef struct rn_stream {
    const char *socket;
    double wait;
    bool cut; /* set for the ends of a cut edge only */

    rn_node *node;
    rn_wire wire;
    uv_timer_t timer;
    size_t handles; /* that are open. The node has closed when the last has */
    uint64_t sender;
} rn_stream;

void rn_stream_start(rn_stream *stream, rn_node *node, const char *name,
                     void (*ready)(rn_wire *wire, bool readable));
/* Takes over the descriptor, whatever the result. */
int rn_stream_open(rn_stream *stream, int descriptor, rn_error *error);
/* Closes the wire and the timer, at the end of the run. */
void rn_stream_close(rn_stream *stream);
void rn_stream_count_closed(rn_stream *stream);

rn_frame *rn_fatal_frame(const rn_error *outcome);

static inline bool rn_is_fatal(const rn_frame *frame)
{
    return rn_frame_is(frame, "error") && rn_frame_flag(frame, "fatal");
}

#endif
