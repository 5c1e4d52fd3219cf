/* Turns series of numbers into series of three states. */
#include "nodes/discretizer/states.h"
#include "study/shelf.h"

typedef struct discretizer {
    rn_shelves shelves;
    int rule;
    double threshold;
} discretizer;

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)error;
    discretizer *self = state;
    if (self->rule == RN_DISCRETIZER_NONE)
        return rn_emit(node, 0, rn_frame_retain(input->frame));
    rn_node_request_work(node);
    return rn_shelf_put(&self->shelves.received, input->frame);
}

static rn_frame *states_frame(const rn_job *job, rn_series series, const double *states)
{
    rn_packer *packer = rn_job_result(job, "series", series.name);
    rn_pack_flag(packer, "ordered", series.source != RN_SCALE_CATEGORIES);
    series.source = RN_SCALE_CATEGORIES;
    series.values = states;
    rn_series_pack(packer, &series);
    return rn_pack_end(packer);
}

static int emit_states(rn_job *job, const discretizer *self, const rn_study *study, rn_arena *arena)
{
    double **states = RN_NEW(arena, double *, study->series_count);
    for (size_t s = 0; states && s < study->series_count; s++)
        states[s] =
            RN_NEW(arena, double, study->series[s].gene_count * study->series[s].sample_count);
    if (!states || arena->failed)
        return RN_ERROR_MEMORY;
    int status =
        rn_discretizer_states(job, study, (rn_discretizer_rule)self->rule, self->threshold, states);
    for (size_t s = 0; !status && s < study->series_count; s++)
        status = rn_job_emit(job, 0, states_frame(job, study->series[s], states[s]));
    return status;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const discretizer *self = state;
    rn_arena arena = {0};
    rn_study study;
    int status = rn_shelf_pass_on_losses(&self->shelves.taken, job, 0, "series");
    if (!status)
        status = rn_study_read(&self->shelves.taken, &arena, &study, error);
    if (!status)
        status = emit_states(job, self, &study, &arena);
    rn_arena_free(&arena);
    return status;
}

static const rn_port inputs[] = {
    {.name = "series", .types = "series", .help = "Numbers."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "states", .types = "series", .help = "The states 0, 1 and 2, from low to high."},
    {0},
};

static const rn_option options[] = {
    {.name = "rule",
     .type = RN_OPTION_CHOICE,
     .offset = offsetof(discretizer, rule),
     .choices = "thirds change none",
     .initial = "thirds",
     .help = "thirds fills three bins equally; change gives repressed, unchanged and induced; none "
             "keeps the numbers."},
    {.name = "threshold",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(discretizer, threshold),
     .min = 0,
     .max = 1e9,
     .help = "The least change that counts; by default half the gene's root mean square change."},
    {0},
};

const rn_node_type rn_discretizer_node = {
    .name = "discretizer",
    .help = "Turns numbers into three states.",
    .state_size = sizeof(discretizer),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = rn_shelves_prepare,
    .work = work,
    .destroy = rn_shelves_destroy,
};
