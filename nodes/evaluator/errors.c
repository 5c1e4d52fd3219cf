#include "nodes/evaluator/errors.h"

#include <math.h>

#define Z_95 1.959963984540054

static double ratio(double above, double below)
{
    return below > 0 ? above / below : NAN;
}

rn_evaluator_errors rn_evaluator_compare(const double *predicted, const double *observed,
                                         const double *sd, size_t count)
{
    double used = 0, squares = 0, intervals = 0, covered = 0, sum_p = 0, sum_o = 0;
    for (size_t i = 0; i < count; i++) {
        double miss = predicted[i] - observed[i];
        if (isnan(miss))
            continue;
        used++;
        squares += miss * miss;
        sum_p += predicted[i];
        sum_o += observed[i];
        if (sd && !isnan(sd[i])) {
            intervals++;
            covered += fabs(miss) <= Z_95 * sd[i];
        }
    }
    double mean_p = ratio(sum_p, used), mean_o = ratio(sum_o, used), pp = 0, oo = 0, po = 0;
    for (size_t i = 0; i < count; i++) {
        double p = predicted[i] - mean_p, o = observed[i] - mean_o;
        if (isnan(p - o))
            continue;
        pp += p * p;
        oo += o * o;
        po += p * o;
    }
    return (rn_evaluator_errors){
        .count = (size_t)used,
        .mean_squared = ratio(squares, used),
        .correlation = ratio(po, sqrt(pp * oo)),
        .coverage = ratio(covered, intervals),
    };
}
