"""Runs every example, and makes the pictures of the gallery and the tutorial.

python gallery.py FOLDER
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import matplotlib
import numpy as np
import xarray as xr
from matplotlib import pyplot
from matplotlib.axes import Axes

import heatsim
from heatsim import plot

CONFIGS = Path(__file__).resolve().parent.parent / "configs"
TUTORIAL = CONFIGS.parent / "docs" / "tutorial.md"


def arc_weld(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.pool(data, time=5, z=0, ax=left)
    plot.field(
        data.sel(x=slice(-7, 33), y=slice(-8, 17)),
        "cooling_time",
        z=0,
        isotherms=False,
        extremes=False,
        cmap="viridis",
        ax=right,
    )


def hatch(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.pool(data, "peak_temperature", x=200, probes=False, ax=left)
    plot.solidification(data, ax=right)


def balcony(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data.sel(x=slice(-450, 900), y=slice(-400, 600)), cmap="coolwarm", flow=True, extremes=False, ax=left)
    plot.line(data, (-1000, 100), (1860, 100), ax=right)


def window_frame(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data.sel(x=slice(0, 140)), cmap="coolwarm", extremes=False, ax=left)
    plot.line(data, (75, 18), (75, 88), ax=right)


def bracket(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.surface(data, ax=left)
    plot.surface(data.sel(y=slice(0, None)), view=(-70, -20), ax=right)


def extrusion(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, flow=True, ax=left)
    plot.line(data, (-30, 0), (30, 0), ax=right)


def cable(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data.sel(x=slice(0, 1.5), y=slice(-2, 0)), probes=False, flow=10, ax=left)
    plot.line(data, (0, -2), (0, 0), ax=right)


def cable_daily(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.series(data, ax=left)
    plot.energy(data, ax=right)


def chip(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data.sel(x=slice(-8, 8), y=slice(-8, 8)), z=0, ax=left)
    plot.field(data.sel(x=slice(0.5, 5.5), z=slice(0, 1.8)), y=3, flow=12, ax=right)


def cold_plate(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.surface(data, ax=left)
    plot.field(data, z=5, extremes=False, ax=right)


def hot_plate(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.series(data, ax=left)
    plot.series(data, "nodes", ax=left)
    plot.series(data, "controller_output", ax=right)


def section_in_fire(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, mirror=True, ax=left)
    plot.series(data, ax=right)


def floorplan(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, z=0, ax=left)
    impedance = heatsim.reduce(CONFIGS / "floorplan.cfg").impedance(np.geomspace(1e-4, 100)).sel(source="core0")
    for output in ("core0", "core1", "cache", "gpu"):
        right.loglog(impedance.time, impedance.sel(output=output), label=output)
    right.set(xlabel="time (s)", ylabel="impedance from core0 (K/W)", ylim=(0.01, 3))
    right.legend()


def melt_pool(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.pool(data, y=0, ax=left)
    plot.series(data, "melt_pool", ax=right)


def bars(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, ax=left)
    plot.series(data, ax=right)


def battery(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, time=20, ax=left)
    plot.series(data, ax=right)


def pin_sink(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.surface(data, ax=left)
    plot.field(data, y=20, flow=14, ax=right)


def steel_sheet(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, cmap="coolwarm", probes=False, flow=30, ax=left)
    plot.line(data, (0, -11.5), (250, -11.5), ax=right)


def board(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, ax=left)
    plot.energy(data, ax=right)


def laser(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.surface(data, probes=False, ax=left)
    plot.field(data, "peak_temperature", x=16, isotherms=[400, 800], extremes=False, ax=right)
    right.set(xlim=(0, 4), ylim=(-3, 0))


def plate(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, ax=left)
    plot.line(data, (70, 102.4), (135, 102.4), time=[0, 1e4, 3e4, 1e5], ax=right)


def shaft(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, time=30, mirror=True, probes=False, ax=left)
    plot.series(data, ax=right)


def weld(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, "peak_temperature", isotherms=[300, 730], ax=left)
    plot.series(data, ax=right)


def lesson_touch(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.line(data, (-4, 3), (6, 3), time=[0.2, 1, 5], ax=left)
    plot.series(data, ax=right)


def lesson_fin(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.line(data, (0, 30), (150, 30), ax=left)
    along = heatsim.flow(data, x=list(range(0, 151, 5)))
    right.plot(along["x"], along[0])
    right.set(xlabel="x (mm)", ylabel="Heat flow along the fin (W)", xlim=(0, 150))
    right.grid(alpha=0.3)


def lesson_wire(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data.sel(x=slice(-4, 4), y=slice(-4, 4)), flow=12, extremes=False, ax=left)
    plot.line(data, (-3, 0), (3, 0), ax=right)


def lesson_cellar(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, cmap="coolwarm", extremes=False, ax=left)
    plot.series(data.sel(sample_time=slice(1095, None)), ax=right)


def lesson_ice(data: xr.Dataset, left: Axes, right: Axes) -> None:
    plot.field(data, cmap="Blues_r", extremes=False, ax=left)
    plot.line(data, (20, 0), (20, -15), time=[3, 12, 48], ax=right)


PICTURES: list[Callable[[xr.Dataset, Axes, Axes], None]] = [
    arc_weld,
    balcony,
    bars,
    battery,
    board,
    bracket,
    cable,
    cable_daily,
    chip,
    cold_plate,
    extrusion,
    floorplan,
    hatch,
    hot_plate,
    laser,
    lesson_cellar,
    lesson_fin,
    lesson_ice,
    lesson_touch,
    lesson_wire,
    melt_pool,
    pin_sink,
    plate,
    section_in_fire,
    shaft,
    steel_sheet,
    weld,
    window_frame,
]


def make(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for draw in PICTURES:
        name = draw.__name__
        with tempfile.TemporaryDirectory() as scratch:
            _, data = heatsim.run(CONFIGS / f"{name}.cfg", output=Path(scratch, "run.h5"), progress=False)
            figure, sides = pyplot.subplots(1, 2, figsize=(11.5, 4.2), layout="constrained")
            draw(data, *sides)
            figure.draw_without_rendering()  # the layout of axes with true proportions takes two rounds
            figure.savefig(folder / f"{name}.png", dpi=90)
            pyplot.close(figure)
            if draw is weld:
                plot.animate(data, folder / "weld.gif", fps=4, dpi=70)
            data.close()
    heatsim.check(CONFIGS / "pin_sink.cfg", picture=folder / "model.png")
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "lamp.cfg")
        config.write_text(TUTORIAL.read_text(encoding="utf-8").split("```cfg")[1].split("```")[0])
        shutil.copy(CONFIGS / "bracket.stl", scratch)
        heatsim.check(config, picture=folder / "tutorial_model.png")
        _, data = heatsim.run(config, output=Path(scratch, "run.h5"), progress=False)
        plot.surface(data, view=(-58, -25))
        pyplot.savefig(folder / "tutorial.png", dpi=100)
        data.close()


if __name__ == "__main__":
    matplotlib.use("Agg")
    make(Path(sys.argv[1]))
