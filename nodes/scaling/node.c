/* Keeps the raw samples, and gives the models whole series on a log scale. */
#include <stdlib.h>

#include "nodes/scaling/online.h"
#include "nodes/scaling/plan.h"

enum { SERIES, ONLINE, RESULTS, DROPPED };

/* Samples pass from the intake to the plan, which only work touches while it runs. */
typedef struct scaling {
    rn_scaling_options options;
    rn_intake intake;
    rn_online online;
    rn_plan plan;
} scaling;

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    scaling *self = state;
    int status = rn_scaling_take_sample(&self->intake, &self->options, input->frame, error);
    if (status != RN_OK || !rn_node_is_live(node))
        return status;
    rn_node_request_work(node);
    if (self->intake.last_arrived->gone)
        return RN_OK;
    return rn_emit(node, ONLINE,
                   rn_scaling_online(&self->online, &self->options, self->intake.last_arrived));
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    (void)node, (void) final, (void)error;
    scaling *self = state;
    rn_intake *intake = &self->intake;
    rn_plan *plan = &self->plan;
    plan->options = &self->options;
    plan->arrived = intake->first_arrived;
    intake->first_arrived = NULL;
    plan->key_count = intake->keys.count;
    plan->name_count = intake->series.count;
    plan->family_count = intake->lists.families.count;
    plan->number_count = intake->lists.genes.count;
    return RN_OK;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    rn_plan *plan = &((scaling *)state)->plan;
    plan->job = job;
    if (plan->key_count == 0)
        return RN_OK;
    int status = rn_scaling_arrange(plan, error);
    if (status == RN_OK)
        status = rn_scaling_judge(plan, error);
    if (status == RN_OK)
        status = rn_scaling_measure(plan, error);
    if (status == RN_OK)
        status = rn_scaling_emit_series(plan, SERIES, error);
    if (status == RN_OK)
        status = rn_scaling_report(plan, RESULTS, DROPPED);
    for (size_t i = 0; status == RN_OK && i < plan->key_count; i++)
        plan->by_key[i]->settled = true;
    /* After a round that was cut short, the next starts anew. */
    plan->credit = status == RN_OK ? plan->credit : 0;
    rn_arena_free(&plan->round);
    return status;
}

static int collect(rn_node *node, void *state, int status, rn_error *error)
{
    (void)error;
    scaling *self = state;
    if (status != RN_OK || !self->plan.anew || !rn_node_is_live(node))
        return RN_OK;
    return rn_scaling_adopt_reference(&self->online, &self->plan.reference) ? RN_OK
                                                                            : RN_ERROR_MEMORY;
}

static void destroy(void *state)
{
    scaling *self = state;
    rn_plan *plan = &self->plan;
    rn_scaling_free_samples(plan->arrived);
    for (size_t key = 0; key < plan->key_capacity; key++)
        rn_scaling_free_samples(plan->by_key[key]);
    free(plan->by_key);
    free(plan->by_number);
    rn_arena_free(&plan->survey);
    rn_scaling_free_online(&self->online);
    rn_scaling_free_intake(&self->intake);
}

static const rn_port inputs[] = {
    {.name = "in",
     .types = "sample",
     .help = "Raw samples, from a ledger.",
     .naming_keys = "series"},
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
    [DROPPED] = {.name = "dropped",
                 .types = "dropped",
                 .help = "The genes that were left out, and why."},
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
