/* Answers each live sample with an estimate from what has arrived so far. */
#ifndef RN_KALMAN_ONLINE_H
#define RN_KALMAN_ONLINE_H

#include "runnel_node.h"

typedef struct rn_kalman_online rn_kalman_online;

/* NULL without memory. */
rn_kalman_online *rn_kalman_online_new(size_t min_genes, bool plain);
void rn_kalman_online_free(rn_kalman_online *online);

/* Retains a "sets" frame or a model's body. */
void rn_kalman_online_use(rn_kalman_online *online, const rn_frame *sets);
/* Takes a "sample" frame from scaling. The answer is an "activity" frame, or NULL for a sample that
 * is not part of a time course or that comes before the sets. After RN_ERROR_CANCELLED the
 * sample can be given again. */
int rn_kalman_online_answer(rn_job *job, rn_kalman_online *online, const rn_frame *frame,
                            rn_frame **answer, rn_error *error);
/* Whether a large collection must be prepared before this sample can be answered. */
bool rn_kalman_online_is_slow(rn_kalman_online *online, const rn_frame *frame);

#endif
