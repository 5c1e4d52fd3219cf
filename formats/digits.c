/* A cell is held in one to three words of eight bytes, counted from its end. Nothing branches on
 * its text, so each lane of a vector register can parse a cell. */
#include "formats/digits.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

#include "base/memory.h"
#include "numerics/vectorize.h"

enum { CHUNK = 128, WORD = 8, MOST_WORDS = RN_LONGEST_PLAIN / WORD, LARGEST_EXACT_POWER = 22 };

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define BITS_OF_2_TO_52 0x4330000000000000

RN_INLINE uint64_t mask_if(bool condition)
{
    return -(uint64_t)condition;
}

RN_INLINE uint64_t choose(uint64_t mask, uint64_t inside, uint64_t outside)
{
    return (inside & mask) | (outside & ~mask);
}

RN_INLINE double from_bits(uint64_t bits)
{
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* For numbers below 2^52. AVX2 has no instruction for it. */
RN_INLINE double to_double(uint64_t whole)
{
    return from_bits(whole | BITS_OF_2_TO_52) - 0x1p52;
}

/* A 1 in each byte that is above 9. */
RN_INLINE uint64_t non_digits(uint64_t word)
{
    return (((word & EACH_BYTE(0x7F)) + EACH_BYTE(0x76)) | word) >> 7 & EACH_BYTE(1);
}

/* The number that eight digits, one in each byte, spell: joined in pairs, fours and eights. */
RN_INLINE uint64_t join_digits(uint64_t word)
{
    word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
    return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

RN_INLINE double factor_if(uint64_t condition, double factor)
{
    return condition ? factor : 1;
}

RN_INLINE double power_of_ten(uint64_t power)
{
    return factor_if(power & 1, 1e1) * factor_if(power & 2, 1e2) * factor_if(power & 4, 1e4) *
           factor_if(power & 8, 1e8) * factor_if(power & 16, 1e16);
}

/* The nearest double to (high * 1e8 + low) / divisor, from a first quotient and what it leaves
 * over. NaN if that lies too near the middle of two doubles to tell. */
RN_INLINE double divide_wide(double high, double low, double divisor)
{
    double rounded = fma(high, 1e8, low);
    double lost = fma(high, 1e8, -rounded) + low;
    double inverse = 1 / divisor;
    double quotient = fma(rounded, inverse, 0);
    double rest = (fma(-quotient, divisor, rounded) + lost) * inverse;
    double above = quotient + fma(quotient, 0x1p-90, rest);
    double below = quotient + fma(quotient, -0x1p-90, rest);
    return above == below ? above : NAN;
}

/* Takes an exponent such as e-07 off the cell's end, and gives it as decimal places. */
RN_INLINE uint64_t take_exponent(uint64_t *words, size_t count, uint64_t *length)
{
    uint64_t sign = words[0] >> 40 & 0xFF;
    uint64_t digits = (words[0] ^ EACH_BYTE('0')) >> 48;
    uint64_t found = mask_if((words[0] >> 32 & 0xDF) == 'E') & mask_if(*length > 4) &
                     (mask_if(sign == '-') | mask_if(sign == '+')) & mask_if(!non_digits(digits));
#pragma GCC unroll 3
    for (size_t i = 0; i < count; i++)
        words[i] = choose(found, words[i] << 32 | words[i + 1] >> 32, words[i]);
    *length -= found & 4;
    uint64_t size = 10 * (digits & 0xFF) + (digits >> 8);
    return found & choose(mask_if(sign == '-'), size, -size);
}

/* The digits' values in one of a cell's words, with 0 before the cell. */
RN_INLINE uint64_t digits_in(uint64_t word, size_t number, uint64_t length)
{
    int64_t outside = (int64_t)(WORD * (number + 1) - length);
    uint64_t inside = mask_if(outside < WORD) << (8 * (outside > 0 ? outside : 0) & 63);
    return (word ^ EACH_BYTE('0')) & inside;
}

/* The cell without its sign is the last `length` bytes of `count` words. A zero word follows. */
RN_INLINE double parse_cell(uint64_t *words, size_t count, uint64_t length, uint64_t mark)
{
    uint64_t misfit = mask_if(length > WORD * count);
    uint64_t places = count > 1 ? take_exponent(words, count, &length) : 0;
#pragma GCC unroll 3
    for (size_t i = 0; i < count; i++)
        words[i] = digits_in(words[i], i, length);
    /* The digits before the mark move up by one, and so close its gap. */
    uint64_t marked = 0;
    uint64_t decimals = 0;
#pragma GCC unroll 3
    for (size_t i = 0; i < count; i++) {
        uint64_t odd = non_digits(words[i]);
        misfit |= (odd & ((odd - 1) | marked)) |
                  ((words[i] ^ EACH_BYTE(mark ^ '0')) & ((odd << 8) - odd));
        uint64_t moving = marked | (mask_if(odd != 0) & ((odd << 8) - 1));
        marked |= mask_if(odd != 0);
        decimals += ~moving & EACH_BYTE(1);
        words[i] = join_digits(choose(moving, words[i] << 8 | words[i + 1] >> 56, words[i]));
    }
    places += marked & (decimals * EACH_BYTE(1) >> 56);
    uint64_t high = words[1] + (count > 2 ? words[2] * 100000000 : 0);
    misfit |= mask_if(length == (marked & 1)) | mask_if(places > LARGEST_EXACT_POWER) | high >> 52;
    /* One division of exact operands is rounded correctly (Clinger 1990). */
    double size = count == 1
                      ? to_double(words[0]) / power_of_ten(places & 7)
                      : divide_wide(to_double(high), to_double(words[0]), power_of_ten(places));
    return size + from_bits(mask_if(misfit != 0)); /* all ones are NaN */
}

RN_INLINE uint64_t load_word(const char *end, size_t number)
{
    uint64_t word = 0;
    memcpy(&word, end - WORD * (number + 1), sizeof word);
    return le64toh(word);
}

/* Counts need no more than their digits joined. False unless all the cells are such. */
RN_INLINE bool parse_counts(const uint64_t *words, const uint64_t *lengths, size_t count,
                            double *values)
{
    uint64_t misfit = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t digits = digits_in(words[i], 0, lengths[i]);
        misfit |= non_digits(digits) | mask_if(lengths[i] == 0);
        values[i] = to_double(join_digits(digits));
    }
    return !misfit;
}

RN_INLINE size_t parse_in_words(size_t word_count, const char *text, const uint32_t *starts,
                                size_t count, uint64_t mark, double *values)
{
    uint64_t loaded[MOST_WORDS][CHUNK];
    for (size_t i = 0; i < count; i++) {
        for (size_t word = 0; word < word_count; word++)
            loaded[word][i] = load_word(text + starts[i + 1] - 1, word);
    }
    uint64_t lengths[CHUNK];
    for (size_t i = 0; i < count; i++)
        lengths[i] = starts[i + 1] - starts[i] - 1;
    uint64_t first_cell =
        digits_in(load_word(text + starts[1] - 1, 0), 0, starts[1] - starts[0] - 1);
    if (word_count == 1 && !non_digits(first_cell) &&
        parse_counts(loaded[0], lengths, count, values))
        return 0;
    uint64_t firsts[CHUNK];
    for (size_t i = 0; i < count; i++)
        firsts[i] = (uint8_t)text[starts[i]];
    for (size_t i = 0; i < count; i++) {
        uint64_t words[] = {loaded[0][i], word_count > 1 ? loaded[1][i] : 0,
                            word_count > 2 ? loaded[2][i] : 0, 0};
        uint64_t negative = firsts[i] == '-';
        double size = parse_cell(words, word_count, lengths[i] - negative, mark);
        values[i] = negative ? -size : size;
    }
    size_t others = 0;
    for (size_t i = 0; i < count; i++)
        others += isnan(values[i]) ? 1 : 0;
    return others;
}

RN_VECTORIZED
static size_t parse_chunk(const char *text, const uint32_t *starts, size_t count, uint64_t mark,
                          double *values)
{
    uint32_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t length = starts[i + 1] - starts[i] - 1;
        longest = length > longest ? length : longest;
    }
    if (longest <= WORD)
        return parse_in_words(1, text, starts, count, mark, values);
    if (longest <= 2 * WORD)
        return parse_in_words(2, text, starts, count, mark, values);
    return parse_in_words(MOST_WORDS, text, starts, count, mark, values);
}

size_t rn_digits_parse(const char *text, const uint32_t *starts, size_t count, char mark,
                       double *values)
{
    size_t others = 0;
    for (size_t first = 0; first < count; first += CHUNK)
        others += parse_chunk(text, starts + first, rn_min(CHUNK, count - first), (uint8_t)mark,
                              values + first);
    return others;
}

RN_VECTORIZED
static double parse_unsigned_text(const char *cell, uint64_t mark)
{
    uint64_t words[MOST_WORDS + 1] = {0};
    size_t length = 0;
    for (; cell[length] && length <= RN_LONGEST_PLAIN; length++) {
        words[2] = words[2] >> 8 | words[1] << 56;
        words[1] = words[1] >> 8 | words[0] << 56;
        words[0] = words[0] >> 8 | (uint64_t)(uint8_t)cell[length] << 56;
    }
    return length <= WORD ? parse_cell(words, 1, length, mark)
                          : parse_cell(words, MOST_WORDS, length, mark);
}

double rn_digits_parse_text(const char *cell, char mark)
{
    bool negative = *cell == '-';
    cell += negative;
    if ((*cell < '0' || *cell > '9') && *cell != mark)
        return NAN;
    double size = parse_unsigned_text(cell, (uint8_t)mark);
    return negative ? -size : size;
}
