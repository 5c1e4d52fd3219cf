#include "nodes/merge/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { MOST_NAMED = 10 };

static int read_part(rn_merge_part *part, const char *path)
{
    rn_buffer content = {0};
    rn_frame *file = NULL;
    int failure = rn_buffer_file(&content, path);
    int status = failure ? rn_fail_system(&part->error, path, "read", failure)
                         : rn_frame_decode(content.bytes, content.size, &file, NULL);
    rn_buffer_free(&content);
    if (failure == ENOENT || failure == ENOTDIR)
        return rn_remedy(&part->error,
                         rn_fail_at(&part->error, part->folder, 0, "no finished shard is there"),
                         "give the --out folder of each run with --shard I/N, as in parts/*");
    if (status)
        return status == RN_ERROR_INPUT ? rn_part_fail_damaged(&part->error, path) : status;
    status = rn_part_read(file, path, &part->content, &part->error);
    rn_frame_release(file);
    return status;
}

static int load_part(void *context, size_t index)
{
    rn_merge_part *part = (rn_merge_part *)context + index;
    rn_buffer path = {0};
    rn_buffer_format(&path, "%s/%s", part->folder, RN_PART_FILE);
    part->error.code = path.failed ? RN_ERROR_MEMORY : read_part(part, path.bytes);
    rn_buffer_free(&path);
    return part->error.code;
}

int rn_merge_fail_differs(const rn_merge_parts *parts, size_t part, const char *what,
                          rn_error *error)
{
    return rn_remedy(error,
                     rn_fail_at(error, parts->items[part].folder, 0,
                                "this part and %s are from different runs: they differ in %s",
                                parts->items[0].folder, what),
                     "run all shards with one command, changing only --shard and --out");
}

static const char *without_folders(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Each machine may keep the input elsewhere: what it held is compared apart. */
static bool same_option(const rn_value *a, const rn_value *b)
{
    const char *text = rn_value_text(a), *other = rn_value_text(b);
    if (text && other)
        return !strcmp(without_folders(text), without_folders(other));
    if (rn_value_kind(a) != RN_LIST || rn_value_kind(b) != RN_LIST)
        return rn_merge_equal(a, b);
    bool same = rn_value_count(a) == rn_value_count(b);
    for (size_t i = 0; same && i < rn_value_count(a); i++)
        same = same_option(rn_value_at(a, i), rn_value_at(b, i));
    return same;
}

/* The name of an option that `b` does not share with `a`, or NULL. */
static const char *changed_option(const rn_value *a, const rn_value *b)
{
    for (size_t i = 0; i < rn_value_count(a); i++) {
        const char *name = rn_value_key(a, i);
        if (name && strcmp(name, "shard.part") && !strstr(name, ".shard") &&
            !same_option(rn_value_at(a, i), rn_value_get(b, name)))
            return name;
    }
    return NULL;
}

/* NULL if the two are of one run. */
static const char *difference(const rn_part *a, const rn_part *b)
{
    static const char *const keys[] = {"version", "graph", "seed"};
    for (size_t i = 0; i < RN_COUNT(keys); i++)
        if (!rn_merge_equal(rn_frame_get(a->run, keys[i]), rn_frame_get(b->run, keys[i])))
            return keys[i];
    if (a->shard.count != b->shard.count)
        return "the number of shards";
    const rn_value *ours = rn_frame_get(a->run, "options");
    const rn_value *theirs = rn_frame_get(b->run, "options");
    const char *option = changed_option(ours, theirs);
    if (!option)
        option = changed_option(theirs, ours);
    return option ? option : strcmp(a->inputs, b->inputs) ? "what their input files held" : NULL;
}

static int compare_parts(const void *first, const void *second)
{
    const rn_merge_part *a = first, *b = second;
    if (a->content.shard.index != b->content.shard.index)
        return a->content.shard.index < b->content.shard.index ? -1 : 1;
    return strcmp(a->folder, b->folder);
}

static int fail_missing(const rn_merge_parts *parts, rn_error *error)
{
    size_t total = parts->items[0].content.shard.count, missing = total - parts->count;
    rn_buffer list = {0};
    for (size_t index = 0, found = 0; index < total && index - found < MOST_NAMED; index++) {
        if (found < parts->count && parts->items[found].content.shard.index == index)
            found++;
        else
            rn_buffer_format(&list, "%s%zu/%zu", list.size > 0 ? ", " : "", index + 1, total);
    }
    int status = list.failed ? RN_ERROR_MEMORY
                             : rn_fail(error, RN_ERROR_INPUT, "%zu of %zu shards %s missing: %s%s",
                                       missing, total, missing == 1 ? "is" : "are", list.bytes,
                                       missing > MOST_NAMED ? ", ..." : "");
    rn_buffer_free(&list);
    return rn_remedy(error, status, "give the folder of every part");
}

static int check_parts(const rn_merge_parts *parts, rn_error *error)
{
    const rn_merge_part *items = parts->items;
    for (size_t i = 1; i < parts->count; i++) {
        const char *what = difference(&items[0].content, &items[i].content);
        if (what)
            return rn_merge_fail_differs(parts, i, what, error);
        rn_shard shard = items[i].content.shard;
        if (shard.index == items[i - 1].content.shard.index)
            return rn_remedy(error,
                             rn_fail_at(error, items[i].folder, 0,
                                        "shard %zu/%zu is repeated: %s holds it too",
                                        shard.index + 1, shard.count, items[i - 1].folder),
                             "give each part once");
    }
    return parts->count < items[0].content.shard.count ? fail_missing(parts, error) : RN_OK;
}

int rn_merge_load(rn_job *job, rn_texts folders, rn_merge_parts *parts, rn_error *error)
{
    *parts = (rn_merge_parts){0};
    parts->items = RN_NEW(&parts->arena, rn_merge_part, folders.count);
    if (!parts->items)
        return RN_ERROR_MEMORY;
    for (; parts->count < folders.count; parts->count++)
        parts->items[parts->count].folder = folders.items[parts->count];
    int status = rn_job_parallel(job, parts->count, load_part, parts->items);
    for (size_t i = parts->count; status && error && i-- > 0;)
        if (parts->items[i].error.message[0])
            *error = parts->items[i].error;
    if (status)
        return status;
    qsort(parts->items, parts->count, sizeof *parts->items, compare_parts);
    return check_parts(parts, error);
}

void rn_merge_free(rn_merge_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        rn_part_free(&parts->items[i].content);
    rn_arena_free(&parts->arena);
}
