/* What the freely named columns of a sheet say about the design. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "formats/expression/sheet.h"
#include "formats/expression/times.h"

#define SERIES_WORDS "series condition conditions cond group arm"
#define FACTOR_WORDS \
    "treatment genotype strain stimulus stimulation agent drug compound infection diet " \
    "perturbation pertiname cellline celltype tissue genotypevariation"
/* These often only describe a treatment that another column names. */
#define DETAIL_WORDS \
    "dose medium media stress exposure ligand cytokine virus mutant knockdown sirna"
#define REPLICATE_WORDS \
    "replicate rep replicates biologicalreplicate biorep repl replicateid replicatenumber repeat " \
    "pertbatchinternalreplicate"
#define SUBJECT_WORDS \
    RN_SUBJECT_WORDS " donorid subjectid patientid individualid participantid animalid mouseid"
#define SWAP_WORDS "dyeswap swap swapped"
#define UNIT_WORDS "unit units timeunit timeunits perttimeunit"

const char *rn_field(const rn_fields *fields, size_t sample, size_t field)
{
    if (field == RN_NONE)
        return "";
    return fields->by_heading ? rn_cell(&fields->rows[field], fields->first + sample)
                              : rn_cell(&fields->rows[sample], field);
}

bool rn_sheet_knows(const char *heading)
{
    return rn_word_in(heading, SERIES_WORDS " " FACTOR_WORDS " " REPLICATE_WORDS " " SUBJECT_WORDS
                                            " " UNIT_WORDS " batch") ||
           (strlen(heading) > 3 && rn_is_time_heading(heading, &(rn_unit){0}));
}

static size_t find_named(const rn_fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->headings.count; i++)
        if (strcasecmp(fields->headings.cells[i], name) == 0)
            return i;
    return RN_NONE;
}

/* A cell that is nothing but a time, or under a time's heading any that names one. */
static rn_time time_in_cell(const char *cell, rn_decimal decimal)
{
    if (rn_word_in(cell, "baseline"))
        return (rn_time){.sign = RN_TIME_BARE};
    rn_time time = rn_time_read(cell, decimal);
    bool is_whole = time.start <= 1 && !cell[time.end];
    if (time.sign == RN_TIME_ABSENT || (time.sign == RN_TIME_LOOSE && !is_whole))
        return (rn_time){.value = NAN};
    return time;
}

static bool varies(const rn_fields *fields, size_t count, size_t field)
{
    for (size_t i = 1; i < count; i++)
        if (strcasecmp(rn_field(fields, i, field), rn_field(fields, 0, field)) != 0)
            return true;
    return false;
}

/* The more of these a column has, the surer it holds the times: a time's heading, cells that vary,
 * and units. Without such a heading, every cell must be a time with a unit. */
static int rate_as_time(const rn_fields *fields, size_t count, size_t field)
{
    rn_unit unit = RN_UNIT_NONE;
    const char *heading = fields->headings.cells[field];
    bool headed = rn_is_time_heading(heading, &unit);
    size_t times = 0;
    size_t with_units = 0;
    for (size_t i = 0; i < count; i++) {
        const char *cell = rn_field(fields, i, field);
        rn_time time = time_in_cell(cell, RN_DECIMAL_POINT);
        times += isnan(time.value) ? 0 : 1;
        with_units += time.sign == RN_TIME_UNIT && time.start == 0 && !cell[time.end];
    }
    if (!headed)
        return with_units == count && !strcasestr(heading, "age") && !rn_sheet_knows(heading);
    return 2 + 8 * (times > 0) + 4 * varies(fields, count, field) + (unit || with_units > 0) +
           (strcasestr(heading, "time") != NULL);
}

/* 0, 1, 2 or 1, 2, 3 may only number the time points, or the days of the replicates. */
static bool only_counts(const rn_fields *fields, size_t count, size_t field)
{
    uint64_t seen = 1;
    for (size_t i = 0; i < count; i++) {
        double time = time_in_cell(rn_field(fields, i, field), RN_DECIMAL_POINT).value;
        if (!(time >= 0 && time < 64 && time == floor(time)))
            return false;
        seen |= UINT64_C(1) << (int)time;
    }
    return (seen & (seen + 1)) == 0;
}

static size_t find_time(const rn_fields *fields, size_t count)
{
    size_t best = RN_NONE;
    int best_rating = 0;
    for (size_t field = 0; field < fields->headings.count; field++) {
        int rating = rate_as_time(fields, count, field);
        if (rating > best_rating ||
            (rating > 0 && rating == best_rating && only_counts(fields, count, best) &&
             !only_counts(fields, count, field))) {
            best = field;
            best_rating = rating;
        }
    }
    return best;
}

static void read_times(rn_sheet *sheet, const rn_fields *fields, size_t field, size_t unit_field)
{
    rn_unit usual = RN_UNIT_NONE;
    rn_is_time_heading(fields->headings.cells[field], &usual);
    for (size_t i = 0; i < sheet->count; i++) {
        rn_sheet_entry *entry = &sheet->entries[i];
        const char *unit_text = rn_field(fields, i, unit_field);
        rn_unit unit = rn_unit_parse(unit_text, strlen(unit_text));
        entry->time_text = rn_field(fields, i, field);
        rn_time time = time_in_cell(entry->time_text, sheet->decimal);
        entry->time = time.value;
        entry->unit = time.unit ? time.unit : unit ? unit : usual;
    }
    sheet->has_time = true;
}

/* A group such as treated_6h is the condition with the time in it. */
static const char *without_time(const char *group, const rn_sheet_entry *entry, rn_arena *arena)
{
    rn_time time = rn_time_find(group);
    if (time.sign < RN_TIME_MARKED || time.value != entry->time)
        return group;
    size_t before = time.start;
    while (before > 0 && strchr("_-. ", group[before - 1]))
        before--;
    const char *after = group + time.end;
    return rn_arena_format(arena, "%.*s%s", (int)before, group,
                           before > 0 ? after : after + strspn(after, "_-. "));
}

static void add_to_series(rn_sheet *sheet, const rn_fields *fields, size_t field)
{
    /* If any group's time is not its sample's, the groups are doses or ages, and stay whole. */
    bool timed = true;
    for (size_t i = 0; timed && i < sheet->count; i++) {
        rn_time time = rn_time_find(rn_field(fields, i, field));
        timed = time.sign < RN_TIME_MARKED || time.value == sheet->entries[i].time;
    }
    for (size_t i = 0; i < sheet->count; i++) {
        rn_sheet_entry *entry = &sheet->entries[i];
        const char *part = rn_field(fields, i, field);
        part = timed ? without_time(part, entry, &sheet->arena) : part;
        if (part && part[0] && strcmp(part, "NA") != 0)
            entry->series =
                entry->series ? rn_arena_format(&sheet->arena, "%s_%s", entry->series, part) : part;
        sheet->has_series = sheet->has_series || entry->series;
    }
}

static void add_factors(rn_sheet *sheet, const rn_fields *fields, const char *words, bool *used)
{
    for (size_t field = 0; field < fields->headings.count; field++) {
        if (!used[field] && rn_word_in(fields->headings.cells[field], words) &&
            varies(fields, sheet->count, field)) {
            add_to_series(sheet, fields, field);
            used[field] = true;
        }
    }
}

/* A column of conditions names the series. Without one, the factors that vary do so together. */
static void read_series(rn_sheet *sheet, const rn_fields *fields, const rn_hints *hints, bool *used)
{
    size_t field = hints->condition_column ? find_named(fields, hints->condition_column)
                                           : rn_row_find(&fields->headings, SERIES_WORDS);
    if (field != RN_NONE && !used[field]) {
        add_to_series(sheet, fields, field);
        used[field] = true;
        return;
    }
    add_factors(sheet, fields, FACTOR_WORDS, used);
    if (!sheet->has_series)
        add_factors(sheet, fields, DETAIL_WORDS, used);
}

static bool names_a_subject(const char *label)
{
    size_t letters = strcspn(label, "0123456789");
    return label[letters] && rn_span_in(label, letters, RN_SUBJECT_WORDS " d");
}

static void read_replicates(rn_sheet *sheet, const rn_fields *fields, size_t field)
{
    bool subjects = true;
    for (size_t i = 0; i < sheet->count; i++) {
        const char *label = rn_field(fields, i, field);
        double number = 0;
        /* pandas writes 1.0 for 1 in a column with a gap. */
        if (rn_number_parse(label, RN_DECIMAL_POINT, &number) == RN_SPELLS_NUMBER)
            label = rn_arena_format(&sheet->arena, "%.15g", number);
        sheet->entries[i].replicate = !label || rn_is_missing(label) ? NULL : label;
        subjects = subjects && label && names_a_subject(label);
    }
    sheet->has_replicates = true;
    sheet->paired = subjects || rn_word_in(fields->headings.cells[field], SUBJECT_WORDS);
}

int rn_sheet_interpret(rn_sheet *sheet, const rn_fields *fields, const rn_hints *hints, bool *used)
{
    const rn_row *headings = &fields->headings;
    size_t time = hints->time_column ? find_named(fields, hints->time_column)
                                     : find_time(fields, sheet->count);
    size_t unit = rn_row_find(headings, UNIT_WORDS);
    size_t replicate = rn_row_find(headings, SUBJECT_WORDS " " REPLICATE_WORDS);
    size_t swap = rn_row_find(headings, SWAP_WORDS);
    const size_t known[] = {time, unit, replicate, swap};
    for (size_t i = 0; i < RN_COUNT(known); i++)
        if (known[i] != RN_NONE)
            used[known[i]] = true;
    for (size_t i = 0; i < sheet->count; i++) {
        const char *swapped = rn_field(fields, i, swap);
        sheet->entries[i].time = NAN;
        sheet->entries[i].dye_swap = rn_word_in(swapped, "1 true t yes y x swap swapped");
    }
    if (time != RN_NONE)
        read_times(sheet, fields, time, unit);
    if (replicate != RN_NONE)
        read_replicates(sheet, fields, replicate);
    read_series(sheet, fields, hints, used);
    return sheet->arena.failed ? RN_ERROR_MEMORY : rn_sheet_settle_series(sheet, "");
}

static int check_second_clock(rn_sheet *sheet, const rn_fields *fields, size_t field,
                              rn_error *error)
{
    rn_names alike = {0};
    size_t *firsts = RN_NEW(&sheet->arena, size_t, sheet->count);
    int status = firsts ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = 0; !status && i < sheet->count; i++) {
        const rn_sheet_entry *entry = &sheet->entries[i];
        const char *key = rn_arena_format(
            &sheet->arena, "%s\n%s\n%g %d", entry->series ? entry->series : "",
            entry->replicate ? entry->replicate : "", entry->time, (int)entry->unit);
        size_t seen = alike.count;
        size_t group = key ? rn_names_add(&alike, key) : RN_NONE;
        if (group == RN_NONE)
            status = RN_ERROR_MEMORY;
        else if (group == seen)
            firsts[group] = i;
        else if (strcasecmp(rn_field(fields, i, field), rn_field(fields, firsts[group], field)) !=
                 0)
            status = rn_remedy(
                error,
                rn_fail_at(error, sheet->path, fields->rows[i].line,
                           "this sample differs from an earlier one only in \"%.60s\", so the time "
                           "may be split over two columns",
                           fields->headings.cells[field]),
                "put the whole time in one column, or name the column of times with --time-column");
    }
    rn_names_free(&alike);
    return status;
}

/* Not so a weekday, an age, or the year of the experiment. */
static bool may_be_clock(const rn_sheet *sheet, const rn_fields *fields, size_t field)
{
    const char *heading = fields->headings.cells[field];
    rn_unit unit = RN_UNIT_NONE;
    if (!rn_is_time_heading(heading, &unit) || !unit || unit == RN_UNIT_YEAR ||
        strcasestr(heading, "old"))
        return false;
    for (size_t i = 0; i < sheet->count; i++)
        if (!isnan(time_in_cell(rn_field(fields, i, field), sheet->decimal).value))
            return true;
    return false;
}

int rn_sheet_check_clock(rn_sheet *sheet, const rn_fields *fields, const bool *used,
                         rn_error *error)
{
    int status = RN_OK;
    for (size_t field = 0; !status && field < fields->headings.count; field++)
        if (!used[field] && may_be_clock(sheet, fields, field))
            status = check_second_clock(sheet, fields, field, error);
    return status;
}

int rn_sheet_annotate(rn_matrix *matrix, const rn_row *fields, size_t field_count, size_t first,
                      size_t sample_count, const rn_hints *hints, rn_error *error)
{
    rn_sheet *sheet = matrix->annotations = RN_NEW(&matrix->arena, rn_sheet, 1);
    const char **headings = RN_NEW(&matrix->arena, const char *, field_count);
    bool *used = RN_NEW(&matrix->arena, bool, field_count);
    if (matrix->arena.failed ||
        !(sheet->entries = RN_NEW(&sheet->arena, rn_sheet_entry, sample_count)))
        return RN_ERROR_MEMORY;
    sheet->path = matrix->path;
    sheet->decimal = matrix->decimal;
    sheet->count = sample_count;
    for (size_t i = 0; i < field_count; i++)
        headings[i] = rn_cell(&fields[i], 0);
    rn_fields table = {.headings = {.cells = headings, .count = field_count, .width = field_count},
                       .rows = fields,
                       .by_heading = true,
                       .first = first};
    int status = rn_sheet_interpret(sheet, &table, hints, used);
    for (size_t i = 0; !status && i < sample_count; i++) {
        sheet->entries[i].line = matrix->header_line;
        status = rn_sheet_check_names(sheet, &sheet->entries[i], error);
    }
    return status;
}
