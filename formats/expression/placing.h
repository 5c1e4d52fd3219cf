/* The design of one file, from all that is known of its samples. */
#ifndef RN_FORMATS_EXPRESSION_PLACING_H
#define RN_FORMATS_EXPRESSION_PLACING_H

#include "formats/expression/design.h"

/* One file while it is being placed. */
typedef struct rn_placing {
    rn_matrix *matrix;
    const char **names;
    /* Its samples are all of one time, so they join other files' in a series. */
    bool is_slice;
    rn_sheet own_names;
    const rn_sheet *named; /* own_names, or that of all slices */
    size_t first_named;
    bool series_from_sheet;
} rn_placing;

typedef struct rn_designing {
    const rn_sheet *sheet;
    const rn_hints *hints;
    rn_design *design;
    bool *listed; /* for each entry of the sheet, whether a sample has found it */
} rn_designing;

/* Sets the samples' times, or the matrix's problem. A sample that is left out loses its key. */
void rn_place_in_time(const rn_designing *state, rn_placing *file);

#endif
