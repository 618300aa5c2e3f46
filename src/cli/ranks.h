// What makes several processes one run.
#pragma once

#include "cli/options.h"

// Joins the processes of a launcher that have this command line and this working directory. Those with another are
// another run.
hs_status hs_ranks_join(int count, char **arguments, hs_comm **comm, hs_error *error);
// Rejects a config, or a file that it names, that is not the same on every node.
hs_status hs_ranks_compare(hs_comm *comm, const hs_problem *problem, hs_error *error);
