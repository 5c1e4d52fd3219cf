/* What a table's first lines show: its separator, its decimal mark and where it begins. */
#ifndef RN_FORMATS_DIALECT_H
#define RN_FORMATS_DIALECT_H

#include "formats/reader.h"

/* Fills in what the reader's settings leave open. */
int rn_dialect_find(rn_reader *reader, rn_error *error);

#endif
