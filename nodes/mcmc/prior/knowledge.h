/* What is known before the expression data: who may regulate, and single edges. */
#ifndef RN_MCMC_PRIOR_KNOWLEDGE_H
#define RN_MCMC_PRIOR_KNOWLEDGE_H

#include "nodes/mcmc/data/matrix.h"
#include "nodes/mcmc/model.h"

typedef enum rn_mcmc_claim {
    RN_MCMC_LIKELY,
    RN_MCMC_REQUIRED,
    RN_MCMC_FORBIDDEN,
    RN_MCMC_LAGGED, /* likely on another scale of probability, so it may only raise an edge */
} rn_mcmc_claim;

typedef struct rn_mcmc_pair {
    const char *regulator, *target;
    rn_mcmc_claim claim;
    double probability; /* of a likely or lagged edge */
} rn_mcmc_pair;

typedef struct rn_mcmc_knowledge {
    rn_texts regulators;       /* with no items, every gene */
    const rn_mcmc_pair *pairs; /* in any order */
    size_t pair_count;
} rn_mcmc_knowledge;

/* Marks the genes that a list names, and fails if it names none. `what` the list holds goes into
 * messages. */
int rn_mcmc_mark_genes(rn_job *job, const char *what, rn_texts list, rn_texts genes, bool *marks,
                       rn_arena *arena, rn_error *error);
/* Sets the model's genes and regulators. */
int rn_mcmc_use_regulators(rn_job *job, rn_mcmc_model *model, const rn_mcmc_data *data,
                           const rn_mcmc_knowledge *knowledge, rn_arena *arena, rn_error *error);
/* Sets the model's hints. `rate` is the prior probability of an edge without one. */
int rn_mcmc_use_pairs(rn_job *job, rn_mcmc_model *model, const rn_mcmc_knowledge *knowledge,
                      double rate, rn_arena *arena, rn_error *error);
/* Moves the model's hints to where there is room for more, which must then be sorted in. NULL
 * without memory. */
rn_mcmc_hint *rn_mcmc_grow_hints(rn_mcmc_model *model, size_t more, rn_arena *arena);
void rn_mcmc_sort_hints(rn_mcmc_hint *hints, size_t count);
/* Fails if the required edges break one of the model's limits. */
int rn_mcmc_check_required(const rn_mcmc_model *model, rn_error *error);

#endif
