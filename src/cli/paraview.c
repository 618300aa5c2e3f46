// `heatsim paraview`: writes the XDMF file for an existing result.
#include "io/paraview.h"
#include "cli/commands.h"
#include "io/identify.h"
#include "io/optional_file.h"

#include <unistd.h>

hs_status hs_command_paraview(const hs_options *options, hs_error *error) {
    HS_SCOPED(hs_files_close) hs_files files;
    HS_TRY(hs_files_name(&files, options->request.config, error));
    // A run may be using the result's lock and temporary file, so this uses a temporary name of its own.
    const char *temporary = hs_pool_print(&files.pool, "%s/.heatsim-%ld", files.folder, (long)getpid());
    if (!temporary) return HS_OUT_OF_MEMORY(error);
    hs_status status = hs_paraview_write(files.result, temporary, files.paraview, error);
    const hs_optional_file xdmf_file = {.path = files.paraview, .is_ours = hs_is_paraview_file};
    if (status == HS_OK) status = hs_optional_file_check(&xdmf_file, error);
    if (status == HS_OK) status = hs_file_rename(temporary, files.paraview, error);
    if (status == HS_OK)
        puts(files.paraview);
    else
        unlink(temporary);
    return status;
}
