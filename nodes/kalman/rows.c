#include "nodes/kalman/rows.h"

#include "numerics/vectorize.h"

/* Sums are taken from the first value, so that one pass loses no digits and a flat row gives 0. */
RN_VECTORIZED static rn_kalman_spread measure_spread(const double *values, size_t count)
{
    size_t first = 0;
    while (first < count && isnan(values[first]))
        first++;
    if (first == count)
        return (rn_kalman_spread){0};
    double origin = values[first], seen = 0, sum = 0, squares = 0;
#pragma omp simd simdlen(16) reduction(+ : seen, sum, squares)
    for (size_t i = 0; i < count; i++) {
        double deviation = values[i] - origin;
        seen += isnan(deviation) ? 0.0 : 1.0;
        deviation = isnan(deviation) ? 0.0 : deviation;
        sum += deviation;
        squares += deviation * deviation;
    }
    double variance = fmax(squares - sum * sum / seen, 0) / fmax(seen - 1, 1);
    return (rn_kalman_spread){seen, origin + sum / seen, variance};
}

rn_kalman_spread rn_kalman_spread_of(const double *values, size_t count)
{
    return measure_spread(values, count);
}

RN_VECTORIZED static rn_kalman_products multiply(const double *a, const double *b, size_t count)
{
    double seen = 0, aa = 0, ab = 0, bb = 0;
#pragma omp simd simdlen(16) reduction(+ : seen, aa, ab, bb)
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

RN_VECTORIZED static void copy_without_nan(const double *from, size_t count, double *to)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = isnan(from[i]) ? 0.0 : from[i];
}

void rn_kalman_zero_missing(const double *from, size_t count, double *to)
{
    copy_without_nan(from, count, to);
}
