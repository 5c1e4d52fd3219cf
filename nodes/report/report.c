#include "nodes/report/report.h"

#include <string.h>

void rn_report_free(rn_report *report)
{
    rn_arena_free(&report->arena);
    rn_buffer_free(&report->menu);
    rn_buffer_free(&report->findings);
    rn_buffer_free(&report->body);
    rn_buffer_free(&report->lines);
}

int rn_report_status(const rn_report *report)
{
    bool failed = report->arena.failed || report->menu.failed || report->findings.failed ||
                  report->body.failed || report->lines.failed;
    return failed ? RN_ERROR_MEMORY : report->error.code;
}

typedef struct piecework {
    rn_report *pieces;
    void (*write)(rn_report *piece, const void *context, size_t index);
    const void *context;
} piecework;

static int write_piece(void *context, size_t index)
{
    const piecework *work = context;
    work->write(&work->pieces[index], work->context, index);
    int status = rn_report_status(&work->pieces[index]);
    rn_arena_free(&work->pieces[index].arena);
    return status;
}

void rn_report_pieces(rn_report *report, size_t count,
                      void (*write)(rn_report *piece, const void *context, size_t index),
                      const void *context)
{
    piecework work = {RN_NEW(&report->arena, rn_report, count), write, context};
    if (rn_report_status(report) != RN_OK)
        return;
    for (size_t i = 0; i < count; i++)
        work.pieces[i] = (rn_report){.job = report->job,
                                     .results = report->results,
                                     .record = report->record,
                                     .unit = report->unit,
                                     .time_title = report->time_title,
                                     .prefix = report->prefix};
    int status = rn_job_parallel(report->job, count, write_piece, &work);
    for (size_t i = 0; i < count; i++) {
        rn_report *piece = &work.pieces[i];
        if (report->error.code == RN_OK)
            report->error = piece->error;
        rn_buffer_add(&report->menu, piece->menu.bytes, piece->menu.size);
        rn_buffer_add(&report->findings, piece->findings.bytes, piece->findings.size);
        rn_buffer_add(&report->body, piece->body.bytes, piece->body.size);
        rn_buffer_add(&report->lines, piece->lines.bytes, piece->lines.size);
        rn_report_free(piece);
    }
    report->error.code = status;
}

rn_view rn_report_table(rn_report *report, const char *name)
{
    if (rn_job_cancelled(report->job))
        report->error.code = RN_ERROR_CANCELLED;
    for (size_t i = 0; i < report->results->count && report->error.code == RN_OK; i++) {
        const rn_frame *frame = report->results->frames[i];
        const char *key = rn_frame_text(frame, "key");
        if (!key || strcmp(key, name) != 0 || !rn_frame_has_table(frame))
            continue;
        rn_table *table = RN_NEW(&report->arena, rn_table, 1);
        report->error.code =
            table ? rn_table_read(frame, &report->arena, table, &report->error) : RN_ERROR_MEMORY;
        if (report->error.code == RN_OK)
            return (rn_view){.table = table, .count = table->row_count, .name = table->name};
    }
    return (rn_view){0};
}

bool rn_report_is_among(const char *name, const char *words)
{
    size_t size = strlen(name);
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (length == size && strncmp(at, name, size) == 0)
            return true;
        at += length;
    }
    return false;
}

const rn_value *rn_report_option(const rn_report *report, const char *name)
{
    return rn_value_get(rn_frame_get(report->record, "options"), name);
}

const rn_value *rn_report_fact(const rn_report *report, const char *name)
{
    for (size_t i = 0; i < report->results->count; i++) {
        const rn_frame *frame = report->results->frames[i];
        const rn_value *fact = rn_value_get(rn_frame_get(frame, "facts"), name);
        if (fact && rn_frame_is(frame, "facts"))
            return fact;
    }
    return NULL;
}

void rn_report_find_prefix(rn_report *report, rn_view processes)
{
    enum { SHORTEST_PREFIX = 5, SHORTEST_REST = 4 };
    const char *first = rn_report_text(processes, 0, "process");
    size_t size = first ? strcspn(first, "_") + 1 : 0;
    if (size < SHORTEST_PREFIX || size > strlen(first))
        return;
    for (size_t i = 0; i < processes.count; i++) {
        const char *name = rn_report_text(processes, i, "process");
        if (!name || strncmp(name, first, size) != 0 || strlen(name) < size + SHORTEST_REST)
            return;
    }
    const char *prefix = rn_arena_format(&report->arena, "%.*s", (int)size, first);
    report->prefix = prefix ? prefix : "";
}

const char *rn_report_short_name(const rn_report *report, const char *name)
{
    size_t size = strlen(report->prefix);
    return !name ? "NA" : strncmp(name, report->prefix, size) == 0 ? name + size : name;
}

const char *rn_report_brief_name(rn_report *report, const char *name)
{
    const double longest = 30; /* about 60 letters */
    name = rn_report_short_name(report, name);
    size_t size = rn_report_text_fit(name, 1, longest);
    if (!name[size])
        return name;
    const char *space = memrchr(name, ' ', size);
    return rn_arena_format(&report->arena, "%.*s…", space ? (int)(space - name) : (int)size, name);
}

const char *rn_report_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

const char *rn_report_verb(double sign)
{
    return sign > 0 ? "activates" : sign < 0 ? "represses" : "regulates";
}

const char *rn_report_chance(rn_report *report, double probability)
{
    if (isnan(probability))
        return NULL;
    if (probability > 0.99 || probability < 0.01)
        return probability > 0.99 ? "above 0.99" : "below 0.01";
    return rn_arena_format(&report->arena, "%.2f", probability);
}

void rn_report_open_section(rn_report *report, const char *id, const char *title)
{
    report->section = id;
    rn_report_put(&report->menu, "<a href=\"#%s\">%s</a>", id, title);
    rn_report_put(&report->body, "<section id=\"%s\"><h2>%s</h2>\n", id, title);
}

void rn_report_close_section(rn_report *report)
{
    rn_report_put(&report->body, "</section>\n");
}

void rn_report_open_finding(rn_report *report, const char *topic, bool warning)
{
    rn_report_put(&report->findings, "<div class=\"%s\"><dt><a href=\"#%s\">%s</a></dt><dd>",
                  warning ? "finding warning" : "finding", report->section, topic);
}

void rn_report_say(rn_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rn_report_put_list(&report->findings, false, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    rn_report_put_list(&report->lines, true, format, arguments);
    va_end(arguments);
}

void rn_report_close_finding(rn_report *report)
{
    rn_report_put(&report->findings, "</dd></div>\n");
    const rn_buffer *lines = &report->lines;
    if (lines->size > 0 && lines->bytes[lines->size - 1])
        rn_buffer_add(&report->lines, "", 1);
}

void rn_report_open_figure(rn_report *report, const char *name, const char *title, double width,
                           double height)
{
    rn_report_put(&report->body,
                  "<figure data-name=\"%s\"><header><h3>%s</h3><span class=\"save\">Save "
                  "<button data-save=\"svg\">SVG</button><button data-save=\"png\">PNG</button>"
                  "</span></header>\n<div class=\"canvas\">"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %f %f\" width=\"%f\" "
                  "height=\"%f\" role=\"img\" aria-label=\"%s\" font-size=\"12\" "
                  "font-family=\"Helvetica, Arial, sans-serif\" fill=\"" RN_INK "\" "
                  "stroke-linejoin=\"round\">",
                  name, title, width, height, width, height, title);
}

void rn_report_close_figure(rn_report *report, const char *caption)
{
    rn_buffer_text(&report->body, "</svg></div>\n");
    if (caption)
        rn_buffer_format(&report->body, "<figcaption>%s</figcaption>", caption);
    rn_buffer_text(&report->body, "</figure>\n");
}
