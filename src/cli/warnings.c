#include "cli/warnings.h"

#include <stdio.h>
#include <string.h>

void hs_print_warning(void *context, const char *message) {
    hs_warning_log *log = context;
    if (!log || !log->is_quiet) fprintf(stderr, "warning: %s\n", message);
    if (!log) return;
    const size_t used = strlen(log->text);
    snprintf(log->text + used, sizeof log->text - used, "%sWarning: %s", used ? "\n" : "", message);
}

void hs_print_notice(void *context, const char *message) {
    (void)context;
    fprintf(stderr, "%s\n", message);
}
