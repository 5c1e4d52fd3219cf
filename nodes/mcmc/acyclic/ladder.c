#include "nodes/mcmc/acyclic/ladder.h"

#include "numerics/order.h"
#include "numerics/vectorize.h"

#include <string.h>

enum { LANES = 16 };

/* A rung's orders have their posterior raised to this power. */
static const double POWERS[RN_MCMC_RUNGS] = {1, 0.7, 0.45, 0.25};

/* Of moving one regulator, for each regulator that there is. */
static const double MOVING_WORK = 3;

bool rn_mcmc_ladder_open(rn_mcmc_ladder *ladder, const rn_mcmc_shortlists *shortlists,
                         rn_random random, rn_arena *arena)
{
    size_t count = shortlists->count;
    *ladder = (rn_mcmc_ladder){.shortlists = shortlists,
                               .random = random,
                               .sizes = RN_NEW(arena, float, count),
                               .arrivals = RN_NEW(arena, float, count),
                               .weights = RN_NEW(arena, float, count + LANES),
                               .steps = RN_NEW(arena, double, count),
                               .ranking = RN_NEW(arena, size_t, count),
                               .bits = RN_NEW(arena, uint32_t, count),
                               .undo = RN_NEW(arena, rn_mcmc_undo, count)};
    for (size_t r = 0; r < RN_MCMC_RUNGS; r++) {
        uint32_t *room = RN_NEW(arena, uint32_t, 4 * count);
        if (arena->failed)
            return false;
        ladder->rungs[r] =
            (rn_mcmc_rung){room, room + count, room + 2 * count, room + 3 * count, 0};
    }
    return true;
}

/* q builds an order by drawing, from the regulators whose parents are placed, one in proportion to
 * its size: itself and its share of its descendants. For a forest that makes all orders equally
 * likely, and for a sparse network nearly so, which keeps acceptance high. */
RN_VECTORIZED static double log_q(rn_mcmc_ladder *ladder, const rn_mcmc_rung *rung)
{
    size_t count = ladder->shortlists->count;
    float *sizes = ladder->sizes, *arrivals = ladder->arrivals;
    memset(sizes, 0, count * sizeof(float));
    memset(arrivals, 0, count * sizeof(float));
    double open = 0, numerator = 1, denominator = 1, sum = 0;
    for (size_t place = count; place--;) {
        size_t child = rung->order[place], ready = 0;
        const uint32_t *members = ladder->shortlists->lists[child].members.items;
        float size = ++sizes[child];
        uint32_t mask = rung->parents[child];
        float share = mask ? size / (float)__builtin_popcount(mask) : 0;
        for (; mask; mask &= mask - 1) {
            size_t parent = members[__builtin_ctz(mask)];
            sizes[parent] += share;
            ready = rn_max(ready, rung->places[parent] + 1);
        }
        open += size;
        arrivals[ready] += size;
        numerator *= size;
        denominator *= open;
        open -= arrivals[place];
        if (denominator > 1e200) {
            sum += log(numerator / denominator);
            numerator = denominator = 1;
        }
    }
    return sum + log(numerator / denominator);
}

static uint32_t earlier_than(const rn_mcmc_shortlist *list, const rn_mcmc_rung *rung, size_t place)
{
    uint32_t mask = 0;
    for (size_t m = 0; m < list->members.count; m++)
        mask |= (uint32_t)(rung->places[list->members.items[m]] < place) << m;
    return mask;
}

static rn_mcmc_set parents_on(const rn_mcmc_ladder *ladder, const rn_mcmc_rung *rung, size_t child)
{
    return rn_mcmc_shortlist_set(&ladder->shortlists->lists[child], rung->parents[child]);
}

/* Draws an order from q as a race: each regulator waits for its parents, and then for an
 * exponential time whose rate is its size. */
static void draw_order(rn_mcmc_ladder *ladder, rn_mcmc_rung *rung, const size_t *sorted)
{
    size_t count = ladder->shortlists->count;
    float *sizes = ladder->sizes;
    double *leads = ladder->steps; /* minus the times */
    memset(sizes, 0, count * sizeof(float));
    for (size_t place = count; place--;) {
        rn_mcmc_set own = parents_on(ladder, rung, sorted[place]);
        float size = ++sizes[sorted[place]];
        for (size_t i = 0; i < own.count; i++)
            sizes[own.items[i]] += size / (float)own.count;
    }
    for (size_t place = 0; place < count; place++) {
        size_t child = sorted[place];
        rn_mcmc_set own = parents_on(ladder, rung, child);
        double start = 0;
        for (size_t i = 0; i < own.count; i++)
            start = fmin(start, leads[own.items[i]]);
        double lead = start + log(rn_random_uniform(&ladder->random)) / sizes[child];
        leads[child] = lead < start ? lead : nextafter(start, -INFINITY);
    }
    rn_order_falling(leads, count, ladder->ranking);
    for (size_t place = 0; place < count; place++)
        rung->places[rung->order[place] = (uint32_t)ladder->ranking[place]] = (uint32_t)place;
}

void rn_mcmc_ladder_put(rn_mcmc_ladder *ladder, size_t rung, const rn_mcmc_set *parents,
                        const size_t *sorted)
{
    const rn_mcmc_shortlists *all = ladder->shortlists;
    rn_mcmc_rung *own = &ladder->rungs[rung];
    for (size_t j = 0; j < all->count; j++)
        own->parents[j] = rn_mcmc_shortlist_mask(&all->lists[j], &parents[j]);
    draw_order(ladder, own, sorted);
    for (size_t j = 0; j < all->count; j++)
        own->earlier[j] = earlier_than(&all->lists[j], own, own->places[j]);
    own->log_q = log_q(ladder, own);
}

static void move_to(rn_mcmc_rung *rung, size_t from, size_t to)
{
    uint32_t moved = rung->order[from];
    for (size_t place = from; place < to; place++)
        rung->places[rung->order[place] = rung->order[place + 1]] = (uint32_t)place;
    for (size_t place = from; place > to; place--)
        rung->places[rung->order[place] = rung->order[place - 1]] = (uint32_t)place;
    rung->places[rung->order[to] = moved] = (uint32_t)to;
}

/* Returns the sum of the weights. They have room for whole vectors. */
RN_VECTORIZED static float weigh_places(const double *scores, double most, float *weights,
                                        size_t count)
{
    float sum = 0;
#pragma omp simd
    for (size_t place = 0; place < count; place++)
        weights[place] = (float)(scores[place] - most);
    memset(weights + count, 0, LANES * sizeof(float));
    rn_mcmc_exponentiate(weights, 0, rn_blocks(count, LANES) * LANES);
#pragma omp simd reduction(+ : sum)
    for (size_t place = 0; place < count; place++)
        sum += weights[place];
    return sum;
}

/* Draws a place for one regulator from its posterior, with the others in their order. */
static size_t draw_place(rn_mcmc_ladder *ladder, const rn_mcmc_rung *rung, size_t moved,
                         double power)
{
    const rn_mcmc_shortlists *all = ladder->shortlists;
    const rn_mcmc_shortlist *own = &all->lists[moved];
    size_t count = all->count, from = rung->places[moved];
    /* What passing the regulator before each place does to its score, and to the moved one's mask.
     */
    double *steps = ladder->steps;
    uint32_t *bits = ladder->bits, mask = 0;
    memset(steps, 0, count * sizeof(double));
    memset(bits, 0, count * sizeof(uint32_t));
    for (size_t m = 0; m < own->members.count; m++) {
        size_t place = rung->places[own->members.items[m]];
        bits[place + (place < from)] = 1U << m;
    }
    for (size_t i = all->starts[moved]; i < all->starts[moved + 1]; i++) {
        rn_mcmc_listing listing = all->listings[i];
        const double *sums = all->lists[listing.child].sums;
        uint32_t earlier = rung->earlier[listing.child];
        size_t place = rung->places[listing.child];
        steps[place + (place < from)] = sums[earlier & ~listing.bit] - sums[earlier | listing.bit];
    }
    double others = 0, most = -INFINITY;
    for (size_t place = 0; place < count; place++) {
        others += steps[place];
        mask |= bits[place];
        steps[place] = power * (others + own->sums[mask]);
        most = steps[place] > most ? steps[place] : most;
    }
    float left = weigh_places(steps, most, ladder->weights, count) *
                 (float)rn_random_uniform(&ladder->random);
    size_t drawn = from;
    for (size_t place = 0; place < count && left >= 0; place++) {
        drawn = ladder->weights[place] > 0 ? place : drawn;
        left -= ladder->weights[place];
    }
    return drawn;
}

/* Draws new parents from a new mask, and notes what to restore. True if the parents changed. */
static bool replace(rn_mcmc_ladder *ladder, rn_mcmc_rung *rung, size_t child, uint32_t earlier)
{
    uint32_t parents = rung->parents[child];
    ladder->undo[ladder->undo_count++] =
        (rn_mcmc_undo){(uint32_t)child, rung->earlier[child], parents};
    rung->earlier[child] = earlier;
    rung->parents[child] =
        rn_mcmc_shortlist_draw(&ladder->shortlists->lists[child], earlier, &ladder->random);
    return rung->parents[child] != parents;
}

static void relocate(rn_mcmc_ladder *ladder, rn_mcmc_rung *rung, size_t moved, double power)
{
    const rn_mcmc_shortlists *all = ladder->shortlists;
    size_t from = rung->places[moved], to = draw_place(ladder, rung, moved, power);
    move_to(rung, from, to);
    ladder->undo_count = 0;
    bool changed = replace(ladder, rung, moved, earlier_than(&all->lists[moved], rung, to));
    for (size_t i = all->starts[moved]; i < all->starts[moved + 1]; i++) {
        rn_mcmc_listing listing = all->listings[i];
        uint32_t earlier = rung->earlier[listing.child];
        if ((to < rung->places[listing.child]) != ((earlier & listing.bit) != 0))
            changed |= replace(ladder, rung, listing.child, earlier ^ listing.bit);
    }
    if (!changed && to == from)
        return;
    double proposed = log_q(ladder, rung);
    if (proposed >= rung->log_q ||
        rn_random_uniform(&ladder->random) < exp(proposed - rung->log_q)) {
        rung->log_q = proposed;
        return;
    }
    move_to(rung, to, from);
    for (const rn_mcmc_undo *undo = ladder->undo; undo < ladder->undo + ladder->undo_count;
         undo++) {
        rung->earlier[undo->child] = undo->earlier;
        rung->parents[undo->child] = undo->parents;
    }
}

static double order_score(const rn_mcmc_ladder *ladder, const rn_mcmc_rung *rung)
{
    double sum = 0;
    for (size_t j = 0; j < ladder->shortlists->count; j++)
        sum += ladder->shortlists->lists[j].sums[rung->earlier[j]];
    return sum;
}

double rn_mcmc_ladder_sweep(rn_job *job, rn_mcmc_ladder *ladder, const size_t *moved, size_t count)
{
    rn_mcmc_rung *rungs = ladder->rungs;
    for (size_t r = 0; r < RN_MCMC_RUNGS; r++)
        for (size_t j = 0; j < count && !rn_job_cancelled(job); j++)
            relocate(ladder, &rungs[r], moved[j], POWERS[r]);
    for (size_t r = ladder->sweeps++ % 2; r + 1 < RN_MCMC_RUNGS; r += 2) {
        double gain = order_score(ladder, &rungs[r + 1]) - order_score(ladder, &rungs[r]);
        if (log(rn_random_uniform(&ladder->random)) < (POWERS[r] - POWERS[r + 1]) * gain) {
            rn_mcmc_rung colder = rungs[r];
            rungs[r] = rungs[r + 1];
            rungs[r + 1] = colder;
        }
    }
    return MOVING_WORK * (double)(RN_MCMC_RUNGS * count * (ladder->shortlists->count + 16));
}
