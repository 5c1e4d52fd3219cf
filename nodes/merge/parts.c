#include "nodes/merge/parts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

enum { CHUNK = 1 << 16, MOST_NAMED = 10 };

static int read_whole(const char *path, rn_buffer *content)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno;
    char *room = NULL;
    while (!feof(file) && !ferror(file) && (room = rn_buffer_extend(content, CHUNK)))
        content->size -= CHUNK - fread(room, 1, CHUNK, file);
    int failure = ferror(file) ? errno : room ? 0 : ENOMEM;
    fclose(file);
    return failure;
}

static int load_part(rn_merge_part *part, rn_arena *arena, rn_error *error)
{
    const char *path = rn_arena_format(arena, "%s/%s", part->folder, RN_PART_FILE);
    if (!path)
        return RN_ERROR_MEMORY;
    rn_buffer content = {0};
    int failure = read_whole(path, &content);
    int status = failure ? rn_fail_system(error, path, "read", failure)
                         : rn_frame_decode(content.bytes, content.size, &part->file, NULL);
    rn_buffer_free(&content);
    if (failure == ENOENT || failure == ENOTDIR)
        return rn_remedy(error, rn_fail_at(error, part->folder, 0, "no finished shard is there"),
                         "give the --out folders of runs with --shard I/N");
    if (status)
        return status == RN_ERROR_INPUT ? rn_part_fail_damaged(error, path) : status;
    return rn_part_read(part->file, path, &part->content, error);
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

/* The name of an option that `b` does not share with `a`, or NULL. */
static const char *changed_option(const rn_value *a, const rn_value *b)
{
    for (size_t i = 0; i < rn_value_count(a); i++) {
        const char *name = rn_value_key(a, i);
        const char *option = name ? strrchr(name, '.') : NULL;
        if (!option || !strcmp(option, ".shard") || !strcmp(name, "shard.part"))
            continue;
        if (!rn_merge_equal(rn_value_at(a, i), rn_value_get(b, name)))
            return name;
    }
    return NULL;
}

/* NULL if the two are of one run. */
static const char *difference(const rn_part *a, const rn_part *b)
{
    static const char *const keys[] = {"version", "graph", "seed"};
    for (size_t i = 0; i < RN_COUNT(keys); i++)
        if (!rn_merge_equal(rn_value_get(a->run, keys[i]), rn_value_get(b->run, keys[i])))
            return keys[i];
    if (a->shard.count != b->shard.count)
        return "the number of shards";
    const rn_value *ours = rn_value_get(a->run, "options");
    const rn_value *theirs = rn_value_get(b->run, "options");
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
    for (size_t i = 0; i < folders.count; i++) {
        rn_merge_part *part = &parts->items[parts->count++];
        part->folder = folders.items[i];
        int status =
            rn_job_cancelled(job) ? RN_ERROR_CANCELLED : load_part(part, &parts->arena, error);
        if (status)
            return status;
    }
    qsort(parts->items, parts->count, sizeof *parts->items, compare_parts);
    return check_parts(parts, error);
}

void rn_merge_free(rn_merge_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        rn_shelf_free(&parts->items[i].content.results);
        rn_frame_release(parts->items[i].file);
    }
    rn_arena_free(&parts->arena);
}
