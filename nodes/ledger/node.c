/* The gate for samples and pairs: what passes it is well formed, and passes once. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "nodes/ledger/check.h"

enum { SAMPLES, PAIRS, ACKS };

typedef struct ledger {
    rn_ledger_senders senders;
    uint64_t edge_genes; /* the digest of the last list passed on */
    rn_names keys;
    uint64_t *digests; /* of each key's content */
    size_t digest_capacity;
} ledger;

static int refuse_conflict(const rn_frame *frame, rn_error *error)
{
    if (rn_frame_is(frame, "pair"))
        rn_fail(error, RN_ERROR_INPUT, "the pair %s -> %s is already known with another sign",
                rn_frame_text(frame, "regulator"), rn_frame_text(frame, "target"));
    else
        rn_fail(error, RN_ERROR_INPUT, "series %s already has a sample %s, with other content",
                rn_frame_text(frame, "series"), rn_frame_text(frame, "id"));
    return rn_remedy(error, RN_ERROR_INPUT, "send it with `replace` true to take its place");
}

/* Passes on a sample or a known pair, unless it is a repeat. */
static int enter(rn_node *node, ledger *self, const rn_frame *frame, uint64_t digest, bool *fresh,
                 rn_error *error)
{
    bool pair = rn_frame_is(frame, "pair");
    const char *first = rn_frame_text(frame, pair ? "regulator" : "series");
    const char *second = rn_frame_text(frame, pair ? "target" : "id");
    char key[2048];
    snprintf(key, sizeof key, "%d %zu %s%s", pair, strlen(first), first, second);
    size_t number = rn_names_find(&self->keys, key);
    *fresh = number == RN_NONE || self->digests[number] != digest;
    if (!*fresh)
        return RN_OK;
    if (number != RN_NONE && !rn_frame_flag(frame, "replace"))
        return refuse_conflict(frame, error);
    number = rn_names_add(&self->keys, key);
    if (number == RN_NONE || !RN_GROW(self->digests, self->digest_capacity, number + 1))
        return RN_ERROR_MEMORY;
    self->digests[number] = digest;
    return rn_emit(node, pair ? PAIRS : SAMPLES, rn_frame_retain(frame));
}

static int take_sample(rn_node *node, ledger *self, const rn_input *input, rn_error *error)
{
    const rn_ledger_genes *genes;
    int status =
        rn_ledger_resolve_genes(&self->senders, input->sender, input->frame, &genes, error);
    if (status != RN_OK)
        return status;
    bool new_list = genes->digest != self->edge_genes;
    rn_frame *sample = rn_ledger_plain_frame(input->frame, new_list ? genes->names : NULL);
    if (!sample)
        return RN_ERROR_MEMORY;
    uint64_t digest;
    bool fresh = false;
    status = rn_ledger_check_sample(sample, genes, &digest, error);
    if (status == RN_OK)
        status = enter(node, self, sample, digest, &fresh, error);
    if (status == RN_OK && fresh)
        self->edge_genes = genes->digest;
    rn_frame_release(sample);
    return status;
}

static int take_pair(rn_node *node, ledger *self, const rn_input *input, rn_error *error)
{
    rn_frame *pair = rn_ledger_plain_frame(input->frame, NULL);
    if (!pair)
        return RN_ERROR_MEMORY;
    uint64_t digest;
    bool fresh;
    int status = rn_ledger_check_pair(pair, &digest, error);
    if (status == RN_OK)
        status = rn_frame_flag(pair, "known") ? enter(node, self, pair, digest, &fresh, error)
                                              : rn_emit(node, PAIRS, rn_frame_retain(pair));
    rn_frame_release(pair);
    return status;
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    return rn_frame_is(input->frame, "sample") ? take_sample(node, state, input, error)
                                               : take_pair(node, state, input, error);
}

static void destroy(void *state)
{
    ledger *self = state;
    rn_ledger_senders_free(&self->senders);
    rn_names_free(&self->keys);
    free(self->digests);
}

static const rn_port inputs[] = {
    {.name = "in", .types = "sample pair", .help = "From any number of senders."},
    {0},
};

static const rn_port outputs[] = {
    [SAMPLES] = {.name = "samples", .types = "sample", .help = "Checked, and without repeats."},
    [PAIRS] = {.name = "pairs",
               .types = "pair",
               .help = "Known pairs once, asked pairs each time."},
    [ACKS] = {.name = "acks", .types = "ack", .help = "For each sample or known pair on disk."},
    {0},
};

const rn_node_type rn_ledger_node = {
    .name = "ledger",
    .help = "Checks samples and pairs, drops repeats, and keeps the journal.",
    .state_size = sizeof(ledger),
    .inputs = inputs,
    .outputs = outputs,
    .receive = receive,
    .destroy = destroy,
};
