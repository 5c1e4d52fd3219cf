/* Takes in raw samples, at a cost that does not grow with the history. */
#ifndef RN_SCALING_INTAKE_H
#define RN_SCALING_INTAKE_H

#include "nodes/scaling/lists.h"
#include "study/evidence.h"
#include "study/sample.h"

/* The choices of the options `scale` and `levels`. */
enum { RN_SCALING_AUTO = 0, RN_SCALING_ABSOLUTE = 1 };

typedef struct rn_scaling_options {
    const char *control, *time_unit;
    int scale;  /* auto, or an rn_scale plus one */
    int levels; /* auto, absolute or ratios */
    bool list_dropped;
} rn_scaling_options;

/* What a sample's values are taken for. */
typedef struct rn_verdict {
    rn_scale scale;
    bool absolute;
    double pseudocount;
} rn_verdict;

typedef struct rn_raw_sample {
    rn_sample given; /* with the options' scale and unit, where it has none */
    const rn_gene_list *list;
    size_t series_number, key; /* a sample takes the place of an earlier one with its key */
    bool gone;                 /* it only takes that place, and has neither list nor values */
    struct rn_raw_sample *next_arrived;
    rn_frame *frame; /* holds the values, unless the arena does */
    rn_arena arena;

    /* Filled in by work. */
    bool settled; /* a round of work has ended with it */
    double time;  /* in the plan's unit */
    rn_verdict verdict;
    double depth;    /* 1 unless it is scaled for depth; 0 for an empty library */
    size_t positive; /* genes above 0 */

    char labels[];
} rn_raw_sample;

/* Starts as {0}. */
typedef struct rn_intake {
    rn_gene_lists lists;
    const rn_gene_list *last_list;
    rn_names keys, series, units;
    rn_raw_sample *first_arrived, *last_arrived; /* since work last took them */
} rn_intake;

/* The sample becomes `last_arrived`. */
int rn_scaling_take_sample(rn_intake *intake, const rn_scaling_options *options,
                           const rn_frame *frame, rn_error *error);
void rn_scaling_free_intake(rn_intake *intake);

void rn_scaling_free_values(rn_raw_sample *sample);
/* Frees the sample, if any, and those that arrived after it. */
void rn_scaling_free_samples(rn_raw_sample *sample);

/* Either may be NULL. */
const char *rn_scaling_smaller_unit(const char *a, const char *b);
double rn_scaling_time_in(const rn_sample *sample, const char *unit);
bool rn_scaling_is_absolute(const rn_scaling_options *options, const rn_evidence *evidence,
                            rn_scale scale);

#endif
