#include "nodes/mcmc/acyclic/shortlist.h"

#include "numerics/vectorize.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 4 };

/* The merit of a parent for each unit of probability that it is a child, or shares one. Edges below
 * the last probability are not followed to the other parents of their child. */
static const float CHILD_MERIT = 0.5F, SPOUSE_MERIT = 0.1F, UNLIKELY = 0.05F;
static const double IMPOSSIBLE = -1e10;
/* A set is never drawn if one of its own subsets is better by this much. */
static const double NEGLIGIBLE = 14;

static bool open_lists(rn_mcmc_shortlists *shortlists, const rn_mcmc_model *model, rn_arena *arena)
{
    size_t count = model->regulator_count, size = shortlists->size, sets = 0;
    for (uint32_t mask = 0; mask < 1U << size; mask++)
        sets += (size_t)__builtin_popcount(mask) <= model->max_parents;
    *shortlists = (rn_mcmc_shortlists){size, count, RN_NEW(arena, rn_mcmc_shortlist, count),
                                       RN_NEW(arena, rn_mcmc_listing, count * size),
                                       RN_NEW(arena, size_t, count + 1)};
    rn_mcmc_choice *choices = RN_NEW(arena, rn_mcmc_choice, count * sets);
    double *sums = RN_NEW(arena, double, count << size);
    for (size_t j = 0; !arena->failed && j < count; j++)
        shortlists->lists[j] =
            (rn_mcmc_shortlist){.choices = choices + j * sets, .sums = sums + (j << size)};
    return !arena->failed;
}

static rn_mcmc_set choose_members(const rn_mcmc_model *model, const rn_mcmc_prior *prior,
                                  size_t size, float *merits)
{
    rn_mcmc_set members = prior->required;
    for (size_t j = 0; j < model->regulator_count; j++)
        if (prior->log_odds[j] < RN_MCMC_NEVER / 2)
            merits[j] = -INFINITY;
    while (members.count < size) {
        size_t best = 0;
        for (size_t j = 1; j < model->regulator_count; j++)
            best = merits[j] > merits[best] ? j : best;
        if (merits[best] == -INFINITY)
            break;
        merits[best] = -INFINITY;
        rn_mcmc_set_add(&members, best);
    }
    return members;
}

typedef struct scorer {
    rn_mcmc_shortlist *list;
    const rn_mcmc_model *model;
    const void *family;
    const rn_mcmc_prior *prior;
    void *scratch;
} scorer;

static double score_of(const scorer *self, const rn_mcmc_set *parents)
{
    return rn_mcmc_log_posterior(self->model, self->family, self->prior, self->scratch, parents);
}

/* Scores the sets that add members from `first` on. Siblings go together, as they share work. */
static void score_supersets(const scorer *self, rn_mcmc_set *parents, uint32_t mask, size_t first)
{
    rn_mcmc_shortlist *list = self->list;
    for (size_t m = first; parents->count < self->model->max_parents && m < list->members.count;
         m++) {
        rn_mcmc_set_add(parents, list->members.items[m]);
        list->choices[list->choice_count++] =
            (rn_mcmc_choice){score_of(self, parents), mask | 1U << m};
        score_supersets(self, parents, mask | 1U << m, m + 1);
        parents->count--;
    }
}

/* Adds to each mask's sum that of the mask without its top bit, and rotates the bits, so that one
 * call for each bit sums over all subsets. */
RN_VECTORIZED static void add_halves(const double *sums, double *rotated, size_t half)
{
    float shares[1 << (RN_MCMC_SHORTLIST_SIZE - 1)];
#pragma omp simd
    for (size_t i = 0; i < half; i++)
        shares[i] = (float)-fabs(sums[i] - sums[half + i]);
    rn_mcmc_exponentiate(shares, 0, half);
#pragma omp simd simdlen(16)
    for (size_t i = 0; i < half; i++) {
        double without = sums[i], with = sums[half + i];
        rotated[2 * i] = without;
        rotated[2 * i + 1] = (without > with ? without : with) + logf(1 + shares[i]);
    }
}

static int compare_choices(const void *a, const void *b)
{
    const rn_mcmc_choice *first = a, *second = b;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    return first->mask < second->mask ? -1 : 1;
}

static void sum_subsets(rn_mcmc_shortlist *list)
{
    size_t bits = list->members.count, size = (size_t)1 << bits, kept = 0;
    double spare[1 << RN_MCMC_SHORTLIST_SIZE];
    double *from = bits % 2 ? spare : list->sums, *to = bits % 2 ? list->sums : spare;
    for (size_t mask = 0; mask < size; mask++)
        from[mask] = IMPOSSIBLE;
    for (size_t c = 0; c < list->choice_count; c++)
        from[list->choices[c].mask] = list->choices[c].score;
    for (size_t bit = 0; bit < bits; bit++) {
        add_halves(from, to, size / 2);
        double *spent = from;
        from = to;
        to = spent;
    }
    for (size_t c = 0; c < list->choice_count; c++)
        if (list->choices[c].score > list->sums[list->choices[c].mask] - NEGLIGIBLE)
            list->choices[kept++] = list->choices[c];
    list->choice_count = kept;
    qsort(list->choices, kept, sizeof(rn_mcmc_choice), compare_choices);
}

static void score_sets(rn_mcmc_shortlist *list, const rn_mcmc_model *model, const void *family,
                       const rn_mcmc_prior *prior, void *scratch)
{
    rn_mcmc_set parents = prior->required;
    scorer self = {list, model, family, prior, scratch};
    uint32_t required = (1U << parents.count) - 1;
    list->choices[0] = (rn_mcmc_choice){score_of(&self, &parents), required};
    list->choice_count = 1;
    score_supersets(&self, &parents, required, parents.count);
    sum_subsets(list);
}

static void index_lists(rn_mcmc_shortlists *shortlists)
{
    size_t count = shortlists->count, *starts = shortlists->starts;
    memset(starts, 0, (count + 1) * sizeof(size_t));
    for (size_t child = 0; child < count; child++)
        for (size_t m = 0; m < shortlists->lists[child].members.count; m++)
            starts[shortlists->lists[child].members.items[m]]++;
    for (size_t j = 0; j < count; j++)
        starts[j + 1] += starts[j];
    for (size_t child = 0; child < count; child++)
        for (size_t m = 0; m < shortlists->lists[child].members.count; m++)
            shortlists->listings[--starts[shortlists->lists[child].members.items[m]]] =
                (rn_mcmc_listing){(uint32_t)child, 1U << m};
}

typedef struct filler {
    rn_job *job;
    rn_mcmc_shortlists *shortlists;
    const rn_mcmc_regulators *regulators;
    const rn_mcmc_target *targets;
} filler;

/* Reversing an edge needs the child on the parent's list, and the child's other parents too. */
static void weigh_merits(const filler *self, size_t own, float *merits)
{
    const size_t *genes = self->regulators->model->regulators;
    size_t count = self->shortlists->count;
    memcpy(merits, self->targets[genes[own]].probability, count * sizeof(float));
    for (size_t j = 0; j < count; j++) {
        const float *chances = self->targets[genes[j]].probability;
        merits[j] += CHILD_MERIT * chances[own];
        for (size_t i = 0; chances[own] > UNLIKELY && i < count; i++)
            merits[i] += SPOUSE_MERIT * chances[own] * chances[i];
    }
}

static int fill_block(void *context, size_t block)
{
    const filler *self = context;
    const rn_mcmc_regulators *all = self->regulators;
    size_t count = self->shortlists->count;
    rn_arena arena = {0};
    void *scratch = all->model->score.scratch(all->model->score.data, &arena);
    float *merits = RN_NEW(&arena, float, count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t j = block * BLOCK; !status && j < rn_min(count, (block + 1) * BLOCK); j++) {
        weigh_merits(self, j, merits);
        self->shortlists->lists[j].members =
            choose_members(all->model, &all->priors[j], self->shortlists->size, merits);
        score_sets(&self->shortlists->lists[j], all->model, all->families[j], &all->priors[j],
                   scratch);
        status = rn_job_cancelled(self->job) ? RN_ERROR_CANCELLED : RN_OK;
    }
    rn_arena_free(&arena);
    return status;
}

int rn_mcmc_shortlists_fill(rn_job *job, rn_mcmc_shortlists *shortlists,
                            const rn_mcmc_regulators *regulators, const rn_mcmc_target *targets,
                            rn_arena *arena)
{
    if (!shortlists->count && !open_lists(shortlists, regulators->model, arena))
        return RN_ERROR_MEMORY;
    int status = rn_job_parallel(job, rn_blocks(shortlists->count, BLOCK), fill_block,
                                 &(filler){job, shortlists, regulators, targets});
    if (!status)
        index_lists(shortlists);
    return status;
}

uint32_t rn_mcmc_shortlist_draw(const rn_mcmc_shortlist *list, uint32_t allowed, rn_random *random)
{
    float left = (float)rn_random_uniform(random);
    uint32_t drawn = 0;
    for (size_t c = 0; c < list->choice_count && left >= 0; c++) {
        if (list->choices[c].mask & ~allowed)
            continue;
        drawn = list->choices[c].mask;
        left -= expf((float)(list->choices[c].score - list->sums[allowed]));
    }
    return drawn;
}

rn_mcmc_set rn_mcmc_shortlist_set(const rn_mcmc_shortlist *list, uint32_t mask)
{
    rn_mcmc_set set = {0};
    for (; mask; mask &= mask - 1)
        rn_mcmc_set_add(&set, list->members.items[__builtin_ctz(mask)]);
    return set;
}

uint32_t rn_mcmc_shortlist_mask(const rn_mcmc_shortlist *list, const rn_mcmc_set *parents)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < parents->count; i++) {
        size_t place = rn_mcmc_set_find(&list->members, parents->items[i]);
        mask |= place == RN_NONE ? 0 : 1U << place;
    }
    return mask;
}
