/* The tally node: the MDTC paper's figures from the lag node's tables. It makes those for which it
 * has the input. */
#include <stdlib.h>

#include "formats/text_options.h"
#include "nodes/tally/tally.h"
#include "study/shelf.h"

enum { LAGS, TRUTH, BINDING, SETS, PORTS };

typedef struct tally_node {
    const char *conditions;
    long least_series;
    rn_text_options text;
    rn_shelf received[PORTS], taken[PORTS];
} tally_node;

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    tally_node *self = state;
    (void)node, (void)error;
    return rn_shelf_put(&self->received[input->port], input->frame);
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    tally_node *self = state;
    (void)node, (void) final, (void)error;
    int status = RN_OK;
    for (size_t port = 0; status == RN_OK && port < PORTS; port++)
        status = rn_shelf_copy(&self->received[port], &self->taken[port]);
    return status;
}

/* A table that did not come has no name and no rows. */
typedef struct tables {
    rn_table pairs, pair_series, timescales, truth, binding;
} tables;

static int read_tables(const tally_node *self, rn_arena *arena, tables *t, rn_error *error)
{
    const struct {
        const rn_frame *frame;
        rn_table *table;
    } wanted[] = {
        {rn_shelf_get(&self->taken[LAGS], "lag", "pairs"), &t->pairs},
        {rn_shelf_get(&self->taken[LAGS], "table", "pair_series"), &t->pair_series},
        {rn_shelf_get(&self->taken[LAGS], "table", "timescales"), &t->timescales},
        {rn_shelf_get(&self->taken[TRUTH], "truth", NULL), &t->truth},
        {rn_shelf_get(&self->taken[BINDING], "truth", "edges"), &t->binding},
    };
    int status = RN_OK;
    for (size_t i = 0; status == RN_OK && i < RN_COUNT(wanted); i++)
        if (wanted[i].frame)
            status = rn_table_read(wanted[i].frame, arena, wanted[i].table, error);
    return status;
}

static int judge_pairs(const tally_node *self, rn_tally *tally, const tables *t, rn_error *error)
{
    const rn_frame *sets_frame = rn_shelf_get(&self->taken[SETS], "sets", NULL);
    const bool *real = rn_tally_mark(tally, &t->truth), *bound = rn_tally_mark(tally, &t->binding);
    rn_sets sets;
    rn_members members;
    int status = tally->arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK && t->truth.name)
        status = rn_job_emit(tally->job, 0,
                             rn_tally_scores(tally, real, rn_node_name(rn_job_node(tally->job))));
    if (status == RN_OK && sets_frame)
        status = rn_sets_read(sets_frame, &tally->arena, &sets, error);
    if (status == RN_OK && sets_frame)
        status = rn_sets_match(&sets, tally->genes.items, tally->genes.count, 2, &tally->arena,
                               &members, error);
    if (status == RN_OK && (sets_frame || t->binding.name))
        status = rn_job_emit(tally->job, 0,
                             rn_tally_enrichment(tally, real, t->binding.name ? bound : NULL,
                                                 sets_frame ? &members : NULL));
    return status;
}

static int judge_conditions(const tally_node *self, rn_tally *tally, const tables *t,
                            rn_error *error)
{
    rn_reading reading = rn_reading_of(&self->text, tally->job);
    rn_tally_conditions conditions = {0};
    int status =
        rn_tally_read_conditions(self->conditions, &reading, &tally->arena, &conditions, error);
    if (status == RN_OK)
        rn_tally_note_strangers(tally->job, &conditions, &t->timescales);
    if (status == RN_OK)
        status =
            rn_job_emit(tally->job, 0, rn_tally_cycles(tally->job, &conditions, &t->timescales));
    if (status == RN_OK)
        status = rn_job_emit(
            tally->job, 0,
            rn_tally_groups(tally, &conditions, &t->pair_series, (double)self->least_series));
    free(conditions.items);
    return status;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const tally_node *self = state;
    rn_tally tally = {.job = job};
    tables t = {0};
    int status = read_tables(self, &tally.arena, &t, error);
    if (status == RN_OK)
        status = rn_tally_read(&t.pairs, &tally);
    if (status == RN_OK)
        status = judge_pairs(self, &tally, &t, error);
    if (status == RN_OK && self->conditions)
        status = judge_conditions(self, &tally, &t, error);
    rn_tally_free(&tally);
    return status;
}

static void destroy(void *state)
{
    tally_node *self = state;
    for (size_t port = 0; port < PORTS; port++) {
        rn_shelf_free(&self->received[port]);
        rn_shelf_free(&self->taken[port]);
    }
}

static const rn_port inputs[] = {
    [LAGS] = {.name = "lags", .types = "lag table", .help = "The lag node's tables."},
    [TRUTH] = {.name = "truth", .types = "truth", .help = "Which of the pairs are real."},
    [BINDING] = {.name = "binding", .types = "truth", .help = "Which regulator binds which gene."},
    [SETS] = {.name = "sets", .types = "sets", .help = "Sets that two genes may share."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "results",
     .types = "table scores",
     .help = "Scores under the node's name, and the tables enrichment, cycles and groups."},
    {0},
};

static const rn_option options[] = {
    {.name = "conditions",
     .help = "A table with the columns series, group and period (the length of a cycle).",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(tally_node, conditions),
     .placeholder = "FILE"},
    {.name = "least-series",
     .help = "A pair counts for its groups if it acts in this many series.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(tally_node, least_series),
     .initial = "3",
     .min = 1,
     .max = 1e6},
    RN_TEXT_OPTIONS(offsetof(tally_node, text)),
    {0},
};

const rn_node_type rn_tally_node = {
    .name = "tally",
    .help =
        "Judges lagged pairs by the number of series in which they act, as the MDTC paper does.",
    .state_size = sizeof(tally_node),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .destroy = destroy,
};
