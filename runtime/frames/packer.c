/* Writing frames. Lists and maps get the widest header, so that their counts can be filled in
 * when they close. */
#include <endian.h>
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "runtime/frames/frame.h"

enum { LIST_32 = 0xdd, MAP_32 = 0xdf, BIN_32 = 0xc6, WIDE_HEADER = 5 };
/* Shorter bins cost less to copy than to pad. */
enum { ALIGNED_FROM = 4096 };

typedef struct container {
    size_t offset;
    uint32_t count;
    bool is_map;
} container;

struct rn_packer {
    rn_buffer buffer;
    msgpack_packer encoder;
    size_t depth;
    container open[RN_NESTING_LIMIT];
};

static int append(void *buffer, const char *bytes, size_t size)
{
    rn_buffer_add(buffer, bytes, size);
    return 0;
}

static bool is_working(const rn_packer *packer)
{
    return packer && !packer->buffer.failed;
}

static bool is_in_map(const rn_packer *packer)
{
    return is_working(packer) && packer->open[packer->depth - 1].is_map;
}

static void add_text(rn_packer *packer, const char *text)
{
    if (text)
        msgpack_pack_str_with_body(&packer->encoder, text, strlen(text));
    else
        msgpack_pack_nil(&packer->encoder);
}

static void set_wide_header(char *header, uint8_t first, size_t count)
{
    uint32_t big_endian = htobe32((uint32_t)count);
    memcpy(header, &first, 1);
    memcpy(header + 1, &big_endian, sizeof big_endian);
}

/* Writes the key, if one is due. False if the packer has failed. */
static bool begin_value(rn_packer *packer, const char *key)
{
    if (!is_working(packer))
        return false;
    if (is_in_map(packer))
        add_text(packer, key);
    packer->open[packer->depth - 1].count++;
    return true;
}

static void open_container(rn_packer *packer, bool is_map)
{
    packer->buffer.failed |= packer->depth == RN_NESTING_LIMIT;
    if (rn_buffer_extend(&packer->buffer, WIDE_HEADER))
        packer->open[packer->depth++] = (container){packer->buffer.size - WIDE_HEADER, 0, is_map};
}

static void close_container(rn_packer *packer)
{
    const container *last = &packer->open[--packer->depth];
    set_wide_header(packer->buffer.bytes + last->offset, last->is_map ? MAP_32 : LIST_32,
                    last->count);
}

rn_packer *rn_pack_begin(const char *type)
{
    rn_packer *packer = calloc(1, sizeof *packer);
    if (!packer)
        return NULL;
    msgpack_packer_init(&packer->encoder, &packer->buffer, append);
    open_container(packer, true);
    rn_pack_text(packer, "type", type);
    return packer;
}

rn_packer *rn_pack_error(const rn_error *error)
{
    char text[sizeof *error];
    rn_packer *packer = rn_pack_begin("error");
    rn_pack_text(packer, "message", rn_error_text(error, text, sizeof text));
    return packer;
}

void rn_pack_flag(rn_packer *packer, const char *key, bool flag)
{
    if (begin_value(packer, key))
        (flag ? msgpack_pack_true : msgpack_pack_false)(&packer->encoder);
}

void rn_pack_integer(rn_packer *packer, const char *key, int64_t integer)
{
    if (begin_value(packer, key))
        msgpack_pack_int64(&packer->encoder, integer);
}

void rn_pack_number(rn_packer *packer, const char *key, double number)
{
    if (begin_value(packer, key))
        msgpack_pack_double(&packer->encoder, number);
}

void rn_pack_text(rn_packer *packer, const char *key, const char *text)
{
    if ((text || !is_in_map(packer)) && begin_value(packer, key))
        add_text(packer, text);
}

void rn_pack_texts(rn_packer *packer, const char *key, const char *const *texts, size_t count)
{
    if (!begin_value(packer, key))
        return;
    msgpack_pack_array(&packer->encoder, count);
    for (size_t i = 0; i < count; i++)
        add_text(packer, texts[i]);
}

static char *add_bin(rn_packer *packer, const char *key, size_t size)
{
    if (!begin_value(packer, key))
        return NULL;
    packer->buffer.failed |= size > UINT32_MAX;
    char *header = rn_buffer_extend(&packer->buffer, WIDE_HEADER + size);
    if (!header)
        return NULL;
    set_wide_header(header, BIN_32, size);
    return header + WIDE_HEADER;
}

/* Pads a map, so that the numbers of the bin under `key` can be used in place. */
static void align_next_bin(rn_packer *packer, const char *key)
{
    size_t key_length = strlen(key);
    size_t key_header = key_length < 32 ? 1 : 2;
    size_t start = packer->buffer.size + key_header + key_length + WIDE_HEADER;
    /* An entry with an empty key takes two bytes, and one more for each space. */
    if (start % sizeof(double) != 0)
        rn_pack_text(packer, "", &"       "[(start + 1) % sizeof(double)]);
}

void rn_pack_bytes(rn_packer *packer, const char *key, const void *bytes, size_t size)
{
    if (size >= ALIGNED_FROM && is_in_map(packer))
        align_next_bin(packer, key);
    char *room = add_bin(packer, key, size);
    if (room && size > 0)
        memcpy(room, bytes, size);
}

void rn_pack_vector(rn_packer *packer, const char *key, const double *numbers, size_t count)
{
    rn_pack_bytes(packer, key, numbers, count * sizeof *numbers);
}

double *rn_pack_reserve(rn_packer *packer, const char *key, size_t count)
{
    if (!is_in_map(packer))
        return NULL;
    align_next_bin(packer, key);
    return (double *)(void *)add_bin(packer, key, count * sizeof(double));
}

void rn_pack_value(rn_packer *packer, const char *key, const rn_value *value)
{
    if (!value)
        rn_pack_text(packer, key, NULL);
    else if (begin_value(packer, key))
        msgpack_pack_object(&packer->encoder, *(const msgpack_object *)value);
}

void rn_pack_open_list(rn_packer *packer, const char *key)
{
    if (begin_value(packer, key))
        open_container(packer, false);
}

void rn_pack_open_map(rn_packer *packer, const char *key)
{
    if (begin_value(packer, key))
        open_container(packer, true);
}

void rn_pack_close(rn_packer *packer)
{
    if (is_working(packer) && packer->depth > 1)
        close_container(packer);
}

rn_frame *rn_pack_end(rn_packer *packer)
{
    if (!packer)
        return NULL;
    while (is_working(packer) && packer->depth > 0)
        close_container(packer);
    rn_buffer buffer = packer->buffer;
    free(packer);
    char *bytes = buffer.failed ? NULL : realloc(buffer.bytes, buffer.size);
    if (bytes)
        return rn_frame_adopt(bytes, buffer.size);
    rn_buffer_free(&buffer);
    return NULL;
}
