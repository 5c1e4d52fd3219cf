/* The simulation of Shi et al. 2007 (CHPM, section 3.1), on uneven times: processes walk at
 * random, and a gene is the sum of its processes, all with weight 1. */
#include <math.h>

#include "nodes/simulate/simulation.h"

#define START_SD 0.5
#define STEP_SD 0.4 /* over a typical gap */

static int walk(void *context, size_t s)
{
    const rn_simulation *sim = context;
    const rn_simulate_series *series = &sim->series[s];
    size_t count = sim->sets.set_count;
    rn_random random = rn_random_stream(sim->seed, "walk", s);
    for (size_t p = 0; p < count; p++)
        series->activity[p] = START_SD * rn_random_normal(&random);
    for (size_t t = 1; t < series->count; t++) {
        if (rn_job_cancelled(sim->job))
            return RN_ERROR_CANCELLED;
        double sd = STEP_SD * sqrt((series->times[t] - series->times[t - 1]) / RN_SIMULATE_GAP);
        for (size_t p = 0; p < count; p++)
            series->activity[t * count + p] =
                series->activity[(t - 1) * count + p] + sd * rn_random_normal(&random);
    }
    return RN_OK;
}

int rn_simulate_walks(rn_simulation *simulation)
{
    return rn_job_parallel(simulation->job, simulation->series_count, walk, simulation);
}

/* Memberships by set, then gene. Without arrays they are only counted. */
typedef struct memberships {
    size_t *set, *gene;
    size_t count;
} memberships;

static void add(memberships *list, size_t set, size_t gene)
{
    if (list->set) {
        list->set[list->count] = set;
        list->gene[list->count] = gene;
    }
    list->count++;
}

/* Each gene joins each process by the same chance. Skipping to the next member costs no more than
 * the members do. */
static void draw(const rn_simulation *sim, size_t first_gene, memberships *listed,
                 memberships *hidden)
{
    double chance = fmin(sim->settings.memberships / sim->settings.processes, 0.9);
    for (size_t set = 0; set < sim->sets.set_count && !rn_job_cancelled(sim->job); set++) {
        rn_random random = rn_random_stream(sim->seed, "members", set);
        size_t gene = first_gene;
        while ((gene += (size_t)(log(rn_random_uniform(&random)) / log1p(-chance))) <
               sim->gene_count)
            add(rn_random_uniform(&random) < sim->settings.hidden ? hidden : listed, set, gene++);
    }
}

static memberships make_room(rn_arena *arena, size_t count)
{
    return (memberships){.set = RN_NEW(arena, size_t, count), .gene = RN_NEW(arena, size_t, count)};
}

static void adopt(rn_sets *sets, const memberships *list)
{
    sets->set = list->set;
    sets->gene = list->gene;
    sets->member_count = list->count;
}

static int express(void *context, size_t s)
{
    const rn_simulation *sim = context;
    const rn_simulate_series *series = &sim->series[s];
    const rn_sets *kinds[] = {&sim->sets, &sim->hidden};
    for (size_t t = 0; t < series->count; t++) {
        if (rn_job_cancelled(sim->job))
            return RN_ERROR_CANCELLED;
        double *levels = series->levels + t * sim->gene_count;
        const double *activity = series->activity + t * sim->sets.set_count;
        for (size_t k = 0; k < RN_COUNT(kinds); k++)
            for (size_t m = 0; m < kinds[k]->member_count; m++)
                levels[kinds[k]->gene[m]] += activity[kinds[k]->set[m]];
    }
    return RN_OK;
}

int rn_simulate_members(rn_simulation *simulation, size_t first_gene)
{
    memberships listed = {0}, hidden = {0};
    draw(simulation, first_gene, &listed, &hidden);
    listed = make_room(&simulation->arena, listed.count);
    hidden = make_room(&simulation->arena, hidden.count);
    if (simulation->arena.failed)
        return RN_ERROR_MEMORY;
    draw(simulation, first_gene, &listed, &hidden);
    adopt(&simulation->sets, &listed);
    adopt(&simulation->hidden, &hidden);
    return rn_job_parallel(simulation->job, simulation->series_count, express, simulation);
}
