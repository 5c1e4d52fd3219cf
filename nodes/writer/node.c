#include <string.h>

#include "nodes/writer/folder.h"
#include "nodes/writer/save.h"
#include "study/table.h"

typedef struct writer {
    rn_shelves shelves;
    const char *out;
    rn_frame *run;
} writer;

static int start(rn_node *node, void *state, rn_error *error)
{
    (void)node;
    const writer *self = state;
    return rn_writer_check_folder(self->out, error);
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node;
    writer *self = state;
    const rn_frame *frame = input->frame;
    if (rn_frame_flag(frame, "provisional"))
        return RN_OK;
    if (rn_frame_is(frame, "facts"))
        return rn_shelf_put(&self->shelves.received, frame);
    bool file = rn_frame_is(frame, "file");
    if (!file && !rn_frame_has_table(frame))
        return RN_OK;
    const char *name = rn_frame_text(frame, "key");
    if (!rn_writer_is_plain_name(name) || !strcmp(name, RN_WRITER_RECORD))
        return rn_remedy(
            error,
            rn_fail(error, RN_ERROR_INPUT, "a result cannot be saved as '%s'", name ? name : ""),
            "its key must be a file's name, without a slash or a leading dot");
    if (file && rn_value_kind(rn_frame_get(frame, "bytes")) != RN_BYTES)
        return rn_fail(error, RN_ERROR_INPUT, "the file frame '%s' has no bytes", name);
    return rn_shelf_put(&self->shelves.received, frame);
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    writer *self = state;
    rn_frame_release(self->run);
    self->run = rn_node_run_record(node);
    return self->run ? rn_shelves_prepare(node, &self->shelves, final, error) : RN_ERROR_MEMORY;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const writer *self = state;
    if (self->shelves.taken.count == 0)
        return RN_OK;
    return rn_writer_save(job, self->out, &self->shelves.taken, self->run, error);
}

static void destroy(void *state)
{
    writer *self = state;
    rn_shelves_destroy(&self->shelves);
    rn_frame_release(self->run);
}

const rn_node_type rn_writer_node = {
    .name = "writer",
    .help = "Saves tables, files and run.json in a folder, all together or not at all.",
    .state_size = sizeof(writer),
    .inputs = (const rn_port[]){{.name = "results",
                                 .types = RN_TABLE_TYPES " file facts",
                                 .help = "Final results; the newest of each name is saved."},
                                {0}},
    .outputs = (const rn_port[]){{.name = "summary",
                                  .types = "summary",
                                  .help = "Where the files are, once they are there."},
                                 {0}},
    .options = (const rn_option[]){{.name = "out",
                                    .help = "The folder for the results.",
                                    .type = RN_OPTION_TEXT,
                                    .offset = offsetof(writer, out),
                                    .initial = "runnel-results",
                                    .placeholder = "DIR",
                                    .unrecorded = true},
                                   {0}},
    .start = start,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .destroy = destroy,
};
