#include "cli/commands.h"
#include "cli/signals.h"
#include "io/store.h"

#include <errno.h>
#include <string.h>

static hs_status dispatch(const hs_options *options, hs_error *error) {
    switch (options->command) {
    case HS_HELP:
        hs_options_print_help(stdout);
        break;
    case HS_SHOW_VERSION:
        puts("heatsim " HS_VERSION);
        break;
    case HS_RUN:
        return hs_command_run(options, error);
    case HS_CHECK:
        return hs_command_check(options, error);
    case HS_VIEW:
        return hs_command_view(options, error);
    case HS_EXAMPLE:
        return hs_command_example(options, error);
    case HS_PARAVIEW:
        return hs_command_paraview(options, error);
    case HS_DEVICES:
        return hs_command_devices(options, error);
    case HS_MATERIALS:
        return hs_command_materials(options, error);
    case HS_BENCH:
        return hs_command_bench(options, error);
    }
    return HS_OK;
}

static hs_status execute(int count, char **arguments, hs_pool *pool, hs_error *error) {
    hs_options options;
    HS_TRY(hs_signals_install(error));
    HS_TRY(hs_options_parse(count, arguments, pool, &options, error));
    HS_TRY(hs_io_start(error));
    HS_TRY(dispatch(&options, error));
    if (fflush(stdout) != 0 || ferror(stdout)) return HS_FAIL(error, "cannot write the report: %s", strerror(errno));
    return HS_OK;
}

int main(int count, char **arguments) {
    hs_pool pool = {0};
    hs_error error = {""};
    const hs_status status = execute(count, arguments, &pool, &error);
    hs_pool_free(&pool);
    if (status == HS_OK) return hs_signals_exit_code();
    fprintf(stderr, "error: %s\n", error.message);
    return (int)status;
}
