#include <stdio.h>

#include "nodes/simulate/emit.h"
#include "study/table.h"

static void add_link(rn_rows *rows, const char *const *names, const rn_simulate_link *link)
{
    rn_rows_text(rows, names[link->regulator]);
    rn_rows_text(rows, names[link->target]);
    rn_rows_number(rows, link->weight != 0);
    rn_rows_number(rows, (link->weight > 0) - (link->weight < 0));
}

static void fill_edges(const rn_simulation *sim, rn_rows *rows)
{
    const char *const *names = sim->sets.set_count > 0 ? sim->sets.names : sim->genes;
    for (size_t e = 0; e < sim->edges.count; e++)
        add_link(rows, names, &sim->edges.items[e]);
}

/* Known pairs are no test. */
static void fill_pairs(const rn_simulation *sim, rn_rows *rows)
{
    for (size_t p = 0; p < sim->pairs.count; p++) {
        if (sim->pairs.items[p].known)
            continue;
        add_link(rows, sim->genes, &sim->pairs.items[p]);
        rn_rows_number(rows, sim->pairs.items[p].lag);
    }
}

static void fill_timescales(const rn_simulation *sim, rn_rows *rows)
{
    for (size_t s = 0; s < sim->timed_count; s++) {
        rn_rows_text(rows, sim->series[s].name);
        rn_rows_number(rows, sim->series[s].factor);
    }
}

static void fill_activity(const rn_simulation *sim, rn_rows *rows)
{
    size_t processes = sim->sets.set_count;
    for (size_t s = 0; s < sim->timed_count && !rn_job_cancelled(sim->job); s++) {
        const rn_simulate_series *series = &sim->series[s];
        for (size_t i = 0; i < series->count * processes; i++) {
            rn_rows_text(rows, series->name);
            rn_rows_number(rows, series->times[i / processes]);
            rn_rows_text(rows, sim->sets.names[i % processes]);
            rn_rows_number(rows, series->activity[i]);
        }
    }
}

static void fill_memberships(const rn_simulation *sim, rn_rows *rows)
{
    for (size_t m = 0; m < sim->hidden.member_count; m++) {
        rn_rows_text(rows, sim->genes[sim->hidden.gene[m]]);
        rn_rows_text(rows, sim->hidden.names[sim->hidden.set[m]]);
        rn_rows_number(rows, 1);
    }
}

int rn_simulate_emit_truth(const rn_simulation *simulation, bool as_files)
{
    const struct {
        const char *result, *columns;
        size_t size;
        void (*fill)(const rn_simulation *, rn_rows *);
    } answers[] = {
        {"activity", "series time process activity", simulation->sets.set_count, fill_activity},
        {"predictions", "gene process label", simulation->hidden.member_count, fill_memberships},
        {"pairs", "regulator target label sign lag", simulation->pairs.count, fill_pairs},
        {"timescales", "series factor", simulation->pairs.count, fill_timescales},
        {"edges", "regulator target label sign", simulation->edges.count, fill_edges},
    };
    int status = RN_OK;
    for (size_t i = 0; i < RN_COUNT(answers) && !status; i++) {
        if (answers[i].size == 0)
            continue;
        char name[32];
        snprintf(name, sizeof name, "%s%s", as_files ? "truth_" : "", answers[i].result);
        rn_rows *rows = rn_rows_begin(name, answers[i].columns);
        answers[i].fill(simulation, rows);
        status = rn_job_emit(simulation->job, as_files ? RN_SIMULATE_FILES : RN_SIMULATE_TRUTH,
                             rn_rows_end(rows, simulation->job, as_files ? "table" : "truth"));
    }
    return status;
}
