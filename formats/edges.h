/* Lists of directed pairs: regulators and targets, or sets and their genes. */
#ifndef RN_FORMATS_EDGES_H
#define RN_FORMATS_EDGES_H

#include "formats/reader.h"

typedef struct rn_edge {
    size_t regulator, target; /* places in the list's names */
    double score;             /* a weight, probability or other score; NaN if there is none */
    double lag;               /* NaN if there is none */
    int sign;                 /* 1, -1, or 0 if unknown */
    bool present;             /* false for a 0: a known non-edge */
    bool probability;         /* the score is one */
    bool signed_score;        /* the score is a weight, whose sign is no part of its strength */
    bool conflicting;         /* listed with both signs, so it has neither */
} rn_edge;

/* Starts as {0}. */
typedef struct rn_edges {
    rn_names names;
    rn_edge *items; /* each pair once, by the regulator's name and then the target's */
    size_t count, capacity;
    bool keep_empty_cells; /* set it to get a matrix's zeros as non-edges */
} rn_edges;

/* Adds a file's pairs to the list. It may be a table with or without a header, SIF, a DREM grid or
 * an adjacency matrix. A file without any pair is an error. */
int rn_edges_read(const char *path, const rn_reading *reading, rn_edges *edges, rn_error *error);
/* The same, from a reader that has given no row yet. */
int rn_edges_take(rn_reader *reader, rn_edges *edges, rn_error *error);
void rn_edges_free(rn_edges *edges);
/* The score as a rank: higher is surer. */
double rn_edge_strength(const rn_edge *edge);

/* Adds the names in a list of regulators, or the regulators of a table of pairs. */
int rn_regulators_read(const char *path, const rn_reading *reading, rn_names *names,
                       rn_error *error);

#endif
