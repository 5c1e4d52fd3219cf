/* Every gene's curve in a few orthonormal shapes, so that its correlation with a delayed regulator
 * is a short dot product. Each series' time runs from 0 to 1. */
#ifndef RN_LAG_SHAPES_H
#define RN_LAG_SHAPES_H

#include "nodes/lag/lanes.h"
#include "study/curves.h"

enum { RN_LAG_MOST_SHAPES = 32, RN_LAG_FEWEST_TIMES = 4 };

/* A gene's record in one series: 1 if it has a curve, and the weights of the shapes. */
enum { RN_LAG_PRESENT, RN_LAG_WEIGHTS };

typedef struct rn_lag_series {
    const rn_curves *curves;
    const size_t *gene_numbers; /* in the study, of the curves' genes */
    double duration;
    size_t rank;   /* the number of shapes */
    size_t offset; /* of the record in a gene's row */
    float noise;   /* added to each variance, so that a flat curve correlates with nothing */
    /* At each lag, a regulator's early stretch is compared with a target's late one. `cross` has
     * the products of shape i, early, with shape j, late, at [i * rank + j]. The others give a
     * stretch's mean square from the products of its weights i and j, for each j up to i. */
    rn_lag_row *cross, *early, *late;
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

/* Each of the curves has RN_LAG_FEWEST_TIMES times or more. Fills in all but the first two fields.
 */
int rn_lag_shapes_build(rn_job *job, const rn_curves *curves, size_t count, rn_arena *arena,
                        rn_lag_shapes *shapes);
/* The same curves with time running backwards, so that targets lead. Test the arena for failure. */
rn_lag_shapes rn_lag_shapes_mirror(const rn_lag_shapes *shapes, rn_arena *arena);
/* Whether some series has a curve for both genes. */
bool rn_lag_share_a_series(const rn_lag_shapes *shapes, size_t first, size_t second);
/* All genes, by the sum over series of their curves' variances, each relative to the series'
 * typical gene: largest first. NULL without memory. */
size_t *rn_lag_order_by_movement(const rn_lag_shapes *shapes, rn_arena *arena);

static inline float *rn_lag_record(const rn_lag_shapes *shapes, size_t gene, size_t series)
{
    return shapes->rows + gene * shapes->width + shapes->series[series].offset;
}

#endif
