// A short text that is passed by value, to become part of a message. Whatever does not fit is cut off.
#pragma once

typedef struct {
    char text[1024];
} hs_phrase;

hs_phrase hs_phrase_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
void hs_phrase_append(hs_phrase *phrase, const char *format, ...) __attribute__((format(printf, 2, 3)));
