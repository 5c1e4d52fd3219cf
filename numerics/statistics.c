#include "numerics/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "numerics/random.h"

int rn_compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Hoare's selection: afterwards no value before `rank` is larger, and none after it smaller. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    rn_random random = rn_random_stream(0, "", 0);
    ptrdiff_t low = 0;
    ptrdiff_t high = count - 1;
    while (low < high) {
        double pivot = values[low + (ptrdiff_t)rn_random_below(&random, (size_t)(high - low + 1))];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        if (right < rank)
            low = left;
        if (rank < left)
            high = right;
    }
}

double rn_quantile(double *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double place = share * (double)(count - 1);
    size_t rank = (size_t)place;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    if (place == (double)rank)
        return values[rank];
    double next = INFINITY;
    for (size_t i = rank + 1; i < count; i++)
        next = values[i] < next ? values[i] : next;
    return values[rank] + (place - (double)rank) * (next - values[rank]);
}

static int compare_falling(const void *a, const void *b, void *context)
{
    const double *values = *(const double **)context;
    size_t i = *(const size_t *)a;
    size_t j = *(const size_t *)b;
    int by_value = (values[i] < values[j]) - (values[i] > values[j]);
    int by_absence = (isnan(values[i]) != 0) - (isnan(values[j]) != 0);
    return by_value + by_absence != 0 ? by_value + by_absence : (i > j) - (i < j);
}

void rn_order_falling(const double *values, size_t count, size_t *order)
{
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_falling, &values);
}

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
