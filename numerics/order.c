/* Numbers are sorted as unsigned words of the same order, by a quicksort whose partition does not
 * branch on the data. */
#include "numerics/order.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* A word in the memory of a double, or of a size_t. */
typedef uint64_t __attribute__((may_alias)) word;

_Static_assert(sizeof(size_t) == sizeof(word), "an order keeps a word in each place");

#define SIGN_BIT ((uint64_t)1 << 63)

enum { WORD_BITS = 64, FEW = 12 };

static uint64_t rising_key(uint64_t bits)
{
    return bits ^ (-(bits >> 63) | SIGN_BIT);
}

static word *to_keys(double *values, size_t count)
{
    word *words = (word *)values;
    for (size_t i = 0; i < count; i++)
        words[i] = rising_key(words[i]);
    return words;
}

static void from_keys(word *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] ^= -(~words[i] >> 63) | SIGN_BIT;
}

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t greater(uint64_t a, uint64_t b)
{
    return a < b ? b : a;
}

static void sort_few(word *words, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t sinking = words[i];
        for (size_t j = i; j > 0; j--) {
            words[j] = greater(words[j - 1], sinking);
            sinking = lesser(words[j - 1], sinking);
        }
        words[0] = sinking;
    }
}

/* Moves the words up to `most` to the front, and returns their number. */
static size_t partition(word *words, size_t count, uint64_t most)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t moved = words[i];
        words[i] = words[front];
        words[front] = moved;
        front += moved <= most;
    }
    return front;
}

/* The median of three at scattered places, so that no usual pattern gives bad pivots. */
static uint64_t choose_pivot(const word *words, size_t count, uint64_t *scatter)
{
    uint64_t three[3];
    for (size_t i = 0; i < RN_COUNT(three); i++) {
        *scatter = *scatter * 6364136223846793005 + 1442695040888963407; /* Knuth's generator */
        three[i] = words[(*scatter >> 32) * lesser(count, UINT32_MAX) >> 32];
    }
    return greater(lesser(three[0], three[1]), lesser(greater(three[0], three[1]), three[2]));
}

/* Afterwards no word before `low_end` is larger than one after it, and those from there up to
 * `high_start` are in their final places. Both sides are shorter than the whole. */
typedef struct split {
    size_t low_end, high_start;
} split;

static split split_words(word *words, size_t count, uint64_t *scatter)
{
    uint64_t pivot = choose_pivot(words, count, scatter);
    size_t front = partition(words, count, pivot);
    if (front < count)
        return (split){front, front};
    /* The pivot is the largest, so its copies can be set aside. */
    return (split){pivot > 0 ? partition(words, count, pivot - 1) : 0, count};
}

static void sort_words(word *words, size_t count, uint64_t scatter)
{
    while (count > FEW) {
        split at = split_words(words, count, &scatter);
        size_t high_count = count - at.high_start;
        /* Only the shorter side recurs, which bounds the stack. */
        if (at.low_end < high_count) {
            sort_words(words, at.low_end, scatter);
            words += at.high_start;
            count = high_count;
        } else {
            sort_words(words + at.high_start, high_count, scatter);
            count = at.low_end;
        }
    }
    sort_few(words, count);
}

static void sort_unless_sorted(word *words, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && words[sorted - 1] <= words[sorted])
        sorted++;
    if (sorted < count)
        sort_words(words, count, count);
}

void rn_sort_doubles(double *values, size_t count)
{
    word *words = to_keys(values, count);
    sort_words(words, count, count);
    from_keys(words, count);
}

/* Afterwards no word before `rank` is larger, and none after it smaller. */
static void select_rank(word *words, size_t count, size_t rank)
{
    uint64_t scatter = count;
    while (count > FEW) {
        split at = split_words(words, count, &scatter);
        if (rank < at.low_end) {
            count = at.low_end;
        } else if (rank < at.high_start) {
            return;
        } else {
            words += at.high_start;
            count -= at.high_start;
            rank -= at.high_start;
        }
    }
    sort_few(words, count);
}

double rn_quantile(double *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double place = share * (double)(count - 1);
    size_t rank = (size_t)place;
    word *words = to_keys(values, count);
    select_rank(words, count, rank);
    from_keys(words, count);
    if (place == (double)rank)
        return values[rank];
    double next = INFINITY;
#pragma omp simd reduction(min : next)
    for (size_t i = rank + 1; i < count; i++)
        next = values[i] < next ? values[i] : next;
    return values[rank] + (place - (double)rank) * (next - values[rank]);
}

static uint64_t falling_key(double value)
{
    uint64_t bits = 0;
    value = value == 0 ? 0 : value; /* -0 ties with 0 */
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT64_MAX : ~rising_key(bits);
}

/* An order is found by sorting words that hold a place, and above it as many bits of its key as
 * fit. Places whose keys agree in these are then ordered by the next bits. */

/* Numbers the places, and returns how many bits they take. */
static int number_places(size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    return WORD_BITS - __builtin_clzll(count | 1);
}

/* Takes the keys off the sorted words that tie with the first, and returns their number. */
static size_t take_tied(size_t *order, size_t count, uint64_t places)
{
    uint64_t last = order[0] | places;
    size_t tied = 0;
    while (tied < count && order[tied] <= last)
        order[tied++] &= places;
    return tied;
}

static void order_values(const double *values, size_t *order, size_t count, int place_bits,
                         int used_bits)
{
    uint64_t places = ((uint64_t)1 << place_bits) - 1;
    for (size_t i = 0; i < count; i++)
        order[i] |= falling_key(values[order[i]]) << used_bits & ~places;
    sort_unless_sorted(order, count);
    used_bits += WORD_BITS - place_bits;
    for (size_t first = 0, tied = 0; first < count; first += tied) {
        tied = take_tied(order + first, count - first, places);
        if (tied > 1 && used_bits < WORD_BITS)
            order_values(values, order + first, tied, place_bits, used_bits);
    }
}

void rn_order_falling(const double *values, size_t count, size_t *order)
{
    order_values(values, order, count, number_places(order, count), 0);
}

static uint64_t text_key(const char *text, size_t bytes)
{
    uint64_t key = 0;
    for (size_t i = 0; i < bytes && text[i]; i++)
        key |= (uint64_t)(unsigned char)text[i] << (WORD_BITS - 8 - 8 * i);
    return key;
}

/* The texts agree in their first `known` bytes. */
static void order_texts(const char *const *texts, size_t *order, size_t count, int place_bits,
                        size_t known)
{
    const char *leader = texts[order[0]] + known;
    size_t shared = strlen(leader), bytes = (size_t)(WORD_BITS - place_bits) / 8;
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < shared && texts[order[i]][known + same] == leader[same])
            same++;
        shared = same;
    }
    known += shared;
    for (size_t i = 0; i < count; i++)
        order[i] |= text_key(texts[order[i]] + known, bytes);
    sort_unless_sorted(order, count);
    for (size_t first = 0, tied = 0; first < count; first += tied) {
        tied = take_tied(order + first, count - first, ((uint64_t)1 << place_bits) - 1);
        if (tied > 1 && strnlen(texts[order[first]] + known, bytes) == bytes)
            order_texts(texts, order + first, tied, place_bits, known + bytes);
    }
}

void rn_order_texts(const char *const *texts, size_t count, size_t *order)
{
    if (count > 0)
        order_texts(texts, order, count, number_places(order, count), 0);
}

void rn_group(const uint32_t *keys, size_t count, size_t key_count, uint32_t *starts,
              uint32_t *places)
{
    memset(starts, 0, (key_count + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[keys[i]]++;
    for (size_t key = 1; key <= key_count; key++)
        starts[key] += starts[key - 1];
    for (size_t i = count; i-- > 0;)
        places[--starts[keys[i]]] = (uint32_t)i;
}
