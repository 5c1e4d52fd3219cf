/* A run of short numbers at once. The separators are found first, so that no cell waits for the one
 * before it, and the digits become doubles in the lanes of vector registers. */
#include "formats/digits.h"

#include <math.h>

#include "base/memory.h"
#include "numerics/vectorize.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SPAN = 64, CHUNK = 256 };

#define BITS_OF_1E8 0x4197D78400000000
#define BITS_OF_2_TO_52 0x4330000000000000

/* A bit for each separator among 64 bytes. */
static inline uint64_t find_separators(const char *text, char separator)
{
    uint64_t found = 0;
#ifdef __SSE2__
    for (unsigned i = 0; i < SPAN; i += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const void *)(text + i));
        found |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(separator))) << i;
    }
#else
    for (unsigned i = 0; i < SPAN; i++)
        found |= (uint64_t)(text[i] == separator) << i;
#endif
    return found;
}

bool rn_digits_find_cells(const char *text, size_t size, char separator, size_t count,
                          uint32_t *starts)
{
    size_t cells = 1;
    starts[0] = 0;
    for (size_t at = 0; at < size && cells <= count; at += SPAN) {
        uint64_t found = find_separators(text + at, separator);
        if (size - at < SPAN)
            found &= ((uint64_t)1 << (size - at)) - 1;
        for (; found; found &= found - 1)
            starts[cells++] = (uint32_t)at + (uint32_t)__builtin_ctzll(found) + 1;
    }
    starts[cells] = (uint32_t)size + 1;
    return cells == count;
}

RN_INLINE uint64_t mask_if(bool condition)
{
    return -(uint64_t)condition;
}

RN_INLINE double from_bits(uint64_t bits)
{
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* A cell of up to 7 digits, a mark and 8 more is (whole * 1e8 + fraction) / 1e8, which is exact
 * before the division. `head` is its first eight bytes and `tail` its last eight. */
RN_INLINE double parse_short(uint64_t head, uint64_t tail, uint64_t length, uint64_t mark)
{
    uint64_t negative = (head & 0xFF) == '-';
    head = (head >> 8 * negative) ^ RN_DIGITS_ZEROS;
    uint64_t others = rn_digits_others(head);
    uint64_t ones = (((others & -others) >> 7) - 1) & 0x0101010101010101;
    uint64_t digits = ones * 0x0101010101010101 >> 56;
    uint64_t rest = length - negative - digits; /* the mark and the fraction */
    uint64_t after = (head >> (8 * digits & 63)) & 0xFF;
    uint64_t fraction = ((tail ^ RN_DIGITS_ZEROS) >> (8 * (9 - rest) & 63)) & mask_if(rest > 1);
    uint64_t whole = rn_digits_value(head << (8 * (8 - digits) & 63));
    uint64_t scaled = whole * 100000000 + rn_digits_value(fraction);
    uint64_t misfit = mask_if(digits - 1 > 6) | mask_if(rest > 9) | rn_digits_others(fraction) |
                      (mask_if(rest > 0) & (after ^ mark ^ '0'));
    /* Under the exponent of 2^52 a whole number's bits are a double's, and all ones are NaN. */
    double size = from_bits(scaled | BITS_OF_2_TO_52 | mask_if(misfit != 0)) - 0x1p52;
    return size / from_bits(BITS_OF_1E8 | negative << 63);
}

RN_VECTORIZED
static size_t parse_chunk(const char *text, const uint32_t *starts, size_t count, uint64_t mark,
                          double *values)
{
    uint64_t heads[CHUNK];
    uint64_t tails[CHUNK];
    uint64_t lengths[CHUNK];
    for (size_t i = 0; i < count; i++) {
        heads[i] = rn_digits_load(text + starts[i]);
        tails[i] = rn_digits_load(text + starts[i + 1] - 1 - sizeof(uint64_t));
        lengths[i] = starts[i + 1] - starts[i] - 1;
    }
    size_t left = 0;
#pragma omp simd reduction(+ : left)
    for (size_t i = 0; i < count; i++) {
        values[i] = parse_short(heads[i], tails[i], lengths[i], mark);
        left += isnan(values[i]) ? 1 : 0;
    }
    return left;
}

size_t rn_digits_parse_cells(const char *text, const uint32_t *starts, size_t count, char mark,
                             double *values)
{
    size_t left = 0;
    for (size_t first = 0; first < count; first += CHUNK)
        left += parse_chunk(text, starts + first, rn_min(CHUNK, count - first), (uint8_t)mark,
                            values + first);
    return left;
}
