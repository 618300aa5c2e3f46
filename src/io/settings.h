// The settings that a resumed run must share with its result, as lines of "setting = value".
#pragma once

#include "problem/problem.h"

// The problem's physics, and whatever else decides which datasets a result has. Valid UTF-8, to be freed with g_free.
char *hs_settings_describe(const hs_problem *problem);
// Refuses to resume the result at `path` if the two differ, and names the first setting that does.
hs_status hs_settings_compare(const char *path, const char *before, const char *now, hs_error *error);
