#include "numerics/bins.h"

#include "numerics/order.h"

#include <math.h>
#include <stdbool.h>

/* How many sorted values are below this one, or also equal to it. */
static size_t rank_of(const double *sorted, size_t count, double value, bool with_equals)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted[middle] < value || (with_equals && sorted[middle] == value))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void rn_bin_equally(double *values, size_t count, size_t bins, double *scratch)
{
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            scratch[known++] = values[i];
    rn_sort_doubles(scratch, known);
    for (size_t i = 0; known && i < count; i++) {
        if (isnan(values[i]))
            continue;
        size_t twice_the_middle =
            rank_of(scratch, known, values[i], false) + rank_of(scratch, known, values[i], true);
        size_t bin = twice_the_middle * bins / (2 * known);
        values[i] = (double)bin;
    }
}
