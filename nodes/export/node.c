#include <math.h>
#include <string.h>

#include "nodes/export/formats.h"
#include "numerics/order.h"
#include "study/shelf.h"
#include "study/table.h"
#include "study/values.h"

typedef struct exporter {
    rn_shelves shelves;
    double threshold;
} exporter;

static const struct {
    const char *name;
    void (*write)(const rn_export_network *network, rn_buffer *text);
} files[] = {
    {"edges.sif", rn_export_sif},
    {"edges.graphml", rn_export_graphml},
    {"edges.dot", rn_export_dot},
    {"rankedEdges.csv", rn_export_beeline},
};

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node;
    (void)error;
    exporter *self = state;
    if (rn_frame_flag(input->frame, "provisional"))
        return RN_OK;
    return rn_shelf_put(&self->shelves.received, input->frame);
}

static int rank_edges(const rn_table *table, double threshold, rn_arena *arena,
                      rn_export_network *network)
{
    const rn_column *regulators = rn_table_column(table, "regulator");
    const rn_column *targets = rn_table_column(table, "target");
    const rn_column *probabilities = rn_table_column(table, "probability");
    const rn_column *signs = rn_table_column(table, "sign");
    const rn_column *directions = rn_table_column(table, "direction");
    size_t count = probabilities && probabilities->numbers ? table->row_count : 0;
    size_t *order = RN_NEW(arena, size_t, count);
    rn_export_edge *edges = RN_NEW(arena, rn_export_edge, count);
    if (arena->failed)
        return RN_ERROR_MEMORY;
    if (count > 0)
        rn_order_falling(probabilities->numbers, count, order);
    *network = (rn_export_network){.edges = edges};
    for (size_t i = 0; i < count; i++) {
        size_t row = order[i];
        double sign = rn_column_number(signs, row);
        const char *direction = rn_column_text(directions, row);
        rn_export_edge edge = {
            .regulator = rn_column_text(regulators, row),
            .target = rn_column_text(targets, row),
            .probability = probabilities->numbers[row],
            .sign = (sign > 0) - (sign < 0),
            .undecided = direction && !strcmp(direction, "undecided"),
        };
        if (!edge.regulator || !edge.target || isnan(edge.probability))
            continue;
        edges[network->count++] = edge;
        network->likely_count += edge.probability >= threshold;
    }
    return RN_OK;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const exporter *self = state;
    const rn_frame *frame = rn_shelf_get(&self->shelves.taken, "edges", "edges");
    if (!frame)
        return RN_OK;
    rn_arena arena = {0};
    rn_table table;
    rn_export_network network;
    int status = rn_table_read(frame, &arena, &table, error);
    if (!status)
        status = rank_edges(&table, self->threshold, &arena, &network);
    for (size_t i = 0; i < RN_COUNT(files) && !status; i++) {
        rn_buffer text = {0};
        files[i].write(&network, &text);
        status = rn_job_emit(
            job, 0, text.failed ? NULL : rn_file_frame(job, files[i].name, text.bytes, text.size));
        rn_buffer_free(&text);
    }
    rn_arena_free(&arena);
    return status;
}

static const rn_port inputs[] = {
    {.name = "edges", .types = "edges", .help = "The table edges."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "files", .types = "file", .help = "SIF, GraphML, DOT and BEELINE files."},
    {0},
};

static const rn_option options[] = {
    /* An edge whose direction is open has about half its probability each way. */
    {.name = "threshold",
     .help = "The least probability of an edge in the SIF, GraphML and DOT files.",
     .type = RN_OPTION_NUMBER,
     .offset = offsetof(exporter, threshold),
     .initial = "0.3",
     .min = 0,
     .max = 1},
    {0},
};

const rn_node_type rn_export_node = {
    .name = "export",
    .help = "Writes a network for Cytoscape, Graphviz and BEELINE.",
    .state_size = sizeof(exporter),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = rn_shelves_prepare,
    .work = work,
    .destroy = rn_shelves_destroy,
};
