/* The cells of the tables that we write. */
#ifndef RN_BASE_CELLS_H
#define RN_BASE_CELLS_H

#include "base/buffer.h"

/* Adds text as a cell of a tab-separated table; NULL is NA. It is quoted if need be, and gets a
 * leading ' if a spreadsheet would take it for a formula. */
void rn_cell_text(rn_buffer *buffer, const char *text);
/* Whether the text needs that leading '. */
bool rn_cell_needs_guard(const char *text);
/* The name that a cell stands for: the cell itself, or what follows our leading '. */
const char *rn_cell_unguard(const char *cell);

/* As %.7g, but many times faster, with whole numbers in full, and NA, Inf and -Inf. */
void rn_cell_number(rn_buffer *buffer, double number);
/* With as many digits as it takes to read the same number back. */
void rn_cell_exact(rn_buffer *buffer, double number);

/* The same two into so much room, all of which they may use. They return the text's end. */
enum { RN_CELL_NUMBER_ROOM = 32 };
char *rn_cell_put_number(char *text, double number);
char *rn_cell_put_exact(char *text, double number);

#endif
