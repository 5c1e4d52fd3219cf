#include "formats/expression/placing.h"

#include <math.h>
#include <string.h>

#include "formats/expression/naming.h"
#include "formats/expression/times.h"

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

static const rn_sheet_entry *find_listed(const rn_designing *state, const rn_matrix *matrix,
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

static void fail_time_cell(rn_matrix *matrix, const rn_sample *sample, const rn_sheet *source,
                           const rn_sheet_entry *entry)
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
        rn_fail_at(&matrix->problem, source->path, entry->line, "the sample \"%s\" has no time",
                   sample->id);
    rn_remedy(&matrix->problem, RN_ERROR_INPUT,
              "write a number such as 6 or 30min, or choose the column with --time-column");
}

static void fail_unlisted(const rn_designing *state, rn_matrix *matrix, const rn_examples *absent)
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
static void apply_sheet(const rn_designing *state, rn_placing *file)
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
            fail_time_cell(matrix, sample, sheet, entry);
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

static void fail_untimed(const rn_placing *file, const rn_examples *untimed, size_t timed)
{
    rn_matrix *matrix = file->matrix;
    rn_error *problem = &matrix->problem;
    if (timed >= untimed->count)
        rn_fail_at(problem, matrix->path, matrix->header_line,
                   "%zu of the columns name%s no time: %s", untimed->count,
                   untimed->count == 1 ? "s" : "", untimed->text);
    else if (file->named->has_two_clocks)
        rn_fail_at(problem, matrix->path, matrix->header_line,
                   "the samples' names hold two times, and either may be meant: %s", untimed->text);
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
static void check_times(const rn_designing *state, const rn_placing *file)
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
static void check_units(const rn_designing *state, rn_matrix *matrix)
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

static void check_midnight(const rn_designing *state, const rn_placing *file)
{
    rn_matrix *matrix = file->matrix;
    const rn_sheet *source = state->sheet;
    if (!source || !source->has_time) {
        if (state->hints->times)
            return;
        source = matrix->annotations && matrix->annotations->has_time ? matrix->annotations
                                                                      : &file->own_names;
    }
    const rn_sheet_entry *entry = source->past_midnight;
    if (!entry)
        return;
    rn_fail_at(&matrix->problem, source->path ? source->path : matrix->path,
               source->path ? entry->line : matrix->header_line,
               "%.60s may be a duration, or a time of day after midnight", entry->time_text);
    rn_remedy(&matrix->problem, RN_ERROR_INPUT,
              "count on past midnight, as in 26:00, or write durations with a unit, as in 2h");
}

static void apply_annotations(const rn_designing *state, rn_matrix *matrix)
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
            fail_time_cell(matrix, &matrix->samples[i], annotations, entry);
    }
    matrix->paired = annotations->has_replicates ? annotations->paired : matrix->paired;
}

void rn_place_in_time(const rn_designing *state, rn_placing *file)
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
    if (!matrix->problem.code)
        check_midnight(state, file);
    for (size_t i = 1; i < matrix->sample_count; i++)
        file->is_slice = file->is_slice && !(matrix->samples[i].time > matrix->samples[0].time) &&
                         !(matrix->samples[i].time < matrix->samples[0].time);
}
