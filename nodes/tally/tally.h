/* The MDTC paper judges a pair by the number of series in which its confidence is over a half. */
#ifndef RN_TALLY_TALLY_H
#define RN_TALLY_TALLY_H

#include "formats/reader.h"
#include "study/genes.h"
#include "study/sets.h"
#include "study/table.h"

typedef struct rn_tally_pair {
    size_t regulator, target; /* places in `genes` */
    double series_count;
} rn_tally_pair;

/* The scored pairs of a table `pairs`. */
typedef struct rn_tally {
    rn_job *job;
    rn_arena arena;
    rn_names genes;
    const rn_gene_index *index;
    rn_tally_pair *pairs; /* sorted */
    size_t count;
} rn_tally;

/* What is known of one series beforehand. */
typedef struct rn_tally_condition {
    const char *series, *group; /* the group may be "" */
    double period;              /* of its cycle, or NaN */
} rn_tally_condition;

typedef struct rn_tally_conditions {
    rn_tally_condition *items; /* malloc'd; the names are in the arena */
    size_t count, capacity;
} rn_tally_conditions;

int rn_tally_read(const rn_table *pairs, rn_tally *tally);
/* The place of the pair in a row of a table, or RN_NONE. */
size_t rn_tally_find(const rn_tally *tally, const rn_table *table, size_t row);
/* For each pair, whether a "truth" table has it as true. The table may be NULL. */
bool *rn_tally_mark(rn_tally *tally, const rn_table *truth);
void rn_tally_free(rn_tally *tally);

/* A "scores" frame of the pairs' counts. */
rn_frame *rn_tally_scores(rn_tally *tally, const bool *real, const char *method);
/* The table `enrichment`: among the pairs that are not `real`, at each least count, the shares that
 * are bound and that share a set. Either of `bound` and `members` may be NULL. */
rn_frame *rn_tally_enrichment(rn_tally *tally, const bool *real, const bool *bound,
                              const rn_members *members);

int rn_tally_read_conditions(const char *path, const rn_reading *reading, rn_arena *arena,
                             rn_tally_conditions *conditions, rn_error *error);
/* Notes each series that the conditions lack. */
void rn_tally_note_strangers(rn_job *job, const rn_tally_conditions *conditions,
                             const rn_table *timescales);
/* The table `cycles`: timescales beside cycle lengths, both relative to the first series that has
 * a length. */
rn_frame *rn_tally_cycles(rn_job *job, const rn_tally_conditions *conditions,
                          const rn_table *timescales);
/* The table `groups`: how many pairs with `least` series or more act in just these groups. */
rn_frame *rn_tally_groups(rn_tally *tally, const rn_tally_conditions *conditions,
                          const rn_table *pair_series, double least);

#endif
