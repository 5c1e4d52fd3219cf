#include "study/sample.h"

#include <math.h>

#include "study/values.h"

static const char *label_of(const rn_frame *frame, const char *key)
{
    const char *text = rn_frame_text(frame, key);
    return text ? text : "";
}

int rn_sample_read(const rn_frame *frame, size_t gene_count, rn_arena *arena, rn_sample *sample,
                   rn_error *error)
{
    const rn_value *values = rn_frame_get(frame, "values");
    const char *id = label_of(frame, "id"), *unit = label_of(frame, "unit");
    const char *scale = rn_frame_text(frame, "scale");
    bool timed = !rn_frame_flag(frame, "static");
    *sample = (rn_sample){
        .series = label_of(frame, "series"),
        .id = id,
        .replicate = label_of(frame, "replicate"),
        .knockout = label_of(frame, "knockout"),
        .unit = timed && unit[0] ? unit : NULL,
        .time = timed ? rn_frame_number(frame, "time") + 0.0 : NAN, /* never -0 */
        .values = rn_numbers_of(values, arena),
        .declared = scale != NULL,
        .baseline = timed && rn_frame_flag(frame, "baseline"),
        .paired = rn_frame_flag(frame, "paired"),
    };
    if (arena->failed)
        return RN_ERROR_MEMORY;
    if (timed && !isfinite(sample->time))
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_INPUT, "sample %s has no finite `time`", id),
                         "give one, or set `static` for a steady state");
    if (scale && !rn_scale_parse(scale, &sample->scale))
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_INPUT, "sample %s has the scale '%s'", id, scale),
                         "use log, linear, counts or categories");
    if (!sample->values)
        return rn_fail(error, RN_ERROR_INPUT,
                       "sample %s: `values` must be an array of numbers or a bin of float64", id);
    if (rn_value_count(values) != gene_count)
        return rn_fail(error, RN_ERROR_INPUT, "sample %s has %zu values for %zu genes", id,
                       rn_value_count(values), gene_count);
    return RN_OK;
}
