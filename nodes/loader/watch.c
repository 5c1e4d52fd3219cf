/* Files as they arrive. Once a file is sent, only what its design is made from stays in memory. A
 * newcomer, or a longer sheet, can change what earlier names mean, so all files are placed anew
 * each time, and those whose design changed are read and sent again. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "nodes/loader/loader.h"

enum { MOST_ORIGINS = 2 };

typedef struct rn_loader_watched {
    /* Checksums: of the file's size and dates when it arrived, and of what was last said of it. */
    uint32_t version, sent_design, sent_error;
    bool is_refused; /* an error was sent, and has not been taken back */
    bool clashed;    /* with what was sent before, when it was last sent */
    bool yields;     /* some of its samples to another file */
    bool has_left;   /* the folder, as far as is known */
    size_t sendings;
    size_t owned; /* the samples that stand as it gave them */
} watched;

typedef struct rn_loader_sent {
    size_t file, sending;
    uint32_t content;
} sent;

/* One turn of work. */
typedef struct turn {
    rn_job *job;
    rn_loader_stock *stock;
    rn_loader_watch *watch;
} turn;

static uint32_t add_to_sum(uint32_t sum, const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(sum, bytes, size);
}

static uint32_t add_text(uint32_t sum, const char *text)
{
    return add_to_sum(sum, text ? text : "", text ? strlen(text) + 1 : 1);
}

static uint32_t sum_design(const rn_matrix *matrix)
{
    uint32_t sum = 1;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        const rn_sample *sample = &matrix->samples[i];
        const double numbers[] = {sample->time, sample->unit, sample->baseline, sample->dye_swap,
                                  matrix->paired};
        sum = add_text(add_text(add_text(sum, sample->series), sample->replicate), sample->key);
        sum = add_to_sum(sum, numbers, sizeof numbers);
    }
    return sum;
}

/* 0 for a file that is gone. */
static uint32_t sum_version(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return 0;
    const int64_t numbers[] = {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
    return add_to_sum(1, numbers, sizeof numbers) | 1;
}

static bool is_gone(const turn *now, size_t number)
{
    return now->watch->states[number].has_left = !sum_version(now->stock->files[number]->path);
}

static int emit_error(rn_job *job, const char *path, const rn_error *cause)
{
    char text[sizeof *cause];
    rn_packer *packer = rn_pack_begin("error");
    rn_pack_text(packer, "message", rn_error_text(cause, text, sizeof text));
    rn_pack_text(packer, "file", path);
    return rn_job_emit(job, RN_LOADER_ERRORS, rn_pack_end(packer));
}

static int take_error_back(rn_job *job, const char *path, bool *is_refused)
{
    if (!*is_refused)
        return RN_OK;
    *is_refused = false;
    rn_packer *packer = rn_pack_begin("mended");
    rn_pack_text(packer, "file", path);
    return rn_job_emit(job, RN_LOADER_MENDED, rn_pack_end(packer));
}

/* Tells a file's fault once, and that it is over if there is none. */
static int tell_outcome(const turn *now, size_t number, const rn_error *fault)
{
    watched *state = &now->watch->states[number];
    const char *path = now->stock->files[number]->path;
    uint32_t told = state->sent_error;
    state->sent_error = fault->code ? add_text(1, fault->message) : 0;
    if (!fault->code)
        return take_error_back(now->job, path, &state->is_refused);
    state->is_refused = true;
    return state->sent_error == told ? RN_OK : emit_error(now->job, path, fault);
}

/* A sample that is no longer in its file may only have been moved elsewhere for keeping. */
static void fail_staying(rn_error *fault, const char *path, const char *key)
{
    rn_fail_at(fault, path, 0,
               "the sample %s now has another name, or is gone, but stays as it was taken", key);
    rn_remedy(fault, RN_ERROR_INPUT, "to change that, start again with a new --state folder");
}

static void give_up(rn_loader_watch *watch, size_t key)
{
    sent *sample = &watch->sent[key];
    watch->states[sample->file].owned -= sample->sending > 0;
    sample->sending = 0;
}

/* A sample is known again by its file's path, which outlasts a correction, and by the file itself,
 * which outlasts a renaming. A file with several names may stand for several samples. */
static size_t name_origins(const turn *now, size_t number, const rn_sample *sample, rn_arena *arena,
                           const char *origins[MOST_ORIGINS])
{
    const char *path = now->stock->paths.items[number];
    origins[0] = rn_arena_format(arena, "%s %zu %s", path, sample->place, sample->id);
    struct stat facts;
    if (lstat(now->stock->files[number]->path, &facts) != 0 || facts.st_nlink > 1)
        return 1;
    origins[1] = rn_arena_format(arena, "inode %ju %x %zu", (uintmax_t)facts.st_ino,
                                 now->watch->states[number].version, sample->place);
    return MOST_ORIGINS;
}

/* The ledger withdraws what an origin gave under another key. */
static bool follow_origin(const turn *now, size_t number, const char *origin, size_t key)
{
    rn_loader_watch *watch = now->watch;
    size_t known = watch->origins.count;
    size_t place =
        RN_NAME_ITEM(&watch->origins, origin, watch->origin_keys, watch->origin_capacity);
    if (place == RN_NONE)
        return false;
    size_t old = place < known ? watch->origin_keys[place] : key;
    size_t owner = watch->sent[old].file;
    if (old != key && (owner == number || is_gone(now, owner)))
        give_up(watch, old);
    watch->origin_keys[place] = key;
    return true;
}

static uint32_t sum_content(const rn_frame *frame, const rn_sample *sample)
{
    size_t size = 0;
    const void *bytes = rn_value_bytes(rn_frame_get(frame, "values"), &size);
    return add_to_sum(add_to_sum(1, bytes, size), &sample->time, sizeof sample->time);
}

/* Sends a sample, unless another file that is still there gave it first, with other values. */
static int send_sample(const turn *now, size_t number, const rn_sample *sample, rn_arena *arena,
                       rn_error *fault)
{
    rn_loader_watch *watch = now->watch;
    rn_loader_file *file = now->stock->files[number];
    watched *state = &watch->states[number];
    const char *origins[MOST_ORIGINS];
    size_t origin_count = name_origins(now, number, sample, arena, origins);
    const char *name =
        rn_arena_format(arena, "\"%s\" of the series %s", sample->key, sample->series);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    size_t key = RN_NAME_ITEM(&watch->keys, name, watch->sent, watch->sent_capacity);
    if (key == RN_NONE)
        return RN_ERROR_MEMORY;
    sent *before = &watch->sent[key];
    bool yields = before->sending > 0 && before->file != number && !is_gone(now, before->file);
    state->yields |= yields;
    /* Renaming a copy must not take away what the original gave. */
    origin_count = yields ? 1 : origin_count;
    rn_frame *frame =
        rn_loader_sample_frame(now->stock->options, file, sample, true, origins, origin_count);
    if (!frame)
        return RN_ERROR_MEMORY;
    sent latest = {number, state->sendings, sum_content(frame, sample)};
    if (yields && before->content != latest.content) {
        rn_frame_release(frame);
        rn_fail_at(fault, file->path, 0, "%s gave the sample %s with other values",
                   now->stock->files[before->file]->path, name);
        rn_remedy(fault, RN_ERROR_INPUT, "remove one of the two, or give them different series");
        return RN_OK;
    }
    int status = rn_job_emit(now->job, RN_LOADER_SAMPLES, frame);
    for (size_t i = 0; !status && i < origin_count; i++)
        status = follow_origin(now, number, origins[i], key) ? RN_OK : RN_ERROR_MEMORY;
    if (!status && !yields) {
        give_up(watch, key);
        *before = latest;
        state->owned++;
    }
    return status;
}

static int send_samples(const turn *now, size_t number)
{
    const rn_loader_watch *watch = now->watch;
    watched *state = &watch->states[number];
    rn_loader_file *file = now->stock->files[number];
    const rn_matrix *matrix = &file->matrix;
    bool gave_before = state->sendings++ > 0;
    rn_error fault = {0};
    int status = RN_OK;
    rn_arena arena = {0};
    file->missing = 0;
    state->yields = false;
    for (size_t i = 0; !status && i < matrix->sample_count; i++)
        if (matrix->samples[i].series)
            status = send_sample(now, number, &matrix->samples[i], &arena, &fault);
    rn_arena_free(&arena);
    for (size_t key = 0; !status && gave_before && !fault.code && key < watch->keys.count; key++) {
        const sent *sample = &watch->sent[key];
        if (sample->file == number && sample->sending > 0 && sample->sending < state->sendings)
            fail_staying(&fault, file->path, watch->keys.items[key]);
    }
    state->sent_design = sum_design(matrix);
    state->clashed = fault.code;
    return status ? status : tell_outcome(now, number, &fault);
}

static bool is_due(const turn *now, size_t number)
{
    const rn_loader_file *file = now->stock->files[number];
    return !file->refused && !file->matrix.problem.code &&
           sum_design(&file->matrix) != now->watch->states[number].sent_design;
}

static int send_file(const turn *now, size_t number)
{
    const rn_loader_file *file = now->stock->files[number];
    watched *state = &now->watch->states[number];
    static const rn_error none;
    if (file->matrix.problem.code) {
        /* The sheet may yet grow, and a file that is gone troubles nobody. */
        bool waits = file->matrix.unlisted && !rn_job_is_final(now->job);
        return tell_outcome(now, number,
                            waits || !sum_version(file->path) ? &none : &file->matrix.problem);
    }
    if (!is_due(now, number))
        return state->clashed ? RN_OK : tell_outcome(now, number, &none);
    /* A file that is being changed will arrive again once it is whole. */
    uint32_t version = sum_version(file->path);
    if (file->matrix.genes && (version == state->version || version == 0))
        return send_samples(now, number);
    if (version != 0)
        return RN_OK;
    rn_error fault = {0};
    rn_fail_at(&fault, file->path, 0, "its samples have a new design, but the file is gone");
    rn_remedy(&fault, RN_ERROR_INPUT, "put it back");
    return tell_outcome(now, number, &fault);
}

/* Once other files have taken over its samples, nothing is left of a file that is gone. */
static int forget_if_replaced(const turn *now, size_t number, bool *forgot)
{
    watched *state = &now->watch->states[number];
    rn_loader_file *file = now->stock->files[number];
    if (!state->has_left || state->owned > 0)
        return RN_OK;
    *forgot |= !file->refused;
    rn_matrix_free(&file->matrix);
    file->refused = true;
    state->clashed = state->yields = false;
    return tell_outcome(now, number, &(rn_error){0});
}

/* While the sheet is missing or bad, the last good one stands. */
static int refresh_sheet(const turn *now)
{
    rn_loader_stock *stock = now->stock;
    const char *path = stock->options->samples;
    rn_sheet sheet = {0};
    rn_error cause = {0};
    int status = rn_sheet_read(path, &stock->options->hints, now->job, &sheet, &cause);
    rn_sheet_free(status ? &sheet : &stock->sheet);
    if (!status)
        stock->sheet = sheet;
    stock->sheet.path = path;
    if (!status)
        return take_error_back(now->job, path, &now->watch->sheet_is_refused);
    if (status != RN_ERROR_INPUT && status != RN_ERROR_SYSTEM)
        return status;
    now->watch->sheet_is_refused = true;
    return emit_error(now->job, path, &cause);
}

static int read_and_place(const turn *now, rn_error *error)
{
    int status = rn_loader_read(now->job, now->stock, error);
    return status ? status : rn_loader_design(now->stock, false, error);
}

/* Without a file that it `forgot`, the others' names may mean something else. */
static int take_files(const turn *now, bool has_new_sheet, bool *forgot, rn_error *error)
{
    *forgot = false;
    rn_loader_stock *stock = now->stock;
    watched *states = now->watch->states;
    for (size_t i = 0; i < stock->count; i++) {
        if (stock->files[i]->unread) {
            states[i].version = sum_version(stock->files[i]->path);
            states[i].sent_design = states[i].sent_error = 0;
            states[i].has_left = states[i].version == 0;
        } else if (now->watch->files_left && !is_gone(now, i) && states[i].yields) {
            states[i].sent_design = 0;
        }
    }
    int status = read_and_place(now, error);
    bool again = false;
    for (size_t i = 0; !status && i < stock->count; i++) {
        rn_loader_file *file = stock->files[i];
        /* The sheet may now list a table's rows, where it lists none of its columns. */
        bool may_turn = has_new_sheet && file->matrix.unlisted && file->matrix.sample_count > 1;
        file->unread = !file->matrix.genes && (may_turn || is_due(now, i)) &&
                       sum_version(file->path) == states[i].version;
        again = again || file->unread;
    }
    if (again)
        status = read_and_place(now, error);
    for (size_t i = 0; !status && i < stock->count; i++)
        status = states[i].has_left ? RN_OK : send_file(now, i);
    /* Those that have left come last, since the others may have taken their place. */
    for (size_t i = 0; !status && i < stock->count; i++)
        if (states[i].has_left && !(status = forget_if_replaced(now, i, forgot)))
            status = send_file(now, i);
    for (size_t i = 0; i < stock->count; i++)
        rn_matrix_shed(&stock->files[i]->matrix);
    now->watch->files_left &= status != RN_OK;
    return status;
}

static void note_refusals(rn_job *job, const rn_loader_stock *stock)
{
    for (size_t i = 0; i < stock->count; i++) {
        const rn_error *cause = &stock->files[i]->matrix.problem;
        char text[sizeof *cause];
        if (cause->code)
            rn_job_note(job, "refused %s", rn_error_text(cause, text, sizeof text));
    }
}

int rn_loader_run_watch(rn_job *job, rn_loader_stock *stock, rn_loader_watch *watch,
                        rn_error *error)
{
    if (stock->count == 0)
        return RN_OK;
    if (!RN_GROW(watch->states, watch->state_capacity, stock->count))
        return RN_ERROR_MEMORY;
    turn now = {job, stock, watch};
    bool has_new_sheet = stock->options->samples && !watch->sheet_is_current;
    int status = has_new_sheet ? refresh_sheet(&now) : RN_OK;
    for (bool again = true; !status && again;)
        status = take_files(&now, has_new_sheet, &again, error);
    watch->sheet_is_current = !status;
    if (!status && watch->keys.count > 0)
        status = rn_loader_report(job, stock, watch->named_files, error);
    if (status || !rn_job_is_final(job))
        return status;
    note_refusals(job, stock);
    return rn_loader_tell_notes(job, stock);
}

void rn_loader_watch_free(rn_loader_watch *watch)
{
    rn_names_free(&watch->keys);
    rn_names_free(&watch->origins);
    free(watch->states);
    free(watch->sent);
    free(watch->origin_keys);
}
