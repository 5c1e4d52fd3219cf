#include "nodes/mcmc/data/matrix.h"

#include "base/names.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CATEGORIES = 32, SMALLEST_BATCH = 30 };

/* Series whose mean amounts differ by more than this were not measured on one scale. */
static const double COMPARABLE_RATIO = 4;
static const double LEAST_KNOWN_SHARE = 1.0 / 3;

typedef struct builder {
    rn_job *job;
    const rn_study *study;
    rn_mcmc_data *data;
    size_t **columns; /* columns[s][i] is the matrix's sample for sample i, or RN_NONE */
} builder;

static bool is_exponentiated(const rn_series *series)
{
    return series->source == RN_SCALE_LINEAR || series->source == RN_SCALE_COUNTS;
}

static double amount_of(const rn_series *series, double value)
{
    return is_exponentiated(series) ? fmax(exp2(value) - series->pseudocount, 0) : value;
}

/* Small linear values cannot be told from logs, so those count as amounts too. */
static bool holds_amounts(const rn_study *study)
{
    double least = INFINITY, most = 0;
    size_t exponentiated = 0;
    for (size_t s = 0; s < study->series_count; s++) {
        const rn_series *series = &study->series[s];
        double sum = 0, count = 0;
        for (size_t i = 0; i < series->gene_count * series->sample_count; i++) {
            if (isnan(series->values[i]))
                continue;
            double amount = amount_of(series, series->values[i]);
            if (amount < 0)
                return false;
            sum += amount;
            count++;
        }
        least = fmin(least, sum / count);
        most = fmax(most, sum / count);
        exponentiated += is_exponentiated(series);
    }
    return !exponentiated || most <= COMPARABLE_RATIO * least;
}

static bool shares_a_zero(const rn_study *study)
{
    for (size_t s = 1; s < study->series_count; s++)
        if (study->series[s].source != study->series[0].source ||
            study->series[s].absolute != study->series[0].absolute)
            return false;
    return true;
}

/* Adds the track of one subject, or of all samples if `subject` is NULL. Samples that share a
 * time share a column. */
static void add_track(builder *self, size_t s, const char *subject)
{
    const rn_series *series = &self->study->series[s];
    rn_mcmc_data *data = self->data;
    size_t first = data->sample_count, next = first;
    for (size_t i = 0; i < series->sample_count; i++) {
        if (subject && strcmp(series->replicates[i], subject) != 0)
            continue;
        if (next == first || series->times[i] != data->times[next - 1]) {
            data->times[next++] = series->times[i];
        }
        self->columns[s][i] = next - 1;
    }
    if (next - first < 2) {
        for (size_t i = 0; i < series->sample_count; i++)
            if (self->columns[s][i] == first)
                self->columns[s][i] = RN_NONE;
        return;
    }
    data->tracks[data->track_count++] = (rn_mcmc_track){first, next - first, data->series_count, 1};
    data->sample_count = next;
}

static bool is_first_of_subject(const rn_series *series, size_t sample)
{
    for (size_t i = 0; i < sample; i++)
        if (strcmp(series->replicates[i], series->replicates[sample]) == 0)
            return false;
    return true;
}

/* A large table is a batch of its own. Small ones are not, as most of their news lies between them.
 */
static void add_static(builder *self, size_t s)
{
    rn_mcmc_data *data = self->data;
    size_t count = self->study->series[s].sample_count;
    if (!data->batch_count ||
        rn_min(count, data->batch_sizes[data->batch_count - 1]) >= SMALLEST_BATCH)
        data->batch_count++;
    data->batch_sizes[data->batch_count - 1] += count;
    for (size_t i = 0; i < count; i++)
        self->columns[s][i] = data->sample_count++;
}

static void lay_out(builder *self)
{
    rn_mcmc_data *data = self->data;
    for (size_t s = 0; s < self->study->series_count; s++) {
        const rn_series *series = &self->study->series[s];
        if (!series->times)
            continue;
        size_t tracks = data->track_count;
        /* Categories cannot be averaged, so their replicates are followed one by one. */
        if (series->replicates && (series->paired || data->categories))
            for (size_t i = 0; i < series->sample_count; i++)
                if (is_first_of_subject(series, i))
                    add_track(self, s, series->replicates[i]);
        if (data->track_count == tracks)
            add_track(self, s, NULL);
        if (data->track_count > tracks)
            data->series_names[data->series_count++] = series->name;
        else
            rn_job_note(self->job, "the series %s has one time, so the network cannot use it",
                        series->name);
    }
    data->timed_count = data->sample_count;
    for (size_t s = 0; s < self->study->series_count; s++)
        if (!self->study->series[s].times)
            add_static(self, s);
}

/* Adds one gene of one series to its row, as a running mean in each column. */
static void gather(const builder *self, size_t s, size_t gene, bool centre, double *row,
                   double *counts)
{
    const rn_series *series = &self->study->series[s];
    const double *values = series->values + gene;
    double sum = 0, seen = 0;
    for (size_t i = 0; centre && i < series->sample_count; i++)
        if (!isnan(values[i * series->gene_count])) {
            sum += values[i * series->gene_count];
            seen++;
        }
    for (size_t i = 0; i < series->sample_count; i++) {
        size_t column = self->columns[s][i];
        double value = values[i * series->gene_count] - (seen > 0 ? sum / seen : 0);
        if (column == RN_NONE || isnan(value) || (self->data->categories && counts[column] > 0))
            continue;
        if (self->data->amounts)
            value = amount_of(series, value);
        counts[column]++;
        row[column] =
            counts[column] > 1 ? row[column] + (value - row[column]) / counts[column] : value;
    }
}

static bool varies(const double *row, size_t count)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, row[i]);
        most = fmax(most, row[i]);
    }
    return most - least > 1e-12 * fmax(fabs(least), fabs(most));
}

static int fill_matrix(builder *self, const bool *chosen, rn_arena *arena)
{
    const rn_study *study = self->study;
    rn_mcmc_data *data = self->data;
    size_t samples = data->sample_count;
    data->genes = RN_NEW(arena, const char *, study->gene_count);
    data->values = RN_NEW(arena, double, study->gene_count *samples);
    double *counts = RN_NEW(arena, double, samples);
    size_t *next = RN_NEW(arena, size_t, study->series_count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    bool centre = !data->categories && !data->amounts && !shares_a_zero(study);
    for (size_t g = 0; g < study->gene_count; g++) {
        double *row = data->values + data->gene_count * samples;
        for (size_t i = 0; i < samples; i++) {
            row[i] = NAN;
            counts[i] = 0;
        }
        for (size_t s = 0; s < study->series_count; s++)
            if (next[s] < study->series[s].gene_count && study->gene_numbers[s][next[s]] == g)
                gather(self, s, next[s]++, centre, row, counts);
        if (chosen && !chosen[g])
            continue;
        if (varies(row, samples))
            data->genes[data->gene_count++] = rn_arena_text(arena, study->genes[g]);
        else
            data->constant_count++;
    }
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}

static void find_knockouts(builder *self)
{
    rn_mcmc_data *data = self->data;
    for (size_t i = 0; i < data->sample_count; i++)
        data->knockouts[i] = RN_NONE;
    for (size_t s = 0; s < self->study->series_count; s++) {
        const rn_series *series = &self->study->series[s];
        for (size_t i = 0; series->knockouts && i < series->sample_count; i++)
            if (self->columns[s][i] != RN_NONE)
                data->knockouts[self->columns[s][i]] =
                    rn_find_sorted(data->genes, data->gene_count, series->knockouts[i]);
    }
}

/* Numbers each gene's categories without holes, and gives its gaps the next number. */
static int number_categories(rn_mcmc_data *data, rn_error *error)
{
    for (size_t g = 0; g < data->gene_count; g++) {
        double *row = data->values + g * data->sample_count;
        size_t codes[MOST_CATEGORIES] = {0}, count = 0;
        for (size_t i = 0; i < data->sample_count; i++) {
            if (isnan(row[i]))
                continue;
            if (row[i] < 0 || row[i] >= MOST_CATEGORIES || row[i] != floor(row[i]))
                return rn_remedy(error,
                                 rn_fail(error, RN_ERROR_INPUT,
                                         "%s is not one of %d categories numbered from 0",
                                         data->genes[g], MOST_CATEGORIES),
                                 "join its rare categories, or leave it out");
            codes[(size_t)row[i]] = 1;
        }
        for (size_t c = 0; c < MOST_CATEGORIES; c++)
            codes[c] = codes[c] ? count++ : 0;
        for (size_t i = 0; i < data->sample_count; i++)
            row[i] = (double)(isnan(row[i]) ? count : codes[(size_t)row[i]]);
    }
    return RN_OK;
}

/* A gene that is mostly imputed would only copy its neighbours, and take their edges. */
static void flatten_if_scarce(double *values, const bool *missing, size_t count)
{
    double sum = 0;
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!missing[i]) {
            sum += values[i];
            known++;
        }
    for (size_t i = 0; (double)known < LEAST_KNOWN_SHARE * (double)count && i < count; i++)
        if (missing[i])
            values[i] = known ? sum / (double)known : values[0];
}

static int fill_gaps(rn_job *job, rn_mcmc_imputation imputation, rn_mcmc_data *data,
                     rn_error *error)
{
    size_t cells = data->gene_count * data->sample_count;
    for (size_t i = 0; i < cells; i++) {
        data->missing[i] = isnan(data->values[i]);
        data->missing_count += data->missing[i];
    }
    if (data->categories)
        return number_categories(data, error);
    if (!data->missing_count)
        return RN_OK;
    int status =
        rn_mcmc_impute(job, imputation, data->values, data->gene_count, data->sample_count, error);
    for (size_t first = 0; !status && first < cells; first += data->sample_count) {
        size_t steady = first + data->timed_count;
        flatten_if_scarce(data->values + first, data->missing + first, data->timed_count);
        flatten_if_scarce(data->values + steady, data->missing + steady,
                          rn_mcmc_static_count(data));
    }
    return status;
}

int rn_mcmc_data_build(rn_job *job, const rn_study *study, const bool *chosen,
                       rn_mcmc_imputation imputation, rn_arena *arena, rn_mcmc_data *data,
                       rn_error *error)
{
    *data = (rn_mcmc_data){0};
    builder self = {job, study, data, RN_NEW(arena, size_t *, study->series_count)};
    size_t samples = 0, categorical = 0;
    for (size_t s = 0; self.columns && s < study->series_count; s++) {
        self.columns[s] = RN_NEW(arena, size_t, study->series[s].sample_count);
        for (size_t i = 0; self.columns[s] && i < study->series[s].sample_count; i++)
            self.columns[s][i] = RN_NONE;
        samples += study->series[s].sample_count;
        categorical += study->series[s].source == RN_SCALE_CATEGORIES;
    }
    data->tracks = RN_NEW(arena, rn_mcmc_track, samples);
    data->series_names = RN_NEW(arena, const char *, study->series_count);
    data->batch_sizes = RN_NEW(arena, size_t, study->series_count);
    data->times = RN_NEW(arena, double, samples);
    data->knockouts = RN_NEW(arena, size_t, samples);
    if (arena->failed || !self.columns)
        return RN_ERROR_MEMORY;
    if (categorical && categorical < study->series_count)
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_INPUT,
                                 "%zu of the %zu tables hold categories, and the others numbers",
                                 categorical, study->series_count),
                         "infer a network from each kind on its own");
    data->categories = categorical > 0;
    data->amounts = !data->categories && holds_amounts(study);
    lay_out(&self);
    int status = fill_matrix(&self, chosen, arena);
    data->missing = RN_NEW(arena, bool, data->gene_count * data->sample_count);
    if (status || arena->failed)
        return RN_ERROR_MEMORY;
    find_knockouts(&self);
    return fill_gaps(job, imputation, data, error);
}
