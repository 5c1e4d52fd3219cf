#include "nodes/mcmc/results/forecast.h"

#include "nodes/mcmc/parents/walker.h"
#include "numerics/linear.h"

enum { MOST_GENES = 32, BURN_IN = 32, DRAWS = 6, SPACING = 8 };
enum { MOST_COLUMNS = 2 * RN_MCMC_SET_SIZE + RN_MCMC_MOST_FIXED };

typedef struct forecaster {
    rn_mcmc_model model;
    const rn_mcmc_design *design;
    const rn_mcmc_plan *plan;
    rn_mcmc_forecast *forecast;
    size_t gene_count;
} forecaster;

/* The row's covariates and its parents' features. Returns their number. */
static size_t read_row(const rn_mcmc_regression *regression, const rn_mcmc_response *response,
                       const rn_mcmc_set *parents, size_t row, double *values)
{
    size_t count = 0;
    for (size_t c = 0; c < response->fixed_count; c++)
        values[count++] = response->columns[c * regression->row_count + row];
    for (size_t i = 0; i < parents->count; i++)
        for (size_t c = parents->items[i]; c < regression->width; c += regression->stride)
            values[count++] = regression->features[row * regression->width + c];
    return count;
}

/* Adds to each track's error in its last step, under the posterior mean coefficients. */
static void add_errors(const rn_mcmc_design *design, const rn_mcmc_response *response,
                       const rn_mcmc_set *parents, double *errors)
{
    const rn_mcmc_regression *regression = &design->regression;
    const double *outcomes = response->columns + response->fixed_count * regression->row_count;
    double gram[MOST_COLUMNS * MOST_COLUMNS] = {0}, slopes[MOST_COLUMNS] = {0}, row[MOST_COLUMNS];
    size_t count = read_row(regression, response, parents, 0, row);
    for (size_t a = 0; a < count; a++)
        gram[a * count + a] = 1;
    for (size_t r = 0; r < regression->row_count; r++) {
        if (response->dropped[r])
            continue;
        read_row(regression, response, parents, r, row);
        for (size_t a = 0; a < count; a++) {
            slopes[a] += row[a] * outcomes[r];
            for (size_t b = 0; b <= a; b++)
                gram[a * count + b] += row[a] * row[b];
        }
    }
    rn_cholesky(gram, count);
    rn_cholesky_solve(gram, count, slopes, 1);
    for (size_t t = 0, end = 0; t < design->data->track_count; t++) {
        end += design->data->tracks[t].count - 1;
        read_row(regression, response, parents, end - 1, row);
        errors[t] += (outcomes[end - 1] - rn_dot(row, slopes, count)) /
                     design->rows[end - 1].weight / response->weights[end - 1] / DRAWS;
    }
}

static void forecast_gene(const forecaster *self, size_t index, rn_arena *arena)
{
    const rn_mcmc_data *data = self->design->data;
    size_t gene = rn_mcmc_spread(index, self->gene_count, data->gene_count);
    size_t first = index * data->track_count;
    rn_mcmc_walker walker;
    rn_mcmc_response response;
    double *scores, *errors = RN_NEW(arena, double, data->track_count);
    if (rn_mcmc_design_response(self->design, gene, arena, &response, &scores) != RN_OK)
        return;
    const void *family = rn_mcmc_regression_family(&self->design->regression, &response, arena);
    if (!rn_mcmc_walker_open(&walker, &self->model, BURN_IN, arena))
        return;
    rn_mcmc_walker_aim(&walker, gene, family);
    rn_random random = rn_random_stream(self->plan->seed, "forecast", gene);
    rn_mcmc_set parents = walker.prior.required;
    for (size_t draw = 0; draw < DRAWS; draw++) {
        rn_mcmc_walk(&walker, &parents, &random, draw ? SPACING : BURN_IN, NULL);
        add_errors(self->design, &response, &parents, errors);
    }
    for (size_t t = 0; t < data->track_count; t++) {
        size_t last = data->tracks[t].first + data->tracks[t].count - 1;
        self->forecast->observed[first + t] =
            rn_mcmc_is_observed(data, gene, last) ? scores[last] : NAN;
        self->forecast->predicted[first + t] = scores[last] - errors[t];
        self->forecast->previous[first + t] = scores[last - 1];
    }
}

static int forecast_block(void *context, size_t index)
{
    rn_arena arena = {0};
    forecast_gene(context, index, &arena);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    rn_arena_free(&arena);
    return status;
}

int rn_mcmc_forecast_last_steps(const rn_mcmc_model *model, const rn_mcmc_data *data,
                                const rn_mcmc_form *form, const rn_mcmc_plan *plan, rn_arena *arena,
                                rn_mcmc_forecast *forecast)
{
    forecaster self = {.model = *model,
                       .plan = plan,
                       .forecast = forecast,
                       .gene_count = rn_min(MOST_GENES, model->gene_count)};
    size_t count = self.gene_count * data->track_count;
    *forecast = (rn_mcmc_forecast){RN_NEW(arena, double, count), RN_NEW(arena, double, count),
                                   RN_NEW(arena, double, count), 0};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    /* Smoothing would look ahead, and the rates have seen the hidden values. */
    rn_mcmc_form causal = *form;
    causal.parts[RN_MCMC_SMOOTHING] = 0;
    causal.hides_last_steps = true;
    if (model->rates) {
        self.model.rates = NULL;
        rn_mcmc_use_sparse_prior(&self.model);
    }
    rn_arena brief = {0};
    int status = rn_mcmc_use_gaussian_score(plan->job, &self.model, data, &causal, &brief);
    self.design = self.model.score.data;
    if (!status)
        status = rn_job_parallel(plan->job, self.gene_count, forecast_block, &self);
    for (size_t i = 0; !status && i < count; i++) {
        forecast->observed[forecast->count] = forecast->observed[i];
        forecast->predicted[forecast->count] = forecast->predicted[i];
        forecast->previous[forecast->count] = forecast->previous[i];
        if (!isnan(forecast->observed[i]))
            forecast->count++;
    }
    rn_arena_free(&brief);
    return status;
}
