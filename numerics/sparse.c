#include "numerics/sparse.h"

#include <string.h>

#include "base/memory.h"
#include "numerics/vectorize.h"

enum { LANES = RN_SPARSE_LANES, QUADS = LANES / 4, TILE = 32 };

/* Written as plain loops, the sums of a row do not stay in registers. */
typedef double quad __attribute__((vector_size(4 * sizeof(double)), aligned(8), may_alias));

/* `room` has a column's values of all the vectors side by side, so that an entry of the matrix is
 * read once and takes a vector instruction. */
RN_VECTORIZED static void gather_lanes(const rn_sparse *a, double scale, const double *x,
                                       size_t lanes, double *y, double *room)
{
    size_t rows = a->rows, columns = a->columns;
    for (size_t c = 0; c < columns; c++)
        for (size_t l = 0; l < LANES; l++)
            room[c * LANES + l] = l < lanes ? scale * x[l * columns + c] : 0;
    double tile[TILE][LANES];
    for (size_t top = 0; top < rows; top += TILE) {
        size_t height = rn_min(TILE, rows - top);
        for (size_t r = 0; r < height; r++) {
            quad sums[QUADS] = {0};
            for (size_t e = a->start[top + r], end = a->start[top + r + 1]; e < end; e++)
                for (size_t q = 0; q < QUADS; q++)
                    sums[q] += a->value[e] * ((const quad *)room)[(size_t)a->column[e] * QUADS + q];
            for (size_t q = 0; q < QUADS; q++)
                ((quad *)tile[r])[q] = sums[q];
        }
        for (size_t l = 0; l < lanes; l++) {
#pragma omp simd
            for (size_t r = 0; r < height; r++)
                y[l * rows + top + r] += tile[r][l];
        }
    }
}

void rn_sparse_add_product(const rn_sparse *a, double scale, const double *x, size_t count,
                           double *y, double *room)
{
    for (size_t first = 0; first < count; first += LANES)
        gather_lanes(a, scale, x + first * a->columns, rn_min(LANES, count - first),
                     y + first * a->rows, room);
}

RN_VECTORIZED static void scatter_lanes(const rn_sparse *a, const double *x, size_t lanes,
                                        double *y, double *room)
{
    size_t rows = a->rows, columns = a->columns;
    double tile[TILE][LANES] = {{0}};
    memset(room, 0, columns * LANES * sizeof *room);
    for (size_t top = 0; top < rows; top += TILE) {
        size_t height = rn_min(TILE, rows - top);
        for (size_t l = 0; l < lanes; l++)
            for (size_t r = 0; r < height; r++)
                tile[r][l] = x[l * rows + top + r];
        for (size_t r = 0; r < height; r++) {
            for (size_t e = a->start[top + r], end = a->start[top + r + 1]; e < end; e++) {
                double *to = room + (size_t)a->column[e] * LANES, value = a->value[e];
#pragma omp simd
                for (size_t l = 0; l < LANES; l++)
                    to[l] += value * tile[r][l];
            }
        }
    }
    for (size_t l = 0; l < lanes; l++)
        for (size_t c = 0; c < columns; c++)
            y[l * columns + c] = room[c * LANES + l];
}

void rn_sparse_project(const rn_sparse *a, const double *x, size_t count, double *y, double *room)
{
    for (size_t first = 0; first < count; first += LANES)
        scatter_lanes(a, x + first * a->rows, rn_min(LANES, count - first), y + first * a->columns,
                      room);
}
