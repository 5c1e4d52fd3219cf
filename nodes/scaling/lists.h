/* The gene lists that samples come with, and the merging of their repeated ids. */
#ifndef RN_SCALING_LISTS_H
#define RN_SCALING_LISTS_H

#include "study/series.h"

/* Constant once made, but for `reference`, which only the online answer uses. */
typedef struct rn_gene_list {
    size_t number;
    size_t family; /* the number of the first list with the same genes, in any order */
    const char **ids;
    size_t row_count;

    /* Distinct genes, sorted by their canonical ids. Gene g has the rows from rows[start[g]] up to
     * rows[start[g + 1]]. */
    size_t gene_count;
    const char **stems;
    const char **names; /* the rows' own spelling if they agree on one, or else the stem */
    size_t *start, *rows, *first_rows;
    size_t most_rows;

    double *reference;
    rn_frame *frame;
    rn_arena arena;
} rn_gene_list;

typedef struct rn_gene_lists {
    rn_gene_list **items;
    size_t count, capacity;
} rn_gene_lists;

/* Finds or adds the list in the frame's `genes`. */
int rn_scaling_take_list(rn_gene_lists *lists, const rn_frame *frame, rn_gene_list **list,
                         rn_error *error);
void rn_scaling_free_lists(rn_gene_lists *lists);

/* From a value for each row to one for each gene, NaN unless finite. Counts are added, and other
 * values give their median. `merged` needs room for gene_count + most_rows numbers. */
void rn_scaling_merge(const rn_gene_list *list, const double *values, rn_scale scale,
                      double *merged);

#endif
