#include "formats/blocks.h"

#include <math.h>
#include <stdlib.h>

/* Fewer bytes are not worth waking a thread for. */
enum { SMALLEST_BLOCK = 1 << 15 };

typedef struct outcome {
    int status;
    rn_error error;
} outcome;

typedef struct pipeline {
    rn_reader *reader;
    const rn_row_work *work;
    size_t taken;
    /* The next batch */
    const rn_record *records;
    size_t count;
    outcome read;
    /* This one */
    rn_row_block blocks[RN_ROW_BLOCKS];
    outcome outcomes[RN_ROW_BLOCKS];
} pipeline;

static int pass_on(const outcome *result, rn_error *error)
{
    if (result->status && result->error.code && error)
        *error = result->error;
    return result->status;
}

static void read_batch(pipeline *state)
{
    state->read.status =
        rn_reader_batch(state->reader, &state->records, &state->count, &state->read.error);
}

/* Reading is the longest task, so it starts first. */
static int run_task(void *context, size_t task)
{
    pipeline *state = context;
    if (task == 0) {
        read_batch(state);
    } else {
        outcome *result = &state->outcomes[task - 1];
        result->status =
            state->work->take(state->work->context, &state->blocks[task - 1], &result->error);
    }
    return RN_OK;
}

static int take_batch(pipeline *state, size_t count, rn_error *error)
{
    const rn_record *records = state->records;
    size_t bytes = (size_t)(records[count - 1].text - records[0].text) + records[count - 1].size;
    size_t size = rn_blocks(count, rn_min(1 + bytes / SMALLEST_BLOCK, RN_ROW_BLOCKS));
    size_t blocks = rn_blocks(count, size);
    for (size_t i = 0; i < blocks; i++) {
        rn_row_block *block = &state->blocks[i];
        block->slot = i;
        block->records = records + i * size;
        block->count = rn_min(size, count - i * size);
        block->first = state->taken + i * size;
    }
    state->taken += count;
    rn_job *job = blocks > 1 ? rn_reader_settings(state->reader)->job : NULL;
    int status = rn_job_parallel(job, 1 + blocks, run_task, state);
    for (size_t i = 0; !status && i < blocks; i++) {
        status = pass_on(&state->outcomes[i], error);
        if (!status && state->work->join)
            status = state->work->join(state->work->context, &state->blocks[i], error);
    }
    return status;
}

static int take_batches(pipeline *state, rn_error *error)
{
    const rn_row_work *work = state->work;
    int status = RN_OK;
    read_batch(state);
    while (!status && !(status = pass_on(&state->read, error)) && state->count > 0) {
        if (state->taken > 0)
            rn_job_progress(rn_reader_settings(state->reader)->job, "reading",
                            (size_t)(100 * fmin(rn_reader_share_read(state->reader), 1)), 100);
        size_t count = state->count;
        status = work->begin ? work->begin(work->context, state->records, &count, error) : RN_OK;
        bool is_last = count < state->count;
        if (!status && count > 0)
            status = take_batch(state, count, error);
        if (is_last)
            break;
    }
    return status;
}

int rn_read_blocks(rn_reader *reader, const rn_row_work *work, rn_error *error)
{
    pipeline *state = calloc(1, sizeof *state);
    if (!state)
        return RN_ERROR_MEMORY;
    state->reader = reader;
    state->work = work;
    int status = take_batches(state, error);
    for (size_t i = 0; i < RN_ROW_BLOCKS; i++)
        rn_splitter_free(&state->blocks[i].splitter);
    free(state);
    return status;
}
