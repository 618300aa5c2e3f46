// Colours a pixel of the viewport from the extremes of its block of cells. Values are offsets from the reference.
// COARSE says whether any block has more than one cell. CUT says whether the model has an outline. They and
// ISOTHERMS are compile-time constants, because software renderers run both arms of a branch.
uniform sampler2D extremes, colours;
uniform isampler2D materials, solids; // of each block, and with an outline of each pixel
uniform sampler2D across, up; // the block that each column and row of pixels shows; see camera.h
uniform ivec2 corner, counts;
uniform float lowest, range;      // of the colour bar
uniform float isotherm, interval; // the value of one isotherm, and the spacing between them
uniform vec2 cells_range;         // in which isotherms are drawn
uniform int line;                 // the width of lines, in pixels
uniform bool outlines;
uniform bool mirrored; // the left half of the viewport is the image of the right
out vec4 colour;

const int VOID = -1, OUTSIDE = 32767;

vec2 pixel_block(sampler2D side, int pixel) {
    return texelFetch(side, ivec2(clamp(pixel, 0, textureSize(side, 0).x - 1), 0), 0).xy;
}

vec2 extremes_at(ivec2 block) {
    return texelFetch(extremes, clamp(block, ivec2(0), counts - 1), 0).xy;
}

// The middle of a block's values times a weight, and that weight; both are zero for a block without values.
vec2 weighted(vec2 ends, float weight) {
    return ends.x > ends.y ? vec2(0) : weight * vec2((ends.x + ends.y) / 2, 1);
}

// A pixel shows its highest value, unless its lowest differs far more from the surrounding pixels. A cell that is much
// hotter than the rest of its block also colours the surrounding pixels, because one pixel is easy to miss.
float coarse_value(ivec2 pixel, vec2 own) {
    vec2 sum = vec2(0);
    float highest = own.y;
    for (int dx = -1; dx <= 1; dx++) {
        for (int dy = -1; dy <= 1; dy++) {
            vec2 block = vec2(pixel_block(across, pixel.x + dx).x, pixel_block(up, pixel.y + dy).x);
            vec2 ends = min(block.x, block.y) < 0 ? own : extremes_at(ivec2(block));
            sum += weighted(ends, 1);
            if (ends.y - ends.x > range / 5) highest = max(highest, ends.y);
        }
    }
    float around = sum.x / sum.y;
    return around - own.x > 2 * (highest - around) ? own.x : highest;
}

// Returns the value in isotherm intervals, interpolated bilinearly between the blocks' centres.
float level_at(vec2 between) {
    ivec2 block = ivec2(floor(between));
    vec2 past = between - vec2(block), left = 1 - past;
    vec2 sum = weighted(extremes_at(block), left.x * left.y) +
               weighted(extremes_at(block + ivec2(1, 0)), past.x * left.y) +
               weighted(extremes_at(block + ivec2(0, 1)), left.x * past.y) +
               weighted(extremes_at(block + 1), past.x * past.y);
    return (max(sum.x / max(sum.y, 1e-6), cells_range.x) - isotherm) / interval;
}

// Returns the material in a pixel, which shows the block (x, y).
int material_at(ivec2 pixel, float x, float y) {
    if (min(x, y) < 0) return OUTSIDE;
    if (CUT) return texelFetch(solids, clamp(pixel, ivec2(0), textureSize(solids, 0) - 1), 0).x;
    return texelFetch(materials, ivec2(x, y), 0).x;
}

// Chooses the block that speaks for a pixel of a material, by the rule of hs_cell_for_point.
ivec2 block_for(int material, ivec2 own, vec2 between) {
    ivec2 best = own;
    float least = 1000;
    for (int i = 0; i < 9; i++) {
        ivec2 block = clamp(own + ivec2(i % 3, i / 3) - 1, ivec2(0), counts - 1);
        int found = texelFetch(materials, block, 0).x;
        vec2 gap = block == own ? vec2(0) : vec2(block) - between;
        float cost = dot(gap, gap) + (found == material ? 0 : found == VOID ? 1000 : 100);
        if (cost < least) {
            least = cost;
            best = block;
        }
    }
    return best;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) - corner;
    if (mirrored) pixel.x = max(pixel.x, textureSize(across, 0).x - 1 - pixel.x);
    vec2 x = pixel_block(across, pixel.x), y = pixel_block(up, pixel.y);
    if (min(x.x, y.x) < 0) discard;
    ivec2 block = ivec2(x.x, y.x);
    vec2 ends = extremes_at(block);
    int material = material_at(pixel, x.x, y.x);
    // A block of several cells keeps its own extremes.
    bool is_spread = ends.x < ends.y;
    if (CUT && !is_spread) {
        block = block_for(material, block, vec2(x.y, y.y));
        ends = extremes_at(block);
    }
    if (CUT && material == VOID && !is_spread) discard;
    if (texelFetch(materials, block, 0).x == VOID && ends.x > ends.y) discard;

    float value = ends.x > ends.y ? 0.0 : COARSE ? coarse_value(pixel, ends) : ends.y;
    float levels = float(textureSize(colours, 0).x);
    float shade = clamp((value - lowest) / range * levels, 0, levels - 1);
    vec3 fill = texelFetch(colours, ivec2(shade, 0), 0).rgb;

    // Each line is drawn on one side of its edge only: an outline on the side of the higher-numbered material, and an
    // isotherm on the west or south side.
    vec2 east = pixel_block(across, pixel.x + line), north = pixel_block(up, pixel.y + line);
    int east_material = material_at(pixel + ivec2(line, 0), east.x, y.x);
    int north_material = material_at(pixel + ivec2(0, line), x.x, north.x);
    float ink = 0;
    if (ISOTHERMS) {
        float level = floor(level_at(vec2(x.y, y.y)));
        if (east_material != VOID && east.x >= 0 && floor(level_at(vec2(east.y, y.y))) != level) ink = 0.45;
        if (north_material != VOID && north.x >= 0 && floor(level_at(vec2(x.y, north.y))) != level) ink = 0.45;
    }
    bool light = dot(fill, vec3(0.3, 0.59, 0.11)) > 0.5;
    if (outlines) {
        int west_material = material_at(pixel - ivec2(line, 0), pixel_block(across, pixel.x - line).x, y.x);
        int south_material = material_at(pixel - ivec2(0, line), x.x, pixel_block(up, pixel.y - line).x);
        int earliest = min(min(east_material, west_material), min(north_material, south_material));
        if (earliest < material) {
            ink = 0.6;
            light = light || earliest == VOID;
        }
    }
    colour = vec4(mix(fill, vec3(light ? 0 : 1), ink), 1);
}
