#include "nodes/kalman/learn/neighbours.h"

#include <string.h>

#include "nodes/kalman/rows.h"
#include "numerics/linear.h"
#include "numerics/vectorize.h"
#include "numerics/whiten.h"

/* Past these sizes, neighbouring samples are averaged and the genes that vote are thinned, so that
 * the cost grows only in step with the data. */
enum { LONGEST_PROFILE = 512, MOST_VOTERS = 16384 };
enum { ROWS_PER_BLOCK = 128, PROBES = 512, PROBE_NEIGHBOURS = 4 };
#define WHITENING_RIDGE 3.0
/* A gene in a crowd is near to everything, so its similarities lose this share of its usual one. */
#define CROWDING_PENALTY 0.6F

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

static int join_block(void *context, size_t block)
{
    const joining *j = context;
    const rn_kalman_profiles *p = j->profiles;
    size_t first = block * ROWS_PER_BLOCK, end = rn_min(first + ROWS_PER_BLOCK, p->count);
    double share = (double)p->length / (double)j->column_count;
    for (size_t c = 0; c < j->column_count; c++) {
        const column *from = &j->columns[c];
        float *to = p->plain + c * p->length / j->column_count;
        for (size_t row = first; row < end; row++) {
            double value = (from->values[j->folds->genes[row]] - from->mean) * from->scale * share;
            to[row * p->length] += isnan(value) ? 0 : (float)value;
        }
    }
    for (size_t row = first; row < end; row++) {
        size_t at = row * p->length;
        p->amplitude[row] =
            logf(finish_row(p->plain + at, p->whitened + at, p->length) + 0.01F) / 2;
    }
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
    size_t length = rn_min(j.column_count, LONGEST_PROFILE);
    *profiles =
        (rn_kalman_profiles){count, length, RN_NEW(arena, float, count *length),
                             RN_NEW(arena, float, count *length), RN_NEW(arena, float, count)};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    int status = rn_job_parallel(job, rn_blocks(count, ROWS_PER_BLOCK), join_block, &j);
    double mean = 0;
    for (size_t row = 0; row < listed; row++)
        mean += profiles->amplitude[row] / (double)listed;
    for (size_t row = 0; row < count; row++)
        profiles->amplitude[row] -= (float)mean;
    return status == RN_OK ? rn_whiten(job, profiles->whitened, count, length, WHITENING_RIDGE)
                           : status;
}

float *rn_kalman_sample_rows(const float *rows, size_t length, size_t among, size_t count,
                             rn_arena *arena)
{
    float *sample = RN_NEW(arena, float, count *length);
    for (size_t i = 0; sample && i < count; i++)
        memcpy(sample + i * length, rows + i * among / count * length, length * sizeof *sample);
    return sample;
}

typedef struct search {
    const rn_kalman_profiles *profiles;
    const rn_kalman_folds *folds;
    size_t listed, voter_count, probe_count;
    const float *voters, *probes;
    float *crowding; /* of each voter */
    rn_kalman_neighbour *neighbours;
} search;

/* `best` is a heap with the least similar on top. */
RN_INLINE void replace_least(rn_kalman_neighbour *best, size_t count, rn_kalman_neighbour found)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && best[child + 1].similarity < best[child].similarity;
        if (best[child].similarity >= found.similarity)
            break;
        best[at] = best[child];
    }
    best[at] = found;
}

/* The largest of each of `kept` interleaved lanes bound the best from below, which spares the heap
 * most candidates. */
RN_VECTORIZED static void keep_best(const float *similarities, size_t count,
                                    rn_kalman_neighbour *best, size_t kept)
{
    float largest[RN_KALMAN_NEIGHBOURS], bound = INFINITY;
    for (size_t i = 0; i < kept; i++) {
        best[i] = (rn_kalman_neighbour){0, -INFINITY};
        largest[i] = -INFINITY;
    }
    for (size_t first = 0; first + kept <= count; first += kept)
        for (size_t i = 0; i < kept; i++)
            largest[i] =
                similarities[first + i] > largest[i] ? similarities[first + i] : largest[i];
    for (size_t i = 0; i < kept; i++)
        bound = largest[i] < bound ? largest[i] : bound;
    for (size_t i = 0; i < count; i++) {
        if (similarities[i] >= bound && similarities[i] > best[0].similarity) {
            replace_least(best, kept, (rn_kalman_neighbour){(uint32_t)i, similarities[i]});
            bound = best[0].similarity > bound ? best[0].similarity : bound;
        }
    }
}

static float *compare_rows(const float *rows, size_t count, const float *others, size_t other_count,
                           size_t length, rn_arena *scratch)
{
    float *similarities = RN_NEW(scratch, float, count *other_count);
    if (similarities)
        rn_multiply_floats(RN_ABt, count, other_count, length, 1, rows, length, others, length, 0,
                           similarities, other_count);
    return similarities;
}

static int measure_crowding(void *context, size_t block)
{
    const search *s = context;
    size_t length = s->profiles->length, first = block * ROWS_PER_BLOCK;
    size_t count = rn_min(ROWS_PER_BLOCK, s->voter_count - first);
    rn_arena scratch = {0};
    float *similarities = compare_rows(s->voters + first * length, count, s->probes, s->probe_count,
                                       length, &scratch);
    for (size_t i = 0; similarities && i < count; i++) {
        float *row = similarities + i * s->probe_count;
        rn_kalman_neighbour best[PROBE_NEIGHBOURS];
        for (size_t p = 0; p < s->probe_count; p++)
            row[p] = row[p] > 0.9999F ? 0 : row[p]; /* the gene itself */
        keep_best(row, s->probe_count, best, PROBE_NEIGHBOURS);
        for (size_t k = 0; k < PROBE_NEIGHBOURS; k++)
            s->crowding[first + i] +=
                CROWDING_PENALTY * fmaxf(best[k].similarity, 0) / PROBE_NEIGHBOURS;
    }
    int status = similarities ? RN_OK : RN_ERROR_MEMORY;
    rn_arena_free(&scratch);
    return status;
}

/* The first voter that is this row or a later one. */
static size_t voter_at(const search *s, size_t row)
{
    return rn_min(rn_blocks(row * s->voter_count, s->listed), s->voter_count);
}

static int search_block(void *context, size_t block)
{
    const search *s = context;
    size_t length = s->profiles->length, first = block * ROWS_PER_BLOCK, fold = 0;
    size_t count = rn_min(ROWS_PER_BLOCK, s->profiles->count - first);
    rn_arena scratch = {0};
    float *similarities = compare_rows(s->profiles->whitened + first * length, count, s->voters,
                                       s->voter_count, length, &scratch);
    for (size_t i = 0; similarities && i < count; i++) {
        float *row = similarities + i * s->voter_count;
        rn_kalman_neighbour *best = s->neighbours + (first + i) * RN_KALMAN_NEIGHBOURS;
        while (s->folds->start[fold + 1] <= first + i)
            fold++;
        for (size_t v = 0; v < s->voter_count; v++)
            row[v] -= s->crowding[v];
        size_t end = voter_at(s, s->folds->start[fold + 1]);
        for (size_t v = voter_at(s, s->folds->start[fold]); v < end; v++)
            row[v] = -INFINITY;
        keep_best(row, s->voter_count, best, RN_KALMAN_NEIGHBOURS);
        for (size_t k = 0; k < RN_KALMAN_NEIGHBOURS; k++)
            best[k].row = (uint32_t)(best[k].row * s->listed / rn_max(s->voter_count, 1));
    }
    int status = similarities ? RN_OK : RN_ERROR_MEMORY;
    rn_arena_free(&scratch);
    return status;
}

int rn_kalman_find_neighbours(rn_job *job, const rn_kalman_profiles *profiles,
                              const rn_kalman_folds *folds, rn_kalman_neighbour *neighbours)
{
    rn_arena scratch = {0};
    size_t listed = folds->start[folds->count], length = profiles->length;
    search s = {.profiles = profiles,
                .folds = folds,
                .listed = listed,
                .voter_count = rn_min(listed, MOST_VOTERS),
                .probe_count = rn_min(listed, PROBES),
                .neighbours = neighbours};
    s.voters = rn_kalman_sample_rows(profiles->whitened, length, listed, s.voter_count, &scratch);
    s.probes = rn_kalman_sample_rows(profiles->whitened, length, listed, s.probe_count, &scratch);
    s.crowding = RN_NEW(&scratch, float, s.voter_count);
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK)
        status =
            rn_job_parallel(job, rn_blocks(s.voter_count, ROWS_PER_BLOCK), measure_crowding, &s);
    if (status == RN_OK)
        status = rn_job_parallel(job, rn_blocks(profiles->count, ROWS_PER_BLOCK), search_block, &s);
    rn_arena_free(&scratch);
    return status;
}
