/* Reading values. An rn_value is a msgpack_object whose strings are terminated. */
#include <math.h>
#include <msgpack.h>
#include <string.h>

#include "runnel.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "vectors are read in place");

static const msgpack_object *object_of(const rn_value *value, msgpack_object_type type)
{
    const msgpack_object *object = (const msgpack_object *)value;
    return object && object->type == type ? object : NULL;
}

rn_kind rn_value_kind(const rn_value *value)
{
    switch (value ? ((const msgpack_object *)value)->type : MSGPACK_OBJECT_NIL) {
    case MSGPACK_OBJECT_BOOLEAN: return RN_FLAG;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return RN_NUMBER;
    case MSGPACK_OBJECT_STR: return RN_TEXT;
    case MSGPACK_OBJECT_BIN: return RN_BYTES;
    case MSGPACK_OBJECT_ARRAY: return RN_LIST;
    case MSGPACK_OBJECT_MAP: return RN_MAP;
    default: return RN_NOTHING;
    }
}

bool rn_value_flag(const rn_value *value)
{
    const msgpack_object *object = object_of(value, MSGPACK_OBJECT_BOOLEAN);
    return object && object->via.boolean;
}

double rn_value_number(const rn_value *value)
{
    if (rn_value_kind(value) != RN_NUMBER)
        return NAN;
    const msgpack_object *object = (const msgpack_object *)value;
    if (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        return (double)object->via.u64;
    return object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER ? (double)object->via.i64
                                                           : object->via.f64;
}

const char *rn_value_text(const rn_value *value)
{
    const msgpack_object *object = object_of(value, MSGPACK_OBJECT_STR);
    return object ? object->via.str.ptr : NULL;
}

const void *rn_value_bytes(const rn_value *value, size_t *size)
{
    const msgpack_object *object = object_of(value, MSGPACK_OBJECT_BIN);
    *size = object ? object->via.bin.size : 0;
    return object ? object->via.bin.ptr : NULL;
}

size_t rn_value_count(const rn_value *value)
{
    const msgpack_object *object = (const msgpack_object *)value;
    switch (rn_value_kind(value)) {
    case RN_LIST: return object->via.array.size;
    case RN_MAP: return object->via.map.size;
    case RN_BYTES: return object->via.bin.size / sizeof(double);
    default: return 0;
    }
}

const rn_value *rn_value_at(const rn_value *list_or_map, size_t index)
{
    const msgpack_object *list = object_of(list_or_map, MSGPACK_OBJECT_ARRAY);
    const msgpack_object *map = object_of(list_or_map, MSGPACK_OBJECT_MAP);
    if (list && index < list->via.array.size)
        return (const rn_value *)&list->via.array.ptr[index];
    return map && index < map->via.map.size ? (const rn_value *)&map->via.map.ptr[index].val : NULL;
}

const char *rn_value_key(const rn_value *map, size_t index)
{
    const msgpack_object *object = object_of(map, MSGPACK_OBJECT_MAP);
    if (!object || index >= object->via.map.size)
        return NULL;
    return rn_value_text((const rn_value *)&object->via.map.ptr[index].key);
}

const rn_value *rn_value_get(const rn_value *map, const char *key)
{
    const msgpack_object *object = object_of(map, MSGPACK_OBJECT_MAP);
    size_t length = strlen(key);
    for (size_t i = 0; object && i < object->via.map.size; i++) {
        const msgpack_object_kv *entry = &object->via.map.ptr[i];
        if (entry->key.type == MSGPACK_OBJECT_STR && entry->key.via.str.size == length &&
            memcmp(entry->key.via.str.ptr, key, length) == 0)
            return (const rn_value *)&entry->val;
    }
    return NULL;
}

bool rn_value_copy_vector(const rn_value *value, double *numbers)
{
    size_t size = 0;
    const void *bytes = rn_value_bytes(value, &size);
    if (rn_value_kind(value) == RN_BYTES && size % sizeof(double) == 0) {
        if (size > 0)
            memcpy(numbers, bytes, size);
        return true;
    }
    const msgpack_object *list = object_of(value, MSGPACK_OBJECT_ARRAY);
    for (size_t i = 0; list && i < list->via.array.size; i++) {
        const rn_value *item = (const rn_value *)&list->via.array.ptr[i];
        if (rn_value_kind(item) != RN_NUMBER && !object_of(item, MSGPACK_OBJECT_NIL))
            return false;
        numbers[i] = rn_value_number(item);
    }
    return list != NULL;
}

const rn_value *rn_frame_get(const rn_frame *frame, const char *key)
{
    return rn_value_get(rn_frame_root(frame), key);
}

const char *rn_frame_text(const rn_frame *frame, const char *key)
{
    return rn_value_text(rn_frame_get(frame, key));
}

double rn_frame_number(const rn_frame *frame, const char *key)
{
    return rn_value_number(rn_frame_get(frame, key));
}

bool rn_frame_flag(const rn_frame *frame, const char *key)
{
    return rn_value_flag(rn_frame_get(frame, key));
}
