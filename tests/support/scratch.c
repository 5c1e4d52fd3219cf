#include "tests/support/scratch.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/check.h"

int rn_scratch_make(void **folder)
{
    const char *parent = getenv("TMPDIR");
    *folder = strdup(rn_scratch_path(parent ? parent : P_tmpdir, "runnel-test-XXXXXX"));
    return *folder && mkdtemp(*folder) ? 0 : -1;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int rn_scratch_remove(void **folder)
{
    int result = nftw(*folder, remove_one, 16, FTW_DEPTH | FTW_PHYS);
    free(*folder);
    return result;
}

const char *rn_scratch_path(const char *folder, const char *name)
{
    static char paths[4][PATH_MAX];
    static size_t next;
    char *path = paths[next++ % 4];
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

void rn_scratch_write(const char *folder, const char *name, const void *bytes, size_t size)
{
    FILE *file = fopen(rn_scratch_path(folder, name), "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

size_t rn_scratch_read(const char *folder, const char *name, void *bytes, size_t room)
{
    FILE *file = fopen(rn_scratch_path(folder, name), "r");
    assert_non_null(file);
    size_t size = fread(bytes, 1, room, file);
    assert_true(feof(file));
    fclose(file);
    return size;
}
