/* Whole files of our own formats. */
#ifndef RN_BASE_FILE_H
#define RN_BASE_FILE_H

#include "base/buffer.h"

/* Adds the content of a file or a pipe. Returns 0, or the errno of the failure. */
int rn_buffer_file(rn_buffer *buffer, const char *path);

#endif
