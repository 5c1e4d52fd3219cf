/* A folder of its own for each test, as cmocka's state. */
#ifndef RN_TESTS_SCRATCH_H
#define RN_TESTS_SCRATCH_H

#include <stddef.h>

#define rn_scratch_test(test) \
    cmocka_unit_test_setup_teardown(test, rn_scratch_make, rn_scratch_remove)

int rn_scratch_make(void **folder);
int rn_scratch_remove(void **folder);
/* The path of a name in the folder. It lasts for the next few calls. */
const char *rn_scratch_path(const char *folder, const char *name);
void rn_scratch_write(const char *folder, const char *name, const void *bytes, size_t size);
/* The file's size. It must fit the room. */
size_t rn_scratch_read(const char *folder, const char *name, void *bytes, size_t room);

#endif
