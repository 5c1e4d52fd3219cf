/* Tables on the page. Their script is in page.js. */
#include "nodes/report/report.h"

#include <string.h>

enum { MOST_ROWS = 2000, MOST_UNNAMED_ROWS = 200, FIRST_ROWS = 10, MOST_COLUMNS = 16 };

typedef enum style { TEXT, NUMBER, SIGN, FLAG, SHARE, TIME } style;

static style style_of(const rn_column *column)
{
    static const char *const columns[] = {[SIGN] = "sign",
                                          [FLAG] = "known flagged determined annotated control",
                                          [SHARE] = "missing",
                                          [TIME] = "time first last onset peak_time"};
    for (style s = SIGN; column->numbers && s <= TIME; s++)
        if (rn_report_is_among(column->name, columns[s]))
            return s;
    return column->numbers ? NUMBER : TEXT;
}

static void put_heading(rn_buffer *out, const rn_column *column, const char *unit)
{
    static const char *const glossary[][2] = {
        {"q", "The false discovery rate at which the set's genes move more than random genes do"},
        {"rank", "1 is the process that matters most in its series"},
        {"onset", "When the activity is first past half of its peak"},
        {"peak", "The activity that is furthest from 0, in log units"},
        {"sign", "+ activates, − represses"},
        {"lag", "The target's delay, in a series whose timescale factor is 1"},
        {"known", "Given as known; it does not count as evidence for itself"},
        {"basis", "The evidence that the probability rests on"},
        {"surprise", "How far the sample is from what the model expected"},
    };
    rn_buffer_text(out, column->numbers ? "<th class=n><button" : "<th><button");
    for (size_t i = 0; i < RN_COUNT(glossary); i++)
        if (strcmp(column->name, glossary[i][0]) == 0)
            rn_report_put(out, " title=\"%s\"", glossary[i][1]);
    bool is_time =
        style_of(column) == TIME || rn_report_is_among(column->name, "lag lag_low lag_high");
    rn_report_put(out, ">%s<small>%s</small></button>", column->name, is_time ? unit : "");
}

static void put_cell(rn_buffer *out, const rn_column *column, style kind, size_t row)
{
    double number = rn_column_number(column, row);
    rn_buffer_text(out, kind == TEXT ? "<td>" : "<td class=n>");
    switch (kind != TEXT && isnan(number) ? NUMBER : kind) {
    case TEXT: rn_report_put(out, "%s", rn_column_text(column, row)); break;
    case NUMBER: rn_report_put(out, "%g", number); break;
    case SIGN: rn_buffer_text(out, number > 0 ? "+" : number < 0 ? "−" : "0"); break;
    case FLAG: rn_buffer_text(out, number != 0 ? "yes" : "no"); break;
    case SHARE: rn_report_put(out, "%.2g%%", 100 * number); break;
    case TIME: rn_report_put(out, "%.6g", number); break;
    }
}

void rn_report_list(rn_report *report, rn_view rows, const char *title, const char *columns)
{
    if (rows.count == 0)
        return;
    const rn_table *table = rows.table;
    const rn_column *shown[MOST_COLUMNS];
    size_t count = 0;
    for (size_t c = 0; c < table->column_count && count < MOST_COLUMNS; c++)
        if (!columns || rn_report_is_among(table->columns[c].name, columns))
            shown[count++] = &table->columns[c];
    size_t listed = rn_min(rows.count, columns ? MOST_ROWS : MOST_UNNAMED_ROWS);

    rn_buffer *out = &report->body;
    rn_report_put(out, "<div class=\"list\" data-name=\"%s\"><header><h3>%s</h3>", table->name,
                  title);
    if (listed > FIRST_ROWS)
        rn_report_put(out, "<input class=\"controls\" type=\"search\" placeholder=\"Search\" "
                           "aria-label=\"Search this table\">");
    rn_report_put(out, "</header>\n<div class=\"canvas\"><table><thead><tr>");
    style styles[MOST_COLUMNS];
    for (size_t c = 0; c < count; c++) {
        styles[c] = style_of(shown[c]);
        put_heading(out, shown[c], report->unit);
    }
    rn_report_put(out, "<tbody>\n");
    for (size_t i = 0; i < listed; i++) {
        rn_buffer_text(out, i < FIRST_ROWS ? "<tr>" : "<tr hidden>");
        for (size_t c = 0; c < count; c++)
            put_cell(out, shown[c], styles[c], rows.rows ? rows.rows[i] : i);
    }
    rn_report_put(out, "\n</table></div><p class=\"source\">");
    if (listed > FIRST_ROWS)
        rn_report_put(out, "<output></output><button class=\"more\">Show more</button>");
    if (listed < table->row_count)
        rn_report_put(out, "This page holds %zu of the %zu rows of ", listed, table->row_count);
    rn_report_put(out, "<code>%s.tsv</code></p></div>\n", table->name);
}

void rn_report_fold(rn_report *report, rn_view rows, const char *title)
{
    if (rows.count == 0)
        return;
    rn_report_put(&report->body, "<details data-name=\"%s\"><summary>%s</summary>", rows.name,
                  title);
    rn_report_list(report, rows, "", NULL);
    rn_report_put(&report->body, "</details>\n");
}
