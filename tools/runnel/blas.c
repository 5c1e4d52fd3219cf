/* OpenBLAS starts a thread for each core as it loads, before main. We use none of them, yet each
 * spins for 0.1 s and reserves 136 MiB, and under a memory limit retries that for ever. It counts
 * the cores that the process may use, so the process may use just one until main begins. */
#include <sched.h>

#include "program.h"

static cpu_set_t allowed;
static bool narrowed;

__attribute__((no_sanitize("address", "thread", "undefined"))) static void narrow_affinity(void)
{
    static cpu_set_t one;
    int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    CPU_SET((size_t)core, &one);
    narrowed = sched_setaffinity(0, sizeof one, &one) == 0;
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    narrow_affinity;

void restore_affinity(void)
{
    if (narrowed)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
