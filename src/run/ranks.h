// Groups a launcher's processes into runs, and checks that the ranks of a run have the same input.
#pragma once

#include "comm/comm.h"
#include "problem/problem.h"

// Joins the launcher's processes that have the same command line and working directory as this one. The other processes
// form separate runs.
hs_status hs_ranks_join(int count, char **arguments, const hs_warnings *warnings, hs_comm **comm, hs_error *error);
// Fails if the config, or a file that it names, differs between the ranks.
hs_status hs_ranks_check_same_input(hs_comm *comm, const hs_problem *problem, hs_error *error);
