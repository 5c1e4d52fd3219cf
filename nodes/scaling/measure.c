/* Finds each library's depth, and the genes that are not worth modelling. */
#include <float.h>
#include <string.h>

#include "nodes/scaling/plan.h"
#include "numerics/order.h"
#include "numerics/vectorize.h"

/* Samples are tallied in runs whose number does not depend on the threads, so that no sum does. */
enum { MOST_RUNS = 16, SAMPLES_A_PAIR_OF_RUNS = 128 };
enum { FEWEST_SHARED_GENES = 20, MOST_NEEDED_SAMPLES = 3 };

/* `room` holds twice the plan's width, and its most_rows. */
typedef void visitor(const rn_plan *plan, rn_raw_sample *sample, const rn_tallies *tallies,
                     double *room);

typedef struct survey {
    rn_plan *plan;
    rn_raw_sample **samples;
    size_t sample_count, run_count;
    visitor *visit;
    rn_tallies tallies[MOST_RUNS]; /* the first are the plan's, to which the others are moved */
    double *rooms[MOST_RUNS];
    rn_arena arena;
} survey;

static bool new_tallies(size_t width, rn_arena *arena, rn_tallies *tallies)
{
    *tallies = (rn_tallies){
        .lowest = RN_NEW(arena, double, width),
        .highest = RN_NEW(arena, double, width),
        .seen = RN_NEW(arena, uint32_t, width),
        .counted = RN_NEW(arena, uint32_t, width),
        .libraries = RN_NEW(arena, uint32_t, width),
        .detected = RN_NEW(arena, uint32_t, width),
        .ample = RN_NEW(arena, uint32_t, width),
        .sums = RN_NEW(arena, double, width),
    };
    for (size_t g = 0; !arena->failed && g < width; g++) {
        tallies->lowest[g] = INFINITY;
        tallies->highest[g] = -INFINITY;
    }
    return !arena->failed;
}

static void move_counts(uint32_t *to, uint32_t *from, size_t width)
{
    for (size_t g = 0; g < width; g++)
        to[g] += from[g];
    memset(from, 0, width * sizeof *from);
}

static void move_tallies(rn_tallies to, rn_tallies from, size_t width)
{
    for (size_t g = 0; g < width; g++) {
        to.lowest[g] = from.lowest[g] < to.lowest[g] ? from.lowest[g] : to.lowest[g];
        to.highest[g] = from.highest[g] > to.highest[g] ? from.highest[g] : to.highest[g];
        to.sums[g] += from.sums[g];
        from.sums[g] = 0;
    }
    move_counts(to.seen, from.seen, width);
    move_counts(to.counted, from.counted, width);
    move_counts(to.libraries, from.libraries, width);
    move_counts(to.detected, from.detected, width);
    move_counts(to.ample, from.ample, width);
}

static int visit_run(void *context, size_t run)
{
    const survey *self = context;
    for (size_t i = run; i < self->sample_count; i += self->run_count) {
        if (rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
        self->visit(self->plan, self->samples[i], &self->tallies[run], self->rooms[run]);
    }
    return RN_OK;
}

static int visit_all(survey *self, visitor *visit)
{
    self->visit = visit;
    int status = rn_job_parallel(self->plan->job, self->run_count, visit_run, self);
    for (size_t run = 1; run < self->run_count; run++)
        move_tallies(self->tallies[0], self->tallies[run], self->plan->width);
    return status;
}

/* To within 0.008, from the bits of a positive number. That will do for a reference, as all
 * libraries are compared with the same one. */
RN_INLINE double rough_log2(double value)
{
    const double bulge = 0.3466; /* of log2 over its chord from 1 to 2, as a parabola */
    union {
        double number;
        uint64_t bits;
    } whole = {value}, exponent = {0x1p52}, fraction = {1};
    exponent.bits |= whole.bits >> (DBL_MANT_DIG - 1);
    fraction.bits |= whole.bits & ((UINT64_C(1) << (DBL_MANT_DIG - 1)) - 1);
    double part = fraction.number - 1;
    return exponent.number - (0x1p52 + DBL_MAX_EXP - 1) + part + bulge * part * (1 - part);
}

RN_VECTORIZED static void tally_range(rn_tallies to, const double *values, size_t width,
                                      uint32_t counted)
{
#pragma omp simd
    for (size_t g = 0; g < width; g++) {
        double value = values[g], lowest = to.lowest[g], highest = to.highest[g];
        uint32_t seen = value > -INFINITY;
        to.lowest[g] = value < lowest ? value : lowest;
        to.highest[g] = value > highest ? value : highest;
        to.seen[g] += seen;
        to.counted[g] += seen & counted;
    }
}

RN_VECTORIZED static void tally_logs(rn_tallies to, const double *values, size_t width)
{
#pragma omp simd
    for (size_t g = 0; g < width; g++) {
        double value = values[g], logged = rough_log2(value);
        to.libraries[g] += value > -INFINITY;
        to.detected[g] += value > 0;
        to.sums[g] += value > 0 ? logged : 0;
    }
}

RN_VECTORIZED static void tally_ample(const double *values, size_t width, double least,
                                      uint32_t *counts)
{
#pragma omp simd
    for (size_t g = 0; g < width; g++)
        counts[g] += values[g] >= least;
}

static bool needs_depth(const rn_raw_sample *sample)
{
    return rn_scaling_needs_depth(sample->verdict, sample->list->gene_count);
}

static double positive_share(const rn_raw_sample *sample)
{
    return (double)sample->positive / (double)rn_max(sample->list->gene_count, 1);
}

static bool makes_reference(const rn_plan *plan, const rn_raw_sample *sample)
{
    return needs_depth(sample) && sample->positive > 0 &&
           positive_share(sample) >= plan->least_positive;
}

static void visit_range(const rn_plan *plan, rn_raw_sample *sample, const rn_tallies *tallies,
                        double *room)
{
    sample->depth = 1;
    rn_scaling_spread(plan, sample, room);
    tally_range(*tallies, room, plan->width, sample->verdict.scale == RN_SCALE_COUNTS);
    if (plan->anew && makes_reference(plan, sample))
        tally_logs(*tallies, room, plan->width);
}

static void visit_sum(const rn_plan *plan, rn_raw_sample *sample, const rn_tallies *tallies,
                      double *room)
{
    if (!makes_reference(plan, sample))
        return;
    rn_scaling_spread(plan, sample, room);
    for (size_t g = 0; g < plan->width; g++)
        tallies->sums[g] += room[g] > 0 ? room[g] : 0;
}

static void visit_depth(const rn_plan *plan, rn_raw_sample *sample, const rn_tallies *tallies,
                        double *room)
{
    if (!needs_depth(sample))
        return;
    rn_scaling_spread(plan, sample, room);
    sample->depth =
        sample->positive > 0 ? rn_scaling_depth(room, &plan->reference, room + plan->width) : 0;
    if (sample->verdict.scale == RN_SCALE_COUNTS && makes_reference(plan, sample))
        tally_ample(room, plan->width, plan->least_count * sample->depth, tallies->ample);
}

/* The geometric mean of each gene that is never 0. Sparse data has too few of those, and takes the
 * plain mean of every gene. */
static int make_reference(survey *self)
{
    rn_plan *plan = self->plan;
    const rn_tallies *all = &plan->tallies;
    size_t shared = 0, detected = 0;
    for (size_t g = 0; g < plan->width; g++) {
        detected += all->detected[g] > 0;
        shared += all->detected[g] > 0 && all->detected[g] == all->libraries[g];
    }
    bool sparse = detected > 0 && shared < rn_min(FEWEST_SHARED_GENES, detected / 2 + 1);
    rn_reference made = {.places = RN_NEW(&plan->survey, uint32_t, detected),
                         .inverses = RN_NEW(&plan->survey, double, detected)};
    int status = plan->survey.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK && sparse) {
        memset(all->sums, 0, plan->width * sizeof *all->sums);
        status = visit_all(self, visit_sum);
    }
    for (size_t i = 0; status == RN_OK && i < plan->gene_count; i++) {
        uint32_t g = plan->order[i];
        if (all->detected[g] == 0 || (!sparse && all->detected[g] < all->libraries[g]))
            continue;
        double mean = all->sums[g] / all->libraries[g];
        made.places[made.count] = g;
        made.inverses[made.count++] = sparse ? 1 / mean : exp2(-mean);
    }
    plan->reference = made;
    return status;
}

static int order_genes(rn_plan *plan)
{
    const char **texts = RN_NEW(&plan->round, const char *, plan->width);
    size_t *order = RN_NEW(&plan->round, size_t, plan->width);
    plan->order = RN_NEW(&plan->survey, uint32_t, plan->width);
    if (plan->round.failed || !plan->order)
        return RN_ERROR_MEMORY;
    for (size_t g = 0; g < plan->width; g++)
        texts[g] = plan->names[g] ? plan->names[g] : "";
    rn_order_texts(texts, plan->width, order);
    plan->gene_count = 0;
    for (size_t i = 0; i < plan->width; i++)
        if (plan->names[order[i]])
            plan->order[plan->gene_count++] = (uint32_t)order[i];
    return RN_OK;
}

static int join_genes(rn_plan *plan)
{
    plan->names = RN_NEW(&plan->survey, const char *, plan->width);
    if (!plan->names)
        return RN_ERROR_MEMORY;
    for (size_t i = 0; i < plan->sample_count; i++) {
        const rn_gene_list *list = plan->samples[i]->list;
        if (rn_job_cancelled(plan->job))
            return RN_ERROR_CANCELLED;
        if (i > 0 && list == plan->samples[i - 1]->list)
            continue;
        for (size_t row = 0; row < list->row_count; row++) {
            const char **name = &plan->names[list->numbers[row]];
            *name = rn_scaling_agree_name(*name, list->names[list->places[row]], list->stems[row]);
        }
    }
    return order_genes(plan);
}

static int start_anew(rn_plan *plan)
{
    rn_arena_free(&plan->survey);
    plan->reference = (rn_reference){0};
    plan->width = plan->number_count;
    plan->credit = plan->sample_count;
    plan->fates = RN_NEW(&plan->survey, unsigned char, plan->width);
    double *shares = RN_NEW(&plan->round, double, plan->sample_count);
    if (!new_tallies(plan->width, &plan->survey, &plan->tallies) || !shares)
        return RN_ERROR_MEMORY;
    size_t libraries = 0;
    for (size_t i = 0; i < plan->sample_count; i++)
        if (needs_depth(plan->samples[i]))
            shares[libraries++] = positive_share(plan->samples[i]);
    plan->least_positive = rn_quantile(shares, libraries, 0.5) / 3;
    return join_genes(plan);
}

static int survey_samples(survey *self)
{
    const rn_plan *plan = self->plan;
    self->samples = RN_NEW(&self->arena, rn_raw_sample *, plan->sample_count);
    for (size_t i = 0; self->samples && i < plan->sample_count; i++)
        if (plan->anew || !plan->samples[i]->settled)
            self->samples[self->sample_count++] = plan->samples[i];
    size_t runs = 2 * rn_blocks(self->sample_count, SAMPLES_A_PAIR_OF_RUNS);
    self->run_count = rn_min(rn_min(runs, MOST_RUNS), self->sample_count);
    self->tallies[0] = plan->tallies;
    for (size_t run = 0; run < self->run_count; run++) {
        self->rooms[run] = RN_NEW(&self->arena, double, 2 * plan->width + plan->most_rows);
        if (run > 0)
            new_tallies(plan->width, &self->arena, &self->tallies[run]);
    }
    int status = self->arena.failed ? RN_ERROR_MEMORY : visit_all(self, visit_range);
    if (status == RN_OK && plan->anew)
        status = make_reference(self);
    return status == RN_OK ? visit_all(self, visit_depth) : status;
}

/* Static samples have NaN for a time, which ties. */
static bool are_replicates(const rn_raw_sample *sample, const rn_raw_sample *next)
{
    return next->series_number == sample->series_number && !(next->time > sample->time);
}

/* A gene that is on at one time only should stay, so no more samples are asked of it than the
 * smallest group of replicates has. */
static size_t smallest_group(const rn_plan *plan)
{
    size_t smallest = MOST_NEEDED_SAMPLES, group = 0;
    for (size_t i = 0; i < plan->sample_count; i++) {
        const rn_raw_sample *sample = plan->samples[i];
        group += sample->verdict.scale == RN_SCALE_COUNTS && makes_reference(plan, sample);
        if (i + 1 < plan->sample_count && are_replicates(sample, plan->samples[i + 1]))
            continue;
        smallest = group > 0 ? rn_min(smallest, group) : smallest;
        group = 0;
    }
    return smallest;
}

static rn_gene_fate fate_of(const rn_tallies *all, size_t g, size_t least_samples)
{
    if (all->seen[g] == 0)
        return RN_UNMEASURED;
    if (all->seen[g] > 1 && all->lowest[g] == all->highest[g])
        return RN_CONSTANT;
    return all->counted[g] == all->seen[g] && all->ample[g] < least_samples ? RN_FAINT : RN_KEPT;
}

int rn_scaling_measure(rn_plan *plan, rn_error *error)
{
    survey self = {.plan = plan};
    int status = plan->anew ? start_anew(plan) : RN_OK;
    if (status == RN_OK)
        status = survey_samples(&self);
    rn_arena_free(&self.arena);
    if (status != RN_OK)
        return status;
    plan->least_samples = smallest_group(plan);
    memset(plan->fate_counts, 0, sizeof plan->fate_counts);
    for (size_t g = 0; g < plan->width; g++) {
        plan->fates[g] = (unsigned char)fate_of(&plan->tallies, g, plan->least_samples);
        plan->fate_counts[plan->fates[g]] += plan->names[g] != NULL;
    }
    if (plan->fate_counts[RN_KEPT] > 0 || !rn_job_is_final(plan->job))
        return RN_OK;
    return rn_fail(error, RN_ERROR_INPUT,
                   "none of the %zu genes can be used: over the %zu samples, %zu are constant, %zu "
                   "have no value and %zu have too few counts",
                   plan->gene_count, plan->sample_count, plan->fate_counts[RN_CONSTANT],
                   plan->fate_counts[RN_UNMEASURED], plan->fate_counts[RN_FAINT]);
}
