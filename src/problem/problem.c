#include "problem/problem.h"

#include "problem/expression.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_small_number(const char *text) {
    const size_t digits = strspn(text, "0123456789");
    return digits >= 1 && digits <= 6 && !text[digits];
}

hs_status hs_device_parse(const char *text, const hs_origin *origin, hs_device_choice *choice, hs_error *error) {
    static const char numbered[] = "cuda:";
    const size_t prefix = sizeof numbered - 1;
    if (strcasecmp(text, "auto") == 0)
        *choice = (hs_device_choice){HS_DEVICE_AUTO, HS_UNSET};
    else if (strcasecmp(text, "cpu") == 0)
        *choice = (hs_device_choice){HS_DEVICE_CPU, HS_UNSET};
    else if (strcasecmp(text, "cuda") == 0)
        *choice = (hs_device_choice){HS_DEVICE_CUDA, HS_UNSET};
    else if (strncasecmp(text, numbered, prefix) == 0 && is_small_number(text + prefix))
        *choice = (hs_device_choice){HS_DEVICE_CUDA, (int)strtol(text + prefix, NULL, 10)};
    else
        return HS_REJECT(error, origin,
                         "unknown device \"%.100s\". Allowed: auto, cpu, cuda, or cuda:N for GPU number N", text);
    return HS_OK;
}

bool hs_problem_melts(const hs_problem *problem) {
    for (int i = 0; i < problem->material_count; i++)
        if (problem->materials[i].material_law.latent > 0) return true;
    return false;
}

const char *hs_method_name(hs_method method) {
    static const char *const names[] = {"auto", "explicit", "implicit", "rkl2", "steady"};
    return names[method];
}

void hs_problem_destroy(hs_problem *problem) {
    if (!problem) return;
    hs_expression_destroy(problem->expressions);
    free(problem->knots.items);
    free(problem->input_uses.items);
    hs_pool_free(&problem->pool);
    free(problem);
}

hs_phrase hs_position_format(const hs_problem *problem, const double position[3]) {
    const double unit = problem->units.length;
    hs_phrase place = hs_phrase_format("(%.7g, %.7g", position[0] / unit, position[1] / unit);
    if (problem->domain.dimensions == 3) hs_phrase_append(&place, ", %.7g", position[2] / unit);
    hs_phrase_append(&place, ") %s", problem->units.length_name);
    return place;
}
