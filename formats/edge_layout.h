/* Finds how a file of pairs is laid out, from its first rows. */
#ifndef RN_FORMATS_EDGE_LAYOUT_H
#define RN_FORMATS_EDGE_LAYOUT_H

#include "formats/edges.h"

/* Column names, best first, for rn_row_find. */
#define RN_REGULATOR_WORDS \
    "regulator sourcegenesymbol tf source gene1 from parent transcriptionfactor regulators tfs " \
    "tfname tfid tfsymbol tfgene regulatorgene regulatorygene regulatorname regulatorid " \
    "sourcegene sourcenode sourceid factor reg src node1 genea upstream gsname geneset set term " \
    "pathway process"
#define RN_GENE_WORDS "gene genesymbol symbol geneid genename orf"

/* How many columns are looked at to find the layout. */
enum { RN_EDGE_COLUMNS = 64 };

typedef enum rn_edge_form {
    RN_EDGE_ROWS, /* a pair in each row */
    RN_EDGE_SIF,  /* regulator, relation, targets */
    RN_EDGE_GRID, /* a cell for each pair */
} rn_edge_form;

typedef struct rn_edge_layout {
    rn_edge_form form;
    bool has_header;
    bool certain;          /* the file cannot be a GMT */
    size_t shift;          /* 1 if the header lacks a cell above the row names */
    bool row_names;        /* of a grid */
    uint64_t text_columns; /* a bit for each column of a grid that describes the rows */
    /* Columns, or RN_NONE. A 0 in `label`, or else in `score`, marks a non-edge. */
    size_t regulator, target, sign, stimulation, inhibition, label, score, lag;
    size_t measure;  /* numbers under an unknown name, which could be the score */
    int score_flags; /* RN_EDGE_PROBABILITY, RN_EDGE_WEIGHT or RN_EDGE_FALLING */
} rn_edge_layout;

/* Reads the first row, which is copied into the arena, and looks ahead from there. */
int rn_edge_layout_find(rn_reader *reader, rn_arena *arena, rn_row *first, rn_edge_layout *layout,
                        rn_error *error);
/* For a file that is known to be a ranking: finds it a score, or notes that it has none. */
void rn_edge_layout_rank(rn_reader *reader, const rn_row *first, rn_edge_layout *layout);

/* 1 or -1 for a cell such as "+", "-0.5" or "Repression"; otherwise 0. */
int rn_sign_of(const char *cell, rn_decimal decimal);
/* 1 or 0 for a cell such as "TRUE" or "no"; otherwise -1. */
int rn_truth_of(const char *cell);

#endif
