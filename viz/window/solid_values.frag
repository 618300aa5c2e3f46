// Interpolates the field at the point that a sample shows, trilinearly between the centres of the eight blocks round
// it. Only blocks of the point's own material count, and their weights are scaled to add up to one. Where a block's
// partner along an axis does not count, the block is extrapolated to the point along that axis. The result is
// continuous, and exact for a linear field, up to any surface.
//
// MATERIALS says whether the blocks' materials differ, and COARSE whether any block has more than one cell.
uniform sampler2D places, extremes;
uniform isampler2D materials;
// A *span* k lies between the centres of the blocks k - 1 and k. Each axis has three rows: each span's ends; the lengths
// of the two spans below it and the two above; and the first span in each of many equal parts of the part's box.
uniform sampler2D axes;
uniform vec3 halves; // of that box's sides
uniform ivec3 counts;
uniform bool has_blanks;
uniform vec2 bounds;
uniform float range, no_value;
out float value;

const int VOID = -1, ANY = -2;

// Returns a block's value, whether it counts, and whether it would count but has no value.
vec3 block_at(ivec3 block, int material) {
    bool inside = all(greaterThanEqual(block, ivec3(0))) && all(lessThan(block, counts));
    int number = inside ? (block.z * counts.y + block.y) * counts.x + block.x : 0;
    ivec2 texel = ivec2(number & ((1 << ROW_BITS) - 1), number >> ROW_BITS);
    if (MATERIALS) {
        int found = texelFetch(materials, texel, 0).x;
        inside = inside && (found == material || (material == ANY && found != VOID));
    }
    vec2 ends = texelFetch(extremes, texel, 0).xy;
    bool is_empty = ends.x > ends.y, is_blank = is_empty && (has_blanks || COARSE);
    // As in a slice, a cell that is much hotter than the rest of its block colours all of it.
    float own = !COARSE || ends.y - ends.x > range / 5 ? ends.y : (ends.x + ends.y) / 2;
    return vec3(inside && !is_empty ? own : 0.0, inside && !is_blank, inside && is_blank && !COARSE);
}

int span_at(int axis, float position, float half_side, int count) {
    int columns = textureSize(axes, 0).x;
    int column = clamp(int((position / half_side + 1) / 2 * columns), 0, columns - 1);
    int span = int(texelFetch(axes, ivec2(column, 3 * axis + 2), 0).x);
    while (span < count && texelFetch(axes, ivec2(span, 3 * axis), 0).y < position) span++;
    return span;
}

// Returns the change from a block's value to a distance beyond its centre, given the two blocks behind it and the gaps
// to them. It follows the parabola through the three, limited so that it cannot overshoot at a front.
float extrapolate(float own, vec3 second, vec3 third, vec2 gaps, float beyond) {
    float near = (own - second.x) / gaps.x, far = third.y > 0 ? (second.x - third.x) / gaps.y : near;
    float slope = near + (near - far) * (beyond + gaps.x) / (gaps.x + gaps.y), way = sign(near);
    float steepest = max(min(1.5 * abs(near), 2 * way * far), 0);
    return second.y * beyond * way * clamp(way * slope, 0, steepest);
}

// The corners round a point are numbered by their steps along x, y and z, from the lowest bit up.
ivec3 steps_to(int corner) {
    return ivec3(corner, corner >> 1, corner >> 2) & 1;
}

float weight_of(int corner, vec3 parts) {
    vec3 weights = mix(1 - parts, parts, vec3(steps_to(corner)));
    return weights.x * weights.y * weights.z;
}

// Returns what extrapolation along an axis adds to the value at a corner.
float corner_change(int corner, int axis, ivec3 spans, vec3 parts, vec3 lengths, int material) {
    ivec3 along = steps_to(1 << axis), block = spans - 1 + steps_to(corner);
    bool is_high = (corner >> axis & 1) == 1;
    ivec3 back = is_high ? along : -along;
    vec4 gaps = texelFetch(axes, ivec2(dot(spans, along), 3 * axis + 1), 0);
    return extrapolate(block_at(block, material).x, block_at(block + back, material),
                       block_at(block + 2 * back, material), is_high ? gaps.zw : gaps.xy,
                       dot((is_high ? 1 - parts : parts) * lengths, along));
}

// Returns the weighted sum of the values, the sum of those weights, and that of the blocks without a value. `parts`
// says how far through each span the point lies.
vec3 interpolate(ivec3 spans, vec3 parts, vec3 lengths, int material) {
    vec3 sum = vec3(0);
    int counted = 0; // a bit for each corner
    for (int corner = 0; corner < 8; corner++) {
        vec3 found = block_at(spans - 1 + steps_to(corner), material);
        sum += weight_of(corner, parts) * found;
        counted |= int(found.y) << corner;
    }
    // A byte for each axis, with the corners whose partners along it do not count. Looping over just those is far
    // quicker in a software renderer than a branch for each.
    ivec3 own = ivec3(counted), shifts = ivec3(1, 2, 4), lows = ivec3(0x55, 0x33, 0x0f);
    ivec3 lone = own & ~((own & lows) << shifts | (own >> shifts & lows));
    int left = lone.x | lone.y << 8 | lone.z << 16;
    if (left == 0) return sum;
    do {
        int bit = (floatBitsToInt(float(left & -left)) >> 23) - 127, corner = bit & 7;
        sum.x += weight_of(corner, parts) * corner_change(corner, bit >> 3, spans, parts, lengths, material);
        left &= left - 1;
    } while (left != 0);
    return sum;
}

void main() {
    vec4 place = texelFetch(places, ivec2(gl_FragCoord.xy), 0);
    ivec3 spans;
    vec3 parts, lengths, sum;
    if (place.w == VOID) discard;
    for (int axis = 0; axis < 3; axis++) {
        spans[axis] = span_at(axis, place[axis], halves[axis], counts[axis]);
        vec2 ends = texelFetch(axes, ivec2(spans[axis], 3 * axis), 0).xy;
        lengths[axis] = ends.y - ends.x;
        parts[axis] = clamp((place[axis] - ends.x) / lengths[axis], 1e-4, 1 - 1e-4);
    }
    // A layer that has no cells of its own takes the values of the solid round it.
    int material = int(place.w), tried;
    do {
        sum = interpolate(spans, parts, lengths, material);
        tried = material;
        material = ANY;
    } while (MATERIALS && sum.y + sum.z == 0 && tried != ANY);
    value = sum.y > sum.z ? clamp(sum.x / sum.y, bounds.x, bounds.y) : no_value;
}
