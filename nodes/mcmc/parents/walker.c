#include "nodes/mcmc/parents/walker.h"

#include "numerics/vectorize.h"

enum { LANES = 16, CACHED_WEIGHTS = 1 << 17, STEPS_BETWEEN_TRADES = 4 };

static const double LOOKUP_WORK = 0.04;
static const float POWERS[RN_MCMC_HEATS] = {1, 0.7F, 0.45F};

typedef struct rn_mcmc_draw {
    uint64_t key; /* 0 if unused */
    float *weights;
    float *block_weights; /* the sum of each LANES weights */
    float total;          /* with the weight of adding none */
} rn_mcmc_draw;

static size_t block_count(const rn_mcmc_model *model)
{
    return rn_blocks(model->score.candidate_count, LANES);
}

bool rn_mcmc_walker_open(rn_mcmc_walker *walker, const rn_mcmc_model *model, size_t draws,
                         rn_arena *arena)
{
    size_t blocks = block_count(model), size = (blocks + rn_blocks(blocks, LANES)) * LANES;
    size_t count = rn_min(rn_max(CACHED_WEIGHTS / size, 16), draws);
    *walker = (rn_mcmc_walker){.model = model,
                               .scratch = model->score.scratch(model->score.data, arena),
                               .prior.log_odds = RN_NEW(arena, float, blocks *LANES),
                               .draws = RN_NEW(arena, rn_mcmc_draw, count),
                               .draw_count = count};
    float *room = RN_NEW(arena, float, count *size);
    if (arena->failed)
        return false;
    for (size_t d = 0; d < count; d++) {
        walker->draws[d].weights = room + d * size;
        walker->draws[d].block_weights = room + d * size + blocks * LANES;
    }
    return true;
}

void rn_mcmc_walker_aim(rn_mcmc_walker *walker, size_t target, const void *family)
{
    walker->family = family;
    walker->work = 0;
    rn_mcmc_prior_of(walker->model, target, &walker->prior);
    for (size_t d = 0; d < walker->draw_count; d++)
        walker->draws[d].key = 0;
}

rn_mcmc_set rn_mcmc_walker_start(const rn_mcmc_walker *walker, const rn_mcmc_set *wanted)
{
    const rn_mcmc_model *model = walker->model;
    rn_mcmc_set parents = walker->prior.required;
    for (size_t i = 0; i < wanted->count && parents.count < RN_MCMC_SET_SIZE; i++) {
        size_t j = wanted->items[i];
        bool has_room = j >= model->regulator_count ||
                        rn_mcmc_regulators_in(model, &parents) < model->max_parents;
        if (has_room && j < model->score.candidate_count &&
            walker->prior.log_odds[j] > RN_MCMC_NEVER / 2 &&
            rn_mcmc_set_find(&parents, j) == RN_NONE)
            rn_mcmc_set_add(&parents, j);
    }
    return parents;
}

/* The same for every order of the parents, and never 0. */
static uint64_t key_of(const rn_mcmc_set *parents, size_t heat)
{
    uint64_t key = heat * UINT64_C(0x94d049bb133111eb);
    for (size_t i = 0; i < parents->count; i++) {
        uint64_t bits = (parents->items[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
        bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
        key += bits ^ bits >> 29;
    }
    return key | 1;
}

/* Fills the weights with each candidate's log odds of being added. Returns the parents' score. */
static double fill_log_odds(rn_mcmc_walker *walker, const rn_mcmc_set *parents, float *weights)
{
    const rn_mcmc_model *model = walker->model;
    double score = model->score.evaluate(walker->family, walker->scratch, parents, weights);
    for (size_t j = 0; walker->heat && j < model->score.candidate_count; j++)
        weights[j] *= POWERS[walker->heat];
    rn_mcmc_add_prior(model, &walker->prior, parents, weights);
    for (size_t j = model->score.candidate_count; j < block_count(model) * LANES; j++)
        weights[j] = RN_MCMC_NEVER;
    return score;
}

RN_VECTORIZED static void exponentiate(rn_mcmc_draw *draw, size_t blocks, float none)
{
    float *weights = draw->weights, most = 0;
#pragma omp simd reduction(max : most)
    for (size_t j = 0; j < blocks * LANES; j++)
        most = weights[j] > most ? weights[j] : most;
    rn_mcmc_exponentiate(weights, most, blocks * LANES);
    draw->total = most < 60 ? none * expf(-most) : 0;
    for (size_t b = 0; b < blocks; b++) {
        float eighths[LANES / 2];
        for (size_t j = 0; j < LANES / 2; j++)
            eighths[j] = weights[b * LANES + j] + weights[b * LANES + LANES / 2 + j];
        draw->block_weights[b] = (eighths[0] + eighths[4] + (eighths[1] + eighths[5])) +
                                 (eighths[2] + eighths[6] + (eighths[3] + eighths[7]));
        draw->total += draw->block_weights[b];
    }
}

static const rn_mcmc_draw *draw_from(rn_mcmc_walker *walker, const rn_mcmc_set *parents)
{
    uint64_t key = key_of(parents, walker->heat);
    rn_mcmc_draw *draw = &walker->draws[(key >> 32) * walker->draw_count >> 32];
    walker->work += draw->key == key ? LOOKUP_WORK : 1;
    if (draw->key == key)
        return draw;
    draw->key = key;
    fill_log_odds(walker, parents, draw->weights);
    /* Each outcome is weighted by its chance of leading back to these parents. */
    float droppable = (float)(parents->count - walker->prior.required.count);
    exponentiate(draw, block_count(walker->model), (droppable + 2) / (droppable + 1));
    return draw;
}

/* A candidate, or RN_NONE. */
static size_t pick(const rn_mcmc_draw *draw, size_t blocks, rn_random *random)
{
    float left = (float)rn_random_uniform(random) * draw->total;
    size_t block = 0, chosen = RN_NONE;
    while (block < blocks && left >= draw->block_weights[block])
        left -= draw->block_weights[block++];
    for (size_t j = block * LANES; block < blocks && j < (block + 1) * LANES && left >= 0; j++) {
        chosen = draw->weights[j] > 0 ? j : chosen;
        left -= draw->weights[j];
    }
    return chosen;
}

RN_VECTORIZED static void add_chances(const rn_mcmc_draw *draw, size_t count, double *sums)
{
    const float *weights = draw->weights;
    float scale = 1 / draw->total;
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        sums[j] += weights[j] * scale;
}

void rn_mcmc_walk(rn_mcmc_walker *walker, rn_mcmc_set *parents, rn_random *random, size_t steps,
                  double *sums)
{
    size_t required = walker->prior.required.count;
    for (size_t step = 0; step < steps; step++) {
        size_t place = required + rn_random_below(random, parents->count - required + 1);
        if (place < parents->count)
            rn_mcmc_set_remove(parents, place);
        const rn_mcmc_draw *draw = draw_from(walker, parents);
        if (sums) {
            add_chances(draw, walker->model->score.candidate_count, sums);
            for (size_t i = 0; i < parents->count; i++)
                sums[parents->items[i]]++;
        }
        size_t chosen = pick(draw, block_count(walker->model), random);
        if (chosen != RN_NONE)
            rn_mcmc_set_add(parents, chosen);
    }
}

static double log_likelihood(const rn_mcmc_walker *walker, const rn_mcmc_set *parents)
{
    return walker->model->score.evaluate(walker->family, walker->scratch, parents, NULL);
}

void rn_mcmc_walk_tempered(rn_mcmc_walker *walker, rn_mcmc_set parents[RN_MCMC_HEATS],
                           rn_random *random, size_t steps, double *sums)
{
    for (size_t done = 0; done < steps; done += STEPS_BETWEEN_TRADES) {
        double scores[RN_MCMC_HEATS];
        for (size_t h = RN_MCMC_HEATS; h--;) {
            walker->heat = h;
            rn_mcmc_walk(walker, &parents[h], random, rn_min(STEPS_BETWEEN_TRADES, steps - done),
                         h ? NULL : sums);
            scores[h] = log_likelihood(walker, &parents[h]);
        }
        for (size_t h = RN_MCMC_HEATS - 1; h; h--) {
            if (log(rn_random_uniform(random)) >
                (POWERS[h - 1] - POWERS[h]) * (scores[h] - scores[h - 1]))
                continue;
            rn_mcmc_set hotter = parents[h];
            parents[h] = parents[h - 1];
            parents[h - 1] = hotter;
            scores[h - 1] = scores[h];
        }
    }
}

double rn_mcmc_walker_score(const rn_mcmc_walker *walker, const rn_mcmc_set *parents)
{
    return log_likelihood(walker, parents) +
           rn_mcmc_log_prior(walker->model, &walker->prior, parents);
}

/* Drops the parents that do harm. Returns the log factor by which the sets that lack one of the
 * others add to the sum. */
static double prune(rn_mcmc_walker *walker, rn_mcmc_set *parents)
{
    double score = rn_mcmc_walker_score(walker, parents), factor = 1;
    for (size_t place = parents->count; place-- > walker->prior.required.count;) {
        rn_mcmc_set fewer = *parents;
        rn_mcmc_set_remove(&fewer, place);
        double without = rn_mcmc_walker_score(walker, &fewer);
        if (without > score) {
            *parents = fewer;
            score = without;
        } else {
            factor *= 1 + exp(without - score);
        }
    }
    return log(factor);
}

double rn_mcmc_walker_climb(rn_mcmc_walker *walker, rn_mcmc_set *parents)
{
    size_t count = walker->model->score.candidate_count;
    rn_mcmc_draw *draw = &walker->draws[0];
    draw->key = 0;
    double evidence = prune(walker, parents);
    for (;;) {
        double score = fill_log_odds(walker, parents, draw->weights);
        size_t best = 0;
        for (size_t j = 1; j < count; j++)
            best = draw->weights[j] > draw->weights[best] ? j : best;
        if (!(draw->weights[best] > 0)) {
            exponentiate(draw, block_count(walker->model), 1);
            return evidence + score + rn_mcmc_log_prior(walker->model, &walker->prior, parents) +
                   logf(draw->total);
        }
        evidence += log1pf(expf(-fminf(draw->weights[best], 60)));
        rn_mcmc_set_add(parents, best);
    }
}
