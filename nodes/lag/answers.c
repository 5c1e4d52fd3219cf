#include "nodes/lag/answers.h"

#include <stdatomic.h>

#include "base/names.h"
#include "nodes/lag/gibbs.h"

enum { ANSWERS_PER_BLOCK = 256 };

typedef struct answering {
    rn_job *job;
    const rn_lag_model *model;
    rn_lag_answer *answers;
    size_t count;
    atomic_size_t done;
} answering;

/* One thread's room, and the regulator that it is set up for. */
typedef struct clerk {
    rn_lag_regulon regulon;
    const rn_lag_model *model;
    rn_lag_desk desk;
    double bar;
    rn_lag_draws *draws;
} clerk;

void rn_lag_decline(rn_lag_answer *answer, const char *why, double prior)
{
    answer->basis = why;
    answer->probability = answer->prior = prior;
    answer->sign = answer->lag = answer->low = answer->high = NAN;
    answer->curves_evidence = answer->targets_evidence = answer->log_bayes_factor = NAN;
    answer->sign_probability = answer->series_count = answer->known_targets = NAN;
}

const char *rn_lag_obstacle(const rn_lag_shapes *shapes, rn_lag_pair pair)
{
    if (pair.regulator == RN_NONE)
        return "not scored: unknown regulator";
    if (pair.target == RN_NONE)
        return "not scored: unknown target";
    if (pair.regulator == pair.target)
        return "not scored: a gene paired with itself";
    if (!rn_lag_share_a_series(shapes, pair.regulator, pair.target))
        return "not scored: no series has a curve for both genes";
    return NULL;
}

static void sample_pair(const clerk *c, const rn_lag_answer *answer, size_t lane,
                        rn_lag_finding *finding)
{
    const rn_lag_model *model = c->model;
    rn_random random =
        rn_random_stream(model->settings.seed, answer->regulator, answer->pair.target);
    rn_lag_match_lane(&model->shapes, &c->desk, lane);
    rn_lag_gibbs_explain(&model->timing, c->desk.matches, &random, c->draws, finding);
}

static void weigh_pair(const clerk *c, double log_bayes_factor, rn_lag_answer *answer)
{
    const rn_lag_model *model = c->model;
    rn_lag_pair pair = answer->pair;
    rn_lag_regulon others;
    const rn_lag_regulon *regulon = &c->regulon;
    if (rn_lag_is_known(&model->targets, pair.regulator, pair.target)) {
        answer->known = 1;
        rn_lag_regulon_of(&model->targets, pair.regulator, pair.target, &others);
        regulon = &others;
    }
    rn_lag_clues clues = rn_lag_model_clues(model, regulon, c->bar, pair.target, log_bayes_factor);
    double joined = rn_lag_joined_evidence(&model->odds, &clues);
    answer->prior = answer->screened && isnan(model->settings.prior)
                        ? rn_lag_hidden_share(model, regulon->count)
                        : rn_lag_asked_prior(&model->settings);
    answer->probability = rn_lag_probability(answer->prior, joined);
    answer->curves_evidence = rn_lag_curves_evidence(&model->odds, &clues);
    answer->targets_evidence = clues.has_targets ? joined - answer->curves_evidence : NAN;
    answer->log_bayes_factor = log_bayes_factor;
    answer->known_targets = (double)regulon->count;
    answer->basis = clues.has_targets ? "curves and known targets" : "curves only";
}

static void time_pair(const rn_lag_model *model, const rn_lag_finding *finding,
                      rn_lag_answer *answer)
{
    answer->sign = finding->sign;
    answer->sign_probability = finding->sign_probability;
    answer->lag = finding->steps * model->step;
    answer->low = finding->low * model->step;
    answer->high = finding->high * model->step;
    answer->series_count = 0;
    for (size_t s = 0; s < model->shapes.series_count; s++) {
        answer->series_count += answer->confidences[s] > 0.5;
        answer->lags[s] *= (float)(model->shapes.reach * model->shapes.series[s].duration);
    }
}

/* Up to RN_LANES answers with one regulator. */
static void answer_tile(clerk *c, rn_lag_answer **answers, size_t count)
{
    const rn_lag_model *model = c->model;
    size_t regulator = answers[0]->pair.regulator, targets[RN_LANES];
    if (c->regulon.regulator != regulator) {
        rn_lag_view_regulator(&model->shapes, regulator, c->desk.view);
        c->bar = rn_lag_crowd_bar(&model->crowd, &model->timing, regulator, c->desk.view);
        rn_lag_regulon_of(&model->targets, regulator, RN_NONE, &c->regulon);
    }
    rn_lag_finding findings[RN_LANES];
    for (size_t i = 0; i < count; i++) {
        targets[i] = answers[i]->pair.target;
        rn_lag_sign_hints hints = rn_lag_hint_sign(&model->targets, regulator, targets[i]);
        findings[i] = (rn_lag_finding){
            .sign_lean = rn_lag_sign_lean(&model->odds, hints),
            .sign_doubt = 1 - model->odds.signs.of[RN_LAG_SIGN_OF_CURVES],
            .confidences = answers[i]->confidences,
            .lags = answers[i]->lags,
        };
    }
    rn_lag_gather(&model->shapes, targets, count, c->desk.tile);
    rn_lag_explain(&model->timing, c->desk.view, c->desk.tile, count, findings);
    for (size_t i = 0; i < count; i++) {
        if (model->settings.method == RN_LAG_PUBLISHED)
            sample_pair(c, answers[i], i, &findings[i]);
        weigh_pair(c, findings[i].log_bayes_factor, answers[i]);
        time_pair(model, &findings[i], answers[i]);
    }
}

static int answer_run(const answering *a, clerk *c, rn_lag_answer *answer, const rn_lag_answer *end)
{
    while (answer < end) {
        rn_lag_answer *batch[RN_LANES];
        size_t count = 0, regulator = answer->pair.regulator;
        for (; answer < end && count < RN_LANES && answer->pair.regulator == regulator; answer++) {
            const char *obstacle =
                answer->basis ? answer->basis : rn_lag_obstacle(&a->model->shapes, answer->pair);
            answer->scored = !obstacle;
            if (obstacle)
                rn_lag_decline(answer, obstacle, rn_lag_asked_prior(&a->model->settings));
            else
                batch[count++] = answer;
        }
        if (count > 0)
            answer_tile(c, batch, count);
        if (rn_job_cancelled(a->job))
            return RN_ERROR_CANCELLED;
    }
    return RN_OK;
}

static int answer_block(void *context, size_t block)
{
    answering *a = context;
    const rn_lag_shapes *shapes = &a->model->shapes;
    rn_arena arena = {0};
    clerk c = {
        .model = a->model,
        .regulon.regulator = RN_NONE,
        .desk = rn_lag_desk_new(shapes, &arena),
        .draws = RN_NEW(&arena, rn_lag_draws, shapes->series_count),
    };
    size_t first = block * ANSWERS_PER_BLOCK, count = rn_min(ANSWERS_PER_BLOCK, a->count - first);
    int status = arena.failed ? RN_ERROR_MEMORY
                              : answer_run(a, &c, a->answers + first, a->answers + first + count);
    rn_job_progress(a->job, "scoring pairs", atomic_fetch_add(&a->done, count) + count, a->count);
    rn_arena_free(&arena);
    return status;
}

int rn_lag_answer_all(rn_job *job, const rn_lag_model *model, rn_lag_answer *answers, size_t count,
                      rn_arena *arena)
{
    size_t series_count = model->shapes.series_count;
    float *room = RN_NEW(arena, float, (2 * count * series_count));
    if (!room)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        answers[i].confidences = room + 2 * i * series_count;
        answers[i].lags = answers[i].confidences + series_count;
    }
    answering a = {job, model, answers, .count = count};
    return rn_job_parallel(job, rn_blocks(count, ANSWERS_PER_BLOCK), answer_block, &a);
}
