/* Random networks, run with one of three dynamics. Time is counted in typical gaps.
 *
 * linear  dx = rate (A x + push - x) dt + noise.
 * hill    Each mRNA is made at a product of Hill functions of its regulators' proteins, which
 *         trail their own mRNA. x is log2 of the mRNA over its resting level.
 * walk    The simulator behind Paquet's slides: bounded random walks, each nudged by its
 *         regulators' distance from the middle, and sampled every fifth step.
 *
 * A series starts away from rest. A static sample is the steady state under a random push to each
 * node, or for walks one moment of a run of its own. */
#include <math.h>

#include "nodes/simulate/simulation.h"

enum { STEPS_IN_GAP = 5, SETTLING_STEPS = 60, MOST_PARENTS = 8, GROWTH_STEPS = 200 };

#define SETTLING_STEP 0.6 /* in gaps */
#define START_SD 1.0
#define PUSH_SD 0.5
#define NOISE_SD 0.5     /* over one gap */
#define PROTEIN_RATE 1.5 /* in one gap */
#define LEAK 0.05        /* the share of expression that no regulator can shut off */
#define MOST_GAIN 0.9
#define REPRESSED_SHARE 0.4
#define WALK_BOUND 2.0
#define WALK_STEP 0.4
#define WALK_NUDGE 0.15

typedef struct network {
    const rn_simulation *sim;
    size_t count;
    double *rates;
} network;

typedef struct state {
    double *x, *protein, *push, *input;
    rn_random random;
} state;

/* The skewed draw makes hubs of the first regulators. Nodes are driven by earlier ones, but for
 * the feedback edges. */
static void draw_parents(rn_simulation *sim, size_t target, size_t regulators, rn_random *random)
{
    const rn_simulate_settings *settings = &sim->settings;
    size_t first = sim->edges.count;
    size_t wanted = (size_t)(settings->parents + rn_simulate_between(random, -0.5, 1.5));
    for (size_t tried = 0; tried < rn_min(wanted, MOST_PARENTS); tried++) {
        bool feedback = rn_random_uniform(random) < settings->feedback;
        size_t choices = feedback ? regulators : rn_min(target, regulators);
        size_t parent = (size_t)(pow(rn_random_uniform(random), 1.5) * (double)choices);
        bool taken = choices == 0 || parent == target;
        for (size_t e = first; e < sim->edges.count; e++)
            taken |= sim->edges.items[e].regulator == parent;
        double size = rn_simulate_between(random, 0.6, 1.2);
        double weight = rn_random_uniform(random) < REPRESSED_SHARE ? -size : size;
        if (!taken)
            sim->edges.items[sim->edges.count++] =
                (rn_simulate_link){.regulator = parent, .target = target, .weight = weight};
    }
    /* So that the variance does not grow down a cascade. */
    for (size_t e = first; e < sim->edges.count; e++)
        sim->edges.items[e].weight /= sqrt((double)(sim->edges.count - first));
}

/* Linear loops must not amplify: scales the weights until |A| has spectral radius MOST_GAIN at
 * most. The radius comes from the growth of (I + |A|) v. */
static void stabilise(rn_simulation *sim, size_t count, double *v, double *next)
{
    rn_simulate_links *edges = &sim->edges;
    double growth = 1;
    for (size_t i = 0; i < count; i++)
        next[i] = 1;
    for (size_t step = 0; step < GROWTH_STEPS && !rn_job_cancelled(sim->job); step++) {
        for (size_t i = 0; i < count; i++)
            v[i] = next[i] /= growth;
        for (const rn_simulate_link *e = edges->items; e < edges->items + edges->count; e++)
            next[e->target] += fabs(e->weight) * v[e->regulator];
        growth = 0;
        for (size_t i = 0; i < count; i++)
            growth = next[i] > growth ? next[i] : growth;
    }
    for (size_t e = 0; e < edges->count; e++)
        edges->items[e].weight *= MOST_GAIN / fmax(growth - 1, MOST_GAIN);
}

/* The log2 of a Hill function that is 1 at rest and at most 2. */
static double hill(double weight, double protein)
{
    return log2(LEAK + 2 * (1 - LEAK) / (1 + exp2(-4 * weight * protein)));
}

static void gather_input(const network *net, state *now)
{
    const rn_simulate_links *edges = &net->sim->edges;
    bool saturating = net->sim->settings.dynamics == RN_SIMULATE_HILL;
    for (size_t i = 0; i < net->count; i++)
        now->input[i] = now->push[i];
    for (const rn_simulate_link *e = edges->items; e < edges->items + edges->count; e++)
        now->input[e->target] += saturating ? hill(e->weight, now->protein[e->regulator])
                                            : e->weight * now->x[e->regulator];
}

/* Moves a concentration, given as log2, a share of the way to another. */
static double approach(double from, double to, double share)
{
    return log2((1 - share) * exp2(from) + share * exp2(to));
}

static void step(const network *net, state *now, double gaps, bool noisy)
{
    gather_input(net, now);
    for (size_t i = 0; i < net->count; i++) {
        double *x = &now->x[i];
        double share = net->rates[i] * gaps;
        if (net->sim->settings.dynamics == RN_SIMULATE_WALK) {
            *x += WALK_NUDGE * now->input[i] +
                  rn_simulate_between(&now->random, -WALK_STEP, WALK_STEP);
            *x = fmax(-WALK_BOUND, fmin(WALK_BOUND, *x));
            continue;
        }
        if (net->sim->settings.dynamics == RN_SIMULATE_HILL) {
            now->protein[i] = approach(now->protein[i], *x, PROTEIN_RATE * gaps);
            *x = approach(*x, now->input[i], share);
        } else {
            *x += share * (now->input[i] - *x);
        }
        if (noisy)
            *x += NOISE_SD * sqrt(gaps) * rn_random_normal(&now->random);
    }
}

static void record(const network *net, const state *now, const rn_simulate_series *series,
                   size_t point)
{
    double *rows = net->sim->sets.set_count > 0 ? series->activity : series->levels;
    for (size_t i = 0; i < net->count; i++)
        rows[point * net->count + i] = now->x[i];
}

static int run_series(const network *net, state *now, const rn_simulate_series *series)
{
    for (size_t i = 0; i < net->count; i++)
        now->x[i] = START_SD * rn_random_normal(&now->random);
    record(net, now, series, 0);
    for (size_t t = 1; t < series->count; t++) {
        if (rn_job_cancelled(net->sim->job))
            return RN_ERROR_CANCELLED;
        double gaps = (series->times[t] - series->times[t - 1]) / series->factor / RN_SIMULATE_GAP;
        size_t steps = (size_t)ceil(gaps * STEPS_IN_GAP);
        for (size_t k = 0; k < steps; k++)
            step(net, now, gaps / (double)steps, true);
        record(net, now, series, t);
    }
    return RN_OK;
}

static void settle(const network *net, state *now, size_t sample)
{
    bool pushed = net->sim->settings.dynamics != RN_SIMULATE_WALK;
    for (size_t i = 0; pushed && i < net->count; i++)
        now->push[i] = PUSH_SD * rn_random_normal(&now->random);
    for (size_t k = 0; k < SETTLING_STEPS && !rn_job_cancelled(net->sim->job); k++)
        step(net, now, SETTLING_STEP, false);
    record(net, now, &net->sim->series[net->sim->timed_count], sample);
}

/* The runs are the series, and then the static samples. */
static int run(void *context, size_t index)
{
    const network *net = context;
    const rn_simulation *sim = net->sim;
    rn_arena arena = {0};
    state now = {
        .x = RN_NEW(&arena, double, net->count),
        .protein = RN_NEW(&arena, double, net->count),
        .push = RN_NEW(&arena, double, net->count),
        .input = RN_NEW(&arena, double, net->count),
        .random = rn_random_stream(sim->seed, "run", index),
    };
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (!status && index < sim->timed_count)
        status = run_series(net, &now, &sim->series[index]);
    else if (!status)
        settle(net, &now, index - sim->timed_count);
    rn_arena_free(&arena);
    return status;
}

int rn_simulate_network(rn_simulation *simulation)
{
    size_t processes = simulation->sets.set_count;
    network net = {.sim = simulation, .count = processes > 0 ? processes : simulation->gene_count};
    net.rates = RN_NEW(&simulation->arena, double, net.count);
    double *scratch = RN_NEW(&simulation->arena, double, 2 * net.count);
    simulation->edges.items =
        RN_NEW(&simulation->arena, rn_simulate_link, net.count * MOST_PARENTS);
    if (simulation->arena.failed)
        return RN_ERROR_MEMORY;
    rn_random random = rn_random_stream(simulation->seed, "wiring", 0);
    for (size_t i = 0; i < net.count; i++) {
        net.rates[i] = rn_simulate_between(&random, 0.4, 0.8);
        draw_parents(simulation, i, processes > 0 ? processes : simulation->regulator_count,
                     &random);
    }
    if (simulation->settings.dynamics == RN_SIMULATE_LINEAR)
        stabilise(simulation, net.count, scratch, scratch + net.count);
    size_t runs = simulation->timed_count + (size_t)simulation->settings.statics;
    return rn_job_parallel(simulation->job, runs, run, &net);
}
