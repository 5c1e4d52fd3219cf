/* Tells counts, linear values and logs apart, and absolute levels from ratios. */
#ifndef RN_STUDY_EVIDENCE_H
#define RN_STUDY_EVIDENCE_H

#include "study/series.h"

/* Fewer genes than this are a panel, where most may well move together. */
#define RN_PANEL_GENES 200

enum { RN_EVIDENCE_BINS = 256 };

/* A tally of samples, whatever their order or that of their genes. Starts as {0}. */
typedef struct rn_evidence {
    size_t samples, genes;                  /* genes: the most that a sample has */
    size_t zero_samples;                    /* nothing but 0 */
    size_t unit_samples;                    /* nearly all close to 1 */
    size_t high_samples;                    /* many values that a log ratio rarely reaches */
    size_t large_samples;                   /* values that no log reaches */
    size_t small_samples;                   /* none of those, and not whole numbers */
    size_t negative, zero, positive, whole; /* whole: among the positive */
    double lowest, highest;                 /* 0 counts as seen */
    size_t bins[RN_EVIDENCE_BINS];          /* the positive values, four bins an octave */
} rn_evidence;

/* Adds one sample. Values that are not finite are missing. */
void rn_evidence_add(rn_evidence *evidence, const double *values, size_t count);
void rn_evidence_join(rn_evidence *evidence, const rn_evidence *more);
size_t rn_evidence_observed(const rn_evidence *evidence);
/* Of the positive values, to within 12%. 0 if there are none. */
double rn_evidence_quantile(const rn_evidence *evidence, double share);

/* Many values are negative, as only logs are. */
bool rn_evidence_is_signed(const rn_evidence *evidence);
/* Values are too large for logs. */
bool rn_evidence_is_large(const rn_evidence *evidence);
/* Small whole numbers are categories only in samples without a time. */
rn_scale rn_evidence_scale(const rn_evidence *evidence, bool timed);
bool rn_evidence_is_absolute(const rn_evidence *evidence, rn_scale scale);
/* What to add before the log of linear values: 0 unless some are at or near 0. */
double rn_evidence_pseudocount(const rn_evidence *evidence);

/* "log ratios", "log levels", "linear ratios", "linear levels", "counts" or "categories". */
const char *rn_scale_phrase(rn_scale scale, bool absolute);

#endif
