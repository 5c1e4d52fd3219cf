#include <stdio.h>
#include <string.h>

#include "nodes/evaluator/marks.h"
#include "study/genes.h"
#include "study/shelf.h"
#include "study/values.h"

typedef struct evaluator {
    rn_shelves shelves;
    bool must_match;
} evaluator;

/* A result that the truth can answer. */
typedef struct task {
    const char *name;
    const char *type, *key; /* of the result; without a key, every table of the type */
    const char *truth, *other_truth;
    int (*mark)(rn_evaluator_marks *marks, const rn_table *result, const rn_table *truth);
} task;

static const task tasks[] = {
    {"activity", "table", "activity", "activity", NULL, rn_evaluator_activity},
    {"hidden memberships", "table", "predictions", "predictions", NULL, rn_evaluator_memberships},
    {"pairs", "lag", "pairs", "pairs", "edges", rn_evaluator_pairs},
    {"timescales", "table", "timescales", "timescales", NULL, rn_evaluator_timescales},
    {"edges", "edges", NULL, "edges", NULL, rn_evaluator_edges},
    {"edges", "table", "edges", "edges", NULL, rn_evaluator_edges},
};

static bool answers(const task *goal, const rn_frame *frame)
{
    const char *key = rn_frame_text(frame, "key");
    return key && rn_frame_is(frame, goal->type) && (!goal->key || !strcmp(key, goal->key));
}

static int receive(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node;
    (void)error;
    evaluator *self = state;
    const rn_frame *frame = input->frame;
    bool wanted = rn_frame_is(frame, "scores") || rn_frame_is(frame, "truth");
    for (size_t i = 0; i < RN_COUNT(tasks); i++)
        wanted |= answers(&tasks[i], frame) && rn_frame_has_table(frame);
    if (!wanted || rn_frame_flag(frame, "provisional"))
        return RN_OK;
    return rn_shelf_put(&self->shelves.received, frame);
}

static int mark_task(rn_evaluator_marks *marks, const task *goal, const rn_shelf *shelf,
                     rn_error *error)
{
    const rn_frame *known = rn_shelf_get(shelf, "truth", goal->truth);
    if (!known && goal->other_truth)
        known = rn_shelf_get(shelf, "truth", goal->other_truth);
    if (!known)
        return RN_OK;
    rn_table truth, result;
    int status = rn_table_read(known, &marks->arena, &truth, error);
    for (size_t i = 0; i < shelf->count && !status; i++) {
        if (!answers(goal, shelf->frames[i]))
            continue;
        status = rn_job_cancelled(marks->job)
                     ? RN_ERROR_CANCELLED
                     : rn_table_read(shelf->frames[i], &marks->arena, &result, error);
        if (status)
            break;
        marks->task = goal->name;
        marks->method = goal->key || !strcmp(result.name, "edges") ? RN_EVALUATOR_OWN : result.name;
        status = goal->mark(marks, &result, &truth);
    }
    return status;
}

enum { DESCRIPTION_SIZE = 256 };

/* Some of the names in the first column of the shelf's first truth, or of its first result. */
static const char *describe_names(const rn_shelf *shelf, bool truth, rn_arena *arena,
                                  char text[DESCRIPTION_SIZE])
{
    for (size_t i = 0; i < shelf->count; i++) {
        rn_table table;
        if (rn_frame_is(shelf->frames[i], "truth") != truth ||
            rn_table_read(shelf->frames[i], arena, &table, NULL) || table.column_count == 0)
            continue;
        const char *names[3];
        size_t count = 0;
        for (size_t row = 0; row < table.row_count && count < RN_COUNT(names); row++) {
            const char *name = rn_column_text(table.columns, row);
            if (name && (count == 0 || strcmp(name, names[count - 1]) != 0))
                names[count++] = name;
        }
        char ids[DESCRIPTION_SIZE];
        snprintf(text, DESCRIPTION_SIZE, "%s of %s", table.name,
                 rn_genes_describe(names, count, ids, sizeof ids));
        return text;
    }
    return "nothing";
}

static int complain(const evaluator *self, rn_job *job, const char *problem, const char *remedy,
                    rn_error *error)
{
    if (!problem)
        return RN_ERROR_MEMORY;
    if (self->must_match)
        return rn_remedy(error, rn_fail(error, RN_ERROR_INPUT, "%s", problem), "%s", remedy);
    rn_job_note(job, "%s", problem);
    return RN_OK;
}

static int mark_against_truth(const evaluator *self, rn_evaluator_marks *marks, rn_error *error)
{
    const rn_shelf *shelf = &self->shelves.taken;
    int status = RN_OK;
    for (size_t i = 0; i < RN_COUNT(tasks) && !status; i++)
        status = mark_task(marks, &tasks[i], shelf, error);
    if (!status && marks->swapped)
        return complain(self, marks->job,
                        "the truth holds probabilities, and the predictions only yes and no",
                        "give the predictions first, and the truth after --truth", error);
    if (status || marks->figure_count > 0 || !rn_shelf_get(shelf, "truth", NULL))
        return status;
    if (marks->matched)
        return complain(self, marks->job,
                        "nothing was scored, as the truth has no true link between two names",
                        "mark the true pairs with 1, or list only those", error);
    char known[DESCRIPTION_SIZE], found[DESCRIPTION_SIZE];
    const char *problem = rn_arena_format(
        &marks->arena,
        "nothing was scored, as the truth and the results share no names: the truth has %s, and "
        "the results have %s",
        describe_names(shelf, true, &marks->arena, known),
        describe_names(shelf, false, &marks->arena, found));
    return complain(self, marks->job, problem,
                    "give the same kind of table for both, with the same kind of ids", error);
}

/* NULL unless the frame has that vector, with so many numbers. */
static const double *vector(const rn_frame *frame, const char *key, size_t count, rn_arena *arena)
{
    const rn_value *value = rn_frame_get(frame, key);
    return rn_value_count(value) == count ? rn_numbers_of(value, arena) : NULL;
}

static int mark_scores(rn_evaluator_marks *marks, const rn_frame *frame, rn_error *error)
{
    rn_arena *arena = &marks->arena;
    marks->task = rn_frame_text(frame, "task");
    marks->method = rn_frame_text(frame, "method");
    if (!marks->task || !marks->method)
        return rn_fail_key(error, arena, frame, marks->task ? "method" : "task");
    bool ranked = rn_frame_get(frame, "score");
    const char *guess_key = ranked ? "score" : "predicted",
               *fact_key = ranked ? "label" : "observed";
    size_t count = rn_value_count(rn_frame_get(frame, guess_key));
    const double *guesses = vector(frame, guess_key, count, arena);
    const double *facts = vector(frame, fact_key, count, arena);
    if (!guesses || !facts)
        return rn_fail_key(error, arena, frame, guesses ? fact_key : guess_key);
    if (ranked) {
        rn_evaluator_ranking ranking;
        int status = rn_evaluator_rank(guesses, facts, count, &ranking);
        if (!status)
            rn_evaluator_mark_ranking(marks, &ranking);
        return status;
    }
    const double *sd = vector(frame, "sd", count, arena);
    if (!sd && rn_frame_get(frame, "sd"))
        return rn_fail_key(error, arena, frame, "sd");
    rn_evaluator_errors errors = rn_evaluator_compare(guesses, facts, sd, count);
    rn_evaluator_mark_errors(marks, &errors);
    return RN_OK;
}

static int work(rn_job *job, void *state, rn_error *error)
{
    const evaluator *self = state;
    rn_evaluator_marks marks = rn_evaluator_begin(job);
    int status = mark_against_truth(self, &marks, error);
    for (size_t i = 0; i < self->shelves.taken.count && !status; i++)
        if (rn_frame_is(self->shelves.taken.frames[i], "scores"))
            status = mark_scores(&marks, self->shelves.taken.frames[i], error);
    return rn_evaluator_end(&marks, status);
}

static const rn_port inputs[] = {
    {.name = "results",
     .types = "scores table lag edges",
     .help = "Held-out predictions, and results that the truth may answer."},
    {.name = "truth", .types = "truth", .help = "Known answers."},
    {0},
};

static const rn_port outputs[] = {
    {.name = "evaluation",
     .types = "evaluation table summary",
     .help = "The figures, the curves, and how well the truth was recovered."},
    {0},
};

static const rn_option options[] = {
    {.name = "must-match",
     .help = "Fail if the truth answers none of the results.",
     .type = RN_OPTION_FLAG,
     .offset = offsetof(evaluator, must_match)},
    {0},
};

const rn_node_type rn_evaluator_node = {
    .name = "evaluator",
    .help = "Scores predictions: ROC and precision-recall, squared error, interval coverage.",
    .state_size = sizeof(evaluator),
    .inputs = inputs,
    .outputs = outputs,
    .options = options,
    .receive = receive,
    .prepare = rn_shelves_prepare,
    .work = work,
    .destroy = rn_shelves_destroy,
};
