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

// Returns the weighted sum of what extrapolation adds to a pair of blocks along an axis. `part` is how far the point
// lies from the first to the second, and `gaps` and `span` are the lengths of the spans round it and of its own.
float pair_change(ivec3 block, ivec3 along, vec3 first, vec3 second, float part, float span, vec4 gaps, int material) {
    float change = 0;
    // This loop runs once at most. A software renderer skips a loop that no sample needs, but never a branch.
    for (float left = abs(first.y - second.y); left > 0; left--) {
        bool is_first = first.y > 0;
        ivec3 own = is_first ? block : block + along, back = is_first ? -along : along;
        float beyond = is_first ? part : 1 - part;
        change = (1 - beyond) * extrapolate(is_first ? first.x : second.x, block_at(own + back, material),
                                            block_at(own + 2 * back, material), is_first ? gaps.xy : gaps.zw,
                                            beyond * span);
    }
    return change;
}

// Returns the weighted sum of the values, the sum of those weights, and that of the blocks without a value.
vec3 interpolate(ivec3 spans, vec3 parts, vec3 lengths, int material) {
    vec3 corners[8], sum = vec3(0);
    for (int i = 0; i < 8; i++) {
        ivec3 steps = ivec3(i & 1, i >> 1 & 1, i >> 2);
        vec3 weights = mix(1 - parts, parts, vec3(steps));
        corners[i] = block_at(spans - 1 + steps, material);
        sum += weights.x * weights.y * weights.z * corners[i];
    }
    for (int axis = 0; axis < 3; axis++) {
        ivec3 along = ivec3(axis == 0, axis == 1, axis == 2);
        vec4 gaps = texelFetch(axes, ivec2(spans[axis], 3 * axis + 1), 0);
        for (int pair = 0; pair < 4; pair++) {
            int i = (pair >> axis << (axis + 1)) + (pair & ((1 << axis) - 1));
            ivec3 steps = ivec3(i & 1, i >> 1 & 1, i >> 2);
            vec3 weights = mix(1 - parts, parts, vec3(steps));
            weights[axis] = 1;
            sum.x += weights.x * weights.y * weights.z *
                     pair_change(spans - 1 + steps, along, corners[i], corners[i + (1 << axis)], parts[axis],
                                 lengths[axis], gaps, material);
        }
    }
    return sum;
}

void main() {
    vec4 place = texelFetch(places, ivec2(gl_FragCoord.xy), 0);
    ivec3 spans;
    vec3 parts, lengths, sum = vec3(0);
    if (place.w == VOID) discard;
    for (int axis = 0; axis < 3; axis++) {
        spans[axis] = span_at(axis, place[axis], halves[axis], counts[axis]);
        vec2 ends = texelFetch(axes, ivec2(spans[axis], 3 * axis), 0).xy;
        lengths[axis] = ends.y - ends.x;
        parts[axis] = clamp((place[axis] - ends.x) / lengths[axis], 1e-4, 1 - 1e-4);
    }
    // A layer that has no cells of its own takes the values of the solid round it.
    for (int material = int(place.w); sum.y + sum.z == 0 && material != VOID; material = material == ANY ? VOID : ANY)
        sum = interpolate(spans, parts, lengths, material);
    value = sum.y > sum.z ? clamp(sum.x / sum.y, bounds.x, bounds.y) : no_value;
}
