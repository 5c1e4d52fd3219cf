#include "nodes/sets/go.h"

#include "nodes/sets/selection.h"

/* Few species have enough experiments for this many processes. */
enum { ENOUGH_PROCESSES = 20 };
enum { GAF, OBO, FILES };

typedef struct go_files {
    const rn_go_options *options;
    const rn_reading *reading;
    rn_annotations annotations;
    rn_ontology ontology;
    int statuses[FILES];
    rn_error errors[FILES];
} go_files;

static int read_file(void *context, size_t file)
{
    go_files *go = context;
    rn_error *error = &go->errors[file];
    go->statuses[file] = file == GAF
                             ? rn_gaf_read(go->options->gaf, go->reading, &go->annotations, error)
                             : rn_obo_read(go->options->obo, go->reading, &go->ontology, error);
    return go->statuses[file];
}

static int select_processes(const go_files *go, rn_selection_rule *rule, rn_collection *collection,
                            rn_selection *selection)
{
    int status = rn_sets_select(go->reading->job, &go->ontology, &go->annotations, *rule,
                                collection, selection);
    if (status || go->options->evidence != RN_EVIDENCE_AUTO ||
        collection->sets.count >= ENOUGH_PROCESSES)
        return status;
    size_t experimental = 0;
    for (size_t i = 0; i < go->annotations.count; i++)
        experimental += go->annotations.items[i].experimental;
    if (collection->sets.count > 0 && 2 * experimental > go->annotations.count)
        return RN_OK;
    rn_collection_free(collection);
    rule->experimental = false;
    return rn_sets_select(go->reading->job, &go->ontology, &go->annotations, *rule, collection,
                          selection);
}

static int refuse(const go_files *go, const rn_selection *selection, rn_error *error)
{
    if (2 * selection->unknown > go->annotations.count) {
        rn_fail_at(error, go->options->obo, 0,
                   "the ontology lacks the terms of %zu of the %zu process annotations in %s",
                   selection->unknown, go->annotations.count, go->options->gaf);
        return rn_remedy(error, RN_ERROR_INPUT, "give the whole ontology, such as go-basic.obo");
    }
    rn_fail_at(error, go->options->gaf, 0,
               "a GO process needs more than %ld genes, and the largest has %zu",
               go->options->threshold, selection->largest);
    return rn_remedy(error, RN_ERROR_INPUT, "lower --go-threshold%s",
                     go->options->evidence == RN_EVIDENCE_EXPERIMENTAL ? ", or give --evidence all"
                                                                       : "");
}

static void note(const go_files *go, rn_selection_rule rule, const rn_collection *collection,
                 const rn_selection *selection)
{
    rn_job *job = go->reading->job;
    const char *gaf = go->options->gaf;
    if (go->annotations.negated + go->annotations.no_data > 0)
        rn_job_note(job, "%s: dropped %zu process annotations marked NOT and %zu with evidence ND",
                    gaf, go->annotations.negated, go->annotations.no_data);
    if (selection->redirected > 0)
        rn_job_note(job, "%s: %zu annotations were moved from an alt_id or a replaced term", gaf,
                    selection->redirected);
    if (selection->obsolete + selection->unknown > 0)
        rn_job_note(job,
                    "%s: dropped %zu annotations to obsolete terms and %zu to ids that the "
                    "ontology lacks",
                    gaf, selection->obsolete, selection->unknown);
    const char *evidence = rule.experimental ? "experimental evidence"
                           : go->options->evidence == RN_EVIDENCE_ALL
                               ? "all evidence"
                               : "all evidence, as too little is experimental";
    rn_job_note(job,
                "selected %zu GO processes over %zu genes, each with more than %zu, on %s; %zu "
                "others overlapped a larger one",
                collection->sets.count, selection->gene_count, rule.threshold, evidence,
                selection->overlapping);
}

/* All genes go along, as a symbol in no process still outranks another gene's synonym. */
static void hand_over_genes(rn_annotations *annotations, rn_collection *collection)
{
    collection->genes = annotations->genes;
    collection->aliases = annotations->aliases;
    collection->alias_texts = annotations->arena;
    annotations->genes = (rn_names){0};
    annotations->aliases = NULL;
    annotations->arena = (rn_arena){0};
}

int rn_sets_from_go(const rn_go_options *options, const rn_reading *reading,
                    rn_collection *collection, rn_error *error)
{
    go_files go = {.options = options, .reading = reading};
    int status = rn_job_parallel(reading->job, FILES, read_file, &go);
    if (status && error)
        *error = go.errors[go.statuses[GAF] ? GAF : OBO];
    rn_selection_rule rule = {.threshold = (size_t)options->threshold,
                              .overlap = options->overlap,
                              .experimental = options->evidence != RN_EVIDENCE_ALL};
    rn_selection selection;
    if (!status)
        status = select_processes(&go, &rule, collection, &selection);
    if (!status && collection->sets.count == 0)
        status = refuse(&go, &selection, error);
    if (!status) {
        note(&go, rule, collection, &selection);
        hand_over_genes(&go.annotations, collection);
    }
    rn_annotations_free(&go.annotations);
    rn_ontology_free(&go.ontology);
    return status;
}
