/* One round of scaling. The steps run in the order declared, each filling in more of the plan. */
#ifndef RN_SCALING_PLAN_H
#define RN_SCALING_PLAN_H

#include "nodes/scaling/store.h"

typedef struct rn_planned_sample {
    const rn_raw_sample *raw;
    double time; /* in the plan's unit */
    rn_scale scale;
    bool absolute;
    double depth;    /* 1 unless it is scaled for depth; 0 for an empty library */
    size_t positive; /* genes above 0 */
} rn_planned_sample;

/* A run of the plan's samples that came under one name, and the series that they give. */
typedef struct rn_planned_series {
    const char *name;
    rn_planned_sample *own;
    size_t own_count;
    rn_evidence evidence, undeclared;

    const rn_planned_sample **samples; /* with the baseline, in canonical order */
    size_t sample_count;               /* 0 if it is only a baseline */
    bool control;
    size_t gene_count, missing_count;
} rn_planned_series;

typedef enum rn_gene_fate { RN_KEPT, RN_UNMEASURED, RN_CONSTANT, RN_FAINT, RN_FATES } rn_gene_fate;

typedef struct rn_plan {
    rn_job *job;
    const rn_scaling_options *options;
    const rn_raw_sample **raw; /* in any order */
    size_t sample_count, list_count;
    size_t emitted_arrival; /* provisional work skips series with nothing newer */
    const char *emitted_unit;

    const char *unit;
    rn_planned_sample *samples; /* by series, time, replicate and id */
    rn_planned_series *series;  /* by name */
    size_t series_count;
    const char *control;
    double linear_pseudocount, least_count;

    const rn_gene_list **lists; /* by number; NULL for one that no sample has any more */
    size_t **places;            /* places[list][gene] in `genes` */
    const char **genes;         /* sorted */
    size_t gene_count, room;    /* room: the numbers that merging a sample needs */
    unsigned char *fates;
    size_t fate_counts[RN_FATES], least_samples;

    rn_arena arena;
} rn_plan;

/* Sorts the samples, parts them into series, joins the baseline and finds the control. */
int rn_scaling_arrange(rn_plan *plan, rn_error *error);
/* Decides each sample's scale. */
int rn_scaling_judge(rn_plan *plan, rn_error *error);
/* The union of the samples' genes. */
int rn_scaling_join_genes(rn_plan *plan);
/* Sequencing depths, and the genes to leave out. */
int rn_scaling_measure(rn_plan *plan, rn_error *error);
int rn_scaling_emit_series(rn_plan *plan, size_t port, rn_error *error);
/* The notes, the tables `design` and `dropped_genes`, and the facts. */
int rn_scaling_report(const rn_plan *plan, size_t port);

#endif
