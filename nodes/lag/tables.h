/* The lag node's results as frames. */
#ifndef RN_LAG_TABLES_H
#define RN_LAG_TABLES_H

#include "nodes/lag/answers.h"

enum { RN_LAG_RESULTS, RN_LAG_ANSWERS }; /* the node's outputs */

/* The reply to a "pair" frame, under the names that it gave. NULL without memory. */
rn_frame *rn_lag_answer_frame(const rn_frame *pair, const rn_lag_answer *answer);
/* pairs, pair_series and pair_curves, and how shards of them join. The answers are sorted by name.
 */
int rn_lag_emit_pairs(rn_job *job, const rn_lag_model *model, const rn_lag_answer *answers,
                      size_t count, bool sharded);
/* timescales, and the held-out known pairs as scores and as the table calibration. */
int rn_lag_emit_model(rn_job *job, const rn_lag_model *model);

#endif
