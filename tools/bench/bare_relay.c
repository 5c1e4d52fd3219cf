/* The baseline for relaying: bare libuv and msgpack-c, from standard input to standard output.
 * It decodes and encodes each frame, writes once for each read, and pauses for a slow reader. */
#include <msgpack.h>
#include <stdlib.h>
#include <uv.h>

enum { READ_SIZE = 256 << 10, QUEUE_LIMIT = 1 << 20 };

typedef struct relay {
    uv_pipe_t input, output;
    msgpack_unpacker unpacker;
    bool paused;
} relay;

typedef struct batch {
    uv_write_t request;
    msgpack_sbuffer bytes;
} batch;

static void on_read(uv_stream_t *input, ssize_t size, const uv_buf_t *buffer);

static void on_room_needed(uv_handle_t *input, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    msgpack_unpacker *unpacker = &((relay *)input->data)->unpacker;
    if (!msgpack_unpacker_reserve_buffer(unpacker, READ_SIZE))
        abort();
    *buffer = uv_buf_init(msgpack_unpacker_buffer(unpacker), READ_SIZE);
}

static void on_written(uv_write_t *request, int status)
{
    relay *self = request->data;
    if (status != 0)
        abort();
    msgpack_sbuffer_destroy(&((batch *)request)->bytes);
    free(request);
    if (self->paused && self->output.write_queue_size < QUEUE_LIMIT) {
        self->paused = false;
        uv_read_start((uv_stream_t *)&self->input, on_room_needed, on_read);
    }
}

static void on_read(uv_stream_t *input, ssize_t size, const uv_buf_t *buffer)
{
    (void)buffer;
    relay *self = input->data;
    if (size <= 0)
        return;
    batch *out = calloc(1, sizeof *out);
    if (!out)
        abort();
    msgpack_packer packer;
    msgpack_unpacked frame;
    msgpack_packer_init(&packer, &out->bytes, msgpack_sbuffer_write);
    msgpack_unpacked_init(&frame);
    msgpack_unpacker_buffer_consumed(&self->unpacker, (size_t)size);
    while (msgpack_unpacker_next(&self->unpacker, &frame) == MSGPACK_UNPACK_SUCCESS)
        msgpack_pack_object(&packer, frame.data);
    msgpack_unpacked_destroy(&frame);

    uv_buf_t bytes = uv_buf_init(out->bytes.data, (unsigned)out->bytes.size);
    out->request.data = self;
    uv_write(&out->request, (uv_stream_t *)&self->output, &bytes, 1, on_written);
    self->paused = self->output.write_queue_size >= QUEUE_LIMIT;
    if (self->paused)
        uv_read_stop(input);
}

int main(void)
{
    uv_loop_t *loop = uv_default_loop();
    relay self = {.input.data = &self};
    if (!msgpack_unpacker_init(&self.unpacker, READ_SIZE) || uv_pipe_init(loop, &self.input, 0) ||
        uv_pipe_init(loop, &self.output, 0) || uv_pipe_open(&self.input, 0) ||
        uv_pipe_open(&self.output, 1) ||
        uv_read_start((uv_stream_t *)&self.input, on_room_needed, on_read))
        return 1;
    return uv_run(loop, UV_RUN_DEFAULT);
}
