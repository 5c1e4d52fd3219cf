/* The node `outlet`: frames to standard output, or to the socket of an inlet or a server. */
#include <fcntl.h>
#include <unistd.h>

#include "runtime/streams/listener.h"
#include "runtime/streams/stream.h"

enum { QUEUE_LIMIT = 1 << 20, RETRY_MS = 10, FAREWELL_MS = 500 };

typedef struct outlet {
    rn_stream stream;
    uint64_t deadline;
    size_t refusals;
    bool paused, confirmed, closing, failed;
} outlet;

static void close_handles(outlet *self)
{
    if (self->closing)
        rn_stream_close(&self->stream);
    else
        rn_wire_close(&self->stream.wire);
}

static void fail(outlet *self, int status, rn_error *error)
{
    rn_explain(error, status);
    rn_node_abort(self->stream.node, error);
    self->failed = true;
    close_handles(self);
}

/* A server's errors are shown as they come, and fail the run once all has been sent. */
static void take_reply(outlet *self, const rn_frame *frame)
{
    if (rn_frame_is(frame, "end"))
        self->confirmed = rn_frame_flag(frame, "last");
    if (rn_frame_is(frame, "error")) {
        self->refusals++;
        rn_call_host(self->stream.node->engine, frame);
    }
}

static int read_replies(outlet *self, rn_error *error)
{
    int status = rn_wire_fill(&self->stream.wire, error);
    rn_frame *frame = NULL;
    while (status == RN_OK && !self->confirmed &&
           (status = rn_wire_next(&self->stream.wire, &frame, error)) == RN_OK && frame) {
        take_reply(self, frame);
        rn_frame_release(frame);
    }
    if (status == RN_OK && self->stream.wire.ended && !self->confirmed)
        return rn_fail_at(error, self->stream.wire.name, 0,
                          "closed before it had taken everything");
    if (status == RN_OK && self->confirmed && self->refusals > 0)
        return rn_fail_at(error, self->stream.wire.name, 0,
                          "answered %zu of the frames with an error", self->refusals);
    return status;
}

static int advance(outlet *self, rn_error *error)
{
    if (!self->stream.wire.open)
        return RN_OK;
    int status = rn_wire_flush(&self->stream.wire, error);
    bool awaits_reply = self->stream.socket && !self->confirmed && !self->failed;
    rn_wire_watch(&self->stream.wire, awaits_reply);
    if (self->paused && self->stream.wire.queued < QUEUE_LIMIT)
        rn_node_pause(self->stream.node, self->paused = false);
    if (self->closing && self->stream.wire.queued == 0 && !awaits_reply)
        close_handles(self);
    return status;
}

static void on_ready(rn_wire *wire, bool readable)
{
    outlet *self = wire->owner;
    rn_error error = {0};
    int status = readable ? read_replies(self, &error) : RN_OK;
    if (status == RN_OK)
        status = advance(self, &error);
    if (status != RN_OK)
        fail(self, status, &error);
}

static int begin_writing(outlet *self, int descriptor, rn_error *error)
{
    int status = rn_stream_open(&self->stream, descriptor, error);
    return status == RN_OK ? advance(self, error) : status;
}

static void give_up(uv_timer_t *timer)
{
    close_handles(timer->data);
}

static void try_to_connect(uv_timer_t *timer)
{
    outlet *self = timer->data;
    rn_error error = {0};
    int descriptor;
    int status = rn_connect(self->stream.socket, &descriptor, &error);
    if (status == RN_ERROR_FULL && uv_hrtime() < self->deadline)
        return;
    uv_timer_stop(timer);
    if (self->failed)
        uv_timer_start(timer, give_up, FAREWELL_MS, 0);
    if (status == RN_ERROR_FULL)
        status = rn_remedy(&error, error.code, "start the other end first");
    if (status == RN_OK)
        status = begin_writing(self, descriptor, &error);
    if (status != RN_OK)
        fail(self, status, &error);
}

static int start(rn_node *node, void *state, rn_error *error)
{
    outlet *self = state;
    const char *path = self->stream.socket;
    rn_stream_start(&self->stream, node, path ? path : "standard output", on_ready);
    if (!path && isatty(STDOUT_FILENO))
        return rn_remedy(error, rn_fail(error, RN_ERROR_USAGE, "frames are not for a terminal"),
                         "pipe them into `runnel cat`, or into a file");
    rn_packer *begin = rn_pack_begin("begin");
    rn_pack_integer(begin, "version", RN_STREAM_VERSION);
    if (rn_wire_queue(&self->stream.wire, rn_pack_end(begin)) != RN_OK)
        return RN_ERROR_MEMORY;
    if (!path)
        return begin_writing(self, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), error);
    self->deadline = uv_hrtime() + (uint64_t)(self->stream.wait * 1e9);
    uv_timer_start(&self->stream.timer, try_to_connect, 0, RETRY_MS);
    return RN_OK;
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)error;
    outlet *self = state;
    /* One from `output`: the outlet writes its own. */
    if (rn_frame_is(input->frame, "end"))
        return RN_OK;
    if (self->stream.cut && input->sender != self->stream.sender) {
        rn_packer *from = rn_pack_begin("from");
        rn_pack_integer(from, "sender", (int64_t)(self->stream.sender = input->sender));
        if (rn_wire_queue(&self->stream.wire, rn_pack_end(from)) != RN_OK)
            return RN_ERROR_MEMORY;
    }
    int status = rn_wire_queue(&self->stream.wire, rn_frame_retain(input->frame));
    if (self->stream.wire.queued >= QUEUE_LIMIT)
        rn_node_pause(node, self->paused = true);
    return status;
}

static int flush(rn_node *node, void *state, rn_error *error)
{
    (void)node;
    return advance(state, error);
}

static int write_end(rn_node *node, void *state, bool final, rn_error *error)
{
    (void) final;
    outlet *self = state;
    if (self->stream.cut && rn_wire_queue(&self->stream.wire, rn_pack_notes(node->engine)) != RN_OK)
        return RN_ERROR_MEMORY;
    rn_packer *end = rn_pack_begin("end");
    if (node->job.mark == RN_CLOSED)
        rn_pack_flag(end, "last", true);
    else
        rn_pack_integer(end, "count", (int64_t)node->job.mark);
    int status = rn_wire_queue(&self->stream.wire, rn_pack_end(end));
    return status == RN_OK ? advance(self, error) : status;
}

/* After a failure the cause is sent if it can be. If not, the missing `end` tells. */
static void close_outlet(rn_node *node, void *state, const rn_error *outcome)
{
    (void)node;
    outlet *self = state;
    self->closing = true;
    if (outcome->code != RN_OK) {
        (void)rn_wire_queue(&self->stream.wire, rn_fatal_frame(outcome));
        self->failed = true;
        /* The other side of a cut may be just starting, and would wait long for us. */
        self->deadline = uv_hrtime() + FAREWELL_MS * (uint64_t)1000000;
        if (!self->stream.cut || !uv_is_active((uv_handle_t *)&self->stream.timer))
            uv_timer_start(&self->stream.timer, give_up, self->stream.wire.open ? FAREWELL_MS : 0,
                           0);
    }
    on_ready(&self->stream.wire, false);
}

static void destroy(void *state)
{
    rn_wire_drop_output(&((rn_stream *)state)->wire);
}

static const rn_option options[] = {
    {.name = "socket",
     .help = "Sends to the server or inlet at this socket, instead of standard output.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(rn_stream, socket),
     .placeholder = "PATH",
     .unrecorded = true},
    {.name = "wait",
     .help = "How long to wait for that socket to appear.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(rn_stream, wait),
     .initial = "3",
     .placeholder = "SECONDS",
     .max = 1e6,
     .unrecorded = true},
    {0},
};

const rn_node_type rn_outlet_node = {
    .name = "outlet",
    .help = "Writes frames to standard output or a socket.",
    .state_size = sizeof(outlet),
    .inputs = (const rn_port[]){{.name = "in", .types = "*", .help = "Any frame."}, {0}},
    .options = options,
    .on_loop = true,
    .start = start,
    .receive = receive,
    .flush = flush,
    .prepare = write_end,
    .close = close_outlet,
    .destroy = destroy,
};
