/* A regulator's likeliest parents, with the score of every set of them and the sums that order
 * MCMC needs. Sets are bit masks over the shortlist. */
#ifndef RN_MCMC_ACYCLIC_SHORTLIST_H
#define RN_MCMC_ACYCLIC_SHORTLIST_H

#include "nodes/mcmc/acyclic/dag.h"
#include "nodes/mcmc/posterior.h"

enum { RN_MCMC_SHORTLIST_SIZE = 12 };

typedef struct rn_mcmc_choice {
    double score;
    uint32_t mask;
} rn_mcmc_choice;

typedef struct rn_mcmc_shortlist {
    rn_mcmc_set members;     /* the required parents first */
    rn_mcmc_choice *choices; /* best first */
    size_t choice_count;
    /* For each mask, the log of the summed posterior of its subsets; very low if it lacks a
     * required parent. */
    double *sums;
} rn_mcmc_shortlist;

/* A place on some regulator's shortlist. */
typedef struct rn_mcmc_listing {
    uint32_t child, bit;
} rn_mcmc_listing;

typedef struct rn_mcmc_shortlists {
    size_t size; /* the most members of a list */
    size_t count;
    rn_mcmc_shortlist *lists;
    /* Regulator j's listings run from starts[j] to starts[j + 1]. */
    rn_mcmc_listing *listings;
    size_t *starts;
} rn_mcmc_shortlists;

/* Chooses each list by the targets' probabilities so far, and scores its sets. The shortlists start
 * with only their size, and may be filled again. */
int rn_mcmc_shortlists_fill(rn_job *job, rn_mcmc_shortlists *shortlists,
                            const rn_mcmc_regulators *regulators, const rn_mcmc_target *targets,
                            rn_arena *arena);

/* Draws a subset of `allowed` by its posterior. */
uint32_t rn_mcmc_shortlist_draw(const rn_mcmc_shortlist *list, uint32_t allowed, rn_random *random);
rn_mcmc_set rn_mcmc_shortlist_set(const rn_mcmc_shortlist *list, uint32_t mask);
/* Of those parents that are on the list. */
uint32_t rn_mcmc_shortlist_mask(const rn_mcmc_shortlist *list, const rn_mcmc_set *parents);

#endif
