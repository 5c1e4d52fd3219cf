/* Each known pair is scored with itself left out of its regulator's targets, beside 15 random
 * genes that have that same regulator and those same targets. */
#include "base/names.h"
#include "nodes/lag/model.h"
#include "numerics/random.h"

enum { MOST_ROUNDS = 2048, ROUNDS_PER_BLOCK = 16, FOLDS = 5, TRIES = 64 };

#define CROWDED_BAR 0.4

typedef struct calibration {
    rn_lag_model *model;
    size_t round_count; /* a round fills the lanes of one tile */
    rn_lag_example *examples;
    size_t *counts; /* of each round's examples */
    size_t count;
    rn_lag_example *signs; /* for each round */
    rn_lag_odds guess, folds[FOLDS];
} calibration;

static size_t draw_decoys(const rn_lag_model *model, size_t regulator, rn_random *random,
                          size_t *genes, size_t count)
{
    for (size_t try = 0; try < TRIES && count < RN_LANES; try++) {
        size_t gene = rn_random_below(random, model->shapes.gene_count);
        if (gene != regulator && !rn_lag_is_known(&model->targets, regulator, gene) &&
            rn_lag_share_a_series(&model->shapes, regulator, gene))
            genes[count++] = gene;
    }
    return count;
}

static rn_lag_pair pair_of(const calibration *c, size_t round)
{
    const rn_lag_targets *targets = &c->model->targets;
    return targets->known[round * targets->known_count / c->round_count];
}

static void play_round(const calibration *c, size_t round, const rn_lag_desk *desk)
{
    const rn_lag_model *model = c->model;
    rn_random random = rn_random_stream(model->settings.seed, "decoys", round);
    rn_lag_pair pair = pair_of(c, round);
    size_t genes[RN_LANES] = {pair.target};
    size_t count = c->counts[round] = draw_decoys(model, pair.regulator, &random, genes, 1);
    rn_lag_regulon regulon;
    rn_lanes evidence;
    double activation;
    rn_lag_regulon_of(&model->targets, pair.regulator, pair.target, &regulon);
    rn_lag_view_regulator(&model->shapes, pair.regulator, desk->view);
    rn_lag_gather(&model->shapes, genes, count, desk->tile);
    rn_lag_weigh(&model->timing, desk->view, desk->tile, &evidence, &activation);
    double bar = rn_lag_crowd_bar(&model->crowd, &model->timing, pair.regulator, desk->view);
    for (size_t i = 0; i < count; i++)
        c->examples[round * RN_LANES + i] = (rn_lag_example){
            .clues = rn_lag_model_clues(model, &regulon, bar, genes[i], evidence.at[i]),
            .known = i == 0,
            .fold = round % FOLDS,
            .hidden = rn_lag_hidden_share(model, regulon.count),
        };
    c->signs[round] = rn_lag_sign_example(
        pair.sign, activation, rn_lag_hint_sign(&model->targets, pair.regulator, pair.target));
}

static int play_block(void *context, size_t block)
{
    const calibration *c = context;
    rn_arena arena = {0};
    rn_lag_desk desk = rn_lag_desk_new(&c->model->shapes, &arena);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    size_t last = rn_min((block + 1) * ROUNDS_PER_BLOCK, c->round_count);
    for (size_t round = block * ROUNDS_PER_BLOCK; status == RN_OK && round < last; round++)
        play_round(c, round, &desk);
    rn_arena_free(&arena);
    return status;
}

static void fit_all(calibration *c)
{
    size_t signed_count = 0;
    for (size_t round = 0; round < c->round_count; round++) {
        for (size_t i = 0; i < c->counts[round]; i++)
            c->examples[c->count++] = c->examples[round * RN_LANES + i];
        if (pair_of(c, round).sign != 0)
            c->signs[signed_count++] = c->signs[round];
    }
    rn_lag_odds *odds = &c->model->odds;
    *odds = c->guess = rn_lag_odds_guess(c->model->crowd.usual_bar > CROWDED_BAR);
    rn_lag_odds_fit(c->examples, c->count, RN_NONE, c->guess, odds);
    rn_lag_odds_fit_signs(c->signs, signed_count, odds);
}

static int fit_fold(void *context, size_t fold)
{
    calibration *c = context;
    c->folds[fold] = c->model->odds;
    rn_lag_odds_fit(c->examples, c->count, fold, c->guess, &c->folds[fold]);
    return RN_OK;
}

static int hold_out(rn_job *job, calibration *c, rn_arena *arena)
{
    rn_lag_held_out *held = &c->model->held_out;
    *held = (rn_lag_held_out){c->count, RN_NEW(arena, double, c->count),
                              RN_NEW(arena, double, c->count), RN_NEW(arena, double, c->count)};
    int status = arena->failed ? RN_ERROR_MEMORY : rn_job_parallel(job, FOLDS, fit_fold, c);
    for (size_t e = 0; status == RN_OK && e < c->count; e++) {
        const rn_lag_example *example = &c->examples[e];
        held->curves[e] = rn_lag_curves_evidence(&c->folds[example->fold], &example->clues);
        held->joined[e] = rn_lag_joined_evidence(&c->folds[example->fold], &example->clues);
        held->labels[e] = example->known;
    }
    return status;
}

int rn_lag_calibrate(rn_job *job, rn_arena *arena, rn_lag_model *model)
{
    rn_arena scratch = {0};
    calibration c = {model, .round_count = rn_min(model->targets.known_count, MOST_ROUNDS)};
    c.signs = RN_NEW(&scratch, rn_lag_example, c.round_count);
    c.examples = RN_NEW(&scratch, rn_lag_example, (c.round_count * RN_LANES));
    c.counts = RN_NEW(&scratch, size_t, c.round_count);
    int status = scratch.failed ? RN_ERROR_MEMORY
                                : rn_job_parallel(job, rn_blocks(c.round_count, ROUNDS_PER_BLOCK),
                                                  play_block, &c);
    if (status == RN_OK) {
        fit_all(&c);
        status = hold_out(job, &c, arena);
    }
    rn_arena_free(&scratch);
    return status;
}
