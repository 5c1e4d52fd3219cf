#include "runtime/streams/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/memory.h"

enum { READ_SIZE = 128 << 10, KERNEL_BUFFER = 1 << 20 };

static void on_poll(uv_poll_t *poll, int status, int events)
{
    rn_wire *wire = poll->data;
    /* libuv has stopped watching. The read or write that follows meets the cause. */
    if (status < 0) {
        events = wire->events;
        wire->events = 0;
    }
    wire->ready(wire, events & UV_READABLE);
}

static void on_idle(uv_idle_t *idle)
{
    rn_wire *wire = idle->data;
    wire->ready(wire, wire->events & UV_READABLE);
}

int rn_wire_open(rn_wire *wire, uv_loop_t *loop, int descriptor, rn_error *error)
{
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0)
        return rn_fail_system(error, wire->name, "open", errno);
    wire->descriptor = descriptor;
    wire->old_flags = fcntl(descriptor, F_GETFL);
    wire->is_socket = S_ISSOCK(file.st_mode);
    /* Larger buffers save wake-ups; the system may refuse them. */
    if (wire->is_socket)
        setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &(int){KERNEL_BUFFER}, sizeof(int));
    else if (S_ISFIFO(file.st_mode))
        fcntl(descriptor, F_SETPIPE_SZ, KERNEL_BUFFER);
    int status = wire->is_socket || S_ISFIFO(file.st_mode)
                     ? uv_poll_init(loop, &wire->handle.poll, descriptor)
                     : uv_idle_init(loop, &wire->handle.idle);
    if (status != 0) {
        close(descriptor);
        return rn_fail_system(error, wire->name, "open", -status);
    }
    wire->handle.any.data = wire;
    wire->open = true;
    return RN_OK;
}

void rn_wire_watch(rn_wire *wire, bool reading)
{
    int events = (reading && !wire->at_eof ? UV_READABLE : 0) | (wire->queued ? UV_WRITABLE : 0);
    if (!wire->open || events == wire->events)
        return;
    wire->events = events;
    if (wire->handle.any.type == UV_POLL)
        uv_poll_start(&wire->handle.poll, events, on_poll);
    else if (events)
        uv_idle_start(&wire->handle.idle, on_idle);
    else
        uv_idle_stop(&wire->handle.idle);
}

void rn_wire_drop_output(rn_wire *wire)
{
    while (wire->first < wire->last)
        rn_frame_release(wire->output[wire->first++]);
    free(wire->output);
    wire->output = NULL;
    wire->queued = 0;
    wire->deaf = true;
}

static void on_closed(uv_handle_t *handle)
{
    rn_wire *wire = handle->data;
    free(wire->input);
    wire->closed(wire);
}

void rn_wire_close(rn_wire *wire)
{
    if (!wire->open)
        return;
    wire->open = false;
    uv_close(&wire->handle.any, on_closed);
    /* Other processes may share a standard stream, and expect it to block. */
    fcntl(wire->descriptor, F_SETFL, wire->old_flags);
    close(wire->descriptor);
    rn_wire_drop_output(wire);
}

/* Reading */

/* Moves the unfinished frame to the front, and fits the buffer to it. */
static bool make_room(rn_wire *wire)
{
    size_t kept = wire->filled - wire->start;
    if (wire->start > 0)
        memmove(wire->input, wire->input + wire->start, kept);
    wire->start = 0;
    wire->filled = kept;
    size_t capacity = kept == 0                               ? READ_SIZE
                      : wire->capacity - kept < READ_SIZE / 4 ? 2 * wire->capacity
                                                              : wire->capacity;
    char *input = capacity == wire->capacity ? wire->input : realloc(wire->input, capacity);
    if (!input)
        return false;
    wire->input = input;
    wire->capacity = capacity;
    return true;
}

int rn_wire_fill(rn_wire *wire, rn_error *error)
{
    if (!make_room(wire))
        return rn_fail(error, RN_ERROR_MEMORY, "out of memory");
    ssize_t size =
        read(wire->descriptor, wire->input + wire->filled, wire->capacity - wire->filled);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return RN_OK;
    /* A reset only says that the other end left without reading all that we sent. */
    if (size < 0 && errno != ECONNRESET)
        return rn_fail_system(error, wire->name, "read", errno);
    wire->at_eof = size <= 0;
    if (size > 0 && !wire->ended)
        wire->filled += (size_t)size;
    return RN_OK;
}

/* Nothing marks where the next frame begins, so the rest of the stream is read and dropped. */
static int end_stream(rn_wire *wire, int status)
{
    wire->ended = true;
    wire->start = wire->filled;
    return status;
}

int rn_wire_next(rn_wire *wire, rn_frame **frame, rn_error *error)
{
    *frame = NULL;
    size_t size = wire->filled - wire->start;
    if (size == 0) {
        wire->ended |= wire->at_eof;
        return RN_OK;
    }
    const char *bytes = wire->input + wire->start;
    rn_scan *scan = &wire->scan;
    int status = rn_frame_scan(scan, bytes, size, wire->size_limit, error);
    if (status != RN_OK)
        return end_stream(wire, status);
    if (!scan->whole)
        return wire->at_eof ? end_stream(wire, rn_fail(error, RN_ERROR_INPUT,
                                                       "the stream ends in the middle of a frame"))
                            : RN_OK;
    if (scan->values > wire->value_limit)
        status = rn_fail(error, RN_ERROR_INPUT, "the frame has more than the limit of %zu values",
                         wire->value_limit);
    else
        status = rn_frame_from_scan(scan, bytes, frame, error);
    wire->start += scan->size;
    memset(scan, 0, offsetof(rn_scan, awaited));
    return status;
}

/* Writing */

static size_t size_of(const rn_frame *frame)
{
    size_t size;
    rn_frame_bytes(frame, &size);
    return size;
}

int rn_wire_queue(rn_wire *wire, rn_frame *frame)
{
    if (frame && wire->deaf) {
        rn_frame_release(frame);
        return RN_OK;
    }
    if (wire->first > 0 && wire->first >= wire->last - wire->first) {
        wire->last -= wire->first;
        memmove(wire->output, wire->output + wire->first, wire->last * sizeof(rn_frame *));
        wire->first = 0;
    }
    if (!frame || !RN_GROW(wire->output, wire->output_capacity, wire->last + 1)) {
        rn_frame_release(frame);
        return RN_ERROR_MEMORY;
    }
    wire->output[wire->last++] = frame;
    wire->queued += size_of(frame);
    return RN_OK;
}

/* Writing to a pipe has no MSG_NOSIGNAL, so this thread holds the signal back and takes it. */
static ssize_t write_without_signal(int descriptor, const struct iovec *parts, int count)
{
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    ssize_t size = writev(descriptor, parts, count);
    int reason = errno;
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = reason;
    return size;
}

static ssize_t write_some(const rn_wire *wire)
{
    struct iovec parts[IOV_MAX];
    size_t count = rn_min(wire->last - wire->first, IOV_MAX);
    for (size_t i = 0; i < count; i++) {
        size_t size, skipped = i == 0 ? wire->written : 0;
        /* An iovec serves reads too, so its pointer is not constant. */
        union {
            const void *bytes;
            char *base;
        } frame = {rn_frame_bytes(wire->output[wire->first + i], &size)};
        parts[i] = (struct iovec){frame.base + skipped, size - skipped};
    }
    if (!wire->is_socket)
        return write_without_signal(wire->descriptor, parts, (int)count);
    return sendmsg(wire->descriptor, &(struct msghdr){.msg_iov = parts, .msg_iovlen = count},
                   MSG_NOSIGNAL);
}

int rn_wire_flush(rn_wire *wire, rn_error *error)
{
    while (wire->queued > 0) {
        ssize_t size = write_some(wire);
        if (size < 0 && (errno == EAGAIN || errno == EINTR))
            return RN_OK;
        if (size < 0) {
            int status = rn_fail_system(error, wire->name, "write", errno);
            rn_wire_drop_output(wire);
            return status;
        }
        wire->queued -= (size_t)size;
        wire->written += (size_t)size;
        while (wire->first < wire->last && wire->written >= size_of(wire->output[wire->first])) {
            wire->written -= size_of(wire->output[wire->first]);
            rn_frame_release(wire->output[wire->first++]);
        }
    }
    return RN_OK;
}
