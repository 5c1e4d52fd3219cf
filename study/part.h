/* The file in which a shard keeps its exact results for the merge: one MessagePack map.
 *
 *     type      "shard"
 *     version   1
 *     index     from 0, and `count`
 *     inputs    a digest of the samples, pairs and lists that the run read
 *     run       the run's record: version, graph, seed, options, notes
 *     frames    a list of bins, each one encoded frame
 *     checksum  the CRC-32 of those bins, joined */
#ifndef RN_STUDY_PART_H
#define RN_STUDY_PART_H

#include "study/shard.h"
#include "study/shelf.h"

#define RN_PART_FILE "shard.msgpack"

enum { RN_PART_DIGEST_SIZE = 32 };

typedef struct rn_part {
    rn_shard shard;
    char inputs[RN_PART_DIGEST_SIZE];
    rn_frame *run;
    rn_shelf results;
} rn_part;

/* NULL without memory. */
rn_frame *rn_part_pack(const rn_part *part);
/* Checks and copies the frame. Free the part even after a failure. */
int rn_part_read(const rn_frame *frame, const char *path, rn_part *part, rn_error *error);
void rn_part_free(rn_part *part);
/* The error for a file that is no such frame. */
int rn_part_fail_damaged(rn_error *error, const char *path);

#endif
