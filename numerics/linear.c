#include "numerics/linear.h"

#include <cblas.h>
#include <pthread.h>

#include "base/memory.h"
#include "numerics/vectorize.h"
#include "runnel.h"

/* Debian's OpenBLAS has Fortran LAPACK but no LAPACKE. The last arguments are string lengths. */
void dpotrf_(const char *, const int *, double *, const int *, int *, size_t);
void dpotri_(const char *, const int *, double *, const int *, int *, size_t);
void dpotrs_(const char *, const int *, const int *, const double *, const int *, double *,
             const int *, int *, size_t);
void dsyevd_(const char *, const char *, const int *, double *, const int *, double *, double *,
             const int *, int *, const int *, int *, size_t, size_t);

/* The library's one global: it guards state that OpenBLAS keeps for the whole process. */
static pthread_mutex_t serial_build_lock = PTHREAD_MUTEX_INITIALIZER;

static void enter(void)
{
    if (openblas_get_parallel() == 0)
        pthread_mutex_lock(&serial_build_lock);
}

static void leave(void)
{
    if (openblas_get_parallel() == 0)
        pthread_mutex_unlock(&serial_build_lock);
}

void rn_use_one_blas_thread(void)
{
    openblas_set_num_threads(1);
}

/* BLAS prints a complaint about a stride of 0, even for an empty matrix. */
static int stride(size_t length)
{
    return (int)rn_max(length, 1);
}

static enum CBLAS_TRANSPOSE transposed(bool yes)
{
    return yes ? CblasTrans : CblasNoTrans;
}

void rn_multiply(rn_transpose form, size_t rows, size_t columns, size_t inner, double alpha,
                 const double *a, size_t a_stride, const double *b, size_t b_stride, double beta,
                 double *c, size_t c_stride)
{
    enter();
    cblas_dgemm(CblasRowMajor, transposed(form == RN_AtB), transposed(form == RN_ABt), (int)rows,
                (int)columns, (int)inner, alpha, a, stride(a_stride), b, stride(b_stride), beta, c,
                stride(c_stride));
    leave();
}

void rn_multiply_floats(rn_transpose form, size_t rows, size_t columns, size_t inner, float alpha,
                        const float *a, size_t a_stride, const float *b, size_t b_stride,
                        float beta, float *c, size_t c_stride)
{
    enter();
    cblas_sgemm(CblasRowMajor, transposed(form == RN_AtB), transposed(form == RN_ABt), (int)rows,
                (int)columns, (int)inner, alpha, a, stride(a_stride), b, stride(b_stride), beta, c,
                stride(c_stride));
    leave();
}

/* Fortran's upper triangle is our lower one. */
bool rn_cholesky(double *a, size_t n)
{
    int info = 0;
    enter();
    dpotrf_("U", &(int){(int)n}, a, &(int){stride(n)}, &info, 1);
    leave();
    return info == 0;
}

void rn_cholesky_solve(const double *factor, size_t n, double *b, size_t count)
{
    int info = 0;
    int lead = stride(n);
    enter();
    dpotrs_("U", &(int){(int)n}, &(int){(int)count}, factor, &lead, b, &lead, &info, 1);
    leave();
}

void rn_cholesky_invert(double *factor, size_t n)
{
    int info = 0;
    enter();
    dpotri_("U", &(int){(int)n}, factor, &(int){stride(n)}, &info, 1);
    leave();
    for (size_t i = 0; i < n; i++)
        for (size_t j = i + 1; j < n; j++)
            factor[i * n + j] = factor[j * n + i];
}

int rn_eigen(double *a, size_t n, double *values)
{
    for (size_t i = 0; i < n * n; i++)
        if (!isfinite(a[i]))
            return RN_ERROR_INPUT;
    size_t work_count = 1 + 70 * n + 2 * n * n;
    size_t index_count = 3 + 5 * n;
    rn_arena arena = {0};
    double *work = RN_NEW(&arena, double, work_count);
    int *indices = RN_NEW(&arena, int, index_count);
    int status = RN_ERROR_MEMORY;
    if (!arena.failed) {
        int info = 0;
        enter();
        dsyevd_("V", "U", &(int){(int)n}, a, &(int){stride(n)}, values, work,
                &(int){(int)work_count}, indices, &(int){(int)index_count}, &info, 1, 1);
        leave();
        status = info == 0 ? RN_OK : RN_ERROR_INPUT;
    }
    rn_arena_free(&arena);
    return status;
}

RN_VECTORIZED static double sum_products(const double *a, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

double rn_dot(const double *a, const double *b, size_t count)
{
    return sum_products(a, b, count);
}

RN_VECTORIZED static double sum_values(const double *values, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

double rn_sum(const double *values, size_t count)
{
    return sum_values(values, count);
}

RN_VECTORIZED static void accumulate(double *y, double scale, const double *x, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        y[i] += scale * x[i];
}

void rn_add_scaled(double *y, double scale, const double *x, size_t count)
{
    accumulate(y, scale, x, count);
}
