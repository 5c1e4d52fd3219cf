/* How the input was read. */
#include "nodes/report/report.h"

enum { NAMED_SAMPLES = 4, OPEN_NOTES = 6, MOST_NOTES = 300 };

static void say_design(rn_report *report, rn_view design)
{
    /* The series' own counts would add a shared baseline once for each. */
    double samples = rn_value_number(rn_report_fact(report, "sample_count"));
    rn_range genes = rn_report_widen(
        RN_NO_RANGE, rn_report_numbers(&report->arena, design, "genes"), design.count);
    if (!(samples > 0 && samples < 1e12 && genes.low >= 0 && genes.low <= genes.high &&
          genes.high < 1e12))
        return;
    bool steady = rn_report_between(&report->arena, design, "times", 0, 0).count == design.count;
    rn_report_open_finding(report, "Input", false);
    rn_report_say(report, "%zu %s%ssample%s", (size_t)samples,
                  rn_report_option(report, "simulate.model") ? "simulated " : "",
                  steady ? "static " : "", rn_report_plural((size_t)samples));
    if (!steady)
        rn_report_say(report, " in %zu series", design.count);
    rn_report_say(report, ", with %zu", (size_t)genes.low);
    if (genes.high > genes.low)
        rn_report_say(report, " to %zu", (size_t)genes.high);
    rn_report_say(report, " genes.");
    rn_report_close_finding(report);
}

static void say_shard(rn_report *report, const char *shard)
{
    rn_report_open_finding(report, "One part", true);
    rn_report_say(report, "This is only shard <b>%s</b>: join the parts with `runnel merge`.",
                  shard);
    rn_report_close_finding(report);
}

static void say_flagged(rn_report *report, rn_view flagged)
{
    rn_report_open_finding(report, "Odd samples", true);
    rn_report_say(report, "%zu sample%s did not fit the rest of the series:", flagged.count,
                  rn_report_plural(flagged.count));
    for (size_t i = 0; i < rn_min(flagged.count, NAMED_SAMPLES); i++)
        rn_report_say(report, "%s “<b>%s</b>” in %s", i ? "," : "",
                      rn_report_text(flagged, i, "id"), rn_report_text(flagged, i, "series"));
    if (flagged.count > NAMED_SAMPLES)
        rn_report_say(report, " and %zu more", flagged.count - NAMED_SAMPLES);
    rn_report_say(report,
                  ". That may be a sudden change, a failed measurement or a swapped label.");
    rn_report_close_finding(report);
}

static void put_notes(rn_buffer *out, const rn_value *notes)
{
    size_t count = rn_value_count(notes);
    rn_report_put(out,
                  "<details data-name=\"notes\"%s><summary>%zu note%s from the run</summary><ul>",
                  count <= OPEN_NOTES ? " open" : "", count, rn_report_plural(count));
    for (size_t i = 0; i < rn_min(count, MOST_NOTES); i++)
        rn_report_put(out, "<li>%s\n", rn_value_text(rn_value_at(notes, i)));
    if (count > MOST_NOTES)
        rn_report_put(out, "<li>The others are in <code>run.json</code>.");
    rn_report_put(out, "</ul></details>\n");
}

void rn_report_input(rn_report *report)
{
    rn_arena *arena = &report->arena;
    rn_view design = rn_report_table(report, "design");
    rn_view flagged = rn_report_between(arena, rn_report_table(report, "samples"), "flagged", 1, 1);
    const rn_value *notes = rn_frame_get(report->record, "notes");
    if (design.count + flagged.count + rn_value_count(notes) == 0)
        return;
    flagged = rn_report_sort(arena, flagged, "surprise", RN_FALLING);

    rn_report_open_section(report, "input", "Input");
    const char *shard = rn_value_text(rn_report_option(report, "shard.part"));
    if (shard)
        say_shard(report, shard);
    say_design(report, design);
    if (flagged.count > 0)
        say_flagged(report, flagged);
    rn_report_list(report, design, "How the series were read",
                   "series samples times first last replicates genes missing scale control");
    rn_report_list(report, flagged, "Samples that the model did not expect",
                   "series id time surprise");
    rn_report_fold(report, rn_report_table(report, "inputs"), "The files");
    if (rn_value_count(notes) > 0)
        put_notes(&report->body, notes);
    rn_report_close_section(report);
}
