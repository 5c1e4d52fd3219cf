#include "base/file.h"

#include <errno.h>
#include <stdio.h>

enum { CHUNK = 1 << 16 };

int rn_buffer_file(rn_buffer *buffer, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno;
    char *room = NULL;
    while (!feof(file) && !ferror(file) && (room = rn_buffer_extend(buffer, CHUNK)))
        buffer->size -= CHUNK - fread(room, 1, CHUNK, file);
    int failure = ferror(file) ? errno : room ? 0 : ENOMEM;
    fclose(file);
    rn_buffer_text(buffer, "");
    return failure;
}
