#include "nodes/mcmc/draw.h"

#include "numerics/vectorize.h"

enum { LANES = 16 };

/* Log odds this far below the best give the weight 0. */
static const float NEGLIGIBLE = 60;

rn_mcmc_draw *rn_mcmc_draws_new(size_t draws, size_t candidates, rn_arena *arena)
{
    size_t blocks = rn_blocks(candidates, LANES),
           size = (blocks + rn_blocks(blocks, LANES)) * LANES;
    rn_mcmc_draw *made = RN_NEW(arena, rn_mcmc_draw, draws);
    float *room = RN_NEW(arena, float, draws *size);
    if (arena->failed)
        return NULL;
    for (size_t d = 0; d < draws; d++)
        made[d] = (rn_mcmc_draw){candidates, room + d * size, room + d * size + blocks * LANES, 0};
    return made;
}

RN_VECTORIZED static void exponentiate(float *weights, float most, size_t size)
{
    /* In one loop the compiler would clamp after the exponential, which is slow near underflow. */
#pragma omp simd
    for (size_t j = 0; j < size; j++)
        weights[j] = weights[j] - most > -NEGLIGIBLE ? weights[j] - most : -NEGLIGIBLE;
#pragma omp simd simdlen(LANES)
    for (size_t j = 0; j < size; j++)
        weights[j] = expf(weights[j]) * (float)(weights[j] > -NEGLIGIBLE);
}

void rn_mcmc_exponentiate(float *weights, float most, size_t count)
{
    exponentiate(weights, most, count);
}

RN_VECTORIZED static void weigh(rn_mcmc_draw *draw, float none)
{
    size_t blocks = rn_blocks(draw->count, LANES), size = blocks * LANES;
    float *weights = draw->weights, most = 0;
    for (size_t j = draw->count; j < size; j++)
        weights[j] = RN_MCMC_NEVER;
#pragma omp simd reduction(max : most)
    for (size_t j = 0; j < size; j++)
        most = weights[j] > most ? weights[j] : most;
    exponentiate(weights, most, size);
    draw->total = most < NEGLIGIBLE ? none * expf(-most) : 0;
    for (size_t b = 0; b < blocks; b++) {
        float eighths[LANES / 2];
        for (size_t j = 0; j < LANES / 2; j++)
            eighths[j] = weights[b * LANES + j] + weights[b * LANES + LANES / 2 + j];
        draw->block_weights[b] = (eighths[0] + eighths[4] + (eighths[1] + eighths[5])) +
                                 (eighths[2] + eighths[6] + (eighths[3] + eighths[7]));
        draw->total += draw->block_weights[b];
    }
}

void rn_mcmc_draw_weigh(rn_mcmc_draw *draw, size_t droppable)
{
    /* Each outcome is weighted by its chance of leading back to the same drop. */
    weigh(draw, (float)(droppable + 2) / (float)(droppable + 1));
}

RN_VECTORIZED static void add_chances(const rn_mcmc_draw *draw, double *sums)
{
    const float *weights = draw->weights;
    float scale = 1 / draw->total;
    size_t count = draw->count;
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        sums[j] += weights[j] * scale;
}

void rn_mcmc_draw_parent(const rn_mcmc_draw *draw, rn_mcmc_set *parents, rn_random *random,
                         double *sums)
{
    if (sums) {
        add_chances(draw, sums);
        for (size_t i = 0; i < parents->count; i++)
            sums[parents->items[i]]++;
    }
    float left = (float)rn_random_uniform(random) * draw->total;
    size_t blocks = rn_blocks(draw->count, LANES), block = 0, chosen = RN_NONE;
    while (block < blocks && left >= draw->block_weights[block])
        left -= draw->block_weights[block++];
    for (size_t j = block * LANES; block < blocks && j < (block + 1) * LANES && left >= 0; j++) {
        chosen = draw->weights[j] > 0 ? j : chosen;
        left -= draw->weights[j];
    }
    if (chosen != RN_NONE)
        rn_mcmc_set_add(parents, chosen);
}
