#include "formats/expression/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/expression/naming.h"
#include "formats/expression/paths.h"
#include "formats/expression/placing.h"
#include "formats/expression/times.h"

static const char *telling_name(const rn_sample *sample)
{
    rn_time_sign by_id = rn_time_find(sample->id).sign;
    bool by_title =
        sample->title && by_id <= RN_TIME_LOOSE && rn_time_find(sample->title).sign > by_id;
    return by_title ? sample->title : sample->id;
}

static bool has_several_times(const rn_sheet *sheet)
{
    for (size_t i = 1; sheet && sheet->has_time && i < sheet->count; i++)
        if (sheet->entries[i].time != sheet->entries[0].time)
            return true;
    return false;
}

static int read_own_names(rn_placing *file, rn_arena *arena)
{
    const rn_matrix *matrix = file->matrix;
    if (!(file->names = RN_NEW(arena, const char *, matrix->sample_count)))
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < matrix->sample_count; i++)
        file->names[i] = telling_name(&matrix->samples[i]);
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

static int read_slice_names(rn_placing *files, size_t count, rn_sheet *slices, rn_arena *arena)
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

/* A series without a name takes the file's, or for slices the folder's. Repeated ids are numbered.
 */
static int complete_names(const rn_placing *file, rn_arena *arena)
{
    rn_matrix *matrix = file->matrix;
    const char *usual = file->is_slice ? NULL : matrix->stem;
    rn_names keys = {0};
    size_t *repeats = RN_NEW(arena, size_t, matrix->sample_count);
    for (size_t i = 0; !arena->failed && i < matrix->sample_count; i++) {
        rn_sample *sample = &matrix->samples[i];
        if (!sample->key || matrix->problem.code) {
            sample->series = NULL;
            continue;
        }
        if (!sample->series && !usual)
            usual =
                rn_path_folder(matrix->path, 1 + rn_path_is_named_by_folder(matrix->path), arena);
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
static int tell_series_apart(rn_placing *files, size_t count, rn_arena *arena)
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
                size_t number = RN_NAME_ITEM(&series, sample->series, owners, capacity);
                if (number == RN_NONE) {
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

static void note_unmet(const rn_designing *state)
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
    rn_designing state = {sheet, hints, design, RN_NEW(arena, bool, sheet ? sheet->count : 0)};
    rn_placing *files = RN_NEW(arena, rn_placing, count);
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
            rn_place_in_time(&state, &files[f]);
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

int rn_orient_by_sheet(rn_matrix *matrix, const rn_sheet *sheet)
{
    rn_arena scratch = {0};
    bool lists_columns = false;
    for (size_t i = 0; !lists_columns && i < matrix->sample_count; i++)
        lists_columns = rn_sheet_find(sheet, matrix->samples[i].id, false, &scratch);
    size_t listed_rows = 0;
    for (size_t i = 0;
         !lists_columns && matrix->gene_count <= 2 * sheet->count && i < matrix->gene_count; i++)
        listed_rows += rn_sheet_find(sheet, matrix->genes[i], false, &scratch) != NULL;
    bool failed = scratch.failed;
    rn_arena_free(&scratch);
    if (failed || 2 * listed_rows <= matrix->gene_count || matrix->annotations ||
        matrix->sample_count == 1)
        return failed ? RN_ERROR_MEMORY : RN_OK;
    return rn_matrix_transpose(matrix);
}

void rn_design_free(rn_design *design)
{
    rn_arena_free(&design->arena);
    rn_buffer_free(&design->notes);
}
