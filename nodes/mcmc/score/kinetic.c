#include "nodes/mcmc/score/kinetic.h"

#include "nodes/mcmc/parents/walker.h"

enum { MOST_TARGETS = 64, MOST_REGULATORS = 208, MOST_VALUES = 7, PASSES = 2 };

/* A change must raise the log marginal likelihood by this much. */
static const double CLEAR_GAIN = 2;
/* No form is exactly right, and on precise data false parents would mend what is wrong with it. So
 * once it is chosen, a fit counts only down to this share of the residual without parents. */
static const double MISFIT = 0.15;

static const struct {
    size_t count;
    double values[MOST_VALUES];
} CHOICES[RN_MCMC_PART_COUNT] = {
    [RN_MCMC_INPUT_END] = {7, {0, 0.125, 0.25, 0.375, 0.5, 0.75, 1}},
    [RN_MCMC_TRANSFORM] = {4, {RN_MCMC_AS_GIVEN, RN_MCMC_ROOT, RN_MCMC_SOFT_LOG, RN_MCMC_LOG}},
    [RN_MCMC_MOMENTUM] = {2, {0, 0.5}},
    [RN_MCMC_SPREAD] = {4, {0.4, 1.5, 6, 24}},
    [RN_MCMC_CLOCK] = {3, {RN_MCMC_EQUAL_STEPS, RN_MCMC_OWN_CLOCKS, RN_MCMC_ONE_CLOCK}},
    [RN_MCMC_NOISE] = {3, {RN_MCMC_ONE_NOISE, RN_MCMC_SERIES_NOISE, RN_MCMC_AMPLITUDES}},
    [RN_MCMC_BEND] = {3, {0, 0.1, 0.4}},
    [RN_MCMC_SMOOTHING] = {2, {0, 0.3}},
    [RN_MCMC_MEASUREMENT] = {3, {0, 0.6, 3}},
    [RN_MCMC_DELAY] = {2, {0, 0.25}},
    [RN_MCMC_SATURATION] = {2, {0, 0.5}},
    [RN_MCMC_DECAY] = {4, {0.05, 0.2, 0.5, 0.8}},
};

rn_mcmc_form rn_mcmc_plain_kinetic_form(void)
{
    return (rn_mcmc_form){
        .parts =
            {[RN_MCMC_SPREAD] = 1.5, [RN_MCMC_CLOCK] = RN_MCMC_ONE_CLOCK, [RN_MCMC_DECAY] = 0.5},
        .kinetic = true};
}

/* A form, with the best parents found for each of the sampled targets. */
typedef struct trial {
    rn_mcmc_form form;
    rn_mcmc_set parents[MOST_TARGETS];
    double evidence;
} trial;

typedef struct contest {
    rn_job *job;
    const rn_mcmc_data *data;
    rn_mcmc_model model; /* with a sample of the regulators, and no score */
    trial best, trials[MOST_VALUES];
} contest;

static int run_trial(void *context, size_t index)
{
    contest *self = context;
    trial *entry = &self->trials[index];
    rn_mcmc_model model = self->model;
    rn_arena arena = {0};
    rn_mcmc_walker walker;
    int status = rn_mcmc_use_gaussian_score(self->job, &model, self->data, &entry->form, &arena);
    if (!status && !rn_mcmc_walker_open(&walker, &model, 1, &arena))
        status = RN_ERROR_MEMORY;
    size_t count = rn_min(MOST_TARGETS, model.gene_count);
    entry->evidence = 0;
    for (size_t i = 0; !status && i < count && !rn_job_cancelled(self->job); i++) {
        size_t gene = rn_mcmc_spread(i, count, model.gene_count);
        const void *family = model.score.family(model.score.data, gene, &arena);
        if (!family) {
            status = RN_ERROR_MEMORY;
            break;
        }
        rn_mcmc_walker_aim(&walker, gene, family);
        entry->parents[i] = rn_mcmc_allowed(&model, &walker.prior, &entry->parents[i]);
        entry->evidence += rn_mcmc_walker_climb(&walker, &entry->parents[i]);
    }
    rn_arena_free(&arena);
    return status;
}

static bool has_even_gaps(const rn_mcmc_data *data)
{
    double first = (data->times[1] - data->times[0]) / data->tracks[0].slowness;
    for (const rn_mcmc_track *track = data->tracks; track < data->tracks + data->track_count;
         track++)
        for (size_t i = track->first + 1; i < track->first + track->count; i++)
            if (fabs((data->times[i] - data->times[i - 1]) / track->slowness - first) >
                1e-6 * first)
                return false;
    return true;
}

static bool can_vary(const rn_mcmc_data *data, rn_mcmc_part part)
{
    switch (part) {
    case RN_MCMC_TRANSFORM: return data->amounts;
    case RN_MCMC_CLOCK: return !has_even_gaps(data);
    case RN_MCMC_NOISE: return data->series_count > 1;
    default: return true;
    }
}

static int improve_part(contest *self, rn_mcmc_part part, bool *changed)
{
    size_t count = 0;
    for (size_t v = 0; v < CHOICES[part].count; v++) {
        if (CHOICES[part].values[v] == self->best.form.parts[part])
            continue;
        self->trials[count] = self->best;
        self->trials[count++].form.parts[part] = CHOICES[part].values[v];
    }
    int status = rn_job_parallel(self->job, count, run_trial, self);
    double to_beat = self->best.evidence + CLEAR_GAIN;
    for (size_t t = 0; !status && t < count; t++)
        if (self->trials[t].evidence > to_beat) {
            self->best = self->trials[t];
            to_beat = self->best.evidence;
            *changed = true;
        }
    return status;
}

static int hold_contest(contest *self, size_t passes)
{
    int status = run_trial(self, 0);
    self->best = self->trials[0];
    /* Stops once every other part has been tried since the last change. */
    size_t unchanged = 0;
    for (size_t turn = 0;
         !status && turn < passes * RN_MCMC_PART_COUNT && unchanged < RN_MCMC_PART_COUNT; turn++) {
        rn_mcmc_part part = (rn_mcmc_part)(turn % RN_MCMC_PART_COUNT);
        bool changed = false;
        if (can_vary(self->data, part))
            status = improve_part(self, part, &changed);
        unchanged = changed ? 1 : unchanged + 1;
        rn_job_progress(self->job, "model forms", turn, passes * RN_MCMC_PART_COUNT);
    }
    return status;
}

int rn_mcmc_choose_form(const rn_mcmc_model *model, const rn_mcmc_data *data,
                        const rn_mcmc_plan *plan, rn_mcmc_form *form)
{
    rn_arena arena = {0};
    size_t count = rn_min(MOST_REGULATORS, model->regulator_count);
    contest *self = RN_NEW(&arena, contest, 1);
    size_t *regulators = RN_NEW(&arena, size_t, count);
    size_t *regulator_of = RN_NEW(&arena, size_t, model->gene_count);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (!status) {
        for (size_t g = 0; g < model->gene_count; g++)
            regulator_of[g] = RN_NONE;
        for (size_t j = 0; j < count; j++) {
            regulators[j] = model->regulators[rn_mcmc_spread(j, count, model->regulator_count)];
            regulator_of[regulators[j]] = j;
        }
        self->job = plan->job;
        self->data = data;
        self->model = *model;
        self->model.regulator_count = count;
        self->model.regulators = regulators;
        self->model.regulator_of = regulator_of;
        self->model.hint_count = 0;
        double rate = rn_mcmc_usual_rate(count);
        for (size_t k = 0; k < RN_COUNT(model->size_prior); k++)
            self->model.size_prior[k] = (double)k * log(rate / (1 - rate));
        self->trials[0].form = *form;
        self->trials[0].form.misfit = 0;
        self->trials[0].form.discounts_rows = false;
        status = hold_contest(self, plan->warm ? 1 : PASSES);
        *form = self->best.form;
        form->misfit = MISFIT;
        form->discounts_rows = true;
    }
    rn_arena_free(&arena);
    return status;
}

const char *rn_mcmc_describe_form(const rn_mcmc_form *form, rn_arena *arena)
{
    static const char *const transforms[] = {"", ", square roots", ", logs with a large offset",
                                             ", logs", " among normal scores of ranks"};
    static const char *const clocks[] = {", equal steps", ", real gaps within each series",
                                         ", real gaps"};
    static const char *const noises[] = {"", ", a noise level for each series",
                                         ", an amplitude for each gene in each series"};
    const double *parts = form->parts;
    const char *transform = transforms[(size_t)parts[RN_MCMC_TRANSFORM]];
    if (!form->kinetic)
        return rn_arena_format(arena, "linear effects%s", transform);
    const char *inputs =
        parts[RN_MCMC_INPUT_END] > 0
            ? rn_arena_format(arena, ", unknown perturbations in the first %g%% of each series",
                              100 * parts[RN_MCMC_INPUT_END])
            : "";
    if (!inputs)
        return NULL;
    return rn_arena_format(
        arena, "%s%s%s effects%s%s%s%s%s%s%s", parts[RN_MCMC_DELAY] > 0 ? "delayed " : "",
        parts[RN_MCMC_SATURATION] > 0 ? "saturating " : "",
        parts[RN_MCMC_BEND] > 0 ? "bent" : "straight", transform,
        clocks[(size_t)parts[RN_MCMC_CLOCK]], inputs,
        parts[RN_MCMC_MOMENTUM] > 0 ? ", momentum" : "", noises[(size_t)parts[RN_MCMC_NOISE]],
        parts[RN_MCMC_SMOOTHING] > 0 ? ", smoothed regulators" : "",
        parts[RN_MCMC_MEASUREMENT] > 0 ? ", measurement noise" : "");
}
