/* Says how the samples were understood, and what was done to them. */
#include <math.h>
#include <string.h>

#include "nodes/scaling/plan.h"
#include "study/table.h"

static void note_scale(const rn_plan *plan, rn_scale scale, bool absolute)
{
    static const char *const treatments[] = {
        [RN_SCALE_LOG] = " and used as given",
        [RN_SCALE_LINEAR] = " and taken as log2",
        [RN_SCALE_COUNTS] = ", scaled for depth and taken as log2(x + 1)",
        [RN_SCALE_CATEGORIES] = "",
    };
    const char *first = NULL, *last = NULL;
    size_t count = 0;
    bool guessed = false;
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = plan->series[s];
        if (!series->sample_count || series->own[0]->verdict.scale != scale ||
            series->own[0]->verdict.absolute != absolute)
            continue;
        first = first ? first : series->name;
        last = series->name;
        count++;
        guessed |= series->screening.undeclared.samples > 0;
    }
    const char *phrase = rn_scale_phrase(scale, absolute), *done = treatments[scale];
    const char *hint = guessed ? "; --scale and --levels override this" : "";
    if (count == 1)
        rn_job_note(plan->job, "%s was read as %s%s%s", first, phrase, done, hint);
    else if (count == 2)
        rn_job_note(plan->job, "%s and %s were read as %s%s%s", first, last, phrase, done, hint);
    else if (count > 2)
        rn_job_note(plan->job, "%zu series (%s, ...) were read as %s%s%s", count, first, phrase,
                    done, hint);
}

static void note_doubts(const rn_plan *plan)
{
    size_t negative = 0;
    bool doubted = false;
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = plan->series[s];
        const rn_evidence *seen = &series->screening.evidence;
        rn_scale taken = series->own[0]->verdict.scale, likely = rn_evidence_scale(seen, true);
        negative += taken == RN_SCALE_LINEAR ? seen->negative : 0;
        if (doubted || !series->own[0]->given.declared || seen->genes < RN_PANEL_GENES ||
            taken == RN_SCALE_CATEGORIES || (taken == RN_SCALE_LOG) == (likely == RN_SCALE_LOG))
            continue;
        doubted = true;
        rn_job_note(plan->job, "%s is said to hold %s, but looks like %s; check --scale",
                    series->name, rn_scale_phrase(taken, series->own[0]->verdict.absolute),
                    rn_scale_phrase(likely, rn_evidence_is_absolute(seen, likely)));
    }
    if (negative > 0)
        rn_job_note(plan->job, "%zu negative values cannot be logged, and count as 0", negative);
}

static void note_depths(const rn_plan *plan)
{
    const rn_raw_sample *least = NULL, *most = NULL, *empty = NULL;
    size_t count = 0, empty_count = 0;
    bool linear = false;
    for (size_t i = 0; i < plan->sample_count; i++) {
        const rn_raw_sample *sample = plan->samples[i];
        linear |= sample->verdict.scale == RN_SCALE_LINEAR && sample->verdict.absolute;
        if (!rn_scaling_needs_depth(sample->verdict, sample->list->gene_count))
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
                    least->depth, least->given.id, most->depth, most->given.id);
    if (empty)
        rn_job_note(plan->job,
                    "%zu samples with no value above 0 count as missing, such as %s of %s",
                    empty_count, empty->given.id, empty->given.series);
}

/* The list with the most stands for all. */
static void note_repeats(const rn_plan *plan)
{
    const rn_gene_list *most = plan->samples[0]->list;
    for (size_t i = 1; i < plan->sample_count; i++)
        if (plan->samples[i]->list->repeat_count > most->repeat_count)
            most = plan->samples[i]->list;
    const char *example = NULL;
    for (size_t r = 0; r < most->repeat_count; r++) {
        const char *name = plan->names[most->numbers[most->repeat_rows[most->repeat_starts[r]]]];
        example = example && strcmp(example, name) < 0 ? example : name;
    }
    if (example)
        rn_job_note(plan->job,
                    "the repeated rows of %zu genes were merged, such as %s: counts by their sum, "
                    "other values by their median",
                    most->repeat_count, example);
}

static void note_absurd(const rn_plan *plan)
{
    const char *first = NULL;
    size_t values = 0, series_count = 0;
    for (size_t s = 0; s < plan->series_count; s++) {
        const rn_planned_series *series = plan->series[s];
        size_t count = series->screening.fenced + series->absurd_count;
        first = first || count == 0 ? first : series->name;
        series_count += count > 0;
        values += count;
    }
    if (first)
        rn_job_note(plan->job,
                    "took %zu value%s of the series %s%s as missing: far from all the others, as a "
                    "slip or a code such as -999 is",
                    values, values == 1 ? "" : "s", first, series_count > 1 ? " and others" : "");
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
    rn_raw_sample *const *samples = series->samples;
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
    rn_rows_text(rows,
                 rn_scale_phrase(series->own[0]->verdict.scale, series->own[0]->verdict.absolute));
    rn_rows_number(rows, series == plan->control);
}

static rn_frame *design_table(const rn_plan *plan)
{
    rn_rows *rows = rn_rows_begin(
        "design", "series samples times first last unit replicates genes missing scale control");
    for (size_t s = 0; s < plan->series_count; s++)
        if (plan->series[s]->sample_count > 0)
            add_design_row(rows, plan, plan->series[s]);
    return rn_rows_end(rows, plan->job, "table");
}

static int emit_dropped(rn_plan *plan, size_t results_port, size_t dropped_port)
{
    static const char *const words[RN_FATES] = {
        [RN_UNMEASURED] = "no value", [RN_CONSTANT] = "constant", [RN_FAINT] = "low counts"};
    size_t most = plan->gene_count - plan->fate_counts[RN_KEPT], count = 0;
    const char **genes = RN_NEW(&plan->round, const char *, most);
    const char **reasons = RN_NEW(&plan->round, const char *, most);
    if (plan->round.failed)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < plan->gene_count; i++) {
        uint32_t number = plan->order[i];
        if (plan->fates[number] != RN_KEPT) {
            genes[count] = plan->names[number];
            reasons[count++] = words[plan->fates[number]];
        }
    }
    rn_packer *packer = rn_job_result(plan->job, "dropped", "");
    rn_pack_texts(packer, "genes", genes, count);
    rn_pack_texts(packer, "reasons", reasons, count);
    int status = rn_job_emit(plan->job, dropped_port, rn_pack_end(packer));
    if (status != RN_OK || !plan->options->list_dropped)
        return status;
    rn_rows *rows = rn_rows_begin("dropped_genes", "gene reason");
    for (size_t i = 0; i < count; i++) {
        rn_rows_text(rows, genes[i]);
        rn_rows_text(rows, reasons[i]);
    }
    return rn_job_emit(plan->job, results_port, rn_rows_end(rows, plan->job, "table"));
}

static rn_frame *facts(const rn_plan *plan)
{
    rn_packer *packer = rn_job_result(plan->job, "facts", rn_node_name(rn_job_node(plan->job)));
    rn_pack_open_map(packer, "facts");
    rn_pack_text(packer, "time_unit", plan->unit);
    rn_pack_text(packer, "control", plan->control ? plan->control->name : NULL);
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

int rn_scaling_report(rn_plan *plan, size_t results_port, size_t dropped_port)
{
    int status = rn_job_emit(plan->job, results_port, facts(plan));
    if (status == RN_OK)
        status = rn_job_emit(plan->job, results_port, design_table(plan));
    if (status != RN_OK || !rn_job_is_final(plan->job))
        return status;
    for (size_t scale = 0; scale < RN_COUNT(rn_scale_names); scale++) {
        note_scale(plan, (rn_scale)scale, false);
        note_scale(plan, (rn_scale)scale, true);
    }
    note_doubts(plan);
    note_absurd(plan);
    note_repeats(plan);
    note_depths(plan);
    note_dropped(plan);
    return emit_dropped(plan, results_port, dropped_port);
}
