#include "base/text.h"

#include <stdint.h>

/* The bytes in the first character; 0 unless it is UTF-8, and one that XML allows above ASCII. */
static size_t character_size(const char *text)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code < lowest[size] || code > 0x10ffff || reserved ? 0 : size;
}

static size_t add_odd_byte(rn_buffer *buffer, const char *text)
{
    rn_buffer_format(buffer, "\\x%02X", (unsigned char)*text);
    return 1;
}

/* Adds a run of characters that need no care, or else one odd byte. Returns the bytes taken. */
static size_t add_run(rn_buffer *buffer, const char *text, bool (*is_plain)(char))
{
    size_t run = 0, size = 0;
    while (text[run] && is_plain(text[run]) && (size = character_size(text + run)) > 0)
        run += size;
    rn_buffer_add(buffer, text, run);
    return run > 0 ? run : add_odd_byte(buffer, text);
}

static bool is_any(char character)
{
    (void)character;
    return true;
}

void rn_buffer_utf8(rn_buffer *buffer, const char *text)
{
    rn_buffer_text(buffer, "");
    while (*text)
        text += add_run(buffer, text, is_any);
}

static const char *entity(char character)
{
    switch (character) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    case '\'': return "&#39;";
    case '\t': return "&#9;";
    case '\n': return "&#10;";
    case '\r': return "&#13;";
    default: return NULL;
    }
}

static bool is_plain_markup(char character)
{
    return (unsigned char)character >= ' ' && !entity(character);
}

void rn_buffer_markup(rn_buffer *buffer, const char *text)
{
    rn_buffer_text(buffer, "");
    while (*text) {
        if (entity(*text))
            rn_buffer_text(buffer, entity(*text++));
        else
            text += add_run(buffer, text, is_plain_markup);
    }
}
