/* Studies with known answers. Nothing here is shared with the models that they test. */
#ifndef RN_NODES_SIMULATE_SIMULATION_H
#define RN_NODES_SIMULATE_SIMULATION_H

#include "numerics/random.h"
#include "study/sets.h"

typedef enum rn_simulate_model {
    RN_SIMULATE_STUDY,
    RN_SIMULATE_ACTIVITY,
    RN_SIMULATE_LAGS,
    RN_SIMULATE_NETWORK,
} rn_simulate_model;

typedef enum rn_simulate_dynamics {
    RN_SIMULATE_LINEAR,
    RN_SIMULATE_HILL,
    RN_SIMULATE_WALK,
} rn_simulate_dynamics;

/* The node's options. The numbers that differ by model are NaN until completed. */
typedef struct rn_simulate_settings {
    int model, dynamics;
    double genes, series, times, statics, processes, regulators, pairs, decoys;
    double memberships, noise, jitter;
    double parents, feedback, hidden, missing;
    long replicates;
} rn_simulate_settings;

typedef struct rn_simulate_series {
    const char *name;
    size_t count;     /* of times, or of static samples */
    double *times;    /* in minutes; NULL for static samples */
    double factor;    /* everything in this series takes so many times as long */
    double *levels;   /* count x genes, before they are measured */
    double *activity; /* count x processes */
    rn_arena arena;   /* of the levels, which are freed as soon as they are sent */
} rn_simulate_series;

/* An edge, or a pair. A decoy has weight 0. */
typedef struct rn_simulate_link {
    size_t regulator, target;
    double weight; /* negative is repression */
    double lag;    /* in minutes, at factor 1 */
    bool known;
} rn_simulate_link;

typedef struct rn_simulate_links {
    rn_simulate_link *items;
    size_t count;
} rn_simulate_links;

typedef struct rn_simulation {
    rn_simulate_settings settings;
    uint64_t seed;
    rn_job *job;
    rn_arena arena;

    const char **genes;
    size_t gene_count, regulator_count; /* regulators come first */
    rn_simulate_series *series;
    size_t series_count, timed_count; /* static samples come last */
    rn_sets sets;                     /* as annotated */
    rn_sets hidden;                   /* the memberships that the annotation lacks */
    rn_simulate_links pairs;
    rn_simulate_links edges; /* among the processes if there are any, else among the genes */
} rn_simulation;

/* Fills in the model's defaults, and refuses sizes that do not go together. */
int rn_simulate_complete(rn_simulate_settings *settings, rn_error *error);
/* Starts from complete settings, a seed and a job. Free it even after a failure. */
int rn_simulate_run(rn_simulation *simulation);
void rn_simulate_free(rn_simulation *simulation);

/* Replicates are neighbours. */
size_t rn_simulate_sample_count(const rn_simulation *simulation, const rn_simulate_series *series);
void rn_simulate_measure(const rn_simulation *simulation, const rn_simulate_series *series,
                         size_t sample, double *values);
/* It also tells the sample's time. */
const char *rn_simulate_sample_id(const rn_simulation *simulation, const rn_simulate_series *series,
                                  size_t sample, rn_arena *arena);

/* The parts of a run */

/* Makes regulators and their lagged targets, among the first `gene_count` genes. */
int rn_simulate_lags(rn_simulation *simulation, size_t gene_count);
/* Gives each process a random walk. */
int rn_simulate_walks(rn_simulation *simulation);
/* Puts the genes from `first_gene` on in processes, and gives them the sum of their activities. */
int rn_simulate_members(rn_simulation *simulation, size_t first_gene);
/* Draws the edges, and runs the network of the processes if there are any, else of the genes. */
int rn_simulate_network(rn_simulation *simulation);

/* The typical minutes between samples. */
enum { RN_SIMULATE_GAP = 10 };

static inline double rn_simulate_between(rn_random *random, double low, double high)
{
    return low + (high - low) * rn_random_uniform(random);
}

#endif
