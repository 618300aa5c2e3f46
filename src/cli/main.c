// The program's entry point: parses the command line, joins any other ranks, runs the command and sets the exit code.
#include "cli/options.h"
#include "cli/signals.h"
#include "cli/warnings.h"
#include "io/store.h"
#include "run/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static hs_status execute(hs_options *options, hs_comm *comm, hs_error *error) {
    if (options->ranks == HS_ON_ALL_RANKS) options->request.comm = comm;
    if (!options->request.comm && !hs_comm_is_first(comm)) return HS_OK;
    HS_TRY(hs_io_start(error));
    const hs_status status = options->command(options, error);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    // A run prints its report only after its checkpoint is safe. The signal that stopped the run often ends the
    // report's reader too, as when a terminal closes. The exit code should then still be the signal's.
    if (hs_signals_pending()) return HS_OK;
    return status == HS_OK ? HS_FAIL(error, "cannot write the report: %s", strerror(errno)) : status;
}

// Opens /dev/null in place of any closed standard stream. A new file takes the lowest free descriptor, so with stderr
// closed, progress messages would otherwise be written into the result. The replacements are read-only, so that writing
// to a closed stream still fails.
static hs_status fill_closed_streams(hs_error *error) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            return HS_FAIL(error, "cannot open /dev/null: %s", strerror(errno));
    return HS_OK;
}

int main(int count, char **arguments) {
    HS_SCOPED(hs_pool_free) hs_pool pool = {0};
    hs_error error = {""};
    hs_comm *comm = NULL;
    hs_options options;
    const hs_status parsed = hs_options_parse(count, arguments, &pool, &options, &error);
    hs_status status = fill_closed_streams(&error);
    if (status == HS_OK) status = hs_signals_install(&error);
    if (status == HS_OK && (parsed != HS_OK || options.ranks != HS_WITHOUT_MPI))
        status = hs_ranks_join(count, arguments, &(hs_warnings){hs_print_warning, NULL}, &comm, &error);
    if (status == HS_OK) status = hs_signals_install(&error); // MPI's libraries may have replaced a handler
    if (status == HS_OK)
        status = hs_comm_agree(comm, parsed == HS_OK ? execute(&options, comm, &error) : parsed, &error);
    double interrupted = hs_signals_exit_code();
    if (status == HS_OK) status = hs_comm_max(comm, &interrupted, 1, &error);
    if (status != HS_OK && hs_comm_is_first(comm)) fprintf(stderr, "error: %s\n", error.message);
    hs_comm_close(comm);
    hs_signals_defer(false);
    return status == HS_OK ? (int)interrupted : (int)status;
}
