/* Lists of directed pairs: regulators and targets, or sets and their genes. */
#ifndef RN_FORMATS_EDGES_H
#define RN_FORMATS_EDGES_H

#include "formats/reader.h"

/* What is said of a pair. */
enum {
    RN_EDGE_PRESENT = 1,
    RN_EDGE_ABSENT = 2, /* marked 0, a known non-edge; PRESENT outweighs it */
    RN_EDGE_ACTIVATES = 4,
    RN_EDGE_REPRESSES = 8,
    RN_EDGE_CONFLICTING = RN_EDGE_ACTIVATES | RN_EDGE_REPRESSES,
    /* Of its score */
    RN_EDGE_PROBABILITY = 16,
    RN_EDGE_WEIGHT = 32,  /* the sign is no part of its strength */
    RN_EDGE_FALLING = 64, /* lower is surer */
};

/* Columns, with each pair once, in the order read. Starts as {0}. */
typedef struct rn_edges {
    rn_names names;
    uint32_t *regulators, *targets; /* numbers of names */
    double *scores;                 /* NaN if there is none */
    double *lags;                   /* the same; NULL if no file has any */
    uint8_t *flags;
    size_t count, capacity;
    /* To be set before reading */
    bool keep_empty_cells; /* a matrix's zeros are non-edges */
    bool ranked;           /* a column of numbers is the score, whatever its name */
} rn_edges;

/* Adds a file's pairs to the list. It may be a table with or without a header, SIF, a DREM grid or
 * an adjacency matrix. A file without any pair is an error. */
int rn_edges_read(const char *path, const rn_reading *reading, rn_edges *edges, rn_error *error);
/* The same, from a reader that has given no row yet. */
int rn_edges_take(rn_reader *reader, rn_edges *edges, rn_error *error);
void rn_edges_free(rn_edges *edges);

/* 1, -1, or 0 if it is unknown or conflicting. */
static inline int rn_edge_sign(const rn_edges *edges, size_t i)
{
    return !!(edges->flags[i] & RN_EDGE_ACTIVATES) - !!(edges->flags[i] & RN_EDGE_REPRESSES);
}

/* The score as a rank: higher is surer. */
static inline double rn_edge_strength(const rn_edges *edges, size_t i)
{
    double score =
        edges->flags[i] & RN_EDGE_WEIGHT ? __builtin_fabs(edges->scores[i]) : edges->scores[i];
    return edges->flags[i] & RN_EDGE_FALLING ? -score : score;
}

/* The pairs' places, by the regulator's name and then the target's. NULL without memory. */
const uint32_t *rn_edges_order(const rn_edges *edges, rn_arena *arena);

/* For the reader */

/* Makes room for so many more pairs. */
bool rn_edges_reserve(rn_edges *edges, size_t more, bool with_lags);
/* Adds pairs whose names are numbered as the list's are. */
bool rn_edges_append(rn_edges *edges, const rn_edges *more);

typedef struct rn_edge_repeats {
    size_t count, conflicts;
    const char *regulator, *target; /* of one pair with conflicting signs */
} rn_edge_repeats;

/* Joins each repeat with the pair's first listing. The outcome does not depend on their order. */
int rn_edges_join_repeats(rn_edges *edges, rn_edge_repeats *repeats);

/* Adds the names in a list of regulators, or the regulators of a table of pairs. */
int rn_regulators_read(const char *path, const rn_reading *reading, rn_names *names,
                       rn_error *error);

#endif
