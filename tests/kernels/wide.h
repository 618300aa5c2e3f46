// A back end's `create` for the CPU kernels with 64-byte vectors, built for any processor.
#pragma once

#include "backend.h"

hs_status create_wide_f32(const hs_engine_spec *spec, hs_engine **engine, hs_error *error);
hs_status create_wide_f64(const hs_engine_spec *spec, hs_engine **engine, hs_error *error);
