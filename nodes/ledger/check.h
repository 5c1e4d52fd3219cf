/* What a sample or a pair must hold, and a digest of what it means. */
#ifndef RN_NODES_LEDGER_CHECK_H
#define RN_NODES_LEDGER_CHECK_H

#include "nodes/ledger/senders.h"
#include "study/series.h"

enum { RN_LEDGER_LONGEST_LABEL = 1000 };

/* The frame as the nodes downstream expect it: labels that came as numbers are strings, a sign is
 * a number, and `genes`, unless NULL, is its gene list. The same frame, retained, if it is so
 * already. NULL without memory. */
rn_frame *rn_ledger_plain_frame(const rn_frame *frame, const rn_value *genes);

/* Each takes a plain frame. The digest does not depend on the encoding or the order of genes.
 * `scale` is left as it is unless the sample names its own. */
int rn_ledger_check_sample(const rn_frame *frame, const rn_ledger_genes *genes, rn_scale *scale,
                           uint64_t *digest, rn_error *error);
int rn_ledger_check_pair(const rn_frame *pair, uint64_t *digest, rn_error *error);

#endif
