/* Equally filled bins. */
#ifndef RN_NUMERICS_BINS_H
#define RN_NUMERICS_BINS_H

#include <stddef.h>

/* Replaces each value with its bin, from 0 for the lowest to bins - 1. Equal values share the bin
 * of their middle rank, and NaN stays. `scratch` has room for `count` doubles. */
void rn_bin_equally(double *values, size_t count, size_t bins, void *scratch);

#endif
