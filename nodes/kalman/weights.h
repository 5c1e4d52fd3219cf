/* The sparse matrix W that joins genes to processes. */
#ifndef RN_KALMAN_WEIGHTS_H
#define RN_KALMAN_WEIGHTS_H

#include "base/memory.h"

typedef struct rn_kalman_link {
    size_t set, gene;
    double weight;
    double listed; /* the weight that the sets give; 0 for a link that was learned */
} rn_kalman_link;

typedef struct rn_kalman_weights {
    size_t set_count, gene_count, count;
    rn_kalman_link *links;        /* by set, then gene */
    size_t *start;                /* set s has the links from start[s] up to start[s + 1] */
    size_t *by_gene, *gene_start; /* likewise, the places in `links` of each gene's links */
} rn_kalman_weights;

/* Given the three counts and the links in any order, sorts them and fills in the rest. */
int rn_kalman_weights_index(rn_kalman_weights *weights, rn_arena *arena);
/* Leaves out the links of weight 0, after going back to the listed weights if `as_listed`. */
int rn_kalman_weights_copy(const rn_kalman_weights *weights, bool as_listed, rn_arena *arena,
                           rn_kalman_weights *copy);
/* Keeps gene g as number place[g], unless that is RN_NONE. */
int rn_kalman_weights_select(const rn_kalman_weights *weights, const size_t *place,
                             size_t gene_count, rn_arena *arena, rn_kalman_weights *selected);

static inline size_t rn_kalman_sets_of(const rn_kalman_weights *weights, size_t gene)
{
    return weights->gene_start[gene + 1] - weights->gene_start[gene];
}

static inline const rn_kalman_link *rn_kalman_link_of(const rn_kalman_weights *weights, size_t gene,
                                                      size_t index)
{
    return &weights->links[weights->by_gene[weights->gene_start[gene] + index]];
}

/* totals = W' values */
void rn_kalman_project(const rn_kalman_weights *weights, const double *values, double *totals);
/* values += scale W levels */
void rn_kalman_expand(const rn_kalman_weights *weights, const double *levels, double scale,
                      double *values);
/* Each set's level if it were the only one, from the values less `centre` that are not NaN, and
 * the sum of their squared weights. A set without any has level 0. */
void rn_kalman_average(const rn_kalman_weights *weights, const double *values, double centre,
                       double *levels, double *sizes);

#endif
