#include <stdio.h>

#include "base/buffer.h"
#include "base/cells.h"
#include "nodes/kalman/model.h"
#include "nodes/kalman/results/results.h"
#include "study/table.h"
#include "study/values.h"

/* Completes the words "Activity is". */
static void describe_comparison(const rn_kalman_analysis *a, char *text, size_t size)
{
    size_t from_first = 0, converted = 0;
    for (size_t d = 0; d < a->count; d++) {
        from_first += a->courses[d].zero == RN_KALMAN_FIRST_TIME;
        converted += a->study.series[a->places[d]].source != RN_SCALE_LOG;
    }
    const char *units = converted == a->count ? "log2 units" : "the data's log units";
    if (a->control != RN_NONE)
        snprintf(text, size, "the difference from the control arm (\"%s\") at the same time, in %s",
                 a->study.series[a->control].name, units);
    else if (from_first == a->count)
        snprintf(text, size, "the change since the first time of each series, in %s", units);
    else if (from_first == 0)
        snprintf(text, size, "relative to the log ratios' own zero, in %s", units);
    else
        snprintf(text, size,
                 "relative to the log ratios' own zero in %zu series, and to the first time in the "
                 "%zu that hold levels, in %s",
                 a->count - from_first, from_first, units);
}

static rn_frame *facts(const rn_kalman_analysis *a)
{
    static const char *const methods[] = {"anchored", "published", "averaging"};
    char comparison[512];
    describe_comparison(a, comparison, sizeof comparison);
    rn_packer *packer = rn_job_result(a->job, "facts", rn_node_name(rn_job_node(a->job)));
    rn_pack_open_map(packer, "facts");
    rn_pack_text(packer, "comparison", comparison);
    rn_pack_open_map(packer, "activity");
    rn_pack_text(packer, "method", methods[a->method]);
    rn_pack_integer(packer, "series", (int64_t)a->count);
    rn_pack_integer(packer, "processes", (int64_t)a->weights.set_count);
    rn_pack_integer(packer, "genes_in_sets", (int64_t)a->members.covered_genes);
    if (a->method == RN_KALMAN_ANCHORED && !a->settings->model)
        rn_pack_integer(packer, "processes_with_learned_weights", (int64_t)a->refined_sets);
    rn_pack_close(packer);
    rn_pack_close(packer);
    return rn_pack_end(packer);
}

static rn_frame *weights_table(const rn_kalman_analysis *a)
{
    rn_rows *rows = rn_rows_begin("weights", "gene process weight annotated");
    for (size_t g = 0; g < a->weights.gene_count; g++) {
        for (size_t i = 0; i < rn_kalman_sets_of(&a->weights, g); i++) {
            const rn_kalman_link *link = rn_kalman_link_of(&a->weights, g, i);
            if (link->weight == 0)
                continue;
            rn_rows_text(rows, a->study.genes[g]);
            rn_rows_text(rows, a->members.names[link->set]);
            rn_rows_number(rows, link->weight);
            rn_rows_number(rows, link->listed != 0);
        }
    }
    return rn_rows_end(rows, a->job, "table");
}

/* GMT has no quoting, so a tab or a line break inside a name becomes a space. */
static void add_field(rn_buffer *text, const char *before, const char *field)
{
    rn_buffer_text(text, before);
    rn_buffer_text(text, rn_cell_needs_guard(field) ? "'" : "");
    size_t start = text->size;
    rn_buffer_text(text, field);
    for (size_t i = start; !text->failed && i < text->size; i++)
        if (text->bytes[i] == '\t' || text->bytes[i] == '\n' || text->bytes[i] == '\r')
            text->bytes[i] = ' ';
}

static rn_frame *sets_file(const rn_kalman_analysis *a)
{
    rn_buffer text = {0};
    for (size_t j = 0; j < a->listed.set_count; j++) {
        add_field(&text, "", a->members.names[j]);
        add_field(&text, "\t", a->members.ids[j][0] ? a->members.ids[j] : "NA");
        for (size_t m = a->listed.start[j]; m < a->listed.start[j + 1]; m++)
            add_field(&text, "\t", a->study.genes[a->listed.links[m].gene]);
        for (size_t m = a->members.start[j]; m < a->members.start[j + 1]; m++)
            if (a->members.gene[m] >= a->study.gene_count)
                add_field(&text, "\t", a->genes[a->members.gene[m]]);
        rn_buffer_text(&text, "\n");
    }
    rn_frame *file = text.failed ? NULL : rn_file_frame(a->job, "sets.gmt", text.bytes, text.size);
    rn_buffer_free(&text);
    return file;
}

static rn_frame *model_file(const rn_kalman_analysis *a)
{
    rn_frame *model = rn_kalman_model_pack(&a->members, a->study.genes, &a->weights,
                                           a->method == RN_KALMAN_PUBLISHED);
    if (!model)
        return NULL;
    size_t size;
    const void *bytes = rn_frame_bytes(model, &size);
    rn_frame *file = rn_file_frame(a->job, "model", bytes, size);
    rn_frame_release(model);
    return file;
}

static rn_frame *learning_table(const rn_kalman_analysis *a)
{
    rn_rows *rows = rn_rows_begin("learning", "iteration score");
    for (long i = 0; i < a->settings->iterations; i++) {
        rn_rows_number(rows, (double)i + 1);
        rn_rows_number(rows, a->scores[i]);
    }
    return rn_rows_end(rows, a->job, "table");
}

static rn_frame *forecast_scores(const rn_kalman_analysis *a, size_t by)
{
    static const char *const methods[] = {[RN_KALMAN_BY_MODEL] = "kalman",
                                          [RN_KALMAN_BY_INTERPOLATION] = "interpolation",
                                          [RN_KALMAN_BY_PROCESSES] = "processes alone",
                                          [RN_KALMAN_BY_AVERAGING] = "averaging"};
    char key[64];
    snprintf(key, sizeof key, "time points/%s", methods[by]);
    rn_packer *packer = rn_job_result(a->job, "scores", key);
    rn_pack_text(packer, "task", "time points");
    rn_pack_text(packer, "method", methods[by]);
    rn_pack_vector(packer, "predicted", a->forecast.predicted[by], a->forecast.count);
    rn_pack_vector(packer, "observed", a->forecast.observed, a->forecast.count);
    return rn_pack_end(packer);
}

int rn_kalman_emit_learned(const rn_kalman_analysis *a)
{
    static rn_frame *(*const finals[])(const rn_kalman_analysis *) = {weights_table, sets_file,
                                                                      model_file};
    int status = rn_kalman_emit(a, facts(a));
    if (status != RN_OK || !rn_job_is_final(a->job))
        return status;
    status = rn_kalman_emit(a, rn_members_table(&a->members, a->job));
    for (size_t i = 0; status == RN_OK && i < RN_COUNT(finals); i++)
        status = rn_kalman_emit(a, finals[i](a));
    if (status == RN_OK && a->scores)
        status = rn_kalman_emit(a, learning_table(a));
    for (size_t by = 0; status == RN_OK && a->forecast.count > 0 && by < RN_KALMAN_FORECASTS; by++)
        status = rn_kalman_emit(a, forecast_scores(a, by));
    return status;
}
