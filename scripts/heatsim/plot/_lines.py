"""Values along a straight line."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ._common import (
    Quantity,
    Result,
    axes_of,
    axis_label,
    curve_label,
    dataset_of,
    finish_curves,
    frame_at,
    new_axes,
    place_label,
    unit_of,
)
from ._segment import Segment


def line(
    result: Result,
    start: Sequence[float],
    end: Sequence[float],
    name: str = "temperature",
    *,
    time: float | Sequence[float] | None = None,
    component: str | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A field from the point `start` to `end`, in the frame nearest to each `time`, or in the last.

    There is a point for each cell that the line crosses, and a gap at a void. A warning says if a frame is far from
    the time asked for. `label` names this run in the legend.
    """
    data = dataset_of(result)
    quantity, axes = Quantity(data, name, component), axes_of(data)
    segment = Segment(data, start, end)
    first, last, shares = segment.start, segment.end, segment.middles()
    moving = np.flatnonzero(first != last)
    frames = dict.fromkeys(frame_at(data, each) for each in np.atleast_1d(np.array(time, object)))
    if moving.size == 1:
        ends, across = (first[moving[0]], last[moving[0]]), axis_label(data, axes[moving[0]])
        caption = ", ".join(place_label(data, axis, a) for axis, a, b in zip(axes, first, last, strict=True) if a == b)
    else:
        ends, across = (0, segment.length), f"Distance ({unit_of(data['x'])})"
        caption = "from ({}) to ({})".format(*(", ".join(f"{each:g}" for each in point) for point in (first, last)))
    along = ends[0] + shares * (ends[1] - ends[0])
    ax = new_axes(ax)
    ax.update_datalim([(each, 0) for each in ends], updatey=False)
    for frame in frames:
        values, moment = segment.read(quantity, frame, shares), quantity.moment(frame)
        named = curve_label(label, moment, len(frames))
        ax.plot(along, values, marker="." if shares.size < 40 else "", label=named, gid=moment)
    # Unlabelled curves have their times in the legend.
    if len(ax.lines) == 1 or (label is not None and len({each.get_gid() for each in ax.lines}) == 1):
        caption = ", ".join(filter(None, [quantity.moment(*frames), caption]))
    return finish_curves(ax, data, across, quantity.label, caption)
