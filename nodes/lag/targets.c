#include "nodes/lag/targets.h"

#include <stdlib.h>

#include "base/names.h"
#include "nodes/lag/profiles.h"
#include "numerics/linear.h"
#include "numerics/vectorize.h"

enum { COVARIANCE_GENES = 2048, COVARIANCE_ROWS = 64 };

typedef struct rn_lag_gene_links {
    size_t target_count;
    float *sum; /* of its known targets' profiles */
    double square;
    float *signed_sum;
    size_t activated, repressed;
    size_t regulator_count;
    size_t *regulators;
} rn_lag_gene_links;

/* The length is a multiple of 16. */
RN_INLINE float dot(const float *a, const float *b, size_t length)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_target(rn_lag_gene_links *regulator, const float *profile, size_t length, int sign)
{
    regulator->activated += sign > 0;
    regulator->repressed += sign < 0;
    for (size_t i = 0; i < length; i++) {
        regulator->sum[i] += profile[i];
        regulator->signed_sum[i] += (float)sign * profile[i];
    }
}

static int link_genes(rn_lag_targets *targets, rn_arena *arena)
{
    rn_lag_gene_links *links = targets->links;
    const rn_lag_pair *end = targets->known + targets->known_count;
    size_t regulators = 0, length = targets->length;
    for (const rn_lag_pair *pair = targets->known; pair < end; pair++) {
        regulators += links[pair->regulator].target_count++ == 0;
        links[pair->target].regulator_count++;
    }
    float *sums = RN_NEW(arena, float, (2 * regulators * length));
    size_t *lists = RN_NEW(arena, size_t, targets->known_count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t g = 0; g < targets->gene_count; g++) {
        links[g].sum = sums;
        links[g].regulators = lists;
        sums += links[g].target_count > 0 ? length : 0;
        links[g].signed_sum = sums;
        sums += links[g].target_count > 0 ? length : 0;
        lists += links[g].regulator_count;
        links[g].regulator_count = 0;
    }
    for (const rn_lag_pair *pair = targets->known; pair < end; pair++) {
        rn_lag_gene_links *target = &links[pair->target];
        target->regulators[target->regulator_count++] = pair->regulator;
        add_target(&links[pair->regulator], targets->profiles + pair->target * length, length,
                   pair->sign);
    }
    for (size_t g = 0; g < targets->gene_count; g++)
        if (links[g].target_count > 0)
            links[g].square = dot(links[g].sum, links[g].sum, length);
    return RN_OK;
}

/* From genes at even steps through the list. */
static int cover_rows(void *context, size_t block)
{
    const rn_lag_targets *targets = context;
    size_t length = targets->length, first = block * COVARIANCE_ROWS;
    size_t step = rn_blocks(targets->gene_count, COVARIANCE_GENES);
    size_t count = rn_blocks(targets->gene_count, step);
    rn_multiply_floats(RN_AtB, rn_min(COVARIANCE_ROWS, length - first), length, count,
                       1 / (float)count, targets->profiles + first, step * length,
                       targets->profiles, step * length, 0, targets->covariance + first * length,
                       length);
    return RN_OK;
}

int rn_lag_targets_build(rn_job *job, const rn_lag_shapes *shapes, const rn_lag_pair *known,
                         size_t known_count, rn_arena *arena, rn_lag_targets *targets)
{
    size_t length = rn_lag_profile_length(shapes, RN_LAG_LONGEST_PROFILE);
    *targets = (rn_lag_targets){
        .gene_count = shapes->gene_count,
        .length = length,
        .profiles = RN_NEW(arena, float, (shapes->gene_count * length)),
        .covariance = RN_NEW(arena, float, (length * length)),
        .known = known,
        .known_count = known_count,
        .links = RN_NEW(arena, rn_lag_gene_links, shapes->gene_count),
    };
    if (arena->failed)
        return RN_ERROR_MEMORY;
    int status = rn_lag_profiles_fill(job, shapes, length, targets->profiles);
    if (status == RN_OK)
        status = rn_job_parallel(job, rn_blocks(length, COVARIANCE_ROWS), cover_rows, targets);
    if (status != RN_OK)
        return status;
    targets->spread = sqrt(dot(targets->covariance, targets->covariance, length * length) + 1e-12);
    return link_genes(targets, arena);
}

bool rn_lag_has_targets(const rn_lag_targets *targets, size_t regulator)
{
    return targets->links[regulator].target_count > 0;
}

bool rn_lag_is_known(const rn_lag_targets *targets, size_t regulator, size_t target)
{
    const rn_lag_gene_links *links = &targets->links[target];
    for (size_t i = 0; i < links->regulator_count; i++)
        if (links->regulators[i] == regulator)
            return true;
    return false;
}

RN_VECTORIZED static void measure_sum(const rn_lag_targets *targets, rn_lag_regulon *regulon)
{
    size_t length = targets->length;
    double variance = 0;
    for (size_t i = 0; i < length; i++) {
        const float *row = targets->covariance + i * length;
        size_t left = i - i % 16; /* the matrix is symmetric, in blocks of 16 */
        variance += regulon->sum[i] *
                    (2 * dot(row, regulon->sum, left) + dot(row + left, regulon->sum + left, 16));
    }
    regulon->spread = sqrt(fmax(variance, 0) + 1e-9);
    regulon->square = dot(regulon->sum, regulon->sum, length);
}

void rn_lag_regulon_of(const rn_lag_targets *targets, size_t regulator, size_t left_out,
                       rn_lag_regulon *regulon)
{
    const rn_lag_gene_links *links = &targets->links[regulator];
    regulon->regulator = regulator;
    regulon->count = links->target_count - (left_out != RN_NONE);
    if (regulon->count == 0)
        return;
    for (size_t i = 0; i < targets->length; i++)
        regulon->sum[i] =
            links->sum[i] -
            (left_out != RN_NONE ? targets->profiles[left_out * targets->length + i] : 0);
    measure_sum(targets, regulon);
}

RN_VECTORIZED static rn_lag_likeness liken(const rn_lag_targets *targets,
                                           const rn_lag_regulon *regulon, size_t gene)
{
    size_t length = targets->length;
    const float *profile = targets->profiles + gene * length;
    rn_lag_likeness likeness = {
        .to_regulator =
            dot(profile, targets->profiles + regulon->regulator * length, length) / targets->spread,
    };
    if (regulon->count == 0)
        return likeness;
    double product = dot(profile, regulon->sum, length);
    likeness.to_targets = product / regulon->spread;
    /* Subunits of a complex, and factors that work together, share their targets. */
    const rn_lag_gene_links *links = &targets->links[gene];
    for (size_t i = 0; i < links->regulator_count; i++) {
        if (links->regulators[i] == regulon->regulator)
            continue;
        const rn_lag_gene_links *partner = &targets->links[links->regulators[i]];
        double cosine = (dot(regulon->sum, partner->sum, length) - product) /
                        sqrt((regulon->square + 1) * (partner->square + 1));
        likeness.through_partners = fmax(likeness.through_partners, cosine);
    }
    return likeness;
}

rn_lag_likeness rn_lag_liken(const rn_lag_targets *targets, const rn_lag_regulon *regulon,
                             size_t gene)
{
    return liken(targets, regulon, gene);
}

rn_lag_sign_hints rn_lag_hint_sign(const rn_lag_targets *targets, size_t regulator, size_t gene)
{
    const rn_lag_gene_links *links = &targets->links[regulator];
    if (links->target_count == 0)
        return (rn_lag_sign_hints){0};
    const rn_lag_pair *known = bsearch(&(rn_lag_pair){regulator, gene, 0}, targets->known,
                                       targets->known_count, sizeof *known, rn_lag_compare_pairs);
    int own = known ? known->sign : 0;
    double activated = (double)links->activated - (own > 0);
    double repressed = (double)links->repressed - (own < 0);
    if (activated + repressed == 0)
        return (rn_lag_sign_hints){0};
    const float *profile = targets->profiles + gene * targets->length;
    double product = dot(profile, links->signed_sum, targets->length) -
                     (float)own * dot(profile, profile, targets->length);
    /* Targets that move together add up in step, so their mean is what counts. */
    return (rn_lag_sign_hints){log((activated + 0.5) / (repressed + 0.5)),
                               product / (targets->spread * (activated + repressed + 1))};
}
