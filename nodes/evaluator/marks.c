#include "nodes/evaluator/marks.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

rn_evaluator_marks rn_evaluator_begin(rn_job *job)
{
    return (rn_evaluator_marks){
        .job = job,
        .figures = rn_rows_begin("evaluation", "task method metric value"),
        .curves = rn_rows_begin("curves", "task method recall precision false_positive_rate"),
    };
}

void rn_evaluator_mark(rn_evaluator_marks *marks, const char *metric, double value)
{
    if (isnan(value))
        return;
    rn_rows_text(marks->figures, marks->task);
    rn_rows_text(marks->figures, marks->method);
    rn_rows_text(marks->figures, metric);
    rn_rows_number(marks->figures, value);
    marks->figure_count++;
}

void rn_evaluator_mark_ranking(rn_evaluator_marks *marks, const rn_evaluator_ranking *ranking)
{
    double candidates = ranking->positives + ranking->negatives;
    rn_evaluator_mark(marks, "auroc", ranking->roc_area);
    rn_evaluator_mark(marks, "aupr", ranking->average_precision);
    rn_evaluator_mark(marks, "chance", ranking->positives / candidates);
    rn_evaluator_mark(marks, "recall_at_50", ranking->recall_at_half);
    rn_evaluator_mark(marks, "positives", ranking->positives);
    rn_evaluator_mark(marks, "candidates", candidates);
    for (size_t i = 0; i < ranking->point_count; i++, marks->point_count++) {
        rn_rows_text(marks->curves, marks->task);
        rn_rows_text(marks->curves, marks->method);
        rn_rows_number(marks->curves, ranking->points[i].recall);
        rn_rows_number(marks->curves, ranking->points[i].precision);
        rn_rows_number(marks->curves, ranking->points[i].false_positive_rate);
    }
}

void rn_evaluator_mark_errors(rn_evaluator_marks *marks, const rn_evaluator_errors *errors)
{
    rn_evaluator_mark(marks, "mse", errors->mean_squared);
    rn_evaluator_mark(marks, "correlation", errors->correlation);
    rn_evaluator_mark(marks, "coverage", errors->coverage);
    rn_evaluator_mark(marks, "count", (double)errors->count);
}

void rn_evaluator_say(rn_evaluator_marks *marks, const char *format, ...)
{
    char finding[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding, sizeof finding, format, arguments);
    va_end(arguments);
    const char *line =
        strcmp(marks->method, RN_EVALUATOR_OWN)
            ? rn_arena_format(&marks->arena, "%s (%s): %s", marks->task, marks->method, finding)
            : rn_arena_format(&marks->arena, "%s: %s", marks->task, finding);
    marks->arena.failed |= line && rn_names_add(&marks->lines, line) == RN_NONE;
}

static int emit_or_drop(rn_job *job, rn_frame *frame, bool wanted, int status)
{
    if (wanted && !status)
        return rn_job_emit(job, 0, frame);
    rn_frame_release(frame);
    return status;
}

int rn_evaluator_end(rn_evaluator_marks *marks, int status)
{
    rn_job *job = marks->job;
    if (!status && marks->arena.failed)
        status = RN_ERROR_MEMORY;
    status = emit_or_drop(job, rn_rows_end(marks->figures, job, "evaluation"),
                          marks->figure_count > 0, status);
    status =
        emit_or_drop(job, rn_rows_end(marks->curves, job, "table"), marks->point_count > 0, status);
    rn_packer *summary = rn_job_result(job, "summary", "result");
    rn_pack_texts(summary, "lines", marks->lines.items, marks->lines.count);
    status = emit_or_drop(job, rn_pack_end(summary), marks->lines.count > 0, status);
    rn_names_free(&marks->lines);
    rn_arena_free(&marks->arena);
    return status;
}
