#include "config/field_layout.h"

#include "problem/input_field.h"

#include <math.h>

// A list of positions and values with no header would be read as a grid of two columns. It is recognised, and rejected,
// by a first column that rises from one side of the domain to the other.
static hs_status check_is_no_list(const hs_value *value, const hs_domain *domain, hs_error *error) {
    const hs_input_field *field = value->field;
    const int64_t rows = field->axes[1].count;
    if (field->axes[0].count != 2 || rows < 3) return HS_OK;
    for (int64_t row = 1; row < rows; row++)
        if (!(field->values[2 * row] > field->values[2 * row - 2])) return HS_OK;
    const double unit = value->units->length;
    const double first = field->values[0] * unit, last = field->values[2 * rows - 2] * unit;
    const double slack = 0.75 * (last - first) / (double)(rows - 1); // cell centres stop half a spacing short
    for (int axis = 0; axis < domain->dimensions; axis++)
        if (fabs(first - domain->low[axis]) < slack && fabs(last - domain->low[axis] - domain->size[axis]) < slack)
            return HS_REJECT(error, &value->origin,
                             "the first column of %s looks like positions along %c; if it is, add a header such as "
                             "%c,value. If it holds values, save the grid as a .npy file",
                             field->name, "xyz"[axis], "xyz"[axis]);
    return HS_OK;
}

// Whether `count` numbers, `stride` apart, are evenly spaced positions that span `from` to `to`, as cell centres, nodes
// or low edges do. They may descend.
static bool spans_evenly(const double *numbers, int64_t count, int64_t stride, double from, double to) {
    if (count < 3) return false;
    const double first = numbers[0], last = numbers[(count - 1) * stride], step = (last - first) / (double)(count - 1);
    const double slack = 0.02, low = (fmin(first, last) - from) / fabs(step),
                 high = (to - fmax(first, last)) / fabs(step);
    if (first == 0 && step == 1) return false; // a count is judged when the file is read
    for (int64_t i = 1; i < count; i++)
        if (!(fabs(numbers[i * stride] - first - (double)i * step) < slack * fabs(step))) return false;
    return hypot(low - 0.5, high - 0.5) < slack || hypot(low, high) < slack || hypot(low, high - 1) < slack;
}

// A CSV grid may have coordinates in its first row or column, and no empty corner cell to show it. That is recognised,
// and rejected, if they span the domain or the region, and the next row or column does not.
static hs_status check_has_no_coordinates(const hs_value *value, const hs_bounds *extent, hs_error *error) {
    const hs_field_axis *axes = value->field->axes;
    if (axes[0].count < 2 || axes[1].count < 2) return HS_OK;
    const int64_t strides[] = {1, axes[0].count};
    const double units[] = {value->units->length, 1};
    for (int axis = 0; axis < 2; axis++) {
        const double from = extent->from[axis], to = extent->to[axis];
        bool has_positions = false;
        for (int corner = 0; corner < 2; corner++) {
            const double *first = value->field->values + corner * strides[axis], *next = first + strides[1 - axis];
            const int64_t count = axes[axis].count - corner;
            for (int i = 0; i < 2; i++)
                has_positions |= spans_evenly(first, count, strides[axis], from / units[i], to / units[i]) &&
                                 !spans_evenly(next, count, strides[axis], from / units[i], to / units[i]);
        }
        if (has_positions)
            return HS_REJECT(
                error, &value->origin,
                "the first %s of %s looks like positions along %c. If it is, remove it, or give both x and y "
                "with an empty first cell. If it holds values, save the grid as a .npy file",
                axis ? "column" : "row", value->field->name, "xy"[axis]);
    }
    return HS_OK;
}

hs_status hs_field_layout_check(const hs_value *value, const hs_domain *domain, const hs_bounds *extent,
                                hs_error *error) {
    if (value->field->format != HS_FILE_CSV || value->field->axes[0].placement != HS_PLACED_EVENLY) return HS_OK;
    HS_TRY(check_is_no_list(value, domain, error));
    return check_has_no_coordinates(value, extent, error);
}
