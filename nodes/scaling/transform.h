/* The arithmetic that batch and online scaling share. */
#ifndef RN_SCALING_TRANSFORM_H
#define RN_SCALING_TRANSFORM_H

#include "nodes/scaling/intake.h"

#define RN_COUNT_PSEUDOCOUNT 1.0

/* Of a sample's logs. Large ones call for rn_scaling_drop_absurd. */
typedef struct rn_oddities {
    size_t missing, large;
} rn_oddities;

/* Puts a sample's values on a log scale, in place. */
rn_oddities rn_scaling_transform(double *values, size_t count, rn_verdict verdict, double depth);

/* Whether samples of this kind are scaled for depth and composition. */
bool rn_scaling_needs_depth(rn_verdict verdict, size_t gene_count);

/* The genes by which depth is measured. */
typedef struct rn_reference {
    size_t count;
    uint32_t *places; /* among a sample's values */
    double *inverses; /* one over each gene's usual level */
} rn_reference;

/* The most common ratio of a value to its usual level. Where many are 0 or there are few, the ratio
 * of the sums; 1 if even that fails. `room` holds a number for each gene of the reference. */
double rn_scaling_depth(const double *values, const rn_reference *reference, double *room);

#endif
