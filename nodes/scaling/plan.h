/* The samples and what work has found out about them. It lasts from one round of work to the next.
 *
 * A round runs the steps in the order declared. One that starts anew measures and emits everything,
 * and its results depend on the samples alone. Any other reads and emits only what has changed. */
#ifndef RN_SCALING_PLAN_H
#define RN_SCALING_PLAN_H

#include "nodes/scaling/screen.h"
#include "nodes/scaling/transform.h"

/* The samples that came under one name, and the series that they give. */
typedef struct rn_planned_series {
    const char *name;
    rn_raw_sample **own;
    size_t own_count;
    bool changed; /* among its own samples */
    bool was_emitted;
    rn_screening screening;

    rn_raw_sample **samples; /* with the baseline, in canonical order */
    size_t sample_count;     /* 0 if it is only a baseline */
    size_t gene_count, missing_count, absurd_count;
} rn_planned_series;

typedef enum rn_gene_fate { RN_KEPT, RN_UNMEASURED, RN_CONSTANT, RN_FAINT, RN_FATES } rn_gene_fate;

/* Each array has an entry for each gene number. */
typedef struct rn_tallies {
    double *lowest, *highest; /* of the raw values */
    uint32_t *seen, *counted; /* samples with a value; those of them that hold counts */
    /* Over the libraries that make the reference: those with a value, one above 0, an ample one. */
    uint32_t *libraries, *detected, *ample;
    double *sums; /* of their logs or, for sparse data, their values */
} rn_tallies;

/* Starts as {0}, with its options. */
typedef struct rn_plan {
    const rn_scaling_options *options;

    /* What the intake had when the round began. */
    rn_raw_sample *arrived;
    size_t key_count, name_count, family_count, number_count;

    rn_raw_sample **by_key;
    rn_planned_series *by_number;
    size_t key_capacity, name_capacity;
    size_t most_rows; /* of one gene in one list */
    const char *unit;

    /* Of this round. */
    rn_job *job;
    bool anew;
    rn_raw_sample **samples;    /* by series, time, replicate and id */
    rn_planned_series **series; /* by name */
    size_t sample_count, series_count;
    const rn_planned_series *control;
    double linear_pseudocount, least_count;
    size_t fate_counts[RN_FATES], least_samples;
    rn_arena round;

    /* Since the last round that started anew. */
    size_t credit;      /* the samples that may still come before the next such round */
    size_t width;       /* the gene numbers that it knew */
    const char **names; /* for each number; NULL if no sample has that gene any more */
    uint32_t *order;    /* the numbers that have a name, sorted by it */
    size_t gene_count;
    rn_tallies tallies;
    double least_positive; /* a library with a smaller share of genes above 0 has failed */
    rn_reference reference;
    unsigned char *fates; /* for each number */
    rn_arena survey;
} rn_plan;

/* Sorts the samples, parts them into series, joins the baseline and finds the control. */
int rn_scaling_arrange(rn_plan *plan, rn_error *error);
/* Decides each sample's scale. */
int rn_scaling_judge(rn_plan *plan, rn_error *error);
/* The union of the genes, sequencing depths, and the genes to leave out. */
int rn_scaling_measure(rn_plan *plan, rn_error *error);
int rn_scaling_emit_series(rn_plan *plan, size_t port, rn_error *error);
/* The notes, the tables `design` and `dropped_genes`, the facts, and the "dropped" frame. */
int rn_scaling_report(rn_plan *plan, size_t results_port, size_t dropped_port);

/* Puts the sample's value for each gene number at the start of `room`, which holds width +
 * most_rows numbers. */
static inline void rn_scaling_spread(const rn_plan *plan, const rn_raw_sample *sample, double *room)
{
    rn_scaling_merge(sample->list, sample->list->numbers, plan->width, sample->given.values,
                     sample->verdict.scale, plan->by_number[sample->series_number].screening.fences,
                     room + plan->width, room);
}

#endif
