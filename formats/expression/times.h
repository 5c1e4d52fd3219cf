/* Times as text, alone or inside a sample's name: 30min, 0.5h, day07, T12, WT_6h_rep2. */
#ifndef RN_FORMATS_EXPRESSION_TIMES_H
#define RN_FORMATS_EXPRESSION_TIMES_H

#include <stdbool.h>

#include "formats/number.h"
#include "study/units.h"

/* Why a number is taken for a time, from the weakest reason to the strongest. */
typedef enum rn_time_sign {
    RN_TIME_ABSENT,
    RN_TIME_LOOSE,  /* alpha14, cdc15_30, D3: the other names must bear it out */
    RN_TIME_MARKED, /* T12, ZT4 */
    RN_TIME_BARE,   /* the text is a number, perhaps behind R's X */
    RN_TIME_UNIT,   /* 6h, day07 */
} rn_time_sign;

typedef struct rn_time {
    rn_time_sign sign;
    double value;
    rn_unit unit;
    size_t start, end; /* its place in the text */
} rn_time;

rn_time rn_time_read(const char *text, rn_decimal decimal);
/* A further time with a unit, as in day1_6h. Its sign is absent if there is none. */
rn_time rn_time_after(const char *text, const rn_time *first, rn_decimal decimal);
/* As rn_time_read, where only the sign matters. */
rn_time rn_time_find(const char *text);
/* Whether a column of this name holds times, and their unit if it tells: "Time (min)", "Day". */
bool rn_is_time_heading(const char *heading, rn_unit *unit);

/* Names are words, parted by anything but letters, digits, + and a decimal point. Gives the start
 * of the first word at or after `from`, and its length, which is 0 at the end. */
size_t rn_name_word(const char *text, size_t from, size_t *length);
/* As rn_word_in, for a part of a text. */
bool rn_span_in(const char *text, size_t length, const char *words);

#define RN_REPLICATE_WORDS "rep replicate repl repeat biorep techrep br r"
#define RN_SUBJECT_WORDS "donor subject patient individual participant volunteer animal mouse rat"

#endif
