/* The "sample" frame, but for its genes, which may be those of an earlier frame. */
#ifndef RN_STUDY_SAMPLE_H
#define RN_STUDY_SAMPLE_H

#include "study/series.h"

typedef struct rn_sample {
    const char *series, *id, *replicate, *knockout; /* "" if absent */
    const char *unit;                               /* NULL if absent or static */
    double time;                                    /* NaN if static */
    const double *values;
    rn_scale scale; /* log, unless it is declared */
    bool declared, baseline, paired;
} rn_sample;

/* Checks the time, the scale and the values. The sample points into the frame and the arena. */
int rn_sample_read(const rn_frame *frame, size_t gene_count, rn_arena *arena, rn_sample *sample,
                   rn_error *error);

#endif
