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
    const char *control, *out;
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

static bool add_gene(rn_names *genes, const char *name)
{
    return !name || rn_names_add(genes, name) != RN_NONE;
}

static int take_wish(const rn_frame *frame, rn_inspect_wishes *wishes, rn_arena *arena,
                     rn_error *error)
{
    if (rn_frame_is(frame, "sets"))
        return rn_sets_read(frame, arena, &wishes->sets, error);
    bool sound = add_gene(&wishes->genes, rn_frame_text(frame, "regulator")) &&
                 add_gene(&wishes->genes, rn_frame_text(frame, "target"));
    const rn_value *listed = rn_frame_is(frame, "regulators") ? rn_frame_get(frame, "genes") : NULL;
    for (size_t i = 0; sound && rn_value_at(listed, i); i++)
        sound = add_gene(&wishes->genes, rn_value_text(rn_value_at(listed, i)));
    return sound ? RN_OK : RN_ERROR_MEMORY;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const inspect *self = state;
    const frames *taken = &self->taken;
    rn_arena arena = {0};
    rn_buffer text = {0};
    rn_inspect_wishes wishes = {.control = self->control};
    int status = RN_OK;
    for (size_t i = 0; !status && i < taken->count; i++)
        status = take_wish(taken->items[i], &wishes, &arena, error);
    for (size_t i = 0; !status && i < taken->count; i++) {
        if (!rn_frame_is(taken->items[i], "layout"))
            continue;
        rn_buffer_text(&text, text.size > 0 ? "\n" : "");
        status = rn_inspect_describe(taken->items[i], &wishes, &text, error);
    }
    if (self->control && !wishes.met_control)
        rn_buffer_format(&text, "\n--control names \"%s\", but no series has that name\n",
                         self->control);
    rn_names_free(&wishes.genes);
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
    {.name = "in",
     .types = "layout sets pair regulators",
     .help = "From an inspecting loader, and what its ids should match."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "summary", .types = "summary", .help = "A paragraph for each file."},
    {0},
};

static const rn_option options[] = {
    {.name = "control",
     .help = "The series that the others are compared with.",
     .offset = offsetof(inspect, control),
     .placeholder = "CONDITION",
     .type = RN_OPTION_TEXT},
    {.name = "out",
     .help = "Nothing is written: this only lets an analysis's line be pasted.",
     .offset = offsetof(inspect, out),
     .placeholder = "DIR",
     .type = RN_OPTION_TEXT},
    {0},
};

const rn_node_type rn_inspect_node = {
    .name = "inspect",
    .help = "Says how files will be read, and how well their ids match the sets.",
    .state_size = sizeof(inspect),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .destroy = destroy,
};
