/* Which entries of a sheet are one series, and which start they share. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/expression/sheet.h"

typedef struct member {
    const char *key;
    rn_sheet_entry *entry;
} member;

static int compare_members(const void *first, const void *second)
{
    const member *a = first;
    const member *b = second;
    int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->entry->series, b->entry->series);
}

static const char *series_key(const char *series, const char *ignored, rn_arena *arena)
{
    char *key = rn_lower_case(series, arena);
    char *end = key;
    for (const char *letter = key; letter && *letter; letter++)
        if (!strchr(ignored, *letter))
            *end++ = *letter;
    if (end)
        end[end > key && end[-1] == '.' ? -1 : 0] = '\0';
    return key;
}

/* Afterwards the entries of one series share one pointer. */
static void unify_spellings(member *members, size_t count)
{
    qsort(members, count, sizeof *members, compare_members);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *usual = NULL;
        size_t longest = 0;
        for (size_t run = first; end < count && !strcmp(members[end].key, members[first].key);
             end++) {
            run = compare_members(&members[run], &members[end]) == 0 ? run : end;
            if (end - run + 1 > longest) {
                longest = end - run + 1;
                usual = members[run].entry->series;
            }
        }
        for (size_t i = first; i < end; i++)
            members[i].entry->series = usual;
    }
}

static int compare_times(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

static double in_seconds(const rn_sheet_entry *entry)
{
    return rn_unit_convert(entry->time, entry->unit, RN_UNIT_SECOND);
}

/* One time 0 serves all series if just one has it, and that one either ends there or is a control
 * that goes through the others' times. */
static void find_baseline(rn_sheet *sheet, double *owner_times)
{
    const rn_sheet_entry *owner = NULL;
    for (size_t i = 0; i < sheet->count; i++) {
        const rn_sheet_entry *entry = &sheet->entries[i];
        if (entry->time == 0 && owner && owner->series != entry->series)
            return;
        owner = entry->time == 0 ? entry : owner;
    }
    size_t later = 0;
    for (size_t i = 0; owner && i < sheet->count; i++)
        if (sheet->entries[i].series == owner->series && sheet->entries[i].time > 0)
            owner_times[later++] = in_seconds(&sheet->entries[i]);
    qsort(owner_times, later, sizeof *owner_times, compare_times);
    bool serves_others = false;
    for (size_t i = 0; owner && i < sheet->count; i++) {
        const rn_sheet_entry *entry = &sheet->entries[i];
        if (entry->series == owner->series || isnan(entry->time))
            continue;
        double time = in_seconds(entry);
        if (later > 0 && !bsearch(&time, owner_times, later, sizeof time, compare_times))
            return;
        serves_others = true;
    }
    for (size_t i = 0; serves_others && i < sheet->count; i++)
        sheet->entries[i].baseline = sheet->entries[i].time == 0;
}

/* 20:00, 22:00, 0:00, 2:00: a long step back, to before the first time. */
static const rn_sheet_entry *find_midnight(const rn_sheet *sheet)
{
    const double day = rn_unit_convert(1, RN_UNIT_DAY, RN_UNIT_MINUTE);
    const rn_sheet_entry *entries = sheet->entries;
    const rn_sheet_entry *found = NULL;
    for (size_t i = 0; i < sheet->count; i++) {
        if (!(entries[i].time < day) || entries[i].unit != RN_UNIT_MINUTE ||
            !strchr(entries[i].time_text, ':'))
            return NULL;
        if (!found && i > 0 && entries[i].time < entries[0].time &&
            entries[i - 1].time - entries[i].time > day / 2)
            found = &entries[i];
    }
    return found;
}

int rn_sheet_settle_series(rn_sheet *sheet, const char *ignored)
{
    rn_arena scratch = {0};
    member *members = RN_NEW(&scratch, member, sheet->count);
    double *times = RN_NEW(&scratch, double, sheet->count);
    size_t count = 0;
    for (size_t i = 0; members && i < sheet->count; i++) {
        rn_sheet_entry *entry = &sheet->entries[i];
        if (entry->series)
            members[count++] = (member){series_key(entry->series, ignored, &scratch), entry};
        /* Known at once, even while the sheet is still growing. */
        entry->baseline =
            entry->series && entry->time == 0 && rn_word_in(entry->series, "baseline");
    }
    bool failed = scratch.failed;
    if (!failed) {
        unify_spellings(members, count);
        find_baseline(sheet, times);
        sheet->past_midnight = find_midnight(sheet);
    }
    rn_arena_free(&scratch);
    return failed ? RN_ERROR_MEMORY : RN_OK;
}
