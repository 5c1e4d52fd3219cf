/* The "sets" frame, and the matching of its genes to a matrix's. */
#ifndef RN_STUDY_SETS_H
#define RN_STUDY_SETS_H

#include "base/memory.h"
#include "base/names.h"
#include "runnel_node.h"

/* Gene sets under their own gene names. */
typedef struct rn_sets {
    size_t set_count, gene_count, member_count;
    const char *const *names; /* distinct */
    const char *const *ids;   /* a GO id or a description for each set, or ""; may be NULL */
    const char *const *genes; /* distinct; some may be in no set */
    const rn_texts *aliases;  /* for each gene its id, then its synonyms; may be NULL */
    /* Membership m puts genes[gene[m]] in set[m]. A negative weight is repression. */
    const size_t *set, *gene;
    const double *weight; /* may be NULL when packing: all 1 */
} rn_sets;

/* Adds the keys to a frame begun with rn_job_result(job, "sets", "sets"). */
void rn_sets_pack(rn_packer *packer, const rn_sets *sets);
/* Checks the frame. The sets point into it and into the arena. */
int rn_sets_read(const rn_frame *frame, rn_arena *arena, rn_sets *sets, rn_error *error);

/* The sets that a matrix measures, by name, as a sparse matrix with a row for each. Set s has the
 * members from start[s] up to start[s + 1], each once, by rising gene. */
typedef struct rn_members {
    size_t set_count;
    const char **names, **ids;
    size_t *listed; /* for each set, how many genes it had before matching */
    size_t *start;
    size_t *gene; /* places in the matrix's list */
    double *weight;

    size_t listed_genes, found_genes;   /* distinct genes of all the sets */
    size_t matrix_genes, covered_genes; /* the matrix's genes, and those that some set lists */
    size_t found_by_stem, found_by_case, found_by_alias;
    size_t gene_descriptions; /* sets whose id is a gene of the matrix, if most are */
    /* Sets with fewer than `minimum` genes found follow the others in the first four arrays. */
    size_t minimum, dropped_count;
} rn_members;

/* Matches as rn_gene_find does; an id or symbol outranks another gene's synonym. With few or no
 * matches, the error shows ids from both sides, and the counts are still filled in. */
int rn_sets_match(const rn_sets *sets, const char *const *genes, size_t gene_count, size_t minimum,
                  rn_arena *arena, rn_members *members, rn_error *error);
/* Tells the user the share matched, how, and which sets were dropped. */
void rn_members_note(const rn_members *members, rn_job *job);
/* The table "set_coverage" (process, id, listed, found, used) of kept and dropped sets. */
rn_frame *rn_members_table(const rn_members *members, const rn_job *job);

#endif
