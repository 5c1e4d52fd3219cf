/* A scan of the folder decides what is there. File events only add what a scan cannot see: that a
 * file is still being written, or that it was renamed into place. libuv's events tell neither. */
#include "runtime/watch/watch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/names.h"

enum { DEEPEST = 8 };
/* A write without a close holds a file back this long: the close may have gone unseen. */
static const double longest_stall = 600;

typedef struct version {
    ino_t inode;
    off_t size;
    struct timespec modified, changed;
} version;

typedef struct entry {
    version version;
    double since; /* when this version was first seen */
    bool reported, written_to, renamed;
    bool met; /* by this scan */
} entry;

struct rn_watch {
    const char *folder, *sheet;
    double quiet;
    int events; /* inotify, or -1 */
    rn_names paths;
    entry *entries; /* by the number of the path */
    size_t entry_capacity;
    const char **folders; /* by inotify's number */
    size_t folder_capacity;
    bool waiting, misses_files;
};

typedef struct scan {
    rn_watch *watch;
    double now;
    rn_watch_found found;
    void *context;
    struct stat sheet;
} scan;

int rn_watch_new(const char *folder, const char *sheet, double quiet, rn_watch **watch,
                 rn_error *error)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    *watch = NULL;
    if (descriptor < 0)
        return rn_fail_system(error, folder, "watch", errno);
    close(descriptor);
    *watch = malloc(sizeof **watch);
    if (!*watch)
        return RN_ERROR_MEMORY;
    **watch = (rn_watch){.folder = folder,
                         .sheet = sheet,
                         .quiet = quiet,
                         .events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                         .waiting = true};
    return RN_OK;
}

void rn_watch_free(rn_watch *watch)
{
    if (!watch)
        return;
    if (watch->events >= 0)
        close(watch->events);
    rn_names_free(&watch->paths);
    free(watch->entries);
    free(watch->folders);
    free(watch);
}

bool rn_watch_is_busy(const rn_watch *watch)
{
    return watch->waiting || poll(&(struct pollfd){watch->events, POLLIN, 0}, 1, 0) > 0;
}

bool rn_watch_misses_files(const rn_watch *watch)
{
    return watch->misses_files;
}

int rn_watch_events(const rn_watch *watch)
{
    return watch->events;
}

/* The names that programs give to files they have not finished. */
static bool is_temporary(const char *name)
{
    static const char *const endings[] = {"~",        ".tmp",      ".temp",       ".part",
                                          ".partial", ".filepart", ".crdownload", ".swp"};
    size_t length = strlen(name);
    for (size_t i = 0; i < RN_COUNT(endings); i++)
        if (length >= strlen(endings[i]) &&
            !strcasecmp(name + length - strlen(endings[i]), endings[i]))
            return true;
    return name[0] == '.' || name[0] == '~';
}

/* NULL without memory. */
static entry *entry_of(rn_watch *watch, const char *path)
{
    size_t number = RN_NAME_ITEM(&watch->paths, path, watch->entries, watch->entry_capacity);
    if (number == RN_NONE)
        return NULL;
    return &watch->entries[number];
}

static int take_event(rn_watch *watch, const struct inotify_event *event)
{
    for (size_t i = 0; event->mask & IN_Q_OVERFLOW && i < watch->entry_capacity; i++)
        watch->entries[i].written_to = watch->entries[i].renamed = false;
    if (event->len == 0 || is_temporary(event->name) ||
        (size_t)event->wd >= watch->folder_capacity || !watch->folders[event->wd])
        return RN_OK;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", watch->folders[event->wd], event->name);
    entry *file = entry_of(watch, path);
    if (!file)
        return RN_ERROR_MEMORY;
    file->written_to = event->mask & IN_MODIFY;
    file->renamed = event->mask & IN_MOVED_TO;
    return RN_OK;
}

static int take_events(rn_watch *watch)
{
    _Alignas(struct inotify_event) char bytes[16384];
    int status = RN_OK;
    for (ssize_t size; status == RN_OK && (size = read(watch->events, bytes, sizeof bytes)) > 0;) {
        for (size_t at = 0; status == RN_OK && at < (size_t)size;) {
            const struct inotify_event *event = (const struct inotify_event *)(bytes + at);
            status = take_event(watch, event);
            at += sizeof *event + event->len;
        }
    }
    return status;
}

static int follow_events(rn_watch *watch, const char *folder)
{
    int number = inotify_add_watch(watch->events, folder,
                                   IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVE | IN_DELETE);
    if (number < 0)
        return RN_OK;
    size_t path = rn_names_add(&watch->paths, folder);
    if (path == RN_NONE || !RN_GROW(watch->folders, watch->folder_capacity, (size_t)number + 1))
        return RN_ERROR_MEMORY;
    watch->folders[number] = watch->paths.items[path];
    return RN_OK;
}

/* The kernel grants a read lease only on a file that nobody has open for writing. It answers
 * only the file's owner, and network file systems refuse for reasons of their own; then the
 * result is the guess. */
static bool has_writer(const char *path, bool guess)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return guess;
    struct statfs system;
    bool local = fstatfs(descriptor, &system) == 0 && system.f_type != NFS_SUPER_MAGIC &&
                 system.f_type != CIFS_SUPER_MAGIC && system.f_type != SMB2_SUPER_MAGIC;
    /* A writer that comes meanwhile raises a signal: one that is ignored, and not SIGIO. */
    if (local && fcntl(descriptor, F_SETSIG, SIGURG) == 0) {
        if (fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0)
            guess = false;
        else if (errno == EAGAIN)
            guess = true;
    }
    close(descriptor);
    return guess;
}

static int visit_file(const scan *s, const char *path, const struct stat *status, bool is_sheet)
{
    entry *file = entry_of(s->watch, path);
    if (!file)
        return RN_ERROR_MEMORY;
    file->met = true;
    version seen = {status->st_ino, status->st_size, status->st_mtim, status->st_ctim};
    if (memcmp(&seen, &file->version, sizeof seen) != 0) {
        file->version = seen;
        file->since = s->now;
        file->reported = false;
    }
    /* An empty file has not begun. */
    if (file->reported || seen.size == 0)
        return RN_OK;
    double age = s->now - file->since;
    file->reported = (file->renamed || age >= s->watch->quiet) &&
                     !has_writer(path, file->written_to && age < longest_stall);
    file->renamed = false;
    s->watch->waiting |= !file->reported;
    return file->reported ? s->found(s->context, path, is_sheet) : RN_OK;
}

/* The server's own state and results may lie inside the watched folder. */
static bool is_our_own(const char *folder)
{
    static const char *const marks[] = {"journal", "run.json"};
    for (size_t i = 0; i < RN_COUNT(marks); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, marks[i]);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return true;
    }
    return false;
}

static int visit_folder(const scan *s, const char *folder, size_t depth, rn_error *error);

static int visit(const scan *s, const char *folder, const char *name, size_t depth)
{
    char path[PATH_MAX];
    struct stat status;
    if (is_temporary(name) || snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX ||
        lstat(path, &status) != 0)
        return RN_OK;
    if (S_ISDIR(status.st_mode)) {
        int result =
            depth < DEEPEST && !is_our_own(path) ? visit_folder(s, path, depth + 1, NULL) : RN_OK;
        return result == RN_ERROR_INPUT ? RN_OK : result;
    }
    if ((S_ISLNK(status.st_mode) && stat(path, &status) != 0) || !S_ISREG(status.st_mode) ||
        (status.st_ino == s->sheet.st_ino && status.st_dev == s->sheet.st_dev))
        return RN_OK;
    return visit_file(s, path, &status, false);
}

static int visit_folder(const scan *s, const char *folder, size_t depth, rn_error *error)
{
    int status = follow_events(s->watch, folder);
    struct dirent **names;
    int count = scandir(folder, &names, NULL, alphasort);
    if (count < 0)
        return rn_fail_system(error, folder, "watch", errno) == RN_ERROR_MEMORY ? RN_ERROR_MEMORY
                                                                                : RN_ERROR_INPUT;
    for (int i = 0; i < count; i++) {
        if (status == RN_OK)
            status = visit(s, folder, names[i]->d_name, depth);
        free(names[i]);
    }
    free(names);
    return status;
}

/* A file that comes back is new. */
static void forget_unmet(rn_watch *watch)
{
    for (size_t i = 0; i < watch->entry_capacity; i++) {
        entry *file = &watch->entries[i];
        if (file->reported && !file->met) {
            watch->misses_files = true;
            *file = (entry){0};
        }
        file->met = false;
    }
}

int rn_watch_scan(rn_watch *watch, double now, rn_watch_found found, void *context, rn_error *error)
{
    scan s = {.watch = watch, .now = now, .found = found, .context = context};
    watch->waiting = watch->misses_files = false;
    int status = take_events(watch);
    if (status == RN_OK && watch->sheet && stat(watch->sheet, &s.sheet) == 0)
        status = visit_file(&s, watch->sheet, &s.sheet, true);
    if (status == RN_OK && (status = visit_folder(&s, watch->folder, 0, error)) == RN_OK)
        forget_unmet(watch);
    return status;
}
