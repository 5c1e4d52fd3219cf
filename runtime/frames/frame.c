#include "runtime/frames/frame.h"

#include <msgpack.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct rn_frame {
    atomic_size_t references;
    const char *type;
    const char *key;
    bool provisional;
    const char *bytes;
    char *owned; /* the bytes, if they are a block of their own */
    size_t size, memory;
    msgpack_object root;
    /* The decoded values, the bytes if they were copied, and each string with a terminator. */
    _Alignas(double) char room[];
};

static bool terminate_inside(msgpack_object *container, char **room);

/* Points each string to a copy with a terminator. False if one holds a NUL. */
static inline bool terminate_strings(msgpack_object *object, char **room)
{
    if (object->type == MSGPACK_OBJECT_ARRAY || object->type == MSGPACK_OBJECT_MAP)
        return terminate_inside(object, room);
    if (object->type != MSGPACK_OBJECT_STR)
        return true;
    const char *from = object->via.str.ptr;
    size_t length = object->via.str.size;
    char *to = *room;
    object->via.str.ptr = to;
    *room += length + 1;
    to[length] = '\0';
    /* Most strings are too short to repay a call. */
    for (size_t i = 0; i < length; i++)
        if ((to[i] = from[i]) == '\0')
            return false;
    return true;
}

static bool terminate_inside(msgpack_object *container, char **room)
{
    bool clean = true;
    if (container->type == MSGPACK_OBJECT_ARRAY) {
        for (size_t i = 0; clean && i < container->via.array.size; i++)
            clean = terminate_strings(&container->via.array.ptr[i], room);
    } else {
        for (size_t i = 0; clean && i < container->via.map.size; i++)
            clean = terminate_strings(&container->via.map.ptr[i].key, room) &&
                    terminate_strings(&container->via.map.ptr[i].val, room);
    }
    return clean;
}

static int unpack(rn_frame *frame, size_t zone_size, char *strings, rn_error *error)
{
    /* The scan has counted the values, so this zone never grows and has nothing to free. */
    msgpack_zone zone = {.chunk_list = {.free = zone_size, .ptr = frame->room}};
    size_t offset = 0;
    if (msgpack_unpack(frame->bytes, frame->size, &offset, &zone, &frame->root) !=
        MSGPACK_UNPACK_SUCCESS)
        return rn_fail(error, RN_ERROR_MEMORY, "out of memory");
    if (!terminate_strings(&frame->root, &strings))
        return rn_fail(error, RN_ERROR_INPUT, "a string in the frame holds a NUL byte");
    frame->type = rn_frame_text(frame, "type");
    if (!frame->type)
        return rn_fail(error, RN_ERROR_INPUT, "a frame must be a map with a string \"type\"");
    frame->key = rn_frame_text(frame, "key");
    frame->provisional = frame->key && rn_frame_flag(frame, "provisional");
    return RN_OK;
}

/* Decodes either bytes to copy or bytes to take over. */
static int create(const rn_scan *scan, const void *borrowed, char *owned, rn_frame **created,
                  rn_error *error)
{
    size_t copied = owned ? 0 : scan->size;
    size_t zone_size = scan->values * sizeof(msgpack_object);
    size_t size = sizeof(rn_frame) + zone_size + copied + scan->text_bytes;
    rn_frame *frame = rn_prefer_huge_pages(malloc(size), size);
    *created = NULL;
    if (!frame) {
        free(owned);
        return rn_fail(error, RN_ERROR_MEMORY, "out of memory");
    }
    atomic_init(&frame->references, 1);
    frame->bytes = borrowed ? memcpy(frame->room + zone_size, borrowed, copied) : owned;
    frame->owned = owned;
    frame->size = scan->size;
    frame->memory = sizeof *frame + scan->size + scan->text_bytes + zone_size;
    int status = unpack(frame, zone_size, frame->room + zone_size + copied, error);
    if (status == RN_OK)
        *created = frame;
    else
        rn_frame_release(frame);
    return status;
}

int rn_frame_from_scan(const rn_scan *scan, const void *bytes, rn_frame **frame, rn_error *error)
{
    return create(scan, bytes, NULL, frame, error);
}

int rn_frame_decode(const void *bytes, size_t size, rn_frame **frame, rn_error *error)
{
    rn_scan scan = {0};
    *frame = NULL;
    int status = rn_frame_scan(&scan, bytes, size, SIZE_MAX, error);
    if (status != RN_OK)
        return status;
    if (!scan.whole || scan.size != size)
        return rn_fail(error, RN_ERROR_INPUT, "%s",
                       scan.whole ? "bytes follow the frame" : "the frame is cut short");
    return create(&scan, bytes, NULL, frame, error);
}

rn_frame *rn_frame_adopt(char *bytes, size_t size)
{
    rn_scan scan = {0};
    rn_frame *frame = NULL;
    if (rn_frame_scan(&scan, bytes, size, SIZE_MAX, NULL) == RN_OK && scan.whole)
        create(&scan, NULL, bytes, &frame, NULL);
    else
        free(bytes);
    return frame;
}

rn_frame *rn_frame_retain(const rn_frame *frame)
{
    /* The count is the one part that a holder of a constant frame may change. */
    union {
        const rn_frame *constant;
        rn_frame *counted;
    } same = {frame};
    if (frame)
        atomic_fetch_add_explicit(&same.counted->references, 1, memory_order_relaxed);
    return same.counted;
}

void rn_frame_release(rn_frame *frame)
{
    /* The only holder has nobody to race with, and is spared the locked instruction. */
    if (!frame || (atomic_load_explicit(&frame->references, memory_order_acquire) > 1 &&
                   atomic_fetch_sub_explicit(&frame->references, 1, memory_order_acq_rel) > 1))
        return;
    free(frame->owned);
    free(frame);
}

const void *rn_frame_bytes(const rn_frame *frame, size_t *size)
{
    *size = frame ? frame->size : 0;
    return frame ? frame->bytes : NULL;
}

const char *rn_frame_type(const rn_frame *frame)
{
    return frame ? frame->type : NULL;
}

bool rn_frame_is(const rn_frame *frame, const char *type)
{
    return frame && frame->type[0] == type[0] && strcmp(frame->type, type) == 0;
}

const rn_value *rn_frame_root(const rn_frame *frame)
{
    return frame ? (const rn_value *)&frame->root : NULL;
}

size_t rn_frame_memory(const rn_frame *frame)
{
    return frame->memory;
}

bool rn_frame_is_result(const rn_frame *frame)
{
    return frame->key != NULL;
}

bool rn_frame_is_provisional(const rn_frame *frame)
{
    return frame->provisional;
}

bool rn_frame_replaces(const rn_frame *frame, const rn_frame *old)
{
    return frame->key && old->provisional && strcmp(frame->key, old->key) == 0 &&
           strcmp(frame->type, old->type) == 0;
}
