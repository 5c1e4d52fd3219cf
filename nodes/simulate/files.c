#include "base/buffer.h"
#include "nodes/simulate/emit.h"
#include "study/table.h"
#include "study/values.h"

typedef struct measuring {
    const rn_simulation *sim;
    const rn_simulate_series *series;
    double *values;
} measuring;

static int measure(void *context, size_t sample)
{
    const measuring *work = context;
    rn_simulate_measure(work->sim, work->series, sample,
                        work->values + sample * work->sim->gene_count);
    return RN_OK;
}

static int emit_series(const rn_simulation *sim, rn_simulate_series *series)
{
    size_t samples = rn_simulate_sample_count(sim, series);
    rn_arena arena = {0};
    rn_column *columns = RN_NEW(&arena, rn_column, 1 + samples);
    measuring work = {sim, series, RN_NEW(&arena, double, samples * sim->gene_count)};
    for (size_t i = 0; i < samples && !arena.failed; i++)
        columns[1 + i] = (rn_column){.name = rn_simulate_sample_id(sim, series, i, &arena),
                                     .numbers = work.values + i * sim->gene_count};
    int status =
        arena.failed ? RN_ERROR_MEMORY : rn_job_parallel(sim->job, samples, measure, &work);
    rn_arena_free(&series->arena);
    if (!status) {
        columns[0] = (rn_column){.name = "gene", .texts = sim->genes};
        rn_table table = {series->name, columns, 1 + samples, sim->gene_count};
        status =
            rn_job_emit(sim->job, RN_SIMULATE_FILES, rn_table_frame(sim->job, "table", &table));
    }
    rn_arena_free(&arena);
    return status;
}

/* Frees the text. */
static int emit_text(rn_job *job, const char *name, rn_buffer *text)
{
    rn_frame *frame = text->failed ? NULL : rn_file_frame(job, name, text->bytes, text->size);
    rn_buffer_free(text);
    return rn_job_emit(job, RN_SIMULATE_FILES, frame);
}

static int emit_sets(const rn_simulation *sim)
{
    const rn_sets *sets = &sim->sets;
    rn_buffer text = {0};
    for (size_t set = 0, m = 0; set < sets->set_count; set++) {
        rn_buffer_format(&text, "%s\tsimulated", sets->names[set]);
        for (; m < sets->member_count && sets->set[m] == set; m++)
            rn_buffer_format(&text, "\t%s", sets->genes[sets->gene[m]]);
        rn_buffer_text(&text, "\n");
    }
    return emit_text(sim->job, "sets.gmt", &text);
}

static int emit_regulators(const rn_simulation *sim)
{
    rn_buffer text = {0};
    for (size_t g = 0; g < sim->regulator_count; g++)
        rn_buffer_format(&text, "%s\n", sim->genes[g]);
    return emit_text(sim->job, "regulators.txt", &text);
}

static int emit_pairs(const rn_simulation *sim, bool known)
{
    rn_rows *rows = known ? rn_rows_begin("known", "regulator target sign")
                          : rn_rows_begin("asked", "regulator target");
    for (size_t p = 0; p < sim->pairs.count; p++) {
        const rn_simulate_link *pair = &sim->pairs.items[p];
        if (pair->known != known)
            continue;
        rn_rows_text(rows, sim->genes[pair->regulator]);
        rn_rows_text(rows, sim->genes[pair->target]);
        if (known)
            rn_rows_number(rows, pair->weight > 0 ? 1 : -1);
    }
    return rn_job_emit(sim->job, RN_SIMULATE_FILES, rn_rows_end(rows, sim->job, "table"));
}

int rn_simulate_emit_files(const rn_simulation *simulation)
{
    int status = RN_OK;
    for (size_t s = 0; s < simulation->series_count && !status; s++)
        status = emit_series(simulation, &simulation->series[s]);
    if (!status && simulation->sets.set_count > 0)
        status = emit_sets(simulation);
    if (!status && simulation->regulator_count > 0)
        status = emit_regulators(simulation);
    if (!status && simulation->pairs.count > 0)
        status = emit_pairs(simulation, true);
    if (!status && simulation->pairs.count > 0)
        status = emit_pairs(simulation, false);
    return status;
}
