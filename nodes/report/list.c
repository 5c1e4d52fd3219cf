/* Tables on the page. Their script is in page.js. */
#include "nodes/report/report.h"

#include <string.h>

enum { MOST_ROWS = 2000, MOST_UNNAMED_ROWS = 200, FIRST_ROWS = 10, MOST_COLUMNS = 16 };

static bool is_listed(const char *words, const char *name)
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
    bool is_time = is_listed("time first last onset peak_time lag lag_low lag_high", column->name);
    rn_report_put(out, ">%s<small>%s</small></button>", column->name, is_time ? unit : "");
}

static void put_cell(rn_buffer *out, const rn_column *column, size_t row)
{
    double number = rn_column_number(column, row);
    if (!column->numbers)
        rn_report_put(out, "<td>%s", rn_column_text(column, row));
    else if (isnan(number))
        rn_report_put(out, "<td class=n>NA");
    else if (strcmp(column->name, "sign") == 0)
        rn_report_put(out, "<td class=n>%s", number > 0 ? "+" : number < 0 ? "−" : "0");
    else if (is_listed("known flagged determined annotated control", column->name))
        rn_report_put(out, "<td class=n>%s", number != 0 ? "yes" : "no");
    else if (strcmp(column->name, "missing") == 0)
        rn_report_put(out, "<td class=n>%.2g%%", 100 * number);
    else if (is_listed("time first last onset peak_time", column->name))
        rn_report_put(out, "<td class=n>%.6g", number);
    else
        rn_report_put(out, "<td class=n>%g", number);
}

void rn_report_list(rn_report *report, rn_view rows, const char *title, const char *columns)
{
    if (rows.count == 0)
        return;
    const rn_table *table = rows.table;
    const rn_column *shown[MOST_COLUMNS];
    size_t count = 0;
    for (size_t c = 0; c < table->column_count && count < MOST_COLUMNS; c++)
        if (!columns || is_listed(columns, table->columns[c].name))
            shown[count++] = &table->columns[c];
    size_t listed = rn_min(rows.count, columns ? MOST_ROWS : MOST_UNNAMED_ROWS);

    rn_buffer *out = &report->body;
    rn_report_put(out, "<div class=\"list\" data-name=\"%s\"><header><h3>%s</h3>", table->name,
                  title);
    if (listed > FIRST_ROWS)
        rn_report_put(out, "<input class=\"controls\" type=\"search\" placeholder=\"Search\" "
                           "aria-label=\"Search this table\">");
    rn_report_put(out, "</header>\n<div class=\"canvas\"><table><thead><tr>");
    for (size_t c = 0; c < count; c++)
        put_heading(out, shown[c], report->unit);
    rn_report_put(out, "<tbody>\n");
    for (size_t i = 0; i < listed; i++) {
        rn_buffer_text(out, i < FIRST_ROWS ? "<tr>" : "<tr hidden>");
        for (size_t c = 0; c < count; c++)
            put_cell(out, shown[c], rows.rows ? rows.rows[i] : i);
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
