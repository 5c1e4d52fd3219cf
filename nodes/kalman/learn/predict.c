#include "nodes/kalman/learn/predict.h"

#include <string.h>

#include "numerics/linear.h"
#include "numerics/logistic.h"
#include "numerics/random.h"
#include "numerics/vectorize.h"

/* What the probability of a gene being in a set is a logistic function of. */
enum {
    ONE,
    LOG_PREVALENCE,
    WIDE_VOTE,  /* the share of the gene's neighbours that are in the set */
    CLOSE_VOTE, /* the same, with the nearest counting far more */
    LOG_CLOSE_VOTE,
    ALIGNMENT, /* with the set's mean direction, in standard deviations of other genes' */
    LIKE_AMPLITUDE,
    FEATURES,
};

enum { ROWS_PER_BLOCK = 64, PROBES = 512, MOST_SCORED = 1 << 19, NEGATIVES_THINNED = 16 };
#define WIDE_SHARPNESS 4.0F
#define CLOSE_SHARPNESS 16.0F
#define SMALLEST_GUESS 0.001F

/* The sets as the genes outside one fold show them. */
typedef struct lesson {
    float *directions, *means; /* sets x length: whitened, and plain with length 1 */
    float *prevalence, *amplitude;
} lesson;

typedef struct predictor {
    const rn_kalman_weights *listed;
    const rn_kalman_folds *folds;
    uint64_t seed;
    size_t n;
    rn_kalman_profiles profiles;
    rn_kalman_neighbour *neighbours;
    const float *probes;
    size_t probe_count;
    lesson *lessons;
    float *features; /* of the scored genes: FEATURES x sets for each */
    double coefficients[FEATURES];
    rn_kalman_predictions *out;
} predictor;

int rn_kalman_folds_new(const rn_kalman_weights *listed, size_t count, uint64_t seed,
                        rn_arena *arena, rn_kalman_folds *folds)
{
    size_t genes = listed->gene_count, in_sets = 0;
    *folds =
        (rn_kalman_folds){count, RN_NEW(arena, size_t, genes), RN_NEW(arena, size_t, count + 2)};
    size_t *order = RN_NEW(arena, size_t, genes);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    rn_random random = rn_random_stream(seed, "membership folds", 0);
    rn_random_order(&random, order, genes);
    for (size_t i = 0; i < genes; i++)
        if (rn_kalman_sets_of(listed, order[i]) > 0)
            folds->genes[in_sets++] = order[i];
    for (size_t g = 0, row = in_sets; g < genes; g++)
        if (rn_kalman_sets_of(listed, g) == 0)
            folds->genes[row++] = g;
    for (size_t f = 0; f <= count; f++)
        folds->start[f] = f * in_sets / count;
    folds->start[count + 1] = genes;
    return RN_OK;
}

RN_VECTORIZED static void add_floats(float *sum, const float *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        sum[i] += values[i];
}

static void divide_floats(float *values, size_t count, float divisor)
{
    for (size_t i = 0; divisor > 0 && i < count; i++)
        values[i] /= divisor;
}

static float length_of(const float *values, size_t count)
{
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < count; i++)
        squares += values[i] * values[i];
    return sqrtf(squares);
}

static int study_fold(void *context, size_t fold)
{
    const predictor *p = context;
    const lesson *l = &p->lessons[fold];
    const size_t *start = p->folds->start;
    size_t length = p->profiles.length, teachers = 0;
    for (size_t row = 0; row < start[p->folds->count]; row++) {
        if (row >= start[fold] && row < start[fold + 1])
            continue;
        teachers++;
        for (size_t i = 0; i < rn_kalman_sets_of(p->listed, p->folds->genes[row]); i++) {
            size_t set = rn_kalman_link_of(p->listed, p->folds->genes[row], i)->set;
            add_floats(l->directions + set * length, p->profiles.whitened + row * length, length);
            add_floats(l->means + set * length, p->profiles.plain + row * length, length);
            l->amplitude[set] += p->profiles.amplitude[row];
            l->prevalence[set]++;
        }
    }
    rn_arena scratch = {0};
    float *alignments = RN_NEW(&scratch, float, p->n * p->probe_count);
    if (!alignments)
        return RN_ERROR_MEMORY;
    rn_multiply_floats(RN_ABt, p->n, p->probe_count, length, 1, l->directions, length, p->probes,
                       length, 0, alignments, p->probe_count);
    for (size_t j = 0; j < p->n; j++) {
        float spread = length_of(alignments + j * p->probe_count, p->probe_count);
        divide_floats(l->directions + j * length, length, spread / sqrtf((float)p->probe_count));
        divide_floats(l->means + j * length, length, length_of(l->means + j * length, length));
        l->amplitude[j] /= l->prevalence[j] + 10;
        l->prevalence[j] = (l->prevalence[j] + 0.5F) / ((float)teachers + 1);
    }
    rn_arena_free(&scratch);
    return RN_OK;
}

static void count_votes(const predictor *p, size_t row, float sharpness, float *votes)
{
    const rn_kalman_neighbour *neighbours = p->neighbours + row * RN_KALMAN_NEIGHBOURS;
    float total = 0;
    memset(votes, 0, p->n * sizeof *votes);
    for (size_t k = 0; k < RN_KALMAN_NEIGHBOURS; k++) {
        size_t gene = p->folds->genes[neighbours[k].row];
        float vote = expf(sharpness * neighbours[k].similarity);
        total += vote;
        for (size_t i = 0; i < rn_kalman_sets_of(p->listed, gene); i++)
            votes[rn_kalman_link_of(p->listed, gene, i)->set] += vote;
    }
    divide_floats(votes, p->n, total);
}

RN_VECTORIZED static void describe(const predictor *p, const lesson *l, size_t row,
                                   const float *alignments, float *features)
{
    size_t n = p->n;
    float amplitude = p->profiles.amplitude[row];
    const float *prevalence = l->prevalence, *amplitudes = l->amplitude;
    count_votes(p, row, WIDE_SHARPNESS, features + WIDE_VOTE * n);
    count_votes(p, row, CLOSE_SHARPNESS, features + CLOSE_VOTE * n);
#pragma omp simd
    for (size_t j = 0; j < n; j++) {
        features[ONE * n + j] = 1;
        features[LOG_PREVALENCE * n + j] = logf(prevalence[j]);
        features[LOG_CLOSE_VOTE * n + j] =
            logf(features[CLOSE_VOTE * n + j] / prevalence[j] + 0.3F);
        features[ALIGNMENT * n + j] = alignments[j];
        features[LIKE_AMPLITUDE * n + j] = amplitude * amplitudes[j];
    }
}

RN_VECTORIZED static void weigh_features(const predictor *p, const float *features,
                                         float *probabilities)
{
    size_t n = p->n;
    memset(probabilities, 0, n * sizeof *probabilities);
    for (size_t f = 0; f < FEATURES; f++)
        for (size_t j = 0; j < n; j++)
            probabilities[j] += (float)p->coefficients[f] * features[f * n + j];
#pragma omp simd
    for (size_t j = 0; j < n; j++)
        probabilities[j] = 1 / (1 + expf(probabilities[j] > -60 ? -probabilities[j] : 60));
}

/* Products of `count` rows, `stride` apart, with each set's direction or mean. */
static void align(const predictor *p, const float *rows, size_t first, size_t count, size_t stride,
                  const float *sets, float *products)
{
    size_t length = p->profiles.length;
    rn_multiply_floats(RN_ABt, count, p->n, length, 1, rows + first * length, stride * length, sets,
                       length, 0, products, p->n);
}

static int describe_scored(void *context, size_t fold)
{
    const predictor *p = context;
    rn_kalman_predictions *out = p->out;
    size_t n = p->n, first = rn_blocks(p->folds->start[fold], out->stride);
    size_t count = rn_blocks(p->folds->start[fold + 1], out->stride) - first;
    rn_arena scratch = {0};
    float *products = RN_NEW(&scratch, float, count *n);
    if (!products)
        return RN_ERROR_MEMORY;
    align(p, p->profiles.plain, first * out->stride, count, out->stride, p->lessons[fold].means,
          products);
    for (size_t c = 0; c < count * n; c++)
        out->correlation[first * n + c] = products[c];
    align(p, p->profiles.whitened, first * out->stride, count, out->stride,
          p->lessons[fold].directions, products);
    for (size_t i = first; i < first + count; i++) {
        size_t row = i * out->stride, gene = p->folds->genes[row];
        describe(p, &p->lessons[fold], row, products + (i - first) * n,
                 p->features + i * FEATURES * n);
        for (size_t m = 0; m < rn_kalman_sets_of(p->listed, gene); m++)
            out->label[i * n + rn_kalman_link_of(p->listed, gene, m)->set] = 1;
    }
    rn_arena_free(&scratch);
    return RN_OK;
}

/* Non-members are many, so a share of them stands for all, and the intercept is then put right.
 * Without evidence, a gene is in a set as often as other genes are. */
static int calibrate(predictor *p, rn_arena *scratch)
{
    size_t n = p->n, pairs = p->out->count, rows = 0;
    size_t thinning = rn_min(rn_max(pairs / 20000, 1), NEGATIVES_THINNED);
    size_t *chosen = RN_NEW(scratch, size_t, pairs);
    rn_random random = rn_random_stream(p->seed, "membership calibration", 0);
    for (size_t c = 0; chosen && c < pairs; c++)
        if (p->out->label[c] > 0 || rn_random_below(&random, thinning) == 0)
            chosen[rows++] = c;
    double *features = RN_NEW(scratch, double, rows *FEATURES);
    bool *labels = RN_NEW(scratch, bool, rows);
    if (scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t r = 0; r < rows; r++) {
        size_t gene = chosen[r] / n, set = chosen[r] % n;
        labels[r] = p->out->label[chosen[r]] > 0;
        for (size_t f = 0; f < FEATURES; f++)
            features[r * FEATURES + f] = p->features[(gene * FEATURES + f) * n + set];
    }
    p->coefficients[ONE] = log((double)thinning);
    p->coefficients[LOG_PREVALENCE] = 1;
    int status = rn_logistic_fit(features, labels, rows, FEATURES, 0.1, p->coefficients);
    p->coefficients[ONE] -= log((double)thinning);
    return status;
}

static void keep_likeliest(const predictor *p, size_t gene, float *probabilities)
{
    rn_kalman_guess *best = p->out->guesses + gene * RN_KALMAN_GUESSES;
    for (size_t i = 0; i < rn_kalman_sets_of(p->listed, gene); i++)
        probabilities[rn_kalman_link_of(p->listed, gene, i)->set] = 0;
    for (size_t j = 0; j < p->n; j++) {
        size_t at = RN_KALMAN_GUESSES - 1;
        if (probabilities[j] < SMALLEST_GUESS || probabilities[j] <= best[at].probability)
            continue;
        for (; at > 0 && best[at - 1].probability < probabilities[j]; at--)
            best[at] = best[at - 1];
        best[at] = (rn_kalman_guess){(uint32_t)j, probabilities[j]};
    }
}

static int predict_block(void *context, size_t block)
{
    const predictor *p = context;
    const size_t *start = p->folds->start;
    size_t n = p->n, fold = 0, end = rn_min((block + 1) * ROWS_PER_BLOCK, p->profiles.count);
    rn_arena scratch = {0};
    float *alignments = RN_NEW(&scratch, float, ROWS_PER_BLOCK *n);
    float *features = RN_NEW(&scratch, float, FEATURES *n), *chances = RN_NEW(&scratch, float, n);
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t first = block * ROWS_PER_BLOCK, row = first; status == RN_OK && row < end; row++) {
        if (row == first || row == start[fold + 1]) {
            while (start[fold + 1] <= row)
                fold++;
            align(p, p->profiles.whitened, row, rn_min(end, start[fold + 1]) - row, 1,
                  p->lessons[fold].directions, alignments + (row - first) * n);
        }
        describe(p, &p->lessons[fold], row, alignments + (row - first) * n, features);
        weigh_features(p, features, chances);
        for (size_t j = 0; fold < p->folds->count && row % p->out->stride == 0 && j < n; j++)
            p->out->probability[row / p->out->stride * n + j] = chances[j];
        keep_likeliest(p, p->folds->genes[row], chances);
    }
    rn_arena_free(&scratch);
    return status;
}

static int allocate(predictor *p, rn_arena *arena, rn_arena *scratch)
{
    rn_kalman_predictions *out = p->out;
    size_t n = p->n, listed = p->folds->start[p->folds->count], length = p->profiles.length;
    out->stride = rn_blocks(listed * n, MOST_SCORED);
    out->count = rn_blocks(listed, out->stride) * n;
    out->guesses = RN_NEW(arena, rn_kalman_guess, p->profiles.count * RN_KALMAN_GUESSES);
    out->label = RN_NEW(arena, double, out->count);
    out->probability = RN_NEW(arena, double, out->count);
    out->correlation = RN_NEW(arena, double, out->count);
    p->neighbours = RN_NEW(scratch, rn_kalman_neighbour, p->profiles.count * RN_KALMAN_NEIGHBOURS);
    p->features = RN_NEW(scratch, float, out->count *FEATURES);
    p->probe_count = rn_min(listed, PROBES);
    p->probes =
        rn_kalman_sample_rows(p->profiles.whitened, length, listed, p->probe_count, scratch);
    p->lessons = RN_NEW(scratch, lesson, p->folds->count + 1);
    for (size_t f = 0; p->lessons && f <= p->folds->count; f++)
        p->lessons[f] =
            (lesson){RN_NEW(scratch, float, n *length), RN_NEW(scratch, float, n *length),
                     RN_NEW(scratch, float, n), RN_NEW(scratch, float, n)};
    return arena->failed || scratch->failed ? RN_ERROR_MEMORY : RN_OK;
}

int rn_kalman_predict(rn_job *job, rn_kalman_data data, const rn_kalman_weights *listed,
                      const rn_kalman_folds *folds, uint64_t seed, rn_arena *arena,
                      rn_kalman_predictions *predictions)
{
    rn_arena scratch = {0};
    predictor p = {
        .listed = listed, .folds = folds, .seed = seed, .n = listed->set_count, .out = predictions};
    int status = rn_kalman_profiles_new(job, data, folds, &scratch, &p.profiles);
    if (status == RN_OK)
        status = allocate(&p, arena, &scratch);
    if (status == RN_OK)
        status = rn_kalman_find_neighbours(job, &p.profiles, folds, p.neighbours);
    if (status == RN_OK)
        status = rn_job_parallel(job, folds->count + 1, study_fold, &p);
    if (status == RN_OK)
        status = rn_job_parallel(job, folds->count, describe_scored, &p);
    if (status == RN_OK)
        status = calibrate(&p, &scratch);
    if (status == RN_OK)
        status =
            rn_job_parallel(job, rn_blocks(p.profiles.count, ROWS_PER_BLOCK), predict_block, &p);
    rn_arena_free(&scratch);
    return status;
}
