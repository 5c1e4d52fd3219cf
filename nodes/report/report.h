/* A report in the making. Each section looks up the tables that it can show, writes nothing if
 * they are not there, and says what it found. */
#ifndef RN_REPORT_REPORT_H
#define RN_REPORT_REPORT_H

#include "nodes/report/plot.h"
#include "nodes/report/view.h"
#include "study/shelf.h"

/* What the report calls significant, and probable. */
#define RN_SIGNIFICANT 0.05
#define RN_PROBABLE 0.5

/* The whole report, or a piece of it that one thread writes. */
typedef struct rn_report {
    rn_job *job;
    const rn_shelf *results;
    const rn_frame *record;
    const char *unit;       /* of time, after a space; or "" */
    const char *time_title; /* for an axis */
    const char *prefix;     /* that all processes' names share, and plots leave out */
    const char *section;    /* the id of the open section */

    rn_arena arena;
    rn_error error; /* the first failure, other than the arena's or a buffer's */
    rn_buffer menu, findings, body;
    rn_buffer lines; /* the findings for a terminal, each ended by a NUL */
} rn_report;

/* Runs the sections of a report that has only its job, results and record, and writes the whole
 * page. The report must be freed, whatever the result. */
int rn_report_write(rn_report *report, bool provisional, rn_buffer *page, rn_error *error);
void rn_report_free(rn_report *report);
/* Writes pieces side by side, each into a report of its own, and adds them in order. */
void rn_report_pieces(rn_report *report, size_t count,
                      void (*write)(rn_report *piece, const void *context, size_t index),
                      const void *context);
int rn_report_status(const rn_report *report);

rn_view rn_report_table(rn_report *report, const char *name);
/* Whether a section shows this table. The others are listed at the end. */
bool rn_report_is_shown(const char *table);
/* Whether the name is one of these words, which are parted by spaces. */
bool rn_report_is_among(const char *name, const char *words);
const rn_value *rn_report_option(const rn_report *report, const char *name);
const rn_value *rn_report_fact(const rn_report *report, const char *name);
/* Sets `prefix`, from the table of processes. */
void rn_report_find_prefix(rn_report *report, rn_view processes);
/* Without the shared prefix; and also cut to fit in a sentence. */
const char *rn_report_short_name(const rn_report *report, const char *name);
const char *rn_report_brief_name(rn_report *report, const char *name);
/* "s" unless the count is 1. */
const char *rn_report_plural(size_t count);
const char *rn_report_verb(double sign);
/* A probability in a sentence, never rounded to certainty. */
const char *rn_report_chance(rn_report *report, double probability);

void rn_report_open_section(rn_report *report, const char *id, const char *title);
void rn_report_close_section(rn_report *report);
/* A finding is said in one or more pieces, and then ended. */
void rn_report_open_finding(rn_report *report, const char *topic, bool warning);
void rn_report_say(rn_report *report, const char *format, ...) RN_PRINTF(2, 3);
void rn_report_close_finding(rn_report *report);
/* `name` is the stem of a saved figure's file. The caption, if any, is ours and may hold tags. */
void rn_report_open_figure(rn_report *report, const char *name, const char *title, double width,
                           double height);
void rn_report_close_figure(rn_report *report, const char *caption);

/* A table to search and sort, with those of the named columns that exist; NULL names them all.
 * Long ones are cut, so the best rows should come first. */
void rn_report_list(rn_report *report, rn_view rows, const char *title, const char *columns);

/* The same with all columns, folded away under its title. */
void rn_report_fold(rn_report *report, rn_view rows, const char *title);

/* The sections */
void rn_report_input(rn_report *report);
void rn_report_activity(rn_report *report);
void rn_report_lags(rn_report *report);
void rn_report_network(rn_report *report);
void rn_report_evaluation(rn_report *report);
void rn_report_appendix(rn_report *report);

#endif
