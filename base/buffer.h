/* Text or bytes that grow. A buffer starts as {0}, remembers failure, and once written to is
 * always followed by a NUL. */
#ifndef RN_BASE_BUFFER_H
#define RN_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct rn_buffer {
    char *bytes;
    size_t size, capacity;
    bool failed;
} rn_buffer;

/* Adds `size` bytes for the caller to fill. NULL after a failure. */
char *rn_buffer_extend(rn_buffer *buffer, size_t size);
void rn_buffer_add(rn_buffer *buffer, const void *bytes, size_t size);
void rn_buffer_text(rn_buffer *buffer, const char *text);
void rn_buffer_format(rn_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void rn_buffer_free(rn_buffer *buffer);

#endif
