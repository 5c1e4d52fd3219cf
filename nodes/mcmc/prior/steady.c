#include "nodes/mcmc/prior/steady.h"

#include "nodes/mcmc/parents/walker.h"
#include "nodes/mcmc/prior/knowledge.h"
#include "nodes/mcmc/score/transform.h"
#include "numerics/statistics.h"

#include <string.h>

/* Deleting a regulator shifts this share of its targets, by about so many noise units. Both the
 * shifts and the noise have the heavy tails of Student's t. */
static const double SHIFTED_SHARE = 0.7, SHIFT = 5, SHIFT_DEGREES = 3, NOISE_DEGREES = 8;
static const double LARGEST_CHANGE = 100; /* in noise units */
static const double SD_PER_MEDIAN_DEVIATION = 1.4826;
/* The variances of a median and of the log of a median deviation, times the number of values. */
static const double MEDIAN_VARIANCE = 1.57, LOG_DEVIATION_VARIANCE = 1.36;
/* How the log of the noise varies between genes is learned, beside so many genes with this
 * variance. */
static const double PRIOR_GENES = 4, PRIOR_VARIANCE = 0.15;
enum { FEWEST_REFERENCES = 5, BLOCK = 16, LINKS = 12, BURN_IN = 32, STEPS = 192 };

/* Roots even out the noise, and unlike ranks keep the size of a knockout's effect. */
static rn_mcmc_transform transform_of(const rn_mcmc_data *data)
{
    return data->amounts ? RN_MCMC_ROOT : RN_MCMC_AS_GIVEN;
}

/* Student's t, with its density at 0. */
typedef struct student {
    double scale, degrees, peak;
} student;

static student student_of(double scale, double degrees)
{
    double ratio = exp(rn_log_gamma((degrees + 1) / 2) - rn_log_gamma(degrees / 2));
    return (student){scale, degrees, ratio / sqrt(degrees * M_PI) / scale};
}

static double density(student t, double x)
{
    return t.peak * pow(1 + x * x / (t.scale * t.scale * t.degrees), -(t.degrees + 1) / 2);
}

/* The Bayes factor for an edge, given how far the target moves when the regulator is deleted. */
static float knockout_log_odds(student noise, student shift, double change)
{
    change = fmin(fabs(change), LARGEST_CHANGE * noise.scale);
    double ratio = density(shift, change) / density(noise, change);
    return (float)log(1 - SHIFTED_SHARE + SHIFTED_SHARE * ratio);
}

/* Gathers the gene's values in the other knockouts or, if those are few, in all samples. */
static size_t gather_references(const rn_mcmc_data *data, size_t gene, const double *values,
                                double *references)
{
    size_t count = 0;
    for (int any = 0; any < 2 && count < FEWEST_REFERENCES; any++) {
        count = 0;
        for (size_t i = 0; i < data->sample_count; i++)
            if ((any || data->knockouts[i] != RN_NONE) && rn_mcmc_is_observed(data, gene, i))
                references[count++] = values[i];
    }
    return count;
}

/* A gene's usual value and its noise, which is 0 if too little is known of it. */
typedef struct baseline {
    double centre, sd, count;
} baseline;

/* `values` has room for twice the samples. */
static void find_baselines(const rn_mcmc_data *data, baseline *baselines, double *values)
{
    double *references = values + data->sample_count;
    for (size_t g = 0; g < data->gene_count; g++) {
        rn_mcmc_transform_gene(data, g, transform_of(data), values, references);
        size_t count = gather_references(data, g, values, references);
        if (count < FEWEST_REFERENCES)
            continue;
        double centre = rn_quantile(references, count, 0.5);
        for (size_t i = 0; i < count; i++)
            references[i] = fabs(references[i] - centre);
        double sd = SD_PER_MEDIAN_DEVIATION * rn_quantile(references, count, 0.5);
        baselines[g] = (baseline){centre, sd, (double)count};
    }
}

/* The mean and the variance of the log of the genes' true noise. */
typedef struct population {
    double mean, variance;
} population;

static population pool_noise(const baseline *baselines, size_t count)
{
    double noisy = 0, sum = 0, squares = 0, chance = 0;
    for (const baseline *own = baselines; own < baselines + count; own++)
        if (own->sd > 0) {
            noisy++;
            sum += log(own->sd);
            squares += log(own->sd) * log(own->sd);
            chance += LOG_DEVIATION_VARIANCE / own->count;
        }
    double mean = sum / fmax(noisy, 1), excess = fmax(squares - sum * mean - chance, 0);
    return (population){mean, (excess + PRIOR_GENES * PRIOR_VARIANCE) / (noisy + PRIOR_GENES)};
}

/* A few values can lie close by chance. So a gene's noise is drawn toward the population's, and
 * what doubt remains makes its tails heavier. */
static student noise_of(baseline own, population all)
{
    double chance = LOG_DEVIATION_VARIANCE / own.count,
           trust = all.variance / (all.variance + chance);
    double sd = exp(trust * log(own.sd) + (1 - trust) * all.mean);
    return student_of(sd * sqrt(1 + MEDIAN_VARIANCE / own.count),
                      1 / (1 / NOISE_DEGREES + 2 * trust * chance));
}

static void add_knockouts(rn_mcmc_model *model, const rn_mcmc_data *data, rn_mcmc_hint *hints,
                          baseline *baselines, double *values)
{
    find_baselines(data, baselines, values);
    population all = pool_noise(baselines, data->gene_count);
    for (size_t g = 0; g < data->gene_count; g++) {
        baseline own = baselines[g];
        if (own.sd == 0)
            continue;
        student noise = noise_of(own, all), shift = student_of(SHIFT * noise.scale, SHIFT_DEGREES);
        rn_mcmc_transform_gene(data, g, transform_of(data), values, values + data->sample_count);
        for (size_t i = 0; i < data->sample_count; i++) {
            size_t deleted = data->knockouts[i];
            if (deleted != RN_NONE && model->regulator_of[deleted] != RN_NONE &&
                rn_mcmc_is_observed(data, g, i))
                hints[model->hint_count++] =
                    (rn_mcmc_hint){(uint32_t)g, (uint32_t)model->regulator_of[deleted],
                                   knockout_log_odds(noise, shift, values[i] - own.centre)};
        }
    }
}

int rn_mcmc_hint_from_knockouts(rn_mcmc_model *model, const rn_mcmc_data *data, rn_arena *arena)
{
    size_t knockouts = 0;
    for (size_t i = 0; i < data->sample_count; i++)
        knockouts +=
            data->knockouts[i] != RN_NONE && model->regulator_of[data->knockouts[i]] != RN_NONE;
    if (!knockouts)
        return RN_OK;
    rn_mcmc_hint *hints = rn_mcmc_grow_hints(model, knockouts * data->gene_count, arena);
    double *values = RN_NEW(arena, double, 2 * data->sample_count);
    baseline *baselines = RN_NEW(arena, baseline, data->gene_count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    add_knockouts(model, data, hints, baselines, values);
    rn_mcmc_sort_hints(hints, model->hint_count);
    return RN_OK;
}

typedef struct linker {
    rn_mcmc_model model; /* of the static samples, with no hints */
    const rn_mcmc_plan *plan;
    rn_mcmc_hint *hints; /* LINKS for each gene */
} linker;

static void link_gene(const linker *self, rn_mcmc_walker *walker, size_t gene, double *sums)
{
    size_t count = self->model.regulator_count;
    double rate = rn_mcmc_usual_rate(count);
    rn_random random =
        rn_random_stream(self->plan->seed, self->model.genes[gene], RN_MCMC_MOST_CHAINS + 1);
    rn_mcmc_set parents = {0};
    memset(sums, 0, count * sizeof(double));
    rn_mcmc_walk(walker, &parents, &random, BURN_IN, NULL);
    rn_mcmc_walk(walker, &parents, &random, STEPS, sums);
    for (size_t i = 0; i < LINKS; i++) {
        size_t best = 0;
        for (size_t j = 1; j < count; j++)
            best = sums[j] > sums[best] ? j : best;
        double factor = 1 + sums[best] / STEPS * (1 - 2 * rate) / rate;
        self->hints[gene * LINKS + i] =
            (rn_mcmc_hint){(uint32_t)gene, (uint32_t)best, (float)log(factor)};
        sums[best] = 0;
    }
}

static int link_block(void *context, size_t block)
{
    const linker *self = context;
    const rn_mcmc_model *model = &self->model;
    rn_arena arena = {0};
    rn_mcmc_walker walker;
    double *sums = RN_NEW(&arena, double, model->regulator_count);
    rn_mcmc_walker_open(&walker, model, STEPS, &arena);
    for (size_t g = block * BLOCK; g < rn_min(model->gene_count, (block + 1) * BLOCK); g++) {
        const void *family = model->score.family(model->score.data, g, &arena);
        if (arena.failed)
            break;
        rn_mcmc_walker_aim(&walker, g, family);
        link_gene(self, &walker, g, sums);
    }
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    rn_arena_free(&arena);
    return status;
}

int rn_mcmc_hint_from_links(rn_mcmc_model *model, const rn_mcmc_data *data,
                            const rn_mcmc_plan *plan, rn_arena *arena)
{
    rn_mcmc_hint *hints = rn_mcmc_grow_hints(model, model->gene_count * LINKS, arena);
    if (!hints)
        return RN_ERROR_MEMORY;
    linker self = {*model, plan, hints + model->hint_count};
    self.model.acyclic = true;
    self.model.hint_count = 0;
    rn_mcmc_use_sparse_prior(&self.model);
    rn_arena brief = {0};
    rn_mcmc_form form = {.parts[RN_MCMC_TRANSFORM] = transform_of(data)};
    int status = rn_mcmc_use_gaussian_score(plan->job, &self.model, data, &form, &brief);
    if (!status)
        status = rn_job_parallel(plan->job, rn_blocks(model->gene_count, BLOCK), link_block, &self);
    rn_arena_free(&brief);
    model->hint_count += model->gene_count * LINKS;
    rn_mcmc_sort_hints(hints, model->hint_count);
    return status;
}
