#include "nodes/mcmc/acyclic/dag.h"

#include <math.h>
#include <string.h>

enum { MOST_MEMOS = 1 << 18, MEMOS_A_PAIR = 32, MOST_GAINS = 1 << 21, GAIN_ROWS_A_PAIR = 4 };

/* A pool of k parents has 2 * 3^k deals, so each one past the cheap size makes it rarer. */
enum { CHEAP_POOL = 2, LARGEST_POOL = 7, RARER = 4 };
/* A deal that is worse than the present one by this much is never drawn. */
static const double NEGLIGIBLE = 20;

/* Work beside the score's, for each regulator that a step weighs and for each set it looks at. */
static const double WEIGHING_WORK = 0.2, SET_WORK = 4, SCORING_WORK = 20;

typedef struct rn_mcmc_memo {
    uint64_t key;
    double value;
} rn_mcmc_memo;

int rn_mcmc_regulators_open(rn_job *job, rn_mcmc_regulators *regulators, const rn_mcmc_model *model,
                            rn_arena *arena)
{
    size_t count = model->regulator_count;
    *regulators = (rn_mcmc_regulators){model, RN_NEW(arena, const void *, count),
                                       RN_NEW(arena, rn_mcmc_prior, count)};
    return rn_mcmc_open_targets(job, model, model->regulators, count, regulators->families,
                                regulators->priors, arena);
}

bool rn_mcmc_dag_open(rn_mcmc_dag *dag, const rn_mcmc_regulators *regulators, rn_random random,
                      rn_arena *arena)
{
    const rn_mcmc_score *score = &regulators->model->score;
    size_t count = regulators->model->regulator_count, words = rn_blocks(count, 64);
    size_t memos = rn_min(MEMOS_A_PAIR * count * count, MOST_MEMOS);
    size_t rows = rn_min(GAIN_ROWS_A_PAIR * count * count, MOST_GAINS / count);
    *dag = (rn_mcmc_dag){.regulators = regulators,
                         .parents = RN_NEW(arena, rn_mcmc_set, count),
                         .keys = RN_NEW(arena, uint64_t, count),
                         .children = RN_NEW(arena, uint64_t, count * words),
                         .words = words,
                         .random = random,
                         .memos = RN_NEW(arena, rn_mcmc_memo, memos),
                         .gain_keys = RN_NEW(arena, uint64_t, rows),
                         .gains = RN_NEW(arena, float, rows *count),
                         .memo_count = memos,
                         .gain_count = rows,
                         .scratch = score->scratch(score->data, arena),
                         .draw = rn_mcmc_draws_new(1, count, arena),
                         .seen = RN_NEW(arena, uint64_t, 2 * words),
                         .queue = RN_NEW(arena, uint32_t, count)};
    for (size_t j = 0; !arena->failed && j < count; j++)
        rn_mcmc_dag_set(dag, j, &regulators->priors[j].required);
    return !arena->failed;
}

static void toggle_child(rn_mcmc_dag *dag, size_t child)
{
    for (size_t i = 0; i < dag->parents[child].count; i++)
        dag->children[dag->parents[child].items[i] * dag->words + child / 64] ^=
            rn_mcmc_bit_of(child);
}

void rn_mcmc_dag_set(rn_mcmc_dag *dag, size_t child, const rn_mcmc_set *parents)
{
    toggle_child(dag, child);
    dag->parents[child] = *parents;
    dag->keys[child] = rn_mcmc_set_key(parents, child);
    toggle_child(dag, child);
}

/* The log odds of adding each regulator to these parents. */
static const float *gains_of(rn_mcmc_dag *dag, size_t child, const rn_mcmc_set *parents)
{
    const rn_mcmc_regulators *all = dag->regulators;
    uint64_t key = rn_mcmc_set_key(parents, child);
    size_t slot = rn_mcmc_slot(key, dag->gain_count), count = all->model->regulator_count;
    float *gains = dag->gains + slot * count;
    if (dag->gain_keys[slot] != key) {
        dag->gain_keys[slot] = key;
        all->model->score.evaluate(all->families[child], dag->scratch, parents, gains);
        rn_mcmc_add_prior(all->model, &all->priors[child], parents, gains);
        dag->work += SCORING_WORK * parents->count + (double)count * all->model->score.cost;
    }
    return gains;
}

/* Fills the queue with a regulator and its descendants, and returns their number. */
static size_t list_descendants(rn_mcmc_dag *dag, size_t top)
{
    size_t words = dag->words, count = 1;
    memset(dag->seen, 0, words * sizeof(uint64_t));
    dag->queue[0] = (uint32_t)top;
    /* A generation at a time, so that the inner loop does not branch. */
    for (size_t done = 0; done < count;) {
        uint64_t *restrict next = dag->seen + words;
        memset(next, 0, words * sizeof(uint64_t));
        for (; done < count; done++) {
            const uint64_t *children = dag->children + dag->queue[done] * words;
            for (size_t w = 0; w < words; w++)
                next[w] |= children[w];
        }
        for (size_t w = 0; w < words; w++) {
            for (uint64_t found = next[w] & ~dag->seen[w]; found; found &= found - 1)
                dag->queue[count++] = (uint32_t)(w * 64 + (size_t)__builtin_ctzll(found));
            dag->seen[w] |= next[w];
        }
    }
    return count;
}

void rn_mcmc_dag_redraw(rn_mcmc_dag *dag, size_t child, size_t steps, double *sums)
{
    size_t required = dag->regulators->priors[child].required.count;
    size_t descendants = list_descendants(dag, child), count = dag->draw->count;
    rn_mcmc_set parents = dag->parents[child];
    for (size_t step = 0; step < steps; step++) {
        rn_mcmc_drop(&parents, required, &dag->random);
        memcpy(dag->draw->weights, gains_of(dag, child, &parents), count * sizeof(float));
        for (size_t i = 0; i < descendants; i++)
            dag->draw->weights[dag->queue[i]] = RN_MCMC_NEVER;
        rn_mcmc_draw_weigh(dag->draw, parents.count - required);
        rn_mcmc_draw_parent(dag->draw, &parents, &dag->random, sums);
    }
    rn_mcmc_dag_set(dag, child, &parents);
    dag->work += (double)steps * (SCORING_WORK + WEIGHING_WORK * (double)count);
}

/* True if a path other than their own edge leads from the parent to the child. */
static bool has_detour(rn_mcmc_dag *dag, size_t parent, size_t child)
{
    memset(dag->seen, 0, dag->words * sizeof(uint64_t));
    dag->queue[0] = (uint32_t)child;
    for (size_t i = 0, count = 1; i < count; i++) {
        const rn_mcmc_set *above = &dag->parents[dag->queue[i]];
        for (const uint32_t *j = above->items; j < above->items + above->count; j++) {
            if (*j == parent && i > 0)
                return true;
            if (*j != parent && !(dag->seen[*j / 64] & rn_mcmc_bit_of(*j))) {
                dag->seen[*j / 64] |= rn_mcmc_bit_of(*j);
                dag->queue[count++] = *j;
            }
        }
    }
    return false;
}

/* One end of an edge. Its hands are masks over the pool, after which comes the other end. */
typedef struct edge_end {
    size_t regulator;
    uint32_t offers[LARGEST_POOL + 1];
    unsigned hand;
    double scores[2 << LARGEST_POOL];
} edge_end;

/* Gives both ends their offers and their present hands. Returns the size of the pool, which may be
 * too large for that. */
static size_t pool_parents(const rn_mcmc_dag *dag, edge_end ends[2])
{
    rn_mcmc_set pool = {0};
    for (edge_end *end = ends; end < ends + 2; end++) {
        const rn_mcmc_set *parents = &dag->parents[end->regulator];
        end->hand = 0;
        for (size_t i = 0; i < parents->count; i++) {
            if (parents->items[i] == ends[1].regulator)
                continue;
            size_t place = rn_min(rn_mcmc_set_find(&pool, parents->items[i]), pool.count);
            if (place == LARGEST_POOL)
                return LARGEST_POOL + 1;
            if (place == pool.count)
                rn_mcmc_set_add(&pool, parents->items[i]);
            end->hand |= 1U << place;
        }
    }
    for (size_t e = 0; e < 2; e++) {
        memcpy(ends[e].offers, pool.items, sizeof ends[e].offers);
        ends[e].offers[pool.count] = (uint32_t)ends[!e].regulator;
    }
    ends[0].hand |= 1U << pool.count;
    return pool.count;
}

/* False if the prior rules the hand out. */
static bool set_of(const rn_mcmc_dag *dag, const edge_end *end, unsigned hand, rn_mcmc_set *parents)
{
    const rn_mcmc_prior *prior = &dag->regulators->priors[end->regulator];
    size_t size = 0;
    *parents = prior->required;
    for (; hand; hand &= hand - 1, size++) {
        size_t j = end->offers[__builtin_ctz(hand)];
        if (prior->log_odds[j] > RN_MCMC_NEVER / 2)
            rn_mcmc_set_add(parents, j);
        else if (rn_mcmc_set_find(&prior->required, j) == RN_NONE)
            return false;
    }
    return size == parents->count && size <= dag->regulators->model->max_parents;
}

static void score_hands(rn_mcmc_dag *dag, edge_end *end, unsigned hands)
{
    const rn_mcmc_regulators *all = dag->regulators;
    size_t j = end->regulator;
    uint64_t keys[2 << LARGEST_POOL];
    for (unsigned hand = 0; hand < hands; hand++) {
        keys[hand] = hand ? keys[hand & (hand - 1)] + rn_mcmc_hash(end->offers[__builtin_ctz(hand)])
                          : rn_mcmc_set_key(&(rn_mcmc_set){0}, j);
        rn_mcmc_memo *memo = &dag->memos[rn_mcmc_slot(keys[hand], dag->memo_count)];
        rn_mcmc_set parents;
        if (memo->key == keys[hand]) {
            end->scores[hand] = memo->value;
        } else if (set_of(dag, end, hand, &parents)) {
            end->scores[hand] = rn_mcmc_log_posterior(all->model, all->families[j], &all->priors[j],
                                                      dag->scratch, &parents);
            *memo = (rn_mcmc_memo){keys[hand], end->scores[hand]};
            dag->work += SCORING_WORK + all->model->score.cost;
        } else {
            end->scores[hand] = -INFINITY;
        }
    }
    dag->work += SET_WORK * hands;
}

/* Draws a deal other than the present one, and returns their summed odds against it. */
static double draw_deal(rn_mcmc_dag *dag, const edge_end ends[2], unsigned hands, unsigned drawn[2])
{
    double present = ends[0].scores[ends[0].hand] + ends[1].scores[ends[1].hand];
    double best = 0, total = 0;
    for (unsigned first = 0; first < hands; first++) {
        /* The second end gets all that the first lacks, and any of the pool that it has. */
        unsigned pooled = first & (hands / 2 - 1), shared = 0;
        do {
            unsigned second = (~first & (hands - 1)) | shared;
            double gain = ends[0].scores[first] + ends[1].scores[second] - present;
            if (gain > best - NEGLIGIBLE && (first != ends[0].hand || second != ends[1].hand)) {
                if (gain > best) {
                    total *= exp(best - gain);
                    best = gain;
                }
                double weight = exp(gain - best);
                total += weight;
                if (rn_random_uniform(&dag->random) * total < weight) {
                    drawn[0] = first;
                    drawn[1] = second;
                }
            }
            shared = (shared - pooled) & pooled;
        } while (shared);
    }
    return total * exp(fmin(best, 2 * NEGLIGIBLE));
}

void rn_mcmc_dag_redeal(rn_mcmc_dag *dag, size_t parent, size_t child)
{
    /* Most edges are firm, and their remembered chance of a change spares the work. */
    uint64_t key = rn_mcmc_hash(dag->keys[child]) + dag->keys[parent];
    rn_mcmc_memo *change = &dag->memos[rn_mcmc_slot(key, dag->memo_count)];
    double luck = rn_random_uniform(&dag->random);
    dag->work += SET_WORK;
    if (change->key == key && luck >= change->value)
        return;
    edge_end ends[2];
    ends[0].regulator = child;
    ends[1].regulator = parent;
    size_t size = pool_parents(dag, ends);
    for (size_t k = CHEAP_POOL; k < size; k++)
        if (k == LARGEST_POOL || rn_random_below(&dag->random, RARER))
            return;
    dag->work += SCORING_WORK;
    if (has_detour(dag, parent, child))
        return;
    unsigned hands = 2U << size, drawn[2] = {0};
    score_hands(dag, &ends[0], hands);
    score_hands(dag, &ends[1], hands);
    double odds = draw_deal(dag, ends, hands, drawn);
    *change = (rn_mcmc_memo){key, odds / (odds + 1)};
    for (size_t e = 0; e < 2 && luck < change->value; e++) {
        rn_mcmc_set parents;
        set_of(dag, &ends[e], drawn[e], &parents);
        rn_mcmc_dag_set(dag, ends[e].regulator, &parents);
    }
}
