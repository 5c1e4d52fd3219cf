#include "nodes/mcmc/posterior.h"

#include <math.h>

rn_mcmc_target *rn_mcmc_targets_new(const rn_mcmc_model *model, rn_shard shard, rn_arena *arena)
{
    size_t count = model->regulator_count;
    rn_mcmc_target *targets = RN_NEW(arena, rn_mcmc_target, model->gene_count);
    for (size_t g = 0; !arena->failed && g < model->gene_count; g++) {
        /* An acyclic edge is judged against its reverse, which may be another shard's. */
        if (!rn_shard_owns(shard, g) && !(model->acyclic && model->regulator_of[g] != RN_NONE))
            continue;
        float *room = rn_arena_new(arena, count, 3 * sizeof(float) + sizeof(int8_t));
        if (room)
            targets[g] = (rn_mcmc_target){.probability = room,
                                          .first_half = room + count,
                                          .undecided = room + 2 * count,
                                          .sign = (int8_t *)(room + 3 * count)};
    }
    return arena->failed ? NULL : targets;
}

double rn_mcmc_target_record(rn_mcmc_target *target, size_t regulators, const double *sums,
                             size_t stride, size_t chains, size_t draws)
{
    size_t half = rn_max(chains / 2, 1);
    double largest = 0, count = (double)chains, scale = 1 / (double)draws;
    for (size_t j = 0; j < regulators; j++) {
        double sum = 0, squares = 0, first = 0;
        for (size_t c = 0; c < chains; c++) {
            double mean = sums[c * stride + j] * scale;
            sum += mean;
            squares += mean * mean;
            first += c < half ? mean : 0;
        }
        if (squares - sum * sum / count > largest)
            largest = squares - sum * sum / count;
        if (target->probability) {
            target->probability[j] = (float)(sum / count);
            target->first_half[j] = (float)(first / (double)half);
        }
    }
    target->error = chains > 1 ? sqrt(largest / (count - 1) / count) : 0;
    return target->error;
}
