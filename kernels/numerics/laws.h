// The material laws that depend on temperature. Properties are piecewise linear curves. Melting follows the enthalpy
// method, with the latent heat spread evenly between the solidus and the liquidus. Temperatures are on the user's
// scale.
#pragma once

#include "base/curve.h"
#include "numerics/inline.h"

typedef struct {
    double value, slope;
    int64_t range_status;
} hs_law_value;

// Returns the knot that starts the segment holding `key`, which is a temperature or an enthalpy. Beyond the curve's
// ends, that is the first or the last segment. `*hint` is the index of a knot to try before searching, and is set to
// the index of the result.
HS_INLINE const hs_knot *hs_knot_below(const hs_knot *knots, hs_curve curve, bool by_enthalpy, double key,
                                       int32_t *hint) {
    if (*hint >= curve.first && *hint < curve.first + curve.count - 1) {
        const hs_knot *last = knots + *hint;
        if ((by_enthalpy ? last->enthalpy : last->at) <= key && key < (by_enthalpy ? last[1].enthalpy : last[1].at))
            return last;
    }
    const hs_knot *knot = knots + curve.first;
    for (int32_t count = curve.count - 1; count > 1;) {
        const int32_t half = count / 2;
        knot += (by_enthalpy ? knot[half].enthalpy : knot[half].at) <= key ? half : 0;
        count -= half;
    }
    *hint = (int32_t)(knot - knots);
    return knot;
}

// A function of temperature: the curve if it has knots, and otherwise a straight line through `value` at `about`.
typedef struct {
    double value, slope, about;
    hs_curve curve;
    bool abrupt; // the knots of this conductivity hold its integrals; see numerics/kirchhoff.h
} hs_law;

HS_INLINE hs_law_value hs_law_near(const hs_law *law, const hs_knot *knots, double temperature, int32_t *hint) {
    hs_law_value result = {law->value + law->slope * (temperature - law->about), law->slope, HS_IN_RANGE};
    if (!law->curve.count) return result;
    const hs_knot *knot = hs_knot_below(knots, law->curve, false, temperature, hint);
    result.slope = knot->slope;
    result.value = knot->value + result.slope * (temperature - knot->at);
    result.range_status = knot->range_status;
    return result;
}

HS_INLINE hs_law_value hs_law_at(const hs_law *law, const hs_knot *knots, double temperature) {
    int32_t hint = -1;
    return hs_law_near(law, knots, temperature, &hint);
}

HS_INLINE double hs_integral_above(const hs_knot *knot, double temperature) {
    return (temperature - knot->at) * (knot->value + knot->slope * (temperature - knot->at) / 2);
}

// A running integral would lose all its digits beyond a pole of the law. An integral is therefore summed from stored
// blocks that lie wholly between its limits. A block has `size` segments, a power of two, and `start` is a multiple of
// `size`. Its integral is stored in its middle knot. `knots` points to the curve's first knot.
HS_INLINE double hs_block_integral(const hs_knot *knots, int32_t start, int32_t size) {
    return size > 1 ? knots[start + size / 2].enthalpy : hs_integral_above(knots + start, knots[start + 1].at);
}

// Returns the integral from the knot `low` to the knot `high`.
HS_INLINE double hs_integral_between(const hs_knot *knots, int32_t low, int32_t high) {
    double sum = 0;
    for (int32_t size = 1; low < high; size *= 2) {
        if (low & size) sum += hs_block_integral(knots, low, size), low += size;
        if (high & size) high -= size, sum += hs_block_integral(knots, high, size);
    }
    return sum;
}

// Returns an abrupt law's mean between two temperatures. For any other law, returns its value at `from`.
HS_INLINE double hs_law_mean(const hs_law *law, const hs_knot *knots, double from, double to) {
    if (!law->abrupt) return hs_law_at(law, knots, from).value;
    const double low = hs_lesser(from, to), high = hs_greater(from, to);
    int32_t hint = -1;
    const hs_knot *first = hs_knot_below(knots, law->curve, false, low, &hint);
    if (high <= first[1].at) return first->value + first->slope * ((low + high) / 2 - first->at);
    const hs_knot *last = hs_knot_below(knots, law->curve, false, high, &hint);
    if (last == first) return first->value;
    const double head = (first[1].at - low) * (first->value + first->slope * ((low + first[1].at) / 2 - first->at));
    const hs_knot *own = knots + law->curve.first;
    const double middle = hs_integral_between(own, (int32_t)(first + 1 - own), (int32_t)(last - own));
    return (head + middle + hs_integral_above(last, high)) / (high - low);
}

// ---- Materials. Enthalpy is the integral of the capacity, plus the latent heat times the liquid fraction.

typedef struct {
    hs_law conductivity[3];
    double capacity;          // J/(m³ K), where `storage` is empty
    hs_curve storage;         // the capacity and the enthalpy; it has knots at the solidus and the liquidus
    double latent;            // J/m³
    double solidus, liquidus; // the temperatures at which melting starts and ends
    double solidus_enthalpy, liquidus_enthalpy;
    double datum; // the temperature from which the enthalpy of `storage` counts; NaN until the run starts
} hs_material_law;

// Returns the latent heat's part of the capacity on the segment that starts at this knot.
HS_INLINE double hs_latent_capacity(const hs_material_law *material_law, const hs_knot *knot) {
    const bool mushy = knot->at >= material_law->solidus && knot->at < material_law->liquidus;
    return mushy ? material_law->latent / (material_law->liquidus - material_law->solidus) : 0;
}

HS_INLINE double hs_enthalpy_above(const hs_material_law *material_law, const hs_knot *knot, double temperature) {
    const double rise = temperature - knot->at;
    return knot->enthalpy + rise * (knot->value + hs_latent_capacity(material_law, knot) + knot->slope * rise / 2);
}

// Returns the enthalpy at `offset` above `reference`. With a constant capacity, the enthalpy is zero at the reference.
HS_INLINE double hs_enthalpy_at(const hs_material_law *material_law, const hs_knot *knots, double reference,
                                double offset) {
    if (!material_law->storage.count) return material_law->capacity * offset;
    const double temperature = reference + offset;
    int32_t hint = -1;
    return hs_enthalpy_above(material_law, hs_knot_below(knots, material_law->storage, false, temperature, &hint),
                             temperature);
}

typedef struct {
    double offset;
    double sensible, apparent; // the capacity without and with the latent heat's part
    int64_t range_status;
} hs_thermal_state;

// Finds the temperature offset and the capacities from the enthalpy. The infinite capacity at a sharp melting point is
// replaced by a very large one.
HS_INLINE hs_thermal_state hs_thermal_state_at(const hs_material_law *material_law, const hs_knot *knots,
                                               double reference, double enthalpy, int32_t *hint) {
    hs_thermal_state thermal = {0, material_law->capacity, material_law->capacity, HS_IN_RANGE};
    if (!material_law->storage.count) {
        thermal.offset = enthalpy / material_law->capacity;
        return thermal;
    }
    const hs_knot *knot = hs_knot_below(knots, material_law->storage, true, enthalpy, hint);
    const bool sharp = knot[1].at == knot->at;
    const double slope = knot->slope, gained = enthalpy - knot->enthalpy;
    const double first = knot->value + hs_latent_capacity(material_law, knot);
    const double last = slope == 0 ? first : sqrt(hs_greater(first * first + 2 * slope * gained, 0));
    const double rise = sharp ? 0 : 2 * gained / (first + last);
    thermal.offset = knot->at - reference + rise;
    thermal.sensible = knot->value + slope * rise;
    thermal.apparent = sharp ? 1e7 * knot->value : last;
    thermal.range_status = knot->range_status;
    return thermal;
}

// At a sharp melting point, only the enthalpy gives the fraction. If `enthalpy` is null, a cell there counts as liquid.
HS_INLINE double hs_liquid_fraction(const hs_material_law *material_law, double temperature, const double *enthalpy) {
    if (material_law->latent == 0) return 0;
    const double width = material_law->liquidus - material_law->solidus;
    const double part = width > 0  ? (temperature - material_law->solidus) / width
                        : enthalpy ? (*enthalpy - material_law->solidus_enthalpy) /
                                         (material_law->liquidus_enthalpy - material_law->solidus_enthalpy)
                                   : (double)(temperature >= material_law->solidus);
    return hs_lesser(hs_greater(part, 0), 1);
}
