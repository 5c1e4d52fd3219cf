/* Paths and equivalence in an acyclic network, given as the parents of each gene. Only regulators
 * can lie on a cycle, so everything here is numbered by regulator. */
#ifndef RN_MCMC_ACYCLIC_PATHS_H
#define RN_MCMC_ACYCLIC_PATHS_H

#include "nodes/mcmc/model.h"

typedef struct rn_mcmc_paths {
    const rn_mcmc_model *model;
    size_t words;    /* in a set of regulators */
    size_t *order;   /* parents before children */
    uint64_t *below; /* for each regulator, the set of itself and its descendants */
    size_t *counts;
    uint32_t *compelled;
} rn_mcmc_paths;

/* The arena tells of failure. */
rn_mcmc_paths rn_mcmc_paths_new(const rn_mcmc_model *model, rn_arena *arena);
/* False if there is a cycle. */
bool rn_mcmc_paths_update(rn_mcmc_paths *paths, const rn_mcmc_set *parents);
/* After an update: adds 1 at [target * regulators + regulator] for each edge that points the other
 * way in some network with the same independences (Chickering 1995). */
void rn_mcmc_paths_count_reversible(rn_mcmc_paths *paths, const rn_mcmc_set *parents,
                                    float *counts);

static inline bool rn_mcmc_paths_reaches(const rn_mcmc_paths *paths, size_t from, size_t to)
{
    return paths->below[from * paths->words + to / 64] >> to % 64 & 1;
}

#endif
