/* Regulators, and targets that repeat them later, in series that run at different speeds.
 *
 * A profile rests at 0 until time 0, and then moves as a sum of random waves. In most series a
 * target is its regulator's profile, scaled, perhaps turned over, and delayed by the pair's lag
 * times the series' factor. In the others it goes its own way, as all other genes do. */
#include <math.h>

#include "nodes/simulate/simulation.h"

enum { WAVES = 4, BLOCK_GENES = 64 };

/* Times are in minutes, at factor 1. */
#define SHORTEST_PERIOD 70.0
#define LONGEST_PERIOD 300.0
#define RISE_TIME 15.0
#define SHORTEST_LAG 5.0
#define LONGEST_LAG 35.0
#define LAG_SD 1.5 /* between series */
#define ACTIVE_SHARE 0.75
#define REPRESSED_SHARE 0.35

typedef struct profile {
    double size[WAVES], frequency[WAVES], phase[WAVES];
} profile;

static profile draw_profile(const rn_simulation *sim, size_t series, size_t gene)
{
    rn_random random = rn_random_stream(sim->seed, "profile", series * sim->gene_count + gene);
    profile drawn;
    for (size_t w = 0; w < WAVES; w++) {
        drawn.size[w] = rn_simulate_between(&random, 0.4, 1);
        drawn.frequency[w] =
            2 * M_PI * rn_simulate_between(&random, 1 / LONGEST_PERIOD, 1 / SHORTEST_PERIOD);
        drawn.phase[w] = rn_simulate_between(&random, 0, 2 * M_PI);
    }
    return drawn;
}

static double level_at(const profile *curve, double time)
{
    if (time <= 0)
        return 0;
    double sum = 0;
    for (size_t w = 0; w < WAVES; w++)
        sum += curve->size[w] * sin(curve->frequency[w] * time + curve->phase[w]);
    return sum * (1 - exp(-time * time / (RISE_TIME * RISE_TIME)));
}

typedef struct lagged {
    const rn_simulation *sim;
    size_t gene_count;
    const rn_simulate_link **cause; /* for each gene its pair, or NULL */
} lagged;

static void express_gene(const lagged *study, size_t gene)
{
    const rn_simulation *sim = study->sim;
    const rn_simulate_link *pair = study->cause[gene];
    rn_random random = rn_random_stream(sim->seed, "response", gene);
    for (size_t s = 0; s < sim->series_count; s++) {
        const rn_simulate_series *series = &sim->series[s];
        bool active = pair && rn_random_uniform(&random) < ACTIVE_SHARE;
        profile curve = draw_profile(sim, s, active ? pair->regulator : gene);
        double weight = active ? pair->weight : 1;
        double lag = active ? fmax(0, pair->lag + LAG_SD * rn_random_normal(&random)) : 0;
        for (size_t t = 0; t < series->count; t++)
            series->levels[t * sim->gene_count + gene] =
                weight * level_at(&curve, series->times[t] / series->factor - lag);
    }
}

static int express_block(void *context, size_t block)
{
    const lagged *study = context;
    size_t end = rn_min((block + 1) * BLOCK_GENES, study->gene_count);
    for (size_t gene = block * BLOCK_GENES; gene < end; gene++) {
        if (rn_job_cancelled(study->sim->job))
            return RN_ERROR_CANCELLED;
        express_gene(study, gene);
    }
    return RN_OK;
}

/* Each true pair has a target of its own. Every other pair of a regulator is known. */
static void draw_pairs(rn_simulation *sim, lagged *study, size_t *order)
{
    rn_random random = rn_random_stream(sim->seed, "pairs", 0);
    size_t regulators = sim->regulator_count;
    rn_random_order(&random, order, study->gene_count - regulators);
    for (size_t p = 0; p < (size_t)sim->settings.pairs; p++) {
        rn_simulate_link *pair = &sim->pairs.items[sim->pairs.count++];
        pair->regulator = p % regulators;
        pair->target = regulators + order[p];
        pair->known = (p / regulators + pair->regulator) % 2 == 0;
        pair->lag = round(rn_simulate_between(&random, SHORTEST_LAG, LONGEST_LAG) * 10) / 10;
        pair->weight = rn_simulate_between(&random, 0.7, 1.4);
        if (rn_random_uniform(&random) < REPRESSED_SHARE)
            pair->weight = -pair->weight;
        study->cause[pair->target] = pair;
    }
}

/* Decoys have the regulators of the pairs that are asked, so those give nothing away. */
static void draw_decoys(rn_simulation *sim, const lagged *study, size_t *order)
{
    size_t true_count = sim->pairs.count, regulators = sim->regulator_count;
    size_t others = sim->gene_count - regulators;
    rn_random random = rn_random_stream(sim->seed, "decoys", 0);
    rn_random_order(&random, order, others);
    for (size_t regulator = 0; regulator < regulators; regulator++) {
        size_t wanted = 0;
        for (size_t p = regulator; p < true_count; p += regulators)
            wanted += sim->pairs.items[p].known ? 0 : (size_t)sim->settings.decoys;
        size_t start = rn_random_below(&random, others);
        for (size_t tried = 0; tried < others && wanted > 0; tried++) {
            size_t target = regulators + order[(start + tried) % others];
            if (study->cause[target] && study->cause[target]->regulator == regulator)
                continue;
            sim->pairs.items[sim->pairs.count++] =
                (rn_simulate_link){.regulator = regulator, .target = target, .lag = NAN};
            wanted--;
        }
    }
}

int rn_simulate_lags(rn_simulation *simulation, size_t gene_count)
{
    rn_arena *arena = &simulation->arena;
    size_t room = (size_t)(simulation->settings.pairs * (1 + simulation->settings.decoys));
    simulation->pairs.items = RN_NEW(arena, rn_simulate_link, room);
    lagged study = {
        .sim = simulation,
        .gene_count = gene_count,
        .cause = RN_NEW(arena, const rn_simulate_link *, simulation->gene_count),
    };
    size_t *order = RN_NEW(arena, size_t, simulation->gene_count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    draw_pairs(simulation, &study, order);
    draw_decoys(simulation, &study, order);
    return rn_job_parallel(simulation->job, rn_blocks(gene_count, BLOCK_GENES), express_block,
                           &study);
}
