#include "nodes/kalman/learn/profiles.h"

#include <string.h>

#include "nodes/kalman/rows.h"
#include "numerics/random.h"
#include "numerics/vectorize.h"
#include "numerics/whiten.h"

/* Past this length, neighbouring samples are averaged, so that the cost grows only with the data.
 */
enum { LONGEST_PROFILE = 512 };
enum { GENES_PER_BLOCK = 256, MOST_PROBES = 512 };
#define WHITENING_RIDGE 3.0
#define LEAST_ENERGY 0.01F

int rn_kalman_folds_new(const rn_kalman_weights *listed, size_t count, uint64_t seed,
                        rn_arena *arena, rn_kalman_folds *folds)
{
    size_t genes = listed->gene_count, in_sets = 0;
    *folds = (rn_kalman_folds){count, RN_NEW(arena, size_t, genes), RN_NEW(arena, size_t, genes),
                               RN_NEW(arena, size_t, count + 2)};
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
    for (size_t row = 0; row < genes; row++)
        folds->rows[folds->genes[row]] = row;
    for (size_t f = 0; f <= count; f++)
        folds->start[f] = f * in_sets / count;
    folds->start[count + 1] = genes;
    return RN_OK;
}

typedef struct column {
    const double *values;
    double mean, scale;
} column;

typedef struct joining {
    const rn_kalman_folds *folds;
    column *columns;
    size_t column_count;
    rn_kalman_profiles *profiles;
} joining;

/* Each series is scaled to unit variance, so that the weak ones count as much as the strong. */
static void list_columns(rn_kalman_data data, joining *j)
{
    for (size_t d = 0; d < data.count; d++) {
        const rn_kalman_course *course = &data.courses[d];
        size_t first = j->column_count;
        double variance = 0;
        for (size_t t = 0; t < course->time_count; t++) {
            if (!course->measured[t])
                continue;
            const double *values = course->values + t * course->gene_count;
            rn_kalman_spread spread = rn_kalman_spread_of(values, course->gene_count);
            j->columns[j->column_count++] = (column){values, spread.mean, 0};
            variance += spread.variance;
        }
        for (size_t c = first; variance > 0 && c < j->column_count; c++)
            j->columns[c].scale = sqrt((double)(j->column_count - first) / variance);
    }
}

/* Tames outliers with asinh, and returns the mean square of the result. */
RN_VECTORIZED static float finish_row(float *plain, float *tamed, size_t length)
{
    float sum = 0, energy = 0, squares = 0;
#pragma omp simd reduction(+ : sum, energy)
    for (size_t c = 0; c < length; c++) {
        float size = fabsf(plain[c]);
        tamed[c] = copysignf(logf(size + sqrtf(size * size + 1)), plain[c]);
        energy += tamed[c] * tamed[c];
        sum += plain[c];
    }
#pragma omp simd reduction(+ : squares)
    for (size_t c = 0; c < length; c++) {
        plain[c] -= sum / (float)length;
        squares += plain[c] * plain[c];
    }
    float scale = squares > 0 ? 1 / sqrtf(squares) : 0;
    for (size_t c = 0; c < length; c++)
        plain[c] *= scale;
    return energy / (float)length;
}

RN_VECTORIZED static void add_column(const double *values, size_t count, double mean, double scale,
                                     float *sums)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float value = (float)((values[i] - mean) * scale);
        sums[i] += isnan(value) ? 0 : value;
    }
}

/* Goes by gene and not by row, as the values lie that way. */
static int join_block(void *context, size_t block)
{
    const joining *j = context;
    const rn_kalman_profiles *p = j->profiles;
    size_t first = block * GENES_PER_BLOCK, count = rn_min(GENES_PER_BLOCK, p->count - first);
    double share = (double)p->length / (double)j->column_count;
    rn_arena scratch = {0};
    float *joined = RN_NEW(&scratch, float, p->length *count);
    if (!joined)
        return RN_ERROR_MEMORY;
    for (size_t c = 0; c < j->column_count; c++) {
        const column *from = &j->columns[c];
        add_column(from->values + first, count, from->mean, from->scale * share,
                   joined + c * p->length / j->column_count * count);
    }
    for (size_t i = 0; i < count; i++) {
        size_t row = j->folds->rows[first + i], at = row * p->length;
        for (size_t c = 0; c < p->length; c++)
            p->plain[at + c] = joined[c * count + i];
        p->amplitude[row] =
            logf(finish_row(p->plain + at, p->whitened + at, p->length) + LEAST_ENERGY) / 2;
    }
    rn_arena_free(&scratch);
    return RN_OK;
}

int rn_kalman_profiles_new(rn_job *job, rn_kalman_data data, const rn_kalman_folds *folds,
                           rn_arena *arena, rn_kalman_profiles *profiles)
{
    size_t times = 0, count = folds->start[folds->count + 1], listed = folds->start[folds->count];
    for (size_t d = 0; d < data.count; d++)
        times += data.courses[d].time_count;
    joining j = {folds, RN_NEW(arena, column, times), 0, profiles};
    if (!j.columns)
        return RN_ERROR_MEMORY;
    list_columns(data, &j);
    size_t length = rn_min(j.column_count, LONGEST_PROFILE), probes = rn_min(listed, MOST_PROBES);
    *profiles = (rn_kalman_profiles){count,
                                     length,
                                     RN_NEW(arena, float, count *length),
                                     RN_NEW(arena, float, count *length),
                                     RN_NEW(arena, float, count),
                                     RN_NEW(arena, float, probes *length),
                                     probes};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    int status = rn_job_parallel(job, rn_blocks(count, GENES_PER_BLOCK), join_block, &j);
    double mean = 0;
    for (size_t row = 0; row < listed; row++)
        mean += profiles->amplitude[row] / (double)listed;
    for (size_t row = 0; row < count; row++)
        profiles->amplitude[row] -= (float)mean;
    if (status == RN_OK)
        status = rn_whiten(job, profiles->whitened, count, length, WHITENING_RIDGE);
    for (size_t i = 0; i < probes; i++)
        memcpy(profiles->probes + i * length, profiles->whitened + i * listed / probes * length,
               length * sizeof(float));
    return status;
}
