#include "base/json.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

json_t *rn_json_text(const char *text)
{
    rn_buffer valid = {0};
    rn_buffer_utf8(&valid, text);
    json_t *json = valid.failed ? NULL : json_string_nocheck(valid.bytes);
    rn_buffer_free(&valid);
    return json;
}

json_t *rn_json_append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *rn_json_put(json_t *map, const char *key, json_t *item)
{
    json_t *valid_key = rn_json_text(key);
    int failed = json_object_set_new(map, json_string_value(valid_key), item);
    json_decref(valid_key);
    if (!failed)
        return map;
    json_decref(map);
    return NULL;
}

static json_t *from_number(double number)
{
    if (!isfinite(number))
        return json_null();
    bool is_whole = fabs(number) < 0x1p63 && number == floor(number);
    return is_whole ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *from_file(const char *bytes, size_t size)
{
    rn_buffer text = {0};
    rn_buffer_text(&text, "");
    for (size_t at = 0, length = 0; at < size; at += length + 1) {
        length = strnlen(bytes + at, size - at);
        rn_buffer_add(&text, bytes + at, length);
        rn_buffer_text(&text, at + length < size ? "\\x00" : "");
    }
    json_t *json = text.failed ? NULL : rn_json_text(text.bytes);
    rn_buffer_free(&text);
    return json;
}

/* A bin is a vector, but for a file's `bytes` and a table's `codes`. */
static json_t *from_bin(const rn_value *value, const char *key)
{
    size_t size;
    const char *bytes = rn_value_bytes(value, &size);
    bool has_codes = strcmp(key, "codes") == 0;
    size_t width = has_codes ? sizeof(uint32_t) : sizeof(double);
    if (strcmp(key, "bytes") == 0 || size % width != 0)
        return from_file(bytes, size);
    json_t *list = json_array();
    for (size_t at = 0; list && at < size; at += width) {
        union {
            uint32_t code;
            double number;
        } item = {0};
        memcpy(&item, bytes + at, width);
        list = rn_json_append(list, from_number(has_codes ? item.code : item.number));
    }
    return list;
}

static json_t *from_list(const rn_value *items)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < rn_value_count(items); i++)
        list = rn_json_append(list, rn_json_value(rn_value_at(items, i)));
    return list;
}

static json_t *from_map(const rn_value *entries)
{
    json_t *map = json_object();
    for (size_t i = 0; map && i < rn_value_count(entries); i++) {
        const char *key = rn_value_key(entries, i);
        const rn_value *value = rn_value_at(entries, i);
        if (key && key[0]) /* "" is padding */
            map = rn_json_put(map, key,
                              rn_value_kind(value) == RN_BYTES ? from_bin(value, key)
                                                               : rn_json_value(value));
    }
    return map;
}

json_t *rn_json_value(const rn_value *value)
{
    switch (rn_value_kind(value)) {
    case RN_FLAG: return json_boolean(rn_value_flag(value));
    case RN_NUMBER: return from_number(rn_value_number(value));
    case RN_TEXT: return rn_json_text(rn_value_text(value));
    case RN_BYTES: return from_bin(value, "");
    case RN_LIST: return from_list(value);
    case RN_MAP: return from_map(value);
    default: return json_null();
    }
}

static int add_text(const char *bytes, size_t size, void *text)
{
    rn_buffer_add(text, bytes, size);
    return 0;
}

int rn_json_write(json_t *json, size_t layout, rn_buffer *text)
{
    int failed = json_dump_callback(json, add_text, text, layout | JSON_REAL_PRECISION(15));
    json_decref(json);
    rn_buffer_text(text, "\n");
    return failed || text->failed ? RN_ERROR_MEMORY : RN_OK;
}

char *rn_frame_json(const rn_frame *frame)
{
    rn_buffer text = {0};
    if (rn_json_write(rn_json_value(rn_frame_root(frame)), JSON_COMPACT, &text) != RN_OK)
        rn_buffer_free(&text);
    return text.bytes;
}
