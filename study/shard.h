/* One part of a job that is spread over several machines: --shard I/N.
 *
 * A node computes only the items that its shard owns, each exactly as the whole run would, and
 * says of each table that holds only this shard's rows how the parts are to be joined. Every other
 * table must be the same in all parts, but for rounding. */
#ifndef RN_STUDY_SHARD_H
#define RN_STUDY_SHARD_H

#include "runnel_node.h"

enum { RN_MOST_SHARDS = 100000 };

typedef struct rn_shard {
    size_t index; /* from 0, though users count from 1 */
    size_t count;
} rn_shard;

/* Reads "I/N". NULL is the whole job, 1/1. */
int rn_shard_parse(const char *text, rn_shard *shard, rn_error *error);

/* Items, such as targets or fixed blocks of them, are dealt out in turn. */
static inline bool rn_shard_owns(rn_shard shard, size_t item)
{
    return item % shard.count == shard.index;
}

typedef struct rn_split {
    const char *table;
    /* The columns by which the whole run sorts its rows, parted by spaces; "-" before one means
     * falling. Texts go by bytes, and missing values last. Ties keep the order of their part. */
    const char *order;
    /* Instead of an order: another split table. Rows come in the order of that table's rows with
     * the same regulator and target, and are dropped with them. */
    const char *follows;
    /* The whole run keeps only so many rows, or the rows of so many pairs; 0 is all. */
    size_t limit;
} rn_split;

/* A "split" frame, to be sent to `results` beside the table. NULL without memory. */
rn_frame *rn_split_frame(const rn_job *job, const rn_split *split);

#endif
