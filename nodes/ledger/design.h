/* What samples must agree on: one kind in each series, and times that can be compared. It is
 * settled here, before a sample is acknowledged. */
#ifndef RN_NODES_LEDGER_DESIGN_H
#define RN_NODES_LEDGER_DESIGN_H

#include "base/names.h"
#include "runnel_node.h"

/* How many samples there are of something, and the value that they share. */
typedef struct rn_ledger_tally {
    size_t count, value;
} rn_ledger_tally;

/* Starts as {0}. */
typedef struct rn_ledger_design {
    const char *time_unit; /* of bare times, or NULL */
    rn_names series, clocks;
    rn_ledger_tally *kinds; /* by the number of the series */
    size_t kind_capacity;
    rn_ledger_tally clock;
} rn_ledger_design;

typedef struct rn_ledger_role {
    size_t series, kind;
    size_t clock; /* RN_NONE if the sample suits any */
} rn_ledger_role;

/* Finds the role of a checked sample, if it agrees with the others. `old` is that of the sample
 * which it replaces, or NULL. */
int rn_ledger_cast(rn_ledger_design *design, const rn_frame *sample, bool categories,
                   const rn_ledger_role *old, rn_ledger_role *role, rn_error *error);
void rn_ledger_count_in(rn_ledger_design *design, const rn_ledger_role *old, rn_ledger_role role);
void rn_ledger_count_out(rn_ledger_design *design, rn_ledger_role role);
void rn_ledger_design_free(rn_ledger_design *design);

#endif
