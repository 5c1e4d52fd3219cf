/* Linked into a copy of the program, in the place of the calls that faults.mk lists.
 *
 * RUNNEL_FAULT="memory 7" fails the seventh allocation, and "write 7" the seventh write; with a
 * "+" after the number, all later ones fail too. At exit the number of such calls is written to
 * the file that RUNNEL_FAULT_COUNT names. */
#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static int reason;
static long first;
static bool lasting;
static atomic_long calls;

__attribute__((constructor)) static void read_fault(void)
{
    const char *fault = getenv("RUNNEL_FAULT");
    if (!fault || !strchr(fault, ' '))
        return;
    char *rest;
    reason = fault[0] == 'm' ? ENOMEM : ENOSPC;
    first = strtol(strchr(fault, ' '), &rest, 10);
    lasting = *rest == '+';
}

__attribute__((destructor)) static void write_count(void)
{
    const char *path = getenv("RUNNEL_FAULT_COUNT");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%ld\n", (long)calls);
        fclose(file);
    }
}

static bool fails(int kind)
{
    if (kind != reason)
        return false;
    long number = ++calls;
    if (first == 0 || number < first || (number > first && !lasting))
        return false;
    errno = reason;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP(kind, failure, type, name, parameters, arguments) \
    type __real_##name parameters; \
    type __wrap_##name parameters; \
    type __wrap_##name parameters \
    { \
        return fails(kind) ? failure : __real_##name arguments; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

// clang-format off
WRAP(ENOMEM, NULL, void *, malloc, (size_t size), (size))
WRAP(ENOMEM, NULL, void *, calloc, (size_t count, size_t size), (count, size))
WRAP(ENOMEM, NULL, void *, realloc, (void *old, size_t size), (old, size))
WRAP(ENOMEM, NULL, void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(ENOMEM, NULL, char *, strdup, (const char *text), (text))
WRAP(ENOMEM, NULL, char *, strndup, (const char *text, size_t size), (text, size))
WRAP(ENOMEM, NULL, DIR *, opendir, (const char *path), (path))
WRAP(ENOSPC, -1, ssize_t, write, (int to, const void *bytes, size_t size), (to, bytes, size))
WRAP(ENOSPC, -1, ssize_t, pwrite, (int to, const void *bytes, size_t size, off_t at), (to, bytes, size, at))
WRAP(ENOSPC, -1, ssize_t, writev, (int to, const struct iovec *parts, int count), (to, parts, count))
WRAP(ENOSPC, -1, int, fsync, (int file), (file))
WRAP(ENOSPC, -1, int, fdatasync, (int file), (file))
WRAP(ENOSPC, -1, int, ftruncate, (int file, off_t size), (file, size))
WRAP(ENOSPC, -1, int, mkdir, (const char *path, mode_t mode), (path, mode))
WRAP(ENOSPC, -1, int, mkdirat, (int in, const char *path, mode_t mode), (in, path, mode))
WRAP(ENOSPC, -1, int, renameat, (int in, const char *old, int to, const char *name), (in, old, to, name))
// clang-format on
