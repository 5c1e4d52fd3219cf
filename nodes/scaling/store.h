/* The raw samples. */
#ifndef RN_SCALING_STORE_H
#define RN_SCALING_STORE_H

#include "base/names.h"
#include "nodes/scaling/lists.h"
#include "study/evidence.h"

/* The choices of the options `scale` and `levels`. */
enum { RN_SCALING_AUTO = 0, RN_SCALING_ABSOLUTE = 1 };

typedef struct rn_scaling_options {
    const char *control, *time_unit;
    int scale;  /* auto, or an rn_scale plus one */
    int levels; /* auto, absolute or ratios */
    bool list_dropped;
} rn_scaling_options;

/* Constant once stored. */
typedef struct rn_raw_sample {
    const char *series, *id, *replicate, *knockout; /* "" if absent */
    const char *unit;                               /* NULL if absent */
    double time;                                    /* NaN if static */
    rn_gene_list *list;
    const double *values; /* for each of the list's rows */
    rn_scale scale;
    bool declared; /* the scale was given */
    bool baseline, paired;
    size_t series_number, arrival;

    rn_frame *frame;
    rn_arena arena;
    struct rn_raw_sample *next_replaced;
} rn_raw_sample;

/* Starts as {0}. */
typedef struct rn_store {
    rn_gene_lists lists;
    rn_gene_list *last_list;
    rn_names keys, series_names;
    rn_raw_sample **samples; /* one for each key */
    rn_evidence *evidence;   /* for each series name, as online answers gather it */
    size_t sample_capacity, evidence_capacity, arrivals;
    const char *unit;        /* the smallest so far */
    rn_arena units;          /* words that are no unit we know */
    rn_raw_sample *replaced; /* kept while work may read them */
} rn_store;

/* A sample whose key is known takes the old one's place. */
int rn_scaling_store(rn_store *store, const rn_scaling_options *options, const rn_frame *frame,
                     const rn_raw_sample **stored, rn_error *error);
void rn_scaling_free_replaced(rn_store *store);
void rn_scaling_free_store(rn_store *store);

/* Either may be NULL. */
const char *rn_scaling_smaller_unit(const char *a, const char *b);
double rn_scaling_time_in(const rn_raw_sample *sample, const char *unit);
bool rn_scaling_is_absolute(const rn_scaling_options *options, const rn_evidence *evidence,
                            rn_scale scale);

#endif
