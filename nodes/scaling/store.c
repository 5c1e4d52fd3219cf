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

static int adopt_unit(rn_store *store, const char *unit)
{
    if (rn_scaling_smaller_unit(store->unit, unit) == store->unit)
        return RN_OK;
    const char *lasting = unit_of(unit) ? unit : rn_arena_text(&store->units, unit);
    store->unit = lasting ? lasting : store->unit;
    return lasting ? RN_OK : RN_ERROR_MEMORY;
}

static int insert(rn_store *store, rn_raw_sample *sample)
{
    if (!RN_GROW(store->evidence, store->evidence_capacity, store->series_names.count + 1) ||
        !RN_GROW(store->samples, store->sample_capacity, store->keys.count + 1))
        return RN_ERROR_MEMORY;
    sample->series_number = rn_names_add(&store->series_names, sample->series);
    const char *key = rn_arena_format(&sample->arena, "%zu %s", sample->series_number, sample->id);
    if (sample->series_number == RN_NONE || !key || adopt_unit(store, sample->unit) != RN_OK)
        return RN_ERROR_MEMORY;
    size_t number = rn_names_add(&store->keys, key);
    if (number == RN_NONE)
        return RN_ERROR_MEMORY;
    rn_raw_sample *old = store->samples[number];
    if (old) {
        old->next_replaced = store->replaced;
        store->replaced = old;
    }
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
        status = insert(store, sample);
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
    free(store->evidence);
    rn_names_free(&store->keys);
    rn_names_free(&store->series_names);
    rn_arena_free(&store->units);
    rn_scaling_free_lists(&store->lists);
}
