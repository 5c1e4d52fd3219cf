/* Gene sets as they are read: from a GMT, or from a network whose regulators are the sets. */
#ifndef RN_FORMATS_COLLECTION_H
#define RN_FORMATS_COLLECTION_H

#include "formats/reader.h"
#include "study/sets.h"

typedef struct rn_membership {
    uint32_t set, gene;
    double weight;
} rn_membership;

/* Starts as {0}. */
typedef struct rn_collection {
    rn_names sets, genes;
    const char **ids; /* for each set */
    rn_membership *members;
    size_t id_capacity, member_count, member_capacity;
    rn_texts *aliases; /* for each gene, or NULL */
    rn_arena alias_texts, arena;
} rn_collection;

/* Adds the file's sets, telling its format by its content. */
int rn_collection_read(const char *path, const rn_reading *reading, rn_collection *collection,
                       rn_error *error);

/* The set's number, new or old. RN_NONE without memory. */
size_t rn_collection_add_set(rn_collection *collection, const char *name, const char *id);
bool rn_collection_add_member(rn_collection *collection, size_t set, size_t gene, double weight);
/* Ends the collecting. The view has each gene once in a set, and lasts as long as the collection.
 */
int rn_collection_view(rn_collection *collection, rn_sets *sets);
void rn_collection_free(rn_collection *collection);

#endif
