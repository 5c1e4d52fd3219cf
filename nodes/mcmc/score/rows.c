#include "nodes/mcmc/score/rows.h"

#include "numerics/order.h"

#include <float.h>
#include <math.h>

/* The least variance of a series, against the mean of all. */
static const double LEAST_NOISE = 0.01;

static double gap_of(const rn_mcmc_data *data, const rn_mcmc_row *row)
{
    return (data->times[row->to] - data->times[row->from]) / data->tracks[row->track].slowness;
}

/* Measures the gaps of some transitions against their median. */
static void time_rows(rn_mcmc_design *design, rn_mcmc_row *rows, size_t count, double *scratch)
{
    double decay = design->form.parts[RN_MCMC_DECAY];
    for (size_t r = 0; r < count; r++)
        scratch[r] = gap_of(design->data, &rows[r]);
    double usual = rn_quantile(scratch, count, 0.5);
    for (size_t r = 0; r < count; r++) {
        rows[r].gap = fmax(gap_of(design->data, &rows[r]) / usual, 1e-3);
        rows[r].reach = (1 - pow(1 - decay, rows[r].gap)) / decay;
    }
}

/* A step's error is the process's own, which grows with the gap, plus the error of the new
 * measurement, less what is left of the last one's. Their covariance is tridiagonal, and its
 * Cholesky factor whitens them. */
static void whiten_track(rn_mcmc_row *rows, size_t count, double decay, double noise)
{
    double diagonal = 1;
    for (size_t r = 0; r < count; r++) {
        double left = 1 - decay * rows[r].reach;
        double variance = (1 - left * left) / (decay * (2 - decay)) + noise * (1 + left * left);
        double below = r ? -noise * left / diagonal : 0;
        diagonal = sqrt(variance - below * below);
        rows[r].weight = sqrt(1 + noise) / diagonal;
        rows[r].echo = -below / diagonal;
    }
}

void rn_mcmc_lay_out_rows(rn_mcmc_design *design, bool acyclic, double *scratch)
{
    const rn_mcmc_data *data = design->data;
    const double *parts = design->form.parts;
    rn_mcmc_row *rows = design->rows;
    size_t count = 0;
    for (size_t t = 0; !acyclic && t < data->track_count; t++) {
        size_t steps = data->tracks[t].count - 1;
        for (size_t i = data->tracks[t].first; i < data->tracks[t].first + steps; i++)
            rows[count++] = (rn_mcmc_row){i, i + 1, t, 1, 1, 1, 0};
        if (parts[RN_MCMC_CLOCK] == RN_MCMC_OWN_CLOCKS)
            time_rows(design, rows + count - steps, steps, scratch);
    }
    if (parts[RN_MCMC_CLOCK] == RN_MCMC_ONE_CLOCK)
        time_rows(design, rows, count, scratch);
    for (size_t r = 0; design->form.kinetic && r < count;
         r += data->tracks[rows[r].track].count - 1)
        whiten_track(rows + r, data->tracks[rows[r].track].count - 1, parts[RN_MCMC_DECAY],
                     parts[RN_MCMC_MEASUREMENT]);
    for (size_t i = data->timed_count; acyclic && i < data->sample_count; i++)
        rows[count++] = (rn_mcmc_row){i, i, RN_NONE, 1, 1, 1, 0};
    design->regression.row_count = count;
}

void rn_mcmc_whiten(const rn_mcmc_design *design, double *column)
{
    double last = 0;
    for (size_t r = 0; r < design->regression.row_count; r++)
        last = column[r] = design->rows[r].weight * column[r] + design->rows[r].echo * last;
}

void rn_mcmc_fill_outcome(const rn_mcmc_design *design, const double *scores, double *column)
{
    double decay = design->form.kinetic ? design->form.parts[RN_MCMC_DECAY] : 1;
    for (size_t r = 0; r < design->regression.row_count; r++) {
        const rn_mcmc_row *row = &design->rows[r];
        column[r] = scores[row->to] - scores[row->from] * (1 - decay * row->reach);
    }
    rn_mcmc_whiten(design, column);
}

bool rn_mcmc_is_hidden(const rn_mcmc_design *design, const rn_mcmc_row *row)
{
    const rn_mcmc_track *tracks = design->data->tracks;
    return design->form.hides_last_steps &&
           row->to + 1 == tracks[row->track].first + tracks[row->track].count;
}

/* How many rows, from this one on, are of its series. */
static size_t rows_of_series(const rn_mcmc_design *design, size_t first)
{
    const rn_mcmc_track *track = &design->data->tracks[design->rows[first].track];
    const rn_mcmc_track *end = design->data->tracks + design->data->track_count;
    size_t count = 0;
    for (size_t series = track->series; track < end && track->series == series; track++)
        count += track->count - 1;
    return count;
}

void rn_mcmc_weigh_series(rn_mcmc_design *design, const double *scores, size_t regulators,
                          double *column, double *sums)
{
    const rn_mcmc_data *data = design->data;
    size_t rows = design->regression.row_count;
    double *counts = sums + data->series_count, total = 0;
    for (size_t j = 0; j < regulators; j++) {
        rn_mcmc_fill_outcome(design, scores + j * data->sample_count, column);
        for (size_t r = 0; r < rows; r++) {
            size_t series = data->tracks[design->rows[r].track].series;
            sums[series] += column[r] * column[r];
            counts[series]++;
            total += column[r] * column[r];
        }
    }
    double mean = total / (double)(rows * regulators);
    for (size_t r = 0; mean > 0 && r < rows; r++) {
        size_t series = data->tracks[design->rows[r].track].series;
        design->rows[r].weight /= sqrt(LEAST_NOISE + sums[series] / counts[series] / mean);
    }
}

/* Of the outcomes in a series that are not hidden. */
typedef struct spread {
    double squares, count;
} spread;

static spread spread_of(const rn_mcmc_design *design, const double *outcomes, size_t first,
                        size_t count)
{
    spread result = {0};
    for (size_t r = first; r < first + count; r++)
        if (!rn_mcmc_is_hidden(design, &design->rows[r])) {
            result.squares += outcomes[r] * outcomes[r];
            result.count++;
        }
    return result;
}

double rn_mcmc_weigh_amplitudes(const rn_mcmc_design *design, const double *scores, double *weights)
{
    size_t rows = design->regression.row_count;
    if (design->form.parts[RN_MCMC_NOISE] != RN_MCMC_AMPLITUDES) {
        for (size_t r = 0; r < rows; r++)
            weights[r] = 1;
        return 0;
    }
    rn_mcmc_fill_outcome(design, scores, weights);
    spread all = spread_of(design, weights, 0, rows);
    double least = LEAST_NOISE * all.squares / fmax(all.count, 1) + DBL_MIN, logs = 0, cost = 0;
    for (size_t first = 0, count; first < rows; first += count) {
        count = rows_of_series(design, first);
        spread own = spread_of(design, weights, first, count);
        logs += log(least + own.squares / fmax(own.count, 1));
    }
    /* Against this, a squared amplitude is inverse gamma with 2 degrees of freedom. */
    double usual = exp(logs / (double)design->data->series_count);
    for (size_t first = 0, count; first < rows; first += count) {
        count = rows_of_series(design, first);
        spread own = spread_of(design, weights, first, count);
        double degrees = own.count + 2, variance = (own.squares / usual + 2) / degrees;
        cost += 1 / variance + log(variance * sqrt(degrees / (4 * M_PI)));
        for (size_t r = first; r < first + count; r++)
            weights[r] = 1 / sqrt(variance);
    }
    return cost;
}
