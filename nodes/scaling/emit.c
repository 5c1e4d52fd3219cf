/* Writes each series' values straight into its frame. */
#include <math.h>
#include <stdlib.h>

#include "nodes/scaling/plan.h"
#include "study/shelf.h"

/* Series are made a few at a time, in parallel, and leave in the order of their names. */
enum { SERIES_AT_ONCE = 32, VALUES_A_BLOCK = 1 << 18 };

typedef struct filling {
    const rn_plan *plan;
    const rn_planned_series *series;
    uint32_t *numbers; /* of the series' genes */
    size_t block_samples;
    rn_oddities *oddities; /* for each block */
    double *values;
} filling;

static int fill_block(void *context, size_t block)
{
    const filling *self = context;
    const rn_plan *plan = self->plan;
    size_t width = self->series->gene_count;
    double *room = malloc((plan->width + plan->most_rows) * sizeof *room);
    if (!room)
        return RN_ERROR_MEMORY;
    size_t end = rn_min((block + 1) * self->block_samples, self->series->sample_count);
    for (size_t i = block * self->block_samples; i < end; i++) {
        rn_raw_sample *sample = self->series->samples[i];
        double *row = self->values + i * width;
        rn_scaling_spread(plan, sample, room);
        if (rn_job_is_last(plan->job) && !sample->given.baseline)
            rn_scaling_free_values(sample);
        for (size_t g = 0; g < width; g++)
            row[g] = room[self->numbers[g]];
        rn_oddities found = rn_scaling_transform(row, width, sample->verdict, sample->depth);
        self->oddities[block].missing += found.missing;
        self->oddities[block].large += found.large;
    }
    free(room);
    return RN_OK;
}

static int fill(filling *self, rn_planned_series *planned, const rn_series *series, rn_arena *arena)
{
    self->block_samples = rn_blocks(VALUES_A_BLOCK, self->plan->width);
    size_t blocks = rn_blocks(series->sample_count, self->block_samples);
    self->oddities = RN_NEW(arena, rn_oddities, blocks);
    if (!self->oddities || !self->values)
        return RN_ERROR_MEMORY;
    int status = rn_job_parallel(self->plan->job, blocks, fill_block, self);
    size_t missing = 0, large = 0;
    for (size_t block = 0; status == RN_OK && block < blocks; block++) {
        missing += self->oddities[block].missing;
        large += self->oddities[block].large;
    }
    planned->absurd_count = large > 0 ? rn_scaling_drop_absurd(series, self->values) : 0;
    planned->missing_count = missing + planned->absurd_count;
    return status;
}

/* The kept genes of the series' lists. */
static uint32_t *choose_genes(const rn_plan *plan, const rn_planned_series *planned,
                              rn_arena *arena, rn_series *series)
{
    uint32_t *numbers = RN_NEW(arena, uint32_t, plan->fate_counts[RN_KEPT]);
    const char **genes = RN_NEW(arena, const char *, plan->fate_counts[RN_KEPT]);
    bool *listed = RN_NEW(arena, bool, plan->width);
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < planned->sample_count; i++) {
        const rn_gene_list *list = planned->samples[i]->list;
        bool known = i > 0 && list->family == planned->samples[i - 1]->list->family;
        for (size_t row = 0; !known && row < list->row_count; row++)
            listed[list->numbers[row]] = true;
    }
    for (size_t i = 0; i < plan->gene_count; i++) {
        uint32_t number = plan->order[i];
        if (listed[number] && plan->fates[number] == RN_KEPT) {
            numbers[series->gene_count] = number;
            genes[series->gene_count++] = plan->names[number];
        }
    }
    series->genes = genes;
    return numbers;
}

static void label_samples(const rn_planned_series *planned, rn_arena *arena, rn_series *series)
{
    size_t count = planned->sample_count;
    const char **ids = RN_NEW(arena, const char *, count);
    const char **replicates = RN_NEW(arena, const char *, count);
    const char **knockouts = RN_NEW(arena, const char *, count);
    double *times = RN_NEW(arena, double, count);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        const rn_sample *given = &planned->samples[i]->given;
        ids[i] = given->id;
        replicates[i] = given->replicate;
        knockouts[i] = given->knockout;
        times[i] = planned->samples[i]->time;
        series->replicates = given->replicate[0] ? replicates : series->replicates;
        series->knockouts = given->knockout[0] ? knockouts : series->knockouts;
        series->paired |= given->paired && given->replicate[0];
    }
    series->ids = ids;
    series->times = isnan(planned->own[0]->time) ? NULL : times;
}

static int make_frame(const rn_plan *plan, rn_planned_series *planned, rn_frame **frame)
{
    rn_verdict verdict = planned->own[0]->verdict;
    rn_series series = {
        .name = planned->name,
        .unit = plan->unit,
        .sample_count = planned->sample_count,
        .pseudocount = verdict.pseudocount,
        .source = verdict.scale,
        .absolute = verdict.absolute,
        .control = planned == plan->control,
    };
    rn_arena arena = {0};
    filling self = {.plan = plan, .series = planned};
    self.numbers = choose_genes(plan, planned, &arena, &series);
    label_samples(planned, &arena, &series);
    planned->gene_count = series.gene_count;
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK && series.gene_count > 0) {
        rn_packer *packer = rn_job_result(plan->job, "series", series.name);
        self.values = rn_series_pack(packer, &series);
        status = fill(&self, planned, &series, &arena);
        *frame = rn_pack_end(packer);
        status = *frame ? status : RN_ERROR_MEMORY;
    }
    rn_arena_free(&arena);
    return status;
}

static bool is_due(const rn_plan *plan, const rn_planned_series *series)
{
    for (size_t i = 0; i < series->sample_count; i++)
        if (plan->anew || !series->samples[i]->settled)
            return true;
    return false;
}

typedef struct batch {
    const rn_plan *plan;
    rn_planned_series **series;
    rn_frame *frames[SERIES_AT_ONCE];
} batch;

static int make_due_frame(void *context, size_t i)
{
    batch *self = context;
    if (!is_due(self->plan, self->series[i]))
        return RN_OK;
    return make_frame(self->plan, self->series[i], &self->frames[i]);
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
    /* A series may lose its samples to another, or become the baseline of all. */
    for (size_t number = 0; status == RN_OK && number < plan->name_count; number++)
        if (plan->by_number[number].was_emitted && plan->by_number[number].sample_count == 0)
            status = rn_emit_gone(plan->job, port, "series", plan->by_number[number].name);
    for (size_t first = 0; status == RN_OK && first < plan->series_count; first += SERIES_AT_ONCE) {
        batch self = {.plan = plan, .series = plan->series + first};
        size_t count = rn_min(SERIES_AT_ONCE, plan->series_count - first);
        status = rn_job_parallel(plan->job, count, make_due_frame, &self);
        for (size_t i = 0; i < count; i++) {
            if (status == RN_OK)
                status = check_genes(plan, self.series[i], error);
            self.series[i]->was_emitted |= self.frames[i] != NULL;
            if (status == RN_OK && self.frames[i])
                status = rn_job_emit(plan->job, port, self.frames[i]);
            else
                rn_frame_release(self.frames[i]);
        }
    }
    return status;
}
