/* The newest results of a server. Clients read from here at their own pace, so one that is slow
 * skips revisions and costs no memory. Starts as {0}. */
#ifndef RN_RUNTIME_BULLETIN_H
#define RN_RUNTIME_BULLETIN_H

#include "runnel.h"

typedef struct rn_posting {
    rn_frame *newest;
    rn_frame *final;               /* the newest that is not provisional, or NULL */
    uint64_t serial;
} rn_posting;

typedef struct rn_bulletin {
    rn_posting *postings; /* one for each type and key, by rising serial */
    size_t count, capacity;
    uint64_t serial;
} rn_bulletin;

/* Retains the result. */
int rn_bulletin_post(rn_bulletin *bulletin, const rn_frame *result);
void rn_bulletin_free(rn_bulletin *bulletin);

#endif
