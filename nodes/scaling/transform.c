#include "nodes/scaling/transform.h"

#include <float.h>

#include "nodes/scaling/screen.h"
#include "numerics/order.h"
#include "numerics/vectorize.h"

enum { FEWEST_RATIOS = 5, LANES = 8, CHUNK = 32 * LANES, PEAK_STEPS = 8 };
/* The climb to the peak only starts from the quartiles, so those of up to this many ratios will do.
 */
enum { QUARTILE_RATIOS = 4096 };

/* In whole vectors, so that a value's last bit does not depend on its place. The log of 0 or NaN is
 * slow, and in a single loop the compiler would take it before choosing. */
RN_VECTORIZED static void log_chunk(double *values, size_t count, double factor, double pseudocount)
{
    double levels[CHUNK];
    size_t padded = rn_blocks(count, LANES) * LANES;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double level = (values[i] < 0 ? 0 : values[i]) * factor + pseudocount;
        bool valid = (level > 0) & (level <= DBL_MAX);
        levels[i] = valid ? level : 1;
        values[i] = valid ? M_LOG2E : NAN;
    }
    for (size_t i = count; i < padded; i++)
        levels[i] = 1;
#pragma omp simd
    for (size_t i = 0; i < padded; i++)
        levels[i] = log(levels[i]);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] *= levels[i];
}

/* log2(value / depth + pseudocount), in place. Negative values count as 0, and what has no finite
 * log is missing. */
static void take_logs(double *values, size_t count, double depth, double pseudocount)
{
    for (size_t first = 0; first < count; first += CHUNK)
        log_chunk(values + first, rn_min(CHUNK, count - first), 1 / depth, pseudocount);
}

RN_VECTORIZED static rn_oddities count_oddities(const double *logs, size_t count)
{
    size_t missing = 0, large = 0;
#pragma omp simd reduction(+ : missing, large)
    for (size_t i = 0; i < count; i++) {
        missing += isnan(logs[i]) != 0;
        large += fabs(logs[i]) > RN_SCALING_LARGEST_LOG;
    }
    return (rn_oddities){missing, large};
}

rn_oddities rn_scaling_transform(double *values, size_t count, rn_verdict verdict, double depth)
{
    if (verdict.scale == RN_SCALE_COUNTS || verdict.scale == RN_SCALE_LINEAR)
        take_logs(values, count, depth, verdict.pseudocount);
    rn_oddities found = count_oddities(values, count);
    return verdict.scale == RN_SCALE_CATEGORIES ? (rn_oddities){.missing = found.missing} : found;
}

bool rn_scaling_needs_depth(rn_verdict verdict, size_t gene_count)
{
    return verdict.scale == RN_SCALE_COUNTS ||
           (verdict.scale == RN_SCALE_LINEAR && verdict.absolute && gene_count >= RN_PANEL_GENES);
}

static double ratio_of_sums(const double *values, const rn_reference *reference)
{
    double sum = 0, usual_sum = 0;
    for (size_t i = 0; i < reference->count; i++) {
        double value = values[reference->places[i]];
        if (value >= 0) {
            sum += value;
            usual_sum += 1 / reference->inverses[i];
        }
    }
    return sum / usual_sum;
}

/* One step of Tukey's biweight. With a sum for each place in a chunk, no addition waits. */
RN_VECTORIZED static double climb_to_peak(const double *logs, size_t count, double from,
                                          double reach)
{
    double sums[CHUNK] = {0}, weights[CHUNK] = {0}, sum = 0, weight_sum = DBL_MIN;
    for (size_t first = 0; first < count; first += CHUNK) {
        size_t size = rn_min(CHUNK, count - first);
#pragma omp simd
        for (size_t i = 0; i < size; i++) {
            double distance = logs[first + i] - from;
            double nearness = reach * reach - distance * distance;
            double weight = nearness * (nearness + fabs(nearness));
            sums[i] += weight * distance;
            weights[i] += weight;
        }
    }
    for (size_t i = 0; i < rn_min(CHUNK, count); i++) {
        sum += sums[i];
        weight_sum += weights[i];
    }
    return from + sum / weight_sum;
}

/* Genes that move one way together pull a median after them. The biweight climbs from there to the
 * peak of the unchanged genes, whose width the nearer quartile gives. */
static double peak_of(double *ratios, size_t count)
{
    double some[QUARTILE_RATIOS];
    size_t taken = 0, stride = rn_blocks(count, QUARTILE_RATIOS);
    for (size_t i = 0; i < count; i += stride)
        some[taken++] = ratios[i];
    double median = rn_quantile(some, taken, 0.5);
    double reach = 3 * log2(fmin(median / rn_quantile(some, taken, 0.25),
                                 rn_quantile(some, taken, 0.75) / median));
    if (!(reach > 1e-9))
        return median;
    take_logs(ratios, count, median, DBL_MIN);
    double peak = 0;
    for (int step = 0; step < PEAK_STEPS; step++)
        peak = climb_to_peak(ratios, count, peak, reach);
    return median * exp2(peak);
}

double rn_scaling_depth(const double *values, const rn_reference *reference, double *room)
{
    size_t ratios = 0, zeros = 0;
    /* Without branches, as it cannot be predicted which genes count. */
    for (size_t i = 0; i < reference->count; i++) {
        double value = values[reference->places[i]];
        room[ratios] = value * reference->inverses[i];
        zeros += value == 0;
        ratios += value >= 0;
    }
    bool sparse = ratios < FEWEST_RATIOS || 4 * zeros > ratios;
    double depth = sparse ? ratio_of_sums(values, reference) : peak_of(room, ratios);
    return depth > 0 && isfinite(depth) ? depth : 1;
}
