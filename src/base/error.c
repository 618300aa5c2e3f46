#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 3, 0))) static void format_message(char *message, const hs_origin *origin,
                                                                 const char *format, va_list arguments) {
    enum { MAX_NAME_BYTES = HS_MESSAGE_SIZE / 4 }; // limits each name, to leave room for the message itself
    int used = 0;
    if (origin && origin->file) {
        used = origin->line > 0
                   ? snprintf(message, HS_MESSAGE_SIZE, "%.*s:%d: ", MAX_NAME_BYTES, origin->file, origin->line)
                   : snprintf(message, HS_MESSAGE_SIZE, "%.*s: ", MAX_NAME_BYTES, origin->file);
    }
    if (origin && origin->setting)
        used += snprintf(message + used, (size_t)(HS_MESSAGE_SIZE - used), "%.*s: ", MAX_NAME_BYTES, origin->setting);
    vsnprintf(message + used, (size_t)(HS_MESSAGE_SIZE - used), format, arguments);
}

void hs_error_set(hs_error *error, const hs_origin *origin, const char *format, ...) {
    hs_error composed; // separate from `error`, whose old message may be an argument
    va_list arguments;
    va_start(arguments, format);
    format_message(composed.message, origin, format, arguments);
    va_end(arguments);
    *error = composed;
}

hs_status hs_error_locate(hs_status status, const hs_origin *origin, hs_error *error) {
    if (status != HS_OK) hs_error_set(error, origin, "%s", error->message);
    return status;
}

void hs_warn(const hs_warnings *warnings, const hs_origin *origin, const char *format, ...) {
    char message[HS_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(message, origin, format, arguments);
    va_end(arguments);
    warnings->receive(warnings->context, message);
}

void hs_ignore_warning(void *context, const char *message) {
    (void)context, (void)message;
}
