"""A field in colour, still or moving."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import animation
from matplotlib.axes import Axes
from matplotlib.backend_bases import TimerBase
from matplotlib.colors import Colormap

from .._errors import BadInput, Error
from ._colours import Isotherms, colours_of, levels_of
from ._common import Quantity, Result, Values, dataset_of, frame_at
from ._picture import Look, Picture, Scene, count_of_lines
from ._readings import limits_for
from ._sections import Section

FILM_SECONDS, SLOWEST_FPS, FASTEST_FPS = 8, 0.5, 25


def field(
    result: Result,
    name: str = "temperature",
    *,
    time: float | None = None,
    component: str | None = None,
    x: float | None = None,
    y: float | None = None,
    z: float | None = None,
    isotherms: Isotherms = True,
    outlines: bool = True,
    probes: bool = True,
    extremes: bool = True,
    flow: bool | int = False,
    legend: bool = True,
    smooth: bool = True,
    mirror: bool = False,
    stretch: bool | None = None,
    cmap: str | Colormap | None = None,
    vmin: float | None = None,
    vmax: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The frame nearest to `time`, or the last, with its materials, isotherms, probes and extremes.

    The title gives the frame's own time, and a warning says if that is far from `time`.
    In 3D, one of `x`, `y` and `z` places the slice; by default it is the layer along z with the highest value.
    Isotherms lie at the colour bar's numbers, or at the levels given. `flow` adds lines of heat flow, or that
    many. Without `smooth`, each cell has one colour. `mirror` shows both halves of a symmetric 2D part.
    Proportions are true, unless `stretch` is set or the part is very thin.
    """
    data = dataset_of(result)
    frame = frame_at(data, time)
    quantity = Quantity(data, name, component)
    section = Section(data, quantity, frame, {"x": x, "y": y, "z": z}, mirror)
    look = Look(levels_of(isotherms), outlines, probes, extremes, count_of_lines(flow), legend, smooth, stretch)
    scene = Scene(quantity, section, look)
    still = scene.still(frame)
    picture = Picture(scene, colours_of(quantity, cmap, still.ends(), vmin, vmax), ax)
    picture.show(still)
    return picture.ax


def _writer(file: Path) -> Callable[..., animation.AbstractMovieWriter]:
    if file.suffix.lower() == ".gif":
        return animation.PillowWriter
    if file.suffix.lower() != ".mp4":
        raise BadInput(f"{file}: an animation's name ends in .gif or .mp4")
    if not animation.FFMpegWriter.isAvailable():
        raise Error("MP4 needs the program ffmpeg (sudo apt install ffmpeg); a GIF needs nothing more")
    return animation.FFMpegWriter


def _frames_to_show(lows: Values, highs: Values, most: int) -> list[int]:
    """Evenly spaced ones. The hottest and the coldest each replace the nearest of those, by preference not an end."""
    frames: list[int] = np.linspace(0, lows.size - 1, min(lows.size, most)).round().astype(int).tolist()
    extreme = {int(ends.argmax()) for ends in (highs, -lows) if ends.max() > ends[frames].max()}
    needed = extreme | {max(frames, key=ends.__getitem__) for ends in (highs, -lows) if ends.argmax() not in extreme}
    for frame in extreme:
        _, _, nearest = min((each in (0, lows.size - 1), abs(each - frame), each) for each in set(frames) - needed)
        frames[frames.index(nearest)] = frame
    return sorted(frames)


def animate(
    result: Result,
    file: str | os.PathLike[str] | None = None,
    name: str = "temperature",
    *,
    fps: float | None = None,
    dpi: float = 120,
    most_frames: int = 300,
    component: str | None = None,
    x: float | None = None,
    y: float | None = None,
    z: float | None = None,
    isotherms: Isotherms = True,
    outlines: bool = True,
    probes: bool = True,
    extremes: bool = False,
    flow: bool | int = False,
    legend: bool = True,
    smooth: bool = True,
    mirror: bool = False,
    stretch: bool | None = None,
    cmap: str | Colormap | None = None,
    vmin: float | None = None,
    vmax: float | None = None,
) -> animation.FuncAnimation:
    """The frames of `field` in turn, under one colour bar, saved as a GIF or an MP4 if `file` is given.

    Without `fps` it lasts 8 seconds, as far as two seconds a frame and 25 frames a second allow.
    Beyond `most_frames`, they are thinned evenly, but the coldest and the hottest are kept. Without a file,
    `pyplot.show()` plays it; in a notebook, show it with `HTML(animation.to_jshtml())`.
    """
    from matplotlib import pyplot

    if not ((fps is None or fps > 0) and dpi > 0 and most_frames > 1):
        raise BadInput("fps and dpi must be positive, and most_frames at least 2")
    writer = None if file is None else _writer(Path(file))
    data = dataset_of(result)
    last = frame_at(data, None)
    quantity = Quantity(data, name, component)
    if not quantity.has_time:
        raise BadInput(f"{name} has no time to animate; draw it with field")
    section = Section(data, quantity, last, {"x": x, "y": y, "z": z}, mirror)
    lows, highs = np.transpose([section.blocks(frame).ends() for frame in range(last + 1)])
    frames = _frames_to_show(lows, highs, most_frames)
    fps = fps or float(np.clip(len(frames) / FILM_SECONDS, SLOWEST_FPS, FASTEST_FPS))
    low, high = lows.min(), highs.max()
    if smooth and section.is_whole:  # the surfaces go beyond the cells
        limits = [limits_for(quantity, frame, np.array([lows[frame], highs[frame]])) for frame in frames]
        low, high = min(low, *(each.low for each in limits)), max(high, *(each.high for each in limits))
    look = Look(levels_of(isotherms), outlines, probes, extremes, count_of_lines(flow), legend, smooth, stretch)
    scene = Scene(quantity, section, look)
    picture = Picture(scene, colours_of(quantity, cmap, (low, high), vmin, vmax), None, moves=True)
    figure: Any = picture.ax.figure

    def show(frame: int) -> list[Any]:
        picture.show(scene.still(frame))
        return []

    show(last)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # or the axes would jitter from frame to frame
    film = animation.FuncAnimation(figure, show, frames, interval=1000 / fps)
    if file is None and type(film.event_source) is not TimerBase:  # the back end has a clock to play it by
        figure.canvas.mpl_connect("close_event", lambda _: film)  # keeps it alive, though the caller may drop it
        return film
    try:
        if file is not None and writer:
            film.save(os.path.abspath(os.path.expanduser(file)), writer(fps), dpi=dpi)
    finally:
        pyplot.close(figure)  # or a notebook would show it as a still
    return film
