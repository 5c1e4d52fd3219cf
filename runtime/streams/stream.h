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

enum {
    RN_STREAM_VERSION = 1,
    RN_STREAM_FRAME_LIMIT = 2047 << 20,
    RN_STREAM_VALUE_LIMIT = 100 * 1000 * 1000,
};

/* The options of both ends, with which the state of each begins. */
typedef struct rn_stream_options {
    const char *socket;
    double wait;
    bool cut; /* set for the ends of a cut edge only */
} rn_stream_options;

rn_frame *rn_fatal_frame(const rn_error *outcome);

static inline bool rn_is_fatal(const rn_frame *frame)
{
    return rn_frame_is(frame, "error") && rn_frame_flag(frame, "fatal");
}

#endif
