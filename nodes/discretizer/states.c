#include "nodes/discretizer/states.h"

#include "base/names.h"
#include "numerics/bins.h"

#include <math.h>
#include <string.h>

enum { STATES = 3, BLOCK = 256 };

typedef struct task {
    const rn_study *study;
    rn_discretizer_rule rule;
    double threshold;
    double *const *states;
    size_t sample_count;
} task;

/* Log ratios keep their own zero. Levels are measured from the first time that has a value or, if
 * static, from their mean. */
static double zero_of(const rn_series *series, const double *values)
{
    double sum = 0, count = 0, time = 0;
    for (size_t i = 0; series->absolute && i < series->sample_count; i++) {
        if (series->times && count > 0 && series->times[i] != time)
            break;
        if (isnan(values[i * series->gene_count]))
            continue;
        time = series->times ? series->times[i] : 0;
        sum += values[i * series->gene_count];
        count++;
    }
    return count > 0 ? sum / count : 0;
}

static void mark_changes(double *changes, size_t count, double threshold)
{
    if (isnan(threshold)) {
        double squares = 0, known = 0;
        for (size_t i = 0; i < count; i++)
            if (!isnan(changes[i])) {
                squares += changes[i] * changes[i];
                known++;
            }
        threshold = sqrt(squares / fmax(known, 1)) / 2;
    }
    for (size_t i = 0; i < count; i++)
        if (!isnan(changes[i]))
            changes[i] = 1 + (changes[i] > threshold) - (changes[i] < -threshold);
}

/* `cells` and `values` have room for one and for two numbers for each sample. */
static void discretize_gene(const task *self, size_t gene, bool timed, double **cells,
                            double *values)
{
    const rn_study *study = self->study;
    size_t count = 0;
    for (size_t s = 0; s < study->series_count; s++) {
        const rn_series *series = &study->series[s];
        size_t place = rn_find_sorted(series->genes, series->gene_count, study->genes[gene]);
        if (place == RN_NONE || (series->times != NULL) != timed ||
            series->source == RN_SCALE_CATEGORIES)
            continue;
        double zero =
            self->rule == RN_DISCRETIZER_CHANGE ? zero_of(series, series->values + place) : 0;
        for (size_t i = 0; i < series->sample_count; i++) {
            cells[count] = self->states[s] + i * series->gene_count + place;
            values[count++] = series->values[i * series->gene_count + place] - zero;
        }
    }
    if (self->rule == RN_DISCRETIZER_CHANGE)
        mark_changes(values, count, self->threshold);
    else
        rn_bin_equally(values, count, STATES, values + self->sample_count);
    for (size_t i = 0; i < count; i++)
        *cells[i] = values[i];
}

static int discretize_block(void *context, size_t block)
{
    const task *self = context;
    rn_arena arena = {0};
    double **cells = RN_NEW(&arena, double *, self->sample_count);
    double *values = RN_NEW(&arena, double, 2 * self->sample_count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    size_t end = rn_min(self->study->gene_count, (block + 1) * BLOCK);
    for (size_t gene = block * BLOCK; !status && gene < end; gene++) {
        discretize_gene(self, gene, true, cells, values);
        discretize_gene(self, gene, false, cells, values);
    }
    rn_arena_free(&arena);
    return status;
}

int rn_discretizer_states(rn_job *job, const rn_study *study, rn_discretizer_rule rule,
                          double threshold, double *const *states)
{
    task self = {study, rule, threshold, states, 0};
    for (size_t s = 0; s < study->series_count; s++) {
        const rn_series *series = &study->series[s];
        self.sample_count += series->sample_count;
        if (series->source == RN_SCALE_CATEGORIES)
            memcpy(states[s], series->values,
                   series->gene_count * series->sample_count * sizeof(double));
    }
    return rn_job_parallel(job, rn_blocks(study->gene_count, BLOCK), discretize_block, &self);
}
