#include "formats/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "formats/digits.h"

enum { LONGEST_NUMBER = 400 };

static const char *const missing_words[] = {
    "na",           "n/a",      "#n/a",     "n.a.",    "<na>",  "nan",     "-nan",      "null",
    "none",         "missing",  "-",        "--",      ".",     "?",       "inf",       "-inf",
    "+inf",         "infinity", "#div/0!",  "#value!", "#num!", "#ref!",   "#name?",    "#nv",
    "#zahl!",       "#wert!",   "#null!",   "nd",      "n.d.",  "\\n",     "+infinity", "-infinity",
    "undetermined", "undet",    "filtered", "no ct",   "no cq", "no data", "#nan",      "err:502",
};

static const struct {
    const char *typed;
    char plain;
} typography[] = {
    {"\xE2\x88\x92", '-'},
    {"\xE2\x80\x93", '-'}, /* minus sign, en dash */
    {"\xC2\xA0", ' '},
    {"\xE2\x80\xAF", ' '}, /* no-break spaces */
    {"\xE2\x80\x89", ' '},
    {"\xE2\x80\x99", ' '}, /* thin space, Swiss apostrophe */
    {"'", ' '},
};

bool rn_is_missing(const char *cell)
{
    if (isdigit((unsigned char)cell[cell[0] == '-']))
        return false;
    char first = (char)tolower((unsigned char)cell[0]);
    for (size_t i = 0; first && i < RN_COUNT(missing_words); i++)
        if (first == missing_words[i][0] && strcasecmp(cell, missing_words[i]) == 0)
            return true;
    return !first;
}

char rn_decimal_mark(rn_decimal decimal)
{
    return decimal == RN_DECIMAL_COMMA ? ',' : '.';
}

/* Copies the cell with plain signs and spaces. False if it holds what no number does. */
static bool copy_plain(const char *cell, char *plain)
{
    size_t size = 0;
    while (*cell && size < LONGEST_NUMBER) {
        if (isdigit((unsigned char)*cell) || strchr(".,+-eE() ", *cell)) {
            plain[size++] = *cell++;
            continue;
        }
        size_t i = 0;
        while (i < RN_COUNT(typography) &&
               strncmp(cell, typography[i].typed, strlen(typography[i].typed)) != 0)
            i++;
        if (i == RN_COUNT(typography))
            return false;
        plain[size++] = typography[i].plain;
        cell += strlen(typography[i].typed);
    }
    plain[size] = '\0';
    return !*cell && size > 0;
}

/* Returns the digits, without the sign in any of its places. */
static char *take_sign(char *text, double *sign)
{
    char *last = text + strlen(text) - 1;
    bool bracketed = *text == '(' && *last == ')';
    *sign = bracketed || *text == '-' || *last == '-' ? -1 : 1;
    if (*text == '-' || *text == '+')
        return text + 1;
    if (*sign < 0)
        *last = '\0';
    return text + bracketed;
}

/* Reads an unsigned number whose decimal mark is given; the other, or a space, may part thousands.
 */
static bool read_with_mark(const char *text, char mark, double *value)
{
    const char *const digits = "0123456789";
    char bare[LONGEST_NUMBER + 1];
    size_t size = strspn(text, digits);
    if (size == 0 && *text != mark)
        return false;
    memcpy(bare, text, size);
    bool may_group = size >= 1 && size <= 3 && *text != '0';
    text += size;
    int group = *text == ' ' ? ' ' : mark == '.' ? ',' : '.';
    for (; may_group && *text == group && strspn(text + 1, digits) == 3; text += 4, size += 3)
        memcpy(bare + size, text + 1, 3);
    memcpy(bare + size, text, strlen(text) + 1);
    if (*text == mark)
        bare[size] = '.';
    else if (*text == '.')
        return false;
    char *end = NULL;
    *value = strtod(bare, &end);
    return end != bare && !*end;
}

rn_spelling rn_number_parse(const char *cell, rn_decimal decimal, double *value)
{
    *value = rn_digits_parse_text(cell, rn_decimal_mark(decimal));
    if (!isnan(*value))
        return RN_SPELLS_NUMBER;
    *value = NAN; /* always the same one */
    if (rn_is_missing(cell))
        return RN_SPELLS_MISSING;
    char plain[LONGEST_NUMBER + 1];
    if (!copy_plain(cell, plain))
        return RN_SPELLS_TEXT;
    double sign = 1;
    const char *text = take_sign(plain, &sign);
    bool has_comma = strchr(text, ',');
    double by_point = 0;
    double by_comma = 0;
    bool point = read_with_mark(text, '.', &by_point);
    bool comma = (!point || has_comma || decimal == RN_DECIMAL_COMMA) &&
                 read_with_mark(text, ',', &by_comma);
    if (!point && !comma)
        return RN_SPELLS_TEXT;
    if (point && comma && decimal == RN_DECIMAL_AUTO)
        return RN_SPELLS_AMBIGUOUS;
    double size = comma && (!point || decimal == RN_DECIMAL_COMMA) ? by_comma : by_point;
    if (isinf(size))
        return RN_SPELLS_MISSING;
    *value = sign * size;
    return RN_SPELLS_NUMBER;
}

bool rn_is_number(const char *cell)
{
    double value = 0;
    return rn_number_parse(cell, RN_DECIMAL_POINT, &value) == RN_SPELLS_NUMBER;
}
