"""python -m heatsim: the figures of `heatsim.plot`, and the report, from a shell."""

import argparse
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib

from . import Error, plot, report
from ._result import READINGS
from .plot._series import USUAL_KINDS

FIGURES: dict[str, Callable[..., Any]] = {name: getattr(plot, name) for name in plot.__all__}


def _add_colour_options(parser: argparse.ArgumentParser, cmap: str) -> None:
    parser.add_argument("--isotherms", type=float, nargs="+", metavar="LEVEL", help="draw these")
    for part in ("isotherms", "outlines", "probes", "legend"):
        parser.add_argument(f"--no-{part}", dest=part, action="store_false", help=f"leave out the {part}")
    parser.add_argument("--extremes", action=argparse.BooleanOptionalAction, help="mark the highest and lowest points")
    parser.add_argument("--cmap", help=f"a colour map of matplotlib's (default: {cmap})")
    parser.add_argument("--vmin", type=float, help="the bottom of the colour bar")
    parser.add_argument("--vmax", type=float, help="its top")


def _add_field_options(parser: argparse.ArgumentParser) -> None:
    for axis in "xyz":
        parser.add_argument(f"--{axis}", type=float, help=f"in 3D, the slice at this {axis}")
    _add_colour_options(parser, "inferno")
    parser.add_argument("--flow", type=int, nargs="?", const=True, metavar="LINES", help="draw lines of heat flow")
    parser.add_argument("--no-smooth", dest="smooth", action="store_false", help="give each cell one colour")
    parser.add_argument("--mirror", action="store_true", help="show both halves of a symmetric 2D part")
    parser.add_argument("--stretch", action=argparse.BooleanOptionalAction, help="fill the figure, out of proportion")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m heatsim", description="Draws a figure of a result, or a report.")
    commands = parser.add_subparsers(dest="figure", required=True)

    def add(name: str, purpose: str, kinds: str = "PNG, PDF or SVG (default: NAME.{}.png beside the result)") -> Any:
        command = commands.add_parser(name, help=purpose, description=purpose, argument_default=argparse.SUPPRESS)
        command.add_argument("result", type=Path, help="an .h5 file that heatsim wrote")
        command.add_argument("-o", "--output", type=Path, metavar="FILE", help=kinds.format(name))
        if name in FIGURES:
            command.add_argument("--dpi", type=float, help="pixels an inch")
        return command

    field = add("field", "a frame, with outlines and isotherms")
    surface = add("surface", "a 3D part from outside")
    line = add("line", "a field along a straight line")
    series = add("series", "probes, regions, heat flows or the couplers' readings against time")
    pool = add("pool", "the melt pool, with its liquidus isotherm")
    pool.add_argument("--name", choices=["temperature", "peak_temperature"], help="the second shows all that melted")
    pool.add_argument("--time", type=float, help="the frame nearest to this (default: the last with a pool)")
    _add_field_options(pool)
    solidification = add("solidification", "the thermal gradient against the front's speed")
    solidification.add_argument("--time", type=float, help="the frame nearest to this (default: the last)")
    for command in (line, series, add("energy", "the energy balance")):
        command.add_argument("--label", help="the run's name in the legend")
    animate = add("animate", "every frame in turn", "GIF or MP4 (default: NAME.gif beside the result)")
    for command in (field, surface, line, animate):
        command.add_argument("--name", help="temperature (the default), or a field that output.fields named")
        command.add_argument(
            "--component", choices=["x", "y", "z"], help="of a vector field, in place of its magnitude"
        )
    for command in (field, surface):
        command.add_argument("--time", type=float, help="the frame nearest to this (default: the last)")
    surface.add_argument("--view", type=float, nargs=2, metavar=("AZIMUTH", "ELEVATION"), help="default: -58 27")
    _add_colour_options(surface, "plasma")
    _add_field_options(field)
    line.add_argument("--time", type=float, nargs="+", help="the frames nearest to these (default: the last)")
    for end in ("start", "end"):
        line.add_argument(f"--{end}", type=float, nargs="+", required=True, metavar="X", help="x, y and in 3D z")
    series.add_argument("--kind", choices=[*USUAL_KINDS, "melt_pool", *READINGS])
    series.add_argument("--names", nargs="+", metavar="NAME", help="only these")
    _add_field_options(animate)
    animate.add_argument("--fps", type=float, help="frames a second (default: so that it lasts about 8 seconds)")
    animate.add_argument("--most-frames", type=int, help="thin the frames to this many (default: 300)")
    page = add("report", "one page to hand in", "an HTML file (default: NAME.report.html beside the result)")
    page.add_argument("--notes", metavar="TEXT", help="plain text for the top of the page")
    return parser


def _draw(figure: str, result: Path, output: Path | None = None, **options: Any) -> Path:
    stem = result.name.removesuffix(".h5")
    if figure == "report":
        return report(result, output or result.with_name(f"{stem}.report.html"), **options)
    file = output or result.with_name(f"{stem}.gif" if figure == "animate" else f"{stem}.{figure}.png")
    if file.exists() and file.samefile(result):
        raise ValueError(f"{file} is the result itself; give the figure another name")
    if not file.suffix:
        raise ValueError(f"{file}: the name's ending, such as .png, chooses the format")
    if figure == "animate":
        plot.animate(result, file, **options)
    else:
        dpi = options.pop("dpi", 200)
        FIGURES[figure](result, **options).figure.savefig(file, dpi=dpi, bbox_inches="tight")
    return file


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    matplotlib.use("Agg")
    with warnings.catch_warnings(record=True) as caught:
        try:
            print(_draw(**options))
        except (Error, ValueError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 2 if isinstance(error, ValueError | FileNotFoundError) else 1
    for warning in caught:
        print(f"warning: {warning.message}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
