/* The gene lists that samples come with, and the merging of their repeated ids. */
#ifndef RN_SCALING_LISTS_H
#define RN_SCALING_LISTS_H

#include "base/names.h"
#include "study/series.h"

/* Constant once made. Rows whose ids have one stem are one gene. */
typedef struct rn_gene_list {
    size_t family; /* the same for lists of the same genes, in any order */

    size_t row_count;
    const char **ids, **stems;
    uint32_t *numbers; /* of each row's gene, among the genes of all lists */
    uint32_t *places;  /* of each row's gene, among this list's */

    size_t gene_count;
    const char **names; /* the rows' own spelling if they agree on one, or else the stem */

    /* Repeated gene r has the rows from repeat_rows[repeat_starts[r]] up to the next one's. */
    size_t repeat_count, most_rows;
    uint32_t *repeat_starts, *repeat_rows;

    struct rn_gene_list *earlier;
    rn_arena arena;
} rn_gene_list;

/* Starts as {0}. */
typedef struct rn_gene_lists {
    rn_gene_list *newest;
    rn_names genes, families;
    uint32_t *marks; /* for each gene, all 0 between calls */
    size_t mark_capacity;
} rn_gene_lists;

/* Finds or adds the list in the frame's `genes`. */
int rn_scaling_take_list(rn_gene_lists *lists, const rn_frame *frame, const rn_gene_list **list,
                         rn_error *error);
void rn_scaling_free_lists(rn_gene_lists *lists);

/* A gene's name, given the one so far, or NULL, and one more spelling. */
const char *rn_scaling_agree_name(const char *name, const char *spelling, const char *stem);

/* Only values strictly between these are measurements. */
typedef struct rn_fences {
    double low, high;
} rn_fences;

/* Makes all other values NaN. */
void rn_scaling_fence(rn_fences fences, double *values, size_t count);

/* From a value for each row to one for each of `width` genes, NaN where there is none. `places` is
 * the list's `places` or `numbers`. Counts are added, and other values give their median. `room`
 * holds most_rows numbers. */
void rn_scaling_merge(const rn_gene_list *list, const uint32_t *places, size_t width,
                      const double *values, rn_scale scale, rn_fences fences, double *room,
                      double *merged);

#endif
