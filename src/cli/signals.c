#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

// A handler can reach nothing but globals.
static atomic_bool deferred;
static atomic_int exit_code;

static void receive(int number) {
    if (!deferred) _exit(128 + number);
    exit_code = 128 + number;
}

hs_status hs_signals_install(hs_error *error) {
    const struct sigaction stop = {.sa_handler = receive, .sa_flags = SA_RESTART}, ignore = {.sa_handler = SIG_IGN};
    // A file-size limit, or a reader of the progress that goes away, must fail a write and not kill the run.
    if (sigaction(SIGINT, &stop, NULL) || sigaction(SIGTERM, &stop, NULL) || sigaction(SIGXFSZ, &ignore, NULL) ||
        sigaction(SIGPIPE, &ignore, NULL))
        return HS_FAIL(error, "cannot handle signals: %s", strerror(errno));
    return HS_OK;
}

void hs_signals_defer(bool defer) {
    deferred = defer;
}
bool hs_signals_pending(void) {
    return exit_code != 0;
}
int hs_signals_exit_code(void) {
    return exit_code;
}
