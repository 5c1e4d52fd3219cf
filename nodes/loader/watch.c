/* Files as they arrive. A newcomer, or a longer sheet, can change what earlier names mean, so all
 * files are placed anew each time, and those whose design changed are sent again. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "nodes/loader/loader.h"

struct rn_loader_sent {
    const rn_loader_file *file;
    size_t place;
    uint32_t content;
};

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
        sum = add_text(add_text(sum, sample->series), sample->replicate);
        sum = add_to_sum(sum, numbers, sizeof numbers);
    }
    return sum;
}

static int emit_error(rn_job *job, const char *path, const rn_error *cause)
{
    char text[sizeof *cause];
    rn_packer *packer = rn_pack_begin("error");
    rn_pack_text(packer, "message", rn_error_text(cause, text, sizeof text));
    rn_pack_text(packer, "file", path);
    return rn_job_emit(job, RN_LOADER_ERRORS, rn_pack_end(packer));
}

static int refuse_once(rn_job *job, rn_loader_file *file, const rn_error *cause)
{
    uint32_t sum = add_text(1, cause->message);
    if (sum == file->sent_error)
        return RN_OK;
    file->sent_error = sum;
    return emit_error(job, file->path, cause);
}

/* What was sent cannot be taken back, so a sample must not turn up in a second series. */
static bool has_moved(const rn_loader_watch *watch, const rn_loader_file *file,
                      const rn_sample *sample, size_t number)
{
    for (size_t i = 0; file->sent_design && i < watch->keys.count; i++)
        if (i != number && watch->sent[i].file == file && watch->sent[i].place == sample->place)
            return true;
    return false;
}

/* Sends a sample, unless another file that is still there gave it first. */
static int send_sample(rn_job *job, const rn_loader_stock *stock, rn_loader_watch *watch,
                       rn_loader_file *file, const rn_sample *sample, rn_error *clash)
{
    rn_buffer key = {0};
    rn_buffer_format(&key, "%s\t%s", sample->series, sample->key);
    size_t number = key.failed ? RN_NONE : rn_names_add(&watch->keys, key.bytes);
    rn_buffer_free(&key);
    if (number == RN_NONE || !RN_GROW(watch->sent, watch->sent_capacity, watch->keys.count))
        return RN_ERROR_MEMORY;
    if (has_moved(watch, file, sample, number)) {
        rn_fail_at(clash, file->path, 0,
                   "%s was taken into another series than %s, and stays there", sample->id,
                   sample->series);
        rn_remedy(clash, RN_ERROR_INPUT, "to move it, start again with a new --state folder");
        return RN_OK;
    }
    rn_frame *frame = rn_loader_sample_frame(stock->options, file, sample, true, true);
    if (!frame)
        return RN_ERROR_MEMORY;
    size_t size = 0;
    const void *bytes = rn_frame_bytes(frame, &size);
    struct rn_loader_sent now = {file, sample->place, add_to_sum(1, bytes, size)};
    struct rn_loader_sent *before = &watch->sent[number];
    if (!before->file || before->file == file || access(before->file->path, F_OK) != 0) {
        *before = now;
        return rn_job_emit(job, RN_LOADER_SAMPLES, frame);
    }
    rn_frame_release(frame);
    if (before->content != now.content)
        rn_fail_at(clash, file->path, 0, "%s gave the sample %s of %s with other values",
                   before->file->path, sample->key, sample->series);
    return RN_OK;
}

static int send_file(rn_job *job, const rn_loader_stock *stock, rn_loader_watch *watch,
                     rn_loader_file *file)
{
    const rn_matrix *matrix = &file->matrix;
    if (file->refusal.code)
        return refuse_once(job, file, &file->refusal);
    /* The sheet may yet grow. */
    if (matrix->problem.code)
        return matrix->unlisted && !rn_job_is_final(job) ? RN_OK
                                                         : refuse_once(job, file, &matrix->problem);
    uint32_t design = sum_design(matrix);
    if (design == file->sent_design)
        return RN_OK;
    rn_error clash = {0};
    int status = RN_OK;
    file->missing = 0;
    for (size_t i = 0; !status && i < matrix->sample_count; i++)
        if (matrix->samples[i].series)
            status = send_sample(job, stock, watch, file, &matrix->samples[i], &clash);
    file->sent_design = design;
    return status || !clash.code ? status : refuse_once(job, file, &clash);
}

/* While the sheet is missing or bad, the last good one stands. */
static int refresh_sheet(rn_job *job, rn_loader_stock *stock)
{
    const rn_loader_options *options = stock->options;
    rn_sheet sheet = {0};
    rn_error cause = {0};
    int status = rn_sheet_read(options->samples, &options->hints, job, &sheet, &cause);
    rn_sheet_free(status ? &sheet : &stock->sheet);
    if (!status)
        stock->sheet = sheet;
    stock->sheet.path = options->samples;
    if (status != RN_ERROR_INPUT && status != RN_ERROR_SYSTEM)
        return status;
    return emit_error(job, options->samples, &cause);
}

static void note_refusals(rn_job *job, const rn_loader_stock *stock)
{
    for (size_t i = 0; i < stock->count; i++) {
        const rn_loader_file *file = stock->files[i];
        const rn_error *cause = file->refusal.code ? &file->refusal : &file->matrix.problem;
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
    int status =
        stock->options->samples && !watch->sheet_is_current ? refresh_sheet(job, stock) : RN_OK;
    watch->sheet_is_current = !status;
    if (status || (status = rn_loader_read(job, stock, false, error)) ||
        (status = rn_loader_design(stock, false, error)))
        return status;
    for (size_t i = 0; !status && i < stock->count; i++)
        status = send_file(job, stock, watch, stock->files[i]);
    if (status || !rn_job_is_final(job))
        return status;
    note_refusals(job, stock);
    status = rn_loader_tell_notes(job, stock);
    return status ? status : rn_loader_report(job, stock);
}

void rn_loader_watch_free(rn_loader_watch *watch)
{
    rn_names_free(&watch->keys);
    free(watch->sent);
}
