#include "nodes/scaling/intake.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "study/units.h"

static rn_unit unit_of(const char *word)
{
    return word ? rn_unit_parse(word, strlen(word)) : RN_UNIT_NONE;
}

const char *rn_scaling_smaller_unit(const char *a, const char *b)
{
    return !a || (b && b != a && unit_of(b) < unit_of(a)) ? b : a;
}

double rn_scaling_time_in(const rn_sample *sample, const char *unit)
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

void rn_scaling_free_values(rn_raw_sample *sample)
{
    rn_frame_release(sample->frame);
    rn_arena_free(&sample->arena);
    sample->frame = NULL;
    sample->given.values = NULL;
}

void rn_scaling_free_samples(rn_raw_sample *sample)
{
    while (sample) {
        rn_raw_sample *next = sample->next_arrived;
        rn_scaling_free_values(sample);
        free(sample);
        sample = next;
    }
}

/* With copies of its labels, which outlast the values. */
static rn_raw_sample *new_sample(rn_sample given)
{
    const char **labels[] = {&given.series, &given.id, &given.replicate, &given.knockout};
    size_t size = 0;
    for (size_t i = 0; i < RN_COUNT(labels); i++)
        size += strlen(*labels[i]) + 1;
    rn_raw_sample *sample = calloc(1, sizeof *sample + size);
    if (!sample)
        return NULL;
    char *copy = sample->labels;
    for (size_t i = 0; i < RN_COUNT(labels); i++) {
        const char *label = *labels[i];
        *labels[i] = copy;
        copy = stpcpy(copy, label) + 1;
    }
    sample->given = given;
    return sample;
}

/* Equal units get the same pointer. */
static bool apply_options(rn_intake *intake, const rn_scaling_options *options, rn_sample *given)
{
    if (!given->declared && options->scale != RN_SCALING_AUTO) {
        given->declared = true;
        given->scale = (rn_scale)(options->scale - 1);
    }
    const char *word = given->unit || isnan(given->time) ? given->unit : options->time_unit;
    if (!word)
        return true;
    size_t unit = rn_names_add(&intake->units, unit_of(word) ? rn_unit_name(unit_of(word)) : word);
    given->unit = unit == RN_NONE ? NULL : intake->units.items[unit];
    return unit != RN_NONE;
}

/* Values are used in place, unless they come with a gene list, which is several times their size.
 */
static bool keep_values(rn_raw_sample *sample, const rn_frame *frame)
{
    if (sample->arena.blocks)
        return true;
    if (rn_frame_get(frame, "genes"))
        sample->given.values =
            RN_COPY(&sample->arena, double, sample->given.values, sample->list->row_count);
    else
        sample->frame = rn_frame_retain(frame);
    return !sample->arena.failed;
}

static bool number_sample(rn_intake *intake, rn_raw_sample *sample)
{
    rn_arena scratch = {0};
    sample->series_number = rn_names_add(&intake->series, sample->given.series);
    const char *key = rn_arena_format(&scratch, "%zu %s", sample->series_number, sample->given.id);
    sample->key =
        key && sample->series_number != RN_NONE ? rn_names_add(&intake->keys, key) : RN_NONE;
    rn_arena_free(&scratch);
    return sample->key != RN_NONE;
}

/* Frees the sample if it fails. */
static int queue_sample(rn_intake *intake, rn_raw_sample *sample, bool is_whole)
{
    if (!is_whole || !number_sample(intake, sample)) {
        rn_scaling_free_samples(sample);
        return RN_ERROR_MEMORY;
    }
    *(intake->first_arrived ? &intake->last_arrived->next_arrived : &intake->first_arrived) =
        sample;
    intake->last_arrived = sample;
    return RN_OK;
}

static int take_withdrawal(rn_intake *intake, const char *series, const char *id)
{
    rn_raw_sample *sample =
        new_sample((rn_sample){.series = series, .id = id, .replicate = "", .knockout = ""});
    if (sample)
        sample->gone = true;
    return queue_sample(intake, sample, sample);
}

int rn_scaling_take_sample(rn_intake *intake, const rn_scaling_options *options,
                           const rn_frame *frame, rn_error *error)
{
    const char *series = rn_frame_text(frame, "series"), *id = rn_frame_text(frame, "id");
    if (series && id && rn_frame_flag(frame, "gone") && !rn_frame_get(frame, "values"))
        return take_withdrawal(intake, series, id);
    int status = RN_OK;
    if (!intake->last_list || rn_value_kind(rn_frame_get(frame, "genes")) != RN_NOTHING)
        status = rn_scaling_take_list(&intake->lists, frame, &intake->last_list, error);
    rn_arena arena = {0};
    rn_sample given;
    if (status == RN_OK)
        status = rn_sample_read(frame, intake->last_list->row_count, &arena, &given, error);
    rn_raw_sample *sample =
        status == RN_OK && apply_options(intake, options, &given) ? new_sample(given) : NULL;
    if (!sample) {
        rn_arena_free(&arena);
        return status == RN_OK ? RN_ERROR_MEMORY : status;
    }
    sample->list = intake->last_list;
    sample->arena = arena;
    return queue_sample(intake, sample, keep_values(sample, frame));
}

void rn_scaling_free_intake(rn_intake *intake)
{
    rn_scaling_free_samples(intake->first_arrived);
    rn_names_free(&intake->keys);
    rn_names_free(&intake->series);
    rn_names_free(&intake->units);
    rn_scaling_free_lists(&intake->lists);
}
