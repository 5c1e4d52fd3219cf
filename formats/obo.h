/* An ontology in the OBO format. */
#ifndef RN_FORMATS_OBO_H
#define RN_FORMATS_OBO_H

#include "formats/reader.h"

typedef struct rn_term {
    size_t name;                       /* its place in the ontology's `names` plus one, or 0 */
    size_t first_parent, parent_count; /* in the ontology's `parents`: is_a and part_of */
    size_t replacement; /* of an alt_id or an obsolete term: the other's number plus one */
    bool defined, obsolete;
    bool foreign; /* in a namespace other than biological_process */
} rn_term;

/* Terms are numbered as their ids are, whether defined or only mentioned. Starts as {0}. */
typedef struct rn_ontology {
    rn_names ids;
    rn_term *terms;
    size_t *parents;
    size_t term_capacity, parent_count, parent_capacity;
    rn_buffer names;
} rn_ontology;

int rn_obo_read(const char *path, const rn_reading *reading, rn_ontology *ontology,
                rn_error *error);
/* The current term that this one stands for, or RN_NONE. */
size_t rn_ontology_resolve(const rn_ontology *ontology, size_t term);
/* The term's id if it has no name. */
const char *rn_ontology_name(const rn_ontology *ontology, size_t term);
void rn_ontology_free(rn_ontology *ontology);

#endif
