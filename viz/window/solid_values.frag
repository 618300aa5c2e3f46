// Interpolates the field at the point that a sample shows, trilinearly between the centres of the eight blocks round
// it. Only blocks of the point's own material count, unless a gap parts them from it, and their weights are scaled to
// add up to one. Where a block's partner along an axis does not count, the block is extrapolated to the point along
// that axis. The result is continuous, and exact for a linear field, up to any surface.
//
// MIXED says whether `cells` is needed, and COARSE whether any block has more than one cell.
uniform sampler2D places, extremes;
uniform isampler2D cells; // see hs_part_cell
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

struct Block {
    float value;
    bool counts, is_blank; // a blank would count, but has no value
    vec3 gaps;             // as shares of the spans above it, or zero
};

// Where a point lies among the blocks' centres.
struct Point {
    ivec3 spans;
    vec3 parts, lengths; // how far through each span it is, and their lengths
    int material;
};

Block block_at(ivec3 at, int material) {
    bool is_own = all(greaterThanEqual(at, ivec3(0))) && all(lessThan(at, counts));
    int number = is_own ? (at.z * counts.y + at.y) * counts.x + at.x : 0;
    ivec2 texel = ivec2(number & ((1 << ROW_BITS) - 1), number >> ROW_BITS);
    vec3 gaps = vec3(0);
    if (MIXED) {
        ivec4 cell = texelFetch(cells, texel, 0);
        if (is_own && cell.x == material) gaps = vec3(cell.yzw) / GAP_STEPS;
        is_own = is_own && (cell.x == material || (material == ANY && cell.x != VOID));
    }
    vec2 ends = texelFetch(extremes, texel, 0).xy;
    bool is_empty = ends.x > ends.y, is_blank = is_empty && (has_blanks || COARSE);
    // As in a slice, a cell that is much hotter than the rest of its block colours all of it.
    float own = !COARSE || ends.y - ends.x > range / 5 ? ends.y : (ends.x + ends.y) / 2;
    return Block(is_empty ? 0.0 : own, is_own && !is_blank, is_own && is_blank && !COARSE, gaps);
}

int span_at(int axis, float position) {
    int columns = textureSize(axes, 0).x;
    int column = clamp(int((position / halves[axis] + 1) / 2 * columns), 0, columns - 1);
    int span = int(texelFetch(axes, ivec2(column, 3 * axis + 2), 0).x);
    while (span < counts[axis] && texelFetch(axes, ivec2(span, 3 * axis), 0).y < position) span++;
    return span;
}

// The corners round a point are numbered by their steps along x, y and z, from the lowest bit up.
ivec3 steps_to(int corner) {
    return ivec3(corner, corner >> 1, corner >> 2) & 1;
}

float weight_of(Point point, int corner) {
    vec3 weights = mix(1 - point.parts, point.parts, vec3(steps_to(corner)));
    return weights.x * weights.y * weights.z;
}

// Returns what extrapolation along an axis adds to the value at a corner. It follows the parabola through that block
// and the two behind it, limited so that it cannot overshoot at a front.
float extrapolate(Point point, int corner, int axis) {
    ivec3 along = steps_to(1 << axis), at = point.spans - 1 + steps_to(corner);
    bool is_high = (corner >> axis & 1) == 1;
    ivec3 back = is_high ? along : -along;
    Block own = block_at(at, point.material), second = block_at(at + back, point.material);
    Block third = block_at(at + 2 * back, point.material);
    bool has_second = second.counts && dot(is_high ? own.gaps : second.gaps, along) == 0;
    bool has_third = third.counts && dot(is_high ? second.gaps : third.gaps, along) == 0;
    vec4 both = texelFetch(axes, ivec2(dot(point.spans, along), 3 * axis + 1), 0);
    vec2 behind = is_high ? both.zw : both.xy;
    float beyond = dot((is_high ? 1 - point.parts : point.parts) * point.lengths, along);
    float near = (own.value - second.value) / behind.x;
    float far = has_third ? (second.value - third.value) / behind.y : near;
    float slope = near + (near - far) * (beyond + behind.x) / (behind.x + behind.y), way = sign(near);
    float steepest = max(min(1.5 * abs(near), 2 * way * far), 0);
    return has_second ? beyond * way * clamp(way * slope, 0, steepest) : 0.0;
}

// Returns the weighted sum of the values, the sum of those weights, and that of the blanks.
vec3 interpolate(Point point) {
    Block blocks[8];
    int counted = 0, parted = 0; // a bit for each corner
    for (int corner = 0; corner < 8; corner++) {
        blocks[corner] = block_at(point.spans - 1 + steps_to(corner), point.material);
        for (int axis = 0; axis < 3; axis++) {
            float gap = (corner >> axis & 1) == 0 ? blocks[corner].gaps[axis] : 0.0;
            parted |= int(gap > 0) << (point.parts[axis] > gap ? corner : corner | 1 << axis);
        }
    }
    vec3 sum = vec3(0);
    for (int corner = 0; corner < 8; corner++) {
        Block block = blocks[corner];
        bool is_used = block.counts && (parted >> corner & 1) == 0;
        sum += weight_of(point, corner) * vec3(is_used ? block.value : 0.0, is_used, block.is_blank);
        counted |= int(is_used) << corner;
    }
    // A byte for each axis, with the corners whose partners along it do not count. Looping over just those is quicker
    // in a software renderer than a branch for each.
    ivec3 own = ivec3(counted), shifts = ivec3(1, 2, 4), lows = ivec3(0x55, 0x33, 0x0f);
    ivec3 lone = own & ~((own & lows) << shifts | (own >> shifts & lows));
    int left = lone.x | lone.y << 8 | lone.z << 16;
    if (left == 0) return sum;
    do {
        int bit = (floatBitsToInt(float(left & -left)) >> 23) - 127;
        sum.x += weight_of(point, bit & 7) * extrapolate(point, bit & 7, bit >> 3);
        left &= left - 1;
    } while (left != 0);
    return sum;
}

void main() {
    vec4 place = texelFetch(places, ivec2(gl_FragCoord.xy), 0);
    if (place.w == VOID) discard;
    Point point;
    for (int axis = 0; axis < 3; axis++) {
        point.spans[axis] = span_at(axis, place[axis]);
        vec2 ends = texelFetch(axes, ivec2(point.spans[axis], 3 * axis), 0).xy;
        point.lengths[axis] = ends.y - ends.x;
        point.parts[axis] = clamp((place[axis] - ends.x) / (ends.y - ends.x), 1e-5, 1 - 1e-5);
    }
    // A layer that has no cells of its own takes the values of the solid round it.
    vec3 sum;
    int next = int(place.w);
    do {
        point.material = next;
        sum = interpolate(point);
        next = ANY;
    } while (MIXED && sum.y + sum.z == 0 && point.material != ANY);
    value = sum.y > sum.z ? clamp(sum.x / sum.y, bounds.x, bounds.y) : no_value;
}
