// The solid view's axes: a ruler along three edges of the part's box, and a triad that shows their directions.
#include "window/panels.hpp"

namespace panels {
namespace {

constexpr ImU32 RULER = IM_COL32(92, 100, 110, 255);

struct Edge {
    ImVec2 from, to;
    ImVec2 outward; // a unit vector at right angles to it, away from the part
    float length;
};

// Returns an edge along an axis that lies on the box's silhouette, where the part cannot hide it or be hidden by it.
// Of the two, it is the lower one, or the left one if they are nearly upright.
Edge silhouette_edge(const hs_part &part, const hs_projection &projection, const Box &viewport, int axis) {
    Edge best = {};
    float farthest = -FLT_MAX;
    for (int corner = 0; corner < 4; corner++) {
        ImVec2 ends[2];
        for (int end = 0; end < 2; end++) {
            double at[3];
            for (int k = 0; k < 3; k++) {
                const bool is_high = k == 0 ? end : corner >> (k - 1) & 1;
                const int own = (axis + k) % 3;
                at[own] = hs_part_coordinate(&part, own, is_high ? part.high[own] : part.low[own]);
            }
            ends[end] = solid_place(projection, viewport, at);
        }
        const float length = hypotf(ends[1].x - ends[0].x, ends[1].y - ends[0].y);
        if (length == 0) break;
        ImVec2 outward = {(ends[0].y - ends[1].y) / length, (ends[1].x - ends[0].x) / length};
        if (fabsf(outward.y) > 0.05F ? outward.y < 0 : outward.x > 0) outward = {-outward.x, -outward.y};
        const float distance = outward.x * ends[0].x + outward.y * ends[0].y;
        if (distance > farthest) farthest = distance, best = {ends[0], ends[1], outward, length};
    }
    return best;
}

ImVec2 beside(const Edge &edge, float share, float distance) {
    return {edge.from.x + share * (edge.to.x - edge.from.x) + distance * edge.outward.x,
            edge.from.y + share * (edge.to.y - edge.from.y) + distance * edge.outward.y};
}

// The labels so far. One that would cover another is left out.
struct Labels {
    Box boxes[3 * (HS_MAX_TICKS + 1)];
    int count;
};

// Puts a label just beyond a distance from an edge, and returns the distance of its far side.
float label_beside(Labels &labels, const Edge &edge, float share, float distance, const char *text, ImU32 colour) {
    const ImVec2 size = ImGui::CalcTextSize(text);
    const float depth = fabsf(edge.outward.x) * size.x + fabsf(edge.outward.y) * size.y;
    const ImVec2 at = beside(edge, share, distance + depth / 2);
    const Box box = {at.x - size.x / 2 - px(2), at.y - size.y / 2, at.x + size.x / 2 + px(2), at.y + size.y / 2};
    for (const Box *other = labels.boxes; other < labels.boxes + labels.count; other++)
        if (box.left < other->right && other->left < box.right && box.top < other->bottom && other->top < box.bottom)
            return distance;
    labels.boxes[labels.count++] = box;
    label(at.x, at.y, 0.5F, text, colour);
    return distance + depth;
}

void draw_ruler(const hs_controls &controls, const Edge &edge, int axis, Labels &labels) {
    const double low = controls.scene->part.low[axis], high = controls.scene->part.high[axis];
    const float gap = px(8), tick = px(5), line = fmaxf(px(1), 1);
    if (edge.length < px(10)) return;
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->AddLine(beside(edge, 0, gap), beside(edge, 1, gap), RULER, line);
    const hs_ticks ticks =
        hs_ticks_choose(low, high, edge.length / ImGui::GetFontSize(), fabsf(edge.outward.y) > 0.95F);
    float reach = 0;
    for (int i = 0; i < ticks.count; i++) {
        const float share = float((ticks.values[i] - low) / (high - low));
        const hs_phrase number = hs_phrase_format("%.*g", ticks.digits, ticks.values[i]);
        list->AddLine(beside(edge, share, gap), beside(edge, share, gap + tick), RULER, line);
        reach = fmaxf(reach, label_beside(labels, edge, share, gap + tick + px(2), number.text, RULER));
    }
    const hs_phrase title = hs_phrase_format("%c (%s)", 'x' + axis, controls.scene->description.length_unit);
    // An upright ruler has its title on top, where it needs no room beside the part.
    if (fabsf(edge.outward.y) > 0.05F) {
        label_beside(labels, edge, 0.5F, reach + px(2), title.text, INK);
    } else {
        const float above = px(20) / edge.length;
        label_beside(labels, edge, edge.to.y < edge.from.y ? 1 + above : -above, gap, title.text, INK);
    }
}

void draw_triad(const hs_projection &projection, ImVec2 origin) {
    constexpr ImU32 COLOURS[] = {IM_COL32(200, 50, 45, 255), IM_COL32(30, 135, 65, 255), IM_COL32(35, 95, 200, 255)};
    for (int axis = 0; axis < 3; axis++) {
        const ImVec2 along = {float(projection.axes[0][axis]), float(-projection.axes[1][axis])};
        const float seen = hypotf(along.x, along.y), length = px(24);
        if (seen < 0.05F) continue;
        const auto at = [&](float far) { return ImVec2(origin.x + far * along.x, origin.y + far * along.y); };
        const ImVec2 name = at(length + px(9) / seen);
        ImGui::GetWindowDrawList()->AddLine(origin, at(length), COLOURS[axis], px(2));
        label(name.x, name.y, 0.5F, hs_phrase_format("%c", 'x' + axis).text, COLOURS[axis]);
    }
}

} // namespace

ImVec2 solid_place(const hs_projection &projection, const Box &viewport, const double at[3]) {
    double pixel[3];
    hs_project(&projection, at, pixel);
    return {viewport.left + float(pixel[0]), viewport.bottom - float(pixel[1])};
}

void solid_axes(const hs_controls &controls, const hs_projection &projection, const Box &viewport) {
    Labels labels = {};
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->PushClipRect({0, viewport.top - px(8)}, {viewport.right + px(24), viewport.bottom + px(48)}, true);
    for (int axis = 0; axis < 3; axis++)
        draw_ruler(controls, silhouette_edge(controls.scene->part, projection, viewport, axis), axis, labels);
    list->PopClipRect();
    draw_triad(projection, {viewport.left - px(38), viewport.bottom + px(4)});
}

} // namespace panels
