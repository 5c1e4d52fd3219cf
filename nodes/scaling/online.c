#include "nodes/scaling/online.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "nodes/scaling/transform.h"

/* A median over this many genes is good to a few percent. */
enum { DEPTH_GENES = 1024 };

/* Gives the list the first sample's values, which are these if there was none before. */
static bool set_reference(rn_online *online, const rn_raw_sample *sample, const double *values)
{
    rn_gene_list *list = sample->list;
    const rn_gene_list *first = online->first_list;
    list->reference = RN_COPY(&list->arena, double, values, list->gene_count);
    if (!list->reference)
        return false;
    if (!first) {
        online->first_list = list;
        online->first_arrival = sample->arrival;
        online->first_depth = 1;
    }
    for (size_t g = 0; first && g < list->gene_count; g++) {
        size_t place = rn_find_sorted(first->stems, first->gene_count, list->stems[g]);
        list->reference[g] = place == RN_NONE ? NAN : first->reference[place];
    }
    return true;
}

/* 0 for an empty library, and NaN without memory. */
static double find_depth(rn_online *online, const rn_raw_sample *sample, const double *values)
{
    const rn_gene_list *list = sample->list;
    size_t g = 0;
    while (g < list->gene_count && !(values[g] > 0))
        g++;
    if (g == list->gene_count)
        return 0;
    if (!list->reference && !set_reference(online, sample, values))
        return NAN;
    double room[DEPTH_GENES + 1];
    double depth = rn_scaling_depth(values, list->reference, list->gene_count,
                                    rn_blocks(list->gene_count, DEPTH_GENES), room);
    return depth > 0 ? depth * online->first_depth : 1;
}

static void pack_labels(rn_packer *packer, const rn_raw_sample *sample, const char *unit)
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

static bool scale_values(rn_online *online, const rn_raw_sample *sample, rn_scale scale,
                         bool absolute, double *values)
{
    size_t count = sample->list->gene_count;
    rn_scaling_merge(sample->list, sample->values, scale, values);
    if (scale != RN_SCALE_COUNTS && scale != RN_SCALE_LINEAR)
        return true;
    double pseudocount = scale == RN_SCALE_COUNTS ? RN_COUNT_PSEUDOCOUNT : 0;
    if (scale == RN_SCALE_LINEAR && absolute) {
        rn_evidence_add(&online->linear, values, count);
        pseudocount = rn_evidence_pseudocount(&online->linear);
    }
    double depth =
        rn_scaling_needs_depth(scale, absolute, count) ? find_depth(online, sample, values) : 1;
    rn_scaling_log(values, count, depth, pseudocount);
    return !isnan(depth);
}

rn_frame *rn_scaling_online(rn_online *online, rn_store *store, const rn_scaling_options *options,
                            const rn_raw_sample *sample)
{
    const rn_gene_list *list = sample->list;
    rn_evidence *evidence = &store->evidence[sample->series_number];
    rn_evidence_add(evidence, sample->values, list->row_count);
    rn_scale scale =
        sample->declared ? sample->scale : rn_evidence_scale(evidence, !isnan(sample->time));
    bool absolute = rn_scaling_is_absolute(options, evidence, scale);

    double *values = malloc((list->gene_count + list->most_rows + 1) * sizeof *values);
    rn_frame *frame = NULL;
    if (values && scale_values(online, sample, scale, absolute, values)) {
        rn_packer *packer = rn_pack_begin("sample");
        pack_labels(packer, sample, store->unit);
        rn_pack_text(packer, "scale", scale == RN_SCALE_CATEGORIES ? "categories" : "log");
        rn_pack_flag(packer, "absolute", absolute);
        rn_pack_flag(packer, "control",
                     options->control && strcasecmp(options->control, sample->series) == 0);
        if (list != online->sent_list)
            rn_pack_texts(packer, "genes", list->names, list->gene_count);
        rn_pack_vector(packer, "values", values, list->gene_count);
        frame = rn_pack_end(packer);
    }
    if (frame)
        online->sent_list = list;
    free(values);
    return frame;
}
