/* The gate for samples and pairs: what passes it is well formed, and passes once.
 *
 * With a journal, a frame is written, then passed on at once, and acknowledged after the next
 * sync. Syncing is the node's work, so one sync serves all that came during the one before. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "nodes/ledger/check.h"
#include "nodes/ledger/design.h"
#include "nodes/ledger/origins.h"

enum { SAMPLES, PAIRS, ACKS };
static const uint64_t journal_sender = UINT64_MAX;

typedef struct entry {
    uint64_t digest;
    bool stored, withdrawn;
    bool pinned;         /* it was also sent plainly, so no origin can withdraw it */
    rn_ledger_role role; /* of a sample */
    size_t id_start;     /* in its key */
} entry;

typedef struct ack {
    rn_frame *frame;
    uint64_t sender;
} ack;

typedef struct ledger {
    const char *state;
    int scale; /* 0, or one more than an rn_scale */
    rn_ledger_design design;

    rn_node *node;
    rn_journal *journal;
    rn_ledger_senders senders;
    uint64_t edge_genes, journal_genes; /* the digest of the last list in each */
    rn_names keys;
    entry *entries; /* by the number of the key */
    size_t entry_capacity;
    rn_ledger_origins origins;
    ack *acks;
    size_t ack_count, ack_capacity;
    size_t syncing; /* how many of the acks the running sync covers */
} ledger;

/* A sample or a known pair that has been checked. */
typedef struct arrival {
    const rn_input *input;
    const rn_frame *frame;
    uint64_t digest;
    const rn_ledger_genes *genes; /* NULL for a pair */
    rn_scale scale;
} arrival;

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

/* Files that every run reads stay out of the journal, so that correcting one takes effect. */
static bool is_for_journal(const ledger *self, const rn_input *input)
{
    return self->journal && !input->from_files;
}

static int store(ledger *self, const arrival *new, rn_error *error)
{
    int status = rn_journal_append(self->journal, new->frame, error);
    if (status == RN_OK && new->genes)
        self->journal_genes = new->genes->digest;
    if (status != RN_ERROR_SYSTEM)
        return status;
    /* The journal is as it was, so the run can go on. */
    error->code = RN_ERROR_INPUT;
    return rn_remedy(error, error->code, "the %s was not taken: make room, and send it again",
                     rn_frame_type(new->frame));
}

static int acknowledge_later(ledger *self, const rn_input *input)
{
    static const char *const keys[] = {"id", "series", "regulator", "target"};
    if (!RN_GROW(self->acks, self->ack_capacity, self->ack_count + 1))
        return RN_ERROR_MEMORY;
    rn_packer *packer = rn_pack_begin("ack");
    for (size_t i = 0; i < RN_COUNT(keys); i++)
        rn_pack_value(packer, keys[i], rn_frame_get(input->frame, keys[i]));
    self->acks[self->ack_count++] = (ack){rn_pack_end(packer), input->sender};
    rn_node_request_work(self->node);
    return RN_OK;
}

static int pass_on(ledger *self, const arrival *new)
{
    if (new->genes)
        self->edge_genes = new->genes->digest;
    return rn_emit(self->node, new->genes ? SAMPLES : PAIRS, rn_frame_retain(new->frame));
}

static int withdraw(ledger *self, size_t key)
{
    entry *old = &self->entries[key];
    old->withdrawn = true;
    rn_ledger_count_out(&self->design, old->role);
    const char *series = self->design.series.items[old->role.series];
    rn_packer *packer = rn_pack_begin("sample");
    rn_pack_text(packer, "series", series);
    rn_pack_text(packer, "id", self->keys.items[key] + old->id_start);
    rn_pack_flag(packer, "gone", true);
    return rn_emit(self->node, SAMPLES, rn_pack_end(packer));
}

/* What a moved sample was is withdrawn, unless something else has taken its place. A replay does
 * the same again. */
static int follow_origins(ledger *self, const arrival *new, size_t key)
{
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && rn_ledger_origin_at(new->frame, i); i++) {
        rn_ledger_content given = {key, new->digest};
        status =
            rn_ledger_origins_exchange(&self->origins, rn_ledger_origin_at(new->frame, i), &given);
        const entry *old = &self->entries[given.key];
        if (given.key != key && !old->withdrawn && !old->pinned && old->digest == given.digest)
            status = withdraw(self, given.key);
    }
    return status;
}

static bool is_sent_plainly(const arrival *new)
{
    return new->genes && !rn_ledger_origin_at(new->frame, 0) &&
           !rn_frame_flag(new->frame, "replace");
}

static int enter(ledger *self, const arrival *new, rn_error *error)
{
    const char *first = rn_frame_text(new->frame, new->genes ? "series" : "regulator");
    const char *second = rn_frame_text(new->frame, new->genes ? "id" : "target");
    char key[2 * RN_LEDGER_LONGEST_LABEL + 32];
    snprintf(key, sizeof key, "%s %zu %s%s", rn_frame_type(new->frame), strlen(first), first,
             second);
    size_t number = rn_names_find(&self->keys, key);
    number = number != RN_NONE && self->entries[number].withdrawn ? RN_NONE : number;
    bool repeat = number != RN_NONE && self->entries[number].digest == new->digest;
    if (number != RN_NONE && !repeat && !rn_frame_flag(new->frame, "replace"))
        return refuse_conflict(new->frame, error);

    const rn_ledger_role *old = number == RN_NONE ? NULL : &self->entries[number].role;
    rn_ledger_role role = {0};
    int status = RN_OK;
    if (new->genes)
        status = rn_ledger_cast(&self->design, new->frame, new->scale == RN_SCALE_CATEGORIES, old,
                                &role, error);
    bool was_pinned = repeat && self->entries[number].pinned;
    bool pinned = was_pinned || is_sent_plainly(new);
    bool for_journal = is_for_journal(self, new->input);
    bool was_stored = new->input->sender == journal_sender ||
                      (repeat && self->entries[number].stored && pinned == was_pinned &&
                       rn_ledger_origins_gave(&self->origins, new->frame,
                                              (rn_ledger_content){number, new->digest}));
    if (status == RN_OK && for_journal && !was_stored)
        status = store(self, new, error);
    if (status != RN_OK)
        return status;
    if (new->genes)
        rn_ledger_count_in(&self->design, old, role);
    number = RN_NAME_ITEM(&self->keys, key, self->entries, self->entry_capacity);
    if (number == RN_NONE)
        return RN_ERROR_MEMORY;
    self->entries[number] = (entry){.digest = new->digest,
                                    .stored = was_stored || for_journal,
                                    .pinned = pinned,
                                    .role = role,
                                    .id_start = strlen(key) - strlen(second)};
    status = repeat ? RN_OK : pass_on(self, new);
    if (status == RN_OK && new->genes)
        status = follow_origins(self, new, number);
    return status == RN_OK && for_journal ? acknowledge_later(self, new->input) : status;
}

static int take_sample(ledger *self, const rn_input *input, rn_error *error)
{
    arrival new = {.input = input,
                   .scale = self->scale ? (rn_scale)(self->scale - 1) : RN_SCALE_LOG};
    int status =
        rn_ledger_resolve_genes(&self->senders, input->sender, input->frame, &new.genes, error);
    if (status != RN_OK)
        return status;
    bool needs_list = new.genes->digest != self->edge_genes ||
                      (is_for_journal(self, input) && new.genes->digest != self->journal_genes);
    rn_frame *sample = rn_ledger_plain_frame(input->frame, needs_list ? new.genes->names : NULL);
    if (!sample)
        return RN_ERROR_MEMORY;
    new.frame = sample;
    status = rn_ledger_check_sample(sample, new.genes, &new.scale, &new.digest, error);
    if (status == RN_OK)
        status = enter(self, &new, error);
    rn_frame_release(sample);
    return status;
}

static int take_pair(ledger *self, const rn_input *input, rn_error *error)
{
    rn_frame *pair = rn_ledger_plain_frame(input->frame, NULL);
    if (!pair)
        return RN_ERROR_MEMORY;
    arrival new = {.input = input, .frame = pair};
    int status = rn_ledger_check_pair(pair, &new.digest, error);
    if (status == RN_OK)
        status = rn_frame_flag(pair, "known") ? enter(self, &new, error) : pass_on(self, &new);
    rn_frame_release(pair);
    return status;
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node;
    ledger *self = state;
    if (rn_frame_is(input->frame, "sample"))
        return take_sample(self, input, error);
    if (rn_frame_is(input->frame, "pair"))
        return take_pair(self, input, error);
    rn_ledger_forget_sender(&self->senders, input->sender);
    return RN_OK;
}

static int replay(void *state, const rn_frame *frame, rn_error *error)
{
    if (!rn_frame_is(frame, "sample") && !rn_frame_is(frame, "pair"))
        return rn_fail(error, RN_ERROR_INPUT, "it is neither a sample nor a pair");
    return receive(NULL, state, &(rn_input){.frame = frame, .sender = journal_sender}, error);
}

static int start(rn_node *node, void *state, rn_error *error)
{
    ledger *self = state;
    self->node = node;
    rn_replay to = {.take = replay, .context = self, .node = node};
    return self->state ? rn_journal_open(self->state, &to, &self->journal, error) : RN_OK;
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    ledger *self = state;
    self->syncing = self->ack_count;
    return RN_OK;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    (void)job;
    const ledger *self = state;
    return self->syncing > 0 ? rn_journal_sync(self->journal, error) : RN_OK;
}

static int collect(rn_node *node, void *state, int status, rn_error *error)
{
    (void)error;
    ledger *self = state;
    if (status != RN_OK || self->syncing == 0)
        return status;
    for (size_t i = 0; i < self->syncing; i++)
        if (rn_emit_for(node, ACKS, self->acks[i].frame, self->acks[i].sender) != RN_OK)
            status = RN_ERROR_MEMORY;
    self->ack_count -= self->syncing;
    memmove(self->acks, self->acks + self->syncing, self->ack_count * sizeof *self->acks);
    return status;
}

static void destroy(void *state)
{
    ledger *self = state;
    rn_journal_close(self->journal);
    rn_ledger_senders_free(&self->senders);
    rn_ledger_design_free(&self->design);
    rn_names_free(&self->keys);
    free(self->entries);
    rn_ledger_origins_free(&self->origins);
    for (size_t i = 0; i < self->ack_count; i++)
        rn_frame_release(self->acks[i].frame);
    free(self->acks);
}

static const rn_port inputs[] = {
    {.name = "in",
     .types = "sample pair leave",
     .naming_keys = "series regulator target",
     .help = "From any number of senders."},
    {0},
};

static const rn_port outputs[] = {
    [SAMPLES] = {.name = "samples", .types = "sample", .help = "Checked, and without repeats."},
    [PAIRS] = {.name = "pairs", .types = "pair", .help = "Known pairs once, asked ones each time."},
    [ACKS] = {.name = "acks", .types = "ack", .help = "For each sample or known pair on disk."},
    {0},
};

static const rn_option options[] = {
    {.name = "state",
     .help = "The folder of the journal, from which a restart resumes.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(ledger, state),
     .placeholder = "DIR",
     .unrecorded = true},
    {.name = "scale",
     .help = "What the values are, where a sample does not say.",
     .type = RN_OPTION_CHOICE,
     .offset = offsetof(ledger, scale),
     .initial = "auto",
     .choices = "auto log linear counts categories",
     .unrecorded = true},
    {.name = "time-unit",
     .help = "The unit of times that are bare numbers.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(ledger, design.time_unit),
     .placeholder = "UNIT",
     .unrecorded = true},
    {0},
};

const rn_node_type rn_ledger_node = {
    .name = "ledger",
    .help = "Checks samples and pairs, drops repeats, and keeps the journal.",
    .state_size = sizeof(ledger),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .start = start,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .collect = collect,
    .destroy = destroy,
    .urgent = true,
};
