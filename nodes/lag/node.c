/* The lag node: learns from curves and known pairs, and scores pairs.
 *
 * Pairs go into a `book`. Each round of work is an `analysis`: it turns the curves into `shapes`,
 * the names into a `request`, and both into a `model`. Then a `screen` chooses pairs, `answers`
 * scores them, and `tables` sends them.
 *
 * The model has three parts. `timing` is the lag model, which `learn` (or `gibbs`, as published)
 * fits and `sums` applies. `targets` holds what known targets say. `odds` joins the two, as
 * `calibrate`, a `census` and, where few pairs are known, a `crowd` show it how. */
#include <stdlib.h>

#include "nodes/lag/analysis.h"
#include "nodes/lag/outlook.h"
#include "nodes/lag/tables.h"

typedef struct question {
    rn_frame *pair;
    uint64_t sender;
    bool declined; /* it has been told that there is too little data so far */
} question;

typedef struct lag {
    rn_lag_settings settings;
    long best;
    const char *shard_text;
    rn_shard shard;
    rn_shelf shelf;
    rn_lag_book book;
    rn_lag_outlook outlook;
    rn_lag_analysis *working, *newest;
    bool final, fitted; /* of the work in hand */
    question *waiting;  /* for the first model */
    size_t waiting_count, waiting_capacity;
} lag;

static int start(rn_node *node, void *state, rn_error *error)
{
    lag *self = state;
    self->settings.seed = rn_node_seed(node);
    return rn_shard_parse(self->shard_text, &self->shard, error);
}

static rn_frame *too_little_data(const lag *self, const rn_frame *pair)
{
    rn_lag_answer none = {0};
    rn_lag_decline(&none, "not scored: too little data for a model",
                   rn_lag_asked_prior(&self->settings));
    return rn_lag_answer_frame(pair, &none);
}

static int receive_pair(rn_node *node, lag *self, const rn_input *input, rn_error *error)
{
    bool teaches;
    int status = rn_lag_book_add(&self->book, input->frame, &teaches, error);
    if (status != RN_OK || !rn_node_is_live(node))
        return status;
    if (teaches)
        rn_node_request_work(node);
    if (self->newest)
        return rn_emit(node, RN_LAG_ANSWERS, rn_lag_analysis_answer(self->newest, input->frame));
    if (!RN_GROW(self->waiting, self->waiting_capacity, self->waiting_count + 1))
        return RN_ERROR_MEMORY;
    bool declined = !input->from_files && !rn_lag_outlook_is_good(&self->outlook);
    self->waiting[self->waiting_count++] =
        (question){rn_frame_retain(input->frame), input->sender, declined};
    return declined ? rn_emit(node, RN_LAG_ANSWERS, too_little_data(self, input->frame)) : RN_OK;
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    lag *self = state;
    if (rn_frame_is(input->frame, "pair"))
        return receive_pair(node, self, input, error);
    int status = rn_lag_outlook_add(&self->outlook, input->frame);
    if (status != RN_OK || rn_frame_is(input->frame, "sample"))
        return status;
    rn_node_request_work(node);
    return rn_shelf_put(&self->shelf, input->frame);
}

static int prepare(rn_node *node, void *state, bool final, rn_error *error)
{
    lag *self = state;
    (void)node, (void)error;
    self->final = final;
    self->fitted = false;
    self->working = rn_lag_analysis_new(&self->shelf, &self->book);
    return self->working ? RN_OK : RN_ERROR_MEMORY;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    lag *self = state;
    if (rn_node_is_live(rn_job_node(job)) && !rn_shelf_get(&self->working->shelf, "curves", NULL))
        return RN_OK;
    int status = rn_lag_analysis_fit(job, self->working, &self->settings, error);
    self->fitted = status == RN_OK;
    if (status != RN_OK)
        return status;
    return rn_lag_analysis_report(job, self->working, (size_t)self->best,
                                  self->shard_text ? &self->shard : NULL);
}

static int answer_waiting(rn_node *node, lag *self)
{
    int status = RN_OK;
    for (question *q = self->waiting; q < self->waiting + self->waiting_count; q++) {
        if (status == RN_OK && (self->newest || !q->declined))
            status = rn_emit_for(node, RN_LAG_ANSWERS,
                                 self->newest ? rn_lag_analysis_answer(self->newest, q->pair)
                                              : too_little_data(self, q->pair),
                                 q->sender);
        rn_frame_release(q->pair);
    }
    self->waiting_count = 0;
    return status;
}

static int collect(rn_node *node, void *state, int status, rn_error *error)
{
    lag *self = state;
    (void)error;
    /* Only a live run has questions to come. Otherwise the tables can use the room. */
    bool live = rn_node_is_live(node), keep = self->fitted && live;
    if (!live)
        rn_shelf_free(&self->shelf);
    rn_lag_analysis_free(keep ? self->newest : self->working);
    self->newest = keep ? self->working : self->newest;
    self->working = NULL;
    bool last_chance = self->final && status != RN_ERROR_CANCELLED;
    return self->waiting_count > 0 && (self->newest || last_chance) ? answer_waiting(node, self)
                                                                    : RN_OK;
}

static void destroy(void *state)
{
    lag *self = state;
    for (size_t i = 0; i < self->waiting_count; i++)
        rn_frame_release(self->waiting[i].pair);
    free(self->waiting);
    rn_lag_analysis_free(self->working);
    rn_lag_analysis_free(self->newest);
    rn_lag_outlook_free(&self->outlook);
    rn_lag_book_free(&self->book);
    rn_shelf_free(&self->shelf);
}

static const rn_port inputs[] = {
    {.name = "curves", .types = "curves", .help = "The splines of each time course."},
    {.name = "pairs", .types = "pair", .help = "Known pairs to learn from, and pairs to score."},
    {.name = "regulators", .types = "regulators", .help = "Genes to screen against all others."},
    {.name = "dropped",
     .types = "dropped",
     .help = "Genes that were measured, but are in no series."},
    {.name = "samples",
     .types = "sample",
     .help = "In a live run, tell whether a model is on its way."},
    {0},
};

static const rn_port outputs[] = {
    [RN_LAG_RESULTS] = {.name = "results",
                        .types = "lag table scores split",
                        .help = "Pairs, timescales, and known pairs held out."},
    [RN_LAG_ANSWERS] = {.name = "answers",
                        .types = "lag",
                        .help = "In a live run, the answer to each pair."},
    {0},
};

static const rn_option options[] = {
    {.name = "best",
     .help = "How many new targets a screen keeps for each regulator.",
     .type = RN_OPTION_INTEGER,
     .offset = offsetof(lag, best),
     .initial = "50",
     .min = 1,
     .max = 1e9},
    {.name = "prior",
     .help = "The share of candidate pairs that are true. By default 0.05 of those asked, and in a "
             "screen as many as the regulator's known targets suggest.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(lag, settings.prior),
     .min = 1e-9,
     .max = 0.99},
    {.name = "method",
     .help = "Exact sums over correlations, or the paper's likelihood and Gibbs EM.",
     .type = RN_OPTION_CHOICE,
     .offset = offsetof(lag, settings.method),
     .initial = "exact",
     .choices = "exact published"},
    {.name = "longest-lag",
     .help = "The longest lag tried, as a share of each series; 0 fixes all lags at 0.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(lag, settings.longest_lag),
     .initial = "0.5",
     .max = 0.75},
    {.name = "fixed-factor",
     .help = "Learn no timescales: a pair's lag is the same share of every series.",
     .type = RN_OPTION_FLAG,
     .offset = offsetof(lag, settings.fixed_factor)},
    {.name = "curves-only",
     .help = "Leave the regulator's known targets out of the probability.",
     .type = RN_OPTION_FLAG,
     .offset = offsetof(lag, settings.curves_only)},
    {.name = "shard",
     .help = "Do part I of N of the regulators, for runnel merge to join.",
     .type = RN_OPTION_TEXT,
     .offset = offsetof(lag, shard_text),
     .placeholder = "I/N",
     .unrecorded = true},
    {0},
};

const rn_node_type rn_lag_node = {
    .name = "lag",
    .help = "Finds lagged regulation across time courses that run at different speeds.",
    .state_size = sizeof(lag),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .start = start,
    .receive = receive,
    .prepare = prepare,
    .work = work,
    .collect = collect,
    .destroy = destroy,
};
