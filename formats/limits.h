/* What one input file may hold. docs/inputs.md states these. */
#ifndef RN_FORMATS_LIMITS_H
#define RN_FORMATS_LIMITS_H

#include <stddef.h>

#define RN_MAX_LINE_BYTES ((size_t)32 << 20)
#define RN_MAX_LINES ((size_t)20000000)
#define RN_MAX_COLUMNS ((size_t)1000000)
#define RN_MAX_FILE_BYTES ((size_t)4 << 30) /* unpacked */
#define RN_MAX_VALUES ((size_t)500000000)

#endif
