/* Writes each series' values straight into its frame. */
#include <math.h>
#include <stdlib.h>

#include "nodes/scaling/plan.h"
#include "nodes/scaling/transform.h"

/* Series are made a few at a time, in parallel, and leave in the order of their names. */
enum { SERIES_AT_ONCE = 32, VALUES_A_BLOCK = 1 << 18 };

typedef struct filling {
    const rn_plan *plan;
    const rn_planned_series *series;
    const size_t *columns; /* for each of the plan's genes; RN_NONE if it is left out */
    size_t block_samples;
    size_t *missing; /* for each block */
    double *values;
} filling;

static double pseudocount_of(const rn_plan *plan, const rn_planned_sample *sample)
{
    if (sample->scale == RN_SCALE_COUNTS)
        return RN_COUNT_PSEUDOCOUNT;
    return sample->scale == RN_SCALE_LINEAR && sample->absolute ? plan->linear_pseudocount : 0;
}

static int fill_block(void *context, size_t block)
{
    const filling *self = context;
    const rn_plan *plan = self->plan;
    size_t width = self->series->gene_count, missing = 0;
    double *merged = malloc((plan->room + 1) * sizeof *merged);
    if (!merged)
        return RN_ERROR_MEMORY;
    size_t end = rn_min((block + 1) * self->block_samples, self->series->sample_count);
    for (size_t i = block * self->block_samples; i < end; i++) {
        const rn_planned_sample *sample = self->series->samples[i];
        const rn_gene_list *list = sample->raw->list;
        const size_t *places = plan->places[list->number];
        double *row = self->values + i * width;
        for (size_t g = 0; g < width; g++)
            row[g] = NAN;
        rn_scaling_merge(list, sample->raw->values, sample->scale, merged);
        for (size_t g = 0; g < list->gene_count; g++)
            if (self->columns[places[g]] != RN_NONE)
                row[self->columns[places[g]]] = merged[g];
        if (sample->scale == RN_SCALE_COUNTS || sample->scale == RN_SCALE_LINEAR)
            rn_scaling_log(row, width, sample->depth, pseudocount_of(plan, sample));
        for (size_t g = 0; g < width; g++)
            missing += isnan(row[g]) != 0;
    }
    self->missing[block] = missing;
    free(merged);
    return RN_OK;
}

/* The kept genes of the series' lists. */
static const size_t *choose_genes(const rn_plan *plan, const rn_planned_series *planned,
                                  rn_arena *arena, rn_series *series)
{
    size_t *columns = RN_NEW(arena, size_t, plan->gene_count);
    const char **genes = RN_NEW(arena, const char *, plan->gene_count);
    bool *used = RN_NEW(arena, bool, plan->list_count);
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < planned->sample_count; i++) {
        const rn_gene_list *list = planned->samples[i]->raw->list;
        for (size_t g = 0; !used[list->number] && g < list->gene_count; g++)
            columns[plan->places[list->number][g]] = 1;
        used[list->number] = true;
    }
    for (size_t g = 0; g < plan->gene_count; g++) {
        bool kept = columns[g] && plan->fates[g] == RN_KEPT;
        columns[g] = kept ? series->gene_count : RN_NONE;
        if (kept)
            genes[series->gene_count++] = plan->genes[g];
    }
    series->genes = genes;
    return columns;
}

static void label_samples(const rn_planned_series *planned, rn_arena *arena, rn_series *series)
{
    size_t count = planned->sample_count;
    const char **ids = RN_NEW(arena, const char *, count);
    const char **replicates = RN_NEW(arena, const char *, count);
    const char **knockouts = RN_NEW(arena, const char *, count);
    double *times = RN_NEW(arena, double, count);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        const rn_raw_sample *raw = planned->samples[i]->raw;
        ids[i] = raw->id;
        replicates[i] = raw->replicate;
        knockouts[i] = raw->knockout;
        times[i] = planned->samples[i]->time;
        series->replicates = raw->replicate[0] ? replicates : series->replicates;
        series->knockouts = raw->knockout[0] ? knockouts : series->knockouts;
        series->paired |= raw->paired && raw->replicate[0];
    }
    series->ids = ids;
    series->times = isnan(planned->own->time) ? NULL : times;
}

static int make_frame(const rn_plan *plan, rn_planned_series *planned, rn_frame **frame)
{
    rn_series series = {
        .name = planned->name,
        .unit = plan->unit,
        .sample_count = planned->sample_count,
        .pseudocount = pseudocount_of(plan, planned->own),
        .source = planned->own->scale,
        .absolute = planned->own->absolute,
        .control = planned->control,
    };
    rn_arena arena = {0};
    filling self = {.plan = plan, .series = planned};
    self.columns = choose_genes(plan, planned, &arena, &series);
    label_samples(planned, &arena, &series);
    planned->gene_count = series.gene_count;
    self.block_samples = rn_blocks(VALUES_A_BLOCK, plan->room + 1);
    size_t blocks = rn_blocks(series.sample_count, self.block_samples);
    self.missing = RN_NEW(&arena, size_t, blocks);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK && series.gene_count > 0) {
        rn_packer *packer = rn_job_result(plan->job, "series", series.name);
        self.values = rn_series_pack(packer, &series);
        if (self.values)
            status = rn_job_parallel(plan->job, blocks, fill_block, &self);
        *frame = rn_pack_end(packer);
        status = *frame ? status : RN_ERROR_MEMORY;
    }
    for (size_t block = 0; status == RN_OK && block < blocks; block++)
        planned->missing_count += self.missing[block];
    rn_arena_free(&arena);
    return status;
}

static bool is_due(const rn_plan *plan, const rn_planned_series *series)
{
    bool all = rn_job_is_final(plan->job) || plan->unit != plan->emitted_unit;
    for (size_t i = 0; i < series->sample_count; i++)
        if (all || series->samples[i]->raw->arrival > plan->emitted_arrival)
            return true;
    return false;
}

typedef struct batch {
    const rn_plan *plan;
    rn_planned_series *series;
    rn_frame *frames[SERIES_AT_ONCE];
} batch;

static int make_due_frame(void *context, size_t i)
{
    batch *self = context;
    if (!is_due(self->plan, &self->series[i]))
        return RN_OK;
    return make_frame(self->plan, &self->series[i], &self->frames[i]);
}

static int check_genes(const rn_plan *plan, const rn_planned_series *series, rn_error *error)
{
    if (series->sample_count == 0 || series->gene_count > 0 || !rn_job_is_final(plan->job))
        return RN_OK;
    return rn_fail(error, RN_ERROR_INPUT,
                   "series %s has no usable gene: each is constant, without values or too faint",
                   series->name);
}

int rn_scaling_emit_series(rn_plan *plan, size_t port, rn_error *error)
{
    int status = RN_OK;
    for (size_t first = 0; status == RN_OK && first < plan->series_count; first += SERIES_AT_ONCE) {
        batch self = {.plan = plan, .series = plan->series + first};
        size_t count = rn_min(SERIES_AT_ONCE, plan->series_count - first);
        status = rn_job_parallel(plan->job, count, make_due_frame, &self);
        for (size_t i = 0; i < count; i++) {
            if (status == RN_OK)
                status = check_genes(plan, &self.series[i], error);
            if (status == RN_OK && self.frames[i])
                status = rn_job_emit(plan->job, port, self.frames[i]);
            else
                rn_frame_release(self.frames[i]);
        }
    }
    return status;
}
