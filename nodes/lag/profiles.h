/* Each gene's measurements in all series, as one direction. */
#ifndef RN_LAG_PROFILES_H
#define RN_LAG_PROFILES_H

#include "nodes/lag/shapes.h"

/* A multiple of 16, and at most `longest`. */
size_t rn_lag_profile_length(const rn_lag_shapes *shapes, size_t longest);
/* Fills the zeroed profiles[gene * length + place], and whitens them. Times beyond `length` are
 * added onto the first with random signs, which keeps products of genes right on average. */
int rn_lag_profiles_fill(rn_job *job, const rn_lag_shapes *shapes, size_t length, float *profiles);

#endif
