/* Chooses GO processes as Shi et al. 2007 do in section 2.5. */
#ifndef RN_SETS_SELECTION_H
#define RN_SETS_SELECTION_H

#include "formats/collection.h"
#include "formats/gaf.h"
#include "formats/obo.h"

typedef struct rn_selection_rule {
    size_t threshold; /* a process needs more genes than this */
    double overlap;   /* the share of its genes that it may have in common with a larger one */
    bool experimental;
} rn_selection_rule;

typedef struct rn_selection {
    /* Annotations, whatever their evidence, whose term is an alt_id or has a replacement; is
     * obsolete without one; or is not in the ontology. */
    size_t redirected, obsolete, unknown;
    size_t largest, overlapping, gene_count;
} rn_selection;

/* Adds the most specific terms that pass the threshold, counting their descendants' genes. Their
 * genes are numbered as in the annotations. */
int rn_sets_select(rn_job *job, const rn_ontology *ontology, const rn_annotations *annotations,
                   rn_selection_rule rule, rn_collection *collection, rn_selection *selection);

#endif
