#include "formats/expression/times.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/cells.h"
#include "formats/number.h"

#define TIME_WORDS "t time tp timepoint zt ct"
/* Words before a number that count something other than time. */
#define NUMBERING_WORDS \
    RN_REPLICATE_WORDS " " RN_SUBJECT_WORDS " s sample samp lib library lane l run batch id no " \
                       "gsm srr err drr array chip well plate col column v var g gene cell exp"

enum { LONGEST_WORD = 31, LONGEST_LOOSE_NUMBER = 5 };

static bool is_digit(char letter)
{
    return isdigit((unsigned char)letter);
}

static bool is_letter(char letter)
{
    return isalpha((unsigned char)letter);
}

static bool is_in_word(const char *text, size_t at)
{
    if (text[at] == '.')
        return at > 0 && is_digit(text[at - 1]) && is_digit(text[at + 1]);
    return isalnum((unsigned char)text[at]) || text[at] == '+' || (unsigned char)text[at] >= 0x80;
}

size_t rn_name_word(const char *text, size_t from, size_t *length)
{
    while (text[from] && !is_in_word(text, from))
        from++;
    for (*length = 0; is_in_word(text, from + *length);)
        ++*length;
    return from;
}

bool rn_span_in(const char *text, size_t length, const char *words)
{
    char word[LONGEST_WORD + 1] = "";
    return length > 0 && length <= LONGEST_WORD && rn_word_in(memcpy(word, text, length), words);
}

static size_t count_letters(const char *text)
{
    size_t count = 0;
    while (is_letter(text[count]))
        count++;
    return count;
}

/* Reads 12, 0.5, 0,5, 0p5, 1/2 or 1,440, and returns the end. NaN if the number is ambiguous. */
static size_t scan_number(const char *text, size_t at, rn_decimal decimal, double *value)
{
    size_t end = at + strspn(text + at, "0123456789");
    if (end == at + 1 && text[end] == '/' && text[end + 1] > text[at] &&
        strchr("234", text[end + 1]) && !is_digit(text[end + 2])) {
        *value = (double)(text[at] - '0') / (text[end + 1] - '0');
        return end + 2;
    }
    size_t mark = end;
    if (text[end] && strchr(".,p", text[end]) && is_digit(text[end + 1]))
        end += 1 + strspn(text + end + 1, "0123456789");
    char digits[LONGEST_WORD + 1] = "";
    memcpy(digits, text + at, rn_min(end - at, LONGEST_WORD));
    if (mark < end && text[mark] == 'p' && mark - at < LONGEST_WORD) {
        digits[mark - at] = '.';
        decimal = RN_DECIMAL_POINT;
    }
    rn_number_parse(digits, decimal, value);
    return end;
}

/* The unit after a number that ends at `at`; `end` moves past it. */
static rn_unit scan_unit(const char *text, size_t at, size_t *end)
{
    size_t gap = strncmp(text + at, "\xC2\xA0", 2) == 0 ? 2 : text[at] && strchr(" _-.", text[at]);
    size_t length = text[at] == '\'' ? 1 : count_letters(text + at + gap);
    rn_unit unit = rn_unit_parse(text + at + gap, length);
    /* In 6hA the capital is a replicate, but 5mM is a dose. */
    if (!unit && gap == 0 && length > 1 && islower((unsigned char)text[at + length - 2]) &&
        strncmp(text + at, "mM", 2) != 0 && isupper((unsigned char)text[at + length - 1]))
        unit = rn_unit_parse(text + at, --length);
    /* In 5_D1 the letter begins another word, and in 5_M it may be one. */
    bool detached = gap > 0 && (is_digit(text[at + gap + length]) ||
                                (length == 1 && text[at] != ' ' && text[at + gap] != 'h'));
    if (unit == RN_UNIT_NONE || detached)
        return RN_UNIT_NONE;
    *end = at + gap + length;
    return unit;
}

/* 1h30min, 1h30 and 2d 6h. */
static void add_smaller_unit(const char *text, rn_time *time)
{
    size_t at = time->end + (text[time->end] == ' ');
    if (!is_digit(text[at]))
        return;
    double part = 0;
    size_t end = scan_number(text, at, RN_DECIMAL_POINT, &part);
    rn_unit unit = scan_unit(text, end, &end);
    if (unit == RN_UNIT_NONE && time->unit == RN_UNIT_HOUR && at == time->end && end == at + 2)
        unit = RN_UNIT_MINUTE;
    if (unit == RN_UNIT_NONE || unit >= time->unit)
        return;
    time->value = rn_unit_convert(time->value, time->unit, unit) + part;
    time->unit = unit;
    time->end = end;
}

/* A dash is a minus only where it cannot part two words. R turns it into "X.". */
static void take_minus(const char *text, rn_time *time)
{
    size_t at = time->start;
    size_t size = 0;
    if (at >= 1 && text[at - 1] == '-' && (at == 1 || strchr(" _=", text[at - 2])))
        size = 1;
    else if (at == 2 && strncmp(text, "X.", 2) == 0)
        size = 2;
    else if (at >= 3 && strncmp(text + at - 3, "\xE2\x88\x92", 3) == 0)
        size = 3;
    time->start -= size;
    time->value = size > 0 ? -time->value : time->value;
}

/* A capital such as the D of 3D or the S of 16S is seldom a unit. */
static bool is_doubtful_unit(char letter)
{
    return letter && strchr("DMSWY", letter);
}

/* Judges the number at `at` by the words on either side of it. */
static rn_time judge_number(const char *text, size_t at, rn_decimal decimal)
{
    rn_time time = {.start = at};
    time.end = scan_number(text, at, decimal, &time.value);
    size_t word_end = at - (at > 0 && strchr(" _-.=:", text[at - 1]));
    size_t word = word_end;
    while (word > 0 && is_letter(text[word - 1]))
        word--;
    size_t length = word_end - word;
    bool starts_word = word == 0 || !is_digit(text[word - 1]);
    bool marked = starts_word && rn_span_in(text + word, length, TIME_WORDS);
    rn_unit unit_before = starts_word ? rn_unit_parse(text + word, length) : RN_UNIT_NONE;
    bool numbering = rn_span_in(text + word, length, NUMBERING_WORDS);
    /* YML081W is a gene, and rep2d no day. */
    bool glued = length > 0 && word_end == at && !marked;
    bool no_unit = glued && (numbering ||
                             (is_doubtful_unit(text[time.end]) && !is_letter(text[time.end + 1])));
    if (!no_unit && (time.unit = scan_unit(text, time.end, &time.end))) {
        time.sign = RN_TIME_UNIT;
        add_smaller_unit(text, &time);
        take_minus(text, &time);
    } else if (is_letter(text[time.end]) && (!marked || count_letters(text + time.end) > 3)) {
        return time;
    } else if (marked) {
        time.sign = RN_TIME_MARKED;
    } else if (unit_before && (length > 1 || strchr("dhwDHW", text[word]))) {
        time.sign = length > 1 ? RN_TIME_UNIT : RN_TIME_LOOSE;
        time.unit = unit_before;
        time.start = word;
    } else if (!numbering && time.end - at <= LONGEST_LOOSE_NUMBER) {
        time.sign = RN_TIME_LOOSE;
    }
    if (marked || (word == 0 && at == 1 && text[0] == 'X'))
        time.start = word;
    return time;
}

static bool has_doubtful_unit(const char *text, const rn_time *time)
{
    return time->end >= 2 && is_doubtful_unit(text[time->end - 1]) && is_digit(text[time->end - 2]);
}

static bool is_better(const char *text, const rn_time *time, const rn_time *best)
{
    if (time->sign != best->sign)
        return time->sign > best->sign;
    if (time->sign == RN_TIME_UNIT)
        return has_doubtful_unit(text, best) && !has_doubtful_unit(text, time);
    /* The last loose number wins, but in WT_30_1 that one counts replicates. */
    bool follows_number = time->start == best->end + 1 && time->end == time->start + 1 &&
                          (best->start == 0 || !is_letter(text[best->start - 1]));
    return time->sign == RN_TIME_LOOSE && !best->unit && !follows_number;
}

/* h:mm or h:mm:ss, as spreadsheets write durations. */
static bool read_clock(const char *text, rn_time *time)
{
    double parts[3] = {0};
    size_t count = 0;
    size_t at = 0;
    while (count < 3 && is_digit(text[at])) {
        at = scan_number(text, at, RN_DECIMAL_POINT, &parts[count++]);
        at += text[at] == ':' && text[at + 1];
    }
    if (count < 2 || text[at])
        return false;
    *time =
        (rn_time){RN_TIME_UNIT, 60 * parts[0] + parts[1] + parts[2] / 60, RN_UNIT_MINUTE, 0, at};
    return true;
}

static rn_time find_best(const char *text, size_t from, rn_decimal decimal)
{
    rn_time best = {.value = NAN};
    for (size_t at = from + strcspn(text + from, "0123456789"); text[at];
         at += strcspn(text + at, "0123456789")) {
        rn_time time = judge_number(text, at, decimal);
        if (!isnan(time.value) && is_better(text, &time, &best))
            best = time;
        at = time.end;
    }
    return best;
}

rn_time rn_time_read(const char *text, rn_decimal decimal)
{
    rn_time best = {.value = NAN, .end = strlen(text)};
    bool by_r = text[0] == 'X' && (is_digit(text[1]) || text[1] == '.');
    bool negative = by_r && text[1] == '.';
    const char *bare = text + by_r + negative;
    if (!strchr(bare, '(') && rn_number_parse(bare, decimal, &best.value) == RN_SPELLS_NUMBER) {
        best.value = negative ? -best.value : best.value;
        best.sign = RN_TIME_BARE;
        return best;
    }
    if (read_clock(text, &best))
        return best;
    return find_best(text, 0, decimal);
}

rn_time rn_time_after(const char *text, const rn_time *first, rn_decimal decimal)
{
    rn_time second = {.value = NAN};
    if (first->sign == RN_TIME_UNIT)
        second = find_best(text, first->end, decimal);
    bool repeats = rn_unit_convert(second.value, second.unit, first->unit) == first->value &&
                   second.unit != first->unit && text[second.start - 1] == '(';
    return second.sign == RN_TIME_UNIT && !has_doubtful_unit(text, &second) && !repeats
               ? second
               : (rn_time){.value = NAN};
}

rn_time rn_time_find(const char *text)
{
    return rn_time_read(text, RN_DECIMAL_POINT);
}

bool rn_is_time_heading(const char *heading, rn_unit *unit)
{
    bool is_time = rn_word_in(heading, "t tp zt ct");
    size_t words = 0;
    size_t length = 0;
    *unit = RN_UNIT_NONE;
    for (size_t at = rn_name_word(heading, 0, &length); length > 0;
         at = rn_name_word(heading, at + length, &length), words++) {
        const char *word = heading + at;
        if (rn_span_in(word, length, "unit units"))
            return false;
        /* TIMELESS is a gene. */
        if (rn_span_in(word, length, "time times timepoint timepoints timept zeit temps tiempo"))
            is_time = true;
        else if (length > 4 && rn_span_in(word, 4, "time") && rn_unit_parse(word + 4, length - 4))
            is_time = (*unit = rn_unit_parse(word + 4, length - 4));
        else if (!*unit && (length > 1 || words > 0 || *word == 'h'))
            *unit = rn_unit_parse(word, length);
    }
    /* A heading that begins with a unit: "Day", "hours after infection". */
    size_t first = rn_name_word(heading, 0, &length);
    bool has_digits = heading[strcspn(heading, "0123456789")];
    return !has_digits && (is_time || (*unit && (rn_unit_parse(heading + first, length) ||
                                                 rn_span_in(heading + first, length, "t"))));
}
