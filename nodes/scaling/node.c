/* Keeps the raw samples, and gives the models whole series on a log scale. */
#include "nodes/scaling/online.h"
#include "nodes/scaling/plan.h"

enum { SERIES, ONLINE, RESULTS };

typedef struct scaling {
    rn_scaling_options options;
    rn_store store;
    rn_online online;
    rn_plan plan;
    size_t planned_arrival, emitted_arrival;
    const char *emitted_unit;
} scaling;

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    scaling *self = state;
    const rn_raw_sample *sample = NULL;
    int status = rn_scaling_store(&self->store, &self->options, input->frame, &sample, error);
    if (status != RN_OK || !rn_node_is_live(node))
        return status;
    rn_node_request_work(node);
    return rn_emit(node, ONLINE,
                   rn_scaling_online(&self->online, &self->store, &self->options, sample));
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    scaling *self = state;
    const rn_store *store = &self->store;
    self->planned_arrival = store->arrivals;
    self->plan = (rn_plan){
        .options = &self->options,
        .sample_count = store->keys.count,
        .list_count = store->lists.count,
        .emitted_arrival = self->emitted_arrival,
        .emitted_unit = self->emitted_unit,
    };
    self->plan.raw =
        RN_COPY(&self->plan.arena, const rn_raw_sample *, store->samples, store->keys.count);
    return self->plan.raw ? RN_OK : RN_ERROR_MEMORY;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    rn_plan *plan = &((scaling *)state)->plan;
    plan->job = job;
    if (plan->sample_count == 0)
        return RN_OK;
    int status = rn_scaling_arrange(plan, error);
    if (status == RN_OK)
        status = rn_scaling_judge(plan, error);
    if (status == RN_OK)
        status = rn_scaling_join_genes(plan);
    if (status == RN_OK)
        status = rn_scaling_measure(plan, error);
    if (status == RN_OK)
        status = rn_scaling_emit_series(plan, SERIES, error);
    return status == RN_OK ? rn_scaling_report(plan, RESULTS) : status;
}

static int collect(rn_node *node, void *state, int status, rn_error *error)
{
    (void)node, (void)error;
    scaling *self = state;
    const rn_plan *plan = &self->plan;
    if (status == RN_OK) {
        self->emitted_arrival = self->planned_arrival;
        self->emitted_unit = plan->unit;
        for (size_t i = 0; i < plan->sample_count; i++)
            if (plan->samples[i].raw->arrival == self->online.first_arrival)
                self->online.first_depth = plan->samples[i].depth;
    }
    rn_arena_free(&self->plan.arena);
    rn_scaling_free_replaced(&self->store);
    return RN_OK;
}

static void destroy(void *state)
{
    scaling *self = state;
    rn_arena_free(&self->plan.arena);
    rn_scaling_free_store(&self->store);
}

static const rn_port inputs[] = {
    {.name = "in", .types = "sample", .help = "Raw samples, from a ledger."},
    {0},
};

static const rn_port outputs[] = {
    [SERIES] = {.name = "series", .types = "series", .help = "Each series whole, on a log scale."},
    [ONLINE] = {.name = "online",
                .types = "sample",
                .help = "In a live run, each sample at once, provisionally scaled."},
    [RESULTS] = {.name = "results",
                 .types = "table facts",
                 .help = "The tables design and dropped_genes, and the unit of time."},
    {0},
};

static const rn_option options[] = {
    {.name = "control",
     .help = "The series that the others are compared with, time by time.",
     .offset = offsetof(scaling, options.control),
     .placeholder = "CONDITION",
     .type = RN_OPTION_TEXT},
    {.name = "scale",
     .help = "What the values are, where a sample does not say.",
     .offset = offsetof(scaling, options.scale),
     .initial = "auto",
     .choices = "auto log linear counts categories",
     .type = RN_OPTION_CHOICE},
    {.name = "levels",
     .help = "Whether values are absolute levels, or ratios that have a zero of their own.",
     .offset = offsetof(scaling, options.levels),
     .initial = "auto",
     .choices = "auto absolute ratios",
     .type = RN_OPTION_CHOICE},
    {.name = "time-unit",
     .help = "The unit of times that are bare numbers.",
     .offset = offsetof(scaling, options.time_unit),
     .placeholder = "UNIT",
     .type = RN_OPTION_TEXT},
    {.name = "list-dropped",
     .help = "List the genes that were left out, in dropped_genes.tsv.",
     .offset = offsetof(scaling, options.list_dropped),
     .type = RN_OPTION_FLAG},
    {0},
};

const rn_node_type rn_scaling_node = {
    .name = "scaling",
    .help = "Keeps the raw samples, and gives whole series on a log scale.",
    .state_size = sizeof(scaling),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .collect = collect,
    .destroy = destroy,
};
