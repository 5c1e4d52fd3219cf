/* Reads gene sets: a GMT, a regulator network, or the Gene Ontology. */
#include "formats/text_options.h"
#include "nodes/sets/go.h"

typedef struct set_source {
    rn_texts files;
    rn_go_options go;
    rn_text_options text;
} set_source;

static int start(rn_node *node, void *state, rn_error *error)
{
    (void)node;
    const set_source *self = state;
    if (!self->go.gaf != !self->go.obo)
        return rn_fail(error, RN_ERROR_USAGE, "--gaf and --obo are needed together");
    if ((self->files.count > 0) == (self->go.gaf != NULL))
        return rn_fail(error, RN_ERROR_USAGE, "give either --sets, or --gaf with --obo");
    return RN_OK;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const set_source *self = state;
    rn_reading reading = rn_reading_of(&self->text, job);
    rn_collection collection = {0};
    int status = self->go.gaf ? rn_sets_from_go(&self->go, &reading, &collection, error) : RN_OK;
    for (size_t i = 0; !status && i < self->files.count; i++)
        status = rn_collection_read(self->files.items[i], &reading, &collection, error);
    rn_sets sets;
    if (!status)
        status = rn_collection_view(&collection, &sets);
    if (!status) {
        rn_packer *packer = rn_job_result(job, "sets", "sets");
        rn_sets_pack(packer, &sets);
        status = rn_job_emit(job, 0, rn_pack_end(packer));
    }
    rn_collection_free(&collection);
    return status;
}

static const rn_port outputs[] = {
    {.name = "sets", .types = "sets", .help = "All the sets, in one frame."},
    {0},
};

static const rn_option options[] = {
    {.name = "files",
     .help = "Gene sets: a GMT, or a network whose regulators are the sets. May be repeated.",
     .offset = offsetof(set_source, files),
     .placeholder = "FILE",
     .type = RN_OPTION_LIST},
    {.name = "gaf",
     .help = "GO annotations, from which processes are selected.",
     .offset = offsetof(set_source, go.gaf),
     .placeholder = "FILE",
     .type = RN_OPTION_TEXT},
    {.name = "obo",
     .help = "The ontology that goes with the annotations.",
     .offset = offsetof(set_source, go.obo),
     .placeholder = "FILE",
     .type = RN_OPTION_TEXT},
    {.name = "evidence",
     .help = "The GO annotations to use; auto is experimental, unless those are too few.",
     .offset = offsetof(set_source, go.evidence),
     .initial = "auto",
     .choices = "auto experimental all",
     .type = RN_OPTION_CHOICE},
    {.name = "go-threshold",
     .help = "A GO process needs more genes than this.",
     .offset = offsetof(set_source, go.threshold),
     .initial = "25",
     .max = 1e6,
     .type = RN_OPTION_INTEGER},
    {.name = "go-overlap",
     .help = "A GO process that shares more than this with a larger one is dropped.",
     .offset = offsetof(set_source, go.overlap),
     .initial = "0.5",
     .max = 1,
     .type = RN_OPTION_NUMBER},
    RN_TEXT_OPTIONS(offsetof(set_source, text)),
    {0},
};

const rn_node_type rn_sets_node = {
    .name = "sets",
    .help = "Reads gene sets: a GMT, a regulator network, or the Gene Ontology.",
    .state_size = sizeof(set_source),
    .outputs = outputs,
    .options = options,
    .start = start,
    .work = work,
};
