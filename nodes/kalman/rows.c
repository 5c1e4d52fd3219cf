#include "nodes/kalman/rows.h"

#include "numerics/vectorize.h"

RN_VECTORIZED static rn_kalman_spread measure_spread(const double *values, size_t count)
{
    double seen = 0, sum = 0, squares = 0;
#pragma omp simd reduction(+ : seen, sum)
    for (size_t i = 0; i < count; i++) {
        seen += isnan(values[i]) ? 0.0 : 1.0;
        sum += isnan(values[i]) ? 0.0 : values[i];
    }
    double mean = sum / fmax(seen, 1);
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < count; i++) {
        double deviation = isnan(values[i]) ? 0.0 : values[i] - mean;
        squares += deviation * deviation;
    }
    return (rn_kalman_spread){seen, mean, squares / fmax(seen - 1, 1)};
}

rn_kalman_spread rn_kalman_spread_of(const double *values, size_t count)
{
    return measure_spread(values, count);
}

RN_VECTORIZED static rn_kalman_products multiply(const double *a, const double *b, size_t count)
{
    double seen = 0, aa = 0, ab = 0, bb = 0;
#pragma omp simd reduction(+ : seen, aa, ab, bb)
    for (size_t i = 0; i < count; i++) {
        double x = a[i], y = b[i], sum = x + y;
        x = isnan(sum) ? 0.0 : x;
        y = isnan(sum) ? 0.0 : y;
        seen += isnan(sum) ? 0.0 : 1.0;
        aa += x * x;
        ab += x * y;
        bb += y * y;
    }
    return (rn_kalman_products){seen, aa, ab, bb};
}

rn_kalman_products rn_kalman_products_of(const double *a, const double *b, size_t count)
{
    return multiply(a, b, count);
}

RN_VECTORIZED static void subtract(const double *a, const double *b, size_t count, double *result)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        result[i] = a[i] - b[i];
}

void rn_kalman_subtract(const double *a, const double *b, size_t count, double *difference)
{
    subtract(a, b, count, difference);
}
