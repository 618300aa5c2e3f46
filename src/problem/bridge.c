#include "problem/bridge.h"

static double temperature_of(const hs_boundary *boundary) {
    return hs_value_at(&boundary->values[HS_FAR_TEMPERATURE], NULL, 0);
}

static const hs_boundary *first_on(const hs_problem *problem, hs_bridge_face face) {
    int index = 0;
    while (problem->bridge->faces[index] != face) index++;
    return &problem->boundaries[index];
}

double hs_bridge_temperature(const hs_problem *problem, hs_bridge_face face) {
    return temperature_of(first_on(problem, face));
}

double hs_bridge_difference(const hs_problem *problem) {
    return hs_bridge_temperature(problem, HS_INSIDE_FACE) - hs_bridge_temperature(problem, HS_OUTSIDE_FACE);
}

double hs_bridge_unit_flow(const hs_problem *problem) {
    return hs_bridge_difference(problem) * (hs_bridge_is_linear(problem) ? problem->domain.size[2] : 1);
}

static hs_status check_boundary(const hs_problem *problem, int index, hs_error *error) {
    const hs_boundary *boundary = &problem->boundaries[index];
    const hs_bridge_face face = problem->bridge->faces[index];
    const hs_origin *origin = &boundary->origin;
    const bool has_film = boundary->held || !hs_value_is_zero(&boundary->values[HS_LAW_convection]);
    bool has_other_law = boundary->nonlinear;
    for (int law = 0; law < HS_BOUNDARY_LAWS; law++)
        has_other_law |= law != HS_LAW_convection && !hs_value_is_zero(&boundary->values[law]);
    if (face == HS_OTHER_FACE && !has_film && !has_other_law) return HS_OK;
    if (face == HS_OTHER_FACE)
        return HS_REJECT(error, origin,
                         "heat passes through this boundary, so it must be in bridge.inside or in bridge.outside");
    if (has_other_law || !has_film)
        return HS_REJECT(error, origin,
                         "a boundary of a bridge needs `resistance` or `convection` that does not depend on T, or else "
                         "`temperature`, and nothing more; a surface resistance includes the radiation");
    if (boundary->values[HS_FAR_TEMPERATURE].of_position)
        return HS_REJECT(error, origin, "the temperature on each side of a bridge must be one number");
    if (temperature_of(boundary) == hs_bridge_temperature(problem, face)) return HS_OK;
    return HS_REJECT(error, origin, "is at %g, but %s is at %g; all of a bridge's %s must have one temperature",
                     temperature_of(boundary), first_on(problem, face)->name, hs_bridge_temperature(problem, face),
                     face == HS_INSIDE_FACE ? "inside" : "outside");
}

hs_status hs_bridge_check(const hs_problem *problem, hs_error *error) {
    const hs_origin *origin = &problem->bridge->origin;
    if (!problem->time.steady) return HS_REJECT(error, origin, "needs time = \"steady\"");
    if (problem->source_count || hs_has_couplers(problem))
        return HS_REJECT(error, origin,
                         "only the inside and the outside may drive a bridge; remove the sources, nodes, streams, "
                         "enclosures and controllers");
    for (int i = 0; i < problem->boundary_count; i++) HS_TRY(check_boundary(problem, i, error));
    if (hs_bridge_difference(problem) != 0) return HS_OK;
    return HS_REJECT(error, origin, "the inside and the outside are both at %g, so no heat flows",
                     hs_bridge_temperature(problem, HS_INSIDE_FACE));
}

static double surface_resistance(const hs_problem *problem, const hs_flanking *element, hs_bridge_face face) {
    const hs_boundary *boundary = &problem->boundaries[element->boundaries[face]];
    return boundary->held ? 0 : 1 / hs_value_at(&boundary->values[HS_LAW_convection], element->points[face], 0);
}

// About an axis, the outer surface differs from the inner one in the ratio of their radii.
double hs_flanking_transmittance(const hs_problem *problem, const hs_flanking *element) {
    if (!isnan(element->transmittance)) return element->transmittance;
    const double ratio =
        problem->domain.axisymmetric ? element->points[HS_INSIDE_FACE][0] / element->points[HS_OUTSIDE_FACE][0] : 1;
    return 1 / (surface_resistance(problem, element, HS_INSIDE_FACE) + element->layers +
                ratio * surface_resistance(problem, element, HS_OUTSIDE_FACE));
}
