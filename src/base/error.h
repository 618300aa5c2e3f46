// Reporting of failures and warnings. A function that can fail returns a status to its caller, and writes a message for
// the user.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// The values are the program's exit codes.
typedef enum { HS_OK = 0, HS_FAILED = 1, HS_BAD_INPUT = 2 } hs_status;

enum { HS_MESSAGE_SIZE = 2048 };
typedef struct {
    char message[HS_MESSAGE_SIZE];
} hs_error;

// The place in the input that a message refers to. It prints as "file:line: setting: ", without the parts that are null
// or zero.
typedef struct {
    const char *file;
    int line;
    const char *setting;
} hs_origin;

void hs_error_set(hs_error *error, const hs_origin *origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// If `status` is a failure, puts `origin` before its message. Returns `status`.
hs_status hs_error_locate(hs_status status, const hs_origin *origin, hs_error *error);

// Each of these sets the message, and evaluates to the status that the caller should return.
#define HS_FAIL(error, ...) (hs_error_set(error, NULL, __VA_ARGS__), HS_FAILED)
#define HS_REJECT(error, origin, ...) (hs_error_set(error, origin, __VA_ARGS__), HS_BAD_INPUT)
#define HS_OUT_OF_MEMORY(error) HS_FAIL(error, "out of memory")

#define HS_TRY(call)                                                                                                   \
    do {                                                                                                               \
        const hs_status tried_ = (call);                                                                               \
        if (tried_ != HS_OK) return tried_;                                                                            \
    } while (0)

// Receives each warning as it is found.
typedef struct {
    void (*receive)(void *context, const char *message);
    void *context;
} hs_warnings;

void hs_warn(const hs_warnings *warnings, const hs_origin *origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void hs_ignore_warning(void *context, const char *message);

#ifdef __cplusplus
}
#endif
