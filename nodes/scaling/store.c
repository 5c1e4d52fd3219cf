#include "nodes/scaling/store.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "study/units.h"
#include "study/values.h"

static rn_unit unit_of(const char *word)
{
    return word ? rn_unit_parse(word, strlen(word)) : RN_UNIT_NONE;
}

const char *rn_scaling_smaller_unit(const char *a, const char *b)
{
    return !a || (b && unit_of(b) < unit_of(a)) ? b : a;
}

double rn_scaling_time_in(const rn_raw_sample *sample, const char *unit)
{
    if (sample->unit == unit)
        return sample->time;
    return rn_unit_convert(sample->time, unit_of(sample->unit), unit_of(unit));
}

bool rn_scaling_is_absolute(const rn_scaling_options *options, const rn_evidence *evidence,
                            rn_scale scale)
{
    if (options->levels == RN_SCALING_AUTO || scale == RN_SCALE_COUNTS)
        return rn_evidence_is_absolute(evidence, scale);
    return options->levels == RN_SCALING_ABSOLUTE;
}

static void free_sample(rn_raw_sample *sample)
{
    if (!sample)
        return;
    rn_frame_release(sample->frame);
    rn_arena_free(&sample->arena);
    free(sample);
}

static const char *copy_label(rn_raw_sample *sample, const rn_frame *frame, const char *key)
{
    const char *text = rn_frame_text(frame, key);
    return text ? rn_arena_text(&sample->arena, text) : "";
}

static int read_sample(const rn_scaling_options *options, const rn_frame *frame,
                       rn_raw_sample *sample, rn_error *error)
{
    const rn_value *values = rn_frame_get(frame, "values");
    sample->values = rn_numbers_of(values, &sample->arena);
    if (!sample->values || rn_value_count(values) != sample->list->row_count)
        return rn_fail_key(error, &sample->arena, frame, "values");
    /* The frame is needed only if its values are used in place. */
    if (!sample->arena.blocks)
        sample->frame = rn_frame_retain(frame);

    sample->series = copy_label(sample, frame, "series");
    sample->id = copy_label(sample, frame, "id");
    sample->replicate = copy_label(sample, frame, "replicate");
    sample->knockout = copy_label(sample, frame, "knockout");
    const char *unit = copy_label(sample, frame, "unit");
    if (sample->arena.failed)
        return RN_ERROR_MEMORY;
    bool timed = !rn_frame_flag(frame, "static");
    sample->time = timed ? rn_frame_number(frame, "time") + 0.0 : NAN;
    if (timed && !isfinite(sample->time))
        return rn_fail_key(error, &sample->arena, frame, "time");
    unit = unit[0] ? unit : options->time_unit;
    if (timed)
        sample->unit = unit_of(unit) ? rn_unit_name(unit_of(unit)) : unit;
    sample->baseline = timed && rn_frame_flag(frame, "baseline");
    sample->paired = rn_frame_flag(frame, "paired");

    const char *scale = rn_frame_text(frame, "scale");
    sample->declared = scale || options->scale != RN_SCALING_AUTO;
    if (!scale && sample->declared)
        sample->scale = (rn_scale)(options->scale - 1);
    if (scale && !rn_scale_parse(scale, &sample->scale))
        return rn_fail_key(error, &sample->arena, frame, "scale");
    return RN_OK;
}

static bool is_categories(const rn_raw_sample *sample)
{
    return sample->declared && sample->scale == RN_SCALE_CATEGORIES;
}

static int check_values(const rn_raw_sample *sample, rn_error *error)
{
    bool categories = is_categories(sample);
    if (!categories && !(sample->declared && sample->scale == RN_SCALE_COUNTS))
        return RN_OK;
    for (size_t row = 0; row < sample->list->row_count; row++) {
        double value = sample->values[row];
        if ((value >= 0 && (!categories || value == floor(value))) || !isfinite(value))
            continue;
        rn_fail(error, RN_ERROR_INPUT, "sample %s of %s is said to hold %s, but %s is %g",
                sample->id, sample->series, rn_scale_names[sample->scale], sample->list->ids[row],
                value);
        return rn_remedy(error, RN_ERROR_INPUT, "give the right --scale, or none");
    }
    return RN_OK;
}

/* 0 is the same time in any unit. */
static bool is_bare(const rn_raw_sample *sample)
{
    return !sample->unit && !isnan(sample->time) && sample->time != 0;
}

static int check_unit(const rn_store *store, const rn_raw_sample *sample, rn_error *error)
{
    if (is_bare(sample) ? store->times_with_unit > 0 : sample->unit && store->bare_times > 0) {
        rn_fail(error, RN_ERROR_INPUT,
                "some times are in %s and others are bare numbers, as sample %s of %s shows",
                sample->unit ? sample->unit : store->unit, sample->id, sample->series);
        return rn_remedy(error, RN_ERROR_INPUT, "name the bare numbers' unit with --time-unit");
    }
    if (!sample->unit || store->times_with_unit == 0 || strcmp(sample->unit, store->unit) == 0 ||
        (unit_of(sample->unit) && unit_of(store->unit)))
        return RN_OK;
    rn_fail(error, RN_ERROR_INPUT, "sample %s of %s has its time in '%s', and others in '%s'",
            sample->id, sample->series, sample->unit, store->unit);
    return rn_remedy(error, RN_ERROR_INPUT, "use one unit, or any of s, min, h, d and wk");
}

static int check_series(const rn_raw_series *series, const rn_raw_sample *sample, rn_error *error)
{
    const char *mixture = NULL;
    if (isnan(sample->time) ? series->timed > 0 : series->untimed > 0)
        mixture = "static samples and samples with a time";
    else if (series->categories != (is_categories(sample) ? series->timed + series->untimed : 0))
        mixture = "categories and measurements";
    if (!mixture)
        return RN_OK;
    rn_fail(error, RN_ERROR_INPUT, "with sample %s, series %s would mix %s", sample->id,
            sample->series, mixture);
    return rn_remedy(error, RN_ERROR_INPUT, "give each kind a series of its own");
}

/* Counts a sample in, or out again. */
static void tally(rn_store *store, const rn_raw_sample *sample, bool in)
{
    size_t step = in ? 1 : SIZE_MAX;
    rn_raw_series *series = &store->series[sample->series_number];
    series->untimed += isnan(sample->time) ? step : 0;
    series->timed += isnan(sample->time) ? 0 : step;
    series->categories += is_categories(sample) ? step : 0;
    store->bare_times += is_bare(sample) ? step : 0;
    store->times_with_unit += sample->unit ? step : 0;
}

static int adopt_unit(rn_store *store, const char *unit)
{
    if (!unit || (store->times_with_unit > 0 && rn_scaling_smaller_unit(store->unit, unit) != unit))
        return RN_OK;
    const char *lasting = unit_of(unit) ? unit : rn_arena_text(&store->units, unit);
    store->unit = lasting ? lasting : store->unit;
    return lasting ? RN_OK : RN_ERROR_MEMORY;
}

static int insert(rn_store *store, rn_raw_sample *sample, rn_error *error)
{
    if (!RN_GROW(store->series, store->series_capacity, store->series_names.count + 1) ||
        !RN_GROW(store->samples, store->sample_capacity, store->keys.count + 1))
        return RN_ERROR_MEMORY;
    sample->series_number = rn_names_add(&store->series_names, sample->series);
    const char *key = rn_arena_format(&sample->arena, "%zu %s", sample->series_number, sample->id);
    if (sample->series_number == RN_NONE || !key)
        return RN_ERROR_MEMORY;
    size_t number = rn_names_find(&store->keys, key);
    rn_raw_sample *old = number == RN_NONE ? NULL : store->samples[number];
    if (old)
        tally(store, old, false);
    int status = check_series(&store->series[sample->series_number], sample, error);
    if (status == RN_OK)
        status = check_unit(store, sample, error);
    if (status == RN_OK)
        status = adopt_unit(store, sample->unit);
    if (status == RN_OK && (number = rn_names_add(&store->keys, key)) == RN_NONE)
        status = RN_ERROR_MEMORY;
    if (status != RN_OK) {
        if (old)
            tally(store, old, true);
        return status;
    }
    if (old) {
        old->next_replaced = store->replaced;
        store->replaced = old;
    }
    tally(store, sample, true);
    sample->arrival = ++store->arrivals;
    store->samples[number] = sample;
    return RN_OK;
}

int rn_scaling_store(rn_store *store, const rn_scaling_options *options, const rn_frame *frame,
                     const rn_raw_sample **stored, rn_error *error)
{
    int status = RN_OK;
    if (!store->last_list || rn_value_kind(rn_frame_get(frame, "genes")) != RN_NOTHING)
        status = rn_scaling_take_list(&store->lists, frame, &store->last_list, error);
    if (status != RN_OK)
        return status;
    rn_raw_sample *sample = calloc(1, sizeof *sample);
    if (!sample)
        return RN_ERROR_MEMORY;
    sample->list = store->last_list;
    status = read_sample(options, frame, sample, error);
    if (status == RN_OK)
        status = check_values(sample, error);
    if (status == RN_OK)
        status = insert(store, sample, error);
    if (status == RN_OK)
        *stored = sample;
    else
        free_sample(sample);
    return status;
}

void rn_scaling_free_replaced(rn_store *store)
{
    while (store->replaced) {
        rn_raw_sample *next = store->replaced->next_replaced;
        free_sample(store->replaced);
        store->replaced = next;
    }
}

void rn_scaling_free_store(rn_store *store)
{
    rn_scaling_free_replaced(store);
    for (size_t i = 0; i < store->keys.count; i++)
        free_sample(store->samples[i]);
    free(store->samples);
    free(store->series);
    rn_names_free(&store->keys);
    rn_names_free(&store->series_names);
    rn_arena_free(&store->units);
    rn_scaling_free_lists(&store->lists);
}
