/* 64-bit digests, which tell a repeat from a conflict without keeping the content. They live in
 * memory only, so they may change between versions. */
#ifndef RN_NODES_LEDGER_DIGEST_H
#define RN_NODES_LEDGER_DIGEST_H

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t rn_ledger_digest(uint64_t digest, uint64_t bits)
{
    bits = (digest ^ bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return (bits ^ bits >> 32) + 1;
}

/* All NaNs are one number, and so are the two zeros. */
static inline uint64_t rn_ledger_digest_number(uint64_t digest, double number)
{
    union {
        double number;
        uint64_t bits;
    } plain = {isnan(number) ? NAN : number + 0.0};
    return rn_ledger_digest(digest, plain.bits);
}

/* FNV-1a. NULL is the same as "". */
static inline uint64_t rn_ledger_digest_text(uint64_t digest, const char *text)
{
    uint64_t bits = 0xcbf29ce484222325U;
    for (; text && *text; text++)
        bits = (bits ^ (unsigned char)*text) * 0x100000001b3U;
    return rn_ledger_digest(digest, bits);
}

#endif
