// Colours a sample of the solid from its value, lights it, and draws its edges and isotherms. ISOTHERMS is a
// compile-time constant, because software renderers run both arms of a branch.
uniform sampler2D places, normals, values, colours;
uniform vec3 to_depth;            // takes a position to its distance towards the viewer, in samples
uniform float lowest, range;      // of the colour bar
uniform float isotherm, interval; // the value of one isotherm, and the spacing between them
uniform vec2 cells_range;         // a surface beyond it has no isotherms, since it may be held at a line's value
uniform int line;                 // the width of lines, in samples
uniform bool outlines, is_lit;
uniform float no_value;
out vec4 colour;

const float VOID = -1;
const vec3 BLANK = vec3(0.72, 0.74, 0.76);
const vec3 KEY_LIGHT = normalize(vec3(-0.35, 0.6, 0.72)); // in the view's axes

vec4 near(sampler2D image, int right, int up) {
    return texelFetch(image, clamp(ivec2(gl_FragCoord.xy) + ivec2(right, up), ivec2(0), textureSize(image, 0) - 1), 0);
}

// Light darkens a colour by up to a third. A faint sheen gives shape to the dark colours, on which that would not show.
vec3 light(vec3 fill, float brightness, vec3 normal) {
    float key = max(dot(normal, KEY_LIGHT), 0);
    float lit = min(0.6 + 0.32 * key + 0.14 * normal.z, 1);
    return fill * lit + 0.16 * key * key * (1 - brightness) * (1 - brightness);
}

// An edge is drawn on one side only: on the nearer surface, on the higher-numbered material, or left of or below a
// crease.
bool is_edge(vec4 own, vec4 normal, int right, int up) {
    vec4 after = near(places, right, up), before = near(places, -right, -up), next = near(normals, right, up);
    float rise = dot(to_depth, 2 * own.xyz - after.xyz - before.xyz);
    return min(after.w, before.w) < own.w || rise > 5 * line ||
           (after.w == own.w && (dot(2 * next.xyz - 1, 2 * normal.xyz - 1) < 0.8 || next.w != normal.w));
}

// The smaller change to either side, since the larger may be a jump to another surface.
float change(float value, int right, int up) {
    return min(abs(near(values, right, up).x - value), abs(near(values, -right, -up).x - value));
}

float isotherm_cover(float value) {
    float slope = length(min(vec2(change(value, 1, 0), change(value, 0, 1)) / interval, 1e3));
    float gap = abs(fract((value - isotherm) / interval + 0.5) - 0.5) / max(slope, 1e-6);
    if (value < cells_range.x || value > cells_range.y) return 0.0;
    // Lines that crowd together fade out.
    return clamp(0.5 * line + 0.5 - gap, 0, 1) * clamp(2 - 5 * slope * line, 0, 1);
}

void main() {
    vec4 place = near(places, 0, 0);
    if (place.w == VOID) discard;
    vec4 normal = near(normals, 0, 0);
    float value = near(values, 0, 0).x, levels = float(textureSize(colours, 0).x);
    bool has_value = value != no_value;
    float shade = clamp(((has_value ? value : lowest) - lowest) / range * levels, 0, levels - 1);
    vec3 fill = has_value ? texelFetch(colours, ivec2(shade, 0), 0).rgb : BLANK;
    float brightness = dot(fill, vec3(0.3, 0.59, 0.11));
    // The cut face keeps the colour bar's own colours.
    if (is_lit && normal.w == 0) fill = light(fill, brightness, normalize(2 * normal.xyz - 1));
    if (ISOTHERMS && has_value) fill = mix(fill, vec3(brightness > 0.5 ? 0 : 1), 0.45 * isotherm_cover(value));
    if (outlines && (is_edge(place, normal, line, 0) || is_edge(place, normal, 0, line)))
        fill = brightness > 0.2 ? 0.45 * fill : mix(fill, vec3(1), 0.3);
    colour = vec4(fill, 1);
}
