#include "nodes/kalman/learn/predict.h"

#include <float.h>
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
    TOP_VOTE, /* the gene's best over all sets, which tells against the others */
    TOP_ALIGNMENT,
    FEATURES,
};

enum { ROWS_PER_BLOCK = 64, MOST_SCORED = 1 << 19 };
/* Non-members are thinned towards this many for the logistic fit, but no further than this. */
enum { ENOUGH_NEGATIVES = 20000, MOST_THINNING = 16 };
/* A set's amplitude leans towards 0 as if it had this many more genes. */
#define PRIOR_GENES 10
#define VOTE_FLOOR 0.3F
#define RIDGE 0.1
#define WIDE_SHARPNESS 4.0F
#define CLOSE_SHARPNESS 16.0F
#define SMALLEST_GUESS 0.001F

/* The sets as the genes outside one fold show them. The arrays are one block. */
typedef struct lesson {
    float *directions, *means; /* sets x length: whitened, and plain with length 1 */
    float *prevalence, *log_prevalence, *amplitude;
} lesson;

typedef struct predictor {
    const rn_kalman_weights *listed;
    const rn_kalman_folds *folds;
    uint64_t seed;
    size_t n;
    rn_kalman_profiles profiles;
    rn_kalman_neighbour *neighbours;
    uint32_t *sets; /* those of each row, from set_start[row] up to set_start[row + 1] */
    size_t *set_start;
    lesson *lessons;
    float *features; /* of the scored genes: FEATURES x sets for each */
    double coefficients[FEATURES];
    rn_kalman_predictions *out;
} predictor;

static size_t lesson_size(const predictor *p)
{
    return p->n * (2 * p->profiles.length + 3);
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

/* A fold's lesson first holds the sums of its own genes. */
static int sum_fold(void *context, size_t fold)
{
    const predictor *p = context;
    const lesson *l = &p->lessons[fold];
    size_t length = p->profiles.length;
    for (size_t row = p->folds->start[fold]; row < p->folds->start[fold + 1]; row++) {
        for (size_t i = p->set_start[row]; i < p->set_start[row + 1]; i++) {
            size_t set = p->sets[i];
            add_floats(l->directions + set * length, p->profiles.whitened + row * length, length);
            add_floats(l->means + set * length, p->profiles.plain + row * length, length);
            l->amplitude[set] += p->profiles.amplitude[row];
            l->prevalence[set]++;
        }
    }
    return RN_OK;
}

/* Turns each fold's sums into those of all the others. The last fold has none of its own. */
static void swap_sums(const predictor *p)
{
    size_t last = p->folds->count, size = lesson_size(p);
    float *all = p->lessons[last].directions;
    for (size_t fold = 0; fold < last; fold++)
        add_floats(all, p->lessons[fold].directions, size);
    for (size_t fold = 0; fold < last; fold++)
        for (size_t i = 0; i < size; i++)
            p->lessons[fold].directions[i] = all[i] - p->lessons[fold].directions[i];
}

static int study_fold(void *context, size_t fold)
{
    const predictor *p = context;
    const lesson *l = &p->lessons[fold];
    const size_t *start = p->folds->start;
    size_t length = p->profiles.length, probes = p->profiles.probe_count;
    size_t teachers =
        start[p->folds->count] - (fold < p->folds->count ? start[fold + 1] - start[fold] : 0);
    rn_arena scratch = {0};
    float *alignments = RN_NEW(&scratch, float, p->n *probes);
    if (!alignments)
        return RN_ERROR_MEMORY;
    rn_multiply_floats(RN_ABt, p->n, probes, length, 1, l->directions, length, p->profiles.probes,
                       length, 0, alignments, probes);
    for (size_t j = 0; j < p->n; j++) {
        float spread = length_of(alignments + j * probes, probes);
        divide_floats(l->directions + j * length, length, spread / sqrtf((float)probes));
        divide_floats(l->means + j * length, length, length_of(l->means + j * length, length));
        l->amplitude[j] /= l->prevalence[j] + PRIOR_GENES;
        l->prevalence[j] = (l->prevalence[j] + 0.5F) / ((float)teachers + 1);
        l->log_prevalence[j] = logf(l->prevalence[j]);
    }
    rn_arena_free(&scratch);
    return RN_OK;
}

RN_INLINE void count_votes(const predictor *p, size_t row, float *wide, float *close)
{
    const rn_kalman_neighbour *neighbours = p->neighbours + row * RN_KALMAN_NEIGHBOURS;
    float votes[2][RN_KALMAN_NEIGHBOURS], wide_total = FLT_MIN, close_total = FLT_MIN;
    for (size_t k = 0; k < RN_KALMAN_NEIGHBOURS; k++)
        votes[0][k] = neighbours[k].similarity;
#pragma omp simd reduction(+ : wide_total, close_total)
    for (size_t k = 0; k < RN_KALMAN_NEIGHBOURS; k++) {
        close_total += votes[1][k] = expf(CLOSE_SHARPNESS * votes[0][k]);
        wide_total += votes[0][k] = expf(WIDE_SHARPNESS * votes[0][k]);
    }
    memset(wide, 0, p->n * sizeof *wide);
    memset(close, 0, p->n * sizeof *close);
    for (size_t k = 0; k < RN_KALMAN_NEIGHBOURS; k++) {
        const size_t *start = p->set_start + neighbours[k].row;
        float wide_vote = votes[0][k] / wide_total, close_vote = votes[1][k] / close_total;
        for (size_t i = start[0]; i < start[1]; i++) {
            wide[p->sets[i]] += wide_vote;
            close[p->sets[i]] += close_vote;
        }
    }
}

RN_VECTORIZED static void describe(const predictor *p, const lesson *l, size_t row,
                                   const float *alignments, float *features)
{
    size_t n = p->n;
    float amplitude = p->profiles.amplitude[row], top_vote = 0, top_alignment = 0;
    const float *prevalence = l->prevalence, *logs = l->log_prevalence, *amplitudes = l->amplitude;
    const float *close = features + CLOSE_VOTE * n;
    count_votes(p, row, features + WIDE_VOTE * n, features + CLOSE_VOTE * n);
#pragma omp simd reduction(max : top_vote, top_alignment)
    for (size_t j = 0; j < n; j++) {
        top_vote = close[j] > top_vote ? close[j] : top_vote;
        top_alignment = alignments[j] > top_alignment ? alignments[j] : top_alignment;
    }
#pragma omp simd
    for (size_t j = 0; j < n; j++) {
        features[ONE * n + j] = 1;
        features[LOG_PREVALENCE * n + j] = logs[j];
        features[LOG_CLOSE_VOTE * n + j] = logf(close[j] / prevalence[j] + VOTE_FLOOR);
        features[ALIGNMENT * n + j] = alignments[j];
        features[LIKE_AMPLITUDE * n + j] = amplitude * amplitudes[j];
        features[TOP_VOTE * n + j] = top_vote;
        features[TOP_ALIGNMENT * n + j] = top_alignment;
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
        size_t row = i * out->stride;
        describe(p, &p->lessons[fold], row, products + (i - first) * n,
                 p->features + i * FEATURES * n);
        for (size_t m = p->set_start[row]; m < p->set_start[row + 1]; m++)
            out->label[i * n + p->sets[m]] = 1;
    }
    rn_arena_free(&scratch);
    return RN_OK;
}

/* Non-members are many, so a share of them stands for all, and the intercept is then put right.
 * Without evidence, a gene is in a set as often as other genes are. */
static int calibrate(predictor *p, rn_arena *scratch)
{
    size_t n = p->n, pairs = p->out->count, rows = 0;
    size_t thinning = rn_min(rn_max(pairs / ENOUGH_NEGATIVES, 1), MOST_THINNING);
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
    int status = rn_logistic_fit(features, labels, rows, FEATURES, RIDGE, p->coefficients);
    p->coefficients[ONE] -= log((double)thinning);
    return status;
}

static void keep_likeliest(const predictor *p, size_t row, float *probabilities)
{
    rn_kalman_guess *best = p->out->guesses + p->folds->genes[row] * RN_KALMAN_GUESSES;
    for (size_t i = p->set_start[row]; i < p->set_start[row + 1]; i++)
        probabilities[p->sets[i]] = 0;
    float least = SMALLEST_GUESS;
    for (size_t j = 0; j < p->n; j++) {
        if (probabilities[j] <= least)
            continue;
        size_t at = RN_KALMAN_GUESSES - 1;
        for (; at > 0 && best[at - 1].probability < probabilities[j]; at--)
            best[at] = best[at - 1];
        best[at] = (rn_kalman_guess){(uint32_t)j, probabilities[j]};
        float last = best[RN_KALMAN_GUESSES - 1].probability;
        least = last > least ? last : least;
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
            fold = rn_kalman_fold_of(p->folds, row);
            align(p, p->profiles.whitened, row, rn_min(end, start[fold + 1]) - row, 1,
                  p->lessons[fold].directions, alignments + (row - first) * n);
        }
        describe(p, &p->lessons[fold], row, alignments + (row - first) * n, features);
        weigh_features(p, features, chances);
        for (size_t j = 0; fold < p->folds->count && row % p->out->stride == 0 && j < n; j++)
            p->out->probability[row / p->out->stride * n + j] = chances[j];
        keep_likeliest(p, row, chances);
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
    p->sets = RN_NEW(scratch, uint32_t, p->listed->count);
    p->set_start = RN_NEW(scratch, size_t, p->profiles.count + 1);
    p->lessons = RN_NEW(scratch, lesson, p->folds->count + 1);
    float *block = RN_NEW(scratch, float, (p->folds->count + 1) * lesson_size(p));
    if (arena->failed || scratch->failed)
        return RN_ERROR_MEMORY;
    for (size_t f = 0; f <= p->folds->count; f++, block += lesson_size(p)) {
        float *rest = block + 2 * n * length;
        p->lessons[f] = (lesson){block, block + n * length, rest, rest + n, rest + 2 * n};
    }
    for (size_t row = 0, count = 0; row < p->profiles.count; row++) {
        size_t gene = p->folds->genes[row];
        for (size_t i = 0; i < rn_kalman_sets_of(p->listed, gene); i++)
            p->sets[count++] = (uint32_t)rn_kalman_link_of(p->listed, gene, i)->set;
        p->set_start[row + 1] = count;
    }
    return RN_OK;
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
        status =
            rn_kalman_find_neighbours(job, &p.profiles, folds, RN_KALMAN_CANDIDATES, p.neighbours);
    if (status == RN_OK)
        status = rn_job_parallel(job, folds->count, sum_fold, &p);
    if (status == RN_OK) {
        swap_sums(&p);
        status = rn_job_parallel(job, folds->count + 1, study_fold, &p);
    }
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
