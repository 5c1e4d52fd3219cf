/* Regulators against all genes. Memory grows with the genes and the pairs kept, not those tried. */
#ifndef RN_LAG_SCREEN_H
#define RN_LAG_SCREEN_H

#include "nodes/lag/model.h"

/* Puts each regulator's `best` most probable new targets in `found`, which has room for them all.
 * A regulator's result does not depend on which others are screened. */
int rn_lag_screen(rn_job *job, const rn_lag_model *model, const size_t *regulators, size_t count,
                  size_t best, rn_lag_pair *found, size_t *found_count);

#endif
