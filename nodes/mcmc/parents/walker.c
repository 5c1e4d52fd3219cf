#include "nodes/mcmc/parents/walker.h"

#include <math.h>
#include <string.h>

enum { CACHED_WEIGHTS = 1 << 17, DRAW_OVERHEAD = 24, FEWEST_DRAWS = 16, STEPS_BETWEEN_TRADES = 4 };

static const double LOOKUP_WORK = 0.04;
static const float POWERS[RN_MCMC_HEATS] = {1, 0.7F, 0.45F};

bool rn_mcmc_walker_open(rn_mcmc_walker *walker, const rn_mcmc_model *model, size_t draws,
                         rn_arena *arena)
{
    size_t candidates = model->score.candidate_count;
    size_t count =
        rn_min(rn_max(CACHED_WEIGHTS / (candidates + DRAW_OVERHEAD), FEWEST_DRAWS), draws);
    *walker = (rn_mcmc_walker){.model = model,
                               .scratch = model->score.scratch(model->score.data, arena),
                               .prior.log_odds = RN_NEW(arena, float, candidates),
                               .draws = rn_mcmc_draws_new(count, candidates, arena),
                               .keys = RN_NEW(arena, uint64_t, count),
                               .draw_count = count};
    return !arena->failed;
}

void rn_mcmc_walker_aim(rn_mcmc_walker *walker, size_t target, const void *family)
{
    walker->family = family;
    walker->work = 0;
    rn_mcmc_prior_of(walker->model, target, &walker->prior);
    memset(walker->keys, 0, walker->draw_count * sizeof(uint64_t));
}

/* Fills the weights with each candidate's log odds of being added. Returns the parents' score. */
static double fill_log_odds(rn_mcmc_walker *walker, const rn_mcmc_set *parents, float *weights)
{
    const rn_mcmc_model *model = walker->model;
    double score = model->score.evaluate(walker->family, walker->scratch, parents, weights);
    for (size_t j = 0; walker->heat && j < model->score.candidate_count; j++)
        weights[j] *= POWERS[walker->heat];
    rn_mcmc_add_prior(model, &walker->prior, parents, weights);
    return score;
}

static const rn_mcmc_draw *draw_from(rn_mcmc_walker *walker, const rn_mcmc_set *parents)
{
    uint64_t key = rn_mcmc_set_key(parents, walker->heat);
    size_t slot = rn_mcmc_slot(key, walker->draw_count);
    rn_mcmc_draw *draw = &walker->draws[slot];
    walker->work += walker->keys[slot] == key ? LOOKUP_WORK : 1;
    if (walker->keys[slot] != key) {
        walker->keys[slot] = key;
        fill_log_odds(walker, parents, draw->weights);
        rn_mcmc_draw_weigh(draw, parents->count - walker->prior.required.count);
    }
    return draw;
}

void rn_mcmc_walk(rn_mcmc_walker *walker, rn_mcmc_set *parents, rn_random *random, size_t steps,
                  double *sums)
{
    for (size_t step = 0; step < steps; step++) {
        rn_mcmc_drop(parents, walker->prior.required.count, random);
        rn_mcmc_draw_parent(draw_from(walker, parents), parents, random, sums);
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

static double score_of(const rn_mcmc_walker *walker, const rn_mcmc_set *parents)
{
    return rn_mcmc_log_posterior(walker->model, walker->family, &walker->prior, walker->scratch,
                                 parents);
}

/* Drops the parents that do harm. Returns the log factor by which the sets that lack one of the
 * others add to the sum. */
static double prune(rn_mcmc_walker *walker, rn_mcmc_set *parents)
{
    double score = score_of(walker, parents), factor = 1;
    for (size_t place = parents->count; place-- > walker->prior.required.count;) {
        rn_mcmc_set fewer = *parents;
        rn_mcmc_set_remove(&fewer, place);
        double without = score_of(walker, &fewer);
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
    walker->keys[0] = 0;
    double evidence = prune(walker, parents);
    for (;;) {
        double score = fill_log_odds(walker, parents, draw->weights);
        size_t best = 0;
        for (size_t j = 1; j < count; j++)
            best = draw->weights[j] > draw->weights[best] ? j : best;
        if (!(draw->weights[best] > 0)) {
            /* With nothing to drop, adding none counts twice. */
            rn_mcmc_draw_weigh(draw, 0);
            return evidence + score + rn_mcmc_log_prior(walker->model, &walker->prior, parents) +
                   logf(draw->total - 1);
        }
        evidence += log1pf(expf(-fminf(draw->weights[best], 60)));
        rn_mcmc_set_add(parents, best);
    }
}
