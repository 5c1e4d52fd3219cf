/* The design that samples' names spell, as in WT_6h_rep2. */
#ifndef RN_FORMATS_EXPRESSION_NAMING_H
#define RN_FORMATS_EXPRESSION_NAMING_H

#include "formats/expression/sheet.h"

/* Fills a sheet, empty but for its decimal mark, with an entry for each name. Names of columns are
 * compared, and the series is what sets them apart. The series in a file's name is read from that
 * name alone, so that it is the same whichever other files have arrived. */
int rn_sheet_from_names(const char *const *names, size_t count, bool of_files, rn_sheet *sheet);
/* Whether the names are stages of development, such as E14.5 and P3, on no one clock. */
bool rn_names_are_stages(const char *const *names, size_t count);

#endif
