#include "nodes/writer/record.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "nodes/writer/folder.h"
#include "study/values.h"

enum { RECORD_FORMAT = 1 };

/* Every function that makes JSON gives NULL without memory, and takes over what it is given. */

static json_t *text_json(const char *text)
{
    rn_buffer valid = {0};
    rn_buffer_utf8(&valid, text);
    json_t *json = valid.failed ? NULL : json_string(valid.bytes);
    rn_buffer_free(&valid);
    return json;
}

static json_t *number_json(double number)
{
    if (!isfinite(number))
        return json_null();
    bool whole = number == floor(number) && fabs(number) < 0x1p63;
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *put(json_t *map, const char *key, json_t *item)
{
    json_t *valid_key = text_json(key);
    int failed = json_object_set_new(map, json_string_value(valid_key), item);
    json_decref(valid_key);
    if (!failed)
        return map;
    json_decref(map);
    return NULL;
}

static json_t *value_json(const rn_value *value);

static json_t *vector_json(const rn_value *vector)
{
    rn_arena arena = {0};
    const double *numbers = rn_numbers_of(vector, &arena);
    json_t *list = arena.failed ? NULL : json_array();
    for (size_t i = 0; numbers && list && i < rn_value_count(vector); i++)
        list = append(list, number_json(numbers[i]));
    rn_arena_free(&arena);
    return list;
}

static json_t *list_json(const rn_value *value)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < rn_value_count(value); i++)
        list = append(list, value_json(rn_value_at(value, i)));
    return list;
}

static json_t *map_json(const rn_value *value)
{
    json_t *map = json_object();
    for (size_t i = 0; map && i < rn_value_count(value); i++) {
        const char *key = rn_value_key(value, i);
        if (key && key[0]) /* "" is padding */
            map = put(map, key, value_json(rn_value_at(value, i)));
    }
    return map;
}

static json_t *value_json(const rn_value *value)
{
    switch (rn_value_kind(value)) {
    case RN_FLAG: return json_boolean(rn_value_flag(value));
    case RN_NUMBER: return number_json(rn_value_number(value));
    case RN_TEXT: return text_json(rn_value_text(value));
    case RN_BYTES: return vector_json(value);
    case RN_LIST: return list_json(value);
    case RN_MAP: return map_json(value);
    default: return json_null();
    }
}

static json_t *join(json_t *record, json_t *entries)
{
    int failed = json_object_update_recursive(record, entries);
    json_decref(entries);
    if (!failed)
        return record;
    json_decref(record);
    return NULL;
}

static int add_text(const char *bytes, size_t size, void *buffer)
{
    rn_buffer_add(buffer, bytes, size);
    return 0;
}

int rn_writer_record(const rn_frame *run, const rn_shelf *shelf, const rn_names *files,
                     rn_buffer *text)
{
    json_t *record = put(json_object(), "program", json_string("runnel"));
    record = put(record, "format", json_integer(RECORD_FORMAT));
    record = join(record, map_json(rn_frame_root(run)));
    json_object_del(record, "type");
    for (size_t i = 0; i < shelf->count; i++) {
        const rn_value *facts = rn_frame_get(shelf->frames[i], "facts");
        if (rn_frame_is(shelf->frames[i], "facts") && rn_value_kind(facts) == RN_MAP)
            record = join(record, map_json(facts));
    }
    json_t *names = json_array();
    for (size_t i = 0; i < files->count; i++)
        names = append(names, text_json(files->items[i]));
    record = put(record, "files", names);
    int failed =
        json_dump_callback(record, add_text, text, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(record);
    rn_buffer_text(text, "\n");
    return failed || text->failed ? RN_ERROR_MEMORY : RN_OK;
}

static size_t read_some(void *bytes, size_t size, void *descriptor)
{
    return (size_t)read(*(int *)descriptor, bytes, size);
}

int rn_writer_recorded_files(int folder, rn_names *files)
{
    int descriptor = openat(folder, RN_WRITER_RECORD, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return RN_OK;
    /* Jansson reports most failures to allocate as bad syntax. */
    errno = 0;
    json_t *record = json_load_callback(read_some, &descriptor, 0, NULL);
    int status = errno == ENOMEM ? RN_ERROR_MEMORY : RN_OK;
    close(descriptor);
    const char *program = json_string_value(json_object_get(record, "program"));
    const json_t *names =
        program && !strcmp(program, "runnel") ? json_object_get(record, "files") : NULL;
    for (size_t i = 0; i < json_array_size(names) && !status; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (rn_writer_is_plain_name(name) && rn_names_add(files, name) == RN_NONE)
            status = RN_ERROR_MEMORY;
    }
    json_decref(record);
    return status;
}
