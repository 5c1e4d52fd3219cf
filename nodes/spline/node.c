/* The spline node: a "curves" frame for each time course. */
#include "nodes/spline/fit.h"
#include "study/shelf.h"

typedef struct spline {
    rn_shelves shelves;
    double roughness;
    rn_shelf fitted; /* what the last work that succeeded read */
} spline;

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    spline *self = state;
    (void)error;
    rn_node_request_work(node);
    return rn_shelf_put(&self->shelves.received, input->frame);
}

static int fit_series(rn_job *job, const spline *self, const rn_frame *frame, rn_error *error)
{
    rn_arena arena = {0};
    rn_series series;
    rn_curves curves;
    int status = rn_series_read(frame, &arena, &series, error);
    if (status == RN_OK && series.times && series.sample_count > 0) {
        status = rn_spline_fit(job, &series, self->roughness, &arena, &curves);
        if (status == RN_OK)
            status = rn_job_emit(job, 0, rn_curves_frame(job, &curves));
    }
    rn_arena_free(&arena);
    return status;
}

/* A series is let go as soon as its curves stand in for it, if no work can follow. */
static int work(rn_job *job, void *state, rn_error *error)
{
    spline *self = state;
    rn_shelf *taken = &self->shelves.taken;
    bool last = rn_job_is_last(job);
    if (last)
        rn_shelf_free(&self->shelves.received);
    int status = rn_shelf_pass_on_losses(taken, job, 0, "curves");
    for (size_t s = 0; status == RN_OK && s < taken->count; s++) {
        const rn_frame *frame = taken->frames[s];
        bool changed = rn_shelf_get(&self->fitted, "series", rn_frame_text(frame, "key")) != frame;
        if (changed || rn_job_is_final(job))
            status = fit_series(job, self, frame, error);
        if (last) {
            rn_frame_release(taken->frames[s]);
            taken->frames[s] = NULL;
        }
    }
    if (last)
        rn_shelf_free(taken);
    return status;
}

static int collect(rn_node *node, void *state, int status, rn_error *error)
{
    spline *self = state;
    (void)node, (void)error;
    return status == RN_OK ? rn_shelf_copy(&self->shelves.taken, &self->fitted) : RN_OK;
}

static void destroy(void *state)
{
    spline *self = state;
    rn_shelves_destroy(&self->shelves);
    rn_shelf_free(&self->fitted);
}

static const rn_port inputs[] = {
    {.name = "series", .types = "series", .help = "Time courses. Static samples are passed over."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "curves", .types = "curves", .help = "The splines of each time course."},
    {0},
};

static const rn_option options[] = {
    {.name = "roughness",
     .help = "How freely curves bend, from 0 (lines). By default each series' data decide.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(spline, roughness),
     .max = 1e12},
    {0},
};

const rn_node_type rn_spline_node = {
    .name = "spline",
    .help = "Fits a smoothing spline to each gene of each time course.",
    .state_size = sizeof(spline),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = rn_shelves_prepare,
    .work = work,
    .collect = collect,
    .destroy = destroy,
};
