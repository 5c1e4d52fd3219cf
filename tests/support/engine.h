/* Runs a graph through the public API, and keeps what reaches its output. */
#ifndef RN_TESTS_ENGINE_H
#define RN_TESTS_ENGINE_H

#include <pthread.h>

#include "runnel_node.h"

typedef struct rn_test_run {
    rn_engine *engine;
    rn_error error;
    rn_frame **frames;
    size_t count, capacity;
    bool done;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} rn_test_run;

/* Creates the engine, for the test to register, load, set and start. */
void rn_test_open(rn_test_run *run, bool live);
/* Waits for the index-th frame of this type. NULL if the run ends without it. */
const rn_frame *rn_test_await(rn_test_run *run, const char *type, size_t index);
/* Ends the input and waits. The run's status; the error is in run->error. */
int rn_test_finish(rn_test_run *run);
void rn_test_close(rn_test_run *run);

#endif
