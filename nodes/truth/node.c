/* Reads known answers for the evaluator, or another run's predictions of them. */
#include <math.h>

#include "formats/edges.h"
#include "formats/text_options.h"
#include "nodes/truth/tables.h"

enum { TRUTH, PREDICTIONS };

typedef struct truth_source {
    rn_texts files;
    bool predictions;
    rn_text_options text;
} truth_source;

static rn_frame *edge_table(const rn_job *job, const rn_edges *edges, bool predictions)
{
    rn_rows *rows = rn_rows_begin("edges", predictions ? "regulator target probability sign lag"
                                                       : "regulator target label sign lag");
    bool scored = false;
    for (size_t i = 0; i < edges->count; i++)
        scored |= !isnan(edges->items[i].score);
    for (size_t i = 0; i < edges->count; i++) {
        const rn_edge *edge = &edges->items[i];
        rn_rows_text(rows, edges->names.items[edge->regulator]);
        rn_rows_text(rows, edges->names.items[edge->target]);
        rn_rows_number(rows, predictions && scored ? rn_edge_strength(edge) : edge->present);
        rn_rows_number(rows, edge->sign != 0 ? (double)edge->sign : NAN);
        rn_rows_number(rows, edge->lag);
    }
    return rn_rows_end(rows, job, predictions ? "edges" : "truth");
}

static int read_file(rn_job *job, const truth_source *self, const char *path, rn_edges *edges,
                     rn_rows **tables, rn_error *error)
{
    rn_reading reading = rn_reading_of(&self->text, job);
    rn_reader *reader = NULL;
    bool taken = false;
    int status = rn_reader_open(path, &reading, &reader, error);
    if (!status)
        status = rn_truth_take_table(reader, self->predictions, tables, &taken, error);
    if (!status && !taken)
        status = rn_edges_take(reader, edges, error);
    rn_reader_close(reader);
    return status;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const truth_source *self = state;
    size_t port = self->predictions ? PREDICTIONS : TRUTH;
    rn_edges edges = {.keep_empty_cells = true};
    rn_rows *tables[RN_TRUTH_KINDS] = {0};
    int status = RN_OK;
    for (size_t i = 0; !status && i < self->files.count; i++)
        status = read_file(job, self, self->files.items[i], &edges, tables, error);
    if (!status && edges.count > 0)
        status = rn_job_emit(job, port, edge_table(job, &edges, self->predictions));
    rn_edges_free(&edges);
    for (size_t k = 0; k < RN_TRUTH_KINDS; k++) {
        if (!tables[k])
            continue;
        rn_frame *frame = rn_rows_end(tables[k], job, self->predictions ? "table" : "truth");
        if (status)
            rn_frame_release(frame);
        else
            status = rn_job_emit(job, port, frame);
    }
    return status;
}

static const rn_port outputs[] = {
    [TRUTH] = {.name = "truth", .types = "truth", .help = "A table for each kind of answer."},
    [PREDICTIONS] = {.name = "predictions",
                     .types = "edges table",
                     .help = "The same as results, if the files hold predictions."},
    {0},
};

static const rn_option options[] = {
    {.name = "files",
     .help = "Known answers to score against: a gold standard, a list or matrix of edges, or a "
             "table like activity.tsv. May be repeated.",
     .offset = offsetof(truth_source, files),
     .placeholder = "FILE",
     .type = RN_OPTION_LIST},
    {.name = "predictions",
     .help = "The files hold predictions to be scored, in the same formats.",
     .offset = offsetof(truth_source, predictions),
     .type = RN_OPTION_FLAG},
    RN_TEXT_OPTIONS(offsetof(truth_source, text)),
    {0},
};

const rn_node_type rn_truth_node = {
    .name = "truth",
    .help = "Reads known answers for the evaluator, or another run's predictions of them.",
    .state_size = sizeof(truth_source),
    .outputs = outputs,
    .options = options,
    .work = work,
};
