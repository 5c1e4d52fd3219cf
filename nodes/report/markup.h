/* Text for the page, its plots and the terminal. Formats are ours and may hold tags; arguments
 * may come from users' files, and always stay text. */
#ifndef RN_REPORT_MARKUP_H
#define RN_REPORT_MARKUP_H

#include "base/buffer.h"
#include "runnel_node.h"

#include <stdarg.h>

/* Like printf, with these conversions alone:
 *   %s        text, escaped for elements and quoted attributes; NULL is NA
 *   %zu       a count, with commas between thousands
 *   %f %.2f   a coordinate, to a tenth; a number with that many decimals
 *   %g %.6g   a number to three significant digits, or that many; NaN is NA */
void rn_report_put(rn_buffer *out, const char *format, ...) RN_PRINTF(2, 3);
/* For a terminal, tags are left out and nothing is escaped. */
void rn_report_put_list(rn_buffer *out, bool terminal, const char *format, va_list arguments);

/* How wide Helvetica sets a text, roughly. */
double rn_report_text_width(const char *text, double font_size);
/* How many bytes of whole characters fit in a width. */
size_t rn_report_text_fit(const char *text, double font_size, double width);

#endif
