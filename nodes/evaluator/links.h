/* A result and the truth as one list of links between numbered names. */
#ifndef RN_NODES_EVALUATOR_LINKS_H
#define RN_NODES_EVALUATOR_LINKS_H

#include "nodes/evaluator/ranking.h"
#include "study/table.h"

#define RN_EVALUATOR_NO_ROW UINT32_MAX

typedef struct rn_evaluator_link {
    uint32_t from, to;
    double score; /* NaN if the result has none */
    double label; /* NaN if the truth has none */
    uint32_t result_row, truth_row;
} rn_evaluator_link;

typedef struct rn_evaluator_links {
    rn_evaluator_link *items; /* distinct; none joins a name to itself */
    size_t count;
    /* How many links there could be. If the truth lists false links too, only what it lists is
     * scored, and this is 0. */
    double possible;
    size_t shared_names, unknown_names; /* the result's names that the truth has, and lacks */
    /* Room for sorting. */
    rn_evaluator_link *spare;
    size_t *starts, name_count;
} rn_evaluator_links;

/* Joins the columns regulator and target; or for memberships, gene and process. */
int rn_evaluator_join(const rn_table *result, const rn_table *truth, bool memberships,
                      rn_arena *arena, rn_evaluator_links *links);
/* Makes one link of the two directions. It is true if either is. Probabilities are added; of other
 * scores the higher counts. */
void rn_evaluator_drop_directions(rn_evaluator_links *links);
int rn_evaluator_rank_links(const rn_evaluator_links *links, rn_evaluator_ranking *ranking);

#endif
