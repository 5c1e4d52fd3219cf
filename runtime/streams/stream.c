/* What an outlet and an inlet share. */
#include "runtime/streams/stream.h"

enum { FRAME_LIMIT = 2047 << 20, VALUE_LIMIT = 100 * 1000 * 1000 };

void rn_stream_count_closed(rn_stream *stream)
{
    if (--stream->handles == 0)
        rn_node_closed(stream->node);
}

static void on_wire_closed(rn_wire *wire)
{
    rn_stream_count_closed(wire->owner);
}

static void on_timer_closed(uv_handle_t *timer)
{
    rn_stream_count_closed(timer->data);
}

void rn_stream_start(rn_stream *stream, rn_node *node, const char *name,
                     void (*ready)(rn_wire *wire, bool readable))
{
    stream->node = node;
    stream->wire = (rn_wire){.owner = stream,
                             .name = name,
                             .size_limit = FRAME_LIMIT,
                             .value_limit = VALUE_LIMIT,
                             .ready = ready,
                             .closed = on_wire_closed};
    uv_timer_init(rn_node_loop(node), &stream->timer);
    stream->timer.data = stream;
    stream->handles = 1;
}

int rn_stream_open(rn_stream *stream, int descriptor, rn_error *error)
{
    int status = rn_wire_open(&stream->wire, rn_node_loop(stream->node), descriptor, error);
    stream->handles += stream->wire.open;
    return status;
}

void rn_stream_close(rn_stream *stream)
{
    rn_wire_close(&stream->wire);
    if (!uv_is_closing((uv_handle_t *)&stream->timer))
        uv_close((uv_handle_t *)&stream->timer, on_timer_closed);
}

rn_frame *rn_fatal_frame(const rn_error *outcome)
{
    rn_packer *packer = rn_pack_error(outcome);
    rn_pack_flag(packer, "fatal", true);
    return rn_pack_end(packer);
}
