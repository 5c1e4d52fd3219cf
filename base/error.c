#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runnel_node.h"

const char *rn_status_text(int status)
{
    switch (status) {
    case RN_OK: return "done";
    case RN_ERROR_MEMORY: return "out of memory";
    case RN_ERROR_INPUT: return "bad input";
    case RN_ERROR_USAGE: return "wrong usage";
    case RN_ERROR_GRAPH: return "bad graph";
    case RN_ERROR_SYSTEM: return "system error";
    case RN_ERROR_CANCELLED: return "cancelled";
    case RN_ERROR_FULL: return "the engine's input is full";
    default: return "unknown error";
    }
}

const char *rn_error_text(const rn_error *error, char *text, size_t size)
{
    const char *place = error->file[0] ? error->file : error->node;
    char line[32] = "";
    if (error->line > 0)
        snprintf(line, sizeof line, ":%zu", error->line);
    snprintf(text, size, "%s%s%s%s%s%s", place, line, place[0] ? ": " : "",
             error->message[0] ? error->message : rn_status_text(error->code),
             error->remedy[0] ? "; " : "", error->remedy);
    return text;
}

RN_PRINTF(5, 0)
static void fill(rn_error *error, int code, const char *file, size_t line, const char *format,
                 va_list arguments)
{
    /* Built apart, so that the arguments may point into the old error. */
    rn_error filled = {.code = code, .line = line};
    snprintf(filled.file, sizeof filled.file, "%s", file ? file : "");
    vsnprintf(filled.message, sizeof filled.message, format, arguments);
    if (error)
        *error = filled;
}

int rn_fail(rn_error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, code, NULL, 0, format, arguments);
    va_end(arguments);
    return code;
}

int rn_fail_at(rn_error *error, const char *file, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, RN_ERROR_INPUT, file, line, format, arguments);
    va_end(arguments);
    return RN_ERROR_INPUT;
}

int rn_fail_system(rn_error *error, const char *file, const char *action, int errno_value)
{
    int code = errno_value == ENOMEM ? RN_ERROR_MEMORY : RN_ERROR_SYSTEM;
    char reason[128];
    rn_fail_at(error, file, 0, "cannot %s: %s", action,
               strerror_r(errno_value, reason, sizeof reason));
    if (error)
        error->code = code;
    return code;
}

int rn_remedy(rn_error *error, int code, const char *format, ...)
{
    if (!error)
        return code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->remedy, sizeof error->remedy, format, arguments);
    va_end(arguments);
    return code;
}
