/* Hands a fuzzer's bytes to a reader that wants a path. */
#ifndef RN_TESTS_MEMORY_FILE_H
#define RN_TESTS_MEMORY_FILE_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct memory_file {
    int descriptor; /* for the caller to close */
    char path[32];
} memory_file;

static inline memory_file open_memory_file(const void *bytes, size_t size)
{
    memory_file file = {.descriptor = memfd_create("input", 0)};
    if (file.descriptor < 0 || write(file.descriptor, bytes, size) != (ssize_t)size)
        abort();
    snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

#endif
