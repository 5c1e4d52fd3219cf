/* The "series" frame: all samples of one series, scaled and in canonical order. */
#ifndef RN_STUDY_SERIES_H
#define RN_STUDY_SERIES_H

#include "base/memory.h"
#include "runnel_node.h"

typedef enum rn_scale {
    RN_SCALE_LOG,
    RN_SCALE_LINEAR,
    RN_SCALE_COUNTS,
    RN_SCALE_CATEGORIES
} rn_scale;

/* The words for rn_scale, in its order. */
extern const char *const rn_scale_names[4];
/* False if the word names no scale. */
bool rn_scale_parse(const char *word, rn_scale *scale);

typedef struct rn_series {
    const char *name;
    const char *unit; /* of time, the same in all series; NULL if unknown */
    size_t gene_count, sample_count;
    const char *const *genes; /* distinct, sorted by bytes */
    /* Samples go by time, then replicate, then id. Replicates share a time. */
    const char *const *ids;
    const double *times;           /* NULL for static samples */
    const char *const *replicates; /* a label or "" for each sample; NULL if none has one */
    const char *const *knockouts;  /* the gene deleted in each sample, or ""; NULL if none is */
    /* values[sample * gene_count + gene]; NaN is missing. Categories are 0, 1, ...; logs are as
     * given; linear values and counts (scaled for depth) are log2(x + pseudocount). */
    const double *values;
    double pseudocount;
    rn_scale source; /* what the input was */
    bool absolute;   /* levels, whose zero means nothing, rather than log ratios */
    bool control;    /* the arm that the other series are compared with */
    bool paired;     /* a replicate label is one subject, across times and series */
} rn_series;

/* Adds the series' keys to a frame begun with rn_job_result(job, "series", name). If values is
 * NULL, returns their place in the frame, to be filled before rn_pack_end. NULL on failure. */
double *rn_series_pack(rn_packer *packer, const rn_series *series);
/* Checks the frame. The series points into it and into the arena. */
int rn_series_read(const rn_frame *frame, rn_arena *arena, rn_series *series, rn_error *error);

/* Several series, by name, and the union of their genes. */
typedef struct rn_study {
    rn_series *series;
    size_t series_count;
    const char **genes; /* sorted */
    size_t gene_count;
    size_t **gene_numbers; /* gene_numbers[s][g] is the place in `genes` of series s's gene g */
} rn_study;

struct rn_shelf;
/* Reads the shelf's "series" frames, and passes over its others. */
int rn_study_read(const struct rn_shelf *shelf, rn_arena *arena, rn_study *study, rn_error *error);
/* Fills in the genes of a study whose series are set. */
int rn_study_join_genes(rn_study *study, rn_arena *arena);

#endif
