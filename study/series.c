#include "study/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "study/shelf.h"
#include "study/values.h"

const char *const rn_scale_names[4] = {"log", "linear", "counts", "categories"};

bool rn_scale_parse(const char *word, rn_scale *scale)
{
    for (size_t i = 0; word && i < RN_COUNT(rn_scale_names); i++) {
        if (strcmp(word, rn_scale_names[i]) == 0) {
            *scale = (rn_scale)i;
            return true;
        }
    }
    return false;
}

double *rn_series_pack(rn_packer *packer, const rn_series *series)
{
    size_t samples = series->sample_count;
    rn_pack_text(packer, "unit", series->unit);
    rn_pack_texts(packer, "genes", series->genes, series->gene_count);
    rn_pack_texts(packer, "ids", series->ids, samples);
    if (series->times)
        rn_pack_vector(packer, "times", series->times, samples);
    if (series->replicates)
        rn_pack_texts(packer, "replicates", series->replicates, samples);
    if (series->knockouts)
        rn_pack_texts(packer, "knockouts", series->knockouts, samples);
    rn_pack_number(packer, "pseudocount", series->pseudocount);
    rn_pack_text(packer, "source", rn_scale_names[series->source]);
    rn_pack_flag(packer, "absolute", series->absolute);
    rn_pack_flag(packer, "control", series->control);
    rn_pack_flag(packer, "paired", series->paired);
    double *values = rn_pack_reserve(packer, "values", samples * series->gene_count);
    if (values && series->values)
        memcpy(values, series->values, samples * series->gene_count * sizeof *values);
    return values;
}

static bool are_sorted(const char *const *names, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (strcmp(names[i - 1], names[i]) >= 0)
            return false;
    return true;
}

static bool are_rising(const double *times, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(times[i]) || (i > 0 && times[i] < times[i - 1]))
            return false;
    return true;
}

/* An optional key is either absent, or was read and has an entry for each sample. */
static bool fits(const rn_frame *frame, const char *key, const void *read, size_t samples)
{
    const rn_value *value = rn_frame_get(frame, key);
    return !value || (read && rn_value_count(value) == samples);
}

static const char *first_bad_key(const rn_frame *frame, rn_series *series)
{
    size_t samples = series->sample_count;
    if (!series->name)
        return "key";
    if (!series->genes || !are_sorted(series->genes, series->gene_count))
        return "genes";
    if (!series->ids)
        return "ids";
    if (!fits(frame, "times", series->times, samples) ||
        (series->times && !are_rising(series->times, samples)))
        return "times";
    if (!fits(frame, "replicates", series->replicates, samples))
        return "replicates";
    if (!fits(frame, "knockouts", series->knockouts, samples))
        return "knockouts";
    if (!series->values || !fits(frame, "values", series->values, samples * series->gene_count))
        return "values";
    if (!isfinite(series->pseudocount))
        return "pseudocount";
    return rn_scale_parse(rn_frame_text(frame, "source"), &series->source) ? NULL : "source";
}

int rn_series_read(const rn_frame *frame, rn_arena *arena, rn_series *series, rn_error *error)
{
    *series = (rn_series){
        .name = rn_frame_text(frame, "key"),
        .unit = rn_frame_text(frame, "unit"),
        .gene_count = rn_value_count(rn_frame_get(frame, "genes")),
        .sample_count = rn_value_count(rn_frame_get(frame, "ids")),
        .genes = rn_texts_of(rn_frame_get(frame, "genes"), arena),
        .ids = rn_texts_of(rn_frame_get(frame, "ids"), arena),
        .times = rn_numbers_of(rn_frame_get(frame, "times"), arena),
        .replicates = rn_texts_of(rn_frame_get(frame, "replicates"), arena),
        .knockouts = rn_texts_of(rn_frame_get(frame, "knockouts"), arena),
        .values = rn_numbers_of(rn_frame_get(frame, "values"), arena),
        .pseudocount = rn_frame_number(frame, "pseudocount"),
        .absolute = rn_frame_flag(frame, "absolute"),
        .control = rn_frame_flag(frame, "control"),
        .paired = rn_frame_flag(frame, "paired"),
    };
    const char *key = first_bad_key(frame, series);
    return key ? rn_fail_key(error, arena, frame, key) : RN_OK;
}

int rn_study_read(const rn_shelf *shelf, rn_arena *arena, rn_study *study, rn_error *error)
{
    *study = (rn_study){.series = RN_NEW(arena, rn_series, shelf->count)};
    int status = study->series ? RN_OK : RN_ERROR_MEMORY;
    for (size_t i = 0; status == RN_OK && i < shelf->count; i++)
        if (rn_frame_is(shelf->frames[i], "series"))
            status = rn_series_read(shelf->frames[i], arena, &study->series[study->series_count++],
                                    error);
    return status == RN_OK ? rn_study_join_genes(study, arena) : status;
}

/* Merges a series' sorted genes into the study's. */
static bool add_genes(rn_study *study, const rn_series *series)
{
    const char **merged = calloc(study->gene_count + series->gene_count + 1, sizeof *merged);
    if (!merged)
        return false;
    size_t count = 0;
    size_t old = 0;
    for (size_t g = 0; g < series->gene_count; g++) {
        int order = 1;
        while (old < study->gene_count && (order = strcmp(study->genes[old], series->genes[g])) < 0)
            merged[count++] = study->genes[old++];
        old += order == 0;
        merged[count++] = series->genes[g];
    }
    while (old < study->gene_count)
        merged[count++] = study->genes[old++];
    free(study->genes);
    study->genes = merged;
    study->gene_count = count;
    return true;
}

int rn_study_join_genes(rn_study *study, rn_arena *arena)
{
    rn_study joined = {0};
    for (size_t s = 0; s < study->series_count; s++)
        arena->failed |= !add_genes(&joined, &study->series[s]);
    study->genes = RN_COPY(arena, const char *, joined.genes, joined.gene_count);
    study->gene_count = joined.gene_count;
    study->gene_numbers = RN_NEW(arena, size_t *, study->series_count);
    free(joined.genes);
    for (size_t s = 0; !arena->failed && s < study->series_count; s++) {
        const rn_series *series = &study->series[s];
        size_t *numbers = study->gene_numbers[s] = RN_NEW(arena, size_t, series->gene_count);
        for (size_t g = 0, place = 0; numbers && g < series->gene_count; g++) {
            while (strcmp(study->genes[place], series->genes[g]) != 0)
                place++;
            numbers[g] = place++;
        }
    }
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}
