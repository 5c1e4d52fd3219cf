#include "formats/expression/naming.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/expression/times.h"

#define DIGITS "0123456789"
/* Words that tools add to the name of a file. */
#define TOOL_WORDS "counts count quant htseq salmon kallisto rsem star raw expression expr bam"

enum { ACCESSION_DIGITS = 5, FEWEST_LOOSE_TIMES = 3, MOST_WORDS = 24 };

typedef struct name_parts {
    rn_time time, second;
    const char **words; /* those that are neither time nor replicate */
    size_t word_count;
} name_parts;

typedef struct naming {
    rn_sheet *sheet;
    name_parts *parts;
    bool of_files;
    const char *replicate_letters;
    rn_names words;
    size_t *uses; /* in how many names each word occurs */
    size_t use_capacity;
} naming;

/* The length of a name before the ".1" or "...7" that R and pandas add to tell repeats apart. */
static size_t before_suffix(const char *name, const rn_names *names, rn_arena *arena)
{
    const char *dots = strstr(name, "...");
    if (dots && dots > name && dots[3] && !dots[3 + strspn(dots + 3, DIGITS)])
        return (size_t)(dots - name);
    size_t length = strlen(name);
    if (length < 3 || name[length - 2] != '.' || !strchr("12345678", name[length - 1]))
        return length;
    char *earlier = rn_arena_text(arena, name);
    if (!earlier)
        return length;
    earlier[length - 1]--;
    if (earlier[length - 1] == '0')
        earlier[length - 2] = '\0';
    return rn_names_find(names, earlier) == RN_NONE ? length : length - 2;
}

/* 0 0.1 10 10.1 are two replicates of two times, but 0 0.1 0.2 are three times. */
static const char **strip_suffixes(const char *const *names, size_t count, rn_arena *arena)
{
    const char **stripped = RN_COPY(arena, const char *, names, count);
    size_t *lengths = RN_NEW(arena, size_t, count);
    rn_names known = {0};
    for (size_t i = 0; i < count; i++)
        arena->failed |= rn_names_add(&known, names[i]) == RN_NONE;
    size_t firsts = 0;
    size_t others = 0;
    for (size_t i = 0; !arena->failed && i < count; i++) {
        lengths[i] = before_suffix(names[i], &known, arena);
        const char *suffix = names[i] + lengths[i];
        firsts += strcmp(suffix, ".1") == 0 || strncmp(suffix, "...", 3) == 0;
        others += strcmp(suffix, ".8") == 0;
    }
    for (size_t i = 0; !arena->failed && firsts > 1 && others == 0 && i < count; i++)
        stripped[i] = rn_arena_format(arena, "%.*s", (int)lengths[i], names[i]);
    rn_names_free(&known);
    return stripped;
}

static bool is_whole_number(const char *word, size_t length)
{
    return length > 0 && strspn(word, DIGITS) >= length;
}

/* Takes "rep2", "rep 2", "repeat" or "donorA" at this word, and returns where it ends, or 0. */
static size_t take_replicate(naming *state, size_t number, const char *text, size_t at,
                             size_t length)
{
    const char *word = text + at;
    size_t letters = rn_min(strcspn(word, DIGITS), length);
    size_t end = at + length;
    const rn_time *time = &state->parts[number].time;
    if (letters == length) {
        size_t next_length = 0;
        size_t next = rn_name_word(text, end, &next_length);
        if (length > 1 && (next_length == 1 || is_whole_number(text + next, next_length)) &&
            rn_span_in(word, length, RN_REPLICATE_WORDS " " RN_SUBJECT_WORDS))
            end = next + next_length;
        else if (length > 3 && isupper((unsigned char)word[length - 1]) &&
                 islower((unsigned char)word[length - 2]))
            letters--;
        else if (!rn_span_in(word, length, "repeat"))
            return 0;
    } else if (!is_whole_number(word + letters, length - letters)) {
        return 0;
    }
    bool subject = rn_span_in(word, letters, RN_SUBJECT_WORDS) ||
                   (time->sign == RN_TIME_UNIT && letters == 1 && *word == 'D');
    if (!subject && !rn_span_in(word, letters, RN_REPLICATE_WORDS))
        return 0;
    rn_sheet_entry *entry = &state->sheet->entries[number];
    if (!entry->replicate || subject)
        entry->replicate = rn_arena_format(&state->sheet->arena, "%.*s", (int)(end - at), word);
    state->sheet->paired |= subject;
    return end;
}

/* SRR1234567, or the S12 and L001 of a sequencer. */
static bool is_label_of_machine(const char *word, size_t length)
{
    size_t letters = rn_min(strcspn(word, DIGITS), length);
    if (!is_whole_number(word + letters, length - letters))
        return false;
    return length - letters >= ACCESSION_DIGITS || rn_span_in(word, letters, "s sample l lane");
}

/* Whether no word follows but those of a machine. */
static bool ends_name(const char *text, size_t from)
{
    size_t length = 0;
    size_t at = rn_name_word(text, from, &length);
    while (length > 0 && is_label_of_machine(text + at, length))
        at = rn_name_word(text, at + length, &length);
    return length == 0;
}

static bool count_use(naming *state, const char *word, const name_parts *parts)
{
    for (size_t i = 0; i < parts->word_count; i++)
        if (strcmp(parts->words[i], word) == 0)
            return true;
    size_t number = RN_NAME_ITEM(&state->words, word, state->uses, state->use_capacity);
    if (number == RN_NONE)
        return false;
    state->uses[number]++;
    return true;
}

static bool split_name(naming *state, size_t number, const char *name)
{
    rn_arena *arena = &state->sheet->arena;
    rn_sheet_entry *entry = &state->sheet->entries[number];
    name_parts *parts = &state->parts[number];
    char *text = rn_arena_text(arena, name);
    const char **words = parts->words = RN_NEW(arena, const char *, MOST_WORDS);
    if (!text || !words)
        return false;
    memset(text + parts->time.start, ' ', parts->time.end - parts->time.start);
    size_t length = 0;
    for (size_t at = rn_name_word(text, 0, &length); length > 0 && parts->word_count < MOST_WORDS;
         at = rn_name_word(text, at + length, &length)) {
        const char *word = text + at;
        size_t end = take_replicate(state, number, text, at, length);
        bool trails = at >= parts->time.end && !entry->replicate && ends_name(text, at + length);
        if (end > 0) {
            length = end - at;
        } else if (trails && ((length < 3 && is_whole_number(word, length)) ||
                              rn_span_in(word, length, state->replicate_letters))) {
            entry->replicate = rn_arena_format(arena, "%.*s", (int)length, word);
        } else if (rn_span_in(word, length, "swap swapped dyeswap")) {
            entry->dye_swap = true;
        } else if (!state->of_files || !(is_label_of_machine(word, length) ||
                                         rn_span_in(word, length, TOOL_WORDS " dye"))) {
            word = rn_arena_format(arena, "%.*s", (int)length, word);
            if (!word || !count_use(state, word, parts))
                return false;
            words[parts->word_count++] = word;
        }
    }
    return true;
}

/* Leaves out the words that all columns share, and the codes that only one has. */
static const char *join_series(const naming *state, const name_parts *parts, size_t timed_count)
{
    const char *series = NULL;
    for (size_t i = 0; state->uses && i < parts->word_count; i++) {
        const char *word = parts->words[i];
        size_t uses = state->uses[rn_names_find(&state->words, word)];
        bool is_code =
            uses == 1 && strpbrk(word, DIGITS) && (i == 0 || !is_whole_number(word, strlen(word)));
        if (state->of_files || (uses < timed_count && !is_code))
            series = series ? rn_arena_format(&state->sheet->arena, "%s_%s", series, word) : word;
    }
    return series;
}

static int compare_entries(const void *first, const void *second)
{
    const rn_sheet_entry *a = *(rn_sheet_entry *const *)first;
    const rn_sheet_entry *b = *(rn_sheet_entry *const *)second;
    int order = strcmp(a->series ? a->series : "", b->series ? b->series : "");
    return order ? order : (a->time > b->time) - (a->time < b->time);
}

/* Loose numbers are times if they start at 0, have fractions or share a factor. ALL_1, ALL_2, ALL_3
 * only count samples, and D1, D2, D3 may count donors. */
static bool look_like_times(rn_sheet_entry *const *entries, size_t count, size_t distinct)
{
    double factor = 0;
    for (size_t i = 0; i < count; i++) {
        for (double rest = fabs(entries[i]->time); rest > 0;) {
            double remainder = fmod(factor, rest);
            factor = rest;
            rest = remainder;
        }
    }
    double first = entries[0]->time;
    bool counts_up = first == 1 && entries[count - 1]->time == (double)distinct;
    return distinct >= FEWEST_LOOSE_TIMES &&
           (first == 0 || factor != 1 ||
            ((entries[0]->unit || entries[0]->replicate) && !counts_up));
}

/* Takes the times away from a series whose numbers are none, or that is one odd column. */
static void judge_series(rn_sheet_entry **timed, size_t count, bool loose, bool needs_two_times)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t distinct = 0;
        for (; end < count && timed[end]->series == timed[first]->series; end++)
            distinct += end == first || timed[end]->time != timed[end - 1]->time;
        bool keep = loose ? look_like_times(timed + first, end - first, distinct)
                          : distinct > 1 || !needs_two_times;
        for (size_t i = first; !keep && i < end; i++)
            timed[i]->time = timed[i]->baseline && distinct == 1 ? 0 : NAN;
    }
}

static int judge_names(naming *state, bool loose)
{
    rn_sheet *sheet = state->sheet;
    rn_sheet_entry **timed = RN_NEW(&sheet->arena, rn_sheet_entry *, sheet->count);
    if (!timed || rn_sheet_settle_series(sheet, "_"))
        return RN_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < sheet->count; i++)
        if (!isnan(sheet->entries[i].time))
            timed[count++] = &sheet->entries[i];
    qsort(timed, count, sizeof(rn_sheet_entry *), compare_entries);
    bool has_course = false;
    bool has_times = false;
    for (size_t i = 1; i < count; i++) {
        bool differs = timed[i]->time != timed[i - 1]->time;
        has_course = has_course || (differs && timed[i]->series == timed[i - 1]->series);
        has_times = has_times || differs;
    }
    judge_series(timed, count, loose, has_course && !state->of_files);
    /* Where each time has a word of its own (early_1h, late_24h), the words are no series. */
    for (size_t i = 0; has_times && !has_course && !state->of_files && i < count; i++) {
        timed[i]->series = NULL;
        timed[i]->baseline = false;
    }
    for (size_t i = 0; i < count; i++) {
        sheet->has_time |= !isnan(timed[i]->time) && !(loose && timed[i]->baseline);
        sheet->has_series |= !isnan(timed[i]->time) && timed[i]->series;
    }
    return RN_OK;
}

static bool any_ends_in(const naming *state, const char *const *names, const char *letters)
{
    for (size_t i = 0; i < state->sheet->count; i++) {
        size_t length = 0;
        size_t at = rn_name_word(names[i], state->parts[i].time.end, &length);
        for (; length > 0; at = rn_name_word(names[i], at + length, &length))
            if (length < 3 && rn_span_in(names[i] + at, length, letters) &&
                ends_name(names[i], at + length))
                return true;
    }
    return false;
}

/* Final letters count replicates only from the start: C and D alone may be control and drug. */
static const char *find_replicate_letters(const naming *state, const char *const *names)
{
    if (state->of_files)
        return "a b c d";
    if (any_ends_in(state, names, "a") && any_ends_in(state, names, "b"))
        return any_ends_in(state, names, "d") ? "a b c d e f g h" : "a b c";
    return any_ends_in(state, names, "ii") ? "i ii iii iv" : "";
}

static bool differ(const rn_time *a, const rn_time *b)
{
    return rn_unit_convert(a->value, a->unit, b->unit) != b->value;
}

/* Whether a name of one time has the first time of this one, as 1d has beside 1d_6h. */
static bool occurs_alone(const naming *state, const rn_time *time)
{
    for (size_t i = 0; i < state->sheet->count; i++)
        if (state->parts[i].second.sign != RN_TIME_UNIT && !differ(&state->parts[i].time, time))
            return true;
    return false;
}

/* Of two times in each name, as in 0h_vs_6h, the one that varies counts. If both do, neither. */
static void choose_clock(naming *state, const char *const *names)
{
    rn_sheet *sheet = state->sheet;
    name_parts *parts = state->parts;
    size_t first = RN_NONE;
    size_t with_two = 0;
    bool first_varies = false;
    bool second_varies = false;
    for (size_t i = 0; i < sheet->count; i++) {
        parts[i].second = rn_time_after(names[i], &parts[i].time, sheet->decimal);
        if (parts[i].second.sign != RN_TIME_UNIT)
            continue;
        first = with_two++ == 0 ? i : first;
        first_varies = first_varies || differ(&parts[i].time, &parts[first].time);
        second_varies = second_varies || differ(&parts[i].second, &parts[first].second);
    }
    /* 1d_6h may be 30 hours. */
    second_varies = second_varies || (with_two > 0 && !state->of_files &&
                                      parts[first].second.start == parts[first].time.end + 1 &&
                                      parts[first].second.unit < parts[first].time.unit &&
                                      occurs_alone(state, &parts[first].time));
    sheet->has_two_clocks = second_varies && (first_varies || with_two < sheet->count);
    for (size_t i = 0; second_varies && i < sheet->count; i++)
        parts[i].time = sheet->has_two_clocks ? (rn_time){.value = NAN} : parts[i].second;
}

static int read_names(naming *state, const char *const *names)
{
    rn_sheet *sheet = state->sheet;
    bool loose = true;
    for (size_t i = 0; i < sheet->count; i++) {
        state->parts[i].time = rn_time_read(names[i], sheet->decimal);
        loose = loose && state->parts[i].time.sign <= RN_TIME_LOOSE;
    }
    choose_clock(state, names);
    state->replicate_letters = find_replicate_letters(state, names);
    size_t timed_count = 0;
    for (size_t i = 0; i < sheet->count; i++) {
        const rn_time *time = &state->parts[i].time;
        bool timed = time->sign > RN_TIME_LOOSE ||
                     (time->sign == RN_TIME_LOOSE && (loose || time->unit || time->value == 0));
        sheet->entries[i] = (rn_sheet_entry){.id = names[i],
                                             .time_text = names[i],
                                             .time = timed ? time->value : NAN,
                                             .unit = time->unit};
        if (timed && !split_name(state, i, names[i]))
            return RN_ERROR_MEMORY;
        timed_count += timed;
    }
    for (size_t i = 0; i < sheet->count; i++)
        sheet->entries[i].series = join_series(state, &state->parts[i], timed_count);
    return judge_names(state, loose);
}

int rn_sheet_from_names(const char *const *names, size_t count, bool of_files, rn_sheet *sheet)
{
    naming state = {.sheet = sheet, .of_files = of_files};
    sheet->count = count;
    sheet->entries = RN_NEW(&sheet->arena, rn_sheet_entry, count);
    state.parts = RN_NEW(&sheet->arena, name_parts, count);
    names = of_files ? names : strip_suffixes(names, count, &sheet->arena);
    int status = sheet->arena.failed ? RN_ERROR_MEMORY : read_names(&state, names);
    sheet->has_time = sheet->has_time && !rn_names_are_stages(names, count);
    rn_names_free(&state.words);
    free(state.uses);
    return sheet->arena.failed ? RN_ERROR_MEMORY : status;
}

bool rn_names_are_stages(const char *const *names, size_t count)
{
    size_t embryonic = 0;
    size_t postnatal = 0;
    for (size_t i = 0; names && i < count; i++) {
        embryonic +=
            toupper((unsigned char)names[i][0]) == 'E' && isdigit((unsigned char)names[i][1]);
        postnatal +=
            toupper((unsigned char)names[i][0]) == 'P' && isdigit((unsigned char)names[i][1]);
    }
    return embryonic > 0 && postnatal > 0 && 2 * (embryonic + postnatal) > count &&
           rn_time_find(names[0]).sign <= RN_TIME_LOOSE;
}
