/* Adds a node of one's own: it answers each sample with the number of values above a limit.
 *
 *     cc node.c $(pkg-config --cflags --libs runnel) -o node
 */
#include <stdio.h>
#include <stdlib.h>

#include <runnel_node.h>

typedef struct counter {
    double limit;
} counter;

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    const counter *self = state;
    const rn_value *vector = rn_frame_get(input->frame, "values");
    size_t count = rn_value_count(vector);
    double *values = calloc(count, sizeof *values);
    if (!values)
        return rn_fail(error, RN_ERROR_MEMORY, "no room for %zu values", count);
    rn_value_copy_vector(vector, values);
    int64_t above = 0;
    for (size_t i = 0; i < count; i++)
        above += values[i] > self->limit;
    free(values);

    rn_packer *answer = rn_pack_begin("count");
    rn_pack_value(answer, "id", rn_frame_get(input->frame, "id"));
    rn_pack_integer(answer, "above", above);
    return rn_emit(node, 0, rn_pack_end(answer));
}

static const rn_node_type counter_node = {
    .name = "counter",
    .help = "Counts the values above a limit.",
    .state_size = sizeof(counter),
    .inputs = (const rn_port[]){{.name = "samples", .types = "sample"}, {0}},
    .outputs = (const rn_port[]){{.name = "counts", .types = "count"}, {0}},
    .options = (const rn_option[]){{.name = "limit",
                                    .type = RN_OPTION_NUMBER,
                                    .offset = offsetof(counter, limit),
                                    .initial = "0"},
                                   {0}},
    .receive = receive,
};

static const char graph[] =
    "nodes:\n"
    "  simulate: {model: activity, genes: 200, processes: 4, series: 1, times: 6}\n"
    "  ledger: {}\n"
    "  counter: {limit: 0.5}\n"
    "edges:\n"
    "  - simulate -> ledger -> counter -> output\n";

static void on_frame(void *user, const rn_frame *frame)
{
    (void)user;
    if (rn_frame_is(frame, "count"))
        printf("%s: %g above\n", rn_frame_text(frame, "id"), rn_frame_number(frame, "above"));
}

int main(void)
{
    rn_engine *engine;
    rn_error error;
    bool failed = rn_engine_create(&(rn_config){.on_frame = on_frame}, &engine, &error) ||
                  rn_engine_register(engine, &counter_node, &error) ||
                  rn_engine_load_text(engine, "example", graph, &error) ||
                  rn_engine_start(engine, &error) || rn_engine_wait(engine, &error);
    rn_engine_free(engine);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    return failed;
}
