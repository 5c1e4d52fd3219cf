/* Maps from probes or transcripts to genes. */
#ifndef RN_FORMATS_EXPRESSION_ID_MAP_H
#define RN_FORMATS_EXPRESSION_ID_MAP_H

#include "formats/expression/matrix.h"

/* One way through the map's two columns. */
typedef struct rn_id_lookup {
    rn_names keys;
    const char **genes; /* for each key; NULL if it stands for several */
    size_t capacity;
} rn_id_lookup;

/* Starts as {0}. */
typedef struct rn_id_map {
    const char *path;
    rn_id_lookup forward, backward;
    rn_names names;
} rn_id_map;

/* The path must outlive the map, which is to be freed even after a failure. */
int rn_id_map_read(const char *path, const rn_hints *hints, rn_job *job, rn_id_map *map,
                   rn_error *error);
void rn_id_map_free(rn_id_map *map);

/* Renames the matrix's genes, which may then repeat, and leaves out those that the map lacks. They
 * point into the map. Without a map (NULL), only GENCODE's transcript|gene|... become genes. */
int rn_id_map_apply(const rn_id_map *map, rn_matrix *matrix, rn_error *error);

#endif
