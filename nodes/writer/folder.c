#include "nodes/writer/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FRESH ".runnel-new"
#define DISPLACED ".runnel-old"

bool rn_writer_is_plain_name(const char *name)
{
    return name && name[0] && name[0] != '.' && !strchr(name, '/') && strlen(name) <= NAME_MAX;
}

/* An errno value. The path is cut back to the nearest folder that exists. */
static int probe(char *path)
{
    struct stat status;
    while (lstat(path, &status) != 0) {
        if (errno != ENOENT || !strcmp(path, "."))
            return errno;
        const char *parent = dirname(path);
        memmove(path, parent, strlen(parent) + 1);
    }
    /* Permissions do not tell: the disk may be read-only, or full. */
    char trial[PATH_MAX + 16];
    snprintf(trial, sizeof trial, "%s/.runnel-XXXXXX", path);
    if (!mkdtemp(trial))
        return errno;
    rmdir(trial);
    return 0;
}

int rn_writer_check_folder(const char *path, rn_error *error)
{
    if (!path || !path[0])
        return rn_remedy(error, rn_fail(error, RN_ERROR_USAGE, "the output folder has no name"),
                         "give one with --out");
    char nearest[PATH_MAX];
    bool fits = snprintf(nearest, sizeof nearest, "%s", path) < (int)sizeof nearest;
    int failure = fits ? probe(nearest) : ENAMETOOLONG;
    if (!failure)
        return RN_OK;
    return rn_remedy(error, rn_fail_system(error, path, "write results there", failure),
                     "choose another folder with --out");
}

int rn_writer_fail(const rn_writer_folder *folder, const char *name, int errno_value,
                   rn_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder->path, name);
    return rn_remedy(error, rn_fail_system(error, path, "write", errno_value),
                     "nothing in the folder was changed");
}

/* As mkdir -p. Returns an errno value. */
static int make_folders(rn_writer_folder *folder)
{
    size_t length = strlen(folder->path);
    char *prefix = RN_NEW(&folder->arena, char, length + 1);
    folder->deepest_made = RN_NEW(&folder->arena, char, length + 1);
    if (folder->arena.failed)
        return ENOMEM;
    for (size_t i = 0; i < length; i++) {
        prefix[i] = folder->path[i];
        if ((i + 1 < length && folder->path[i + 1] != '/') || access(prefix, F_OK) == 0)
            continue;
        if (mkdir(prefix, 0777) == 0) {
            memcpy(folder->deepest_made, prefix, i + 1);
            folder->made_count++;
        } else if (errno != EEXIST) {
            return errno;
        }
    }
    return 0;
}

static int open_folder(int parent, const char *name, int flags)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
}

static void remove_staging(int root, const char *name)
{
    int descriptor = open_folder(root, name, O_NOFOLLOW);
    _Alignas(struct dirent64) char entries[4096];
    ssize_t size = 0;
    /* Not readdir, which needs memory: this also cleans up when there is none. */
    while (descriptor >= 0 && (size = getdents64(descriptor, entries, sizeof entries)) > 0) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            unlinkat(descriptor, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    if (descriptor >= 0)
        close(descriptor);
    unlinkat(root, name, AT_REMOVEDIR);
}

/* Gives the displaced files a visible folder. Returns an errno value. */
static int keep_displaced(rn_writer_folder *folder)
{
    size_t number = 0;
    do
        snprintf(folder->kept_in, sizeof folder->kept_in, "earlier-%zu", ++number);
    while (faccessat(folder->root, folder->kept_in, F_OK, AT_SYMLINK_NOFOLLOW) == 0);
    return renameat(folder->root, DISPLACED, folder->root, folder->kept_in) == 0 ? 0 : errno;
}

static int make_staging(rn_writer_folder *folder)
{
    /* A run that was killed may have left either. What it had displaced may be the only copy. */
    remove_staging(folder->root, FRESH);
    if (unlinkat(folder->root, DISPLACED, AT_REMOVEDIR) != 0 && errno == ENOTEMPTY)
        keep_displaced(folder);
    if (mkdirat(folder->root, FRESH, 0777) != 0 || mkdirat(folder->root, DISPLACED, 0777) != 0)
        return errno;
    folder->fresh = open_folder(folder->root, FRESH, O_NOFOLLOW);
    if (folder->fresh >= 0)
        folder->displaced = open_folder(folder->root, DISPLACED, O_NOFOLLOW);
    return folder->displaced >= 0 ? 0 : errno;
}

int rn_writer_open_folder(rn_job *job, const char *path, rn_writer_folder *folder, rn_error *error)
{
    *folder = (rn_writer_folder){.path = path, .root = -1, .fresh = -1, .displaced = -1};
    int failure = make_folders(folder);
    int root = failure ? -1 : open_folder(AT_FDCWD, path, 0);
    if (root < 0)
        return rn_fail_system(error, path, "write results there", failure ? failure : errno);
    /* Some network file systems lock no folders; the run then goes on without. */
    while (flock(root, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (rn_job_cancelled(job)) {
            close(root);
            return RN_ERROR_CANCELLED;
        }
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    folder->root = root;
    failure = make_staging(folder);
    return failure ? rn_fail_system(error, path, "write results there", failure) : RN_OK;
}

static int move(int from, int to, const char *name)
{
    return renameat(from, name, to, name) == 0 ? 0 : errno;
}

static void roll_back(const rn_writer_folder *folder, const rn_names *leaving,
                      const rn_names *staged, size_t first_placed)
{
    for (size_t i = first_placed; i < staged->count; i++)
        unlinkat(folder->root, staged->items[i], 0);
    for (size_t i = leaving->count; i-- > 0;)
        move(folder->displaced, folder->root, leaving->items[i]);
}

int rn_writer_commit(rn_writer_folder *folder, const rn_names *leaving, const rn_names *staged,
                     bool keep, rn_error *error)
{
    int failure = 0;
    const char *name = NULL;
    for (size_t i = 0; i < leaving->count && !failure; i++) {
        name = leaving->items[i];
        failure = move(folder->root, folder->displaced, name);
        failure = failure == ENOENT ? 0 : failure;
    }
    size_t first_placed = staged->count;
    while (first_placed > 0 && !failure) {
        name = staged->items[first_placed - 1];
        failure = move(folder->fresh, folder->root, name);
        first_placed -= !failure;
    }
    if (keep && !failure) {
        name = folder->kept_in;
        failure = keep_displaced(folder);
    }
    if (failure) {
        roll_back(folder, leaving, staged, first_placed);
        return rn_writer_fail(folder, name, failure, error);
    }
    folder->made_count = 0;
    fsync(folder->root);
    remove_staging(folder->root, DISPLACED);
    return RN_OK;
}

void rn_writer_close_folder(rn_writer_folder *folder)
{
    if (folder->fresh >= 0)
        close(folder->fresh);
    if (folder->displaced >= 0)
        close(folder->displaced);
    if (folder->root >= 0) {
        remove_staging(folder->root, FRESH);
        unlinkat(folder->root, DISPLACED, AT_REMOVEDIR);
        close(folder->root);
    }
    char *made = folder->deepest_made;
    for (size_t i = 0; i < folder->made_count && rmdir(made) == 0; i++)
        made = dirname(made);
    rn_arena_free(&folder->arena);
}

rn_writer_file rn_writer_create(const rn_writer_folder *folder, const char *name)
{
    int descriptor = openat(folder->fresh, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (rn_writer_file){descriptor, descriptor < 0 ? errno : 0};
}

void rn_writer_append(rn_writer_file *file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !file->failure;) {
        ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            file->failure = errno;
    }
}

void rn_writer_start_disk(const rn_writer_file *file)
{
    if (!file->failure)
        sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void rn_writer_finish(rn_writer_file *file)
{
    if (file->descriptor >= 0 && close(file->descriptor) != 0 && !file->failure)
        file->failure = errno;
    file->descriptor = -1;
}

int rn_writer_await_disk(const rn_writer_folder *folder, const char *name)
{
    int descriptor = openat(folder->fresh, name, O_RDONLY | O_CLOEXEC);
    rn_writer_file file = {descriptor, descriptor < 0 || fdatasync(descriptor) != 0 ? errno : 0};
    rn_writer_finish(&file);
    return file.failure;
}
