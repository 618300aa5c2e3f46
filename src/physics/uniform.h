// Decides whether a problem can use the four-operation formula, the back ends' fast path for one material on square 2D
// cells. It needs no mesh, so that memory can be estimated before one is built.
#pragma once

#include "problem/problem.h"

bool hs_uniform_applies(const hs_problem *problem);
