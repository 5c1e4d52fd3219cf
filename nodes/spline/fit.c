#include "nodes/spline/fit.h"

#include "nodes/spline/smoother.h"
#include "numerics/statistics.h"
#include "numerics/vectorize.h"

enum { FEWEST_TIMES = 3, MOST_CANDIDATES = 48, MOST_TRIAL_BLOCKS = 64 };

/* Most genes only drift, and would have every curve straightened. So each gene votes for a
 * smoothness as far as it prefers that to a line, against these prior odds. */
#define MOVING_ODDS 0.02
/* The fast genes carry the timing, and extra bends do the slow ones little harm. */
#define SERVED_SHARE 0.8
/* Candidates are counted in bends, about a curve's degrees of freedom less one. */
#define FEWEST_BENDS 2.4
#define BENDS_RATIO 1.2
#define LARGEST_VALUE 1e30

typedef struct fitting {
    rn_job *job;
    const rn_series *series;
    size_t time_count, block_count, trial_stride;
    double *times, *unit_times;
    size_t *starts; /* of each time's samples */
    double candidates[MOST_CANDIDATES], priors[MOST_CANDIDATES];
    size_t candidate_count;
    double (*votes)[MOST_CANDIDATES]; /* for each block on trial */
    double roughness;
    float *levels, *slopes, *observed;
    double *centres;
    double *variances; /* of each gene's noise */
} fitting;

typedef struct genes {
    rn_spline_block block; /* values are centred */
    size_t first, count;
    bool fitted[RN_SPLINE_GENES];
    rn_spline_row centres, samples;
    rn_spline_row scatter; /* the squares between replicates, and a floor for exact fits */
} genes;

RN_INLINE void average_replicates(const fitting *f, size_t time, genes *in)
{
    double *means = in->block.values[time], *counts = in->block.weights[time];
    for (size_t s = f->starts[time]; s < f->starts[time + 1]; s++) {
        const double *values = f->series->values + s * f->series->gene_count + in->first;
#pragma omp simd
        for (size_t g = 0; g < in->count; g++) {
            bool measured = fabs(values[g]) < LARGEST_VALUE;
            double gap = measured ? values[g] - means[g] : 0;
            counts[g] += measured ? 1 : 0;
            double move = gap / (counts[g] > 1 ? counts[g] : 1);
            means[g] += move;
            in->scatter[g] += gap * (gap - move);
        }
    }
}

RN_INLINE void find_centres(genes *in)
{
    const rn_spline_block *block = &in->block;
    rn_spline_row seen = {0}, sums = {0};
    for (size_t t = 0; t < block->time_count; t++)
#pragma omp simd
        for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
            seen[g] += block->weights[t][g] > 0 ? 1 : 0;
            in->samples[g] += block->weights[t][g];
            sums[g] += block->values[t][g];
        }
    double fewest = fmax(FEWEST_TIMES, (double)block->time_count / 2);
    for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
        in->fitted[g] = seen[g] >= fewest;
        in->centres[g] = seen[g] > 0 ? sums[g] / seen[g] : 0;
    }
}

/* A gene without a curve goes through the filter as zeros. */
RN_INLINE void centre_genes(genes *in)
{
    const rn_spline_block *block = &in->block;
    rn_spline_row kept;
    for (size_t g = 0; g < RN_SPLINE_GENES; g++)
        kept[g] = in->fitted[g];
    for (size_t t = 0; t < block->time_count; t++)
#pragma omp simd
        for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
            double value = block->values[t][g] - in->centres[g], weight = block->weights[t][g];
            block->values[t][g] = value = kept[g] > 0 ? value : 0;
            block->weights[t][g] = kept[g] > 0 ? weight : 1;
            in->scatter[g] += 1e-10 * weight * value * value + 1e-200;
        }
}

/* `observed` may be NULL. False without memory. */
RN_VECTORIZED static bool load_genes(const fitting *f, size_t block, rn_arena *arena,
                                     float *observed, genes *in)
{
    size_t first = block * RN_SPLINE_GENES, all = f->series->gene_count;
    *in = (genes){
        .block = {f->time_count, f->unit_times, RN_NEW(arena, rn_spline_row, f->time_count),
                  RN_NEW(arena, rn_spline_row, f->time_count)},
        .first = first,
        .count = rn_min(RN_SPLINE_GENES, all - first),
    };
    if (arena->failed)
        return false;
    for (size_t t = 0; t < f->time_count; t++)
        average_replicates(f, t, in);
    find_centres(in);
    for (size_t t = 0; observed && t < f->time_count; t++)
        for (size_t g = 0; g < in->count; g++)
            observed[t * all + first + g] = in->block.weights[t][g] > 0
                                                ? (float)(in->block.values[t][g] - in->centres[g])
                                                : NAN;
    centre_genes(in);
    return true;
}

/* The restricted log-likelihood, with each gene's own noise variance. */
RN_INLINE void likelihoods(const genes *in, double roughness, double *result)
{
    rn_spline_row squares, log_determinant;
    rn_spline_filter(&in->block, roughness, NULL, squares, log_determinant);
#pragma omp simd
    for (size_t g = 0; g < RN_SPLINE_GENES; g++)
        result[g] = -0.5 * ((in->samples[g] - 2) * log(fabs(squares[g]) + in->scatter[g]) +
                            log_determinant[g]);
}

/* Adds up the genes' posterior probabilities of each candidate. */
RN_VECTORIZED static void try_candidates(const fitting *f, const genes *in, double *votes)
{
    /* The last is the line. */
    rn_spline_row weights[MOST_CANDIDATES + 1], top, total = {0};
    size_t count = f->candidate_count;
    for (size_t c = 0; c <= count; c++) {
        likelihoods(in, c < count ? f->candidates[c] : 0, weights[c]);
        for (size_t g = 0; g < RN_SPLINE_GENES; g++)
            top[g] = c == 0 || weights[c][g] > top[g] ? weights[c][g] : top[g];
    }
    for (size_t c = 0; c <= count; c++) {
        double prior = c < count ? f->priors[c] : 1;
#pragma omp simd
        for (size_t g = 0; g < RN_SPLINE_GENES; g++) {
            double gap = weights[c][g] - top[g];
            total[g] += weights[c][g] = prior * exp(gap > -100 ? gap : -100);
        }
    }
    for (size_t c = 0; c < count; c++)
        for (size_t g = 0; g < in->count; g++)
            votes[c] += in->fitted[g] ? weights[c][g] / total[g] : 0;
}

static int try_block(void *context, size_t trial)
{
    const fitting *f = context;
    rn_arena arena = {0};
    genes in;
    bool loaded = load_genes(f, trial * f->trial_stride, &arena, NULL, &in);
    if (loaded)
        try_candidates(f, &in, f->votes[trial]);
    rn_arena_free(&arena);
    return loaded ? RN_OK : RN_ERROR_MEMORY;
}

/* Past one bend for each time, candidates hardly differ: all go through the points. */
static void list_candidates(fitting *f)
{
    double times = (double)f->time_count, total = 0;
    for (; f->candidate_count < MOST_CANDIDATES; f->candidate_count++) {
        double bends = FEWEST_BENDS * pow(BENDS_RATIO, (double)f->candidate_count);
        if (bends > 2.5 * times)
            break;
        f->candidates[f->candidate_count] = 64 * pow(bends, 4) / (double)f->series->sample_count;
        total += f->priors[f->candidate_count] = 1 / (1 + pow(1.5 * bends / times, 4));
    }
    for (size_t c = 0; c < f->candidate_count; c++)
        f->priors[c] *= MOVING_ODDS / total;
}

static int choose_roughness(fitting *f, rn_arena *arena)
{
    list_candidates(f);
    f->trial_stride = rn_blocks(f->block_count, MOST_TRIAL_BLOCKS);
    size_t trials = rn_blocks(f->block_count, f->trial_stride);
    f->votes = rn_arena_new(arena, trials, sizeof *f->votes);
    int status = f->votes ? rn_job_parallel(f->job, trials, try_block, f) : RN_ERROR_MEMORY;
    double below[MOST_CANDIDATES], total = 0;
    for (size_t c = 0; status == RN_OK && c < f->candidate_count; c++) {
        for (size_t trial = 0; trial < trials; trial++)
            total += f->votes[trial][c];
        below[c] = total;
    }
    for (size_t c = f->candidate_count; status == RN_OK && c-- > 0;)
        if (below[c] >= SERVED_SHARE * total)
            f->roughness = f->candidates[c];
    return status;
}

static void store_curves(const fitting *f, const genes *in, rn_spline_state *states)
{
    rn_spline_row squares, log_determinant;
    rn_spline_filter(&in->block, f->roughness, states, squares, log_determinant);
    rn_spline_smooth(&in->block, f->roughness, states);
    for (size_t t = 0; t < f->time_count; t++) {
        size_t row = t * f->series->gene_count + in->first;
        for (size_t g = 0; g < in->count; g++) {
            f->levels[row + g] = in->fitted[g] ? (float)states[t].level[g] : NAN;
            f->slopes[row + g] = in->fitted[g] ? (float)states[t].slope[g] : NAN;
        }
    }
    for (size_t g = 0; g < in->count; g++) {
        f->centres[in->first + g] = in->centres[g];
        f->variances[in->first + g] =
            in->fitted[g] ? (squares[g] + in->scatter[g]) / (in->samples[g] - 2) : NAN;
    }
}

static int fit_block(void *context, size_t block)
{
    const fitting *f = context;
    rn_arena arena = {0};
    rn_spline_state *states = RN_NEW(&arena, rn_spline_state, f->time_count);
    genes in;
    bool loaded = load_genes(f, block, &arena, f->observed, &in);
    if (loaded)
        store_curves(f, &in, states);
    rn_arena_free(&arena);
    return loaded ? RN_OK : RN_ERROR_MEMORY;
}

/* The trace of a complete gene's hat matrix: 2 + the slope of the log determinant in the log of
 * the roughness. */
static double count_freedom(const fitting *f, rn_arena *arena)
{
    rn_spline_block block = {f->time_count, f->unit_times,
                             RN_NEW(arena, rn_spline_row, f->time_count),
                             RN_NEW(arena, rn_spline_row, f->time_count)};
    if (arena->failed || f->time_count < FEWEST_TIMES)
        return (double)f->time_count;
    for (size_t t = 0; t < f->time_count; t++)
        for (size_t g = 0; g < RN_SPLINE_GENES; g++)
            block.weights[t][g] = (double)(f->starts[t + 1] - f->starts[t]);
    const double nudge = 1e-3;
    rn_spline_row squares, above, below;
    rn_spline_filter(&block, f->roughness * exp(nudge), NULL, squares, above);
    rn_spline_filter(&block, f->roughness * exp(-nudge), NULL, squares, below);
    return 2 + (above[0] - below[0]) / (2 * nudge);
}

static double typical_variance(const fitting *f)
{
    size_t count = 0;
    for (size_t g = 0; g < f->series->gene_count; g++)
        if (isfinite(f->variances[g]) && f->variances[g] > 1e-100)
            f->variances[count++] = f->variances[g];
    return count ? rn_quantile(f->variances, count, 0.5) : 0;
}

static void find_times(fitting *f)
{
    const rn_series *series = f->series;
    for (size_t s = 0; s < series->sample_count; s++)
        if (s == 0 || series->times[s] > series->times[s - 1]) {
            f->starts[f->time_count] = s;
            f->times[f->time_count++] = series->times[s];
        }
    f->starts[f->time_count] = series->sample_count;
    double duration = f->time_count > 1 ? f->times[f->time_count - 1] - f->times[0] : 1;
    for (size_t t = 0; t < f->time_count; t++)
        f->unit_times[t] = (f->times[t] - f->times[0]) / duration;
}

int rn_spline_fit(rn_job *job, const rn_series *series, double roughness, rn_arena *arena,
                  rn_curves *curves)
{
    fitting f = {
        .job = job,
        .series = series,
        .block_count = rn_blocks(series->gene_count, RN_SPLINE_GENES),
        .times = RN_NEW(arena, double, series->sample_count),
        .unit_times = RN_NEW(arena, double, series->sample_count),
        .starts = RN_NEW(arena, size_t, series->sample_count + 1),
        .centres = RN_NEW(arena, double, series->gene_count),
        .variances = RN_NEW(arena, double, series->gene_count),
        .roughness = isnan(roughness) ? 0 : roughness,
    };
    if (arena->failed)
        return RN_ERROR_MEMORY;
    find_times(&f);
    f.levels = RN_NEW(arena, float, f.time_count * series->gene_count);
    f.slopes = RN_NEW(arena, float, f.time_count * series->gene_count);
    f.observed = RN_NEW(arena, float, f.time_count * series->gene_count);
    int status = arena->failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK && isnan(roughness) && f.block_count > 0)
        status = choose_roughness(&f, arena);
    if (status == RN_OK)
        status = rn_job_parallel(job, f.block_count, fit_block, &f);
    if (status != RN_OK)
        return status;
    double freedom = count_freedom(&f, arena);
    *curves = (rn_curves){
        .name = series->name,
        .unit = series->unit,
        .gene_count = series->gene_count,
        .time_count = f.time_count,
        .genes = series->genes,
        .times = f.times,
        .centres = f.centres,
        .levels = f.levels,
        .slopes = f.slopes,
        .observed = f.observed,
        .absolute = series->absolute,
        .freedom = freedom,
        .noise = typical_variance(&f) * freedom / (double)series->sample_count,
    };
    return arena->failed ? RN_ERROR_MEMORY : RN_OK;
}
