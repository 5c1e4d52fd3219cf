/* Prints the float32 operations a second that all cores reach on their widest vectors. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

enum { CHAINS = 12, STEPS = 50000000, MOST_THREADS = 1024, ROUNDS = 3 };

/* Independent chains of multiply-adds that never leave the registers. */
#define KERNEL(name, lanes, attributes) \
    attributes static void *name(void *seed) \
    { \
        typedef float vector __attribute__((vector_size(4 * (lanes)))); \
        vector chains[CHAINS], scale = (vector){0} + *(float *)seed; \
        for (int c = 0; c < CHAINS; c++) \
            chains[c] = scale * (float)c; \
        for (int step = 0; step < STEPS; step++) \
            _Pragma("GCC unroll 12") for (int c = 0; c < CHAINS; c++) chains[c] = \
                chains[c] * scale + scale; \
        for (int c = 1; c < CHAINS; c++) \
            chains[0] += chains[c]; \
        volatile vector kept = chains[0]; \
        (void)kept; \
        return NULL; \
    }

KERNEL(narrow, 4, )
#ifdef __x86_64__
KERNEL(avx2, 8, __attribute__((target("avx2,fma"))))
KERNEL(avx512, 16, __attribute__((target("avx512f"))))
#endif

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(void)
{
    void *(*kernel)(void *) = narrow;
    double lanes = 4, best = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        kernel = avx512;
        lanes = 16;
    } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        kernel = avx2;
        lanes = 8;
    }
#endif
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    pthread_t threads[MOST_THREADS];
    float seed = 0.5f;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (int t = 0; t < count; t++)
            if (pthread_create(&threads[t], NULL, kernel, &seed) != 0)
                return 1;
        for (int t = 0; t < count; t++)
            pthread_join(threads[t], NULL);
        double rate = 2.0 * lanes * CHAINS * STEPS * count / (now() - start);
        best = rate > best ? rate : best;
    }
    printf("%.0f\n", best);
    return 0;
}
