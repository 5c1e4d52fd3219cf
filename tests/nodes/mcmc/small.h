/* Small studies, and their scores by the textbook formulas. */
#ifndef RN_TESTS_MCMC_SMALL_H
#define RN_TESTS_MCMC_SMALL_H

#include "nodes/mcmc/infer.h"
#include "numerics/linear.h"
#include "numerics/random.h"
#include "tests/support/check.h"

#include <string.h>

enum { MOST_GENES = 5, SAMPLES = 42 };

typedef struct small {
    size_t genes;
    bool timed, categories;
    double values[SAMPLES * MOST_GENES], times[SAMPLES];
} small;

static const char *const GENE_NAMES[MOST_GENES] = {"A", "B", "C", "D", "E"};

/* Each gene follows the one before it, weakly enough to leave the network in doubt. */
static inline small small_study(size_t genes, bool timed, bool categories, uint64_t seed)
{
    small study = {.genes = genes, .timed = timed, .categories = categories};
    rn_random random = rn_random_stream(seed, "small study", genes);
    for (size_t i = 0; i < SAMPLES; i++) {
        study.times[i] = (double)i;
        for (size_t g = 0; g < genes; g++) {
            double cause = g && (i || !timed) ? study.values[(i - timed) * genes + g - 1] : 0;
            study.values[i * genes + g] = 0.7 * cause + rn_random_normal(&random);
        }
    }
    for (size_t i = 0; categories && i < SAMPLES * genes; i++)
        study.values[i] = (study.values[i] > -0.5) + (study.values[i] > 0.5);
    return study;
}

static inline void small_data(const small *study, rn_arena *arena, rn_mcmc_data *data)
{
    rn_series series = {.name = "small",
                        .gene_count = study->genes,
                        .sample_count = SAMPLES,
                        .genes = GENE_NAMES,
                        .times = study->timed ? study->times : NULL,
                        .values = study->values,
                        .source = study->categories ? RN_SCALE_CATEGORIES : RN_SCALE_LOG};
    rn_study whole = {.series = &series, .series_count = 1};
    assert_int_equal(rn_study_join_genes(&whole, arena), RN_OK);
    assert_int_equal(rn_mcmc_data_build(NULL, &whole, NULL, RN_MCMC_KNN, arena, data, NULL), RN_OK);
}

/* BDeu, or BIC if ess is 0. In time, the target's own last value is a parent too. */
static inline double plain_discrete(const small *study, size_t target, unsigned parents, double ess)
{
    double counts[243][3] = {{0}}, rows = SAMPLES - study->timed, score = 0;
    parents |= (unsigned)study->timed << target;
    size_t configurations = (size_t)pow(3, __builtin_popcount(parents));
    for (size_t i = study->timed; i < SAMPLES; i++) {
        size_t configuration = 0;
        for (size_t g = 0; g < study->genes; g++)
            if (parents >> g & 1)
                configuration = 3 * configuration +
                                (size_t)study->values[(i - study->timed) * study->genes + g];
        counts[configuration][(size_t)study->values[i * study->genes + target]]++;
    }
    double alpha = ess / (double)configurations;
    for (size_t c = 0; c < configurations; c++) {
        double total = counts[c][0] + counts[c][1] + counts[c][2];
        score += ess > 0 ? lgamma(alpha) - lgamma(alpha + total) : -log(rows);
        for (size_t k = 0; k < 3; k++)
            if (counts[c][k] > 0)
                score += ess > 0 ? lgamma(alpha / 3 + counts[c][k]) - lgamma(alpha / 3)
                                 : counts[c][k] * log(counts[c][k] / total);
    }
    return score;
}

static inline double log_determinant(double *matrix, size_t side)
{
    double sum = 0;
    assert_true(!side || rn_cholesky(matrix, side));
    for (size_t i = 0; i < side; i++)
        sum += 2 * log(matrix[i * side + i]);
    return sum;
}

/* The normal-Wishart marginal likelihood of some columns (Kuipers, Moffa and Heckerman 2014). */
static inline double normal_wishart(double columns[][SAMPLES], size_t count, size_t rows)
{
    double scatter[(MOST_GENES + 1) * (MOST_GENES + 1)], n = (double)rows, p = (double)count;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++) {
            double sum_a = 0, sum_b = 0;
            for (size_t i = 0; i < rows; i++) {
                sum_a += columns[a][i];
                sum_b += columns[b][i];
            }
            scatter[a * count + b] =
                (a == b) / 2.0 + rn_dot(columns[a], columns[b], rows) - sum_a * sum_b / (n + 1);
        }
    double score = -p / 2 * log(n + 1) - n * p / 2 * log(M_PI) + (2 + p) / 2 * p * log(0.5) -
                   (n + 2 + p) / 2 * log_determinant(scatter, count);
    for (size_t j = 0; j < count; j++)
        score += lgamma((n + 2 + p - (double)j) / 2) - lgamma((2 + p - (double)j) / 2);
    return score;
}

/* Writes a gene's z-scores from sample `first` on, and returns its standard deviation. */
static inline double z_scores(const small *study, size_t gene, size_t first, double *column)
{
    double mean = 0, variance = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        mean += study->values[i * study->genes + gene] / SAMPLES;
    for (size_t i = 0; i < SAMPLES; i++)
        variance += pow(study->values[i * study->genes + gene] - mean, 2) / (SAMPLES - 1);
    for (size_t i = first; i < SAMPLES; i++)
        column[i - first] = (study->values[i * study->genes + gene] - mean) / sqrt(variance);
    return sqrt(variance);
}

static inline double plain_bge(const small *study, size_t target, unsigned parents)
{
    double columns[MOST_GENES + 1][SAMPLES];
    size_t count = 0, rows = SAMPLES - study->timed;
    parents |= (unsigned)study->timed << target;
    for (size_t g = 0; g < study->genes; g++)
        if (parents >> g & 1)
            z_scores(study, g, 0, columns[count++]);
    double sd = z_scores(study, target, study->timed, columns[count]);
    return normal_wishart(columns, count + 1, rows) - normal_wishart(columns, count, rows) -
           (double)rows * log(sd);
}

static inline rn_mcmc_set set_of(unsigned mask)
{
    rn_mcmc_set set = {0};
    for (size_t j = 0; mask >> j; j++)
        if (mask >> j & 1)
            rn_mcmc_set_add(&set, j);
    return set;
}

static inline rn_mcmc_model small_model(const small *study, rn_arena *arena, rn_mcmc_data *data)
{
    rn_mcmc_model model = {.acyclic = !study->timed, .max_parents = 4, .max_children = SIZE_MAX};
    small_data(study, arena, data);
    assert_int_equal(
        rn_mcmc_use_regulators(NULL, &model, data, &(rn_mcmc_knowledge){0}, arena, NULL), RN_OK);
    return model;
}

#endif
