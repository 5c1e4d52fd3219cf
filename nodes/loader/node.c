/* Reads expression files, named in advance or as they arrive, and sends their samples. */
#include <string.h>

#include "nodes/loader/loader.h"

enum { PATHS, NAMED };

typedef struct loader {
    rn_loader_options options;
    rn_names arrived; /* since the last work */
    bool sheet_changed, files_left;
    rn_frame *named_files;
    bool batch_done;
    rn_loader_stock stock;
    rn_loader_watch watch;
} loader;

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    loader *self = state;
    if (input->port == NAMED) {
        const char *key = rn_frame_text(input->frame, "key");
        if (!self->named_files && key && strcmp(key, "inputs") == 0)
            self->named_files = rn_frame_retain(input->frame);
        rn_node_request_work(node);
        return RN_OK;
    }
    const char *path = rn_frame_text(input->frame, "path");
    if (!path || !path[0])
        return rn_fail(error, RN_ERROR_INPUT, "a path frame needs a path");
    if (rn_frame_flag(input->frame, "sheet"))
        self->sheet_changed = true;
    else if (rn_frame_flag(input->frame, "gone"))
        self->files_left = true;
    else if (rn_names_add(&self->arrived, path) == RN_NONE)
        return RN_ERROR_MEMORY;
    rn_node_request_work(node);
    return RN_OK;
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    loader *self = state;
    self->stock.options = &self->options;
    int status = RN_OK;
    for (size_t i = 0; !status && i < self->arrived.count; i++)
        if (!rn_loader_passes_over(&self->options, self->arrived.items[i]))
            status = rn_loader_add_file(&self->stock, self->arrived.items[i], RN_FOR_SERIES, true);
    rn_names_free(&self->arrived);
    self->watch.sheet_is_current = self->watch.sheet_is_current && !self->sheet_changed;
    self->watch.files_left |= self->files_left;
    self->sheet_changed = self->files_left = false;
    self->watch.named_files = self->named_files;
    return status;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    loader *self = state;
    const rn_loader_options *given = &self->options;
    int status = RN_OK;
    if (!self->batch_done &&
        given->files.count + given->statics.count + given->knockouts.count > 0) {
        rn_loader_stock named = {.options = given};
        status = rn_loader_run_batch(job, &named, error);
        rn_loader_stock_free(&named);
        self->batch_done = !status;
    }
    return status ? status : rn_loader_run_watch(job, &self->stock, &self->watch, error);
}

static void destroy(void *state)
{
    loader *self = state;
    rn_names_free(&self->arrived);
    rn_frame_release(self->named_files);
    rn_loader_stock_free(&self->stock);
    rn_loader_watch_free(&self->watch);
}

static const rn_port inputs[] = {
    [PATHS] = {.name = "paths",
               .types = "path",
               .help = "Files that are whole, from a watched folder."},
    [NAMED] = {.name = "named",
               .types = "table",
               .help = "Another loader's table of inputs, which this one's continues."},
    {0},
};

static const rn_port outputs[] = {
    [RN_LOADER_SAMPLES] = {.name = "samples", .types = "sample", .help = "With raw values."},
    [RN_LOADER_RESULTS] = {.name = "results",
                           .types = "table facts",
                           .help = "How each file was read."},
    [RN_LOADER_ERRORS] = {.name = "errors",
                          .types = "error",
                          .help = "For watched files that are refused."},
    [RN_LOADER_MENDED] = {.name = "mended",
                          .types = "mended",
                          .help = "For a refused file that has since been taken or removed."},
    [RN_LOADER_LAYOUTS] = {.name = "layouts",
                           .types = "layout",
                           .help = "One for each file, when inspecting."},
    {0},
};

static const rn_option options[] = {
    {.name = "files",
     .help = "Expression tables, or folders of them; - is standard input.",
     .offset = offsetof(loader, options.files),
     .placeholder = "FILE...",
     .type = RN_OPTION_LIST},
    {.name = "static",
     .help = "Tables of steady states.",
     .offset = offsetof(loader, options.statics),
     .placeholder = "FILE...",
     .type = RN_OPTION_LIST},
    {.name = "knockouts",
     .help = "Steady states with a gene deleted: row i lacks gene i, unless rows are named.",
     .offset = offsetof(loader, options.knockouts),
     .placeholder = "FILE...",
     .type = RN_OPTION_LIST},
    {.name = "samples",
     .help = "A sheet with each sample's time, condition and replicate.",
     .offset = offsetof(loader, options.samples),
     .placeholder = "SHEET",
     .type = RN_OPTION_TEXT},
    {.name = "time-column",
     .help = "The sheet's column of times, if its name does not tell.",
     .offset = offsetof(loader, options.hints.time_column),
     .placeholder = "NAME",
     .type = RN_OPTION_TEXT},
    {.name = "condition-column",
     .help = "The sheet's column that names the series.",
     .offset = offsetof(loader, options.hints.condition_column),
     .placeholder = "NAME",
     .type = RN_OPTION_TEXT},
    {.name = "times",
     .help = "The columns' times, as 0,30min,2h; or \"order\" for 0, 1, 2, ...",
     .offset = offsetof(loader, options.hints.times),
     .placeholder = "LIST",
     .type = RN_OPTION_TEXT},
    {.name = "time-unit",
     .help = "The unit of times that are bare numbers.",
     .offset = offsetof(loader, options.hints.time_unit),
     .placeholder = "UNIT",
     .type = RN_OPTION_TEXT},
    {.name = "paired",
     .help = "A replicate's label stands for one subject throughout.",
     .offset = offsetof(loader, options.hints.paired),
     .type = RN_OPTION_FLAG},
    {.name = "id-column",
     .help = "The column of gene ids, if not the first.",
     .offset = offsetof(loader, options.hints.id_column),
     .placeholder = "NAME",
     .type = RN_OPTION_TEXT},
    {.name = "map",
     .help = "A table that takes probes or transcripts to genes.",
     .offset = offsetof(loader, options.map),
     .placeholder = "FILE",
     .type = RN_OPTION_TEXT},
    {.name = "map-column",
     .help = "The map's column of genes, if it has several.",
     .offset = offsetof(loader, options.hints.map_column),
     .placeholder = "NAME",
     .type = RN_OPTION_TEXT},
    {.name = "scale",
     .help = "What the values are.",
     .offset = offsetof(loader, options.scale),
     .initial = "auto",
     .choices = "auto log linear counts categories",
     .type = RN_OPTION_CHOICE},
    {.name = "levels",
     .help = "When inspecting, whether values are absolute levels or ratios.",
     .offset = offsetof(loader, options.levels),
     .initial = "auto",
     .choices = "auto absolute ratios",
     .type = RN_OPTION_CHOICE},
    RN_TEXT_OPTIONS(offsetof(loader, options.hints.text)),
    {.name = "partial",
     .help = "The files may hold just one time: others come from elsewhere.",
     .offset = offsetof(loader, options.partial),
     .type = RN_OPTION_FLAG},
    {.name = "inspect",
     .help = "Send each file's layout in place of its samples.",
     .offset = offsetof(loader, options.inspect),
     .type = RN_OPTION_FLAG},
    {0},
};

const rn_node_type rn_loader_node = {
    .name = "loader",
    .help = "Reads expression files in any known format, and sends their samples.",
    .state_size = sizeof(loader),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .urgent = true,
    .destroy = destroy,
};
