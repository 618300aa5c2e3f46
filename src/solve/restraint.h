// Keeps Newton's method from leaping over the answer, where a load bends back and forth with temperature.
#pragma once

#include "solve/balance.h"

// Fits the jumps of the powers in balance->knots to the method, and sends those knots to the device.
hs_status hs_restraint_prepare(hs_balance *balance, hs_method method, hs_error *error);
// Each cell is about to warm by `factor` times its change, plus `shift`. This cuts short the changes that go too far,
// and says whether there were any.
hs_status hs_restraint_apply(hs_balance *balance, double factor, double shift, bool *restrained, hs_error *error);
