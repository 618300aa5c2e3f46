#include "base/phrase.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

hs_phrase hs_phrase_format(const char *format, ...) {
    hs_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

void hs_phrase_append(hs_phrase *phrase, const char *format, ...) {
    const size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}
