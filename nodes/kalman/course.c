#include "nodes/kalman/course.h"

#include <math.h>
#include <string.h>

#include "base/names.h"
#include "nodes/kalman/rows.h"
#include "numerics/linear.h"

enum { MOST_SWEEPS = 100 };
#define SETTLED 1e-4 /* in log units */

/* The samples of a series and of its control arm. A cell is one arm at one time. */
typedef struct design {
    size_t genes, sample_count, cell_count, donor_count;
    const double *values;  /* samples x genes */
    size_t *cell, *donor;  /* of each sample; RN_NONE without a donor */
    double *times, *sizes; /* of each cell */
    const double *means;   /* cells x genes */
    double *donors;        /* donors x genes */
} design;

/* Copies a series' samples onto all the study's genes. */
static void spread_out(const rn_study *study, size_t index, double *values)
{
    const rn_series *series = &study->series[index];
    for (size_t s = 0; s < series->sample_count; s++) {
        double *row = values + s * study->gene_count;
        for (size_t g = 0; g < study->gene_count; g++)
            row[g] = NAN;
        for (size_t g = 0; g < series->gene_count; g++) {
            double value = series->values[s * series->gene_count + g];
            row[study->gene_numbers[index][g]] = isfinite(value) ? value : NAN;
        }
    }
}

static const double *join_arms(const rn_study *study, size_t index, size_t control, size_t samples,
                               rn_arena *scratch)
{
    const rn_series *series = &study->series[index];
    if (control == RN_NONE && series->gene_count == study->gene_count &&
        isfinite(rn_kalman_spread_of(series->values, samples * study->gene_count).mean))
        return series->values;
    double *values = RN_NEW(scratch, double, samples * study->gene_count);
    if (values)
        spread_out(study, index, values);
    if (values && control != RN_NONE)
        spread_out(study, control, values + series->sample_count * study->gene_count);
    return values;
}

static void add_arm(design *d, const rn_series *series, rn_names *donors, bool *failed)
{
    for (size_t s = 0; s < series->sample_count; s++) {
        size_t at = d->sample_count++;
        if (s == 0 || series->times[s] != series->times[s - 1])
            d->times[d->cell_count++] = series->times[s];
        d->cell[at] = d->cell_count - 1;
        d->sizes[d->cell[at]]++;
        bool named = series->paired && series->replicates && series->replicates[s][0];
        d->donor[at] = named ? rn_names_add(donors, series->replicates[s]) : RN_NONE;
        *failed |= named && d->donor[at] == RN_NONE;
    }
}

/* The mean of each group's samples, less their effects in another grouping. */
static void average_groups(const design *d, const size_t *group, size_t group_count, double *means,
                           const size_t *other, const double *effects, double *counts)
{
    memset(means, 0, group_count * d->genes * sizeof *means);
    memset(counts, 0, group_count * d->genes * sizeof *counts);
    for (size_t s = 0; s < d->sample_count; s++) {
        if (group[s] == RN_NONE)
            continue;
        const double *row = d->values + s * d->genes;
        const double *effect = other[s] == RN_NONE ? NULL : effects + other[s] * d->genes;
        double *sum = means + group[s] * d->genes, *count = counts + group[s] * d->genes;
        for (size_t g = 0; g < d->genes; g++) {
            sum[g] += isnan(row[g]) ? 0 : row[g] - (effect ? effect[g] : 0);
            count[g] += isnan(row[g]) ? 0 : 1;
        }
    }
    /* 0 / 0 marks a group without a value, which no value of its own can then meet. */
    for (size_t i = 0; i < group_count * d->genes; i++)
        means[i] /= counts[i];
}

/* Least squares for cell + donor, gene by gene, by turns. A balanced design needs one sweep. */
static int fit_means(design *d, rn_arena *scratch)
{
    d->means = d->values;
    if (d->cell_count == d->sample_count && d->donor_count == 0)
        return scratch->failed ? RN_ERROR_MEMORY : RN_OK;
    size_t size = d->donor_count * d->genes;
    double *means = RN_NEW(scratch, double, d->cell_count * d->genes);
    d->means = means;
    d->donors = RN_NEW(scratch, double, size);
    double *before = RN_NEW(scratch, double, size);
    double *counts = RN_NEW(scratch, double, rn_max(d->cell_count, d->donor_count) * d->genes);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        average_groups(d, d->cell, d->cell_count, means, d->donor, d->donors, counts);
        memcpy(before, d->donors, size * sizeof *before);
        average_groups(d, d->donor, d->donor_count, d->donors, d->cell, d->means, counts);
        bool moved = false;
        for (size_t i = 0; i < size; i++)
            moved |= fabs(d->donors[i] - before[i]) > SETTLED;
        if (!moved)
            break;
    }
    return RN_OK;
}

/* Fills the NaN of one gene from row `first` up to row `end`, on the line between its values on
 * either side, or level with the only one. */
static void bridge_run(double *column, size_t genes, const double *times, size_t count,
                       size_t first, size_t end)
{
    size_t low = first > 0 ? first - 1 : end, high = end < count ? end : low;
    if (low == count)
        return;
    double from = column[low * genes], rise = column[high * genes] - from;
    for (size_t t = first; t < end; t++)
        column[t * genes] =
            from + (low < high ? (times[t] - times[low]) / (times[high] - times[low]) * rise : 0);
}

/* Only genes without any value stay NaN. */
static void bridge_gaps(double *values, size_t genes, const double *times, size_t count)
{
    for (size_t t = 0; t < count; t++) {
        for (size_t g = 0; g < genes; g++) {
            double *column = values + g;
            if (!isnan(column[t * genes]) || (t + 1 < count && isnan(column[(t + 1) * genes])))
                continue;
            size_t first = t;
            while (first > 0 && isnan(column[(first - 1) * genes]))
                first--;
            bridge_run(column, genes, times, count, first, t + 1);
        }
    }
}

/* The variance of a random walk of unit rate at a time, given its values at the others. Beyond them
 * it may also keep a trend. */
static double distance(const double *times, size_t count, size_t after, double time)
{
    if (after > 0 && after < count)
        return (time - times[after - 1]) * (times[after] - time) /
               (times[after] - times[after - 1]);
    double beyond = fabs(time - times[after == 0 ? 0 : count - 1]);
    return count < 2 ? beyond
                     : beyond * (1 + beyond * (double)(count - 1) / (times[count - 1] - times[0]));
}

/* A control with one time shows no steps, so the series' own stand in. */
static void keep_control_steps(const design *d, rn_kalman_course *course, rn_arena *arena)
{
    rn_kalman_doubt *drift = &course->control_drift;
    if (rn_sum(drift->multiples, course->time_count) == 0)
        return;
    size_t first = d->cell_count - course->time_count > 1 ? course->time_count : 0;
    size_t count = (first > 0 ? d->cell_count - first : course->time_count) - 1;
    drift->rows = RN_NEW(arena, double, count * d->genes);
    drift->freedom = (double)count;
    for (; drift->rows && drift->count < count; drift->count++) {
        size_t cell = first + drift->count;
        double scale = 1 / sqrt(d->times[cell + 1] - d->times[cell]);
        double *row = drift->rows + drift->count * d->genes;
        rn_add_scaled(row, scale, d->means + (cell + 1) * d->genes, d->genes);
        rn_add_scaled(row, -scale, d->means + cell * d->genes, d->genes);
    }
}

static int subtract_control(const design *d, rn_kalman_course *course, double *values)
{
    size_t genes = d->genes, count = d->cell_count - course->time_count, after = 0;
    const double *times = d->times + course->time_count;
    rn_arena scratch = {0};
    double *means = RN_COPY(&scratch, double, d->means + course->time_count * genes, count * genes);
    if (!means)
        return RN_ERROR_MEMORY;
    bridge_gaps(means, genes, times, count);
    for (size_t t = 0; t < course->time_count; t++) {
        double time = course->times[t];
        while (after < count && times[after] < time)
            after++;
        size_t high = rn_min(after, count - 1),
               low = after > 0 && time < times[high] ? after - 1 : high;
        double earlier = low < high ? (times[high] - time) / (times[high] - times[low]) : 0;
        course->control_drift.multiples[t] = distance(times, count, after, time);
        course->replicates.multiples[t] += 1 / d->sizes[course->time_count + high];
        rn_add_scaled(values + t * genes, earlier - 1, means + high * genes, genes);
        rn_add_scaled(values + t * genes, -earlier, means + low * genes, genes);
    }
    rn_arena_free(&scratch);
    return RN_OK;
}

static void subtract_first(const design *d, rn_kalman_course *course, double *values)
{
    size_t first = 0;
    while (first + 1 < course->time_count &&
           rn_kalman_spread_of(d->means + first * d->genes, d->genes).count == 0)
        first++;
    for (size_t t = 0; t < course->time_count; t++) {
        course->replicates.multiples[t] += 1 / d->sizes[first];
        rn_add_scaled(values + t * d->genes, -1, d->means + first * d->genes, d->genes);
    }
}

static void mark_measured(rn_kalman_course *course)
{
    for (size_t t = 0; t < course->time_count; t++) {
        const double *row = course->values + t * course->gene_count;
        rn_kalman_spread spread = rn_kalman_spread_of(row, course->gene_count);
        course->reference[t] = spread.count > 0 && rn_kalman_energy(spread) < RN_KALMAN_NO_ENERGY;
        course->measured[t] = spread.count > 0 && !course->reference[t];
        for (size_t g = 0; course->measured[t] && g < course->gene_count; g++)
            course->present[g] |= !isnan(row[g]);
    }
}

static void keep_scatter(const design *d, rn_kalman_course *course, rn_arena *arena)
{
    /* A donor's own level cancels only in a difference. */
    bool cancels = course->zero != RN_KALMAN_OWN_ZERO && d->donor_count > 0;
    course->replicates.freedom =
        (double)(d->sample_count - d->cell_count) - (cancels ? (double)d->donor_count - 1 : 0);
    if (course->replicates.freedom < 1)
        return;
    course->replicates.rows = RN_COPY(arena, double, d->values, d->sample_count * d->genes);
    course->replicates.count = course->replicates.rows ? d->sample_count : 0;
    for (size_t s = 0; s < course->replicates.count; s++) {
        double *row = course->replicates.rows + s * d->genes;
        rn_add_scaled(row, -1, d->means + d->cell[s] * d->genes, d->genes);
        if (cancels && d->donor[s] != RN_NONE)
            rn_add_scaled(row, -1, d->donors + d->donor[s] * d->genes, d->genes);
    }
}

/* Values that need no change stay in the series' frame, where `given` points. */
static int compare_with_zero(const design *d, const double *given, rn_kalman_course *course,
                             rn_arena *arena)
{
    size_t count = course->time_count;
    course->times = RN_COPY(arena, double, d->times, count);
    bool as_given = d->means == given && course->zero == RN_KALMAN_OWN_ZERO;
    double *values = as_given ? NULL : RN_COPY(arena, double, d->means, count * d->genes);
    course->values = as_given ? given : values;
    course->present = RN_NEW(arena, bool, d->genes);
    course->measured = RN_NEW(arena, bool, count);
    course->reference = RN_NEW(arena, bool, count);
    course->replicates.multiples = RN_NEW(arena, double, count);
    course->control_drift.multiples = RN_NEW(arena, double, count);
    keep_scatter(d, course, arena);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t t = 0; t < count; t++)
        course->replicates.multiples[t] = 1 / d->sizes[t];
    if (course->zero == RN_KALMAN_CONTROL && subtract_control(d, course, values) != RN_OK)
        return RN_ERROR_MEMORY;
    if (course->zero == RN_KALMAN_FIRST_TIME)
        subtract_first(d, course, values);
    mark_measured(course);
    keep_control_steps(d, course, arena);
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}

int rn_kalman_course_new(const rn_study *study, size_t index, size_t control, rn_arena *arena,
                         rn_kalman_course *course)
{
    const rn_series *series = &study->series[index];
    *course = (rn_kalman_course){.name = series->name, .gene_count = study->gene_count};
    size_t samples = series->sample_count;
    if (control != RN_NONE) {
        course->zero = RN_KALMAN_CONTROL;
        samples += study->series[control].sample_count;
    } else if (series->absolute) {
        course->zero = RN_KALMAN_FIRST_TIME;
    }
    rn_arena scratch = {0};
    rn_names donors = {0};
    design d = {.genes = study->gene_count,
                .values = join_arms(study, index, control, samples, &scratch),
                .cell = RN_NEW(&scratch, size_t, samples),
                .donor = RN_NEW(&scratch, size_t, samples),
                .times = RN_NEW(&scratch, double, samples),
                .sizes = RN_NEW(&scratch, double, samples)};
    if (d.values && !scratch.failed) {
        add_arm(&d, series, &donors, &scratch.failed);
        course->time_count = d.cell_count;
        if (control != RN_NONE)
            add_arm(&d, &study->series[control], &donors, &scratch.failed);
        d.donor_count = donors.count;
    }
    int status = fit_means(&d, &scratch);
    if (status == RN_OK)
        status = compare_with_zero(&d, series->values, course, arena);
    rn_names_free(&donors);
    rn_arena_free(&scratch);
    return status;
}

double *rn_kalman_course_filled(const rn_kalman_course *course, rn_arena *arena)
{
    size_t genes = course->gene_count, count = course->time_count;
    double *filled = RN_COPY(arena, double, course->values, count *genes);
    if (!filled)
        return NULL;
    for (size_t t = 0; t < count; t++)
        for (size_t g = 0; !course->measured[t] && g < genes; g++)
            filled[t * genes + g] = NAN;
    bridge_gaps(filled, genes, course->times, count);
    for (size_t t = 0; t < count; t++) {
        double *row = filled + t * genes;
        if (course->measured[t])
            rn_kalman_zero_missing(row, genes, row);
        else
            memset(row, 0, genes * sizeof *row);
    }
    return filled;
}
