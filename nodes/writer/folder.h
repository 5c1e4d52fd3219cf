/* The output folder, whose files change all together or not at all.
 *
 * New files are written in a hidden staging folder. The commit moves the earlier run's files out
 * and the new ones in. run.json leaves first and comes last, so where it is, its run is whole. */
#ifndef RN_NODES_WRITER_FOLDER_H
#define RN_NODES_WRITER_FOLDER_H

#include "base/memory.h"
#include "base/names.h"
#include "runnel_node.h"

#define RN_WRITER_RECORD "run.json"

typedef struct rn_writer_folder {
    rn_arena arena;
    const char *path;
    char *deepest_made; /* of the folders on the path that did not exist */
    size_t made_count;
    int root, fresh, displaced; /* descriptors of the folder, and the two parts of the staging */
    char kept_in[32];           /* the sub-folder where the commit kept what it displaced, or "" */
} rn_writer_folder;

/* Whether a name can only mean a visible file right in the folder. */
bool rn_writer_is_plain_name(const char *name);
/* Finds out whether the folder could be written, and leaves nothing behind. */
int rn_writer_check_folder(const char *path, rn_error *error);

/* Makes the folder, and waits until no other run is writing to it. Close it even after a failure.
 */
int rn_writer_open_folder(rn_job *job, const char *path, rn_writer_folder *folder, rn_error *error);
/* Moves those of the `leaving` files that exist out, then the staged files in. What left is
 * deleted, unless `keep` is set. In both lists run.json comes first. */
int rn_writer_commit(rn_writer_folder *folder, const rn_names *leaving, const rn_names *staged,
                     bool keep, rn_error *error);
/* Without a commit, this undoes everything. */
void rn_writer_close_folder(rn_writer_folder *folder);

/* A file in the staging folder. It remembers failure. */
typedef struct rn_writer_file {
    int descriptor;
    int failure; /* an errno value */
} rn_writer_file;

rn_writer_file rn_writer_create(const rn_writer_folder *folder, const char *name);
void rn_writer_append(rn_writer_file *file, const void *bytes, size_t size);
/* Sends what the file holds on its way to the disk, so that the wait at the end is short. */
void rn_writer_start_disk(const rn_writer_file *file);
void rn_writer_finish(rn_writer_file *file);
/* Waits until a finished file is on disk, and returns an errno value. Call it when all are
 * finished: one commit of the file system's journal then serves them all. */
int rn_writer_await_disk(const rn_writer_folder *folder, const char *name);
/* The error for a file of this folder. */
int rn_writer_fail(const rn_writer_folder *folder, const char *name, int errno_value,
                   rn_error *error);

#endif
