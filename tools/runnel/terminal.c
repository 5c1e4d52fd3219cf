/* What the user sees of a run: results on standard output, all else on standard error. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program.h"

static const char red[] = "\033[1;31m";
static const char dim[] = "\033[2m";

static bool is_terminal(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

void print_plain(FILE *stream, const char *text)
{
    while (text && *text) {
        size_t length = 0;
        while ((unsigned char)text[length] >= ' ' || text[length] == '\t' || text[length] == '\n')
            length++;
        fwrite(text, 1, length, stream);
        text += length;
        if (*text)
            fprintf(stream, "\\x%02x", (unsigned)*text++);
    }
}

static void print_message(const char *colour, const char *label, const char *text)
{
    const char *no_colour = getenv("NO_COLOR");
    bool coloured = is_terminal() && !(no_colour && no_colour[0]);
    fprintf(stderr, "%s%s%s ", coloured ? colour : "", label, coloured ? "\033[0m" : "");
    print_plain(stderr, text);
    fputc('\n', stderr);
}

int report_error(const rn_error *error, const char *command_name)
{
    char text[sizeof *error];
    rn_error shown = *error;
    /* A node's name means little to someone who typed a command. */
    shown.node[0] = '\0';
    print_message(red, "runnel: error:", rn_error_text(&shown, text, sizeof text));
    if (error->code != RN_ERROR_USAGE)
        return EXIT_FAILED;
    fprintf(stderr, "See `runnel %s%s--help`.\n", command_name ? command_name : "",
            command_name ? " " : "");
    return EXIT_USAGE;
}

void clear_progress(terminal *screen)
{
    if (screen->showing_progress)
        fputs("\r\033[K", stderr);
    fflush(stderr);
    screen->showing_progress = false;
}

static void show_progress(terminal *screen, const rn_frame *frame)
{
    enum { BAR = 24 };
    double share = rn_frame_number(frame, "done") / rn_frame_number(frame, "total");
    if (!is_terminal() || !(share >= 0 && share <= 1))
        return;
    fprintf(stderr, "\r\033[K[%-*.*s] %3.0f%% %.44s", BAR, (int)(share * BAR),
            "========================", 100 * share, rn_frame_text(frame, "what"));
    fflush(stderr);
    screen->showing_progress = true;
}

static void show_summary(terminal *screen, const rn_frame *frame)
{
    const char *key = rn_frame_text(frame, "key");
    bool is_result = key && strcmp(key, "result") == 0;
    if (rn_frame_flag(frame, "provisional") || (screen->quiet && !is_result))
        return;
    clear_progress(screen);
    FILE *stream = is_result ? stdout : stderr;
    const rn_value *lines = rn_frame_get(frame, "lines");
    for (size_t i = 0; i < rn_value_count(lines); i++) {
        print_plain(stream, rn_value_text(rn_value_at(lines, i)));
        fputc('\n', stream);
    }
    fflush(stream);
}

void show_frame(void *user, const rn_frame *frame)
{
    terminal *screen = user;
    if (rn_frame_is(frame, "summary")) {
        show_summary(screen, frame);
    } else if (rn_frame_is(frame, "error")) {
        clear_progress(screen);
        print_message(red, "refused:", rn_frame_text(frame, "message"));
    } else if (rn_frame_is(frame, "note") && !screen->quiet) {
        clear_progress(screen);
        print_message(dim, "note:", rn_frame_text(frame, "message"));
    } else if (rn_frame_is(frame, "progress") && !screen->quiet) {
        show_progress(screen, frame);
    }
}
