/* The tables that no section shows, and the run's settings. */
#include "base/cells.h"
#include "nodes/report/report.h"

enum { MOST_TABLES = 12, MOST_ITEMS = 60 };

static void put_value(rn_buffer *out, const rn_value *value)
{
    size_t count = rn_value_count(value);
    switch (rn_value_kind(value)) {
    case RN_FLAG: rn_report_put(out, "%s", rn_value_flag(value) ? "yes" : "no"); break;
    case RN_NUMBER: rn_cell_exact(out, rn_value_number(value)); break;
    case RN_LIST:
        for (size_t i = 0; i < rn_min(count, MOST_ITEMS); i++) {
            rn_buffer_text(out, i ? ", " : "");
            put_value(out, rn_value_at(value, i));
        }
        rn_buffer_text(out, count > MOST_ITEMS ? ", …" : "");
        break;
    case RN_MAP:
        for (size_t i = 0; i < count; i++) {
            rn_report_put(out, "<li><code>%s</code> ", rn_value_key(value, i));
            const rn_value *item = rn_value_at(value, i);
            rn_buffer_text(out, rn_value_kind(item) == RN_MAP ? "<ul>" : "");
            put_value(out, item);
            rn_buffer_text(out, rn_value_kind(item) == RN_MAP ? "</ul>" : "");
        }
        break;
    default: rn_report_put(out, "%s", rn_value_text(value));
    }
}

void rn_report_appendix(rn_report *report)
{
    rn_buffer *out = &report->body;
    rn_report_open_section(report, "details", "Details");
    rn_report_put(out, "<p class=\"lead\">The run's other tables, and its settings.</p>\n");
    for (size_t i = 0, shown = 0; i < report->results->count && shown < MOST_TABLES; i++) {
        const char *name = rn_frame_text(report->results->frames[i], "key");
        if (!name || !rn_frame_has_table(report->results->frames[i]) || rn_report_is_shown(name))
            continue;
        rn_view rows = rn_report_table(report, name);
        shown += rows.count > 0;
        rn_report_fold(report, rows, name);
    }
    /* The settings that made merged results are the shards'. */
    const rn_value *merged = rn_report_fact(report, "merged");
    const rn_value *options =
        rn_value_get(merged ? merged : rn_frame_root(report->record), "options");
    rn_report_put(out, "<details data-name=\"settings\"><summary>Settings</summary>"
                       "<ul class=\"settings\"><li><code>seed</code> ");
    put_value(out, merged ? rn_report_fact(report, "seed") : rn_frame_get(report->record, "seed"));
    if (rn_value_kind(options) == RN_MAP)
        put_value(out, options);
    rn_report_put(out, "</ul></details>\n");
    rn_report_close_section(report);
}
