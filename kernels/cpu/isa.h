// What the CPU back end's two precisions share.
#pragma once

#include "backend.h"

extern const hs_backend hs_cpu_backend_f32, hs_cpu_backend_f64;

// The instruction set itself, or for HS_ISA_BEST the one that this machine gets.
hs_isa hs_cpu_resolve(hs_isa isa);
