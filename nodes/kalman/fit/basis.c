#include "nodes/kalman/fit/basis.h"

#include <string.h>

#include "numerics/linear.h"
#include "numerics/vectorize.h"
#include "runnel.h"

/* A squared loading below this share of the largest possible is rounding error. */
#define ROUNDING 1e-13

static void copy_links(const rn_kalman_weights *weights, const bool *present,
                       rn_kalman_basis *basis)
{
    rn_sparse *matrix = &basis->matrix;
    size_t count = 0;
    for (size_t g = 0; g < weights->gene_count; g++) {
        basis->precisions[g] = !present || present[g];
        for (size_t i = 0; basis->precisions[g] > 0 && i < rn_kalman_sets_of(weights, g); i++) {
            const rn_kalman_link *link = rn_kalman_link_of(weights, g, i);
            matrix->column[count] = (uint32_t)link->set;
            matrix->value[count++] = link->weight;
            basis->sums[link->set] += link->weight;
            basis->sizes[link->set] += link->weight * link->weight;
        }
        matrix->start[g + 1] = count;
        basis->linked_genes += rn_kalman_is_linked(basis, g);
    }
}

int rn_kalman_basis_new(const rn_kalman_weights *weights, const bool *present, rn_arena *arena,
                        rn_kalman_basis *basis)
{
    size_t n = weights->set_count, genes = weights->gene_count;
    *basis = (rn_kalman_basis){.count = n,
                               .matrix = {genes, n, RN_NEW(arena, size_t, genes + 1),
                                          RN_NEW(arena, uint32_t, weights->count),
                                          RN_NEW(arena, double, weights->count)},
                               .sizes = RN_NEW(arena, double, n),
                               .sums = RN_NEW(arena, double, n),
                               .precisions = RN_NEW(arena, double, genes),
                               .centre = RN_NEW(arena, double, n),
                               .scales = RN_NEW(arena, double, n),
                               .loading = RN_NEW(arena, double, n),
                               .room = RN_NEW(arena, double, n *RN_SPARSE_LANES)};
    if (arena->failed)
        return RN_ERROR_MEMORY;
    copy_links(weights, present, basis);
    rn_kalman_basis_shape(basis, NULL, 0);
    return isfinite(rn_sum(basis->sizes, n)) ? RN_OK : RN_ERROR_INPUT;
}

void rn_kalman_basis_shape(rn_kalman_basis *basis, const double *scales, double outside)
{
    for (size_t g = 0; outside > 0 && g < basis->matrix.rows; g++)
        if (basis->precisions[g] > 0 && !rn_kalman_is_linked(basis, g))
            basis->precisions[g] = outside;
    basis->total_precision = rn_sum(basis->precisions, basis->matrix.rows);
    basis->share = outside > 0 ? 1 / basis->total_precision : 0;
    for (size_t j = 0; j < basis->count; j++) {
        basis->scales[j] = scales ? scales[j] : 1;
        basis->centre[j] = basis->sums[j] * basis->share;
        double size = basis->sizes[j] - basis->centre[j] * basis->sums[j];
        basis->loading[j] = size > ROUNDING * basis->sizes[j] ? basis->scales[j] * sqrt(size) : 0;
    }
}

int rn_kalman_basis_rotate(rn_kalman_basis *basis, rn_arena *arena)
{
    const rn_sparse *w = &basis->matrix;
    size_t n = basis->count;
    if (n > RN_KALMAN_MOST_ROTATED)
        return RN_OK;
    double *modes = RN_NEW(arena, double, n *n);
    if (!modes)
        return RN_ERROR_MEMORY;
    for (size_t g = 0; g < w->rows; g++)
        for (size_t a = w->start[g]; a < w->start[g + 1]; a++)
            for (size_t b = w->start[g]; b < w->start[g + 1]; b++)
                modes[w->column[a] * n + w->column[b]] += w->value[a] * w->value[b];
    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k < n; k++)
            modes[j * n + k] = (modes[j * n + k] - basis->centre[j] * basis->sums[k]) *
                               basis->scales[j] * basis->scales[k];
    int status = rn_eigen(modes, n, basis->loading);
    if (status != RN_OK)
        return status;
    double rounding = ROUNDING * fabs(basis->loading[n - 1]);
    for (size_t k = 0; k < n; k++) {
        basis->loading[k] = basis->loading[k] > rounding ? sqrt(basis->loading[k]) : 0;
        for (size_t j = 0; j < n; j++)
            modes[k * n + j] *= basis->scales[j];
    }
    basis->modes = modes;
    return RN_OK;
}

RN_VECTORIZED static void scale_columns(const double *from, size_t rows, size_t n,
                                        const double *factors, double *to)
{
    for (size_t t = 0; t < rows; t++) {
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            to[t * n + j] = from[t * n + j] * factors[j];
    }
}

void rn_kalman_to_modes(const rn_kalman_basis *basis, const double *totals, size_t rows, double *z)
{
    size_t n = basis->count;
    if (!basis->modes)
        scale_columns(totals, rows, n, basis->scales, z);
    else if (rows > 1)
        rn_multiply(RN_ABt, rows, n, n, 1, totals, n, basis->modes, n, 0, z, n);
    else /* packing the matrix would cost BLAS more than the product */
        for (size_t k = 0; k < n; k++)
            z[k] = rn_dot(totals, basis->modes + k * n, n);
    for (size_t k = 0; k < n; k++)
        basis->room[k] = basis->loading[k] > 0 ? 1 / basis->loading[k] : 0;
    scale_columns(z, rows, n, basis->room, z);
}

void rn_kalman_from_modes(const rn_kalman_basis *basis, const double *amounts, size_t rows,
                          double *levels)
{
    size_t n = basis->count;
    if (basis->modes)
        rn_multiply(RN_AB, rows, n, n, 1, amounts, n, basis->modes, n, 0, levels, n);
    else
        scale_columns(amounts, rows, n, basis->scales, levels);
}

void rn_kalman_observe(const rn_kalman_basis *basis, const double *values, size_t rows,
                       double *totals, double *z, double *means)
{
    size_t n = basis->count, genes = basis->matrix.rows;
    rn_sparse_project(&basis->matrix, values, rows, totals, basis->room);
    for (size_t t = 0; t < rows; t++) {
        means[t] = basis->share * rn_dot(basis->precisions, values + t * genes, genes);
        rn_add_scaled(totals + t * n, -means[t], basis->sums, n);
    }
    rn_kalman_to_modes(basis, totals, rows, z);
}

RN_VECTORIZED static void add_constant(double *values, size_t count, double constant)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] += constant;
}

void rn_kalman_add_fitted(const rn_kalman_basis *basis, double scale, const double *levels,
                          const double *offsets, size_t rows, double *values)
{
    size_t genes = basis->matrix.rows;
    for (size_t t = 0; t < rows; t++)
        add_constant(values + t * genes, genes, scale * offsets[t]);
    rn_sparse_add_product(&basis->matrix, scale, levels, rows, values, basis->room);
}
