/* Loops that use the widest vectors of the CPU they find themselves on. */
#ifndef RN_NUMERICS_VECTORIZE_H
#define RN_NUMERICS_VECTORIZE_H

#include <math.h>

/* Marks a static function to be compiled once for each instruction set. ThreadSanitizer cannot
 * start a program that chooses at load time. Its name must be unique in the library, as clang 14
 * exports the chooser. */
#if !defined(__x86_64__) || defined(__SANITIZE_THREAD__) || defined(RN_NO_CLONES)
#define RN_VECTORIZED
#elif defined(__clang__)
#define RN_VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define RN_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

/* For the helpers of such a function, which must be compiled into each of its clones. */
#define RN_INLINE static inline __attribute__((always_inline))

/* Lets `omp simd` loops call libmvec without -ffast-math. Clamp exponents first: it is slow
 * near underflow. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
__attribute__((simd("notinbranch"))) double exp(double);
__attribute__((simd("notinbranch"))) double log(double);
__attribute__((simd("notinbranch"))) float expf(float);
__attribute__((simd("notinbranch"))) float logf(float);
#endif

#endif
