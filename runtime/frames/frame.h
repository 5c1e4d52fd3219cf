/* Frames from the inside: finding them in a byte stream, and what the channels read of them. */
#ifndef RN_RUNTIME_FRAME_H
#define RN_RUNTIME_FRAME_H

#include "runnel_node.h"

enum { RN_NESTING_LIMIT = 30 }; /* msgpack-c itself stops at 32 */

/* A walk over one frame's headers. msgpack-c allocates whatever a header declares, so nothing is
 * decoded before all of it has been seen. Starts as {0}. */
typedef struct rn_scan {
    bool whole;
    size_t size;       /* bytes walked so far; the frame's size once whole */
    size_t values;     /* each takes 24 bytes when decoded */
    size_t text_bytes; /* with a terminator for each string */
    size_t depth;
    uint64_t awaited[RN_NESTING_LIMIT]; /* the values still to come in each open list or map */
} rn_scan;

/* Walks on over the `size` bytes that have come of a frame; call it again when there are more.
 * RN_ERROR_INPUT if they are not MessagePack, or if the frame is known to pass `size_limit`. */
int rn_frame_scan(rn_scan *scan, const void *bytes, size_t size, size_t size_limit,
                  rn_error *error);
/* Copies and decodes the bytes of a whole scan. */
int rn_frame_from_scan(const rn_scan *scan, const void *bytes, rn_frame **frame, rn_error *error);
/* Takes over malloc'd bytes that we encoded. NULL without memory, or if they are no frame. */
__attribute__((nonnull)) rn_frame *rn_frame_adopt(char *bytes, size_t size);

/* Begins an "error" frame, with the error as its `message`. */
rn_packer *rn_pack_error(const rn_error *error);

size_t rn_frame_memory(const rn_frame *frame);
/* True if `old` is a provisional result of the same type and key. */
bool rn_frame_replaces(const rn_frame *frame, const rn_frame *old);
bool rn_frame_is_result(const rn_frame *frame);
bool rn_frame_is_provisional(const rn_frame *frame);

#endif
