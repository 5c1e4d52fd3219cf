#include <string.h>

#include "nodes/merge/merge.h"
#include "study/table.h"

typedef struct merger {
    rn_texts folders, truth;
} merger;

/* What the shards' run.json said of the run, in place of the merge's own seed. */
static int emit_origin(rn_job *job, const rn_merge_parts *parts)
{
    const rn_frame *run = parts->items[0].content.run;
    for (size_t p = 0; p < parts->count; p++) {
        const rn_value *notes = rn_frame_get(parts->items[p].content.run, "notes");
        for (size_t i = 0; rn_value_text(rn_value_at(notes, i)); i++)
            rn_job_note(job, "%s", rn_value_text(rn_value_at(notes, i)));
    }
    rn_packer *packer = rn_job_result(job, "facts", "merge");
    rn_pack_open_map(packer, "facts");
    rn_pack_value(packer, "seed", rn_frame_get(run, "seed"));
    rn_pack_open_map(packer, "merged");
    rn_pack_integer(packer, "shards", (int64_t)parts->count);
    rn_pack_value(packer, "graph", rn_frame_get(run, "graph"));
    rn_pack_value(packer, "options", rn_frame_get(run, "options"));
    rn_pack_close(packer);
    rn_pack_close(packer);
    return rn_job_emit(job, 0, rn_pack_end(packer));
}

static int emit_joined(rn_job *job, const char *type, const rn_value *const *roots, size_t count)
{
    rn_packer *packer = rn_pack_begin(type);
    int status = rn_merge_maps(packer, roots, count);
    rn_frame *frame = rn_pack_end(packer);
    if (!status)
        return rn_job_emit(job, 0, frame);
    rn_frame_release(frame);
    return status;
}

/* `roots` has room for a value from each part. */
static int emit_result(rn_job *job, const rn_merge_parts *parts, const rn_frame *first,
                       const rn_value **roots, rn_error *error)
{
    const char *type = rn_frame_type(first), *key = rn_frame_text(first, "key");
    if (rn_frame_is(first, "split")) {
        rn_frame *table = NULL;
        int status = rn_merge_table(job, parts, first, &table, error);
        return status ? status : rn_job_emit(job, 0, table);
    }
    if (rn_merge_is_table(first) && rn_shelf_get(&parts->items[0].content.results, "split", key))
        return RN_OK;
    size_t differing = 0;
    for (size_t p = 0; p < parts->count; p++) {
        roots[p] = rn_frame_root(rn_shelf_get(&parts->items[p].content.results, type, key));
        if (p > 0 && !rn_merge_equal(roots[0], roots[p]))
            differing = p;
    }
    if (rn_frame_is(first, "facts") || (differing && rn_frame_is(first, "scores")))
        return emit_joined(job, type, roots, parts->count);
    /* The list of inputs has each machine's own paths. */
    if (!differing || !strcmp(key, "inputs"))
        return rn_job_emit(job, 0, rn_frame_retain(first));
    /* A summary of one part says nothing of the whole. */
    return rn_frame_is(first, "summary") ? RN_OK
                                         : rn_merge_fail_differs(parts, differing, key, error);
}

static int emit_results(rn_job *job, rn_merge_parts *parts, bool with_truth, rn_error *error)
{
    const rn_value **roots = RN_NEW(&parts->arena, const rn_value *, parts->count);
    const rn_shelf *results = &parts->items[0].content.results;
    int status = roots ? emit_origin(job, parts) : RN_ERROR_MEMORY;
    for (size_t i = 0; i < results->count && !status; i++)
        if (with_truth || !rn_frame_is(results->frames[i], "truth"))
            status = emit_result(job, parts, results->frames[i], roots, error);
    return status;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const merger *self = state;
    rn_merge_parts parts;
    int status = rn_merge_load(job, self->folders, &parts, error);
    if (!status)
        status = emit_results(job, &parts, self->truth.count == 0, error);
    rn_merge_free(&parts);
    return status;
}

static const rn_port outputs[] = {
    {.name = "results",
     .types = RN_TABLE_TYPES " scores facts file summary truth",
     .help = "The results of the whole run."},
    {0},
};

static const rn_option options[] = {
    {.name = "folders",
     .help = "The output folders of all shards, in any order.",
     .type = RN_OPTION_LIST,
     .offset = offsetof(merger, folders),
     .placeholder = "DIR...",
     .required = true},
    {.name = "truth",
     .help = "Files that take the place of the truth that the shards were given.",
     .type = RN_OPTION_LIST,
     .offset = offsetof(merger, truth),
     .placeholder = "FILE"},
    {0},
};

const rn_node_type rn_merge_node = {
    .name = "merge",
    .help = "Joins the shards of one run.",
    .state_size = sizeof(merger),
    .outputs = outputs,
    .options = options,
    .work = work,
};
