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

static void remove_item(news_list *list, size_t index)
{
    rn_frame_release(list->items[index].frame);
    list->kept--;
    memmove(list->items + index, list->items + index + 1,
            (list->kept - index) * sizeof list->items[0]);
}

/* Takes back what was said of the file that this frame names. */
static void forget_file(news_list *list, const rn_frame *frame)
{
    for (size_t i = 0; i < list->kept; i++) {
        if (same_text(rn_frame_text(frame, "file"), rn_frame_text(list->items[i].frame, "file"))) {
            remove_item(list, i);
            list->total--;
            return;
        }
    }
}

static void add_item(news_list *list, const rn_frame *frame, size_t room)
{
    if (list->kept == room)
        remove_item(list, room - 1);
    memmove(list->items + 1, list->items, list->kept++ * sizeof list->items[0]);
    list->items[0] = (struct news_item){rn_frame_retain(frame), time(NULL)};
    list->total++;
}

void add_news(news *latest, const rn_frame *frame)
{
    if (rn_frame_is(frame, "file")) {
        rn_frame_release(latest->report);
        latest->report = rn_frame_retain(frame);
        latest->report_count++;
    } else if (rn_frame_is(frame, "mended")) {
        forget_file(&latest->refused, frame);
    } else if (rn_frame_is(frame, "error")) {
        forget_file(&latest->refused, frame);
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
