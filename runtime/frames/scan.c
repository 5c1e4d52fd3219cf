#include "runtime/frames/frame.h"

typedef enum shape { INVALID, FIXED, TEXT, BYTES, LIST, MAP } shape;

typedef struct header {
    shape shape;
    uint8_t length_size; /* bytes of length after the first */
    uint8_t length;      /* added to those */
} header;

static header header_of(uint8_t first)
{
    static const header from_c0[] = {
        {FIXED, 0, 0}, {INVALID, 0, 0}, {FIXED, 0, 0}, {FIXED, 0, 0}, /* nil, -, false, true */
        {BYTES, 1, 0}, {BYTES, 2, 0},   {BYTES, 4, 0},                /* bin */
        {BYTES, 1, 1}, {BYTES, 2, 1},   {BYTES, 4, 1},                /* ext */
        {FIXED, 0, 4}, {FIXED, 0, 8},                                 /* float */
        {FIXED, 0, 1}, {FIXED, 0, 2},   {FIXED, 0, 4}, {FIXED, 0, 8}, /* uint */
        {FIXED, 0, 1}, {FIXED, 0, 2},   {FIXED, 0, 4}, {FIXED, 0, 8}, /* int */
        {FIXED, 0, 2}, {FIXED, 0, 3},   {FIXED, 0, 5}, {FIXED, 0, 9}, {FIXED, 0, 17}, /* fixext */
        {TEXT, 1, 0},  {TEXT, 2, 0},    {TEXT, 4, 0},                                 /* str */
        {LIST, 2, 0},  {LIST, 4, 0},    {MAP, 2, 0},   {MAP, 4, 0},
    };
    if (first < 0x80 || first >= 0xe0)
        return (header){FIXED, 0, 0};
    if (first < 0xa0)
        return (header){first < 0x90 ? MAP : LIST, 0, first & 0x0f};
    return first < 0xc0 ? (header){TEXT, 0, first & 0x1f} : from_c0[first - 0xc0];
}

static void count_value(rn_scan *scan)
{
    while (scan->depth > 0 && --scan->awaited[scan->depth - 1] == 0)
        scan->depth--;
    scan->whole = scan->depth == 0;
}

int rn_frame_scan(rn_scan *restrict scan, const void *bytes, size_t size, size_t size_limit,
                  rn_error *error)
{
    while (!scan->whole && scan->size < size) {
        const uint8_t *at = (const uint8_t *)bytes + scan->size;
        header head = header_of(*at);
        if (head.shape == INVALID)
            return rn_fail(error, RN_ERROR_INPUT, "byte %zu of the frame is not MessagePack",
                           scan->size);
        size_t end = scan->size + 1 + head.length_size;
        if (end > size)
            break;
        uint64_t length = 0;
        for (size_t i = 1; i <= head.length_size; i++)
            length = length << 8 | at[i];
        length = (length + head.length) * (head.shape == MAP ? 2 : 1);
        /* A value takes at least a byte, so this bounds lists and maps too. */
        if (end + length > size_limit)
            return rn_fail(error, RN_ERROR_INPUT, "the frame is larger than the limit of %zu bytes",
                           size_limit);
        bool opens = head.shape >= LIST;
        if (!opens && end + length > size)
            break;
        if (opens && scan->depth == RN_NESTING_LIMIT)
            return rn_fail(error, RN_ERROR_INPUT, "the frame is nested deeper than %d levels",
                           RN_NESTING_LIMIT);
        scan->size = opens ? end : end + length;
        scan->values++;
        scan->text_bytes += head.shape == TEXT ? length + 1 : 0;
        if (opens && length > 0)
            scan->awaited[scan->depth++] = length;
        else
            count_value(scan);
    }
    return RN_OK;
}
