/* From an option's text to its field in a node's state. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/graph/plan.h"

typedef union field {
    bool flag;
    long integer;
    double number;
    int choice;
    const char *text;
    rn_texts list;
} field;

static const size_t field_sizes[] = {
    [RN_OPTION_FLAG] = sizeof(bool),     [RN_OPTION_INTEGER] = sizeof(long),
    [RN_OPTION_NUMBER] = sizeof(double), [RN_OPTION_CHOICE] = sizeof(int),
    [RN_OPTION_TEXT] = sizeof(char *),   [RN_OPTION_LIST] = sizeof(rn_texts),
};

static field load(const rn_option *option, const void *state)
{
    field value = {.list = {0}};
    memcpy(&value, (const char *)state + option->offset, field_sizes[option->type]);
    return value;
}

static void store(const rn_option *option, field value, void *state)
{
    memcpy((char *)state + option->offset, &value, field_sizes[option->type]);
}

static int refuse(const rn_setting *setting, const char *wanted, rn_error *error)
{
    bool is_flag = !setting->place.file && !strchr(setting->name, '.');
    return rn_plan_fail(error, setting->place, "%s%s takes %s, not \"%s\"", is_flag ? "--" : "",
                        setting->name, wanted, setting->value);
}

static int parse_number(const rn_option *option, const rn_setting *setting, field *value,
                        rn_error *error)
{
    bool whole = option->type == RN_OPTION_INTEGER;
    char *end = NULL;
    errno = 0;
    if (whole)
        value->integer = strtol(setting->value, &end, 10);
    else
        value->number = strtod(setting->value, &end);
    double number = whole ? (double)value->integer : value->number;
    if (end == setting->value || *end != '\0' || errno != 0 || !isfinite(number))
        return refuse(setting, whole ? "a whole number" : "a number", error);
    if ((option->min != 0 || option->max != 0) && (number < option->min || number > option->max)) {
        char range[64];
        snprintf(range, sizeof range, "a number from %.10g to %.10g", option->min, option->max);
        return refuse(setting, range, error);
    }
    return RN_OK;
}

static int parse_word(const char *words, const rn_setting *setting, int *choice, rn_error *error)
{
    size_t place = rn_word_place(words, setting->value, strlen(setting->value));
    *choice = (int)place;
    if (place != RN_NONE)
        return RN_OK;
    return rn_remedy(error, refuse(setting, "one of its words", error), "choose from: %s", words);
}

/* A list's room doubles whenever its count reaches a power of two. */
static int add_to_list(rn_texts *list, const char *text, rn_arena *arena)
{
    union {
        const char *const *shown;
        const char **room;
    } items = {list->items};
    if ((list->count & (list->count - 1)) == 0) {
        items.room = RN_NEW(arena, const char *, 2 * list->count + 1);
        if (!items.room)
            return RN_ERROR_MEMORY;
        for (size_t i = 0; i < list->count; i++)
            items.room[i] = list->items[i];
    }
    items.room[list->count++] = text;
    list->items = items.shown;
    return RN_OK;
}

int rn_option_set(const rn_option *option, const rn_setting *setting, rn_arena *arena, void *state,
                  rn_error *error)
{
    field value = {.list = {0}};
    int status = RN_OK;
    int truth = 0;
    if (setting->continues && option->type != RN_OPTION_LIST) {
        status = rn_plan_fail(error, setting->place, "%s takes one value, and has another: \"%s\"",
                              setting->name, setting->value);
    } else if (option->type == RN_OPTION_FLAG) {
        status = parse_word("false true", setting, &truth, error);
        value.flag = truth == 1;
    } else if (option->type == RN_OPTION_CHOICE) {
        status = parse_word(option->choices, setting, &value.choice, error);
    } else if (option->type == RN_OPTION_TEXT) {
        value.text = setting->value;
    } else if (option->type != RN_OPTION_LIST) {
        status = parse_number(option, setting, &value, error);
    } else if (state) {
        value = setting->continues ? load(option, state) : value;
        status = add_to_list(&value.list, setting->value, arena);
    }
    if (status == RN_OK && state)
        store(option, value, state);
    return status;
}

int rn_options_reset(const rn_option *options, rn_arena *arena, void *state, rn_error *error)
{
    int status = RN_OK;
    for (const rn_option *option = options; status == RN_OK && option && option->name; option++) {
        rn_setting initial = {.name = option->name, .value = option->initial};
        if (option->initial)
            status = rn_option_set(option, &initial, arena, state, error);
        else if (option->type == RN_OPTION_NUMBER)
            store(option, (field){.number = NAN}, state);
    }
    return status;
}

bool rn_option_is_set(const rn_option *option, const void *state)
{
    field value = load(option, state);
    switch (option->type) {
    case RN_OPTION_NUMBER: return !isnan(value.number);
    case RN_OPTION_TEXT: return value.text != NULL;
    case RN_OPTION_LIST: return value.list.count > 0;
    default: return true;
    }
}

static void pack_choice(rn_packer *packer, const char *key, const char *words, int choice)
{
    size_t length = rn_next_word(&words);
    for (; choice > 0; choice--) {
        words += length;
        length = rn_next_word(&words);
    }
    char word[64] = "";
    memcpy(word, words, rn_min(length, sizeof word - 1));
    rn_pack_text(packer, key, word);
}

void rn_option_pack(rn_packer *packer, const char *key, const rn_option *option, const void *state)
{
    field value = load(option, state);
    switch (option->type) {
    case RN_OPTION_FLAG: rn_pack_flag(packer, key, value.flag); break;
    case RN_OPTION_INTEGER: rn_pack_integer(packer, key, value.integer); break;
    case RN_OPTION_NUMBER: rn_pack_number(packer, key, value.number); break;
    case RN_OPTION_CHOICE: pack_choice(packer, key, option->choices, value.choice); break;
    case RN_OPTION_TEXT: rn_pack_text(packer, key, value.text); break;
    case RN_OPTION_LIST: rn_pack_texts(packer, key, value.list.items, value.list.count); break;
    }
}
