/* Says how files will be read. */
#include <stdlib.h>
#include <string.h>

#include "nodes/inspect/describe.h"

typedef struct frames {
    rn_frame **items;
    size_t count, capacity;
} frames;

typedef struct inspect {
    frames arrived, taken;
} inspect;

static int append(frames *list, const rn_frame *frame)
{
    if (!rn_grow(&list->items, &list->capacity, list->count + 1, sizeof(rn_frame *)))
        return RN_ERROR_MEMORY;
    list->items[list->count++] = rn_frame_retain(frame);
    return RN_OK;
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node, (void)error;
    return append(&((inspect *)state)->arrived, input->frame);
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    inspect *self = state;
    int status = RN_OK;
    while (!status && self->taken.count < self->arrived.count)
        status = append(&self->taken, self->arrived.items[self->taken.count]);
    return status;
}

static int emit_lines(rn_job *job, rn_buffer *text)
{
    rn_packer *packer = rn_job_result(job, "summary", "result");
    rn_pack_open_list(packer, "lines");
    for (char *rest = text->bytes; rest && *rest;)
        rn_pack_text(packer, NULL, strsep(&rest, "\n"));
    rn_pack_close(packer);
    return rn_job_emit(job, 0, rn_pack_end(packer));
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const frames *taken = &((inspect *)state)->taken;
    rn_arena arena = {0};
    rn_buffer text = {0};
    rn_sets sets = {0};
    int status = RN_OK;
    for (size_t i = 0; !status && i < taken->count; i++)
        if (rn_frame_is(taken->items[i], "sets"))
            status = rn_sets_read(taken->items[i], &arena, &sets, error);
    for (size_t i = 0; !status && i < taken->count; i++) {
        if (!rn_frame_is(taken->items[i], "layout"))
            continue;
        rn_buffer_text(&text, text.size > 0 ? "\n" : "");
        status = rn_inspect_describe(taken->items[i], sets.names ? &sets : NULL, &text, error);
    }
    if (!status)
        status = text.failed ? RN_ERROR_MEMORY : emit_lines(job, &text);
    rn_buffer_free(&text);
    rn_arena_free(&arena);
    return status;
}

static void release(frames *list)
{
    for (size_t i = 0; i < list->count; i++)
        rn_frame_release(list->items[i]);
    free(list->items);
}

static void destroy(void *state)
{
    inspect *self = state;
    release(&self->arrived);
    release(&self->taken);
}

static const rn_port inputs[] = {
    {.name = "in", .types = "layout sets", .help = "From an inspecting loader, and the sets."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "summary", .types = "summary", .help = "A paragraph for each file."},
    {0},
};

const rn_node_type rn_inspect_node = {
    .name = "inspect",
    .help = "Says how files will be read, and how well their ids match the sets.",
    .state_size = sizeof(inspect),
    .inputs = inputs,
    .outputs = outputs,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .destroy = destroy,
};
