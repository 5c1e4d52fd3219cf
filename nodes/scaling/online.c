#include "nodes/scaling/online.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "nodes/scaling/screen.h"

static bool set_inverse(rn_online *online, size_t number, double inverse)
{
    if (!RN_GROW(online->inverses, online->inverse_capacity, number + 1))
        return false;
    online->inverses[number] = inverse;
    return true;
}

bool rn_scaling_adopt_reference(rn_online *online, const rn_reference *reference)
{
    if (reference->count > 0 && online->inverses)
        memset(online->inverses, 0, online->inverse_capacity * sizeof *online->inverses);
    for (size_t i = 0; i < reference->count; i++)
        if (!set_inverse(online, reference->places[i], reference->inverses[i]))
            return false;
    return true;
}

/* 0 for an empty library, and NaN without memory. */
static double find_depth(rn_online *online, const rn_raw_sample *sample, const double *values,
                         rn_arena *arena)
{
    const rn_gene_list *list = sample->list;
    if (sample->positive == 0)
        return 0;
    bool first = !online->inverses;
    rn_reference reference = {.places = RN_NEW(arena, uint32_t, list->gene_count),
                              .inverses = RN_NEW(arena, double, list->gene_count)};
    double *room = RN_NEW(arena, double, list->gene_count);
    if (arena->failed)
        return NAN;
    /* Places rise by one at each gene's first row. */
    for (uint32_t row = 0, place = 0; place < list->gene_count; row++) {
        size_t number = list->numbers[row];
        if (list->places[row] != place)
            continue;
        if (first && values[place] > 0 && !set_inverse(online, number, 1 / values[place]))
            return NAN;
        bool known = online->inverses && number < online->inverse_capacity;
        double inverse = known ? online->inverses[number] : 0;
        reference.places[reference.count] = place++;
        reference.inverses[reference.count] = inverse;
        reference.count += inverse > 0;
    }
    return rn_scaling_depth(values, &reference, room);
}

/* By the evidence of the sample's series so far. */
static rn_verdict judge(rn_online *online, const rn_scaling_options *options,
                        const rn_raw_sample *sample, const rn_evidence *own)
{
    const rn_sample *given = &sample->given;
    rn_evidence *evidence = &online->evidence[sample->series_number];
    rn_evidence_join(evidence, own);
    rn_scale scale =
        given->declared ? given->scale : rn_evidence_scale(evidence, !isnan(given->time));
    rn_verdict verdict = {scale, rn_scaling_is_absolute(options, evidence, scale), 0};
    if (scale == RN_SCALE_COUNTS)
        verdict.pseudocount = RN_COUNT_PSEUDOCOUNT;
    if (scale == RN_SCALE_LINEAR && verdict.absolute) {
        rn_evidence_join(&online->linear, own);
        verdict.pseudocount = rn_evidence_pseudocount(&online->linear);
    }
    return verdict;
}

static bool scale_values(rn_online *online, const rn_raw_sample *sample, rn_verdict verdict,
                         rn_fences fences, double *logs)
{
    const rn_gene_list *list = sample->list;
    size_t count = list->gene_count;
    rn_arena arena = {0};
    double *room = RN_NEW(&arena, double, list->most_rows), depth = room ? 1 : NAN;
    if (room)
        rn_scaling_merge(list, list->places, count, sample->given.values, verdict.scale, fences,
                         room, logs);
    if (room && rn_scaling_needs_depth(verdict, count))
        depth = find_depth(online, sample, logs, &arena);
    rn_arena_free(&arena);
    if (isnan(depth))
        return false;
    if (rn_scaling_transform(logs, count, verdict, depth).large > 0)
        rn_scaling_drop_absurd(&(rn_series){.sample_count = 1, .gene_count = count}, logs);
    return true;
}

static void pack_labels(rn_packer *packer, const rn_sample *sample, const char *unit)
{
    rn_pack_text(packer, "id", sample->id);
    rn_pack_text(packer, "series", sample->series);
    if (isnan(sample->time)) {
        rn_pack_flag(packer, "static", true);
    } else {
        rn_pack_number(packer, "time", rn_scaling_time_in(sample, unit));
        rn_pack_text(packer, "unit", unit);
    }
    rn_pack_text(packer, "replicate", sample->replicate[0] ? sample->replicate : NULL);
    rn_pack_text(packer, "knockout", sample->knockout[0] ? sample->knockout : NULL);
    rn_pack_flag(packer, "baseline", sample->baseline);
    rn_pack_flag(packer, "paired", sample->paired);
}

rn_frame *rn_scaling_online(rn_online *online, const rn_scaling_options *options,
                            rn_raw_sample *sample)
{
    const rn_gene_list *list = sample->list;
    rn_screening screening;
    if (!RN_GROW(online->evidence, online->evidence_capacity, sample->series_number + 1) ||
        rn_scaling_screen(NULL, &sample, 1, &screening) != RN_OK)
        return NULL;
    rn_verdict verdict = judge(online, options, sample, &screening.evidence);
    online->unit = rn_scaling_smaller_unit(online->unit, sample->given.unit);

    rn_packer *packer = rn_pack_begin("sample");
    pack_labels(packer, &sample->given, online->unit);
    rn_pack_text(packer, "scale", verdict.scale == RN_SCALE_CATEGORIES ? "categories" : "log");
    rn_pack_flag(packer, "absolute", verdict.absolute);
    rn_pack_flag(packer, "control",
                 options->control && strcasecmp(options->control, sample->given.series) == 0);
    if (list != online->sent_list)
        rn_pack_texts(packer, "genes", list->names, list->gene_count);
    double *logs = rn_pack_reserve(packer, "values", list->gene_count);
    bool scaled = logs && scale_values(online, sample, verdict, screening.fences, logs);
    rn_frame *frame = rn_pack_end(packer);
    if (!scaled || !frame) {
        rn_frame_release(frame);
        return NULL;
    }
    online->sent_list = list;
    return frame;
}

void rn_scaling_free_online(rn_online *online)
{
    free(online->evidence);
    free(online->inverses);
}
