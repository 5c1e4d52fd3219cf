#include "base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool make_room(rn_buffer *buffer, size_t size)
{
    if (buffer->failed || size < buffer->capacity - buffer->size)
        return !buffer->failed;
    size_t capacity = rn_max(buffer->size + size + 256, 2 * buffer->capacity);
    char *bytes = size < SIZE_MAX / 4 ? realloc(buffer->bytes, capacity) : NULL;
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = rn_prefer_huge_pages(bytes, capacity);
    buffer->capacity = capacity;
    return true;
}

char *rn_buffer_extend(rn_buffer *buffer, size_t size)
{
    if (!make_room(buffer, size))
        return NULL;
    char *room = buffer->bytes + buffer->size;
    buffer->size += size;
    room[size] = '\0';
    return room;
}

void rn_buffer_add(rn_buffer *buffer, const void *bytes, size_t size)
{
    char *room = rn_buffer_extend(buffer, size);
    if (room && size > 0)
        memcpy(room, bytes, size);
}

void rn_buffer_text(rn_buffer *buffer, const char *text)
{
    rn_buffer_add(buffer, text, strlen(text));
}

void rn_buffer_format(rn_buffer *buffer, const char *format, ...)
{
    size_t length = 64;
    while (make_room(buffer, length)) {
        size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        length = (size_t)vsnprintf(buffer->bytes + buffer->size, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            buffer->size += length;
            return;
        }
    }
}

void rn_buffer_free(rn_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (rn_buffer){0};
}
