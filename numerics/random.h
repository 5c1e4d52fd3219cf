/* Random streams (xoshiro256++), keyed by seed and item so that no draw depends on a thread. */
#ifndef RN_NUMERICS_RANDOM_H
#define RN_NUMERICS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct rn_random {
    uint64_t state[4];
} rn_random;

/* `purpose` is any text that tells this use from others: a constant, or a gene's name. */
rn_random rn_random_stream(uint64_t seed, const char *purpose, uint64_t item);

static inline uint64_t rn_random_bits(rn_random *random)
{
    uint64_t *s = random->state;
    uint64_t sum = s[0] + s[3];
    uint64_t result = (sum << 23 | sum >> 41) + s[0];
    uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = s[3] << 45 | s[3] >> 19;
    return result;
}

/* Strictly between 0 and 1. */
static inline double rn_random_uniform(rn_random *random)
{
    return ((double)(rn_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* From 0 to count - 1. */
static inline size_t rn_random_below(rn_random *random, size_t count)
{
    return (size_t)(__extension__((unsigned __int128)rn_random_bits(random) * count) >> 64);
}

double rn_random_normal(rn_random *random);
/* Fills `order` with a random arrangement of 0 to count - 1. */
void rn_random_order(rn_random *random, size_t *order, size_t count);

#endif
