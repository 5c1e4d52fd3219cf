#include "nodes/scaling/transform.h"

#include <float.h>

#include "numerics/statistics.h"
#include "numerics/vectorize.h"
#include "study/evidence.h"

enum { FEWEST_RATIOS = 5, LANES = 8 };

/* In whole vectors, so that a value's last bit does not depend on its place. */
RN_VECTORIZED static void take_logs(double *values, size_t count, double depth, double pseudocount)
{
    for (size_t first = 0; first < count; first += LANES) {
        size_t used = rn_min(LANES, count - first);
        double lanes[LANES] = {0};
        for (size_t i = 0; i < used; i++)
            lanes[i] = values[first + i];
#pragma omp simd
        for (size_t i = 0; i < LANES; i++) {
            double level = (lanes[i] < 0 ? 0 : lanes[i]) / depth + pseudocount;
            bool valid = level > 0 && level <= DBL_MAX;
            double logged = log(valid ? level : 1) * M_LOG2E;
            lanes[i] = valid ? logged : NAN;
        }
        for (size_t i = 0; i < used; i++)
            values[first + i] = lanes[i];
    }
}

void rn_scaling_log(double *values, size_t count, double depth, double pseudocount)
{
    take_logs(values, count, depth, pseudocount);
}

double rn_scaling_depth(const double *values, const double *reference, size_t count, size_t step,
                        double *room)
{
    double sum = 0, reference_sum = 0;
    size_t ratios = 0, zeros = 0;
    for (size_t g = 0; g < count; g += step) {
        double value = values[g];
        if (!(reference[g] > 0 && value >= 0))
            continue;
        sum += value;
        reference_sum += reference[g];
        zeros += value == 0;
        room[ratios++] = value / reference[g];
    }
    if (ratios < FEWEST_RATIOS || 4 * zeros > ratios)
        return sum / reference_sum;
    return rn_quantile(room, ratios, 0.5);
}

bool rn_scaling_needs_depth(rn_scale scale, bool absolute, size_t gene_count)
{
    return scale == RN_SCALE_COUNTS ||
           (scale == RN_SCALE_LINEAR && absolute && gene_count >= RN_PANEL_GENES);
}
