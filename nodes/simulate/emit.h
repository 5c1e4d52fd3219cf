/* A simulation as frames. */
#ifndef RN_NODES_SIMULATE_EMIT_H
#define RN_NODES_SIMULATE_EMIT_H

#include "nodes/simulate/simulation.h"

/* The node's outputs. */
enum {
    RN_SIMULATE_SAMPLES,
    RN_SIMULATE_SETS,
    RN_SIMULATE_PAIRS,
    RN_SIMULATE_TRUTH,
    RN_SIMULATE_FILES,
};

/* As the frames that readers of files would make. */
int rn_simulate_emit_frames(const rn_simulation *simulation);
/* As tables and files for the writer, which the other commands read as they are. */
int rn_simulate_emit_files(const rn_simulation *simulation);
/* The known answers: "truth" frames, or else tables named truth_<result>. */
int rn_simulate_emit_truth(const rn_simulation *simulation, bool as_files);

#endif
