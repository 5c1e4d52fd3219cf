/* Expression profiles as directions in which no one response drowns the others. */
#ifndef RN_NUMERICS_WHITEN_H
#define RN_NUMERICS_WHITEN_H

#include "runnel_node.h"

/* Overwrites profiles (genes x samples, NaN is missing). Each column is centred and its gaps get
 * 0; each principal component is divided by sqrt(its variance + ridge x the mean variance); each
 * gene is scaled to length 1, or stays 0 if nothing was measured. Only products of two genes have
 * meaning: the axes are neither the samples nor the components. RN_ERROR_INPUT if the values are
 * too large to square. */
int rn_whiten(rn_job *job, float *profiles, size_t genes, size_t samples, double ridge);

#endif
