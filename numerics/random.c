#include "numerics/random.h"

#include <math.h>

/* The SplitMix64 step. */
static uint64_t mix(uint64_t bits)
{
    bits += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

rn_random rn_random_stream(uint64_t seed, const char *purpose, uint64_t item)
{
    uint64_t key = mix(seed);
    for (const char *letter = purpose; *letter; letter++)
        key = mix(key ^ (unsigned char)*letter);
    key = mix(key) ^ item;
    rn_random random;
    for (size_t i = 0; i < 4; i++)
        random.state[i] = key = mix(key);
    return random;
}

/* Marsaglia's polar method. */
double rn_random_normal(rn_random *random)
{
    for (;;) {
        double x = 2 * rn_random_uniform(random) - 1;
        double y = 2 * rn_random_uniform(random) - 1;
        double radius = x * x + y * y;
        if (radius < 1)
            return x * sqrt(-2 * log(radius) / radius);
    }
}

void rn_random_order(rn_random *random, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t j = rn_random_below(random, i + 1);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}
