/* Gives each sample its series, time and replicate: from the sheet, else from its file's
 * annotations, else from its name. */
#ifndef RN_FORMATS_EXPRESSION_DESIGN_H
#define RN_FORMATS_EXPRESSION_DESIGN_H

#include "formats/expression/sheet.h"

/* Holds what the samples' designs point to. Starts as {0}. */
typedef struct rn_design {
    rn_arena arena;
    rn_buffer notes; /* a line each */
} rn_design;

/* Fails only without memory: a file that cannot be placed gets a `problem`, and its samples no
 * series. May be done again, with more files or another sheet, which may be NULL. If the list of
 * files is complete, series that would share a name by accident are told apart. */
int rn_design_files(rn_matrix *const *matrices, size_t count, const rn_sheet *sheet,
                    const rn_hints *hints, bool complete, rn_design *design);
void rn_design_free(rn_design *design);

/* Turns a table whose rows, not its columns, are what the sheet lists. */
int rn_orient_by_sheet(rn_matrix *matrix, const rn_sheet *sheet);

#endif
