/* The process annotations in a GO annotation file (GAF 1.0 to 2.2). */
#ifndef RN_FORMATS_GAF_H
#define RN_FORMATS_GAF_H

#include "formats/reader.h"

/* Columns, from 0. */
enum { RN_GAF_TERM = 4, RN_GAF_ASPECT = 8 };

typedef struct rn_annotation {
    uint32_t gene, term;
    bool experimental;
} rn_annotation;

/* Starts as {0}. */
typedef struct rn_annotations {
    rn_names genes;    /* the symbols of all rows, whatever their aspect */
    rn_texts *aliases; /* for each gene its database id, then its synonyms */
    rn_names terms;
    rn_annotation *items; /* without NOT rows and evidence ND */
    size_t alias_capacity, count, capacity;
    size_t negated, no_data;
    rn_arena arena;
} rn_annotations;

int rn_gaf_read(const char *path, const rn_reading *reading, rn_annotations *annotations,
                rn_error *error);
void rn_annotations_free(rn_annotations *annotations);

#endif
