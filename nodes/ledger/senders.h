/* The last gene list of each sender. */
#ifndef RN_NODES_LEDGER_SENDERS_H
#define RN_NODES_LEDGER_SENDERS_H

#include "runnel_node.h"

typedef struct rn_ledger_genes {
    uint64_t sender;
    rn_frame *frame; /* that brought the list */
    const rn_value *names;
    size_t count;
    uint64_t digest;   /* of the list, in its order */
    uint64_t *digests; /* of each name */
} rn_ledger_genes;

/* Starts as {0}. */
typedef struct rn_ledger_senders {
    rn_ledger_genes *lists;
    size_t count, capacity;
} rn_ledger_senders;

/* Finds the list of a sample: its own, which is then remembered, or else its sender's last.
 * The list is valid until the next call. */
int rn_ledger_resolve_genes(rn_ledger_senders *senders, uint64_t sender, const rn_frame *sample,
                            const rn_ledger_genes **genes, rn_error *error);
void rn_ledger_forget_sender(rn_ledger_senders *senders, uint64_t sender);
void rn_ledger_senders_free(rn_ledger_senders *senders);

#endif
