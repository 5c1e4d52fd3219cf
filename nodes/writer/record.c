#include "nodes/writer/record.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "nodes/writer/folder.h"

enum { RECORD_FORMAT = 1 };

static json_t *join(json_t *record, json_t *entries)
{
    int failed = json_object_update_recursive(record, entries);
    json_decref(entries);
    if (!failed)
        return record;
    json_decref(record);
    return NULL;
}

int rn_writer_record(const rn_frame *run, const rn_shelf *shelf, const rn_names *files,
                     rn_buffer *text)
{
    json_t *record = rn_json_put(json_object(), "program", json_string("runnel"));
    record = rn_json_put(record, "format", json_integer(RECORD_FORMAT));
    record = join(record, rn_json_value(rn_frame_root(run)));
    json_object_del(record, "type");
    for (size_t i = 0; i < shelf->count; i++) {
        const rn_value *facts = rn_frame_get(shelf->frames[i], "facts");
        if (rn_frame_is(shelf->frames[i], "facts") && rn_value_kind(facts) == RN_MAP)
            record = join(record, rn_json_value(facts));
    }
    json_t *names = json_array();
    for (size_t i = 0; i < files->count; i++)
        names = rn_json_append(names, rn_json_text(files->items[i]));
    record = rn_json_put(record, "files", names);
    return rn_json_write(record, JSON_INDENT(2), text);
}

static size_t read_some(void *bytes, size_t size, void *descriptor)
{
    return (size_t)read(*(int *)descriptor, bytes, size);
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && text && !strcmp(json_string_value(value), text);
}

int rn_writer_earlier_results(int folder, const rn_frame *run, rn_names *files)
{
    int descriptor = openat(folder, RN_WRITER_RECORD, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return RN_OK;
    /* Jansson reports most failures to allocate as bad syntax. */
    errno = 0;
    json_t *record = json_load_callback(read_some, &descriptor, 0, NULL);
    int status = errno == ENOMEM ? RN_ERROR_MEMORY : RN_OK;
    close(descriptor);
    const json_t *graph = json_object_get(record, "graph");
    bool data = is_text(graph, "simulate") && !is_text(graph, rn_frame_text(run, "graph"));
    bool results = is_text(json_object_get(record, "program"), "runnel") && !data;
    const json_t *names = results ? json_object_get(record, "files") : NULL;
    for (size_t i = 0; i < json_array_size(names) && !status; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (rn_writer_is_plain_name(name) && rn_names_add(files, name) == RN_NONE)
            status = RN_ERROR_MEMORY;
    }
    json_decref(record);
    return status;
}
