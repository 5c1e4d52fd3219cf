/* Names are bytes, but JSON, XML and DOT must be UTF-8. */
#ifndef RN_BASE_TEXT_H
#define RN_BASE_TEXT_H

#include "base/buffer.h"

/* Adds the text, with each byte that is not UTF-8 spelled \xNN. */
void rn_buffer_utf8(rn_buffer *buffer, const char *text);
/* The same, also escaped for an element or a quoted attribute of XML, SVG or HTML. */
void rn_buffer_markup(rn_buffer *buffer, const char *text);

#endif
