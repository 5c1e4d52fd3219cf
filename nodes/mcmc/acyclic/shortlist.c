#include "nodes/mcmc/acyclic/shortlist.h"

#include "numerics/vectorize.h"

#include <stdlib.h>

static const double IMPOSSIBLE = -1e10;
/* A set is never drawn if one of its own subsets is better by this much. */
static const double NEGLIGIBLE = 14;

rn_mcmc_shortlist rn_mcmc_shortlist_new(const rn_mcmc_model *model, rn_arena *arena)
{
    size_t size = rn_min(RN_MCMC_SHORTLIST_SIZE, model->regulator_count - 1), sets = 0;
    for (uint32_t mask = 0; mask < 1U << size; mask++)
        sets += (size_t)__builtin_popcount(mask) <= model->max_parents;
    return (rn_mcmc_shortlist){.choices = RN_NEW(arena, rn_mcmc_choice, sets),
                               .sums = RN_NEW(arena, double, (size_t)1 << size)};
}

static rn_mcmc_set choose_members(const rn_mcmc_model *model, const rn_mcmc_prior *prior,
                                  float *merits)
{
    rn_mcmc_set members = prior->required;
    for (size_t j = 0; j < model->regulator_count; j++)
        if (prior->log_odds[j] < RN_MCMC_NEVER / 2)
            merits[j] = -INFINITY;
    while (members.count < RN_MCMC_SHORTLIST_SIZE) {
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
    return self->model->score.evaluate(self->family, self->scratch, parents, NULL) +
           rn_mcmc_log_prior(self->model, self->prior, parents);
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

void rn_mcmc_shortlist_fill(rn_mcmc_shortlist *list, const rn_mcmc_model *model, const void *family,
                            const rn_mcmc_prior *prior, void *scratch, float *merits)
{
    rn_mcmc_set members = choose_members(model, prior, merits), parents = prior->required;
    size_t known = 0;
    for (size_t m = 0; m < members.count; m++)
        known += rn_mcmc_set_find(&list->members, members.items[m]) != RN_NONE;
    if (list->choice_count && known == members.count)
        return;
    scorer self = {list, model, family, prior, scratch};
    uint32_t required = (1U << parents.count) - 1;
    list->members = members;
    list->choices[0] = (rn_mcmc_choice){score_of(&self, &parents), required};
    list->choice_count = 1;
    score_supersets(&self, &parents, required, parents.count);
    sum_subsets(list);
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
