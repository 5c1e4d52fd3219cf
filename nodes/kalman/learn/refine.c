#include "nodes/kalman/learn/refine.h"

#include <math.h>
#include <string.h>

#include "numerics/linear.h"

#define CLEARLY_MOVING 0.01
/* Standard errors by which the halves' agreement must exceed none. */
#define CONFIRMED 3.0
/* Keeps every listed gene in its process. */
#define SMALLEST_SHARE 0.05

/* What some series say of one link: its weight should change by pull / information. */
typedef struct evidence {
    double pull, information;
} evidence;

typedef struct gathering {
    rn_kalman_data data;
    const rn_kalman_fit *fits;
    const double *q;
    const rn_kalman_weights *weights;
    evidence *evidence; /* series x links */
} gathering;

/* A gene's weights are changed all at once, so each link's information counts the gene's other
 * processes too, as far as they move alike. Otherwise each would explain the same residual. */
static void gather_set(const gathering *g, size_t d, size_t set, const double *weighed,
                       const double *residuals, double *alike)
{
    const rn_kalman_weights *weights = g->weights;
    const rn_kalman_course *course = &g->data.courses[d];
    size_t n = weights->set_count;
    evidence *found = g->evidence + d * weights->count;
    memset(alike, 0, n * sizeof *alike);
    for (size_t t = 0; t < course->time_count; t++) {
        rn_add_scaled(alike, weighed[t * n + set], g->fits[d].posterior.state + t * n, n);
        for (size_t m = weights->start[set]; m < weights->start[set + 1]; m++)
            found[m].pull +=
                weighed[t * n + set] * residuals[t * course->gene_count + weights->links[m].gene];
    }
    for (size_t m = weights->start[set]; m < weights->start[set + 1]; m++) {
        size_t gene = weights->links[m].gene;
        for (size_t i = 0; i < rn_kalman_sets_of(weights, gene); i++)
            found[m].information += fabs(alike[rn_kalman_link_of(weights, gene, i)->set]);
        if (!course->present[gene])
            found[m] = (evidence){0};
    }
}

static int gather_series(void *context, size_t d)
{
    const gathering *g = context;
    const rn_kalman_fit *fit = &g->fits[d];
    size_t n = g->weights->set_count, genes = g->weights->gene_count;
    size_t times = g->data.courses[d].time_count;
    rn_arena scratch = {0};
    double *residuals = rn_kalman_fit_filled(fit, &g->data.courses[d], &scratch);
    double *weighed = RN_COPY(&scratch, double, fit->posterior.activity, times *n);
    double *room = RN_NEW(&scratch, double, n + 2 * times);
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    for (size_t t = 0; status == RN_OK && t < times; t++) {
        rn_kalman_expand(g->weights, fit->posterior.state + t * n, -1, residuals + t * genes);
        for (size_t i = 0; i < genes; i++)
            residuals[t * genes + i] -= fit->posterior.offset[t];
    }
    if (status == RN_OK)
        rn_kalman_weigh(fit->steps, times, weighed, n, room);
    for (size_t j = 0; status == RN_OK && j < n; j++)
        if (g->q[d * n + j] < CLEARLY_MOVING)
            gather_set(g, d, j, weighed, residuals, room);
    rn_arena_free(&scratch);
    return status;
}

/* The set's series go to the two halves in turn. */
static void split_evidence(const gathering *g, size_t set, size_t link, evidence halves[2])
{
    size_t taken = 0;
    halves[0] = halves[1] = (evidence){0};
    for (size_t d = 0; d < g->data.count; d++) {
        if (!(g->q[d * g->weights->set_count + set] < CLEARLY_MOVING))
            continue;
        evidence *half = &halves[taken++ % 2];
        half->pull += g->evidence[d * g->weights->count + link].pull;
        half->information += g->evidence[d * g->weights->count + link].information;
    }
}

/* The share of a change, estimated from all the series, that new series would repeat: the
 * reliability of Spearman and Brown, from the correlation of the halves less its doubt. */
static double reliability(const gathering *g, size_t set)
{
    double count = 0, aa = 0, ab = 0, bb = 0;
    for (size_t m = g->weights->start[set]; m < g->weights->start[set + 1]; m++) {
        evidence halves[2];
        split_evidence(g, set, m, halves);
        if (!(halves[0].information > 0 && halves[1].information > 0))
            continue;
        double a = halves[0].pull / sqrt(halves[0].information);
        double b = halves[1].pull / sqrt(halves[1].information);
        count++;
        aa += a * a;
        ab += a * b;
        bb += b * b;
    }
    if (count <= 3 || !(aa * bb > 0))
        return 0;
    double z = atanh(fmin(ab / sqrt(aa * bb), 0.999)), error = 1 / sqrt(count - 3);
    double correlation = z > CONFIRMED * error ? tanh(z - error) : 0;
    return 2 * correlation / (1 + correlation);
}

static void refine_set(const gathering *g, size_t set, double reliable, rn_kalman_weights *weights)
{
    size_t first = weights->start[set], end = weights->start[set + 1];
    evidence halves[2];
    double typical = 0;
    for (size_t m = first; m < end; m++) {
        split_evidence(g, set, m, halves);
        typical += (halves[0].information + halves[1].information) / (double)(end - first);
    }
    /* The prior precision that shrinks a typical gene's change by the reliability. */
    double prior = typical * (1 / reliable - 1);
    for (size_t m = first; m < end; m++) {
        rn_kalman_link *link = &weights->links[m];
        split_evidence(g, set, m, halves);
        double change = (halves[0].pull + halves[1].pull) /
                        (halves[0].information + halves[1].information + prior);
        link->weight *= fmax(1 + change / link->weight, SMALLEST_SHARE);
    }
    rn_kalman_fix_scale(weights, set);
}

int rn_kalman_refine(rn_job *job, rn_kalman_data data, const rn_kalman_fit *fits, const double *q,
                     rn_kalman_weights *weights, size_t *refined)
{
    rn_arena scratch = {0};
    gathering g = {data, fits, q, weights, RN_NEW(&scratch, evidence, data.count * weights->count)};
    int status = g.evidence ? rn_job_parallel(job, data.count, gather_series, &g) : RN_ERROR_MEMORY;
    *refined = 0;
    for (size_t j = 0; status == RN_OK && j < weights->set_count; j++) {
        double reliable = reliability(&g, j);
        if (reliable > 0) {
            refine_set(&g, j, reliable, weights);
            ++*refined;
        }
    }
    rn_arena_free(&scratch);
    return status;
}

void rn_kalman_limit_processes(rn_kalman_weights *weights, size_t most)
{
    for (size_t g = 0; g < weights->gene_count; g++) {
        const size_t *places = weights->by_gene + weights->gene_start[g];
        size_t count = rn_kalman_sets_of(weights, g);
        for (size_t kept = count; kept > most; kept--) {
            double *smallest = NULL;
            for (size_t i = 0; i < count; i++) {
                double *weight = &weights->links[places[i]].weight;
                if (*weight != 0 && (!smallest || fabs(*weight) <= fabs(*smallest)))
                    smallest = weight;
            }
            if (smallest)
                *smallest = 0;
        }
    }
    for (size_t j = 0; j < weights->set_count; j++)
        rn_kalman_fix_scale(weights, j);
}

void rn_kalman_fix_scale(rn_kalman_weights *weights, size_t set)
{
    rn_kalman_link *first = weights->links + weights->start[set];
    rn_kalman_link *end = weights->links + weights->start[set + 1];
    double sum = 0, count = 0, listed_sum = 0, listed_count = 0;
    for (const rn_kalman_link *link = first; link < end; link++) {
        sum += fabs(link->weight);
        count += link->weight != 0;
        listed_sum += fabs(link->listed);
        listed_count += link->listed != 0;
    }
    double wanted = listed_count > 0 ? listed_sum / listed_count : 1;
    for (rn_kalman_link *link = first; sum > 0 && link < end; link++)
        link->weight *= wanted * count / sum;
}
