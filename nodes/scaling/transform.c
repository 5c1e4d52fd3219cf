#include "nodes/scaling/transform.h"

#include <float.h>
#include <string.h>

#include "numerics/statistics.h"
#include "numerics/vectorize.h"
#include "study/evidence.h"

enum { FEWEST_RATIOS = 5, LANES = 8, PEAK_STEPS = 8 };

RN_VECTORIZED static void take_logs(double *values, size_t vectors, double depth,
                                    double pseudocount)
{
    for (size_t v = 0; v < vectors; v++, values += LANES) {
#pragma omp simd
        for (size_t i = 0; i < LANES; i++) {
            double level = (values[i] < 0 ? 0 : values[i]) / depth + pseudocount;
            bool valid = level > 0 && level <= DBL_MAX;
            double logged = log(valid ? level : 1) * M_LOG2E;
            values[i] = valid ? logged : NAN;
        }
    }
}

/* In whole vectors, so that a value's last bit does not depend on its place. */
void rn_scaling_log(double *values, size_t count, double depth, double pseudocount)
{
    double last[LANES] = {0};
    size_t rest = count % LANES;
    take_logs(values, count / LANES, depth, pseudocount);
    memcpy(last, values + count - rest, rest * sizeof *last);
    take_logs(last, 1, depth, pseudocount);
    memcpy(values + count - rest, last, rest * sizeof *last);
}

static double ratio_of_sums(const double *values, const double *reference, size_t count,
                            size_t step)
{
    double sum = 0, reference_sum = 0;
    for (size_t g = 0; g < count; g += step) {
        if (reference[g] > 0 && values[g] >= 0) {
            sum += values[g];
            reference_sum += reference[g];
        }
    }
    return sum / reference_sum;
}

/* Genes that move one way together pull a median after them. Tukey's biweight climbs from there
 * to the peak of the unchanged genes, whose width the nearer quartile gives. */
static double peak_of(double *ratios, size_t count)
{
    double median = rn_quantile(ratios, count, 0.5);
    double reach = 3 * log2(fmin(median / rn_quantile(ratios, count, 0.25),
                                 rn_quantile(ratios, count, 0.75) / median));
    if (!(reach > 1e-9))
        return median;
    rn_scaling_log(ratios, count, median, DBL_MIN);
    double peak = 0;
    for (int step = 0; step < PEAK_STEPS; step++) {
        double sum = 0, weights = DBL_MIN;
        for (size_t g = 0; g < count; g++) {
            double distance = ratios[g] - peak, nearness = reach * reach - distance * distance;
            double weight = nearness * (nearness + fabs(nearness));
            sum += weight * distance;
            weights += weight;
        }
        peak += sum / weights;
    }
    return median * exp2(peak);
}

double rn_scaling_depth(const double *values, const double *reference, size_t count, size_t step,
                        double *room)
{
    size_t ratios = 0, zeros = 0;
    /* Without branches, as it cannot be predicted which genes count. */
    for (size_t g = 0; g < count; g += step) {
        bool used = (reference[g] > 0) & (values[g] >= 0);
        room[ratios] = values[g] / reference[g];
        zeros += used & (values[g] == 0);
        ratios += used;
    }
    if (ratios < FEWEST_RATIOS || 4 * zeros > ratios)
        return ratio_of_sums(values, reference, count, step);
    return peak_of(room, ratios);
}

bool rn_scaling_needs_depth(rn_scale scale, bool absolute, size_t gene_count)
{
    return scale == RN_SCALE_COUNTS ||
           (scale == RN_SCALE_LINEAR && absolute && gene_count >= RN_PANEL_GENES);
}
