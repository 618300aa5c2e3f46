// The list of output fields.
#pragma once

#include "problem/output.h"

hs_field_choices hs_output_choices(void);
