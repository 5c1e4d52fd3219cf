/* Prints the microseconds that one online update of the kalman node takes, frames included.
 *
 *     online_step GENES PROCESSES PERCENT_MISSING
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <runnel.h>

enum { SET_SIZE = 45, DISTINCT = 16, SAMPLES = 5000, NAME_SIZE = 24 };

static const char graph[] = "nodes: {kalman: {}}\n"
                            "edges: [input -> kalman -> output]\n";

typedef struct tally {
    size_t answers;
    double first, last; /* the first answer also waits for the sets to be matched */
} tally;

static void on_frame(void *user, const rn_frame *frame)
{
    tally *t = user;
    struct timespec now;
    if (!rn_frame_is(frame, "activity") || rn_frame_flag(frame, "flagged"))
        return;
    clock_gettime(CLOCK_MONOTONIC, &now);
    t->last = (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
    t->first = t->answers++ == 0 ? t->last : t->first;
}

static void pack_names(rn_packer *packer, const char *key, size_t count)
{
    rn_pack_open_list(packer, key);
    for (size_t i = 0; i < count; i++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%c%zu", key[0], i);
        rn_pack_text(packer, NULL, name);
    }
    rn_pack_close(packer);
}

static rn_frame *make_sets(size_t genes, size_t processes)
{
    static const char *const keys[] = {"set", "gene", "weight"};
    rn_packer *packer = rn_pack_begin("sets");
    pack_names(packer, "names", processes);
    pack_names(packer, "genes", genes);
    for (size_t k = 0; k < 3; k++) {
        double *numbers = rn_pack_reserve(packer, keys[k], processes * SET_SIZE);
        for (size_t m = 0; numbers && m < processes * SET_SIZE; m++) {
            size_t link[] = {m / SET_SIZE, (size_t)(drand48() * (double)genes), 1};
            numbers[m] = (double)link[k];
        }
    }
    return rn_pack_end(packer);
}

static rn_frame *make_sample(size_t number, const double *values, size_t genes)
{
    rn_packer *packer = rn_pack_begin("sample");
    rn_pack_text(packer, "series", "bench");
    rn_pack_number(packer, "time", (double)number);
    if (number == 0)
        pack_names(packer, "genes", genes);
    rn_pack_vector(packer, "values", values + number % DISTINCT * genes, genes);
    return rn_pack_end(packer);
}

int main(int count, char **arguments)
{
    if (count != 4)
        return 2;
    size_t genes = strtoul(arguments[1], NULL, 10), processes = strtoul(arguments[2], NULL, 10);
    double missing = strtod(arguments[3], NULL) / 100;
    double *values = calloc(DISTINCT * genes, sizeof *values);
    if (!values)
        return 1;
    for (size_t i = 0; i < DISTINCT * genes; i++)
        values[i] = drand48() < missing ? NAN : drand48() - 0.5;

    tally t = {0};
    rn_engine *engine;
    rn_error error;
    rn_use_one_blas_thread();
    bool failed = rn_engine_create(&(rn_config){.live = true, .on_frame = on_frame, .user = &t},
                                   &engine, &error) ||
                  rn_engine_load_text(engine, "bench", graph, &error) ||
                  rn_engine_start(engine, &error) ||
                  rn_engine_push(engine, make_sets(genes, processes), &error);
    for (size_t number = 0; !failed && number < SAMPLES; number++)
        failed = rn_engine_push(engine, make_sample(number, values, genes), &error);
    if (!failed) {
        rn_engine_finish(engine);
        failed = rn_engine_wait(engine, &error);
    }
    rn_engine_free(engine);
    free(values);
    if (failed || t.answers != SAMPLES) {
        fprintf(stderr, "%zu answers: %s\n", t.answers, failed ? error.message : "too few");
        return 1;
    }
    printf("%g\n", (t.last - t.first) / (SAMPLES - 1));
    return 0;
}
