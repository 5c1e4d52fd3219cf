#include "nodes/lag/tables.h"
#include "study/table.h"

enum { BINS = 9 };

static const double bin_edges[BINS + 1] = {0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1};

static rn_frame *timescales_frame(rn_job *job, const rn_lag_model *model)
{
    rn_rows *rows = rn_rows_begin("timescales", "series factor low high determined duration");
    for (size_t s = 0; s < model->shapes.series_count; s++) {
        const rn_lag_timescale *timescale = &model->timescales[s];
        rn_rows_text(rows, model->shapes.series[s].curves->name);
        rn_rows_number(rows, timescale->factor);
        rn_rows_number(rows, timescale->low);
        rn_rows_number(rows, timescale->high);
        rn_rows_number(rows, timescale->determined);
        rn_rows_number(rows, model->shapes.series[s].duration);
    }
    return rn_rows_end(rows, job, "table");
}

static rn_frame *scores_frame(rn_job *job, const rn_lag_model *model, const char *key,
                              const char *method, const double *evidence)
{
    const rn_lag_held_out *held = &model->held_out;
    rn_packer *packer = rn_job_result(job, "scores", key);
    rn_pack_text(packer, "task", "known pairs");
    rn_pack_text(packer, "method", method);
    rn_pack_vector(packer, "label", held->labels, held->count);
    double *scores = rn_pack_reserve(packer, "score", held->count);
    for (size_t i = 0; scores && i < held->count; i++)
        scores[i] = rn_lag_probability(rn_lag_asked_prior(&model->settings), evidence[i]);
    return rn_pack_end(packer);
}

/* Decoys are weighted so that the known pairs' share is the prior. */
static rn_frame *calibration_frame(rn_job *job, const rn_lag_model *model, double known)
{
    const rn_lag_held_out *held = &model->held_out;
    double prior = rn_lag_asked_prior(&model->settings);
    double decoy_weight = known * (1 - prior) / (prior * ((double)held->count - known));
    struct {
        double pairs, weight, stated, known;
    } bins[BINS] = {0};
    for (size_t i = 0; i < held->count; i++) {
        double probability = rn_lag_probability(prior, held->joined[i]);
        double weight = held->labels[i] > 0 ? 1 : decoy_weight;
        size_t bin = 0;
        while (bin + 1 < BINS && probability >= bin_edges[bin + 1])
            bin++;
        bins[bin].pairs++;
        bins[bin].weight += weight;
        bins[bin].stated += weight * probability;
        bins[bin].known += held->labels[i];
    }
    rn_rows *rows = rn_rows_begin("calibration", "low high pairs stated observed");
    for (size_t bin = 0; bin < BINS; bin++) {
        if (bins[bin].pairs == 0)
            continue;
        rn_rows_number(rows, bin_edges[bin]);
        rn_rows_number(rows, bin_edges[bin + 1]);
        rn_rows_number(rows, bins[bin].pairs);
        rn_rows_number(rows, bins[bin].stated / bins[bin].weight);
        rn_rows_number(rows, bins[bin].known / bins[bin].weight);
    }
    return rn_rows_end(rows, job, "table");
}

int rn_lag_emit_model(rn_job *job, const rn_lag_model *model)
{
    const rn_lag_held_out *held = &model->held_out;
    double known = 0;
    for (size_t i = 0; i < held->count; i++)
        known += held->labels[i];
    int status = rn_job_emit(job, RN_LAG_RESULTS, timescales_frame(job, model));
    if (known == 0 || known == (double)held->count)
        return status;
    if (status == RN_OK)
        status =
            rn_job_emit(job, RN_LAG_RESULTS,
                        scores_frame(job, model, "known pairs/joined", "joined", held->joined));
    if (status == RN_OK)
        status =
            rn_job_emit(job, RN_LAG_RESULTS,
                        scores_frame(job, model, "known pairs/curves", "curves", held->curves));
    if (status == RN_OK)
        status = rn_job_emit(job, RN_LAG_RESULTS, calibration_frame(job, model, known));
    return status;
}
