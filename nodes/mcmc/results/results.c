#include "nodes/mcmc/results/results.h"

#include <stdio.h>
#include <string.h>

typedef struct verdict {
    bool sampled, converged;
    size_t steps, targets, unsettled;
    double error;
    char text[320];
} verdict;

static void judge_target(verdict *self, const rn_mcmc_inference *inference, size_t gene,
                         double tolerance)
{
    const rn_mcmc_network *networks[] = {&inference->dynamic, &inference->steady};
    double weights[] = {1 - inference->mix, inference->mix}, error = 0;
    for (size_t n = 0; n < 2; n++) {
        if (!networks[n]->targets)
            continue;
        error += weights[n] * networks[n]->targets[gene].error;
        self->steps = rn_max(self->steps, networks[n]->targets[gene].steps);
    }
    self->targets++;
    self->unsettled += error > tolerance;
    self->error = fmax(self->error, error);
}

static verdict judge(const rn_mcmc_inference *inference, const rn_mcmc_settings *settings,
                     const rn_mcmc_plan *plan)
{
    verdict self = {.sampled = settings->method < RN_MCMC_EXHAUSTIVE};
    for (size_t g = plan->shard.index; g < inference->genes.gene_count; g += plan->shard.count)
        judge_target(&self, inference, g, plan->tolerance);
    self.converged = self.sampled && (plan->chains > 1 || !self.steps) && !self.unsettled;
    if (!self.sampled)
        snprintf(self.text, sizeof self.text,
                 "A search found one network, so its edges carry no measure of doubt.");
    else if (!self.steps)
        snprintf(self.text, sizeof self.text,
                 "Every parent set was summed, so the probabilities are exact and no chains had to "
                 "converge.");
    else if (plan->chains == 1)
        snprintf(self.text, sizeof self.text, "One chain ran, so convergence was not checked.");
    else if (self.converged)
        snprintf(self.text, sizeof self.text,
                 "The %zu chains converged: no edge probability has a standard error above %g.",
                 plan->chains, plan->tolerance);
    else
        snprintf(
            self.text, sizeof self.text,
            "The %zu chains have not converged for %zu of %zu targets: an edge probability has "
            "a standard error of up to %.2g, against a tolerance of %g. Raise --effort to run "
            "them longer.",
            plan->chains, self.unsettled, self.targets, self.error, plan->tolerance);
    return self;
}

static const char *kind_of(const rn_mcmc_inference *inference)
{
    if (!inference->dynamic.targets)
        return "static";
    return rn_mcmc_static_count(&inference->data) ? "mixed" : "dynamic";
}

static const char *description_of(const rn_mcmc_inference *inference)
{
    return (inference->dynamic.targets ? &inference->dynamic : &inference->steady)->description;
}

static rn_frame *facts_frame(const rn_mcmc_inference *inference, const rn_mcmc_plan *plan,
                             const verdict *outcome)
{
    rn_packer *packer = rn_job_result(plan->job, "facts", "network");
    rn_pack_open_map(packer, "facts");
    rn_pack_open_map(packer, "convergence");
    rn_pack_text(packer, "verdict", outcome->text);
    if (outcome->sampled) {
        rn_pack_flag(packer, "converged", outcome->converged);
        rn_pack_integer(packer, "chains", (int64_t)plan->chains);
        rn_pack_integer(packer, "sweeps", (int64_t)outcome->steps);
    }
    if (outcome->sampled && plan->chains > 1) {
        rn_pack_number(packer, "largest_error", outcome->error);
        rn_pack_number(packer, "tolerance", plan->tolerance);
        rn_pack_integer(packer, "unsettled", (int64_t)outcome->unsettled);
    }
    rn_pack_close(packer);
    rn_pack_open_map(packer, "network");
    rn_pack_text(packer, "kind", kind_of(inference));
    rn_pack_text(packer, "score", inference->score);
    rn_pack_text(packer, "model", description_of(inference));
    rn_pack_integer(packer, "genes", (int64_t)inference->genes.gene_count);
    rn_pack_integer(packer, "regulators", (int64_t)inference->genes.regulator_count);
    rn_pack_integer(packer, "transitions", (int64_t)rn_mcmc_transition_count(&inference->data));
    rn_pack_integer(packer, "static_samples", (int64_t)rn_mcmc_static_count(&inference->data));
    rn_pack_number(packer, "static_weight", inference->mix);
    rn_pack_close(packer);
    rn_pack_close(packer);
    return rn_pack_end(packer);
}

static rn_frame *summary_frame(const rn_mcmc_plan *plan, const verdict *outcome)
{
    const char *line = outcome->text;
    rn_packer *packer = rn_job_result(plan->job, "summary", "network");
    rn_pack_texts(packer, "lines", &line, 1);
    return rn_pack_end(packer);
}

static int emit_forecast(rn_job *job, const rn_mcmc_forecast *forecast, const char *method,
                         const double *predicted)
{
    char key[64];
    snprintf(key, sizeof key, "network time points/%s", method);
    rn_packer *packer = rn_job_result(job, "scores", key);
    rn_pack_text(packer, "task", "network time points");
    rn_pack_text(packer, "method", method);
    rn_pack_vector(packer, "predicted", predicted, forecast->count);
    rn_pack_vector(packer, "observed", forecast->observed, forecast->count);
    return rn_job_emit(job, 0, rn_pack_end(packer));
}

static int emit_mixtures(const rn_mcmc_inference *inference, const rn_mcmc_settings *settings,
                         const rn_mcmc_plan *plan)
{
    int status = RN_OK;
    for (long step = 0; !status && step <= settings->mix_steps; step++) {
        double mix = (double)step / (double)settings->mix_steps;
        char name[128];
        snprintf(name, sizeof name, "%.100s-mix-%.2f", settings->name, mix);
        status = rn_mcmc_emit_edges(inference, settings, plan, name, mix, false);
    }
    return status;
}

int rn_mcmc_emit_results(const rn_mcmc_inference *inference, const rn_mcmc_settings *settings,
                         const rn_mcmc_plan *plan)
{
    const rn_mcmc_forecast *forecast = &inference->forecast;
    verdict outcome = judge(inference, settings, plan);
    bool leads = strcmp(settings->name, "edges") == 0;
    int status = rn_mcmc_emit_edges(inference, settings, plan, settings->name, inference->mix,
                                    leads && outcome.sampled && plan->chains > 1);
    if (!status && settings->mix_steps && inference->dynamic.targets && inference->steady.targets)
        status = emit_mixtures(inference, settings, plan);
    if (status || !leads)
        return status;
    status = rn_job_emit(plan->job, 0, facts_frame(inference, plan, &outcome));
    if (!status)
        status = rn_job_emit(plan->job, 0, summary_frame(plan, &outcome));
    if (!status && forecast->count)
        status = emit_forecast(plan->job, forecast, "network", forecast->predicted);
    if (!status && forecast->count)
        status = emit_forecast(plan->job, forecast, "last value", forecast->previous);
    return status;
}
