/* Finding bytes in a text, sixteen at a time. */
#ifndef RN_FORMATS_BYTES_H
#define RN_FORMATS_BYTES_H

#include <stdint.h>
#include <string.h>

#include "numerics/vectorize.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A stride has a byte for each bit of a word. As much may be read on either side of a table's text.
 */
enum { RN_STRIDE = 64, RN_TEXT_PADDING = RN_STRIDE };

typedef signed char rn_bytes __attribute__((vector_size(16)));

RN_INLINE rn_bytes rn_bytes_at(const char *text)
{
    rn_bytes bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

/* The outcome of a comparison, as a bit for each byte. */
RN_INLINE uint64_t rn_bytes_bits(rn_bytes outcome)
{
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)outcome);
#else
    uint64_t bits = 0;
    for (unsigned i = 0; i < sizeof outcome; i++)
        bits |= (uint64_t)(outcome[i] & 1) << i;
    return bits;
#endif
}

#endif
