#include "numerics/statistics.h"

#include <math.h>

double rn_log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign);
}

double rn_normal_tail(double z)
{
    return erfc(z * M_SQRT1_2) / 2;
}

double rn_logistic(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}
