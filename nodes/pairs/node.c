/* Reads pairs of regulator and target, or a list of regulators. */
#include <math.h>
#include <stdlib.h>

#include "formats/edges.h"
#include "formats/text_options.h"

enum { PAIRS, REGULATORS };

typedef struct pair_source {
    rn_texts files;
    bool known, regulators, keep_zeros, priors;
    rn_text_options text;
} pair_source;

static int emit_regulators(rn_job *job, const pair_source *self, rn_error *error)
{
    rn_reading reading = rn_reading_of(&self->text, job);
    rn_names names = {0};
    int status = RN_OK;
    for (size_t i = 0; !status && i < self->files.count; i++)
        status = rn_regulators_read(self->files.items[i], &reading, &names, error);
    if (!status && names.count > 0) {
        qsort(names.items, names.count, sizeof *names.items, rn_compare_texts);
        rn_packer *packer = rn_job_result(job, "regulators", "regulators");
        rn_pack_texts(packer, "genes", names.items, names.count);
        status = rn_job_emit(job, REGULATORS, rn_pack_end(packer));
    }
    rn_names_free(&names);
    return status;
}

static rn_frame *pair_frame(const pair_source *self, const rn_edges *edges, size_t i)
{
    rn_packer *packer = rn_pack_begin("pair");
    rn_pack_text(packer, "regulator", edges->names.items[edges->regulators[i]]);
    rn_pack_text(packer, "target", edges->names.items[edges->targets[i]]);
    if (rn_edge_sign(edges, i) != 0)
        rn_pack_integer(packer, "sign", rn_edge_sign(edges, i));
    if (edges->flags[i] & RN_EDGE_PROBABILITY && !isnan(edges->scores[i]))
        rn_pack_number(packer, "probability", edges->scores[i]);
    if (self->known)
        rn_pack_flag(packer, "known", true);
    return rn_pack_end(packer);
}

static int emit_pairs(rn_job *job, const pair_source *self, rn_error *error)
{
    rn_reading reading = rn_reading_of(&self->text, job);
    rn_edges edges = {0};
    int status = RN_OK;
    for (size_t i = 0; !status && i < self->files.count; i++)
        status = rn_edges_read(self->files.items[i], &reading, &edges, error);
    size_t skipped = 0;
    rn_arena arena = {0};
    const uint32_t *order = status ? NULL : rn_edges_order(&edges, &arena);
    status = status || order ? status : RN_ERROR_MEMORY;
    for (size_t i = 0; !status && i < edges.count; i++) {
        uint8_t flags = edges.flags[order[i]];
        if (flags & RN_EDGE_PRESENT ||
            (!self->known && (self->keep_zeros || (self->priors && flags & RN_EDGE_PROBABILITY))))
            status = rn_job_emit(job, PAIRS, pair_frame(self, &edges, order[i]));
        else
            skipped++;
    }
    if (!status && skipped > 0 && skipped == edges.count)
        status = rn_fail_at(error, self->files.items[0], 0,
                            "all %zu pairs are marked 0, which means no edge", skipped);
    else if (!status && skipped > 0)
        rn_job_note(job, "%s: %zu pairs marked 0 are no edges", self->files.items[0], skipped);
    rn_arena_free(&arena);
    rn_edges_free(&edges);
    return status;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const pair_source *self = state;
    return (self->regulators ? emit_regulators : emit_pairs)(job, self, error);
}

static const rn_port outputs[] = {
    [PAIRS] = {.name = "pairs", .types = "pair", .help = "Each pair once, by name."},
    [REGULATORS] = {.name = "regulators", .types = "regulators", .help = "The list, in one frame."},
    {0},
};

static const rn_option options[] = {
    {.name = "files",
     .help = "Pairs of regulator and target: a table, SIF, or a matrix.",
     .offset = offsetof(pair_source, files),
     .placeholder = "PAIRS",
     .type = RN_OPTION_LIST},
    {.name = "known",
     .help = "The pairs are true, and are to be learned from.",
     .offset = offsetof(pair_source, known),
     .type = RN_OPTION_FLAG},
    {.name = "regulators",
     .help = "The files list regulators, not pairs.",
     .offset = offsetof(pair_source, regulators),
     .type = RN_OPTION_FLAG},
    {.name = "keep-zeros",
     .help = "Pass on the rows marked 0 too, unless the pairs are known.",
     .offset = offsetof(pair_source, keep_zeros),
     .type = RN_OPTION_FLAG},
    {.name = "priors",
     .help = "The pairs are prior beliefs, so a probability of 0 is passed on.",
     .offset = offsetof(pair_source, priors),
     .type = RN_OPTION_FLAG},
    RN_TEXT_OPTIONS(offsetof(pair_source, text)),
    {0},
};

const rn_node_type rn_pairs_node = {
    .name = "pairs",
    .help = "Reads pairs of regulator and target, or a list of regulators.",
    .state_size = sizeof(pair_source),
    .outputs = outputs,
    .options = options,
    .work = work,
};
