/* Reading a sample sheet, and finding a sample in it. */
#include "formats/expression/sheet.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/expression/paths.h"
#include "formats/source.h"

#define ID_WORDS \
    "sample sampleid samplename samples id name names column library run file filename " \
    "geoaccession"

enum { MOST_CELLS = 5000000 };

/* A name finds the entry that has it at the best rank, unless two entries tie there. */
typedef enum rank { EXACT_ID, LOOSE_ID, OTHER_COLUMN } rank;

struct rn_sheet_key {
    size_t entry;
    rank rank;
};

void rn_sheet_free(rn_sheet *sheet)
{
    rn_names_free(&sheet->keys);
    free(sheet->targets);
    rn_buffer_free(&sheet->notes);
    rn_arena_free(&sheet->arena);
    *sheet = (rn_sheet){0};
}

/* As R's make.names has it, in lower case and without the X before a digit. The leading dot keeps
 * these keys apart from exact ones. */
static char *loose_key(const char *name, rn_arena *arena)
{
    name += name[0] == 'X' && isdigit((unsigned char)name[1]);
    char *key = rn_arena_format(arena, ".%s", name);
    for (unsigned char *letter = (unsigned char *)key; letter && *letter; letter++)
        *letter = *letter < 0x80 && !isalnum(*letter) ? '.' : (unsigned char)tolower(*letter);
    return key;
}

static bool add_key(rn_sheet *sheet, const char *key, size_t entry, rank standing)
{
    size_t known = sheet->keys.count;
    if (!key || !RN_GROW(sheet->targets, sheet->target_capacity, known + 1))
        return false;
    size_t number = rn_names_add(&sheet->keys, key);
    if (number == RN_NONE)
        return false;
    struct rn_sheet_key *target = &sheet->targets[number];
    if (number == known || standing < target->rank)
        *target = (struct rn_sheet_key){entry, standing};
    else if (standing == target->rank && target->entry != entry)
        target->entry = RN_NONE;
    return true;
}

static const rn_sheet_entry *find_key(const rn_sheet *sheet, const char *key)
{
    size_t number = key ? rn_names_find(&sheet->keys, key) : RN_NONE;
    size_t entry = number == RN_NONE ? RN_NONE : sheet->targets[number].entry;
    return entry == RN_NONE ? NULL : &sheet->entries[entry];
}

const rn_sheet_entry *rn_sheet_find(const rn_sheet *sheet, const char *name, bool is_path,
                                    rn_arena *scratch)
{
    const rn_sheet_entry *entry = find_key(sheet, name);
    char *key = entry ? NULL : loose_key(name, scratch);
    entry = entry ? entry : find_key(sheet, key);
    /* Only words are cut off: wt_1 is not what wt_1.5h was before a tool added to it. */
    for (size_t end = key && is_path ? strlen(key) : 0; !entry && end-- > 1;) {
        if (key[end] == '.' && isalpha((unsigned char)key[end + 1])) {
            key[end] = '\0';
            entry = find_key(sheet, key);
        }
    }
    return entry;
}

int rn_sheet_check_names(const rn_sheet *sheet, const rn_sheet_entry *entry, rn_error *error)
{
    const char *names[] = {entry->series, entry->replicate};
    int status = RN_OK;
    for (size_t i = 0; !status && i < RN_COUNT(names); i++)
        status = names[i] ? rn_check_utf8(sheet->path, entry->line, names[i], error) : RN_OK;
    return status;
}

static bool same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* A sample may be listed again, for each lane that it was sequenced on, but not differently. */
static int check_repeat(const rn_sheet *sheet, const rn_sheet_entry *first,
                        const rn_sheet_entry *again, rn_error *error)
{
    double time = rn_unit_convert(again->time, again->unit, first->unit);
    if (same_text(first->series, again->series) && same_text(first->replicate, again->replicate) &&
        (time == first->time || (isnan(time) && isnan(first->time))))
        return RN_OK;
    rn_fail_at(error, sheet->path, again->line,
               "the sample %s has another time, condition or replicate on line %zu", again->id,
               first->line);
    return rn_remedy(error, RN_ERROR_INPUT, "give each sample a name of its own");
}

static bool add_name(rn_sheet *sheet, const char *name, size_t entry, rank standing)
{
    rn_arena scratch = {0};
    bool is_file = strpbrk(name, "./\\");
    bool added = add_key(sheet, loose_key(name, &scratch), entry, standing) &&
                 (!is_file || add_key(sheet, loose_key(rn_path_listed(name, &scratch), &scratch),
                                      entry, OTHER_COLUMN));
    added = added && !scratch.failed;
    rn_arena_free(&scratch);
    return added;
}

static int index_entries(rn_sheet *sheet, const rn_fields *fields, size_t id, const bool *used,
                         rn_error *error)
{
    for (size_t i = 0; i < sheet->count; i++) {
        rn_sheet_entry *entry = &sheet->entries[i];
        entry->id = rn_field(fields, i, id);
        entry->line = fields->rows[i].line;
        const rn_sheet_entry *first = entry->id[0] ? find_key(sheet, entry->id) : NULL;
        int status = first ? check_repeat(sheet, first, entry, error)
                           : rn_sheet_check_names(sheet, entry, error);
        if (status)
            return status;
        size_t number = first ? (size_t)(first - sheet->entries) : i;
        bool added = !entry->id[0] || (add_key(sheet, entry->id, number, EXACT_ID) &&
                                       add_name(sheet, entry->id, number, LOOSE_ID));
        for (size_t field = 0; added && field < fields->headings.count; field++) {
            const char *cell = rn_field(fields, i, field);
            if (!used[field] && field != id && cell[0] && !rn_is_number(cell))
                added = add_name(sheet, cell, number, OTHER_COLUMN);
        }
        if (!added)
            return RN_ERROR_MEMORY;
    }
    return RN_OK;
}

/* R's write.table gives the row names no heading. */
static int align_headings(rn_sheet *sheet, rn_fields *fields, rn_error *error)
{
    rn_row *headings = &fields->headings;
    size_t longer = 0;
    for (size_t i = 0; i < sheet->count; i++)
        longer += fields->rows[i].width > headings->width;
    headings->count = headings->width;
    if (2 * longer > sheet->count) {
        const char **cells = RN_NEW(&sheet->arena, const char *, headings->width + 1);
        if (!cells)
            return RN_ERROR_MEMORY;
        cells[0] = "";
        memcpy(cells + 1, headings->cells, headings->width * sizeof *cells);
        headings->cells = cells;
        headings->count = ++headings->width;
    }
    for (size_t i = 0; i < sheet->count; i++)
        if (fields->rows[i].width > headings->width)
            return rn_fail_at(error, sheet->path, fields->rows[i].line,
                              "the row has %zu cells, but the header has %zu",
                              fields->rows[i].width, headings->width);
    return RN_OK;
}

static int check_named_column(const rn_sheet *sheet, const rn_row *headings, const char *wanted,
                              rn_error *error)
{
    rn_examples names = {0};
    for (size_t i = 0; wanted && i < headings->count; i++) {
        if (strcasecmp(headings->cells[i], wanted) == 0)
            return RN_OK;
        rn_examples_add(&names, headings->cells[i]);
    }
    return !wanted ? RN_OK
                   : rn_fail_at(error, sheet->path, headings->line,
                                "no column is named \"%s\"; there are %s", wanted, names.text);
}

static size_t find_id_column(const rn_fields *fields, const bool *used)
{
    size_t id = rn_row_find(&fields->headings, ID_WORDS);
    bool has_row_names = !fields->headings.cells[0][0] && !rn_is_number(rn_field(fields, 0, 0));
    for (size_t i = 0; id == RN_NONE && i < fields->headings.count; i++)
        id = used[i] || (i == 0 && !fields->headings.cells[0][0]) ? id : i;
    return has_row_names || id == RN_NONE ? 0 : id;
}

static void note_unused(rn_sheet *sheet, const rn_row *headings, size_t id, const bool *used)
{
    rn_examples unused = {0};
    for (size_t i = 0; i < headings->count; i++)
        if (!used[i] && i != id && headings->cells[i][0])
            rn_examples_add(&unused, headings->cells[i]);
    if (unused.count > 0)
        rn_buffer_format(&sheet->notes, "%s: %zu column%s no part in the design: %s%s\n",
                         sheet->path, unused.count, unused.count == 1 ? " plays" : "s play",
                         unused.text,
                         sheet->has_series ? "" : "; --condition-column makes one name the series");
}

static int read_rows(rn_reader *reader, rn_sheet *sheet, rn_row *headings, rn_row **rows,
                     rn_error *error)
{
    size_t capacity = 0;
    size_t cells = 0;
    rn_row row;
    int status = rn_reader_header(reader, &row, error);
    if (!status)
        *headings = rn_row_copy(&row, &sheet->arena);
    sheet->decimal = rn_reader_settings(reader)->decimal;
    while (!status && !(status = rn_reader_next(reader, &row, error)) && row.count > 0) {
        if ((cells += rn_max(row.count, headings->count)) > MOST_CELLS)
            return rn_fail_at(error, sheet->path, row.line,
                              "the sample sheet passes the limit of %d cells", MOST_CELLS);
        /* The first row may only have grouped the headings. */
        if (sheet->count == 0 && rn_row_find(&row, "sample time") != RN_NONE &&
            rn_row_find(headings, "sample time") == RN_NONE) {
            *headings = rn_row_copy(&row, &sheet->arena);
            continue;
        }
        if (!RN_GROW(*rows, capacity, sheet->count + 1))
            return RN_ERROR_MEMORY;
        (*rows)[sheet->count++] = rn_row_copy(&row, &sheet->arena);
    }
    return sheet->arena.failed ? RN_ERROR_MEMORY : status;
}

static int build(rn_sheet *sheet, rn_fields *fields, const rn_hints *hints, rn_error *error)
{
    const rn_row *headings = &fields->headings;
    if (!fields->rows) /* a header alone, which rows may yet follow */
        return RN_OK;
    if (headings->width == 0)
        return rn_fail_at(error, sheet->path, headings->line, "the header names no column");
    int status = align_headings(sheet, fields, error);
    if (status || (status = check_named_column(sheet, headings, hints->time_column, error)) ||
        (status = check_named_column(sheet, headings, hints->condition_column, error)))
        return status;
    sheet->entries = RN_NEW(&sheet->arena, rn_sheet_entry, sheet->count);
    bool *used = RN_NEW(&sheet->arena, bool, headings->count);
    if (sheet->arena.failed)
        return RN_ERROR_MEMORY;
    if ((status = rn_sheet_interpret(sheet, fields, hints, used)))
        return status;
    if (!hints->time_column && (status = rn_sheet_check_clock(sheet, fields, used, error)))
        return status;
    size_t id = find_id_column(fields, used);
    note_unused(sheet, headings, id, used);
    return index_entries(sheet, fields, id, used, error);
}

int rn_sheet_read(const char *path, const rn_hints *hints, rn_job *job, rn_sheet *sheet,
                  rn_error *error)
{
    if (!(sheet->path = rn_arena_text(&sheet->arena, path)))
        return RN_ERROR_MEMORY;
    rn_reading reading = rn_reading_of(&hints->text, job);
    reading.notes = &sheet->notes;
    rn_reader *reader = NULL;
    rn_row *rows = NULL;
    rn_fields fields = {0};
    int status = rn_reader_open(path, &reading, &reader, error);
    if (!status)
        status = read_rows(reader, sheet, &fields.headings, &rows, error);
    fields.rows = rows;
    if (!status)
        status = build(sheet, &fields, hints, error);
    rn_reader_close(reader);
    free(rows);
    return sheet->notes.failed ? RN_ERROR_MEMORY : status;
}
