#include "run/ranks.h"

#include <glib.h>
#include <string.h>

static uint64_t digest(const char *first, const char *const *rest, int count) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (int i = -1; i < count; i++) {
        const char *text = i < 0 ? first : rest[i];
        g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
    }
    uint64_t words[2] = {0};
    g_checksum_get_digest(sum, (guint8 *)words, &(gsize){sizeof words});
    return words[0];
}

hs_status hs_ranks_join(int count, char **arguments, const hs_warnings *warnings, hs_comm **comm, hs_error *error) {
    g_autofree char *folder = g_get_current_dir();
    return hs_comm_open(digest(folder, (const char *const *)arguments + 1, count - 1), warnings, comm, error);
}

hs_status hs_ranks_check_same_input(hs_comm *comm, const hs_problem *problem, hs_error *error) {
    if (!hs_comm_is_parallel(comm)) return HS_OK;
    const uint64_t own = digest(problem->text, &problem->physics, 1);
    uint64_t first = own;
    HS_TRY(hs_comm_broadcast(comm, &first, sizeof first, error));
    if (own == first) return HS_OK;
    return HS_REJECT(error, &(hs_origin){.file = problem->input_files[0]},
                     "ranks 0 and %d have read different versions of this, or of a file that it names; put them on a "
                     "file system that all nodes share, or set HEATSIM_MPI=off if each process is to run on its own",
                     hs_comm_rank_info(comm).rank);
}
