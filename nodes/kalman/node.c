/* Process activity from series and gene sets. `work` runs analysis.c, which makes each series a
 * course (course.h) and the sets a matrix (weights.h), and goes on to these folders:
 *
 *     fit/       the smoother and the variances of one series; start at fit.c
 *     learn/     the weights, and memberships that the sets do not list
 *     results/   the tables and frames; start at results.h
 *     live/      the answer to each sample as it arrives; start at online.c
 */
#include "nodes/kalman/live/backlog.h"
#include "nodes/kalman/model.h"
#include "nodes/kalman/results/results.h"

typedef struct kalman {
    rn_shelves shelves;
    rn_kalman_settings settings;
    rn_frame *model;
    rn_kalman_backlog live;
} kalman;

static int start(rn_node *node, void *state, rn_error *error)
{
    (void)node;
    kalman *k = state;
    if (k->settings.folds == 1)
        return rn_fail(error, RN_ERROR_USAGE, "folds must be at least 2, or 0 to predict nothing");
    int status =
        k->settings.model ? rn_kalman_model_load(k->settings.model, &k->model, error) : RN_OK;
    if (status != RN_OK)
        return status;
    bool plain =
        k->model ? rn_frame_flag(k->model, "published") : k->settings.method == RN_KALMAN_PUBLISHED;
    k->live = (rn_kalman_backlog){
        .online = rn_kalman_online_new((size_t)k->settings.min_genes, plain),
        .port = RN_KALMAN_PORT_ACTIVITY,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!k->live.online)
        return RN_ERROR_MEMORY;
    if (k->model)
        rn_kalman_online_use(k->live.online, k->model);
    return RN_OK;
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    kalman *k = state;
    if (rn_frame_is(input->frame, "sample"))
        return rn_kalman_backlog_receive(&k->live, node, input, error);
    if (rn_frame_is(input->frame, "sets")) {
        if (k->model)
            return rn_fail(error, RN_ERROR_USAGE,
                           "a model brings its own sets: give --model or the sets, not both");
        int status = rn_kalman_backlog_receive(&k->live, node, input, error);
        if (status != RN_OK)
            return status;
    }
    rn_node_request_work(node);
    return rn_shelf_put(&k->shelves.received, input->frame);
}

static int work(rn_job *job, void *state, rn_error *error)
{
    kalman *k = state;
    int status = rn_kalman_backlog_work(&k->live, job);
    if (status != RN_OK)
        return status;
    const rn_frame *sets = k->model ? k->model : rn_shelf_get(&k->shelves.taken, "sets", NULL);
    bool has_series = rn_shelf_get(&k->shelves.taken, "series", NULL) != NULL;
    if ((!has_series && rn_node_is_live(rn_job_node(job))) || (!sets && !rn_job_is_final(job)))
        return RN_OK;
    if (!sets)
        return rn_remedy(error, rn_fail(error, RN_ERROR_INPUT, "activity needs gene sets"),
                         "give --sets, or --gaf and --obo, or --model");
    rn_kalman_analysis analysis = {.job = job, .settings = &k->settings};
    status = rn_shelf_pass_on_losses(&k->shelves.taken, job, RN_KALMAN_PORT_SERIES, "series");
    if (status == RN_OK)
        status = rn_kalman_analyze(&analysis, &k->shelves.taken, sets, error);
    if (status == RN_OK)
        status = rn_kalman_emit_estimates(&analysis);
    if (status == RN_OK)
        status = rn_kalman_emit_findings(&analysis);
    if (status == RN_OK)
        status = rn_kalman_emit_learned(&analysis);
    if (status == RN_OK && rn_job_is_final(job))
        status = rn_kalman_emit_memberships(&analysis);
    rn_kalman_analysis_free(&analysis);
    return status;
}

static void destroy(void *state)
{
    kalman *k = state;
    rn_kalman_backlog_free(&k->live);
    rn_frame_release(k->model);
    rn_shelves_destroy(&k->shelves);
}

#define SETTING(field) .offset = offsetof(kalman, settings.field)

static const rn_option options[] = {
    {.name = "model",
     .help = "Applies the model of an earlier run, in place of sets.",
     SETTING(model),
     .type = RN_OPTION_TEXT,
     .placeholder = "FILE"},
    {.name = "method",
     .help = "anchored keeps processes tied to their genes; published is the paper's model; "
             "averaging takes each set's mean.",
     SETTING(method),
     .type = RN_OPTION_CHOICE,
     .choices = "anchored published averaging",
     .initial = "anchored"},
    {.name = "min-genes",
     .help = "A set with fewer measured genes is dropped.",
     SETTING(min_genes),
     .type = RN_OPTION_INTEGER,
     .initial = "3",
     .min = 1,
     .max = 1e6},
    {.name = "max-processes",
     .help =
         "A gene keeps only this many processes. 0 sets no limit, or 2 for the published method.",
     SETTING(max_processes),
     .type = RN_OPTION_INTEGER,
     .initial = "0",
     .max = RN_KALMAN_MOST_PROCESSES},
    {.name = "hold-out",
     .help = "Learns the weights without this series, and then applies them to it.",
     SETTING(hold_out),
     .type = RN_OPTION_TEXT,
     .placeholder = "SERIES"},
    {.name = "exact-gaps",
     .help = "A series with up to this many missing values gets an exact sd, and others a close "
             "one. Activity is always exact.",
     SETTING(exact_gaps),
     .type = RN_OPTION_INTEGER,
     .initial = "64",
     .max = 10000},
    {.name = "folds",
     .help = "Folds of genes whose memberships are hidden and predicted. 0 predicts none.",
     SETTING(folds),
     .type = RN_OPTION_INTEGER,
     .initial = "8",
     .max = 100},
    {.name = "series-curve",
     .help = "Also scores hidden memberships from the first 1, 2, 4, ... series.",
     SETTING(series_curve),
     .type = RN_OPTION_FLAG},
    {.name = "iterations",
     .help = "Of the published method's EM.",
     SETTING(iterations),
     .type = RN_OPTION_INTEGER,
     .initial = "5",
     .min = 1,
     .max = 100},
    {.name = "weight-cost",
     .help = "The published method's penalty on each unit of weight.",
     SETTING(weight_cost),
     .type = RN_OPTION_NUMBER,
     .initial = "1",
     .max = 1e12},
    {.name = "listed-cost",
     .help = "The published method's penalty on a membership that the sets list.",
     SETTING(listed_cost),
     .type = RN_OPTION_NUMBER,
     .initial = "1",
     .max = 1e12},
    {.name = "unlisted-cost",
     .help = "The published method's penalty on any other membership.",
     SETTING(unlisted_cost),
     .type = RN_OPTION_NUMBER,
     .initial = "30",
     .max = 1e12},
    {0},
};

static const rn_port inputs[] = {
    {.name = "series", .types = "series", .help = "Scaled series."},
    {.name = "dropped", .types = "dropped", .help = "Its constant genes count as measured."},
    {.name = "sets", .types = "sets", .help = "Gene sets, or a signed network."},
    {.name = "samples",
     .types = "sample",
     .help = "Scaled samples, each answered at once.",
     .naming_keys = "series"},
    {0},
};

static const rn_port outputs[] = {
    [RN_KALMAN_PORT_RESULTS] = {.name = "results",
                                .types = "table file facts scores",
                                .help = "Tables, the model, and held-out predictions."},
    [RN_KALMAN_PORT_ACTIVITY] = {.name = "activity",
                                 .types = "activity",
                                 .help = "Online and smoothed estimates, a time to a frame."},
    [RN_KALMAN_PORT_SERIES] = {.name = "series",
                               .types = "series",
                               .help = "The activities, with processes in place of genes."},
    {0},
};

const rn_node_type rn_kalman_node = {
    .name = "kalman",
    .help = "Estimates each process's activity over time, with a Kalman filter and smoother.",
    .state_size = sizeof(kalman),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .start = start,
    .receive = receive,
    .prepare = rn_shelves_prepare,
    .work = work,
    .destroy = destroy,
};
