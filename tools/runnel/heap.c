/* Tunes malloc, which belongs to the process and so is not the library's to set. */
#include <malloc.h>
#include <sys/sysinfo.h>

#include "program.h"

enum { CORES_A_HEAP = 4 };

void tune_heap(bool live)
{
    /* Work takes and frees large arrays in turn: reusing them saves their page faults. */
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_TOP_PAD, 8 << 20);
    /* With few heaps, what one node has freed serves the next. A live run keeps one for each
     * thread, so that no answer waits for a refit. */
    if (!live)
        mallopt(M_ARENA_MAX, 1 + get_nprocs() / CORES_A_HEAP);
}
