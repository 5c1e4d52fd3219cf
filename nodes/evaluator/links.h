/* The links of a result and of the truth, brought together. Both directions between two names are
 * filed under the lower of the names' numbers, so one walk meets all that is said about a pair. */
#ifndef RN_NODES_EVALUATOR_LINKS_H
#define RN_NODES_EVALUATOR_LINKS_H

#include "study/table.h"

enum { RN_EVALUATOR_RESULT, RN_EVALUATOR_TRUTH, RN_EVALUATOR_SIDES };

/* What the scores, or the labels, are like. */
typedef struct rn_evaluator_values {
    size_t positive, others; /* NaN is neither */
    bool graded;             /* some lie between 0 and 1 */
    bool unbounded;          /* some lie outside */
} rn_evaluator_values;

/* No link joins a name to itself. */
typedef struct rn_evaluator_links {
    struct rn_evaluator_link *items;
    size_t *starts; /* of each name's items, and their end */
    size_t name_count;
    rn_evaluator_values values[RN_EVALUATOR_SIDES];
    size_t possible;                    /* how many links the names could have */
    size_t shared_names, unknown_names; /* the result's names that the truth has, and lacks */
} rn_evaluator_links;

/* Joins the columns regulator and target; or for memberships, gene and process. */
int rn_evaluator_join(rn_job *job, const rn_table *result, const rn_table *truth, bool memberships,
                      rn_arena *arena, rn_evaluator_links *links);

/* Two names, by side and direction. The value is the highest score or label, or -infinity. */
typedef struct rn_evaluator_pair {
    double values[RN_EVALUATOR_SIDES][2];
    uint32_t rows[RN_EVALUATOR_SIDES][2]; /* in the table, plus one; 0 if it has none */
} rn_evaluator_pair;

typedef int rn_evaluator_visit(void *context, size_t block, const rn_evaluator_pair *pairs,
                               size_t count);

/* So few that each block can afford room for every name and every true link. */
size_t rn_evaluator_block_count(const rn_evaluator_links *links);
/* Visits each pair once, several at a time. The blocks run in parallel. */
int rn_evaluator_walk(rn_job *job, const rn_evaluator_links *links, rn_evaluator_visit *visit,
                      void *context);

#endif
