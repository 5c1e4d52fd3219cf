#include "numerics/bins.h"

#include "numerics/order.h"

#include <math.h>

void rn_bin_equally(double *values, size_t count, size_t bins, void *scratch)
{
    size_t *order = scratch, known = count;
    rn_order_falling(values, count, order);
    while (known && isnan(values[order[known - 1]]))
        known--;
    for (size_t first = 0, end = 0; first < known; first = end) {
        while (end < known && values[order[end]] == values[order[first]])
            end++;
        size_t twice_the_middle = 2 * known - first - end;
        size_t bin = twice_the_middle * bins / (2 * known);
        for (size_t i = first; i < end; i++)
            values[order[i]] = (double)bin;
    }
}
