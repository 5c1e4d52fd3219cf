/* The newest results of a server. Clients read from here at their own pace, so one that is slow
 * skips revisions and costs no memory. Starts as {0}. */
#ifndef RN_RUNTIME_BULLETIN_H
#define RN_RUNTIME_BULLETIN_H

#include "base/names.h"
#include "runnel.h"

typedef struct rn_posting {
    rn_frame *newest;
    rn_frame *final; /* the newest that is not provisional, or NULL */
    uint64_t serial;
} rn_posting;

typedef struct rn_bulletin {
    rn_names names; /* type and key */
    rn_posting *postings;
    size_t capacity;
    uint64_t serial;
} rn_bulletin;

/* Retains the result. */
int rn_bulletin_post(rn_bulletin *bulletin, const rn_frame *result);
void rn_bulletin_free(rn_bulletin *bulletin);

#endif
