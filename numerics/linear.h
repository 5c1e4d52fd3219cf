/* Dense linear algebra on row-major matrices, through OpenBLAS. All BLAS calls go through here,
 * as OpenBLAS's serial build must not be entered by two threads at once. */
#ifndef RN_NUMERICS_LINEAR_H
#define RN_NUMERICS_LINEAR_H

#include <stdbool.h>
#include <stddef.h>

typedef enum rn_transpose { RN_AB, RN_AtB, RN_ABt } rn_transpose;

/* c (rows x columns) = alpha a b + beta c, over `inner` terms. Each stride is the length of a
 * stored row. */
void rn_multiply(rn_transpose form, size_t rows, size_t columns, size_t inner, double alpha,
                 const double *a, size_t a_stride, const double *b, size_t b_stride, double beta,
                 double *c, size_t c_stride);
void rn_multiply_floats(rn_transpose form, size_t rows, size_t columns, size_t inner, float alpha,
                        const float *a, size_t a_stride, const float *b, size_t b_stride,
                        float beta, float *c, size_t c_stride);

/* Overwrites the lower triangle of a (n x n) with L, where a = L L'. False unless a is positive
 * definite. */
bool rn_cholesky(double *a, size_t n);
/* Solves in place for each of the `count` rows of b (count x n). */
void rn_cholesky_solve(const double *factor, size_t n, double *b, size_t count);
/* Overwrites the factor with the whole inverse. */
void rn_cholesky_invert(double *factor, size_t n);

/* Overwrites symmetric a (n x n) with its eigenvectors, one a row, by rising eigenvalue.
 * RN_ERROR_MEMORY, or RN_ERROR_INPUT if a is not finite. */
int rn_eigen(double *a, size_t n, double *values);

double rn_dot(const double *a, const double *b, size_t count);
double rn_sum(const double *values, size_t count);
/* y += scale x */
void rn_add_scaled(double *y, double scale, const double *x, size_t count);

#endif
