/* Finds each library's depth, and the genes that are not worth modelling. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "nodes/scaling/plan.h"
#include "nodes/scaling/transform.h"
#include "numerics/statistics.h"

/* Samples are summed in a fixed number of runs, so that no sum depends on the threads. */
enum { RUNS = 4, FEWEST_SHARED_GENES = 20, MOST_NEEDED_SAMPLES = 3 };

typedef struct gene_tally {
    double lowest, highest; /* of the raw values */
    double sum, log_sum;    /* over the libraries that make the reference */
    uint32_t seen, counted; /* counted: seen in a sample of counts */
    uint32_t libraries, zeros, ample;
} gene_tally;

typedef struct survey survey;
typedef void visitor(const survey *self, rn_planned_sample *sample, double *values,
                     gene_tally *tallies);

struct survey {
    rn_plan *plan;
    visitor *visit;
    gene_tally *tallies[RUNS];
    double *rooms[RUNS];
    double least_positive; /* a library with fewer genes above 0 has failed */
    double **references;   /* for each list */
};

static const size_t *places_of(const survey *self, const rn_planned_sample *sample)
{
    return self->plan->places[sample->raw->list->number];
}

static bool needs_depth(const rn_planned_sample *sample)
{
    return rn_scaling_needs_depth(sample->scale, sample->absolute, sample->raw->list->gene_count);
}

static void visit_range(const survey *self, rn_planned_sample *sample, double *values,
                        gene_tally *tallies)
{
    const size_t *places = places_of(self, sample);
    size_t positive = 0;
    for (size_t g = 0; g < sample->raw->list->gene_count; g++) {
        gene_tally *gene = &tallies[places[g]];
        double value = values[g];
        if (isnan(value))
            continue;
        gene->lowest = gene->seen && gene->lowest < value ? gene->lowest : value;
        gene->highest = gene->seen && gene->highest > value ? gene->highest : value;
        gene->seen++;
        gene->counted += sample->scale == RN_SCALE_COUNTS;
        positive += value > 0;
    }
    sample->positive = positive;
}

static double positive_share(const rn_planned_sample *sample)
{
    return (double)sample->positive / (double)rn_max(sample->raw->list->gene_count, 1);
}

static bool makes_reference(const survey *self, const rn_planned_sample *sample)
{
    return needs_depth(sample) && sample->positive > 0 &&
           positive_share(sample) >= self->least_positive;
}

static void visit_reference(const survey *self, rn_planned_sample *sample, double *values,
                            gene_tally *tallies)
{
    if (!makes_reference(self, sample))
        return;
    const size_t *places = places_of(self, sample);
    size_t count = sample->raw->list->gene_count;
    for (size_t g = 0; g < count; g++) {
        gene_tally *gene = &tallies[places[g]];
        gene->libraries += isnan(values[g]) ? 0 : 1;
        gene->zeros += values[g] <= 0;
        gene->sum += isnan(values[g]) ? 0 : (values[g] + fabs(values[g])) / 2;
    }
    /* Zeros get a log too, which is never used: skipping them would cost more. */
    rn_scaling_log(values, count, 1, DBL_MIN);
    for (size_t g = 0; g < count; g++)
        tallies[places[g]].log_sum += isnan(values[g]) ? 0 : values[g];
}

static void visit_depth(const survey *self, rn_planned_sample *sample, double *values,
                        gene_tally *tallies)
{
    if (!needs_depth(sample))
        return;
    const rn_gene_list *list = sample->raw->list;
    double depth = rn_scaling_depth(values, self->references[list->number], list->gene_count, 1,
                                    values + list->gene_count);
    sample->depth = sample->positive == 0 ? 0 : depth > 0 && isfinite(depth) ? depth : 1;
    if (sample->scale != RN_SCALE_COUNTS || !makes_reference(self, sample))
        return;
    const size_t *places = places_of(self, sample);
    double least = self->plan->least_count * sample->depth;
    for (size_t g = 0; g < list->gene_count; g++)
        tallies[places[g]].ample += values[g] >= least;
}

static int visit_run(void *context, size_t run)
{
    const survey *self = context;
    size_t count = self->plan->sample_count;
    for (size_t i = run * count / RUNS; i < (run + 1) * count / RUNS; i++) {
        rn_planned_sample *sample = &self->plan->samples[i];
        if (rn_job_cancelled(self->plan->job))
            return RN_ERROR_CANCELLED;
        rn_scaling_merge(sample->raw->list, sample->raw->values, sample->scale, self->rooms[run]);
        self->visit(self, sample, self->rooms[run], self->tallies[run]);
    }
    return RN_OK;
}

static int visit_all(survey *self, visitor *visit)
{
    self->visit = visit;
    return rn_job_parallel(self->plan->job, RUNS, visit_run, self);
}

static gene_tally total_of(const survey *self, size_t gene)
{
    gene_tally total = {.lowest = INFINITY, .highest = -INFINITY};
    for (size_t run = 0; run < RUNS; run++) {
        const gene_tally *part = &self->tallies[run][gene];
        if (part->seen == 0)
            continue;
        total.lowest = fmin(total.lowest, part->lowest);
        total.highest = fmax(total.highest, part->highest);
        total.sum += part->sum;
        total.log_sum += part->log_sum;
        total.seen += part->seen;
        total.counted += part->counted;
        total.libraries += part->libraries;
        total.zeros += part->zeros;
        total.ample += part->ample;
    }
    return total;
}

/* The geometric mean of each gene that is never 0. Sparse data has too few of those, and takes
 * the plain mean of every gene. */
static bool make_references(survey *self, rn_arena *scratch)
{
    const rn_plan *plan = self->plan;
    double *geometric = RN_NEW(scratch, double, plan->gene_count);
    double *plain = RN_NEW(scratch, double, plan->gene_count);
    self->references = RN_NEW(scratch, double *, plan->list_count);
    size_t shared = 0, detected = 0;
    for (size_t g = 0; !scratch->failed && g < plan->gene_count; g++) {
        gene_tally gene = total_of(self, g);
        if (gene.libraries == gene.zeros)
            continue;
        plain[g] = gene.sum / gene.libraries;
        geometric[g] = gene.zeros == 0 ? exp2(gene.log_sum / gene.libraries) : 0;
        shared += gene.zeros == 0;
        detected++;
    }
    const double *means =
        shared >= rn_min(FEWEST_SHARED_GENES, detected / 2 + 1) ? geometric : plain;
    for (size_t l = 0; !scratch->failed && l < plan->list_count; l++) {
        size_t count = plan->lists[l] ? plan->lists[l]->gene_count : 0;
        self->references[l] = RN_NEW(scratch, double, count);
        for (size_t g = 0; self->references[l] && g < count; g++)
            self->references[l][g] = means[plan->places[l][g]];
    }
    return !scratch->failed;
}

static int find_depths(survey *self, rn_arena *scratch)
{
    const rn_plan *plan = self->plan;
    double *shares = RN_NEW(scratch, double, plan->sample_count);
    if (!shares)
        return RN_ERROR_MEMORY;
    size_t libraries = 0;
    for (size_t i = 0; i < plan->sample_count; i++)
        if (needs_depth(&plan->samples[i]))
            shares[libraries++] = positive_share(&plan->samples[i]);
    if (libraries == 0)
        return RN_OK;
    self->least_positive = rn_quantile(shares, libraries, 0.5) / 3;
    int status = visit_all(self, visit_reference);
    if (status == RN_OK && !make_references(self, scratch))
        status = RN_ERROR_MEMORY;
    return status == RN_OK ? visit_all(self, visit_depth) : status;
}

/* A gene that is on at one time only should stay, so no more samples are asked of it than the
 * smallest group of replicates has. */
static size_t smallest_group(const survey *self)
{
    const rn_plan *plan = self->plan;
    size_t smallest = MOST_NEEDED_SAMPLES, group = 0;
    for (size_t i = 0; i < plan->sample_count; i++) {
        const rn_planned_sample *sample = &plan->samples[i], *next = sample + 1;
        group += sample->scale == RN_SCALE_COUNTS && makes_reference(self, sample);
        if (i + 1 < plan->sample_count && !(next->time > sample->time) &&
            next->raw->series_number == sample->raw->series_number)
            continue;
        smallest = group > 0 ? rn_min(smallest, group) : smallest;
        group = 0;
    }
    return smallest;
}

static rn_gene_fate fate_of(gene_tally gene, size_t least_samples)
{
    if (gene.seen == 0)
        return RN_UNMEASURED;
    if (gene.seen > 1 && gene.lowest == gene.highest)
        return RN_CONSTANT;
    return gene.counted == gene.seen && gene.ample < least_samples ? RN_FAINT : RN_KEPT;
}

int rn_scaling_measure(rn_plan *plan, rn_error *error)
{
    survey self = {.plan = plan};
    rn_arena scratch = {0};
    for (size_t run = 0; run < RUNS; run++) {
        self.tallies[run] = RN_NEW(&scratch, gene_tally, plan->gene_count);
        self.rooms[run] = RN_NEW(&scratch, double, 2 * plan->room + 1);
    }
    plan->fates = RN_NEW(&plan->arena, unsigned char, plan->gene_count);
    int status = scratch.failed || !plan->fates ? RN_ERROR_MEMORY : visit_all(&self, visit_range);
    if (status == RN_OK)
        status = find_depths(&self, &scratch);
    plan->least_samples = smallest_group(&self);
    for (size_t g = 0; status == RN_OK && g < plan->gene_count; g++) {
        plan->fates[g] = (unsigned char)fate_of(total_of(&self, g), plan->least_samples);
        plan->fate_counts[plan->fates[g]]++;
    }
    rn_arena_free(&scratch);
    if (status != RN_OK || plan->fate_counts[RN_KEPT] > 0 || !rn_job_is_final(plan->job))
        return status;
    return rn_fail(error, RN_ERROR_INPUT,
                   "none of the %zu genes can be used: over the %zu samples, %zu are constant, %zu "
                   "have no value and %zu have too few counts",
                   plan->gene_count, plan->sample_count, plan->fate_counts[RN_CONSTANT],
                   plan->fate_counts[RN_UNMEASURED], plan->fate_counts[RN_FAINT]);
}
