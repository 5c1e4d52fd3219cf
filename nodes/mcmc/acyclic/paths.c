#include "nodes/mcmc/acyclic/paths.h"

#include <string.h>

rn_mcmc_paths rn_mcmc_paths_new(const rn_mcmc_model *model, rn_arena *arena)
{
    size_t count = model->regulator_count, words = rn_blocks(count, 64);
    return (rn_mcmc_paths){.model = model,
                           .words = words,
                           .order = RN_NEW(arena, size_t, count),
                           .below = RN_NEW(arena, uint64_t, count * words),
                           .counts = RN_NEW(arena, size_t, count),
                           .compelled = RN_NEW(arena, uint32_t, count)};
}

bool rn_mcmc_paths_update(rn_mcmc_paths *paths, const rn_mcmc_set *parents)
{
    const size_t *genes = paths->model->regulators;
    size_t count = paths->model->regulator_count, words = paths->words, *children = paths->counts;
    memset(children, 0, count * sizeof(size_t));
    memset(paths->below, 0, count * words * sizeof(uint64_t));
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i < parents[genes[j]].count; i++)
            children[parents[genes[j]].items[i]]++;
    /* The order fills from its end: a regulator is placed once its children are. */
    size_t open = count;
    for (size_t j = 0; j < count; j++)
        if (!children[j])
            paths->order[--open] = j;
    for (size_t place = count; place > open;) {
        size_t child = paths->order[--place];
        paths->below[child * words + child / 64] |= UINT64_C(1) << child % 64;
        for (size_t i = 0; i < parents[genes[child]].count; i++) {
            size_t parent = parents[genes[child]].items[i];
            for (size_t w = 0; w < words; w++)
                paths->below[parent * words + w] |= paths->below[child * words + w];
            if (--children[parent] == 0)
                paths->order[--open] = parent;
        }
    }
    return open == 0;
}

/* A bit for each parent whose edge is compelled, given those of its last parent in the order. */
static uint32_t compelled_parents(const rn_mcmc_set *own, size_t last, const rn_mcmc_set *above,
                                  uint32_t compelled_above)
{
    uint32_t compelled = 0;
    for (size_t i = 0; i < above->count; i++) {
        if (!(compelled_above >> i & 1))
            continue;
        size_t place = rn_mcmc_set_find(own, above->items[i]);
        if (place == RN_NONE)
            return UINT32_MAX;
        compelled |= 1U << place;
    }
    for (size_t i = 0; i < own->count; i++)
        if (own->items[i] != last && rn_mcmc_set_find(above, own->items[i]) == RN_NONE)
            return UINT32_MAX;
    return compelled;
}

void rn_mcmc_paths_count_reversible(rn_mcmc_paths *paths, const rn_mcmc_set *parents, float *counts)
{
    const size_t *genes = paths->model->regulators;
    size_t count = paths->model->regulator_count, *places = paths->counts;
    for (size_t place = 0; place < count; place++) {
        size_t child = paths->order[place];
        const rn_mcmc_set *own = &parents[genes[child]];
        places[child] = place;
        if (!own->count)
            continue;
        size_t last = own->items[0];
        for (size_t i = 1; i < own->count; i++)
            last = places[own->items[i]] > places[last] ? own->items[i] : last;
        paths->compelled[child] =
            compelled_parents(own, last, &parents[genes[last]], paths->compelled[last]);
        for (size_t i = 0; i < own->count; i++)
            counts[child * count + own->items[i]] += (float)!(paths->compelled[child] >> i & 1);
    }
}
