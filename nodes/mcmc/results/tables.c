#include "nodes/mcmc/results/results.h"

#include "study/table.h"

#include <stdlib.h>

/* A larger network keeps the best edges of each target, and at least so many. */
enum { MOST_ROWS = 250000, FEWEST_A_TARGET = 20 };
/* The table of the chains has about so many rows. */
enum { CHAIN_ROWS = 500 };

/* A direction is open if the reverse has this share of the pair's probability. */
static const double OPEN_SHARE = 0.1;

typedef struct ranked {
    double probability;
    size_t regulator;
} ranked;

typedef struct mixture {
    const rn_mcmc_inference *inference;
    double mix;
} mixture;

static double mixed(const mixture *self, size_t gene, size_t j, bool first_half)
{
    const rn_mcmc_network *networks[] = {&self->inference->dynamic, &self->inference->steady};
    double weights[] = {1 - self->mix, self->mix}, sum = 0;
    for (size_t n = 0; n < 2; n++) {
        const rn_mcmc_target *target = weights[n] > 0 ? &networks[n]->targets[gene] : NULL;
        if (target)
            sum += weights[n] * (first_half ? target->first_half : target->probability)[j];
    }
    return fmin(sum, 1);
}

/* The network that gives an edge most of its probability. */
static const rn_mcmc_network *main_source(const mixture *self, size_t gene, size_t j)
{
    const rn_mcmc_inference *inference = self->inference;
    bool steady = self->mix == 1 ||
                  (self->mix > 0 && self->mix * inference->steady.targets[gene].probability[j] >
                                        mixed(self, gene, j, false) / 2);
    return steady ? &inference->steady : &inference->dynamic;
}

static bool is_undecided(const rn_mcmc_network *network, size_t gene, size_t j)
{
    const rn_mcmc_model *model = &network->model;
    size_t own = model->regulator_of[gene];
    if (!model->acyclic || own == RN_NONE)
        return false;
    const rn_mcmc_target *to = &network->targets[gene];
    const rn_mcmc_target *from = &network->targets[model->regulators[j]];
    double either = to->probability[j] + from->probability[own];
    double weaker = fminf(to->probability[j], from->probability[own]);
    bool equivalent = to->undecided[j] + from->undecided[own] > either / 2;
    return equivalent || weaker > OPEN_SHARE * either;
}

/* Rows are sorted on the digits that are written, so that shards merge in the same order. */
static double six_digits(double probability)
{
    if (probability < 1e-15)
        return 0;
    double scale = 1e6;
    while (probability * scale < 1e5)
        scale *= 10;
    return round(probability * scale) / scale;
}

static int compare_ranked(const void *a, const void *b)
{
    const ranked *first = a, *second = b;
    if (first->probability != second->probability)
        return first->probability > second->probability ? -1 : 1;
    return first->regulator < second->regulator ? -1 : 1;
}

static size_t rank_regulators(const mixture *self, size_t gene, ranked *ranking)
{
    const rn_mcmc_model *model = &self->inference->genes;
    size_t count = 0;
    for (size_t j = 0; j < model->regulator_count; j++)
        if (model->regulators[j] != gene)
            ranking[count++] = (ranked){six_digits(mixed(self, gene, j, false)), j};
    qsort(ranking, count, sizeof *ranking, compare_ranked);
    return count;
}

static void add_edge(rn_rows *rows, const mixture *self, size_t gene, ranked edge)
{
    const rn_mcmc_model *model = &self->inference->genes;
    const rn_mcmc_network *source = main_source(self, gene, edge.regulator);
    int8_t sign = source->targets[gene].sign[edge.regulator];
    rn_rows_text(rows, model->genes[model->regulators[edge.regulator]]);
    rn_rows_text(rows, model->genes[gene]);
    rn_rows_number(rows, edge.probability);
    rn_rows_number(rows, sign ? (double)sign : NAN);
    rn_rows_text(rows, is_undecided(source, gene, edge.regulator) ? "undecided" : "decided");
}

static void add_halves(rn_rows *rows, const mixture *self, size_t chains, size_t gene, ranked edge)
{
    const rn_mcmc_model *model = &self->inference->genes;
    size_t half = chains / 2;
    double first = mixed(self, gene, edge.regulator, true);
    double second =
        ((double)chains * edge.probability - (double)half * first) / (double)(chains - half);
    rn_rows_text(rows, model->genes[model->regulators[edge.regulator]]);
    rn_rows_text(rows, model->genes[gene]);
    rn_rows_number(rows, first);
    rn_rows_number(rows, fmin(fmax(second, 0), 1));
}

static int emit_rows(const rn_mcmc_plan *plan, rn_rows *rows, const char *type, rn_split split)
{
    int status = rn_job_emit(plan->job, 0, rn_rows_end(rows, plan->job, type));
    return status ? status : rn_job_emit(plan->job, 0, rn_split_frame(plan->job, &split));
}

int rn_mcmc_emit_edges(const rn_mcmc_inference *inference, const rn_mcmc_settings *settings,
                       const rn_mcmc_plan *plan, const char *name, double mix, bool with_chains)
{
    const rn_mcmc_model *model = &inference->genes;
    mixture self = {inference, mix};
    size_t top = settings->top ? (size_t)settings->top
                               : rn_max(MOST_ROWS / model->gene_count, FEWEST_A_TARGET);
    size_t compared = rn_max(CHAIN_ROWS / model->gene_count, 1);
    ranked *ranking = malloc(model->regulator_count * sizeof *ranking);
    if (!ranking)
        return RN_ERROR_MEMORY;
    rn_rows *edges = rn_rows_begin(name, "regulator target probability sign direction");
    rn_rows *halves = with_chains ? rn_rows_begin("chains", "regulator target first second") : NULL;
    for (size_t g = plan->shard.index; g < model->gene_count && !rn_job_cancelled(plan->job);
         g += plan->shard.count) {
        size_t count = rn_min(rank_regulators(&self, g, ranking), top);
        for (size_t i = 0; i < count; i++)
            add_edge(edges, &self, g, ranking[i]);
        for (size_t i = 0; with_chains && i < rn_min(count, compared); i++)
            add_halves(halves, &self, plan->chains, g, ranking[i]);
    }
    free(ranking);
    if (rn_job_cancelled(plan->job)) {
        rn_frame_release(rn_rows_end(edges, plan->job, "edges"));
        rn_frame_release(rn_rows_end(halves, plan->job, "table"));
        return RN_ERROR_CANCELLED;
    }
    int status = emit_rows(plan, edges, "edges",
                           (rn_split){.table = name, .order = "target -probability regulator"});
    int later = with_chains ? emit_rows(plan, halves, "table",
                                        (rn_split){.table = "chains", .order = "target"})
                            : RN_OK;
    if (with_chains && top + 1 < model->regulator_count)
        rn_job_note(plan->job,
                    "the table of edges has the %zu likeliest regulators of each target; --top "
                    "sets how many",
                    top);
    return status ? status : later;
}
