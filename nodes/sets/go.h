/* Gene sets from the Gene Ontology. */
#ifndef RN_SETS_GO_H
#define RN_SETS_GO_H

#include "formats/collection.h"

/* The choices of the option `evidence`. */
enum { RN_EVIDENCE_AUTO, RN_EVIDENCE_EXPERIMENTAL, RN_EVIDENCE_ALL };

typedef struct rn_go_options {
    const char *gaf, *obo;
    long threshold;
    double overlap;
    int evidence;
} rn_go_options;

/* Reads both files at once, and fills an empty collection with the selected processes. */
int rn_sets_from_go(const rn_go_options *options, const rn_reading *reading,
                    rn_collection *collection, rn_error *error);

#endif
