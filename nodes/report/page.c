/* The page around the sections. */
#include "nodes/report/report.h"

static const char style[] =
#include "nodes/report/page.css.inc"
    ;
static const char script[] =
#include "nodes/report/page.js.inc"
    ;

static const struct {
    void (*write)(rn_report *report);
    const char *tables;
} sections[] = {
    {rn_report_input, "design samples inputs"},
    {rn_report_activity, "processes activity activity_matrix drivers predictions"},
    {rn_report_lags, "pairs pair_curves timescales"},
    {rn_report_network, "edges chains"},
    {rn_report_evaluation, "evaluation curves calibration"},
    {rn_report_appendix, ""},
};

bool rn_report_is_shown(const char *table)
{
    for (size_t i = 0; i < RN_COUNT(sections); i++)
        if (rn_report_is_among(table, sections[i].tables))
            return true;
    return false;
}

static void write_section(rn_report *piece, const void *context, size_t index)
{
    (void)context;
    sections[index].write(piece);
}

static void put_head(rn_buffer *page, const char *graph)
{
    /* The policy keeps the page from reaching anything but the server that it came from. */
    rn_report_put(page,
                  "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data: blob:; "
                  "connect-src 'self'\">\n<link rel=\"icon\" href=\"data:,\">\n"
                  "<title>runnel %s: report</title>\n<style>\n",
                  graph);
    rn_buffer_text(page, style);
    rn_report_put(page, "</style>\n<noscript><style>[hidden] { display: revert !important; } "
                        ".save, .controls, .more { display: none; }</style></noscript></head>\n");
}

static void put_findings(const rn_report *report, bool provisional, rn_buffer *page)
{
    rn_report_put(page, "<section id=\"findings\"><h1>Findings</h1>\n");
    if (provisional && report->findings.size > 0)
        rn_report_put(page, "<p class=\"provisional\">Provisional: these results are revised as "
                            "more samples arrive.</p>\n");
    if (report->findings.size == 0)
        rn_report_put(page, "<p>%s</p>",
                      provisional ? "No results yet." : "This run's results are listed below.");
    rn_report_put(page, "<dl>\n");
    rn_buffer_add(page, report->findings.bytes, report->findings.size);
    rn_report_put(page, "</dl></section>\n");
}

int rn_report_write(rn_report *report, bool provisional, rn_buffer *page, rn_error *error)
{
    const char *unit = rn_value_text(rn_report_fact(report, "time_unit"));
    report->unit = unit ? rn_arena_format(&report->arena, " %s", unit) : "";
    report->time_title =
        unit ? rn_arena_format(&report->arena, "time (%s)", unit) : "time (as in the input)";
    report->prefix = "";
    rn_report_pieces(report, RN_COUNT(sections), write_section, NULL);
    int status = rn_report_status(report);
    if (status == RN_ERROR_INPUT && error)
        *error = report->error;
    if (status != RN_OK)
        return status;

    const char *graph = rn_frame_text(report->record, "graph");
    put_head(page, graph ? graph : "run");
    rn_report_put(page,
                  "<body><nav><div><span class=\"brand\">runnel <span>%s</span></span>"
                  "<a href=\"#findings\">Findings</a>",
                  graph ? graph : "");
    rn_buffer_add(page, report->menu.bytes, report->menu.size);
    rn_report_put(page, "</div></nav>\n<main>\n");
    put_findings(report, provisional, page);
    rn_buffer_add(page, report->body.bytes, report->body.size);
    rn_report_put(page, "</main>\n<footer>Made by runnel " RN_VERSION ".</footer>\n<script>\n");
    rn_buffer_text(page, script);
    rn_report_put(page, "</script>\n</body></html>\n");
    return page->failed ? RN_ERROR_MEMORY : RN_OK;
}
