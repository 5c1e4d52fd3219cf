#include "nodes/simulate/emit.h"

static rn_frame *sample_frame(const rn_simulation *sim, const rn_simulate_series *series,
                              size_t sample, const char *id)
{
    rn_packer *packer = rn_pack_begin("sample");
    rn_pack_text(packer, "series", series->name);
    rn_pack_text(packer, "id", id);
    rn_pack_text(packer, "scale", "log");
    if (sample == 0)
        rn_pack_texts(packer, "genes", sim->genes, sim->gene_count);
    size_t replicates = (size_t)sim->settings.replicates;
    if (series->times) {
        rn_pack_number(packer, "time", series->times[sample / replicates]);
        rn_pack_text(packer, "unit", "min");
    } else {
        rn_pack_flag(packer, "static", true);
    }
    double *values = rn_pack_reserve(packer, "values", sim->gene_count);
    if (values)
        rn_simulate_measure(sim, series, sample, values);
    return rn_pack_end(packer);
}

static int emit_samples(const rn_simulation *sim, rn_simulate_series *series)
{
    int status = RN_OK;
    for (size_t i = 0; i < rn_simulate_sample_count(sim, series) && !status; i++) {
        const char *id = rn_simulate_sample_id(sim, series, i, &series->arena);
        status = rn_job_emit(sim->job, RN_SIMULATE_SAMPLES,
                             id ? sample_frame(sim, series, i, id) : NULL);
    }
    rn_arena_free(&series->arena);
    return status;
}

static rn_frame *pair_frame(const rn_simulation *sim, const rn_simulate_link *pair)
{
    rn_packer *packer = rn_pack_begin("pair");
    rn_pack_text(packer, "regulator", sim->genes[pair->regulator]);
    rn_pack_text(packer, "target", sim->genes[pair->target]);
    if (pair->known) {
        rn_pack_flag(packer, "known", true);
        rn_pack_integer(packer, "sign", pair->weight > 0 ? 1 : -1);
    }
    return rn_pack_end(packer);
}

int rn_simulate_emit_frames(const rn_simulation *simulation)
{
    rn_job *job = simulation->job;
    int status = RN_OK;
    if (simulation->sets.set_count > 0) {
        rn_packer *packer = rn_job_result(job, "sets", "sets");
        rn_sets_pack(packer, &simulation->sets);
        status = rn_job_emit(job, RN_SIMULATE_SETS, rn_pack_end(packer));
    }
    for (size_t s = 0; s < simulation->series_count && !status; s++)
        status = emit_samples(simulation, &simulation->series[s]);
    for (size_t p = 0; p < simulation->pairs.count && !status; p++)
        status = rn_job_emit(job, RN_SIMULATE_PAIRS,
                             pair_frame(simulation, &simulation->pairs.items[p]));
    return status;
}
