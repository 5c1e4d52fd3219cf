/* Reads known answers for the evaluator, or another run's predictions of them. */
#include <math.h>
#include <sys/stat.h>

#include "formats/edges.h"
#include "formats/text_options.h"
#include "nodes/truth/tables.h"

enum { TRUTH, PREDICTIONS };

typedef struct truth_source {
    rn_texts files;
    bool predictions;
    rn_text_options text;
} truth_source;

/* 1, 0 or NaN; but a true pair keeps its probability, by which swapped files show. */
static double label_of(const rn_edges *edges, size_t i)
{
    if (!(edges->flags[i] & RN_EDGE_PRESENT))
        return edges->flags[i] & RN_EDGE_ABSENT ? 0 : NAN;
    return edges->flags[i] & RN_EDGE_PROBABILITY && edges->scores[i] > 0 ? edges->scores[i] : 1;
}

/* Overwrites the scores with the table's probabilities or labels. */
static rn_frame *edge_table(const rn_job *job, rn_edges *edges, bool predictions)
{
    size_t count = edges->count, first_scored = 0, first_signed = 0;
    while (predictions && first_scored < count && isnan(edges->scores[first_scored]))
        first_scored++;
    while (first_signed < count && !(edges->flags[first_signed] & RN_EDGE_CONFLICTING))
        first_signed++;
    bool scored = predictions && first_scored < count;
    for (size_t i = 0; i < count; i++)
        edges->scores[i] = scored ? rn_edge_strength(edges, i) : label_of(edges, i);
    rn_arena arena = {0};
    double *signs = first_signed < count ? RN_NEW(&arena, double, count) : NULL;
    for (size_t i = 0; signs && i < count; i++)
        signs[i] = (const double[]){-1, NAN, 1}[1 + rn_edge_sign(edges, i)];

    const rn_names *names = &edges->names;
    rn_column columns[5] = {
        {"regulator", .texts = names->items, edges->regulators, names->count},
        {"target", .texts = names->items, edges->targets, names->count},
        {predictions ? "probability" : "label", .numbers = edges->scores},
    };
    rn_table table = {"edges", columns, 3, count};
    if (signs)
        columns[table.column_count++] = (rn_column){"sign", .numbers = signs};
    if (edges->lags)
        columns[table.column_count++] = (rn_column){"lag", .numbers = edges->lags};
    rn_frame *frame =
        arena.failed ? NULL : rn_table_frame(job, predictions ? "table" : "truth", &table);
    rn_arena_free(&arena);
    return frame;
}

static int read_file(rn_job *job, const truth_source *self, const char *path, rn_edges *edges,
                     rn_rows **tables, rn_error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return rn_remedy(error, rn_fail_at(error, path, 0, "this is a folder"),
                         "name a table in it, such as edges.tsv, pairs.tsv or activity.tsv");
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
    rn_edges edges = {.keep_empty_cells = true, .ranked = self->predictions};
    rn_rows *tables[RN_TRUTH_KINDS] = {0};
    int status = RN_OK;
    for (size_t i = 0; !status && i < self->files.count; i++)
        status = read_file(job, self, self->files.items[i], &edges, tables, error);
    bool has_edges = !status && edges.count > 0;
    rn_frame *edge_frame = has_edges ? edge_table(job, &edges, self->predictions) : NULL;
    rn_edges_free(&edges); /* before the evaluator needs as much */
    if (has_edges)
        status = rn_job_emit(job, port, edge_frame);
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
                     .types = "table",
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
