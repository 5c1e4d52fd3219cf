#include "nodes/mcmc/score/gaussian.h"

#include "numerics/bins.h"
#include "numerics/statistics.h"
#include "numerics/vectorize.h"

#include <float.h>
#include <string.h>

/* The BGe prior with alpha_mu = 1 and alpha_w = n + 2 (Kuipers, Moffa and Heckerman 2014). */
static const double BGE_SQUARES = 0.5, BGE_DEGREES = 3;
/* A few ranks often agree perfectly by chance, so their prior expects more to stay unexplained. */
static const double RANK_SQUARES = 2;
static const double KINETIC_SQUARES = 0.05, KINETIC_DEGREES = 1;
/* Prior variances of the kinetic model, against that of a regulator's effect. */
static const double INPUT_VARIANCE = 5, OWN_VARIANCE = 0.1;
/* The least variance of a series, against the mean of all. */
static const double LEAST_NOISE = 0.01;
/* What a usual step leaves of the memory of a gene's past. */
static const double FADING = 0.3;
static const double MEAN_OF_ABS_Z = 0.8;

RN_VECTORIZED static void log_all(double *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = log(values[i]);
}

void rn_mcmc_transform_gene(const rn_mcmc_data *data, size_t gene, rn_mcmc_transform transform,
                            double *values, double *log_slopes)
{
    /* Added before the transform, as shares of the gene's mean. */
    static const double offsets[] = {0, 0.01, 0.5, 0.02};
    size_t count = data->sample_count;
    const double *given = data->values + gene * count;
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += given[i];
    mean /= (double)count;
    for (size_t i = 0; i < count; i++)
        values[i] = given[i] + offsets[transform] * mean;
    if (transform == RN_MCMC_ROOT)
        for (size_t i = 0; i < count; i++)
            values[i] = sqrt(values[i]);
    else if (transform != RN_MCMC_AS_GIVEN)
        log_all(values, count);

    for (size_t i = 0; i < count; i++)
        log_slopes[i] = transform == RN_MCMC_AS_GIVEN ? 0
                        : transform == RN_MCMC_ROOT   ? 0.5 / values[i]
                                                      : -values[i];
    if (transform == RN_MCMC_ROOT)
        log_all(log_slopes, count);
}

/* The quantile of the standard normal, by Newton's method on the log of its tail. */
static double normal_quantile(double share)
{
    double tail = fmin(share, 1 - share), z = sqrt(-2 * log(2 * tail));
    for (int step = 0; step < 6; step++) {
        double above = rn_normal_tail(z);
        z += log(above / tail) * above * sqrt(2 * M_PI) * exp(z * z / 2);
    }
    return share < 0.5 ? -z : z;
}

/* Equal values share their middle rank. Batches are ranked apart: a shift between two is one
 * observation, and would link all genes that have it as surely as if every sample showed it. */
static void score_ranks(const rn_mcmc_design *design, size_t gene, double *scores, double *scratch)
{
    const rn_mcmc_data *data = design->data;
    double *ranks = scores + data->timed_count;
    size_t count = rn_mcmc_static_count(data);
    memcpy(scores, data->values + gene * data->sample_count, data->sample_count * sizeof(double));
    for (size_t b = 0, first = 0; b < data->batch_count; first += data->batch_sizes[b++])
        rn_bin_equally(ranks + first, data->batch_sizes[b], 2 * count, scratch);
    for (size_t i = 0; i < count; i++)
        ranks[i] = design->quantiles[(size_t)ranks[i]];
    memset(scratch, 0, data->sample_count * sizeof(double));
}

/* Returns the standard deviation, or 0, with all scores 0, for a gene that does not vary here. */
static double standardize(const rn_mcmc_design *design, size_t gene, double *scores,
                          double *log_slopes)
{
    const rn_mcmc_data *data = design->data;
    rn_mcmc_transform transform = (rn_mcmc_transform)design->form.parts[RN_MCMC_TRANSFORM];
    if (transform == RN_MCMC_NORMAL_SCORES)
        score_ranks(design, gene, scores, log_slopes);
    else
        rn_mcmc_transform_gene(data, gene, transform, scores, log_slopes);
    /* Where the gene was deleted, its value is no draw from its distribution. */
    size_t first = design->first_scaled, end = first + design->scaled_count;
    double count = 0, mean = 0, squares = 0;
    for (size_t i = first; i < end; i++) {
        count += data->knockouts[i] != gene;
        mean += data->knockouts[i] != gene ? scores[i] : 0;
    }
    mean /= fmax(count, 1);
    for (size_t i = first; i < end; i++)
        squares += data->knockouts[i] != gene ? (scores[i] - mean) * (scores[i] - mean) : 0;
    double sd = sqrt(squares / fmax(count - 1, 1));
    double inverse = sd > 1e-12 * fabs(mean) ? 1 / sd : 0;
    for (size_t i = 0; i < data->sample_count; i++)
        scores[i] = (scores[i] - mean) * inverse;
    return inverse > 0 ? sd : 0;
}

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

static void lay_out_rows(rn_mcmc_design *design, bool acyclic, double *scratch)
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

static void whiten(const rn_mcmc_design *design, double *column)
{
    double last = 0;
    for (size_t r = 0; r < design->regression.row_count; r++)
        last = column[r] = design->rows[r].weight * column[r] + design->rows[r].echo * last;
}

/* What a gene made in a step, if it decays as expected.  */
static void fill_outcome(const rn_mcmc_design *design, const double *scores, double *column)
{
    double decay = design->form.kinetic ? design->form.parts[RN_MCMC_DECAY] : 1;
    for (size_t r = 0; r < design->regression.row_count; r++) {
        const rn_mcmc_row *row = &design->rows[r];
        column[r] = scores[row->to] - scores[row->from] * (1 - decay * row->reach);
    }
    whiten(design, column);
}

static bool is_hidden(const rn_mcmc_design *design, const rn_mcmc_row *row)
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

/* Weights each series by the regulators' pooled noise in it. */
static void weigh_series(rn_mcmc_design *design, const double *scores, size_t regulators,
                         double *column, double *sums)
{
    const rn_mcmc_data *data = design->data;
    size_t rows = design->regression.row_count;
    double *counts = sums + data->series_count, total = 0;
    for (size_t j = 0; j < regulators; j++) {
        fill_outcome(design, scores + j * data->sample_count, column);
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
        if (!is_hidden(design, &design->rows[r])) {
            result.squares += outcomes[r] * outcomes[r];
            result.count++;
        }
    return result;
}

/* Fills in each row's weight for one gene: 1 over its amplitude in the row's series. Without that,
 * two unrelated genes that move far in the same series would outweigh all other series. Returns the
 * log evidence that fitting the amplitudes costs, by Laplace's method. */
static double weigh_amplitudes(const rn_mcmc_design *design, const double *scores, double *weights)
{
    size_t rows = design->regression.row_count;
    if (design->form.parts[RN_MCMC_NOISE] != RN_MCMC_AMPLITUDES) {
        for (size_t r = 0; r < rows; r++)
            weights[r] = 1;
        return 0;
    }
    fill_outcome(design, scores, weights);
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

/* Minimizes |x - scores|^2 + penalty * sum of (difference^2 / gap) along each track. */
static void smooth(const rn_mcmc_design *design, double *scores, double *ratios)
{
    const rn_mcmc_data *data = design->data;
    double penalty = design->form.parts[RN_MCMC_SMOOTHING];
    for (size_t t = 0; t < data->track_count; t++) {
        size_t count = data->tracks[t].count;
        const rn_mcmc_row *steps = design->rows + data->tracks[t].first - t;
        double *x = scores + data->tracks[t].first, before = 0;
        for (size_t i = 0; i < count; i++) {
            double after = i + 1 < count ? penalty / steps[i].gap : 0;
            double pivot = 1 + before + after - (i ? before * ratios[i - 1] : 0);
            ratios[i] = after / pivot;
            x[i] = (x[i] + (i ? before * x[i - 1] : 0)) / pivot;
            before = after;
        }
        for (size_t i = count - 1; i--;)
            x[i] += ratios[i] * x[i + 1];
    }
}

/* Whitens the column and stores it, scaled to the prior variance of its coefficient. */
static void store(rn_mcmc_design *design, size_t place, double variance, double *column)
{
    rn_mcmc_regression *regression = &design->regression;
    double scale = sqrt(variance);
    whiten(design, column);
    for (size_t r = 0; r < regression->row_count; r++)
        regression->features[r * regression->width + place] = column[r] * scale;
}

static void add_regulator(rn_mcmc_design *design, size_t place, double variance, double *scores,
                          double *column)
{
    const double *parts = design->form.parts;
    size_t rows = design->regression.row_count;
    double *bent = column + rows, *weights = bent + rows, saturation = parts[RN_MCMC_SATURATION];
    weigh_amplitudes(design, scores, weights);
    if (parts[RN_MCMC_SMOOTHING] > 0)
        smooth(design, scores, column);
    for (size_t r = 0; r < rows; r++) {
        const rn_mcmc_row *row = &design->rows[r];
        double x = scores[row->from];
        if (r && row->track != RN_NONE && row->track == row[-1].track)
            x += parts[RN_MCMC_DELAY] * (scores[row[-1].from] - x);
        if (saturation > 0)
            x *= (1 + saturation / 2) / sqrt(1 + saturation * x * x);
        column[r] = x * row->reach * weights[r];
        bent[r] = (fabs(x) - MEAN_OF_ABS_Z) * row->reach * weights[r];
    }
    store(design, place, variance, column);
    if (design->regression.terms == 2)
        store(design, design->regression.stride + place, variance * parts[RN_MCMC_BEND], bent);
}

static void add_input(rn_mcmc_design *design, size_t place, size_t series, double *column)
{
    const rn_mcmc_data *data = design->data;
    for (size_t r = 0; r < design->regression.row_count; r++) {
        const rn_mcmc_row *row = &design->rows[r];
        column[r] = 0;
        if (data->tracks[row->track].series != series)
            continue;
        const double *times = data->times + data->tracks[row->track].first;
        double duration = times[data->tracks[row->track].count - 1] - times[0];
        double end = times[0] + design->form.parts[RN_MCMC_INPUT_END] * duration;
        double share =
            (end - data->times[row->from]) / (data->times[row->to] - data->times[row->from]);
        column[r] = row->reach * fmin(fmax(share, 0), 1);
    }
    store(design, place, INPUT_VARIANCE * design->form.parts[RN_MCMC_SPREAD], column);
}

/* A regulator that hardly moves is mostly noise, so less is expected of its z-score. */
static double prior_variance(const rn_mcmc_design *design, double sd, double usual_sd)
{
    if (sd == 0)
        return 0;
    if (!design->form.kinetic)
        return 1 / design->regression.prior_squares;
    double ratio = fmin(fmax(sd / usual_sd, 1.0 / 3), 3);
    return design->form.parts[RN_MCMC_SPREAD] * ratio * ratio;
}

static int fill_features(rn_job *job, rn_mcmc_design *design, const rn_mcmc_model *model,
                         double *column)
{
    size_t samples = design->data->sample_count, regulators = model->regulator_count;
    rn_arena arena = {0};
    double *scores = RN_NEW(&arena, double, regulators *samples);
    double *sds = RN_NEW(&arena, double, 2 * regulators);
    double *sums = RN_NEW(&arena, double, 2 * design->data->series_count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (!status) {
        size_t moving = 0;
        for (size_t j = 0; j < regulators && !rn_job_cancelled(job); j++) {
            sds[j] = standardize(design, model->regulators[j], scores + j * samples, column);
            if (sds[j] > 0)
                sds[regulators + moving++] = sds[j];
        }
        double usual_sd = rn_quantile(sds + regulators, moving, 0.5);
        if (design->form.parts[RN_MCMC_NOISE] != RN_MCMC_ONE_NOISE)
            weigh_series(design, scores, regulators, column, sums);
        for (size_t j = 0; j < regulators && !rn_job_cancelled(job); j++)
            add_regulator(design, j, prior_variance(design, sds[j], usual_sd), scores + j * samples,
                          column);
        for (size_t j = regulators; j < design->regression.candidate_count; j++)
            add_input(design, j, j - regulators, column);
        status = rn_mcmc_regression_end(job, &design->regression);
    }
    rn_arena_free(&arena);
    return status;
}

/* How far a gene is from a fading mean of its past. A smooth curve goes on as it went, and without
 * this term any gene in step with it would seem to be the cause. The distance is scaled to the age
 * that the mean would have after usual steps, so that a long gap is not taken for speed. */
static void fill_momentum(const rn_mcmc_design *design, const double *scores, double *column)
{
    const double *parts = design->form.parts;
    double scale = sqrt(parts[RN_MCMC_MOMENTUM] * parts[RN_MCMC_SPREAD]);
    double past = 0, age = 0, usual_age = 0;
    for (size_t r = 0; r < design->regression.row_count; r++) {
        const rn_mcmc_row *row = &design->rows[r];
        if (!r || row->track != row[-1].track) {
            past = scores[row->from];
            age = usual_age = 0;
        }
        double distance = scores[row->from] - past,
               left = row->gap == 1 ? FADING : pow(FADING, row->gap);
        column[r] = age > 0 ? distance * usual_age / age * row->reach * scale : 0;
        past += distance * (1 - left);
        age = age * left + row->gap;
        usual_age = usual_age * FADING + 1;
    }
}

int rn_mcmc_design_response(const rn_mcmc_design *design, size_t gene, rn_arena *arena,
                            rn_mcmc_response *response, double **scores)
{
    size_t rows = design->regression.row_count, samples = design->data->sample_count;
    const double *parts = design->form.parts;
    size_t fixed = parts[RN_MCMC_MOMENTUM] > 0 ? 3 : 1U + design->with_own_past;
    double *z = *scores = RN_NEW(arena, double, 3 * samples);
    *response = (rn_mcmc_response){RN_NEW(arena, double, (fixed + 1) * rows), fixed,
                                   RN_NEW(arena, bool, rows), 0, NULL};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    double sd = standardize(design, gene, z, z + samples), *columns = response->columns;
    double own_scale =
        sqrt(design->form.kinetic ? OWN_VARIANCE * parts[RN_MCMC_SPREAD] : 1 / BGE_SQUARES);
    double slopes = 1, *weights = z + 2 * samples;
    response->log_jacobian = -weigh_amplitudes(design, z, weights);
    for (size_t r = 0; r < rows; r++) {
        const rn_mcmc_row *row = &design->rows[r];

        columns[r] = row->reach;
        if (design->with_own_past)
            columns[rows + r] = z[row->from] * row->reach * own_scale;
        response->dropped[r] =
            sd == 0 || is_hidden(design, row) || !rn_mcmc_is_observed(design->data, gene, row->to);
        if (response->dropped[r])
            continue;
        response->log_jacobian += z[samples + row->to];
        slopes *= weights[r] * row->weight / sd;
        if (slopes < 1e-100 || slopes > 1e100) {
            response->log_jacobian += log(slopes);
            slopes = 1;
        }
    }
    response->log_jacobian += log(slopes);
    if (parts[RN_MCMC_MOMENTUM] > 0)
        fill_momentum(design, z, columns + 2 * rows);
    for (size_t c = 0; c < fixed; c++)
        whiten(design, columns + c * rows);
    fill_outcome(design, z, columns + fixed * rows);
    for (size_t c = 0; c <= fixed; c++)
        for (size_t r = 0; r < rows; r++)
            columns[c * rows + r] *= weights[r];
    response->weights = weights;
    return RN_OK;
}

static const void *open_family(const void *shared, size_t target, rn_arena *arena)
{
    const rn_mcmc_design *design = shared;
    rn_arena brief = {0};
    rn_mcmc_response response;
    double *scores;
    const void *family = NULL;
    if (rn_mcmc_design_response(design, target, &brief, &response, &scores) == RN_OK)
        family = rn_mcmc_regression_family(&design->regression, &response, arena);
    arena->failed |= !family;
    rn_arena_free(&brief);
    return family;
}

static void *open_scratch(const void *shared, rn_arena *arena)
{
    return rn_mcmc_regression_scratch(&((const rn_mcmc_design *)shared)->regression, arena);
}

static double prior_squares_of(const rn_mcmc_form *form)
{
    if (form->kinetic)
        return KINETIC_SQUARES;
    return form->parts[RN_MCMC_TRANSFORM] == RN_MCMC_NORMAL_SCORES ? RANK_SQUARES : BGE_SQUARES;
}

int rn_mcmc_use_gaussian_score(rn_job *job, rn_mcmc_model *model, const rn_mcmc_data *data,
                               const rn_mcmc_form *form, rn_arena *arena)
{
    rn_mcmc_design *design = RN_NEW(arena, rn_mcmc_design, 1);
    rn_mcmc_row *rows = RN_NEW(arena, rn_mcmc_row, data->sample_count);
    double *column = RN_NEW(arena, double, 3 * data->sample_count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    bool with_own_past = !model->acyclic && !model->self_is_candidate;
    size_t inputs = form->parts[RN_MCMC_INPUT_END] > 0 ? data->series_count : 0;
    *design = (rn_mcmc_design){
        .data = data,
        .form = *form,
        .rows = rows,
        .first_scaled = model->acyclic ? data->timed_count : 0,
        .scaled_count = model->acyclic ? rn_mcmc_static_count(data) : data->timed_count,
        .with_own_past = with_own_past,
        .regression = {.candidate_count = model->regulator_count + inputs,
                       .regulator_count = model->regulator_count,
                       .terms = form->parts[RN_MCMC_BEND] > 0 ? 2 : 1,
                       .prior_squares = prior_squares_of(form),
                       .prior_degrees =
                           form->kinetic ? KINETIC_DEGREES : BGE_DEGREES + with_own_past,
                       .degrees_per_parent = !form->kinetic,
                       .misfit = form->misfit,
                       .discounts_rows = form->discounts_rows}};
    if (form->parts[RN_MCMC_TRANSFORM] == RN_MCMC_NORMAL_SCORES) {
        size_t halves = 2 * rn_mcmc_static_count(data);
        design->quantiles = RN_NEW(arena, double, halves);
        for (size_t i = 1; design->quantiles && i < halves; i++)
            design->quantiles[i] = normal_quantile((double)i / (double)halves);
    }
    lay_out_rows(design, model->acyclic, column);
    rn_mcmc_regression_begin(&design->regression, arena);
    model->score = (rn_mcmc_score){design,       design->regression.candidate_count, 1, open_family,
                                   open_scratch, rn_mcmc_regression_evaluate};
    return arena->failed ? RN_ERROR_MEMORY : fill_features(job, design, model, column);
}
