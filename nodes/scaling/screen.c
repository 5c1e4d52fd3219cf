#include "nodes/scaling/screen.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Nothing is measured as so much on any scale, and files use 1e20 and beyond as filling. */
#define LARGEST_VALUE 1e19
/* Rounded or capped fold changes and percentages repeat smaller values. */
#define LEAST_POSITIVE_CODE 999.0
/* A code among negative intensities is at least this many times the lowest of them. */
#define CODE_DISTANCE 8.0

enum { MOST_BLOCKS = 16, VALUES_A_BLOCK = 1 << 18 };

bool rn_scaling_add_evidence(rn_evidence *evidence, const rn_raw_sample *sample, rn_fences fences)
{
    size_t count = sample->list->row_count;
    double *copy = NULL;
    if (isfinite(fences.low) || isfinite(fences.high)) {
        if (!(copy = malloc((count + 1) * sizeof *copy)))
            return false;
        rn_scaling_fence(fences, memcpy(copy, sample->given.values, count * sizeof *copy), count);
    }
    rn_evidence_add(evidence, copy ? copy : sample->given.values, count);
    free(copy);
    return true;
}

/* The rows above 0 that follow another such row of their gene. */
static size_t count_positive_repeats(const rn_raw_sample *sample, rn_fences fences)
{
    const rn_gene_list *list = sample->list;
    size_t repeats = 0;
    for (size_t r = 0; r < list->repeat_count; r++) {
        size_t rows = 0;
        for (size_t i = list->repeat_starts[r]; i < list->repeat_starts[r + 1]; i++) {
            double value = sample->given.values[list->repeat_rows[i]];
            rows += value > 0 && value < fences.high;
        }
        repeats += rows - (rows > 0);
    }
    return repeats;
}

typedef struct gathering {
    rn_job *job;
    rn_raw_sample *const *samples;
    size_t count, blocks;
    rn_fences fences;
    rn_evidence (*parts)[2]; /* for each block: undeclared, declared */
} gathering;

static int gather_block(void *context, size_t block)
{
    const gathering *self = context;
    for (size_t i = block; i < self->count; i += self->blocks) {
        rn_raw_sample *sample = self->samples[i];
        rn_evidence *part = &self->parts[block][sample->given.declared];
        size_t before = part->positive;
        if (rn_job_cancelled(self->job))
            return RN_ERROR_CANCELLED;
        if (!rn_scaling_add_evidence(part, sample, self->fences))
            return RN_ERROR_MEMORY;
        sample->positive = part->positive - before - count_positive_repeats(sample, self->fences);
    }
    return RN_OK;
}

static int gather(gathering *self, rn_screening *screening)
{
    *screening = (rn_screening){.fences = self->fences};
    self->parts = calloc(self->blocks, sizeof *self->parts);
    if (!self->parts)
        return RN_ERROR_MEMORY;
    int status = rn_job_parallel(self->job, self->blocks, gather_block, self);
    for (size_t block = 0; block < self->blocks; block++) {
        rn_evidence_join(&screening->undeclared, &self->parts[block][false]);
        rn_evidence_join(&screening->evidence, &self->parts[block][true]);
    }
    rn_evidence_join(&screening->evidence, &screening->undeclared);
    free(self->parts);
    return status;
}

/* How often the extreme value occurs, or 0 if another of its sign lies beyond `nearest`. */
static size_t count_isolated(const gathering *self, double extreme, double nearest)
{
    size_t count = 0;
    double sign = copysign(1, extreme);
    for (size_t i = 0; i < self->count && !rn_job_cancelled(self->job); i++) {
        const double *values = self->samples[i]->given.values;
        for (size_t row = 0; row < self->samples[i]->list->row_count; row++) {
            if (sign * values[row] > nearest && sign * values[row] < sign * extreme)
                return 0;
            count += values[row] == extreme;
        }
    }
    return count;
}

/* One large value may be a real fold change, but not the same one twice among small fractions. */
static double high_fence(const gathering *self, const rn_evidence *seen)
{
    if (seen->highest >= LARGEST_VALUE)
        return LARGEST_VALUE;
    bool possible = seen->highest >= LEAST_POSITIVE_CODE && seen->whole < seen->positive;
    for (size_t i = 0; i < self->count; i++)
        possible &= self->samples[i]->given.scale == RN_SCALE_LOG;
    bool code = possible && count_isolated(self, seen->highest, RN_SCALING_LARGEST_LOG / 2) > 1;
    return code ? seen->highest : self->fences.high;
}

/* Each knockout explains one value that is as low as can be. */
static double low_fence(const gathering *self, const rn_evidence *seen)
{
    if (seen->lowest <= -LARGEST_VALUE)
        return -LARGEST_VALUE;
    if (seen->lowest >= -RN_SCALING_LARGEST_LOG)
        return self->fences.low;
    size_t knockouts = 0;
    for (size_t i = 0; i < self->count; i++)
        knockouts += self->samples[i]->given.knockout[0] != '\0';
    bool code = count_isolated(self, seen->lowest, RN_SCALING_LARGEST_LOG / 2) > knockouts ||
                count_isolated(self, seen->lowest, -seen->lowest / CODE_DISTANCE) > knockouts + 1;
    return code ? seen->lowest : self->fences.low;
}

int rn_scaling_screen(rn_job *job, rn_raw_sample *const *samples, size_t count,
                      rn_screening *screening)
{
    size_t blocks = count * samples[0]->list->row_count / VALUES_A_BLOCK + 1;
    gathering self = {.job = job,
                      .samples = samples,
                      .count = count,
                      .blocks = rn_min(rn_min(blocks, count), MOST_BLOCKS),
                      .fences = {-INFINITY, INFINITY}};
    int status = gather(&self, screening);
    const rn_evidence *seen = &screening->evidence;
    size_t observed = rn_evidence_observed(seen);
    /* Filling may hide a code. */
    for (int look = 0; status == RN_OK && look < 2; look++) {
        rn_fences fences = {low_fence(&self, seen), high_fence(&self, seen)};
        if (fences.low == self.fences.low && fences.high == self.fences.high)
            break;
        self.fences = fences;
        status = gather(&self, screening);
    }
    screening->fenced = observed - rn_evidence_observed(seen);
    return status == RN_OK && rn_job_cancelled(job) ? RN_ERROR_CANCELLED : status;
}

/* Data in larger units has values all the way up to its largest. So the limit doubles until those
 * beyond it are a minority, with no value in the octave below them. */
static double find_limit(const double *logs, size_t count)
{
    size_t octaves[DBL_MAX_EXP] = {0}, measured = 0, beyond = 0;
    const double start = RN_SCALING_LARGEST_LOG / 2;
    for (size_t i = 0; i < count; i++) {
        measured += isnan(logs[i]) == 0;
        if (fabs(logs[i]) > start) {
            octaves[ilogb(logs[i] / start)]++;
            beyond++;
        }
    }
    int octave = 0;
    while (beyond > 0 && (octaves[octave] > 0 || 2 * beyond >= measured))
        beyond -= octaves[octave++];
    return ldexp(start, octave);
}

/* A slip stands alone and a code repeats itself. Different large values are a gene's response, or
 * its own unit. */
static bool is_large_by_nature(const rn_series *series, const double *column, double limit)
{
    double first = 0;
    for (size_t i = 0; i < series->sample_count; i++) {
        double value = column[i * series->gene_count];
        if (fabs(value) > limit && first != 0 && value != first)
            return true;
        first = fabs(value) > limit ? value : first;
    }
    return false;
}

size_t rn_scaling_drop_absurd(const rn_series *series, double *logs)
{
    size_t width = series->gene_count, dropped = 0;
    double limit = find_limit(logs, series->sample_count * width);
    for (size_t g = 0; g < width; g++) {
        if (is_large_by_nature(series, logs + g, limit))
            continue;
        for (size_t i = 0; i < series->sample_count; i++) {
            double *value = &logs[i * width + g];
            if (fabs(*value) > limit &&
                !(*value < 0 && series->knockouts &&
                  strcasecmp(series->knockouts[i], series->genes[g]) == 0)) {
                *value = NAN;
                dropped++;
            }
        }
    }
    return dropped;
}
