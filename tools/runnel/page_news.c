/* What the live page shows beside the report. An event has a line for each item, written like a
 * URL's query, which a browser decodes whatever bytes the names hold. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "page.h"

enum { LATEST_SAMPLES = 5, LONGEST_TEXT = 2000 };

static bool same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* A file that is refused again takes its own place; otherwise the oldest item makes room. */
static void add_item(news_list *list, const rn_frame *frame, size_t room)
{
    const char *file = rn_frame_text(frame, "file");
    size_t old = 0;
    while (old < list->kept && !same_text(file, rn_frame_text(list->items[old].frame, "file")))
        old++;
    list->total += old == list->kept;
    if (old == room)
        old--;
    if (old < list->kept)
        rn_frame_release(list->items[old].frame);
    else
        list->kept++;
    memmove(list->items + 1, list->items, old * sizeof list->items[0]);
    list->items[0] = (struct news_item){rn_frame_retain(frame), time(NULL)};
}

void add_news(news *latest, const rn_frame *frame)
{
    if (rn_frame_is(frame, "file")) {
        rn_frame_release(latest->report);
        latest->report = rn_frame_retain(frame);
        latest->report_count++;
    } else if (rn_frame_is(frame, "error")) {
        add_item(&latest->refused, frame, KEPT_ITEMS);
    } else if (same_text(rn_frame_text(frame, "estimate"), "online")) {
        add_item(&latest->samples, frame, LATEST_SAMPLES);
        if (rn_frame_flag(frame, "flagged"))
            add_item(&latest->flagged, frame, KEPT_ITEMS);
    }
}

static void write_field(FILE *event, const rn_frame *frame, const char *key)
{
    const rn_value *value = rn_frame_get(frame, key);
    char number[32];
    const char *text = rn_value_text(value);
    if (rn_value_kind(value) == RN_NUMBER) {
        snprintf(number, sizeof number, "%.7g", rn_value_number(value));
        text = number;
    }
    if (!text)
        return;
    fprintf(event, "&%s=", key);
    for (size_t i = 0; text[i] && i < LONGEST_TEXT; i++) {
        unsigned char byte = (unsigned char)text[i];
        fprintf(event, isalnum(byte) ? "%c" : "%%%02X", byte);
    }
}

static void write_list(FILE *event, const char *kind, const news_list *list)
{
    static const char *const keys[] = {"id", "series", "time", "file", "message"};
    for (size_t i = 0; i < list->kept; i++) {
        fprintf(event, "data: kind=%s&arrived=%lld", kind, (long long)list->items[i].arrived);
        for (size_t k = 0; k < COUNT(keys); k++)
            write_field(event, list->items[i].frame, keys[k]);
        fputc('\n', event);
    }
}

char *write_news(const news *latest, bool last, size_t *size)
{
    char *text = NULL;
    FILE *event = open_memstream(&text, size);
    if (!event)
        return NULL;
    fprintf(event, "data: report=%zu&samples=%zu&flagged=%zu&refused=%zu&last=%d\n",
            latest->report_count, latest->samples.total, latest->flagged.total,
            latest->refused.total, last);
    write_list(event, "samples", &latest->samples);
    write_list(event, "flagged", &latest->flagged);
    write_list(event, "refused", &latest->refused);
    fputc('\n', event);
    bool failed = ferror(event);
    if (fclose(event) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

static void free_list(news_list *list)
{
    for (size_t i = 0; i < list->kept; i++)
        rn_frame_release(list->items[i].frame);
}

void free_news(news *latest)
{
    rn_frame_release(latest->report);
    free_list(&latest->samples);
    free_list(&latest->flagged);
    free_list(&latest->refused);
}
