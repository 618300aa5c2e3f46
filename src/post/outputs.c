#include "post/outputs.h"

hs_field_choices hs_output_choices(void) {
    static const char *const names[] = {"heat_flux", "peak_temperature", "liquid_fraction", NULL};
    return names;
}
