/* A file, a pipe or standard input as UTF-8 bytes: unpacked, decoded and within the size limit. */
#ifndef RN_FORMATS_SOURCE_H
#define RN_FORMATS_SOURCE_H

#include "base/buffer.h"
#include "runnel_node.h"

typedef struct rn_source rn_source;

/* The path "-" is standard input, and a NULL encoding is UTF-8. The path must outlive the source,
 * which is to be closed even after a failure. */
int rn_source_open(const char *path, const char *encoding, const rn_job *job, rn_source **opened,
                   rn_error *error);
/* Adds some more bytes to the text, or sets `ended`. */
int rn_source_read(rn_source *source, rn_buffer *text, bool *ended, rn_error *error);
/* An estimate of the whole text's size, from the part read so far. 0 for a pipe. */
size_t rn_source_expected_size(const rn_source *source);
void rn_source_close(rn_source *source);

bool rn_is_ascii(const char *text, size_t size);
bool rn_is_utf8(const char *text);
/* The error for a name that is not. */
int rn_check_utf8(const char *path, size_t line, const char *name, rn_error *error);

#endif
