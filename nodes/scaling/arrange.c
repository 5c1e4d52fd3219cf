/* Puts samples and genes in their canonical order. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "nodes/scaling/plan.h"

/* Static samples have NaN for a time, which ties. */
static int compare_in_series(const rn_planned_sample *a, const rn_planned_sample *b)
{
    int order = (a->time > b->time) - (a->time < b->time);
    order = order ? order : strcmp(a->raw->replicate, b->raw->replicate);
    order = order ? order : strcmp(a->raw->id, b->raw->id);
    return order ? order : strcmp(a->raw->series, b->raw->series);
}

static int compare_samples(const void *first, const void *second)
{
    const rn_planned_sample *a = first, *b = second;
    int order = strcmp(a->raw->series, b->raw->series);
    return order ? order : compare_in_series(a, b);
}

static int compare_pointed(const void *a, const void *b)
{
    return compare_in_series(*(const rn_planned_sample *const *)a,
                             *(const rn_planned_sample *const *)b);
}

static bool starts_series(const rn_plan *plan, size_t i)
{
    return i == 0 || plan->samples[i].raw->series_number != plan->samples[i - 1].raw->series_number;
}

static bool part_into_series(rn_plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->sample_count; i++)
        count += starts_series(plan, i);
    plan->series = RN_NEW(&plan->arena, rn_planned_series, count);
    for (size_t i = 0; plan->series && i < plan->sample_count; i++) {
        if (starts_series(plan, i)) {
            plan->series[plan->series_count].name = plan->samples[i].raw->series;
            plan->series[plan->series_count++].own = &plan->samples[i];
        }
        plan->series[plan->series_count - 1].own_count++;
    }
    return plan->series != NULL;
}

/* A baseline sample that was sent once for each arm is still one sample. */
static bool is_same_baseline(const rn_planned_sample *a, const rn_planned_sample *b)
{
    const rn_gene_list *ours = a->raw->list, *theirs = b->raw->list;
    bool same = a->time == b->time && strcmp(a->raw->id, b->raw->id) == 0 &&
                ours->family == theirs->family && ours->row_count == theirs->row_count;
    for (size_t i = 0; same && i < ours->row_count; i++) {
        double first = a->raw->values[ours->rows[i]], second = b->raw->values[theirs->rows[i]];
        same = first == second || (isnan(first) && isnan(second));
    }
    return same;
}

static size_t find_baseline(const rn_plan *plan, const rn_planned_sample **baseline)
{
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < plan->sample_count; i++)
        if (plan->samples[i].raw->baseline)
            baseline[count++] = &plan->samples[i];
    qsort(baseline, count, sizeof(const rn_planned_sample *), compare_pointed);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || !is_same_baseline(baseline[kept - 1], baseline[i]))
            baseline[kept++] = baseline[i];
    return kept;
}

static bool join_baseline(rn_plan *plan)
{
    const rn_planned_sample **baseline =
        RN_NEW(&plan->arena, const rn_planned_sample *, plan->sample_count);
    size_t shared = baseline ? find_baseline(plan, baseline) : 0;
    for (size_t s = 0; s < plan->series_count; s++) {
        rn_planned_series *series = &plan->series[s];
        series->samples =
            RN_NEW(&plan->arena, const rn_planned_sample *, series->own_count + shared);
        if (plan->arena.failed)
            return false;
        for (size_t i = 0; i < series->own_count; i++)
            if (!series->own[i].raw->baseline)
                series->samples[series->sample_count++] = &series->own[i];
        if (shared == 0 || series->sample_count == 0 || isnan(series->own->time))
            continue;
        for (size_t i = 0; i < shared; i++)
            series->samples[series->sample_count++] = baseline[i];
        qsort(series->samples, series->sample_count, sizeof(const rn_planned_sample *),
              compare_pointed);
    }
    return true;
}

static int refuse_control(const rn_plan *plan, rn_error *error)
{
    rn_buffer names = {0};
    for (size_t s = 0; s < plan->series_count && names.size < 400; s++)
        if (plan->series[s].sample_count > 0)
            rn_buffer_format(&names, "%s%s", names.size ? ", " : "", plan->series[s].name);
    rn_fail(error, RN_ERROR_INPUT, "--control names '%s', but the series are: %s%s",
            plan->options->control, names.bytes ? names.bytes : "",
            names.size < 400 ? "" : ", ...");
    rn_buffer_free(&names);
    return rn_remedy(error, RN_ERROR_INPUT,
                     "name one of these; a series is named after its file, or after its condition "
                     "in the sheet given with --samples");
}

static int find_control(rn_plan *plan, rn_error *error)
{
    const char *wanted = plan->options->control;
    rn_planned_series *found = NULL;
    size_t arms = 0;
    for (size_t s = 0; s < plan->series_count; s++) {
        rn_planned_series *series = &plan->series[s];
        arms += series->sample_count > 0;
        if (wanted && series->sample_count > 0 &&
            (found ? strcmp(series->name, wanted) : strcasecmp(series->name, wanted)) == 0)
            found = series;
    }
    if (found) {
        found->control = true;
        plan->control = found->name;
    }
    if (!rn_job_is_final(plan->job))
        return RN_OK;
    if (arms == 0)
        return rn_fail(error, RN_ERROR_INPUT,
                       "all %zu samples are the shared baseline, and a series needs a later one",
                       plan->sample_count);
    return wanted && !found ? refuse_control(plan, error) : RN_OK;
}

int rn_scaling_arrange(rn_plan *plan, rn_error *error)
{
    plan->samples = RN_NEW(&plan->arena, rn_planned_sample, plan->sample_count);
    if (!plan->samples)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < plan->sample_count; i++)
        plan->unit = rn_scaling_smaller_unit(plan->unit, plan->raw[i]->unit);
    for (size_t i = 0; i < plan->sample_count; i++)
        plan->samples[i] = (rn_planned_sample){
            .raw = plan->raw[i], .time = rn_scaling_time_in(plan->raw[i], plan->unit), .depth = 1};
    qsort(plan->samples, plan->sample_count, sizeof *plan->samples, compare_samples);
    if (!part_into_series(plan) || !join_baseline(plan))
        return RN_ERROR_MEMORY;
    return find_control(plan, error);
}

/* The union so far of several lists, sorted by stem. */
typedef struct joined_gene {
    const char *stem, *name;
} joined_gene;

static size_t merge_list(const joined_gene *genes, size_t count, const rn_gene_list *list,
                         joined_gene *merged)
{
    size_t i = 0, g = 0, total = 0;
    while (i < count || g < list->gene_count) {
        int order = i >= count              ? 1
                    : g >= list->gene_count ? -1
                                            : strcmp(genes[i].stem, list->stems[g]);
        joined_gene gene = order > 0 ? (joined_gene){list->stems[g], list->names[g]} : genes[i];
        if (order == 0 && gene.name != gene.stem && strcmp(gene.name, list->names[g]) != 0)
            gene.name = gene.stem;
        merged[total++] = gene;
        i += order <= 0;
        g += order >= 0;
    }
    return total;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const joined_gene *const *)a)->name, (*(const joined_gene *const *)b)->name);
}

/* Names sort almost as their stems do, but not always. */
static bool place_genes(rn_plan *plan, const joined_gene *genes, size_t count)
{
    plan->gene_count = count;
    const joined_gene **by_name = RN_NEW(&plan->arena, const joined_gene *, count);
    size_t *ranks = RN_NEW(&plan->arena, size_t, count);
    plan->genes = RN_NEW(&plan->arena, const char *, count);
    if (plan->arena.failed)
        return false;
    for (size_t i = 0; i < count; i++)
        by_name[i] = &genes[i];
    qsort(by_name, count, sizeof(const joined_gene *), compare_names);
    for (size_t i = 0; i < count; i++) {
        plan->genes[i] = by_name[i]->name;
        ranks[by_name[i] - genes] = i;
    }
    for (size_t l = 0; l < plan->list_count; l++) {
        const rn_gene_list *list = plan->lists[l];
        if (!list)
            continue;
        plan->places[l] = RN_NEW(&plan->arena, size_t, list->gene_count);
        for (size_t g = 0, i = 0; plan->places[l] && i < count && g < list->gene_count; i++)
            if (strcmp(genes[i].stem, list->stems[g]) == 0)
                plan->places[l][g++] = ranks[i];
    }
    return !plan->arena.failed;
}

int rn_scaling_join_genes(rn_plan *plan)
{
    plan->lists = RN_NEW(&plan->arena, const rn_gene_list *, plan->list_count);
    plan->places = RN_NEW(&plan->arena, size_t *, plan->list_count);
    if (plan->arena.failed)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < plan->sample_count; i++)
        plan->lists[plan->raw[i]->list->number] = plan->raw[i]->list;
    joined_gene *genes = NULL;
    size_t count = 0;
    for (size_t l = 0; l < plan->list_count; l++) {
        const rn_gene_list *list = plan->lists[l];
        if (!list)
            continue;
        if (rn_job_cancelled(plan->job)) {
            free(genes);
            return RN_ERROR_CANCELLED;
        }
        plan->room = rn_max(plan->room, list->gene_count + list->most_rows);
        joined_gene *merged = calloc(count + list->gene_count + 1, sizeof *merged);
        if (merged)
            count = merge_list(genes, count, list, merged);
        free(genes);
        genes = merged;
        if (!genes)
            return RN_ERROR_MEMORY;
    }

    bool placed = genes && place_genes(plan, genes, count);
    free(genes);
    return placed ? RN_OK : RN_ERROR_MEMORY;
}
