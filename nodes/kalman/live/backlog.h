/* Takes live frames to online.h. Preparing a large collection takes seconds, for which no other
 * node should wait. So the sample that needs it, and all behind it, are left to work. */
#ifndef RN_KALMAN_BACKLOG_H
#define RN_KALMAN_BACKLOG_H

#include <pthread.h>

#include "nodes/kalman/live/online.h"

/* While it has frames, only work touches `online`. */
typedef struct rn_kalman_backlog {
    rn_kalman_online *online;
    size_t port; /* for the answers */
    pthread_mutex_t lock;
    struct rn_kalman_waiting *first, *last;
} rn_kalman_backlog;

/* Takes a "sample" or a "sets" frame. */
int rn_kalman_backlog_receive(rn_kalman_backlog *backlog, rn_node *node, const rn_input *input,
                              rn_error *error);
/* Answers all that wait, and all that come meanwhile. */
int rn_kalman_backlog_work(rn_kalman_backlog *backlog, rn_job *job);
/* Also frees `online`. */
void rn_kalman_backlog_free(rn_kalman_backlog *backlog);

#endif
