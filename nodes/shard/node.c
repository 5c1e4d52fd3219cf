#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

#include "study/part.h"
#include "study/table.h"
#include "study/values.h"

enum { INPUTS, RESULTS };

typedef struct keeper {
    rn_shelves shelves;
    const char *part;
    rn_shard shard;
    uint64_t digest; /* a sum over the input frames, so their order does not matter */
    uint64_t digest_taken;
} keeper;

static int start(rn_node *node, void *state, rn_error *error)
{
    (void)node;
    keeper *self = state;
    return rn_shard_parse(self->part, &self->shard, error);
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node;
    (void)error;
    keeper *self = state;
    if (rn_frame_flag(input->frame, "provisional"))
        return RN_OK;
    if (input->port == RESULTS)
        return rn_frame_text(input->frame, "key")
                   ? rn_shelf_put(&self->shelves.received, input->frame)
                   : RN_OK;
    size_t size = 0;
    const void *bytes = rn_frame_bytes(input->frame, &size);
    uint64_t checksum = crc32_z(0, bytes, size);
    self->digest += checksum * (checksum + size);
    return RN_OK;
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    keeper *self = state;
    self->digest_taken = self->digest;
    return rn_shelves_prepare(node, &self->shelves, final, error);
}

static int work(rn_job *job, void *state, rn_error *error)
{
    (void)error;
    const keeper *self = state;
    rn_part part = {.shard = self->shard,
                    .run = rn_node_run_record(rn_job_node(job)),
                    .results = self->shelves.taken};
    snprintf(part.inputs, sizeof part.inputs, "%016" PRIx64, self->digest_taken);
    rn_frame *packed = part.run ? rn_part_pack(&part) : NULL;
    size_t size = 0;
    const void *bytes = packed ? rn_frame_bytes(packed, &size) : NULL;
    int status = rn_job_emit(job, 0, bytes ? rn_file_frame(job, RN_PART_FILE, bytes, size) : NULL);
    rn_frame_release(packed);
    rn_frame_release(part.run);
    return status;
}

static const rn_port inputs[] = {
    [INPUTS] = {.name = "inputs",
                .types = "sample pair regulators",
                .help = "What the run reads, which must be the same in all shards."},
    [RESULTS] = {.name = "results",
                 .types = RN_TABLE_TYPES " split scores facts file summary truth",
                 .help = "This shard's results."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "part", .types = "file", .help = "The file " RN_PART_FILE "."},
    {0},
};

static const rn_option options[] = {
    {.name = "part",
     .help = "Do only part I of N of the work; `runnel merge` joins the parts.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(keeper, part),
     .placeholder = "I/N"},
    {0},
};

const rn_node_type rn_shard_node = {
    .name = "shard",
    .help = "Keeps the exact results of one part of a job, and what they were made from.",
    .state_size = sizeof(keeper),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .start = start,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .destroy = rn_shelves_destroy,
};
