/* The node `inlet`: frames from standard input, or from one connection to a socket. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "runtime/streams/listener.h"
#include "runtime/streams/stream.h"

typedef struct inlet {
    rn_stream stream;
    const char *file;
    bool keep_ends;

    rn_listener listener;
    size_t frame_count;
    rn_frame *batch[64]; /* read, and not yet emitted */
    size_t batched;
    bool promised, done;
} inlet;

static void close_input(inlet *self)
{
    self->done = true;
    uv_timer_stop(&self->stream.timer);
    rn_listener_close(&self->listener);
    rn_wire_close(&self->stream.wire);
}

static void stop_reading(inlet *self, int status, rn_error *error)
{
    close_input(self);
    if (rn_explain(error, status) == RN_OK)
        rn_node_release(self->stream.node);
    else
        rn_node_abort(self->stream.node, error);
}

static int fail_unfinished(const inlet *self, rn_error *error)
{
    return rn_fail_at(error, self->stream.wire.name, 0,
                      "the stream stops short: the program that wrote it did not finish");
}

static int take_begin(inlet *self, const rn_frame *frame, rn_error *error)
{
    if (self->promised)
        return fail_unfinished(self, error);
    self->promised = true;
    if (rn_frame_number(frame, "version") == RN_STREAM_VERSION)
        return RN_OK;
    return rn_fail_at(error, self->stream.wire.name, 0,
                      "the stream has format version %g, and this runnel reads version %d",
                      rn_frame_number(frame, "version"), RN_STREAM_VERSION);
}

static uint64_t whole_number(const rn_frame *frame, const char *key)
{
    double number = rn_frame_number(frame, key);
    return number >= 0 && number < 0x1p53 ? (uint64_t)number : 0;
}

static int take_end(inlet *self, const rn_frame *frame)
{
    if (self->keep_ends && rn_emit(self->stream.node, 0, rn_frame_retain(frame)) != RN_OK)
        return RN_ERROR_MEMORY;
    if (!rn_frame_flag(frame, "last")) {
        /* The outlet may have passed several marks at once. */
        rn_node_settle_to(self->stream.node,
                          rn_max(self->stream.node->ends + 1, whole_number(frame, "count")));
        return RN_OK;
    }
    self->promised = false;
    if (!self->stream.socket)
        return RN_OK;
    self->done = true;
    int status = rn_wire_queue(&self->stream.wire, rn_frame_retain(frame));
    /* The sender need not wait for the answer. */
    rn_wire_flush(&self->stream.wire, NULL);
    return status;
}

static int obey(inlet *self, const rn_frame *frame, rn_error *error)
{
    if (rn_frame_is(frame, "begin"))
        return take_begin(self, frame, error);
    if (rn_frame_is(frame, "end"))
        return take_end(self, frame);
    if (rn_frame_is(frame, "notes"))
        return rn_adopt_notes(self->stream.node->engine, frame);
    if (rn_frame_is(frame, "from")) {
        self->stream.sender = whole_number(frame, "sender");
        return RN_OK;
    }
    const char *cause = rn_frame_text(frame, "message");
    return rn_fail_at(error, self->stream.wire.name, 0, "the program that wrote it failed: %s",
                      cause ? cause : "");
}

static int emit_batch(inlet *self)
{
    size_t count = self->batched;
    self->batched = 0;
    return rn_emit_all(self->stream.node, 0, self->batch, count, self->stream.sender);
}

static bool is_for_inlet(const inlet *self, const rn_frame *frame)
{
    return rn_frame_is(frame, "begin") || rn_frame_is(frame, "end") || rn_is_fatal(frame) ||
           (self->stream.cut && (rn_frame_is(frame, "from") || rn_frame_is(frame, "notes")));
}

/* Takes over the frame. */
static int take(inlet *self, rn_frame *frame, rn_error *error)
{
    if (!is_for_inlet(self, frame)) {
        self->batch[self->batched++] = frame;
        return self->batched < RN_COUNT(self->batch) ? RN_OK : emit_batch(self);
    }
    int status = emit_batch(self);
    if (status == RN_OK)
        status = obey(self, frame, error);
    rn_frame_release(frame);
    return status;
}

static int take_all(inlet *self, rn_error *error)
{
    int status = rn_wire_fill(&self->stream.wire, error);
    while (status == RN_OK && !self->done) {
        rn_frame *frame;
        status = rn_wire_next(&self->stream.wire, &frame, error);
        if (status == RN_ERROR_INPUT)
            return rn_remedy(error,
                             rn_fail_at(error, self->stream.wire.name, 0, "frame %zu: %s",
                                        self->frame_count + 1, error->message),
                             "it must be a whole stream of frames, such as `runnel send` writes");
        if (!frame)
            break;
        self->frame_count++;
        status = take(self, frame, error);
    }
    bool is_short =
        self->stream.wire.ended && (self->promised || (self->stream.cut && !self->done));
    return status == RN_OK && is_short ? fail_unfinished(self, error) : status;
}

static void on_ready(rn_wire *wire, bool readable)
{
    (void)readable;
    inlet *self = wire->owner;
    rn_error error = {0};
    int status = take_all(self, &error);
    if (emit_batch(self) != RN_OK && status == RN_OK)
        status = RN_ERROR_MEMORY;
    if (status != RN_OK || self->done || wire->ended)
        stop_reading(self, status, &error);
    else
        rn_wire_watch(wire, !rn_node_is_blocked(self->stream.node));
}

static int flush(rn_node *node, void *state, rn_error *error)
{
    (void)error;
    rn_wire_watch(&((rn_stream *)state)->wire, !rn_node_is_blocked(node));
    return RN_OK;
}

static void on_listener_closed(rn_listener *listener)
{
    rn_stream_count_closed(listener->owner);
}

static int begin_reading(inlet *self, int descriptor, rn_error *error)
{
    int status = rn_stream_open(&self->stream, descriptor, error);
    rn_wire_watch(&self->stream.wire, true);
    return status;
}

static void on_accepted(rn_listener *listener, int descriptor)
{
    inlet *self = listener->owner;
    rn_error error = {0};
    uv_timer_stop(&self->stream.timer);
    rn_listener_close(listener);
    if (begin_reading(self, descriptor, &error) != RN_OK)
        stop_reading(self, error.code, &error);
}

static void on_timeout(uv_timer_t *timer)
{
    inlet *self = timer->data;
    rn_error error;
    rn_fail_at(&error, self->stream.wire.name, 0, "nothing connected within %g s",
               self->stream.wait);
    stop_reading(self, error.code, &error);
}

static int start(rn_node *node, void *state, rn_error *error)
{
    inlet *self = state;
    const char *path = self->stream.socket;
    const char *file = self->file && strcmp(self->file, "-") != 0 ? self->file : NULL;
    rn_stream_start(&self->stream, node, path ? path : file ? file : "standard input", on_ready);
    self->stream.sender = node->own_sender;
    rn_node_hold(node);
    if (!path && file)
        return begin_reading(self, open(file, O_RDONLY | O_CLOEXEC), error);
    if (!path && isatty(STDIN_FILENO))
        return rn_remedy(error, rn_fail(error, RN_ERROR_USAGE, "standard input is a terminal"),
                         "pipe frames in, as from `runnel send FILE`");
    if (!path)
        return begin_reading(self, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), error);
    self->listener = (rn_listener){
        .owner = self, .path = path, .accepted = on_accepted, .closed = on_listener_closed};
    int status = rn_listener_open(&self->listener, rn_node_loop(node), error);
    self->stream.handles += self->listener.open;
    if (self->stream.wait > 0)
        uv_timer_start(&self->stream.timer, on_timeout, (uint64_t)(self->stream.wait * 1000), 0);
    return status;
}

/* A writer that has promised an end is waited for: a signal to a pipeline reaches it too. */
static void finish(rn_node *node, void *state)
{
    (void)node;
    inlet *self = state;
    if (!self->promised && !self->done && !self->stream.cut)
        stop_reading(self, RN_OK, NULL);
}

static void close_inlet(rn_node *node, void *state, const rn_error *outcome)
{
    (void)node, (void)outcome;
    inlet *self = state;
    close_input(self);
    rn_stream_close(&self->stream);
}

static const rn_option options[] = {
    {.name = "file",
     .help = "A file of frames to read, instead of standard input.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(inlet, file),
     .placeholder = "FILE",
     .unrecorded = true},
    {.name = "keep-ends",
     .help = "Passes end frames on, besides acting on them.",
     .type = RN_OPTION_FLAG,
     .offset = offsetof(inlet, keep_ends),
     .unrecorded = true},
    {.name = "socket",
     .help = "Listens here for one connection, instead of reading standard input.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(rn_stream, socket),
     .placeholder = "PATH",
     .unrecorded = true},
    {.name = "wait",
     .help = "How long to wait for that connection; 0 is for ever.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(rn_stream, wait),
     .initial = "0",
     .placeholder = "SECONDS",
     .max = 1e6,
     .unrecorded = true},
    {0},
};

const rn_node_type rn_inlet_node = {
    .name = "inlet",
    .help = "Reads frames from standard input or a socket.",
    .state_size = sizeof(inlet),
    .outputs = (const rn_port[]){{.name = "out", .types = "*", .help = "The frames read."}, {0}},
    .options = options,
    .on_loop = true,
    .start = start,
    .flush = flush,
    .finish = finish,
    .close = close_inlet,
};
