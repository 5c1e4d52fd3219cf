#include "nodes/simulate/simulation.h"

#include <math.h>
#include <stdio.h>

#define MOST_VALUES 5e8

static const rn_simulate_settings defaults[] = {
    [RN_SIMULATE_STUDY] = {.genes = 400,
                           .series = 8,
                           .times = 16,
                           .processes = 8,
                           .regulators = 8,
                           .pairs = 80,
                           .decoys = 4,
                           .memberships = 1.2,
                           .noise = 0.3,
                           .jitter = 0.3},
    [RN_SIMULATE_ACTIVITY] = {.genes = 800,
                              .series = 4,
                              .times = 12,
                              .processes = 10,
                              .memberships = 2,
                              .noise = 0.5,
                              .jitter = 0.9},
    [RN_SIMULATE_LAGS] = {.genes = 1000,
                          .series = 8,
                          .times = 18,
                          .regulators = 20,
                          .pairs = 400,
                          .decoys = 9,
                          .noise = 0.3,
                          .jitter = 0.4},
    [RN_SIMULATE_NETWORK] = {.genes = 14, .series = 1, .times = 60, .statics = 120, .noise = 0.1},
};

/* A model that has none of a thing takes no number of them. */
static int complete(rn_simulate_settings *s, rn_error *error)
{
    static const char *const models[] = {"study", "activity", "lags", "network"};
    const rn_simulate_settings *initial = &defaults[s->model];
    s->genes = isnan(s->genes) ? initial->genes : round(s->genes);
    const struct {
        const char *name;
        double *setting, initial;
        bool whole;
    } sizes[] = {
        {"series", &s->series, initial->series, true},
        {"times", &s->times, initial->times, true},
        {"static", &s->statics, initial->statics, true},
        {"processes", &s->processes, initial->processes, true},
        {"regulators", &s->regulators,
         s->model == RN_SIMULATE_NETWORK ? s->genes : initial->regulators, true},
        {"pairs", &s->pairs, ceil(initial->pairs * s->genes / initial->genes), true},
        {"decoys", &s->decoys, initial->decoys, true},
        {"memberships", &s->memberships, initial->memberships, false},
    };
    for (size_t i = 0; i < RN_COUNT(sizes); i++) {
        double *setting = sizes[i].setting;
        if (*setting > 0 && sizes[i].initial == 0)
            return rn_fail(error, RN_ERROR_USAGE, "the model %s takes no --%s", models[s->model],
                           sizes[i].name);
        *setting = isnan(*setting) ? sizes[i].initial : sizes[i].whole ? round(*setting) : *setting;
    }
    s->noise = isnan(s->noise) ? initial->noise : s->noise;
    s->jitter = isnan(s->jitter) ? initial->jitter : s->jitter;
    return RN_OK;
}

static int check_sizes(const rn_simulate_settings *s, rn_error *error)
{
    if (s->series == 0 && s->statics == 0)
        return rn_fail(error, RN_ERROR_USAGE, "there must be at least one series");
    if (s->pairs + s->regulators + s->processes > s->genes)
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_USAGE,
                                 "%.0f genes are too few: regulators, targets and processes need "
                                 "%.0f",
                                 s->genes, s->pairs + s->regulators + s->processes),
                         "raise --genes");
    double samples = s->series * s->times * (double)s->replicates + s->statics;
    double values = s->genes * fmax(samples, s->memberships) + s->pairs * s->decoys;
    if (values > MOST_VALUES)
        return rn_remedy(error,
                         rn_fail(error, RN_ERROR_USAGE, "%.3g values are more than the limit, %.3g",
                                 values, MOST_VALUES),
                         "ask for fewer genes or samples");
    return RN_OK;
}

int rn_simulate_complete(rn_simulate_settings *settings, rn_error *error)
{
    int status = complete(settings, error);
    return status ? status : check_sizes(settings, error);
}

/* Numbers are padded, so that names sort as they count. */
static const char *numbered(rn_arena *arena, const char *stem, size_t index, size_t count)
{
    return rn_arena_format(arena, "%s%0*zu", stem, snprintf(NULL, 0, "%zu", count), index + 1);
}

static void name_things(rn_simulation *sim)
{
    static const char *const familiar[] = {
        "stress response", "ribosome biogenesis", "glycolysis", "cell cycle",
        "DNA repair",      "protein folding",     "autophagy",  "respiration",
    };
    size_t process_count = (size_t)sim->settings.processes;
    sim->genes = RN_NEW(&sim->arena, const char *, sim->gene_count);
    const char **names = RN_NEW(&sim->arena, const char *, process_count);
    if (sim->arena.failed)
        return;
    size_t factors = sim->settings.pairs > 0 ? sim->regulator_count : 0;
    for (size_t g = 0; g < sim->gene_count; g++)
        sim->genes[g] = g < factors
                            ? numbered(&sim->arena, "TF", g, factors)
                            : numbered(&sim->arena, "G", g - factors, sim->gene_count - factors);
    bool study = sim->settings.model == RN_SIMULATE_STUDY && process_count <= RN_COUNT(familiar);
    for (size_t p = 0; p < process_count; p++)
        names[p] = study ? familiar[p] : numbered(&sim->arena, "process", p, process_count);
    sim->sets = (rn_sets){
        .set_count = process_count,
        .names = names,
        .gene_count = sim->gene_count,
        .genes = sim->genes,
    };
    sim->hidden = sim->sets;
}

/* From 0.6 to 1.7, in a random order, with geometric mean 1. */
static void draw_factors(rn_simulation *sim)
{
    size_t count = sim->timed_count;
    size_t *order = RN_NEW(&sim->arena, size_t, count);
    if (!order)
        return;
    rn_random random = rn_random_stream(sim->seed, "factors", 0);
    rn_random_order(&random, order, count);
    bool varied = sim->settings.pairs > 0 && count > 1;
    for (size_t s = 0; s < count; s++)
        sim->series[s].factor = varied ? exp((double)order[s] / (double)(count - 1) - 0.5) : 1;
}

static void draw_times(const rn_simulation *sim, rn_simulate_series *series)
{
    rn_random random = rn_random_stream(sim->seed, series->name, 0);
    double gap = RN_SIMULATE_GAP;
    /* A slow series is followed for longer, but its duration does not give its factor away. */
    if (sim->settings.pairs > 0)
        gap *= sqrt(series->factor) * rn_simulate_between(&random, 0.8, 1.25);
    double jitter = sim->settings.jitter;
    for (size_t t = 1; t < series->count; t++) {
        double step = gap * rn_simulate_between(&random, 1 - jitter, 1 + jitter);
        series->times[t] = series->times[t - 1] + fmax(1, round(step));
    }
}

static void lay_out_series(rn_simulation *sim)
{
    sim->series = RN_NEW(&sim->arena, rn_simulate_series, sim->series_count);
    if (sim->series)
        draw_factors(sim);
    for (size_t s = 0; s < sim->series_count && !sim->arena.failed; s++) {
        rn_simulate_series *series = &sim->series[s];
        bool timed = s < sim->timed_count;
        series->name = timed ? numbered(&sim->arena, "series", s, sim->timed_count) : "static";
        series->count = (size_t)(timed ? sim->settings.times : sim->settings.statics);
        series->times = timed ? RN_NEW(&sim->arena, double, series->count) : NULL;
        series->levels = RN_NEW(&series->arena, double, series->count * sim->gene_count);
        series->activity = RN_NEW(&sim->arena, double, series->count * sim->sets.set_count);
        sim->arena.failed |= series->arena.failed;
        if (timed && !sim->arena.failed)
            draw_times(sim, series);
    }
}

static int run_activity(rn_simulation *sim)
{
    int status = rn_simulate_walks(sim);
    return status ? status : rn_simulate_members(sim, 0);
}

static int run_study(rn_simulation *sim)
{
    size_t lagged_genes = sim->regulator_count + (size_t)sim->settings.pairs;
    int status = rn_simulate_lags(sim, lagged_genes);
    if (!status)
        status = rn_simulate_network(sim);
    return status ? status : rn_simulate_members(sim, lagged_genes);
}

int rn_simulate_run(rn_simulation *simulation)
{
    const rn_simulate_settings *settings = &simulation->settings;
    simulation->gene_count = (size_t)settings->genes;
    simulation->regulator_count = (size_t)settings->regulators;
    simulation->timed_count = (size_t)settings->series;
    simulation->series_count = simulation->timed_count + (settings->statics > 0);
    name_things(simulation);
    lay_out_series(simulation);
    if (simulation->arena.failed)
        return RN_ERROR_MEMORY;
    switch (settings->model) {
    case RN_SIMULATE_STUDY: return run_study(simulation);
    case RN_SIMULATE_LAGS: return rn_simulate_lags(simulation, simulation->gene_count);
    case RN_SIMULATE_NETWORK: return rn_simulate_network(simulation);
    default: return run_activity(simulation);
    }
}

void rn_simulate_free(rn_simulation *simulation)
{
    for (size_t s = 0; simulation->series && s < simulation->series_count; s++)
        rn_arena_free(&simulation->series[s].arena);
    rn_arena_free(&simulation->arena);
}

size_t rn_simulate_sample_count(const rn_simulation *simulation, const rn_simulate_series *series)
{
    return series->count * (series->times ? (size_t)simulation->settings.replicates : 1);
}

void rn_simulate_measure(const rn_simulation *simulation, const rn_simulate_series *series,
                         size_t sample, double *values)
{
    const rn_simulate_settings *settings = &simulation->settings;
    size_t replicates = rn_simulate_sample_count(simulation, series) / series->count;
    const double *levels = series->levels + sample / replicates * simulation->gene_count;
    rn_random random = rn_random_stream(simulation->seed, series->name, 1 + sample);
    for (size_t g = 0; g < simulation->gene_count; g++) {
        /* Four decimals, so that the files hold exactly what the frames do. */
        double value = round((levels[g] + settings->noise * rn_random_normal(&random)) * 1e4) / 1e4;
        values[g] = rn_random_uniform(&random) < settings->missing ? NAN : value;
    }
}

const char *rn_simulate_sample_id(const rn_simulation *simulation, const rn_simulate_series *series,
                                  size_t sample, rn_arena *arena)
{
    size_t replicates = (size_t)simulation->settings.replicates;
    if (!series->times)
        return numbered(arena, "sample", sample, series->count);
    if (replicates == 1)
        return rn_arena_format(arena, "%.0fmin", series->times[sample]);
    return rn_arena_format(arena, "%.0fmin_rep%zu", series->times[sample / replicates],
                           sample % replicates + 1);
}
