/* Where samples came from. One that comes again from the same origin under another key has moved,
 * and would otherwise count twice. */
#ifndef RN_NODES_LEDGER_ORIGINS_H
#define RN_NODES_LEDGER_ORIGINS_H

#include "base/names.h"
#include "runnel.h"

/* A sample, by the number of its key and the digest of its content. */
typedef struct rn_ledger_content {
    size_t key;
    uint64_t digest;
} rn_ledger_content;

/* Starts as {0}. */
typedef struct rn_ledger_origins {
    rn_names names;
    rn_ledger_content *last_given;
    size_t capacity;
} rn_ledger_origins;

/* NULL past the sample's last. */
const char *rn_ledger_origin_at(const rn_frame *sample, size_t index);
/* Whether each of the sample's origins last gave just this. */
bool rn_ledger_origins_gave(const rn_ledger_origins *origins, const rn_frame *sample,
                            rn_ledger_content content);
/* Records what an origin gives now, and exchanges it for what it gave before, if anything. */
int rn_ledger_origins_exchange(rn_ledger_origins *origins, const char *origin,
                               rn_ledger_content *content);
void rn_ledger_origins_free(rn_ledger_origins *origins);

#endif
