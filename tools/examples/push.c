/* Pushes samples into a live engine, and prints the estimate that answers each.
 *
 *     cc push.c $(pkg-config --cflags --libs runnel) -o push
 */
#include <stdio.h>

#include <runnel.h>

enum { GENES = 8, PROCESSES = 2, SAMPLES = 6 };

static const char graph[] = "nodes: {ledger: {}, scaling: {}, kalman: {}}\n"
                            "edges:\n"
                            "  - input -> ledger -> scaling -> kalman -> output\n"
                            "  - input -> kalman.sets\n";

static const char *const genes[GENES] = {"HSP12", "HSP26", "HSP42", "SSA4",
                                         "RPL3",  "RPL5",  "RPS2",  "RPS3"};

/* Runs on the engine's thread. */
static void on_frame(void *user, const rn_frame *frame)
{
    (void)user;
    const rn_value *vector = rn_frame_get(frame, "activity");
    double activity[PROCESSES];
    if (rn_frame_is(frame, "error"))
        fprintf(stderr, "refused: %s\n", rn_frame_text(frame, "message"));
    else if (rn_frame_is(frame, "activity") && rn_frame_text(frame, "id") &&
             rn_value_count(vector) == PROCESSES && rn_value_copy_vector(vector, activity))
        printf("%2g min: heat response %5.2f, ribosome %5.2f\n", rn_frame_number(frame, "time"),
               activity[0], activity[1]);
}

/* Sets could also come from a file, by the node `sets`. */
static rn_frame *make_sets(void)
{
    rn_packer *sets = rn_pack_begin("sets");
    rn_pack_texts(sets, "names", (const char *[]){"heat response", "ribosome"}, PROCESSES);
    rn_pack_texts(sets, "genes", genes, GENES);
    rn_pack_vector(sets, "set", (double[]){0, 0, 0, 0, 1, 1, 1, 1}, GENES);
    rn_pack_vector(sets, "gene", (double[]){0, 1, 2, 3, 4, 5, 6, 7}, GENES);
    rn_pack_vector(sets, "weight", (double[]){1, 1, 1, 1, 1, 1, 1, 1}, GENES);
    return rn_pack_end(sets);
}

static rn_frame *make_sample(int number)
{
    double values[GENES];
    for (int g = 0; g < GENES; g++)
        values[g] = (g < GENES / 2 ? 0.5 : -0.3) * number + 0.05 * (g * (number + 1) % 3);
    rn_packer *sample = rn_pack_begin("sample");
    rn_pack_text(sample, "series", "heat");
    rn_pack_integer(sample, "id", number);
    rn_pack_number(sample, "time", 10.0 * number);
    rn_pack_text(sample, "unit", "min");
    rn_pack_text(sample, "scale", "log");
    rn_pack_texts(sample, "genes", genes, GENES);
    rn_pack_vector(sample, "values", values, GENES);
    return rn_pack_end(sample);
}

int main(void)
{
    rn_engine *engine;
    rn_error error;
    rn_use_one_blas_thread();
    bool failed =
        rn_engine_create(&(rn_config){.live = true, .on_frame = on_frame}, &engine, &error) ||
        rn_engine_load_text(engine, "example", graph, &error) || rn_engine_start(engine, &error) ||
        rn_engine_push(engine, make_sets(), &error);
    for (int number = 0; !failed && number < SAMPLES; number++)
        failed = rn_engine_push(engine, make_sample(number), &error);
    if (!failed) {
        rn_engine_finish(engine);
        failed = rn_engine_wait(engine, &error);
    }
    rn_engine_free(engine);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    return failed;
}
