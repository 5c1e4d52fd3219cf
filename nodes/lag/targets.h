/* What a regulator's known targets say of another gene: how much it moves as they do, over all
 * samples, and whether it is known to follow regulators whose targets move so. */
#ifndef RN_LAG_TARGETS_H
#define RN_LAG_TARGETS_H

#include "nodes/lag/timing.h"

enum { RN_LAG_LONGEST_PROFILE = 1024 };

typedef struct rn_lag_targets {
    size_t gene_count, length;
    float *profiles;   /* [gene][length], whitened and of length 1 */
    float *covariance; /* of the profiles */
    double spread;     /* the standard deviation of the product of two random genes' profiles */
    const rn_lag_pair *known; /* sorted */
    size_t known_count;
    struct rn_lag_gene_links *links; /* for each gene */
} rn_lag_targets;

/* A regulator's known targets, perhaps less one. */
typedef struct rn_lag_regulon {
    size_t regulator, count;
    double square; /* of the sum */
    double spread; /* of the sum's product with a random gene's profile */
    _Alignas(64) float sum[RN_LAG_LONGEST_PROFILE];
} rn_lag_regulon;

/* The first two are in standard deviations of random genes. */
typedef struct rn_lag_likeness {
    double to_regulator, to_targets, through_partners;
} rn_lag_likeness;

/* What the signs of a regulator's known targets say of another's. Above 0 is for activation. */
typedef struct rn_lag_sign_hints {
    double habit;    /* the log ratio of activated to repressed targets */
    double likeness; /* to the activated ones, less that to the repressed ones */
} rn_lag_sign_hints;

int rn_lag_targets_build(rn_job *job, const rn_lag_shapes *shapes, const rn_lag_pair *known,
                         size_t known_count, rn_arena *arena, rn_lag_targets *targets);
bool rn_lag_has_targets(const rn_lag_targets *targets, size_t regulator);
bool rn_lag_is_known(const rn_lag_targets *targets, size_t regulator, size_t target);
/* `left_out` is one of the regulator's known targets, or RN_NONE. */
void rn_lag_regulon_of(const rn_lag_targets *targets, size_t regulator, size_t left_out,
                       rn_lag_regulon *regulon);
/* The gene must not be in the regulon. */
rn_lag_likeness rn_lag_liken(const rn_lag_targets *targets, const rn_lag_regulon *regulon,
                             size_t gene);
/* If the pair is known, its own sign is left out. */
rn_lag_sign_hints rn_lag_hint_sign(const rn_lag_targets *targets, size_t regulator, size_t gene);

#endif
