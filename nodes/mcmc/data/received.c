#include "nodes/mcmc/data/received.h"

#include "study/table.h"
#include "study/values.h"

#include <stdlib.h>
#include <string.h>

/* Of a likely edge that comes without one, and at least of a lagged pair that was given as known.
 */
static const double USUAL_PROBABILITY = 0.5, KNOWN_PROBABILITY = 0.9;

int rn_mcmc_received_add_pair(rn_mcmc_received *received, const rn_frame *frame,
                              rn_mcmc_claim claim, rn_error *error)
{
    const char *regulator = rn_frame_text(frame, "regulator");
    const char *target = rn_frame_text(frame, "target");
    double probability = rn_frame_number(frame, "probability");
    if (!regulator || !target)
        return rn_fail(error, RN_ERROR_INPUT, "an edge needs a regulator and a target");
    if (claim == RN_MCMC_LIKELY && (probability < 0 || probability > 1))
        return rn_fail(error, RN_ERROR_INPUT, "the probability of %s -> %s is %g, not from 0 to 1",
                       regulator, target, probability);
    size_t from = rn_names_add(&received->names, regulator),
           to = rn_names_add(&received->names, target);
    if (from == RN_NONE || to == RN_NONE ||
        !RN_GROW(received->pairs, received->pair_capacity, received->pair_count + 1))
        return RN_ERROR_MEMORY;
    received->pairs[received->pair_count++] =
        (rn_mcmc_pair){received->names.items[from], received->names.items[to], claim,
                       isnan(probability) ? USUAL_PROBABILITY : probability};
    return RN_OK;
}

int rn_mcmc_received_copy(const rn_mcmc_received *received, rn_mcmc_received *copy)
{
    if (!RN_GROW(copy->pairs, copy->pair_capacity, received->pair_count))
        return RN_ERROR_MEMORY;
    for (; copy->pair_count < received->pair_count; copy->pair_count++)
        copy->pairs[copy->pair_count] = received->pairs[copy->pair_count];
    int status = rn_shelf_copy(&received->shelf, &copy->shelf);
    return status ? status : rn_shelf_copy(&received->chosen, &copy->chosen);
}

void rn_mcmc_received_free(rn_mcmc_received *received)
{
    rn_shelf_free(&received->shelf);
    rn_shelf_free(&received->chosen);
    rn_names_free(&received->names);
    free(received->pairs);
}

/* A table that did not come has no rows. */
static int read_table(const rn_mcmc_received *received, const char *type, const char *key,
                      rn_arena *arena, rn_table *table, rn_error *error)
{
    const rn_frame *frame = rn_shelf_get(&received->shelf, type, key);
    *table = (rn_table){0};
    return frame ? rn_table_read(frame, arena, table, error) : RN_OK;
}

static int read_knowledge(const rn_mcmc_received *received, rn_arena *arena,
                          rn_mcmc_knowledge *knowledge, rn_error *error)
{
    rn_table lagged;
    int status = read_table(received, "lag", "pairs", arena, &lagged, error);
    if (status)
        return status;
    rn_mcmc_pair *pairs = RN_NEW(arena, rn_mcmc_pair, received->pair_count + lagged.row_count);
    if (!pairs)
        return RN_ERROR_MEMORY;
    *knowledge = (rn_mcmc_knowledge){.pairs = pairs};
    for (size_t i = 0; i < received->pair_count; i++)
        pairs[knowledge->pair_count++] = received->pairs[i];
    for (size_t row = 0; row < lagged.row_count; row++) {
        rn_mcmc_pair pair = {rn_column_text(rn_table_column(&lagged, "regulator"), row),
                             rn_column_text(rn_table_column(&lagged, "target"), row),
                             RN_MCMC_LAGGED,
                             rn_column_number(rn_table_column(&lagged, "probability"), row)};
        if (rn_column_number(rn_table_column(&lagged, "known"), row) == 1)
            pair.probability = fmax(pair.probability, KNOWN_PROBABILITY);
        if (pair.regulator && pair.target && !isnan(pair.probability))
            pairs[knowledge->pair_count++] = pair;
    }
    const rn_frame *listed = rn_shelf_get(&received->shelf, "regulators", NULL);
    if (!listed)
        return RN_OK;
    const rn_value *list = rn_frame_get(listed, "genes");
    knowledge->regulators = (rn_texts){rn_texts_of(list, arena), rn_value_count(list)};
    return knowledge->regulators.items ? RN_OK : rn_fail_key(error, arena, listed, "genes");
}

static int read_clock(const rn_mcmc_received *received, rn_arena *arena, rn_mcmc_data *data,
                      rn_error *error)
{
    rn_table table;
    int status = read_table(received, "table", "timescales", arena, &table, error);
    for (size_t row = 0; !status && row < table.row_count; row++) {
        const char *series = rn_column_text(rn_table_column(&table, "series"), row);
        double factor = rn_column_number(rn_table_column(&table, "factor"), row);
        for (size_t t = 0; series && factor > 0 && isfinite(factor) && t < data->track_count; t++)
            if (strcmp(series, data->series_names[data->tracks[t].series]) == 0)
                data->tracks[t].slowness = factor;
    }
    return status;
}

/* Gives each of the study's genes a mark if it is to be taken. NULL takes all. */
static int choose_genes(rn_job *job, const rn_mcmc_received *received, const rn_study *study,
                        const rn_mcmc_knowledge *knowledge, rn_arena *arena, bool **marks,
                        rn_error *error)
{
    const rn_frame *chosen = rn_shelf_get(&received->chosen, "regulators", NULL);
    if (!chosen)
        return RN_OK;
    const rn_value *list = rn_frame_get(chosen, "genes");
    rn_texts names = {rn_texts_of(list, arena), rn_value_count(list)},
             genes = {study->genes, study->gene_count};
    *marks = RN_NEW(arena, bool, study->gene_count);
    if (!names.items || arena->failed)
        return rn_fail_key(error, arena, chosen, "genes");
    int status = rn_mcmc_mark_genes(job, "genes", names, genes, *marks, arena, error);
    if (status || !knowledge->regulators.items)
        return status;
    return rn_mcmc_mark_genes(NULL, "regulators", knowledge->regulators, genes, *marks, arena,
                              error);
}

int rn_mcmc_received_read(rn_job *job, const rn_mcmc_received *received,
                          rn_mcmc_imputation imputation, rn_arena *kept, rn_arena *brief,
                          rn_mcmc_data *data, rn_mcmc_knowledge *knowledge, rn_error *error)
{
    rn_study study;
    bool *chosen = NULL;
    int status = rn_study_read(&received->shelf, brief, &study, error);
    if (!status)
        status = read_knowledge(received, brief, knowledge, error);
    if (!status)
        status = choose_genes(job, received, &study, knowledge, brief, &chosen, error);
    if (!status)
        status = rn_mcmc_data_build(job, &study, chosen, imputation, kept, data, error);
    if (status)
        return status;
    data->ordered = rn_frame_flag(rn_shelf_get(&received->shelf, "series", NULL), "ordered");
    if (data->constant_count)
        rn_job_note(job, "%zu of the %zu variables do not vary, and are left out of the network",
                    data->constant_count, data->constant_count + data->gene_count);
    if (data->missing_count && !data->categories)
        rn_job_note(job, "%zu missing values were imputed for use as regulators of the network",
                    data->missing_count);
    return read_clock(received, brief, data, error);
}
