#include "numerics/whiten.h"

#include <math.h>

#include "base/memory.h"
#include "numerics/linear.h"

enum { GENES_PER_BLOCK = 256, SAMPLES_PER_BLOCK = 96 };

typedef struct whitening {
    float *profiles;
    size_t genes, samples;
    float *square; /* samples x samples: first the products of columns, then the transform */
} whitening;

static void centre_columns(const whitening *w, double *means, double *counts)
{
    for (size_t g = 0; g < w->genes; g++) {
        const float *row = w->profiles + g * w->samples;
        for (size_t s = 0; s < w->samples; s++) {
            means[s] += isnan(row[s]) ? 0 : row[s];
            counts[s] += isnan(row[s]) ? 0 : 1;
        }
    }
    for (size_t s = 0; s < w->samples; s++)
        means[s] /= fmax(counts[s], 1);
    for (size_t g = 0; g < w->genes; g++) {
        float *row = w->profiles + g * w->samples;
        for (size_t s = 0; s < w->samples; s++)
            row[s] = isnan(row[s]) ? 0 : row[s] - (float)means[s];
    }
}

/* A band of rows of the lower triangle. */
static int multiply_columns(void *context, size_t block)
{
    const whitening *w = context;
    size_t n = w->samples, first = block * SAMPLES_PER_BLOCK;
    size_t rows = rn_min(SAMPLES_PER_BLOCK, n - first);
    rn_multiply_floats(RN_AtB, rows, first + rows, w->genes, 1, w->profiles + first, n, w->profiles,
                       n, 0, w->square + first * n, n);
    return RN_OK;
}

/* Any T with T T' = inverse(C + ridge) gives the same products as dividing the principal
 * components, and a Cholesky factor costs a tenth of the eigenvectors. */
static int find_transform(const whitening *w, double ridge, double *matrix)
{
    size_t n = w->samples;
    double mean = 0;
    for (size_t i = 0; i < n; i++)
        mean += w->square[i * n + i] / (double)n;
    if (!isfinite(mean))
        return RN_ERROR_INPUT;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            matrix[i * n + j] = (mean > 0 ? w->square[i * n + j] / mean : 0) + (i == j ? ridge : 0);
    if (!rn_cholesky(matrix, n))
        return RN_ERROR_INPUT;
    rn_cholesky_invert(matrix, n);
    if (!rn_cholesky(matrix, n))
        return RN_ERROR_INPUT;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            w->square[i * n + j] = j <= i ? (float)matrix[i * n + j] : 0;
    return RN_OK;
}

static int transform_genes(void *context, size_t block)
{
    const whitening *w = context;
    size_t n = w->samples, first = block * GENES_PER_BLOCK;
    size_t rows = rn_min(GENES_PER_BLOCK, w->genes - first);
    float *profiles = w->profiles + first * n;
    rn_arena arena = {0};
    float *turned = RN_NEW(&arena, float, rows *n);
    if (!turned)
        return RN_ERROR_MEMORY;
    rn_multiply_floats(RN_AB, rows, n, n, 1, profiles, n, w->square, n, 0, turned, n);
    for (size_t g = 0; g < rows; g++) {
        const float *row = turned + g * n;
        double squares = 0;
#pragma omp simd reduction(+ : squares)
        for (size_t s = 0; s < n; s++)
            squares += (double)row[s] * row[s];
        double scale = squares > 0 ? 1 / sqrt(squares) : 0;
        for (size_t s = 0; s < n; s++)
            profiles[g * n + s] = (float)(row[s] * scale);
    }
    rn_arena_free(&arena);
    return RN_OK;
}

int rn_whiten(rn_job *job, float *profiles, size_t genes, size_t samples, double ridge)
{
    rn_arena arena = {0};
    whitening w = {profiles, genes, samples, RN_NEW(&arena, float, samples *samples)};
    double *matrix = RN_NEW(&arena, double, samples *samples);
    double *means = RN_NEW(&arena, double, samples);
    double *counts = RN_NEW(&arena, double, samples);
    int status = arena.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK) {
        centre_columns(&w, means, counts);
        status = rn_job_parallel(job, rn_blocks(samples, SAMPLES_PER_BLOCK), multiply_columns, &w);
    }
    if (status == RN_OK)
        status = find_transform(&w, ridge, matrix);
    if (status == RN_OK)
        status = rn_job_parallel(job, rn_blocks(genes, GENES_PER_BLOCK), transform_genes, &w);
    rn_arena_free(&arena);
    return status;
}
