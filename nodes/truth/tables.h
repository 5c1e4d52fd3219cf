/* Known answers that are laid out like the tables activity, timescales and predictions. */
#ifndef RN_TRUTH_TABLES_H
#define RN_TRUTH_TABLES_H

#include "formats/reader.h"
#include "study/table.h"

enum { RN_TRUTH_KINDS = 3 };

/* Adds the file's rows to those of its kind, begun if need be. If it is of no such kind, `taken`
 * is false and the reader is as it was. */
int rn_truth_take_table(rn_reader *reader, bool predictions, rn_rows *rows[RN_TRUTH_KINDS],
                        bool *taken, rn_error *error);

#endif
