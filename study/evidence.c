#include "study/evidence.h"

#include <math.h>
#include <string.h>

#include "numerics/vectorize.h"

/* qPCR cycles and log2 peptide intensities end near 40. */
#define LARGEST_LOG 48.0
/* Those have decimals: only expression levels are ever rounded, and they end here. */
#define LARGEST_WHOLE_LOG 20.0
#define LARGE_LOG_RATIO 4.0
#define LARGEST_CATEGORY 9.0
/* With fewer genes, depth cannot be told from biology. */
#define FEWEST_COUNTED_GENES 20
/* Abundances of this many genes span more than any log does. */
#define GENOME_GENES 1000

/* A double's exponent and first two fraction bits, counted from those of 2^-32. */
enum { BIN_SHIFT = 50, FIRST_BIN = (1023 - 32) * 4 };

/* The values that have no bin are spread over several spare ones, so that none waits for the last.
 */
enum { CHUNK = 512, SPARE_BINS = 8 };

RN_INLINE size_t bin_of(double positive)
{
    uint64_t bits;
    memcpy(&bits, &positive, sizeof bits);
    return rn_min(rn_max(bits >> BIN_SHIFT, FIRST_BIN) - FIRST_BIN, RN_EVIDENCE_BINS - 1);
}

static double middle_of(size_t bin)
{
    uint64_t bits = (uint64_t)(2 * (bin + FIRST_BIN) + 1) << (BIN_SHIFT - 1);
    double middle;
    memcpy(&middle, &bits, sizeof middle);
    return middle;
}

static size_t count_from(const rn_evidence *evidence, double least)
{
    size_t count = 0;
    for (size_t bin = bin_of(least); bin < RN_EVIDENCE_BINS; bin++)
        count += evidence->bins[bin];
    return count;
}

size_t rn_evidence_observed(const rn_evidence *evidence)
{
    return evidence->negative + evidence->zero + evidence->positive;
}

static bool is_whole(const rn_evidence *evidence)
{
    return evidence->negative == 0 && evidence->whole == evidence->positive;
}

static bool is_all_ones(const rn_evidence *one)
{
    size_t count = rn_evidence_observed(one), close = count_from(one, 0.75) - count_from(one, 1.5);
    return count >= 5 && 10 * close >= 9 * count && 4 * count_from(one, 1) >= count &&
           count_from(one, 1.25) < count / 4;
}

/* Also gives each value's bin, which is past the last for all but the positive. */
RN_VECTORIZED static void tally_chunk(const double *values, size_t count, rn_evidence *one,
                                      uint64_t *bins)
{
    size_t negative = 0, zero = 0, positive = 0, whole = 0;
    double lowest = one->lowest, highest = one->highest;
#pragma omp simd reduction(+ : negative, zero, positive, whole) reduction(min : lowest) \
    reduction(max : highest)
    for (size_t i = 0; i < count; i++) {
        double value = fabs(values[i]) < INFINITY ? values[i] : 0;
        size_t above = value > 0;
        negative += value < 0;
        zero += values[i] == 0;
        positive += above;
        whole += above & ((value + 0x1p52) - 0x1p52 == value);
        bins[i] = above ? bin_of(value) : RN_EVIDENCE_BINS + i % SPARE_BINS;
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
    }
    one->negative += negative;
    one->zero += zero;
    one->positive += positive;
    one->whole += whole;
    one->lowest = lowest;
    one->highest = highest;
}

void rn_evidence_add(rn_evidence *evidence, const double *values, size_t count)
{
    rn_evidence one = {.samples = 1, .genes = count};
    size_t counts[RN_EVIDENCE_BINS + SPARE_BINS] = {0};
    for (size_t first = 0; first < count; first += CHUNK) {
        uint64_t bins[CHUNK];
        size_t size = rn_min(CHUNK, count - first);
        tally_chunk(values + first, size, &one, bins);
        for (size_t i = 0; i < size; i++)
            counts[bins[i]]++;
    }
    memcpy(one.bins, counts, sizeof one.bins);
    one.zero_samples = one.zero > 0 && one.zero == rn_evidence_observed(&one);
    one.unit_samples = is_all_ones(&one);
    one.high_samples = 20 * count_from(&one, LARGE_LOG_RATIO) >= rn_evidence_observed(&one);
    one.large_samples = rn_evidence_is_large(&one);
    one.small_samples = !one.large_samples && !is_whole(&one);
    rn_evidence_join(evidence, &one);
}

void rn_evidence_join(rn_evidence *evidence, const rn_evidence *more)
{
    evidence->samples += more->samples;
    evidence->genes = rn_max(evidence->genes, more->genes);
    evidence->zero_samples += more->zero_samples;
    evidence->unit_samples += more->unit_samples;
    evidence->high_samples += more->high_samples;
    evidence->large_samples += more->large_samples;
    evidence->small_samples += more->small_samples;
    evidence->negative += more->negative;
    evidence->zero += more->zero;
    evidence->positive += more->positive;
    evidence->whole += more->whole;
    evidence->lowest = fmin(evidence->lowest, more->lowest);
    evidence->highest = fmax(evidence->highest, more->highest);
    for (size_t bin = 0; bin < RN_EVIDENCE_BINS; bin++)
        evidence->bins[bin] += more->bins[bin];
}

double rn_evidence_quantile(const rn_evidence *evidence, double share)
{
    size_t seen = 0;
    for (size_t bin = 0; bin < RN_EVIDENCE_BINS; bin++) {
        seen += evidence->bins[bin];
        if (seen > 0 && (double)seen >= share * (double)evidence->positive)
            return middle_of(bin);
    }
    return 0;
}

/* Intensities less their background dip below 0 too, but not as far as they rise. */
bool rn_evidence_is_large(const rn_evidence *evidence)
{
    size_t large = count_from(evidence, LARGEST_LOG);
    /* Too few to be a gene's, and far above all the rest: slips, or codes for a gap. */
    if (large < evidence->samples && count_from(evidence, LARGEST_LOG / 2) == large)
        return false;
    if (evidence->negative == 0)
        return 1000 * large > evidence->positive;
    return 10 * large > evidence->positive && evidence->negative < evidence->positive &&
           -2 * evidence->lowest < evidence->highest;
}

bool rn_evidence_is_signed(const rn_evidence *evidence)
{
    return 20 * evidence->negative > evidence->positive && !rn_evidence_is_large(evidence);
}

/* Fold changes gather around 1, on both sides. In a panel, only their start may. */
static bool is_around_one(const rn_evidence *evidence)
{
    if (evidence->genes < RN_PANEL_GENES && evidence->unit_samples > 0)
        return true;
    double median = rn_evidence_quantile(evidence, 0.5);
    return 100 * (evidence->zero + evidence->negative) < evidence->positive && median > 0.7 &&
           median < 1.4 && rn_evidence_quantile(evidence, 0.25) > 0.4 &&
           rn_evidence_quantile(evidence, 0.75) < 2.5;
}

/* A sample of zeros is the start that the others are ratios to. But among many genes some would
 * then fall, so without any it is a sample that failed. */
static bool has_zero_start(const rn_evidence *evidence)
{
    return evidence->zero_samples > 0 &&
           (evidence->genes < RN_PANEL_GENES || evidence->negative > 0);
}

static rn_scale judge_small(const rn_evidence *evidence, bool timed)
{
    if (evidence->negative > 0 || evidence->positive == 0)
        return RN_SCALE_LOG;
    if (is_whole(evidence)) {
        if ((evidence->genes >= RN_PANEL_GENES && evidence->highest > LARGEST_CATEGORY) ||
            (evidence->genes >= FEWEST_COUNTED_GENES && evidence->highest > LARGEST_WHOLE_LOG))
            return RN_SCALE_COUNTS;
        return !timed && evidence->highest <= LARGEST_CATEGORY ? RN_SCALE_CATEGORIES : RN_SCALE_LOG;
    }
    if (has_zero_start(evidence))
        return RN_SCALE_LOG;
    /* Logs as high as cycles and peptide intensities are seldom low as well. A slip stands alone.
     */
    bool wide = 1000 * count_from(evidence, 24) > evidence->positive &&
                100 * (count_from(evidence, 16) - count_from(evidence, 24)) > evidence->positive &&
                rn_evidence_quantile(evidence, 0.25) < 10;
    if (evidence->highest <= 2 || wide || is_around_one(evidence))
        return RN_SCALE_LINEAR;
    /* log(x + 1) is skewed too, but has many zeros. */
    if (evidence->genes >= GENOME_GENES || 10 * evidence->zero > evidence->positive)
        return RN_SCALE_LOG;
    double median = rn_evidence_quantile(evidence, 0.5);
    bool skewed = rn_evidence_quantile(evidence, 0.95) > 4 * median;
    return median < 1.4 || skewed ? RN_SCALE_LINEAR : RN_SCALE_LOG;
}

rn_scale rn_evidence_scale(const rn_evidence *evidence, bool timed)
{
    if (!rn_evidence_is_large(evidence))
        return judge_small(evidence, timed);
    if (evidence->negative > 0 || evidence->genes < FEWEST_COUNTED_GENES)
        return RN_SCALE_LINEAR;
    /* Estimated counts are often whole, or else seldom a small part of one read, as TPM is. */
    size_t slight = evidence->positive - count_from(evidence, 0.5);
    bool often_whole = 4 * evidence->whole > evidence->positive;
    bool estimated = evidence->genes < RN_PANEL_GENES
                         ? often_whole
                         : evidence->zero > 0 && (often_whole || 50 * slight < evidence->positive);
    return is_whole(evidence) || estimated ? RN_SCALE_COUNTS : RN_SCALE_LINEAR;
}

bool rn_evidence_is_absolute(const rn_evidence *evidence, rn_scale scale)
{
    if (scale == RN_SCALE_LINEAR)
        return !is_around_one(evidence);
    if (scale != RN_SCALE_LOG)
        return true;
    if (has_zero_start(evidence))
        return false;
    /* A panel's genes may nearly all be induced, so its negative values weigh more. */
    if (evidence->genes < RN_PANEL_GENES && evidence->negative > 0 &&
        (rn_evidence_quantile(evidence, 0.5) < 2.5 || 3 * evidence->negative > evidence->positive))
        return false;
    if (!rn_evidence_is_signed(evidence))
        return rn_evidence_quantile(evidence, 0.75) > 1.5;
    /* Log counts per million are negative for rare genes, but high for many in every sample. */
    return evidence->genes >= FEWEST_COUNTED_GENES && evidence->high_samples == evidence->samples &&
           evidence->highest > 2 * LARGE_LOG_RATIO && evidence->highest > -1.4 * evidence->lowest;
}

double rn_evidence_pseudocount(const rn_evidence *evidence)
{
    double median = rn_evidence_quantile(evidence, 0.5);
    if (median == 0)
        return 1;
    size_t faint = rn_evidence_observed(evidence) - count_from(evidence, median / 100);
    if (100 * faint >= rn_evidence_observed(evidence))
        return median / 4;
    /* A simulated knockout may be 1e-30, for 0. */
    size_t vanishing = median > 0x1p-16 ? evidence->bins[0] : 0;
    return evidence->zero + evidence->negative + vanishing > 0 ? median / 100 : 0;
}

const char *rn_scale_phrase(rn_scale scale, bool absolute)
{
    if (scale == RN_SCALE_LOG)
        return absolute ? "log levels" : "log ratios";
    if (scale == RN_SCALE_LINEAR)
        return absolute ? "linear levels" : "linear ratios";
    return rn_scale_names[scale];
}
