/* Words in static tables become codes, the same in all files. */
#ifndef RN_FORMATS_EXPRESSION_CATEGORIES_H
#define RN_FORMATS_EXPRESSION_CATEGORIES_H

#include "formats/expression/matrix.h"

/* Renumbers each variable's words as 0, 1, ... in their natural order. Passes over the matrices
 * that hold no words. */
int rn_code_categories(rn_matrix *const *matrices, size_t count, rn_error *error);

#endif
