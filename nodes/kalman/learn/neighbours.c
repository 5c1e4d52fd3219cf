#include "nodes/kalman/learn/neighbours.h"

#include <string.h>

#include "numerics/linear.h"
#include "numerics/order.h"
#include "numerics/vectorize.h"

/* A group is a run of the sorted rows, and a cluster a quarter of one. */
enum { CLUSTER = 128, CLUSTERS_PER_GROUP = 4, GROUP = CLUSTER * CLUSTERS_PER_GROUP };
enum { ROWS_PER_BLOCK = 256, PROBE_NEIGHBOURS = 4, SPLIT_SAMPLE = 128, SPLIT_ROUNDS = 6 };
enum { LANES = 256, HALVINGS = 24 };
/* A gene in a crowd is near to everything, so its similarities lose this share of its usual one. */
#define CROWDING_PENALTY 0.6F
#define SAME_GENE 0.9999F
/* Below and above all similarities. */
#define EXCLUDED (-2.0F)
#define HIGHEST 2.0F

typedef struct search {
    rn_job *job;
    const rn_kalman_profiles *profiles;
    const rn_kalman_folds *folds;
    size_t listed, candidate_count, group_count;
    size_t *order;   /* of the rows, with like ones together */
    float *crowding; /* of each listed row */
    float *centres;  /* of the clusters; NULL if all listed rows are candidates */
    float *nearness; /* groups x listed rows */
    rn_kalman_neighbour *neighbours;
} search;

typedef struct bounds {
    float low, high;
} bounds;

/* At least `kept` values reach the low bound, if there are that many, and fewer the high one. */
RN_INLINE bounds bracket(const float *values, size_t count, size_t kept)
{
    bounds b = {EXCLUDED, HIGHEST};
    for (int halving = 0; halving < HALVINGS; halving++) {
        float middle = (b.low + b.high) / 2;
        uint32_t above = 0;
#pragma omp simd reduction(+ : above)
        for (size_t i = 0; i < count; i++)
            above += values[i] >= middle;
        b = above >= kept ? (bounds){middle, b.high} : (bounds){b.low, middle};
        if (above == kept)
            break;
    }
    return b;
}

/* Moves the `kept` largest values to the front with their places, in their order. */
RN_VECTORIZED static size_t keep_largest(float *values, uint32_t *places, size_t count, size_t kept)
{
    bounds b = bracket(values, count, kept);
    size_t tied = kept, taken = 0;
    for (size_t i = 0; i < count; i++)
        tied -= values[i] >= b.high;
    for (size_t i = 0; i < count; i++) {
        bool sure = values[i] >= b.high, fills = !sure & (values[i] >= b.low) & (tied > 0);
        values[taken] = values[i];
        places[taken] = places[i];
        taken += sure | fills;
        tied -= fills;
    }
    return taken;
}

/* The same, for a few among many. Only the interleaved lanes with the largest values can hold them.
 */
RN_VECTORIZED static size_t find_largest(const float *values, size_t count, size_t kept,
                                         float *found, uint32_t *places)
{
    float largest[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        largest[lane] = EXCLUDED;
    for (size_t first = 0; first < count; first += LANES) {
        size_t width = rn_min(LANES, count - first);
#pragma omp simd
        for (size_t lane = 0; lane < width; lane++)
            largest[lane] =
                values[first + lane] > largest[lane] ? values[first + lane] : largest[lane];
    }
    float low = bracket(largest, LANES, kept).low;
    size_t lanes[LANES], lane_count = 0, taken = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        lanes[lane_count] = lane;
        lane_count += largest[lane] >= low;
    }
    for (size_t l = 0; l < lane_count; l++) {
        for (size_t i = lanes[l]; i < count; i += LANES) {
            places[taken] = (uint32_t)i;
            taken += values[i] >= low;
        }
    }
    for (size_t i = 0; i < taken; i++)
        found[i] = values[places[i]];
    return keep_largest(found, places, taken, kept);
}

static void compare_rows(const search *s, const float *rows, size_t count, const float *others,
                         size_t other_count, float *similarities)
{
    size_t length = s->profiles->length;
    rn_multiply_floats(RN_ABt, count, other_count, length, 1, rows, length, others, length, 0,
                       similarities, other_count);
}

static const float *row_at(const search *s, size_t row)
{
    return s->profiles->whitened + row * s->profiles->length;
}

/* What a block of listed rows needs to be candidates: their crowding, and their nearness to each
 * group, which is that to its nearest cluster. */
static int describe_listed(void *context, size_t block)
{
    const search *s = context;
    size_t first = block * ROWS_PER_BLOCK, count = rn_min(ROWS_PER_BLOCK, s->listed - first);
    size_t probes = s->profiles->probe_count;
    size_t clusters = s->centres ? s->group_count * CLUSTERS_PER_GROUP : 0;
    rn_arena scratch = {0};
    float *similarities = RN_NEW(&scratch, float, count *rn_max(probes, clusters));
    float *found = RN_NEW(&scratch, float, probes);
    uint32_t *places = RN_NEW(&scratch, uint32_t, probes);
    if (scratch.failed) {
        rn_arena_free(&scratch);
        return RN_ERROR_MEMORY;
    }
    compare_rows(s, row_at(s, first), count, s->profiles->probes, probes, similarities);
    for (size_t i = 0; i < count; i++) {
        float *row = similarities + i * probes;
        for (size_t p = 0; p < probes; p++)
            row[p] = row[p] > SAME_GENE || row[p] < 0 ? 0 : row[p];
        for (size_t k = find_largest(row, probes, PROBE_NEIGHBOURS, found, places); k-- > 0;)
            s->crowding[first + i] += CROWDING_PENALTY * found[k] / PROBE_NEIGHBOURS;
    }
    if (s->centres)
        compare_rows(s, s->centres, clusters, row_at(s, first), count, similarities);
    for (size_t c = 0; c < clusters; c++) {
        const float *row = similarities + c * count;
        float *nearness = s->nearness + c / CLUSTERS_PER_GROUP * s->listed + first;
        for (size_t i = 0; i < count; i++)
            nearness[i] =
                c % CLUSTERS_PER_GROUP == 0 || row[i] > nearness[i] ? row[i] : nearness[i];
    }
    rn_arena_free(&scratch);
    return RN_OK;
}

RN_VECTORIZED static float multiply_rows(const float *a, const float *b, size_t length)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The sum of some sorted rows, each times its amount or 1, scaled to length 1. */
RN_VECTORIZED static void add_direction(const search *s, const size_t *rows, size_t count,
                                        size_t stride, const double *amounts, float *direction)
{
    size_t length = s->profiles->length;
    memset(direction, 0, length * sizeof *direction);
    for (size_t i = 0; i < count; i++) {
        const float *row = row_at(s, rows[i * stride]), amount = amounts ? (float)amounts[i] : 1;
#pragma omp simd
        for (size_t c = 0; c < length; c++)
            direction[c] += amount * row[c];
    }
    float size = sqrtf(multiply_rows(direction, direction, length));
    for (size_t c = 0; size > 0 && c < length; c++)
        direction[c] /= size;
}

/* Sorts the rows along their main axis, which a sample of them shows by power iteration. */
static int sort_along_axis(const search *s, size_t *rows, size_t count)
{
    size_t length = s->profiles->length, stride = count / SPLIT_SAMPLE;
    rn_arena scratch = {0};
    float *axis = RN_NEW(&scratch, float, length);
    double *along = RN_NEW(&scratch, double, count);
    size_t *ranks = RN_NEW(&scratch, size_t, count),
           *given = RN_COPY(&scratch, size_t, rows, count);
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    for (int round = 0; status == RN_OK && round < SPLIT_ROUNDS; round++) {
        for (size_t i = 0; i < SPLIT_SAMPLE; i++)
            along[i] = round > 0 ? multiply_rows(axis, row_at(s, rows[i * stride]), length)
                                 : (double)(i % 2);
        double mean = rn_sum(along, SPLIT_SAMPLE) / SPLIT_SAMPLE;
        for (size_t i = 0; i < SPLIT_SAMPLE; i++)
            along[i] -= mean;
        add_direction(s, rows, SPLIT_SAMPLE, stride, along, axis);
    }
    for (size_t i = 0; status == RN_OK && i < count; i++)
        along[i] = multiply_rows(axis, row_at(s, rows[i]), length);
    if (status == RN_OK)
        rn_order_falling(along, count, ranks);
    for (size_t i = 0; status == RN_OK && i < count; i++)
        rows[i] = given[ranks[i]];
    rn_arena_free(&scratch);
    return status;
}

/* Two runs of the sorted rows. */
typedef struct halves {
    const search *search;
    size_t start[3];
} halves;

/* Halves a run until it is a cluster. Cuts fall between groups for as long as they can. */
static int split_half(void *context, size_t half)
{
    const halves *h = context;
    const search *s = h->search;
    size_t first = h->start[half], count = h->start[half + 1] - first;
    if (count <= CLUSTER) {
        add_direction(s, s->order + first, count, 1, NULL,
                      s->centres + first / CLUSTER * s->profiles->length);
        return RN_OK;
    }
    size_t unit = count > GROUP ? GROUP : CLUSTER;
    halves next = {s, {first, first + rn_blocks(count, unit) / 2 * unit, first + count}};
    int status = sort_along_axis(s, s->order + first, count);
    return status == RN_OK ? rn_job_parallel(s->job, 2, split_half, &next) : status;
}

/* One group's candidates, by rising row. */
typedef struct candidates {
    uint32_t *rows;
    const float *profiles;
    float *crowding;
    size_t *fold_start;
} candidates;

static int choose_candidates(const search *s, size_t group, rn_arena *arena, candidates *c)
{
    size_t length = s->profiles->length, count = s->candidate_count;
    float *copies = RN_NEW(arena, float, s->centres ? count *length : 0);
    *c = (candidates){RN_NEW(arena, uint32_t, s->listed), s->centres ? copies : row_at(s, 0),
                      RN_NEW(arena, float, count), RN_NEW(arena, size_t, s->folds->count + 2)};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t row = 0; row < s->listed; row++)
        c->rows[row] = (uint32_t)row;
    if (s->centres)
        keep_largest(s->nearness + group * s->listed, c->rows, s->listed, count);
    for (size_t i = 0; i < count; i++) {
        c->crowding[i] = s->crowding[c->rows[i]];
        if (s->centres)
            memcpy(copies + i * length, row_at(s, c->rows[i]), length * sizeof *copies);
    }
    for (size_t fold = 1, i = 0; fold <= s->folds->count + 1; fold++) {
        while (i < count && c->rows[i] < s->folds->start[fold])
            i++;
        c->fold_start[fold] = i;
    }
    return RN_OK;
}

RN_VECTORIZED static void choose_neighbours(const search *s, const candidates *c, size_t row,
                                            float *similarities, float *found, uint32_t *places)
{
    size_t count = s->candidate_count, fold = rn_kalman_fold_of(s->folds, row);
    const float *crowding = c->crowding;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        similarities[i] -= crowding[i];
    for (size_t i = c->fold_start[fold], end = c->fold_start[fold + 1]; i < end; i++)
        similarities[i] = EXCLUDED;
    size_t taken = find_largest(similarities, count, RN_KALMAN_NEIGHBOURS, found, places);
    rn_kalman_neighbour *best = s->neighbours + row * RN_KALMAN_NEIGHBOURS;
    for (size_t k = 0; k < RN_KALMAN_NEIGHBOURS; k++)
        best[k] = k < taken && found[k] > EXCLUDED
                      ? (rn_kalman_neighbour){c->rows[places[k]], found[k]}
                      : (rn_kalman_neighbour){0, -INFINITY};
}

static int search_group(void *context, size_t group)
{
    const search *s = context;
    size_t length = s->profiles->length, width = s->candidate_count;
    size_t end = rn_min((group + 1) * GROUP, s->profiles->count);
    rn_arena scratch = {0};
    candidates c;
    float *rows = RN_NEW(&scratch, float, ROWS_PER_BLOCK *length);
    float *similarities = RN_NEW(&scratch, float, ROWS_PER_BLOCK *width);
    float *found = RN_NEW(&scratch, float, width);
    uint32_t *places = RN_NEW(&scratch, uint32_t, width);
    int status = choose_candidates(s, group, &scratch, &c);
    for (size_t first = group * GROUP; status == RN_OK && first < end; first += ROWS_PER_BLOCK) {
        size_t count = rn_min(ROWS_PER_BLOCK, end - first);
        for (size_t i = 0; i < count; i++)
            memcpy(rows + i * length, row_at(s, s->order[first + i]), length * sizeof *rows);
        compare_rows(s, rows, count, c.profiles, width, similarities);
        for (size_t i = 0; i < count; i++)
            choose_neighbours(s, &c, s->order[first + i], similarities + i * width, found, places);
    }
    rn_arena_free(&scratch);
    return status;
}

int rn_kalman_find_neighbours(rn_job *job, const rn_kalman_profiles *profiles,
                              const rn_kalman_folds *folds, size_t most_candidates,
                              rn_kalman_neighbour *neighbours)
{
    rn_arena scratch = {0};
    size_t listed = folds->start[folds->count], groups = rn_blocks(profiles->count, GROUP);
    search s = {.job = job,
                .profiles = profiles,
                .folds = folds,
                .listed = listed,
                .candidate_count = rn_min(listed, most_candidates),
                .group_count = groups,
                .order = RN_NEW(&scratch, size_t, profiles->count),
                .crowding = RN_NEW(&scratch, float, listed),
                .neighbours = neighbours};
    if (listed > most_candidates) {
        s.centres = RN_NEW(&scratch, float, groups *CLUSTERS_PER_GROUP * profiles->length);
        s.nearness = RN_NEW(&scratch, float, groups *listed);
    }
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t row = 0; status == RN_OK && row < profiles->count; row++)
        s.order[row] = row;
    if (status == RN_OK && s.centres)
        status = split_half(&(halves){&s, {0, profiles->count}}, 0);
    if (status == RN_OK)
        status = rn_job_parallel(job, rn_blocks(listed, ROWS_PER_BLOCK), describe_listed, &s);
    if (status == RN_OK)
        status = rn_job_parallel(job, groups, search_group, &s);
    rn_arena_free(&scratch);
    return status;
}
