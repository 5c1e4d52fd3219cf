/* The page around the sections. */
#include "nodes/report/report.h"

static const char style[] =
#include "nodes/report/page.css.inc"
    ;
static const char script[] =
#include "nodes/report/page.js.inc"
    ;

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

int rn_report_write(rn_report *report, bool provisional, rn_buffer *page)
{
    rn_report_input(report);
    rn_report_activity(report);
    rn_report_lags(report);
    rn_report_network(report);
    rn_report_evaluation(report);
    rn_report_appendix(report);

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

    bool failed = page->failed || report->arena.failed || report->menu.failed ||
                  report->findings.failed || report->body.failed || report->lines.failed;
    return failed ? RN_ERROR_MEMORY : RN_OK;
}
