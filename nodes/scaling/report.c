/* Says how the samples were understood, and what was done to them. */
#include <math.h>

#include "nodes/scaling/plan.h"
#include "nodes/scaling/transform.h"
#include "study/table.h"

static void note_scale(const rn_plan *plan, rn_scale scale, bool absolute)
{
    static const char *const treatments[] = {
        [RN_SCALE_LOG] = " and used as given",
        [RN_SCALE_LINEAR] = " and taken as log2",
        [RN_SCALE_COUNTS] = ", scaled for depth and taken as log2(x + 1)",
        [RN_SCALE_CATEGORIES] = "",
    };
    const char *first = NULL;
    size_t count = 0;
    bool guessed = false;
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = &plan->series[s];
        if (!series->sample_count || series->own->scale != scale ||
            series->own->absolute != absolute)
            continue;
        first = first ? first : series->name;
        count++;
        guessed |= series->undeclared.samples > 0;
    }
    const char *phrase = rn_scale_phrase(scale, absolute), *done = treatments[scale];
    const char *hint = guessed ? "; --scale and --levels override this" : "";
    if (count == 1)
        rn_job_note(plan->job, "%s was read as %s%s%s", first, phrase, done, hint);
    else if (count > 1)
        rn_job_note(plan->job, "%zu series (%s, ...) were read as %s%s%s", count, first, phrase,
                    done, hint);
}

static void note_doubts(const rn_plan *plan)
{
    size_t negative = 0;
    bool doubted = false;
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = &plan->series[s];
        const rn_evidence *seen = &series->evidence;
        rn_scale taken = series->own->scale, likely = rn_evidence_scale(seen, true);
        negative += taken == RN_SCALE_LINEAR ? seen->negative : 0;
        if (doubted || !series->own->raw->declared || seen->genes < RN_PANEL_GENES ||
            taken == RN_SCALE_CATEGORIES || (taken == RN_SCALE_LOG) == (likely == RN_SCALE_LOG))
            continue;
        doubted = true;
        rn_job_note(plan->job, "%s is said to hold %s, but looks like %s; check --scale",
                    series->name, rn_scale_phrase(taken, series->own->absolute),
                    rn_scale_phrase(likely, rn_evidence_is_absolute(seen, likely)));
    }
    if (negative > 0)
        rn_job_note(plan->job, "%zu negative values cannot be logged, and count as 0", negative);
}

static void note_depths(const rn_plan *plan)
{
    const rn_planned_sample *least = NULL, *most = NULL, *empty = NULL;
    size_t count = 0, empty_count = 0;
    bool linear = false;
    for (size_t i = 0; i < plan->sample_count; i++) {
        const rn_planned_sample *sample = &plan->samples[i];
        linear |= sample->scale == RN_SCALE_LINEAR && sample->absolute;
        if (!rn_scaling_needs_depth(sample->scale, sample->absolute, sample->raw->list->gene_count))
            continue;
        if (sample->depth == 0) {
            empty = empty ? empty : sample;
            empty_count++;
            continue;
        }
        count++;
        least = least && least->depth <= sample->depth ? least : sample;
        most = most && most->depth >= sample->depth ? most : sample;
    }
    if (linear && plan->linear_pseudocount > 0)
        rn_job_note(plan->job, "%.3g was added to linear levels before the log, as some are near 0",
                    plan->linear_pseudocount);
    if (count > 1)
        rn_job_note(plan->job,
                    "%zu samples were divided by size factors from %.3g (%s) to %.3g (%s)", count,
                    least->depth, least->raw->id, most->depth, most->raw->id);
    if (empty)
        rn_job_note(plan->job,
                    "%zu samples with no value above 0 count as missing, such as %s of %s",
                    empty_count, empty->raw->id, empty->raw->series);
}

static void note_repeats(const rn_plan *plan)
{
    size_t genes = 0, first = RN_NONE;
    /* The list with the most stands for all. */
    for (size_t l = 0; l < plan->list_count; l++) {
        const rn_gene_list *list = plan->lists[l];
        size_t repeated = 0, example = RN_NONE;
        for (size_t g = 0; list && g < list->gene_count; g++) {
            if (list->start[g + 1] - list->start[g] > 1) {
                repeated++;
                example = rn_min(example, plan->places[l][g]);
            }
        }
        if (repeated > genes || (repeated == genes && example < first)) {
            genes = repeated;
            first = example;
        }
    }
    if (genes > 0)
        rn_job_note(plan->job,
                    "the repeated rows of %zu genes were merged, such as %s: counts by their sum, "
                    "other values by their median",
                    genes, plan->genes[first]);
}

static void note_dropped(const rn_plan *plan)
{
    const size_t *counts = plan->fate_counts;
    const char *hint = plan->options->list_dropped ? "" : "; --list-dropped names them";
    if (counts[RN_CONSTANT] > 0)
        rn_job_note(plan->job, "%zu constant or all-zero genes were left out%s",
                    counts[RN_CONSTANT], hint);
    if (counts[RN_UNMEASURED] > 0)
        rn_job_note(plan->job, "%zu genes without any value were left out%s", counts[RN_UNMEASURED],
                    hint);
    if (counts[RN_FAINT] > 0)
        rn_job_note(plan->job,
                    "%zu genes with low counts were left out: a gene needs %g in %zu or more "
                    "samples%s",
                    counts[RN_FAINT], plan->least_count, plan->least_samples, hint);
}

static void add_design_row(rn_rows *rows, const rn_plan *plan, const rn_planned_series *series)
{
    const rn_planned_sample *const *samples = series->samples;
    size_t count = series->sample_count, times = 0, replicates = 0;
    for (size_t i = 0, group = 0; i < count; i++) {
        bool next = i == 0 || samples[i]->time != samples[i - 1]->time;
        group = next ? 1 : group + 1;
        times += next && !isnan(samples[i]->time);
        replicates = rn_max(replicates, group);
    }
    rn_rows_text(rows, series->name);
    rn_rows_number(rows, (double)count);
    rn_rows_number(rows, (double)times);
    rn_rows_number(rows, samples[0]->time);
    rn_rows_number(rows, samples[count - 1]->time);
    rn_rows_text(rows, times > 0 ? plan->unit : NULL);
    rn_rows_number(rows, (double)replicates);
    rn_rows_number(rows, (double)series->gene_count);
    rn_rows_number(rows, (double)series->missing_count / (double)(count * series->gene_count));
    rn_rows_text(rows, rn_scale_phrase(series->own->scale, series->own->absolute));
    rn_rows_number(rows, series->control);
}

static rn_frame *design_table(const rn_plan *plan)
{
    rn_rows *rows = rn_rows_begin(
        "design", "series samples times first last unit replicates genes missing scale control");
    for (size_t s = 0; s < plan->series_count; s++)
        if (plan->series[s].sample_count > 0)
            add_design_row(rows, plan, &plan->series[s]);
    return rn_rows_end(rows, plan->job, "table");
}

static rn_frame *dropped_table(const rn_plan *plan)
{
    static const char *const reasons[RN_FATES] = {
        [RN_UNMEASURED] = "no value", [RN_CONSTANT] = "constant", [RN_FAINT] = "low counts"};
    rn_rows *rows = rn_rows_begin("dropped_genes", "gene reason");
    for (size_t g = 0; g < plan->gene_count; g++) {
        if (plan->fates[g] != RN_KEPT) {
            rn_rows_text(rows, plan->genes[g]);
            rn_rows_text(rows, reasons[plan->fates[g]]);
        }
    }
    return rn_rows_end(rows, plan->job, "table");
}

static rn_frame *facts(const rn_plan *plan)
{
    rn_packer *packer = rn_job_result(plan->job, "facts", rn_node_name(rn_job_node(plan->job)));
    rn_pack_open_map(packer, "facts");
    rn_pack_text(packer, "time_unit", plan->unit);
    rn_pack_text(packer, "control", plan->control);
    rn_pack_integer(packer, "sample_count", (int64_t)plan->sample_count);
    rn_pack_open_map(packer, "gene_counts");
    rn_pack_integer(packer, "used", (int64_t)plan->fate_counts[RN_KEPT]);
    rn_pack_integer(packer, "constant", (int64_t)plan->fate_counts[RN_CONSTANT]);
    rn_pack_integer(packer, "no_value", (int64_t)plan->fate_counts[RN_UNMEASURED]);
    rn_pack_integer(packer, "low_counts", (int64_t)plan->fate_counts[RN_FAINT]);
    rn_pack_close(packer);
    rn_pack_close(packer);
    return rn_pack_end(packer);
}

int rn_scaling_report(const rn_plan *plan, size_t port)
{
    for (size_t scale = 0; scale < RN_COUNT(rn_scale_names); scale++) {
        note_scale(plan, (rn_scale)scale, false);
        note_scale(plan, (rn_scale)scale, true);
    }
    note_doubts(plan);
    note_repeats(plan);
    note_depths(plan);
    note_dropped(plan);
    int status = rn_job_emit(plan->job, port, facts(plan));
    if (status == RN_OK)
        status = rn_job_emit(plan->job, port, design_table(plan));
    if (status == RN_OK && plan->options->list_dropped && rn_job_is_final(plan->job))
        status = rn_job_emit(plan->job, port, dropped_table(plan));
    return status;
}
