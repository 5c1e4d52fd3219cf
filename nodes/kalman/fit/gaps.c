#include "nodes/kalman/fit/gaps.h"

#include <string.h>

#include "numerics/vectorize.h"
#include "runnel.h"

RN_VECTORIZED static void count_missing(const double *row, size_t genes, uint32_t *counts)
{
#pragma omp simd
    for (size_t g = 0; g < genes; g++)
        counts[g] += isnan(row[g]) ? 1 : 0;
}

static void find_gains(rn_kalman_gaps *gaps, const double *values)
{
    size_t width = gaps->width, count = 0;
    for (size_t t = 0; t < gaps->times; t++) {
        rn_kalman_step step = gaps->steps[t];
        for (size_t i = 0, c = t * width; i < width; i++, c++) {
            size_t place = t * gaps->gene_count + gaps->genes[i];
            bool missing = isnan(values[place]);
            double variance = step.persist * step.persist * gaps->carried[i] + step.renew;
            gaps->variance[c] = variance;
            gaps->precision[c] = !missing / (variance + step.noise);
            gaps->carried[i] = variance * (1 - variance * gaps->precision[c]);
            gaps->cells[count] = c;
            gaps->places[count] = place;
            count += missing && !isinf(step.noise);
        }
    }
}

int rn_kalman_gaps_new(const rn_kalman_basis *basis, const rn_kalman_step *steps, size_t times,
                       const double *values, rn_arena *arena, rn_kalman_gaps *gaps)
{
    size_t genes = basis->matrix.rows;
    *gaps = (rn_kalman_gaps){steps, times, genes, .genes = RN_NEW(arena, uint32_t, genes)};
    uint32_t *counts = RN_NEW(arena, uint32_t, genes);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    for (size_t t = 0; t < times; t++)
        if (!isinf(steps[t].noise))
            count_missing(values + t * genes, genes, counts);
    for (size_t g = 0; g < genes; g++) {
        size_t count = basis->precisions[g] > 0 ? counts[g] : 0;
        gaps->genes[gaps->width] = (uint32_t)g;
        gaps->width += count > 0;
        gaps->count += count;
    }
    gaps->cells = RN_NEW(arena, size_t, gaps->count + 1);
    gaps->places = RN_NEW(arena, size_t, gaps->count + 1);
    gaps->variance = RN_NEW(arena, double, times * gaps->width);
    gaps->precision = RN_NEW(arena, double, times * gaps->width);
    gaps->panel = RN_NEW(arena, double, times * gaps->width);
    gaps->carried = RN_NEW(arena, double, gaps->width);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    find_gains(gaps, values);
    return RN_OK;
}

/* The smoother of filter.h, for r alone. On the way forward, the panel keeps a value's weighed
 * surprise, or a gap's expectation. On the way back, the latter becomes the smoothed one. */
RN_VECTORIZED static void smooth_panel(const rn_kalman_gaps *gaps, const double *residuals)
{
    size_t width = gaps->width;
    const uint32_t *genes = gaps->genes;
    const double *variance = gaps->variance, *precision = gaps->precision;
    double *panel = gaps->panel, *carried = gaps->carried;
    memset(carried, 0, width * sizeof *carried);
    for (size_t t = 0; t < gaps->times; t++) {
        double persist = gaps->steps[t].persist;
        for (size_t i = 0; i < width; i++)
            panel[t * width + i] = residuals[t * gaps->gene_count + genes[i]];
#pragma omp simd
        for (size_t i = 0; i < width; i++) {
            size_t c = t * width + i;
            double expected = persist * carried[i], pull = (panel[c] - expected) * precision[c];
            carried[i] = expected + variance[c] * pull;
            panel[c] = precision[c] > 0 ? pull : expected;
        }
    }
    memset(carried, 0, width * sizeof *carried);
    for (size_t t = gaps->times; t-- > 0;) {
        double persist = gaps->steps[t].persist;
#pragma omp simd
        for (size_t i = 0; i < width; i++) {
            size_t c = t * width + i;
            double kept = panel[c], later = carried[i] * (1 - variance[c] * precision[c]);
            carried[i] = persist * (later + (precision[c] > 0 ? kept : 0));
            panel[c] = kept + variance[c] * later;
        }
    }
}

void rn_kalman_gaps_fill(const rn_kalman_gaps *gaps, double *residuals)
{
    smooth_panel(gaps, residuals);
    for (size_t i = 0; i < gaps->count; i++)
        residuals[gaps->places[i]] = gaps->panel[gaps->cells[i]];
}
