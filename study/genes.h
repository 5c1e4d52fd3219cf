/* Gene ids: their canonical form, and finding a user's name among a matrix's ids. */
#ifndef RN_STUDY_GENES_H
#define RN_STUDY_GENES_H

#include "base/memory.h"
#include "base/names.h"

/* The length of the id's canonical form, which is its start: an Ensembl id loses its version and
 * "_PAR_Y". Any other id, such as AC069544.1, is whole. */
size_t rn_gene_stem(const char *id);

enum { RN_DATE_GENE_SIZE = 8 };
/* Excel turns SEPT2 into 2-Sep. True if the id is such a date, and then `gene` is its symbol. 1-Mar
 * and 2-Mar each stand for two genes, and are left alone. */
bool rn_gene_undo_date(const char *id, char gene[RN_DATE_GENE_SIZE]);

/* How a name was found, best first. */
typedef enum rn_gene_match {
    RN_GENE_EXACT,
    RN_GENE_BY_STEM,
    RN_GENE_BY_CASE,
    RN_GENE_ABSENT,
} rn_gene_match;

typedef struct rn_gene_index rn_gene_index;

/* Lives in the arena, and points to the ids, which may be in any order. NULL without memory. Any
 * number of threads may search it. */
const rn_gene_index *rn_gene_index_new(const char *const *ids, size_t count, rn_arena *arena);
/* The place of the id that matches best. RN_NONE if none does, or if several match equally
 * loosely. `how` may be NULL. */
size_t rn_gene_find(const rn_gene_index *index, const char *name, rn_gene_match *how);

/* Writes a few of the ids and their likely kind for a message, and returns text:
 * "ENSG00000141510, ENSG00000171862, ... (likely Ensembl gene ids)". */
const char *rn_genes_describe(const char *const *ids, size_t count, char *text, size_t size);

#endif
