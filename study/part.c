#include "study/part.h"

#include <stdio.h>
#include <zlib.h>

#include "base/memory.h"

enum { VERSION = 1 };

rn_frame *rn_part_pack(const rn_part *part)
{
    rn_packer *packer = rn_pack_begin("shard");
    rn_pack_integer(packer, "version", VERSION);
    rn_pack_integer(packer, "index", (int64_t)part->shard.index);
    rn_pack_integer(packer, "count", (int64_t)part->shard.count);
    rn_pack_text(packer, "inputs", part->inputs);
    rn_pack_value(packer, "run", rn_frame_root(part->run));
    uLong checksum = 0;
    rn_pack_open_list(packer, "frames");
    for (size_t i = 0; i < part->results.count; i++) {
        size_t size = 0;
        const void *bytes = rn_frame_bytes(part->results.frames[i], &size);
        rn_pack_bytes(packer, NULL, bytes, size);
        checksum = crc32_z(checksum, bytes, size);
    }
    rn_pack_close(packer);
    rn_pack_integer(packer, "checksum", (int64_t)checksum);
    return rn_pack_end(packer);
}

int rn_part_fail_damaged(rn_error *error, const char *path)
{
    return rn_remedy(error, rn_fail_at(error, path, 0, "the file is cut short or damaged"),
                     "run that shard again");
}

static int read_results(const rn_frame *frame, rn_shelf *results)
{
    const rn_value *frames = rn_frame_get(frame, "frames");
    uLong checksum = 0;
    int status = RN_OK;
    for (size_t i = 0; i < rn_value_count(frames) && !status; i++) {
        size_t size = 0;
        const void *bytes = rn_value_bytes(rn_value_at(frames, i), &size);
        rn_frame *result = NULL;
        status = bytes ? rn_frame_decode(bytes, size, &result, NULL) : RN_ERROR_INPUT;
        if (!status)
            status = rn_frame_text(result, "key") ? rn_shelf_put(results, result) : RN_ERROR_INPUT;
        rn_frame_release(result);
        checksum = crc32_z(checksum, bytes, size);
    }
    return !status && (double)checksum != rn_frame_number(frame, "checksum") ? RN_ERROR_INPUT
                                                                             : status;
}

/* A frame of its own, so that the file's need not be kept. */
static rn_frame *copy_run(const rn_value *run)
{
    static const char *const keys[] = {"version", "graph", "seed", "options", "notes"};
    rn_packer *packer = rn_pack_begin("run");
    for (size_t i = 0; i < RN_COUNT(keys); i++)
        rn_pack_value(packer, keys[i], rn_value_get(run, keys[i]));
    return rn_pack_end(packer);
}

int rn_part_read(const rn_frame *frame, const char *path, rn_part *part, rn_error *error)
{
    *part = (rn_part){0};
    const char *inputs = rn_frame_text(frame, "inputs");
    const rn_value *run = rn_frame_get(frame, "run");
    double version = rn_frame_number(frame, "version");
    if (rn_frame_is(frame, "shard") && version > VERSION)
        return rn_remedy(error,
                         rn_fail_at(error, path, 0,
                                    "the format is version %g, and only %d is known", version,
                                    VERSION),
                         "merge with the runnel that wrote it");
    double index = rn_frame_number(frame, "index"), count = rn_frame_number(frame, "count");
    if (!rn_frame_is(frame, "shard") || version != VERSION || !inputs || !run ||
        !(index >= 0 && index + 1 <= count && count <= RN_MOST_SHARDS))
        return rn_part_fail_damaged(error, path);
    part->shard = (rn_shard){.index = (size_t)index, .count = (size_t)count};
    snprintf(part->inputs, sizeof part->inputs, "%s", inputs);
    part->run = copy_run(run);
    int status = part->run ? read_results(frame, &part->results) : RN_ERROR_MEMORY;
    return status == RN_ERROR_INPUT ? rn_part_fail_damaged(error, path) : status;
}

void rn_part_free(rn_part *part)
{
    rn_frame_release(part->run);
    rn_shelf_free(&part->results);
}
