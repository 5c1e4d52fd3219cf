/* parts.c reads and checks the shards of one run; tables.c joins their rows, and maps.c the rest.
 */
#ifndef RN_NODES_MERGE_MERGE_H
#define RN_NODES_MERGE_MERGE_H

#include "base/memory.h"
#include "study/part.h"

typedef struct rn_merge_part {
    const char *folder;
    rn_part content;
    rn_error error; /* of reading it */
} rn_merge_part;

typedef struct rn_merge_parts {
    rn_arena arena;
    rn_merge_part *items; /* in the order of their numbers */
    size_t count;
} rn_merge_parts;

/* Refuses parts that are missing, repeated or from different runs. Free them even then. */
int rn_merge_load(rn_job *job, rn_texts folders, rn_merge_parts *parts, rn_error *error);
void rn_merge_free(rn_merge_parts *parts);
/* The error for a part that differs from the first in `what`. */
int rn_merge_fail_differs(const rn_merge_parts *parts, size_t part, const char *what,
                          rn_error *error);

/* A result table. The truth is none, though it has columns and the same name. */
bool rn_merge_is_table(const rn_frame *frame);
/* Joins the rows of the table that a "split" frame describes. */
int rn_merge_table(rn_job *job, const rn_merge_parts *parts, const rn_frame *split,
                   rn_frame **table, rn_error *error);

/* Vectors may differ as much as the arithmetic of two kinds of processor does. */
bool rn_merge_equal(const rn_value *a, const rn_value *b);
/* Adds to the packer's open map what the parts' maps say together. Where they differ, a flag holds
 * if it holds in all, a number is the largest, vectors are joined, a list is the first part's, and
 * a text is the worst part's. */
int rn_merge_maps(rn_packer *packer, const rn_value *const *maps, size_t count);

#endif
