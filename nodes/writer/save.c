#include "nodes/writer/save.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "nodes/writer/folder.h"
#include "nodes/writer/record.h"
#include "nodes/writer/tsv.h"

typedef struct output {
    rn_table table; /* if it has a name; else the bytes */
    const void *bytes;
    size_t size;
    int failure;
} output;

typedef struct saving {
    rn_job *job;
    const rn_frame *run;
    rn_arena arena;
    rn_writer_folder folder;
    rn_names names;  /* of the new files, run.json first */
    output *outputs; /* one for each name */
    rn_names earlier, leaving, listed;
    rn_names lines; /* for the user */
    bool keep;      /* something leaves that this run does not simply renew */
} saving;

static int add_name(rn_names *names, const char *name)
{
    return rn_names_add(names, name) == RN_NONE ? RN_ERROR_MEMORY : RN_OK;
}

/* NULL stands for a failure of the arena. */
static void say(saving *save, const char *line)
{
    save->arena.failed |= line && add_name(&save->lines, line);
}

/* Whether some option, at any depth, is a path to this file. */
static bool is_input(const rn_value *options, const struct stat *file)
{
    struct stat named;
    const char *text = rn_value_text(options);
    if (text)
        return stat(text, &named) == 0 && named.st_dev == file->st_dev &&
               named.st_ino == file->st_ino;
    for (size_t i = 0; rn_value_at(options, i); i++)
        if (is_input(rn_value_at(options, i), file))
            return true;
    return false;
}

static bool is_read(const saving *save, const char *name)
{
    struct stat file;
    return fstatat(save->folder.root, name, &file, 0) == 0 && S_ISREG(file.st_mode) &&
           is_input(rn_frame_get(save->run, "options"), &file);
}

/* A result never takes the place of an input, or the same command would next read the result.
 * NULL without memory. */
static const char *free_name(saving *save, const char *wanted)
{
    const char *name = wanted;
    while (name && is_read(save, name)) {
        const char *dot = strrchr(name, '.'), *end = dot ? dot : strchr(name, '\0');
        name = rn_arena_format(&save->arena, "%.*s-new%s", (int)(end - name), name, end);
    }
    if (name && name != wanted)
        say(save, rn_arena_format(&save->arena, "%s is an input of this run, so the result is %s.",
                                  wanted, name));
    return name;
}

static int add_output(saving *save, const rn_frame *frame, rn_error *error)
{
    output made = {0};
    const char *name = rn_frame_text(frame, "key");
    if (rn_frame_is(frame, "file")) {
        made.bytes = rn_value_bytes(rn_frame_get(frame, "bytes"), &made.size);
    } else {
        int status = rn_table_read(frame, &save->arena, &made.table, error);
        if (status)
            return status;
        name = rn_arena_format(&save->arena, "%s.tsv", made.table.name);
    }
    if (!(name = free_name(save, name)))
        return RN_ERROR_MEMORY;
    if (rn_names_find(&save->names, name) != RN_NONE)
        return rn_fail(error, RN_ERROR_INPUT, "two results would both be saved as %s", name);
    save->outputs[save->names.count] = made;
    return add_name(&save->names, name);
}

static int list_outputs(saving *save, const rn_shelf *shelf, rn_error *error)
{
    save->outputs = RN_NEW(&save->arena, output, shelf->count + 1);
    int status = save->outputs ? add_name(&save->names, RN_WRITER_RECORD) : RN_ERROR_MEMORY;
    for (size_t i = 0; i < shelf->count && !status; i++)
        if (!rn_frame_is(shelf->frames[i], "facts"))
            status = add_output(save, shelf->frames[i], error);
    return status;
}

/* Decides what becomes of a file that this run writes, or the earlier one wrote. */
static int place(saving *save, const char *name, rn_error *error)
{
    bool renewed = rn_names_find(&save->names, name) != RN_NONE;
    bool ours = rn_names_find(&save->earlier, name) != RN_NONE;
    struct stat file;
    if (fstatat(save->folder.root, name, &file, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? RN_OK : rn_writer_fail(&save->folder, name, errno, error);
    if (S_ISDIR(file.st_mode))
        return renewed ? rn_writer_fail(&save->folder, name, EISDIR, error) : RN_OK;
    bool read = is_read(save, name);
    /* An earlier result that this run reads belongs to this run too, and stays. */
    if (read && !renewed)
        return add_name(&save->listed, name);
    /* A server that has just started may not have seen its watched files yet. */
    save->keep |= read || !ours || (!renewed && strcmp(name, "inputs.tsv") != 0);
    return add_name(&save->leaving, name);
}

static int plan(saving *save, rn_error *error)
{
    int status = rn_writer_earlier_results(save->folder.root, save->run, &save->earlier);
    for (size_t i = 0; i < save->names.count && !status; i++) {
        status = add_name(&save->listed, save->names.items[i]);
        if (!status)
            status = place(save, save->names.items[i], error);
    }
    for (size_t i = 0; i < save->earlier.count && !status; i++)
        if (rn_names_find(&save->names, save->earlier.items[i]) == RN_NONE)
            status = place(save, save->earlier.items[i], error);
    return status;
}

static int write_output(void *context, size_t index)
{
    const saving *save = context;
    output *out = &save->outputs[index];
    rn_writer_file file = rn_writer_create(&save->folder, save->names.items[index]);
    int status = RN_OK;
    if (out->table.name) {
        status = rn_writer_table(save->job, &out->table, &file);
    } else {
        rn_writer_append(&file, out->bytes, out->size);
        rn_writer_start_disk(&file);
    }
    rn_writer_finish(&file);
    out->failure = status ? 0 : file.failure;
    return out->failure ? RN_ERROR_SYSTEM : status;
}

static int await_output(void *context, size_t index)
{
    const saving *save = context;
    save->outputs[index].failure = rn_writer_await_disk(&save->folder, save->names.items[index]);
    return save->outputs[index].failure ? RN_ERROR_SYSTEM : RN_OK;
}

static int write_outputs(saving *save, rn_error *error)
{
    int status = rn_job_parallel(save->job, save->names.count, write_output, save);
    if (!status)
        status = rn_job_parallel(save->job, save->names.count, await_output, save);
    for (size_t i = 0; i < save->names.count; i++)
        if (save->outputs[i].failure)
            return rn_writer_fail(&save->folder, save->names.items[i], save->outputs[i].failure,
                                  error);
    return !status && rn_job_cancelled(save->job) ? RN_ERROR_CANCELLED : status;
}

static int fill_folder(saving *save, const rn_shelf *shelf, rn_error *error)
{
    const char *path = save->folder.path;
    say(save, rn_arena_format(&save->arena, "The results are in %s.",
                              strcmp(path, ".") ? path : "the current folder"));
    rn_buffer record = {0};
    int status = list_outputs(save, shelf, error);
    if (!status)
        status = save->arena.failed ? RN_ERROR_MEMORY : plan(save, error);
    if (!status)
        status = rn_writer_record(save->run, shelf, &save->listed, &record);
    if (!status) {
        save->outputs[0] = (output){.bytes = record.bytes, .size = record.size};
        status = write_outputs(save, error);
    }
    if (!status)
        status = rn_writer_commit(&save->folder, &save->leaving, &save->names, save->keep, error);
    rn_buffer_free(&record);
    return status;
}

/* The files are in place by now, so the run succeeds even if this cannot be said. */
static void announce(saving *save)
{
    if (save->folder.kept_in[0])
        say(save, rn_arena_format(&save->arena, "The files that had to make way are now in %s/%s.",
                                  save->folder.path, save->folder.kept_in));
    rn_packer *packer = rn_job_result(save->job, "summary", "files");
    rn_pack_texts(packer, "lines", save->lines.items, save->lines.count);
    rn_frame *summary = rn_pack_end(packer);
    if (summary)
        rn_job_emit(save->job, 0, summary);
}

int rn_writer_save(rn_job *job, const char *path, const rn_shelf *shelf, const rn_frame *run,
                   rn_error *error)
{
    saving save = {.job = job, .run = run};
    int status = rn_writer_open_folder(job, path, &save.folder, error);
    if (!status)
        status = fill_folder(&save, shelf, error);
    rn_writer_close_folder(&save.folder);
    if (!status)
        announce(&save);
    rn_names_free(&save.names);
    rn_names_free(&save.earlier);
    rn_names_free(&save.leaving);
    rn_names_free(&save.listed);
    rn_names_free(&save.lines);
    rn_arena_free(&save.arena);
    return status;
}
