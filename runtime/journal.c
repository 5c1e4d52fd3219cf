/* The journal: frames on disk, in the order they were accepted.
 *
 * The file is `journal` in the state folder. Numbers are little-endian uint32, and checksums are
 * CRC-32 as in zlib.
 *
 *     header   "RUNNELJ\n", the format's version, the checksum of those 12 bytes
 *     record   the frame's size, the frame's checksum, the checksum of those 8 bytes, the frame,
 *              "END\n"
 *
 * Records follow the header without gaps, and are only ever appended. A record's head has a
 * checksum of its own so that a damaged size is not mistaken for a file that ends early.
 *
 * A record that fails is a torn tail, which is cut, only if a crash explains it:
 *   - its head is good and the file ends inside it;
 *   - its head is good, and the file is all zeros from its "END\n" on, which is what that mark is
 *     for: the file's size reached the disk and the data did not; or
 *   - it has no good head, none follows, and the file does not end with the mark.
 * Anything else is damage, and leaves the file as it is. */
#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "runnel_node.h"

enum { VERSION = 1, HEADER_SIZE = 16, HEAD_SIZE = 12, MARK_SIZE = 4 };
static const char magic[8] = {'R', 'U', 'N', 'N', 'E', 'L', 'J', '\n'};
static const unsigned char mark[MARK_SIZE] = {'E', 'N', 'D', '\n'};

struct rn_journal {
    int file;
    size_t end;  /* of the last whole record */
    bool ragged; /* a failed write left bytes after it */
    char path[];
};

static uint32_t checksum(const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}

static uint32_t load(const unsigned char *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return le32toh(number);
}

static void store(unsigned char *bytes, uint32_t number)
{
    number = htole32(number);
    memcpy(bytes, &number, sizeof number);
}

/* Writing */

typedef struct contents {
    const unsigned char *bytes;
    size_t size;
} contents;

/* 0, or an errno value. */
static int write_at(int file, contents part, size_t at)
{
    for (size_t done = 0; done < part.size;) {
        ssize_t written = pwrite(file, part.bytes + done, part.size - done, (off_t)(at + done));
        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

/* Adds all the parts or none. */
static int append(rn_journal *journal, const contents *parts, size_t count, rn_error *error)
{
    size_t end = journal->end;
    int reason = journal->ragged && ftruncate(journal->file, (off_t)end) != 0 ? errno : 0;
    for (size_t i = 0; reason == 0 && i < count; end += parts[i++].size)
        reason = write_at(journal->file, parts[i], end);
    journal->ragged = reason != 0 && ftruncate(journal->file, (off_t)journal->end) != 0;
    if (reason != 0)
        return rn_fail_system(error, journal->path, "write", reason);
    journal->end = end;
    return RN_OK;
}

int rn_journal_append(rn_journal *journal, const rn_frame *frame, rn_error *error)
{
    size_t size;
    const void *bytes = rn_frame_bytes(frame, &size);
    unsigned char head[HEAD_SIZE];
    store(head, (uint32_t)size);
    store(head + 4, checksum(bytes, size));
    store(head + 8, checksum(head, 8));
    const contents parts[] = {{head, sizeof head}, {bytes, size}, {mark, sizeof mark}};
    return append(journal, parts, sizeof parts / sizeof parts[0], error);
}

int rn_journal_sync(const rn_journal *journal, rn_error *error)
{
    return fdatasync(journal->file) == 0 ? RN_OK
                                         : rn_fail_system(error, journal->path, "write", errno);
}

/* Reading */

static bool has_head(contents file, size_t at)
{
    return file.size - at >= HEAD_SIZE && load(file.bytes + at + 8) == checksum(file.bytes + at, 8);
}

/* Of a record whose head is good. */
static size_t end_of(contents file, size_t at)
{
    return at + HEAD_SIZE + load(file.bytes + at) + MARK_SIZE;
}

static bool has_record(contents file, size_t at)
{
    return has_head(file, at) && end_of(file, at) <= file.size &&
           load(file.bytes + at + 4) ==
               checksum(file.bytes + at + HEAD_SIZE, load(file.bytes + at)) &&
           memcmp(file.bytes + end_of(file, at) - MARK_SIZE, mark, MARK_SIZE) == 0;
}

/* For a record that failed, or the end of the file. */
static bool is_damage(contents file, size_t at)
{
    if (has_head(file, at)) {
        size_t written = file.size;
        while (written > at && file.bytes[written - 1] == 0)
            written--;
        size_t end = end_of(file, at);
        return end <= file.size && written > end - MARK_SIZE;
    }
    for (size_t later = at + 1; later < file.size; later++)
        if (has_head(file, later))
            return true;
    return at < file.size && memcmp(file.bytes + file.size - MARK_SIZE, mark, MARK_SIZE) == 0;
}

static void make_header(unsigned char header[HEADER_SIZE])
{
    memcpy(header, magic, sizeof magic);
    store(header + 8, VERSION);
    store(header + 12, checksum(header, 12));
}

static int check_header(const rn_journal *journal, contents file, rn_error *error)
{
    if (file.size < HEADER_SIZE || memcmp(file.bytes, magic, sizeof magic) != 0 ||
        load(file.bytes + 12) != checksum(file.bytes, 12))
        return rn_remedy(
            error, rn_fail_at(error, journal->path, 0, "is no journal, or is damaged at byte 0"),
            "nothing was changed; restore it from a copy, or choose another state folder");
    if (load(file.bytes + 8) != VERSION)
        return rn_remedy(error,
                         rn_fail_at(error, journal->path, 0,
                                    "has format version %u, and this runnel reads version %d",
                                    load(file.bytes + 8), VERSION),
                         "use the runnel that wrote it");
    return RN_OK;
}

/* Sets the journal's end, before anything is replayed or cut. */
static int find_end(rn_journal *journal, contents file, rn_error *error)
{
    size_t at = HEADER_SIZE, count = 0;
    for (; has_record(file, at); count++)
        at = end_of(file, at);
    journal->end = at;
    if (!is_damage(file, at))
        return RN_OK;
    int status = rn_fail_at(error, journal->path, 0, "record %zu, at byte %zu of %zu, is damaged",
                            count + 1, at, file.size);
    return rn_remedy(
        error, status,
        "nothing was discarded; restore the file from a copy, or set a copy aside, "
        "keep the %zu records before it with `truncate -s %zu`, and send the rest again",
        count, at);
}

static int replay(const rn_journal *journal, contents file, const rn_replay *to, rn_error *error)
{
    for (size_t at = HEADER_SIZE; at < journal->end; at = end_of(file, at)) {
        rn_frame *frame = NULL;
        rn_error cause = {0};
        int status =
            rn_frame_decode(file.bytes + at + HEAD_SIZE, load(file.bytes + at), &frame, &cause);
        if (status == RN_OK)
            status = to->take(to->context, frame, &cause);
        rn_frame_release(frame);
        if (status == RN_ERROR_INPUT)
            return rn_remedy(
                error,
                rn_fail_at(error, journal->path, 0, "the record at byte %zu cannot be used: %s", at,
                           cause.message),
                "nothing was discarded; start with the options and the runnel that wrote it");
        if (status != RN_OK)
            return status;
    }
    return RN_OK;
}

static int resume(rn_journal *journal, contents file, const rn_replay *to, rn_error *error)
{
    unsigned char header[HEADER_SIZE];
    make_header(header);
    if (file.size < HEADER_SIZE && (file.size == 0 || !memcmp(file.bytes, header, file.size)))
        return append(journal, &(contents){header, sizeof header}, 1, error);
    int status = check_header(journal, file, error);
    if (status == RN_OK)
        status = find_end(journal, file, error);
    if (status == RN_OK)
        status = replay(journal, file, to, error);
    if (status != RN_OK || journal->end == file.size)
        return status;
    if (ftruncate(journal->file, (off_t)journal->end) != 0)
        return rn_fail_system(error, journal->path, "cut its torn tail", errno);
    if (to->node)
        rn_note(to->node, "cut %zu bytes of an unfinished record from the journal",
                file.size - journal->end);
    return RN_OK;
}

static int map_and_resume(rn_journal *journal, const rn_replay *to, rn_error *error)
{
    struct stat status;
    if (fstat(journal->file, &status) != 0)
        return rn_fail_system(error, journal->path, "read", errno);
    if (!S_ISREG(status.st_mode))
        return rn_fail_at(error, journal->path, 0, "is not a regular file");
    size_t size = (size_t)status.st_size;
    void *bytes = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, journal->file, 0) : NULL;
    if (bytes == MAP_FAILED)
        return rn_fail_system(error, journal->path, "read", errno);
    int result = resume(journal, (contents){bytes, size}, to, error);
    if (bytes)
        munmap(bytes, size);
    return result;
}

/* Opening */

/* A new name is only safe once its folder has been synced. */
static int sync_folder(int folder, const char *name)
{
    int descriptor = openat(folder, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == EACCES ? 0 : errno;
    int reason = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return reason;
}

static int open_file(rn_journal *journal, int folder, rn_error *error)
{
    journal->file = openat(folder, "journal", O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (journal->file < 0)
        return rn_fail_system(error, journal->path, "open", errno);
    if (flock(journal->file, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return rn_fail_system(error, journal->path, "lock", errno);
        return rn_remedy(error, rn_fail_at(error, journal->path, 0, "is in use by another server"),
                         "stop that one, or choose another state folder");
    }
    if (fchmod(journal->file, 0600) != 0)
        return rn_fail_system(error, journal->path, "make it private", errno);
    int reason = sync_folder(folder, ".");
    if (reason == 0)
        reason = sync_folder(folder, "..");
    return reason == 0 ? RN_OK : rn_fail_system(error, journal->path, "write", reason);
}

/* An empty folder is ours to close to others. One that holds the user's files is not. */
static bool is_empty(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
            return false;
    return true;
}

/* As mkdir -p. A level that cannot be made fails the next, and the last is the one to name. */
static int make_folder(const char *path, rn_error *error)
{
    char parent[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST ? RN_OK
                                                     : rn_fail_system(error, path, "make", errno);
}

static int open_in(rn_journal *journal, const char *path, rn_error *error)
{
    int status = make_folder(path, error);
    if (status != RN_OK)
        return status;
    DIR *folder = opendir(path);
    if (!folder)
        return rn_fail_system(error, path, "open", errno);
    if (is_empty(folder) && fchmod(dirfd(folder), 0700) != 0)
        status = rn_fail_system(error, path, "make it private", errno);
    else
        status = open_file(journal, dirfd(folder), error);
    closedir(folder);
    return status;
}

int rn_journal_open(const char *folder, const rn_replay *to, rn_journal **opened, rn_error *error)
{
    size_t room = strlen(folder) + sizeof "/journal";
    rn_journal *journal = calloc(1, sizeof *journal + room);
    *opened = NULL;
    if (!journal)
        return RN_ERROR_MEMORY;
    journal->file = -1;
    snprintf(journal->path, room, "%s/journal", folder);
    int status = open_in(journal, folder, error);
    if (status == RN_OK)
        status = map_and_resume(journal, to, error);
    /* What a killed run wrote may not have reached the disk yet. */
    if (status == RN_OK)
        status = rn_journal_sync(journal, error);
    if (status == RN_OK)
        *opened = journal;
    else
        rn_journal_close(journal);
    return status;
}

void rn_journal_close(rn_journal *journal)
{
    if (journal && journal->file >= 0)
        close(journal->file);
    free(journal);
}
