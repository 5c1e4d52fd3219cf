/* Values of frames as JSON. Each function gives NULL without memory, and takes over the JSON that
 * it is given, so that only the last result needs checking. */
#ifndef RN_BASE_JSON_H
#define RN_BASE_JSON_H

#include <jansson.h>

#include "base/buffer.h"
#include "runnel.h"

json_t *rn_json_value(const rn_value *value);
json_t *rn_json_text(const char *text);
json_t *rn_json_append(json_t *list, json_t *item);
json_t *rn_json_put(json_t *map, const char *key, json_t *item);
/* Adds the JSON's text and a line end. `layout` is Jansson's flags. RN_OK or RN_ERROR_MEMORY. */
int rn_json_write(json_t *json, size_t layout, rn_buffer *text);

#endif
