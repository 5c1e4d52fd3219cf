/* A regulator's likeliest parents, with the score of every set of them and the sums that order
 * MCMC needs. Sets are bit masks over the shortlist. */
#ifndef RN_MCMC_ACYCLIC_SHORTLIST_H
#define RN_MCMC_ACYCLIC_SHORTLIST_H

#include "nodes/mcmc/model.h"
#include "numerics/random.h"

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

/* The arena tells of failure. */
rn_mcmc_shortlist rn_mcmc_shortlist_new(const rn_mcmc_model *model, rn_arena *arena);
/* Takes the allowed regulators with the most merit, which it overwrites, and scores their sets. */
void rn_mcmc_shortlist_fill(rn_mcmc_shortlist *list, const rn_mcmc_model *model, const void *family,
                            const rn_mcmc_prior *prior, void *scratch, float *merits);
/* Draws a subset of `allowed` by its posterior. */
uint32_t rn_mcmc_shortlist_draw(const rn_mcmc_shortlist *list, uint32_t allowed, rn_random *random);
rn_mcmc_set rn_mcmc_shortlist_set(const rn_mcmc_shortlist *list, uint32_t mask);

#endif
