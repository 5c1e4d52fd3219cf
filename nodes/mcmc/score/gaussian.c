#include "nodes/mcmc/score/gaussian.h"

#include "nodes/mcmc/score/rows.h"
#include "nodes/mcmc/score/transform.h"
#include "numerics/order.h"

#include <math.h>

/* The BGe prior with alpha_mu = 1 and alpha_w = n + 2 (Kuipers, Moffa and Heckerman 2014). */
static const double BGE_SQUARES = 0.5, BGE_DEGREES = 3;
/* A few ranks often agree perfectly by chance, so their prior expects more to stay unexplained. */
static const double RANK_SQUARES = 2;
static const double KINETIC_SQUARES = 0.05, KINETIC_DEGREES = 1;
/* Prior variances of the kinetic model, against that of a regulator's effect. */
static const double INPUT_VARIANCE = 5, OWN_VARIANCE = 0.1;
/* What a usual step leaves of the memory of a gene's past. */
static const double FADING = 0.3;
static const double MEAN_OF_ABS_Z = 0.8;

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
    rn_mcmc_whiten(design, column);
    for (size_t r = 0; r < regression->row_count; r++)
        regression->features[r * regression->width + place] = column[r] * scale;
}

static void add_regulator(rn_mcmc_design *design, size_t place, double variance, double *scores,
                          double *column)
{
    const double *parts = design->form.parts;
    size_t rows = design->regression.row_count;
    double *bent = column + rows, *weights = bent + rows, saturation = parts[RN_MCMC_SATURATION];
    rn_mcmc_weigh_amplitudes(design, scores, weights);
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
            sds[j] =
                rn_mcmc_standardize(design, model->regulators[j], scores + j * samples, column);
            if (sds[j] > 0)
                sds[regulators + moving++] = sds[j];
        }
        double usual_sd = rn_quantile(sds + regulators, moving, 0.5);
        if (design->form.parts[RN_MCMC_NOISE] != RN_MCMC_ONE_NOISE)
            rn_mcmc_weigh_series(design, scores, regulators, column, sums);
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
    double sd = rn_mcmc_standardize(design, gene, z, z + samples), *columns = response->columns;
    double own_scale =
        sqrt(design->form.kinetic ? OWN_VARIANCE * parts[RN_MCMC_SPREAD] : 1 / BGE_SQUARES);
    double slopes = 1, *weights = z + 2 * samples;
    response->log_jacobian = -rn_mcmc_weigh_amplitudes(design, z, weights);
    for (size_t r = 0; r < rows; r++) {
        const rn_mcmc_row *row = &design->rows[r];

        columns[r] = row->reach;
        if (design->with_own_past)
            columns[rows + r] = z[row->from] * row->reach * own_scale;
        response->dropped[r] = sd == 0 || rn_mcmc_is_hidden(design, row) ||
                               !rn_mcmc_is_observed(design->data, gene, row->to);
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
        rn_mcmc_whiten(design, columns + c * rows);
    rn_mcmc_fill_outcome(design, z, columns + fixed * rows);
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
    if (form->parts[RN_MCMC_TRANSFORM] == RN_MCMC_NORMAL_SCORES)
        design->quantiles = rn_mcmc_half_rank_scores(rn_mcmc_static_count(data), arena);
    rn_mcmc_lay_out_rows(design, model->acyclic, column);
    rn_mcmc_regression_begin(&design->regression, arena);
    model->score = (rn_mcmc_score){design,       design->regression.candidate_count, 1, open_family,
                                   open_scratch, rn_mcmc_regression_evaluate};
    return arena->failed ? RN_ERROR_MEMORY : fill_features(job, design, model, column);
}
