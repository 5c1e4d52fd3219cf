/* Every gene's curve in a few orthonormal shapes, so that its correlation with a delayed regulator
 * is a short dot product. Each series' time runs from 0 to 1. */
#ifndef RN_LAG_SHAPES_H
#define RN_LAG_SHAPES_H

#include "study/curves.h"

enum {
    RN_LAGS = 24, /* points on the grid of lags, and on that of canonical lags */
    RN_LAG_MOST_SHAPES = 32,
    RN_LAG_FEWEST_TIMES = 4,
};

typedef float rn_lag_row[RN_LAGS];

/* A gene's record in one series: 1 if it has a curve; for each lag, 1 / the curve's size over the
 * stretch that is compared; and the weights of the shapes. */
enum { RN_LAG_PRESENT, RN_LAG_SCALES, RN_LAG_WEIGHTS = RN_LAG_SCALES + RN_LAGS };

typedef struct rn_lag_series {
    const rn_curves *curves;
    const size_t *gene_numbers; /* in the study, of the curves' genes */
    double duration;
    size_t rank;   /* the number of shapes */
    size_t offset; /* of the record in a gene's row */
    float noise;   /* added to each variance, so that a flat curve correlates with nothing */
    /* Products of two shapes, [i * rank + j][lag]: i delayed with j, and both delayed. */
    rn_lag_row *cross, *delayed;
} rn_lag_series;

typedef struct rn_lag_shapes {
    /* As published, curves are standardised once, and a delayed regulator starts with zeros.
     * Otherwise the two are standardised over the stretch that they share. */
    bool published;
    double reach; /* the longest lag, as a share of a series */
    /* Lag l is (l / (RN_LAGS - 1)) ^ power of the reach: short lags need the finer steps. */
    double power, places[RN_LAGS];
    const char *const *genes;
    size_t gene_count, series_count;
    rn_lag_series *series;
    size_t width; /* of a gene's row */
    float *rows;
} rn_lag_shapes;

/* A regulator's curve in one series, delayed by each lag. */
typedef struct rn_lag_view {
    bool present;
    rn_lag_row energy; /* its mean square */
    rn_lag_row weights[RN_LAG_MOST_SHAPES];
} rn_lag_view;

/* One pair in one series. */
typedef struct rn_lag_match {
    bool present;
    rn_lag_row product, energy;
} rn_lag_match;

/* Each of the curves has RN_LAG_FEWEST_TIMES times or more. Fills in all but the first two fields.
 */
int rn_lag_shapes_build(rn_job *job, const rn_curves *curves, size_t count, rn_arena *arena,
                        rn_lag_shapes *shapes);
/* `views` and `matches` have an item for each series. */
void rn_lag_view_regulator(const rn_lag_shapes *shapes, size_t gene, rn_lag_view *views);
void rn_lag_match_target(const rn_lag_shapes *shapes, const rn_lag_view *views, size_t gene,
                         rn_lag_match *matches);
/* In how many series both genes have a curve. */
size_t rn_lag_shared_series(const rn_lag_shapes *shapes, size_t first, size_t second);
/* All genes, by the sum over series of their curves' variances, each relative to the series'
 * typical gene: largest first. NULL without memory. */
size_t *rn_lag_order_by_movement(const rn_lag_shapes *shapes, rn_arena *arena);

static inline float *rn_lag_record(const rn_lag_shapes *shapes, size_t gene, size_t series)
{
    return shapes->rows + gene * shapes->width + shapes->series[series].offset;
}

#endif
