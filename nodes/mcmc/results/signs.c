#include "nodes/mcmc/results/signs.h"

#include "nodes/mcmc/score/regression.h"

enum { BLOCK = 16 };

typedef struct signer {
    const rn_mcmc_model *model;
    const rn_mcmc_plan *plan;
    rn_mcmc_target *targets;
} signer;

static int8_t sign_of(double effect)
{
    return (int8_t)((effect > 0) - (effect < 0));
}

static void sign_target(const rn_mcmc_model *model, const void *family, void *scratch,
                        rn_mcmc_target *target)
{
    rn_mcmc_set likely = {0};
    for (size_t j = model->regulator_count;
         j < model->score.candidate_count && likely.count < RN_MCMC_SET_SIZE / 2; j++)
        rn_mcmc_set_add(&likely, j);
    for (size_t j = 0; j < model->regulator_count && likely.count < RN_MCMC_SET_SIZE; j++)
        if (target->probability[j] > 0.5F)
            rn_mcmc_set_add(&likely, j);
    const double *effects = rn_mcmc_regression_effects(family, scratch, &likely);
    for (size_t j = 0; j < model->regulator_count; j++)
        target->sign[j] = sign_of(effects[j]);
    for (size_t place = likely.count; place-- && likely.items[place] < model->regulator_count;) {
        rn_mcmc_set others = likely;
        rn_mcmc_set_remove(&others, place);
        effects = rn_mcmc_regression_effects(family, scratch, &others);
        target->sign[likely.items[place]] = sign_of(effects[likely.items[place]]);
    }
}

static int sign_block(void *context, size_t block)
{
    const signer *self = context;
    const rn_mcmc_model *model = self->model;
    rn_arena arena = {0};
    void *scratch = model->score.scratch(model->score.data, &arena);
    for (size_t g = block * BLOCK; g < rn_min(model->gene_count, (block + 1) * BLOCK); g++) {
        if (!rn_shard_owns(self->plan->shard, g))
            continue;
        const void *family = model->score.family(model->score.data, g, &arena);
        if (!arena.failed)
            sign_target(model, family, scratch, &self->targets[g]);
    }
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    rn_arena_free(&arena);
    return status;
}

int rn_mcmc_find_signs(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                       rn_mcmc_target *targets)
{
    return rn_job_parallel(plan->job, rn_blocks(model->gene_count, BLOCK), sign_block,
                           &(signer){model, plan, targets});
}
