#include "formats/expression/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/expression/naming.h"
#include "formats/expression/paths.h"
#include "formats/expression/times.h"

/* One file while it is being placed. */
typedef struct placing {
    rn_matrix *matrix;
    const char **names;
    /* Its samples are all of one time, so they join other files' in a series. */
    bool is_slice;
    rn_sheet own_names;
    const rn_sheet *named; /* own_names, or that of all slices */
    size_t first_named;
    bool series_from_sheet;
} placing;

typedef struct designing {
    const rn_sheet *sheet;
    const rn_hints *hints;
    rn_design *design;
    bool *listed; /* for each entry of the sheet, whether a sample has found it */
} designing;

static const char *telling_name(const rn_sample *sample)
{
    if (!sample->title)
        return sample->id;
    rn_time_sign by_title = rn_time_find(sample->title).sign;
    return by_title > RN_TIME_LOOSE || by_title >= rn_time_find(sample->id).sign ? sample->title
                                                                                 : sample->id;
}

static bool has_several_times(const rn_sheet *sheet)
{
    for (size_t i = 1; sheet && sheet->has_time && i < sheet->count; i++)
        if (sheet->entries[i].time != sheet->entries[0].time)
            return true;
    return false;
}

static int read_own_names(placing *file, rn_arena *arena)
{
    const rn_matrix *matrix = file->matrix;
    if (!(file->names = RN_NEW(arena, const char *, matrix->sample_count)))
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        const rn_sample *sample = &matrix->samples[i];
        bool by_path = matrix->names_are_paths && matrix->sample_count > 1;
        file->names[i] = by_path ? sample->id : telling_name(sample);
    }
    file->named = &file->own_names;
    file->own_names.decimal = matrix->decimal;
    int status = rn_sheet_from_names(file->names, matrix->sample_count, false, &file->own_names);
    if (status || has_several_times(file->named) || has_several_times(matrix->annotations))
        return status;
    bool timed_by_file = rn_time_find(matrix->stem).sign == RN_TIME_UNIT && !file->named->has_time;
    file->is_slice = matrix->sample_count == 1 || file->named->has_time || timed_by_file;
    /* Columns without a time, in a file named for one, are its replicates. */
    for (size_t i = 0; timed_by_file && matrix->sample_count > 1 && i < matrix->sample_count; i++)
        file->names[i] = matrix->stem;
    return RN_OK;
}

static int read_slice_names(placing *files, size_t count, rn_sheet *slices, rn_arena *arena)
{
    size_t total = 0;
    for (size_t f = 0; f < count; f++)
        total += files[f].is_slice ? files[f].matrix->sample_count : 0;
    const char **names = RN_NEW(arena, const char *, total);
    total = 0;
    for (size_t f = 0; names && f < count; f++) {
        if (!files[f].is_slice)
            continue;
        files[f].named = slices;
        files[f].first_named = total;
        for (size_t i = 0; i < files[f].matrix->sample_count; i++)
            names[total++] = files[f].names[i];
    }
    return names ? rn_sheet_from_names(names, total, true, slices) : RN_ERROR_MEMORY;
}

/* Lays what a source knows over a sample's design. */
static void lay_over(rn_sample *sample, const rn_sheet *source, const rn_sheet_entry *entry,
                     rn_arena *arena)
{
    if (source->has_time) {
        sample->time = entry->time;
        sample->unit = entry->unit;
    }
    if (source->has_series || source->has_time) {
        sample->series = rn_arena_text(arena, entry->series);
        sample->baseline = entry->baseline;
    }
    if (entry->replicate)
        sample->replicate = rn_arena_text(arena, entry->replicate);
    sample->dye_swap = sample->dye_swap || entry->dye_swap;
}

static const rn_sheet_entry *find_listed(const designing *state, const rn_matrix *matrix,
                                         const rn_sample *sample)
{
    rn_arena *arena = &state->design->arena;
    const char *names[] = {sample->id, sample->title,
                           matrix->sample_count == 1 ? matrix->stem : NULL};
    /* Whole names first, since cutting one could make it another's. */
    for (size_t cut = 0; cut < 1 + (size_t)matrix->names_are_paths; cut++) {
        for (size_t i = 0; i < RN_COUNT(names); i++) {
            const rn_sheet_entry *entry =
                names[i] ? rn_sheet_find(state->sheet, names[i], cut, arena) : NULL;
            if (entry)
                return entry;
        }
    }
    return NULL;
}

static void fail_time_cell(rn_matrix *matrix, const rn_sheet *source, const rn_sheet_entry *entry)
{
    if (rn_number_parse(entry->time_text, source->decimal, &(double){0}) == RN_SPELLS_AMBIGUOUS) {
        rn_fail_at(&matrix->problem, source->path, entry->line,
                   "the time %s may have a decimal mark or a mark between thousands",
                   entry->time_text);
        rn_remedy(&matrix->problem, RN_ERROR_INPUT, "give --decimal comma or --decimal point");
        return;
    }
    if (entry->time_text[0])
        rn_fail_at(&matrix->problem, source->path, entry->line, "\"%.60s\" is not a time",
                   entry->time_text);
    else
        rn_fail_at(&matrix->problem, source->path, entry->line, "a sample has no time");
    rn_remedy(&matrix->problem, RN_ERROR_INPUT,
              "write a number such as 6 or 30min, or choose the column with --time-column");
}

static void fail_unlisted(const designing *state, rn_matrix *matrix, const rn_examples *absent)
{
    rn_examples listed = {0};
    for (size_t i = 0; i < state->sheet->count; i++)
        rn_examples_add(&listed, state->sheet->entries[i].id);
    matrix->unlisted = true;
    rn_fail_at(&matrix->problem, matrix->path, 0,
               "none of its samples (%s) is in %s, which lists %s", absent->text,
               state->sheet->path, listed.count > 0 ? listed.text : "none");
    rn_remedy(&matrix->problem, RN_ERROR_INPUT, "give the samples the same names in both");
}

/* A sheet lists samples, or whole files that are replicates or conditions of each other. Marks the
 * samples that it lacks by taking away their key. */
static void apply_sheet(const designing *state, placing *file)
{
    const rn_sheet *sheet = state->sheet;
    rn_matrix *matrix = file->matrix;
    rn_arena *arena = &state->design->arena;
    const rn_sheet_entry *whole =
        sheet->has_time ? NULL : rn_sheet_find(sheet, matrix->stem, false, arena);
    rn_examples absent = {0};
    for (size_t i = 0; i < matrix->sample_count; i++) {
        rn_sample *sample = &matrix->samples[i];
        const rn_sheet_entry *entry = find_listed(state, matrix, sample);
        if (!entry && whole)
            sample->key = rn_arena_format(arena, "%s:%s", matrix->stem, sample->id);
        if (!(entry = entry ? entry : whole)) {
            rn_examples_add(&absent, sample->id);
            sample->key = NULL;
            continue;
        }
        state->listed[entry - sheet->entries] = true;
        lay_over(sample, sheet, entry, arena);
        if (sheet->has_time && isnan(entry->time) && !matrix->problem.code)
            fail_time_cell(matrix, sheet, entry);
    }
    matrix->paired = sheet->has_replicates ? sheet->paired : matrix->paired;
    file->series_from_sheet = sheet->has_series;
    if (absent.count == matrix->sample_count)
        fail_unlisted(state, matrix, &absent);
    else if (absent.count > 0)
        rn_buffer_format(&state->design->notes, "%s: left out %zu sample%s that %s lacks: %s\n",
                         matrix->path, absent.count, rn_plural(absent.count), sheet->path,
                         absent.text);
}

static void apply_given_times(const char *list, rn_matrix *matrix, rn_arena *arena)
{
    bool by_order = strcmp(list, "order") == 0;
    char *rest = by_order ? NULL : rn_arena_text(arena, list);
    size_t count = 0;
    for (; count < matrix->sample_count && (by_order || rest); count++) {
        rn_time time = by_order ? (rn_time){.sign = RN_TIME_BARE, .value = (double)count}
                                : rn_time_find(strsep(&rest, ","));
        rn_sample *sample = &matrix->samples[count];
        if (time.sign <= RN_TIME_LOOSE)
            break;
        sample->time = time.value;
        sample->unit = time.unit;
        sample->series = NULL;
        sample->baseline = false;
    }
    if (count < matrix->sample_count || rest)
        rn_fail_at(&matrix->problem, matrix->path, matrix->header_line,
                   "--times must give one time for each of the %zu samples", matrix->sample_count);
}

static void fail_untimed(const placing *file, const rn_examples *untimed, size_t timed)
{
    rn_matrix *matrix = file->matrix;
    rn_error *problem = &matrix->problem;
    if (timed >= untimed->count)
        rn_fail_at(problem, matrix->path, matrix->header_line,
                   "%zu of the columns name%s no time: %s", untimed->count,
                   untimed->count == 1 ? "s" : "", untimed->text);
    else if (rn_names_are_stages(file->names, matrix->sample_count))
        rn_fail_at(problem, matrix->path, matrix->header_line,
                   "the columns name stages, not times on one clock: %s", untimed->text);
    else if (matrix->sample_count == 1)
        rn_fail_at(problem, matrix->path, 0,
                   "no time course: the file holds one sample, and its name (%s) gives no time",
                   untimed->text);
    else
        rn_fail_at(problem, matrix->path, matrix->header_line,
                   "no time course: the samples' names (%s) give no times", untimed->text);
    rn_remedy(problem, RN_ERROR_INPUT, "give the times in a sheet (--samples)%s",
              matrix->sample_count == 1 ? ", or in the name, as in WT_6h_rep1"
                                        : ", as a list (--times 0,30min,2h) or as --times order");
}

/* Columns without a time are beyond doubt left over only in a file that joins several series. */
static void check_times(const designing *state, const placing *file)
{
    rn_matrix *matrix = file->matrix;
    rn_examples untimed = {0};
    const rn_sample *first = NULL;
    size_t timed = 0;
    bool several_series = false;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        rn_sample *sample = &matrix->samples[i];
        if (sample->key && isnan(sample->time)) {
            rn_examples_add(&untimed, file->names[i]);
            sample->key = NULL;
        } else if (sample->key) {
            first = first || !sample->series ? first : sample;
            several_series |= sample->series && strcmp(first->series, sample->series) != 0;
            timed++;
        }
    }
    if (untimed.count > 0 && !several_series)
        fail_untimed(file, &untimed, timed);
    else if (untimed.count > 0)
        rn_buffer_format(&state->design->notes,
                         "%s: left out %zu column%s that belong%s to no time course: %s\n",
                         matrix->path, untimed.count, rn_plural(untimed.count),
                         untimed.count == 1 ? "s" : "", untimed.text);
}

/* A bare 0 is the same in any unit. */
static void check_units(const designing *state, rn_matrix *matrix)
{
    const char *given = state->hints->time_unit;
    rn_unit usual = given ? rn_unit_parse(given, strlen(given)) : RN_UNIT_NONE;
    const rn_sample *bare = NULL;
    const rn_sample *with_unit = NULL;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        rn_sample *sample = &matrix->samples[i];
        sample->unit = sample->unit ? sample->unit : usual;
        if (sample->key && sample->unit && (!with_unit || sample->unit < with_unit->unit))
            with_unit = sample;
        if (sample->key && !sample->unit && sample->time != 0 && !bare)
            bare = sample;
    }
    for (size_t i = 0; with_unit && i < matrix->sample_count; i++)
        if (!matrix->samples[i].unit)
            matrix->samples[i].unit = with_unit->unit;
    if (!bare || !with_unit)
        return;
    const rn_sheet_entry *entry =
        state->sheet && state->sheet->has_time ? find_listed(state, matrix, bare) : NULL;
    rn_fail_at(&matrix->problem, entry ? state->sheet->path : matrix->path,
               entry ? entry->line : matrix->header_line,
               "bare numbers are mixed with units: the time %g has none, but %g is in %s",
               bare->time, with_unit->time, rn_unit_name(with_unit->unit));
    rn_remedy(&matrix->problem, RN_ERROR_INPUT, "write the unit, or give it with --time-unit");
}

static void apply_annotations(const designing *state, rn_matrix *matrix)
{
    const rn_sheet *annotations = matrix->annotations;
    bool any_time = false;
    for (size_t i = 0; i < matrix->sample_count; i++)
        any_time = any_time || !isnan(annotations->entries[i].time);
    /* A heading such as "time" over words gives way to the names. */
    rn_sheet source = *annotations;
    source.has_time = source.has_time && any_time;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        const rn_sheet_entry *entry = &annotations->entries[i];
        lay_over(&matrix->samples[i], &source, entry, &state->design->arena);
        if (source.has_time && isnan(entry->time) && !state->sheet && !state->hints->times &&
            !matrix->problem.code)
            fail_time_cell(matrix, annotations, entry);
    }
    matrix->paired = annotations->has_replicates ? annotations->paired : matrix->paired;
}

static void place_in_time(const designing *state, placing *file)
{
    rn_matrix *matrix = file->matrix;
    rn_arena *arena = &state->design->arena;
    for (size_t i = 0; i < matrix->sample_count; i++) {
        rn_sample *sample = &matrix->samples[i];
        lay_over(sample, file->named, &file->named->entries[file->first_named + i], arena);
        if (file->names[i] == matrix->stem || (file->is_slice && rn_is_number(sample->id)))
            sample->key = rn_arena_format(arena, "%s:%s", matrix->stem, sample->id);
    }
    matrix->paired = file->named->paired;
    if (matrix->annotations)
        apply_annotations(state, matrix);
    if (state->hints->times)
        apply_given_times(state->hints->times, matrix, arena);
    if (state->sheet)
        apply_sheet(state, file);
    matrix->paired = matrix->paired || state->hints->paired;
    if (!matrix->problem.code)
        check_times(state, file);
    if (!matrix->problem.code)
        check_units(state, matrix);
}

/* A series without a name takes the file's, or for slices the folder's. Repeated ids are numbered.
 */
static int complete_names(const placing *file, rn_arena *arena)
{
    rn_matrix *matrix = file->matrix;
    const char *usual =
        file->is_slice
            ? rn_path_folder(matrix->path, 1 + rn_path_is_named_by_folder(matrix->path), arena)
            : matrix->stem;
    rn_names keys = {0};
    size_t *repeats = RN_NEW(arena, size_t, matrix->sample_count);
    for (size_t i = 0; !arena->failed && i < matrix->sample_count; i++) {
        rn_sample *sample = &matrix->samples[i];
        if (!sample->key || matrix->problem.code) {
            sample->series = NULL;
            continue;
        }
        sample->series = sample->series ? sample->series : usual;
        const char *both = rn_arena_format(arena, "%s\t%s", sample->series, sample->key);
        size_t number = both ? rn_names_add(&keys, both) : RN_NONE;
        if (number == RN_NONE)
            arena->failed = true;
        else if (repeats[number]++ > 0)
            sample->key = rn_arena_format(arena, "%s#%zu", sample->key, repeats[number]);
    }
    rn_names_free(&keys);
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}

/* Puts the file's or its folder's name before series that another file has too, unless it is the
 * sheet or the slices' names that join them. */
static int tell_series_apart(placing *files, size_t count, rn_arena *arena)
{
    rn_names series = {0};
    size_t *owners = NULL;
    size_t capacity = 0;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t f = 0; f < count && !arena->failed; f++) {
            rn_matrix *matrix = files[f].matrix;
            for (size_t i = 0; i < matrix->sample_count; i++) {
                rn_sample *sample = &matrix->samples[i];
                if (!sample->series || files[f].is_slice || files[f].series_from_sheet)
                    continue;
                size_t number = rn_names_add(&series, sample->series);
                if (number == RN_NONE || !RN_GROW(owners, capacity, number + 1)) {
                    arena->failed = true;
                } else if (pass == 0) {
                    owners[number] = !owners[number] || owners[number] == f + 1 ? f + 1 : RN_NONE;
                } else if (owners[number] == RN_NONE) {
                    bool by_file = strncmp(sample->series, matrix->stem, strlen(matrix->stem)) == 0;
                    const char *prefix =
                        by_file ? rn_path_folder(matrix->path, 1, arena) : matrix->stem;
                    sample->series = rn_arena_format(arena, "%s_%s", prefix, sample->series);
                }
            }
        }
    }
    rn_names_free(&series);
    free(owners);
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}

static void note_unmet(const designing *state)
{
    const rn_sheet *sheet = state->sheet;
    rn_examples unmet = {0};
    for (size_t i = 0; i < sheet->count; i++) {
        const rn_sheet_entry *entry = &sheet->entries[i];
        /* A further lane of a sample is found as its first. */
        if (!state->listed[i] &&
            rn_sheet_find(sheet, entry->id, false, &state->design->arena) == entry)
            rn_examples_add(&unmet, entry->id);
    }
    if (unmet.count > 0)
        rn_buffer_format(&state->design->notes, "%s: no file holds %zu of its samples: %s\n",
                         sheet->path, unmet.count, unmet.text);
}

static void check_kind(rn_matrix *matrix)
{
    if (matrix->lacks_ids) {
        rn_fail_at(&matrix->problem, matrix->path, matrix->header_line,
                   "no usable ids: the file names no genes, only the places of its spots");
        rn_remedy(&matrix->problem, RN_ERROR_INPUT,
                  "give --map a table of the spots' numbers, from 1, and their genes");
    } else if (matrix->lacks_times) {
        rn_fail_at(&matrix->problem, matrix->path, matrix->header_line,
                   "no time course: the table has a row for each sample, but no column \"Time\"");
        rn_remedy(&matrix->problem, RN_ERROR_INPUT, "runnel network takes it after --static");
    }
}

static void clear_design(rn_matrix *matrix)
{
    for (size_t i = 0; i < matrix->sample_count; i++) {
        rn_sample *sample = &matrix->samples[i];
        *sample = (rn_sample){.id = sample->id,
                              .key = sample->id,
                              .title = sample->title,
                              .place = sample->place,
                              .knockout = sample->knockout,
                              .time = NAN};
    }
    matrix->problem.code = RN_OK;
    matrix->unlisted = false;
}

int rn_design_files(rn_matrix *const *matrices, size_t count, const rn_sheet *sheet,
                    const rn_hints *hints, bool complete, rn_design *design)
{
    rn_design_free(design);
    rn_arena *arena = &design->arena;
    designing state = {sheet, hints, design, RN_NEW(arena, bool, sheet ? sheet->count : 0)};
    placing *files = RN_NEW(arena, placing, count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    rn_sheet slices = {0};
    int status = RN_OK;
    for (size_t f = 0; !status && f < count; f++) {
        files[f].matrix = matrices[f];
        clear_design(matrices[f]);
        if (matrices[f]->purpose == RN_FOR_SERIES)
            status = read_own_names(&files[f], arena);
    }
    if (!status)
        status = read_slice_names(files, count, &slices, arena);
    for (size_t f = 0; !status && f < count; f++) {
        if (matrices[f]->purpose == RN_FOR_SERIES)
            place_in_time(&state, &files[f]);
        check_kind(matrices[f]);
        status = complete_names(&files[f], arena);
    }
    if (!status && complete)
        status = tell_series_apart(files, count, arena);
    if (!status && sheet)
        note_unmet(&state);
    for (size_t f = 0; f < count; f++)
        rn_sheet_free(&files[f].own_names);
    rn_sheet_free(&slices);
    return arena->failed || design->notes.failed ? RN_ERROR_MEMORY : status;
}

void rn_design_free(rn_design *design)
{
    rn_arena_free(&design->arena);
    rn_buffer_free(&design->notes);
}
