/* `runnel cat`: frames as JSON, a line each. */
#include <endian.h>
#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

static const char graph[] = "about: Prints frames as JSON, a line each. A missing number is null.\n"
                            "example: runnel send series.tsv | runnel cat\n"
                            "parameters:\n"
                            "  file: {to: inlet.file, positional: true}\n"
                            "nodes:\n"
                            "  inlet: {keep-ends: true}\n"
                            "  json: {}\n"
                            "edges:\n"
                            "  - inlet -> json\n";

/* Each of these gives NULL without memory. */

static json_t *from_number(double number)
{
    if (!isfinite(number))
        return json_null();
    bool is_whole = fabs(number) < 0x1p53 && number == floor(number);
    return is_whole ? json_integer((json_int_t)number) : json_real(number);
}

/* Text that is not UTF-8 has its high bytes written as \xNN. */
static json_t *from_text(const char *text, size_t size)
{
    errno = 0;
    json_t *string = json_stringn(text, size);
    char *escaped = string || errno == ENOMEM ? NULL : malloc(4 * size + 1);
    if (!escaped)
        return string;
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text[i];
        length += (size_t)snprintf(escaped + length, 5, byte < 0x80 ? "%c" : "\\x%02x", byte);
    }
    string = json_stringn(escaped, length);
    free(escaped);
    return string;
}

static json_t *append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

/* A bin is a vector, but for a file's `bytes` and a table's `codes`. */
static json_t *from_bytes(const rn_value *value, const char *key)
{
    size_t size;
    const char *bytes = rn_value_bytes(value, &size);
    size_t width = strcmp(key, "codes") == 0 ? sizeof(uint32_t) : sizeof(double);
    if (strcmp(key, "bytes") == 0 || size % width != 0)
        return from_text(bytes, size);
    json_t *list = json_array();
    for (size_t at = 0; list && at < size; at += width) {
        union {
            uint64_t bits;
            double number;
        } item = {0};
        memcpy(&item, bytes + at, width);
        item.bits = le64toh(item.bits);
        list = append(list, from_number(width == sizeof(double) ? item.number : (double)item.bits));
    }
    return list;
}

static json_t *from_value(const rn_value *value, const char *key);

static json_t *from_map(const rn_value *map)
{
    json_t *object = json_object();
    for (size_t i = 0; object && i < rn_value_count(map); i++) {
        const char *key = rn_value_key(map, i);
        if (!key || !key[0])
            continue;
        json_t *name = from_text(key, strlen(key));
        json_t *value = from_value(rn_value_at(map, i), key);
        if (json_object_set_new(object, json_string_value(name), value) != 0) {
            json_decref(object);
            object = NULL;
        }
        json_decref(name);
    }
    return object;
}

static json_t *from_list(const rn_value *items)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < rn_value_count(items); i++)
        list = append(list, from_value(rn_value_at(items, i), ""));
    return list;
}

static json_t *from_value(const rn_value *value, const char *key)
{
    switch (rn_value_kind(value)) {
    case RN_FLAG: return json_boolean(rn_value_flag(value));
    case RN_NUMBER: return from_number(rn_value_number(value));
    case RN_TEXT: return from_text(rn_value_text(value), strlen(rn_value_text(value)));
    case RN_BYTES: return from_bytes(value, key);
    case RN_LIST: return from_list(value);
    case RN_MAP: return from_map(value);
    default: return json_null();
    }
}

static int fail_to_write(rn_error *error)
{
    return errno == EPIPE ? RN_ERROR_CANCELLED
                          : rn_fail_system(error, "standard output", "write", errno);
}

static int print(rn_node *node, void *state, const rn_input *input, rn_error *error)
{
    (void)node, (void)state;
    json_t *object = from_map(rn_frame_root(input->frame));
    char *line = object ? json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(15)) : NULL;
    int status = !line ? RN_ERROR_MEMORY : puts(line) < 0 ? fail_to_write(error) : RN_OK;
    free(line);
    json_decref(object);
    return status;
}

static int flush(rn_node *node, void *state, rn_error *error)
{
    (void)node, (void)state;
    return fflush(stdout) == 0 ? RN_OK : fail_to_write(error);
}

static const rn_node_type json_node = {
    .name = "json",
    .inputs = (const rn_port[]){{.name = "in", .types = "*"}, {0}},
    .receive = print,
    .flush = flush,
};

int cat_command(char **arguments)
{
    run current;
    int status = open_run(&current, "cat");
    if (status == RN_OK)
        status = rn_engine_register(current.engine, &json_node, &current.error);
    if (status == RN_OK)
        status = rn_engine_load_text(current.engine, "cat", graph, &current.error);
    if (status == RN_OK)
        status = perform_run(&current, arguments);
    /* The reader has seen enough, as `head` does: end as any filter would. */
    if (status == RN_ERROR_CANCELLED) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    return close_run(&current, status);
}
