/* Numbers as people and their programs write them. */
#ifndef RN_FORMATS_NUMBER_H
#define RN_FORMATS_NUMBER_H

#include <stdbool.h>

/* Which mark is the decimal one in 1,234 and 1.234. Other numbers speak for themselves. */
typedef enum rn_decimal { RN_DECIMAL_AUTO, RN_DECIMAL_POINT, RN_DECIMAL_COMMA } rn_decimal;

char rn_decimal_mark(rn_decimal decimal);

typedef enum rn_spelling {
    RN_SPELLS_NUMBER,
    RN_SPELLS_MISSING,   /* empty, NA, null, an infinity, a spreadsheet's error: the value is NaN */
    RN_SPELLS_AMBIGUOUS, /* 1,234 under RN_DECIMAL_AUTO */
    RN_SPELLS_TEXT,
} rn_spelling;

/* Takes decimal commas, marks between thousands, and the minus as U+2212, 5- or (5). The value is
 * NaN unless the cell spells a number. */
rn_spelling rn_number_parse(const char *cell, rn_decimal decimal, double *value);
bool rn_is_number(const char *cell);
bool rn_is_missing(const char *cell);

#endif
