import gc
import json
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
from matplotlib import colormaps, pyplot
from matplotlib.backend_bases import TimerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.contour import ContourSet
from PIL import Image

import heatsim
from heatsim import plot
from heatsim.__main__ import main
from heatsim.plot import _extremes, _sections
from python.parts import UNIT, block, run


def ramp(domain=None, **changes):
    """A graded part with an insert and a hole, which starts at x + 10 y."""
    return block(
        **{
            "title": "From $5 to $\\nope",
            "domain": {"size": [8, 4], "cell_size": {"min": 0.1, "max": 0.5}, "material": "unit", **(domain or {})},
            "materials": {"unit": UNIT, "other": UNIT},
            "initial": "x + 10*y",
            "regions": [
                {"name": "insert", "material": "other", "box": {"from": [2, 1], "to": [3, 3]}},
                {"name": "hole", "material": "void", "box": {"from": [6, 3], "to": [8, 4]}},
            ],
            "probes": [{"name": "P", "at": [1.5, 1]}, {"name": "Q", "at": [5, 2]}],
            "time": {"end": 0.3},
            "output": {"every": 0.1, "sample_every": 0.01, "fields": ["heat_flux"]},
            **changes,
        }
    )


@pytest.fixture(scope="module")
def ramped(tmp_path_factory):
    return run(ramp(), output=tmp_path_factory.mktemp("ramp") / "model.h5")


@pytest.fixture(scope="module")
def cube(tmp_path_factory):
    domain = {"size": [4, 3, 2], "cell_size": {"min": 0.1, "max": 0.4}, "material": "unit"}
    regions = [{"name": "core", "box": {"from": [1, 1, 0.5], "to": [2, 2, 1]}}]
    probes = [{"name": "low", "at": [1, 1, 0]}, {"name": "high", "at": [1, 2, 2]}]
    config = block(domain=domain, regions=regions, probes=probes, initial="x + 10*y + 100*z", time={"end": 0.001})
    return run(config, output=tmp_path_factory.mktemp("cube") / "model.h5").data


def colour_at(ax, x, y):
    ax.figure.canvas.draw()
    column, row = ax.transData.transform((x, y))
    return np.asarray(ax.figure.canvas.buffer_rgba())[-int(row) - 1, int(column), :3] / 255


def only(ax, kind):
    [found] = [each for each in ax.collections if isinstance(each, kind)]
    return found


@pytest.mark.quick
def test_a_field_is_upright_and_true_to_scale(ramped):
    ax = plot.field(ramped, time=0, isotherms=False, probes=False, vmin=0, vmax=50, cmap="viridis")
    for x, y in [(0.5, 0.5), (7, 0.5), (2.5, 2), (1, 3.5)]:
        np.testing.assert_allclose(colour_at(ax, x, y), colormaps["viridis"]((x + 10 * y) / 50)[:3], atol=0.04)
    np.testing.assert_allclose(colour_at(ax, 7, 3.5), ax.get_facecolor()[:3], atol=0.01)
    assert ax.bbox.width == pytest.approx(2 * ax.bbox.height) and (ax.get_xlim(), ax.get_ylim()) == ((0, 8), (0, 4))
    assert (ax.get_xlabel(), ax.get_title("left")) == ("x (m)", "From $5 to $\\nope\nt = 0 s")
    assert ax.collections[0].colorbar.ax.get_ylabel() == "Temperature (°C)"


def test_outlines_isotherms_and_probes(ramped):
    ax = plot.field(ramped.summary["file"], time=0, isotherms=[25, 12, 999])
    outlines = sorted(np.round(each, 9).ravel().tolist() for each in only(ax, LineCollection).get_segments())
    assert outlines == [[2, 1, 2, 3], [2, 1, 3, 1], [2, 3, 3, 3], [3, 1, 3, 3], [6, 3, 6, 4], [6, 3, 8, 3]]
    contours = only(ax, ContourSet)
    assert list(contours.levels) == [12, 25]
    for level, path in zip(contours.levels, contours.get_paths(), strict=True):
        np.testing.assert_allclose(path.vertices @ [1, 10], level)
    assert ax.lines[0].get_xydata().tolist() == [[1.5, 1], [5, 2]]
    assert {"P", "Q"} <= {text.get_text() for text in ax.texts}


@pytest.mark.parametrize("inner", [0, 1])
def test_both_halves_of_an_axisymmetric_part(inner):
    data = run(ramp({"geometry": "axisymmetric", "origin": [inner, 0], "size": [8 - inner, 4]})).data
    ax = plot.field(data, time=0, mirror=True, isotherms=False, vmin=0, vmax=50, probes=False)
    assert (ax.get_xlim(), ax.get_xlabel()) == ((-8, 8), "r (m)")
    for x in (-2.5, 2.5):
        np.testing.assert_allclose(colour_at(ax, x, 2), colormaps["inferno"](22.5 / 50)[:3], atol=0.04)
    assert np.allclose(colour_at(ax, 0.5, 2), ax.get_facecolor()[:3], atol=0.01) == bool(inner)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("at", "shown", "probes"), [({"x": 1.3}, "yz", 0), ({"y": 2}, "xz", 1), ({"z": 0}, "xy", 1), ({}, "xy", 1)]
)
def test_slices(cube, at, shown, probes):
    ax = plot.field(cube, time=0, **at)
    [(axis, position)] = (at or {"z": 2}).items()
    edges = cube[f"{axis}_edges"].values
    cell = min(np.flatnonzero(edges <= position)[-1], edges.size - 2)
    expected = (100 * cube.z + 10 * cube.y + cube.x).isel({axis: cell})
    np.testing.assert_allclose(ax.collections[0].get_array(), expected)
    assert ax.get_xlabel()[0] + ax.get_ylabel()[0] == shown and len(ax.lines[0].get_xdata()) == probes


@pytest.mark.parametrize("z", [1, 2])
def test_a_slice_in_a_face_of_whole_cells_shows_the_solid(z):
    slab = {"name": "slab", "material": "unit", "box": {"from": [0, 0, 1], "to": [2, 2, 2]}}
    config = block(domain={"size": [2, 2, 3], "cells": [2, 2, 3], "material": "void"}, regions=[slab], probes=[])
    assert plot.field(run(config), time=0, z=z).collections[0].get_array().tolist() == [[20, 20]] * 2


def test_a_vector_by_magnitude_and_by_component():
    data = run(ramp(regions=[], domain={"cell_size": {"min": 0.5}})).data
    for component, expected in {None: np.hypot(1, 10), "x": -1, "y": -10}.items():
        values = plot.field(data, "heat_flux", component=component, time=0).collections[0].get_array()
        np.testing.assert_allclose(values[1:-1, 1:-1], expected)


def test_one_hot_cell_survives_in_a_large_grid(monkeypatch):
    monkeypatch.setattr(_sections, "MOST_BLOCKS", 10)
    monkeypatch.setattr(_sections, "BAND_CELLS", 500)
    initial = np.zeros((53, 97))
    initial[50, 31] = 100
    data = run(block(initial=initial), {"domain.cells": [97, 53], "domain.size": [97, 53]}).data
    ax = plot.field(data, time=0, isotherms=False)
    assert ax.collections[0].get_array().shape == (9, 10) and ax.collections[0].get_array().sum() == pytest.approx(100)
    np.testing.assert_allclose(colour_at(ax, 31.5, 50.5), colormaps["inferno"](1.0)[:3], atol=0.01)


def with_field(values, **changes):
    """A result of cells 1 m wide, whose field "mine" has these values."""
    cells = list(values.shape[::-1])
    data = run(block(sources=[], probes=[], **changes), {"domain.cells": cells, "domain.size": cells}).data
    return data.assign(mine=(("y", "x"), values))


@pytest.mark.parametrize("shape", [(53, 97), (97, 5)])
@pytest.mark.parametrize("cold", [(20, 2), (41, 3)], ids=["apart", "in one block"])
def test_hot_and_cold_cells_both_survive_in_blocks(monkeypatch, shape, cold):
    monkeypatch.setattr(_sections, "MOST_BLOCKS", 10)
    values = np.full(shape, 20.0)
    values[40, 3], values[cold] = 100, 15
    mesh = plot.field(with_field(values), "mine").collections[0]
    assert mesh.get_clim() == (15, 100) and set(mesh.get_array().ravel()) == {15, 20, 100}


@pytest.mark.parametrize(("columns", "inverted"), [(1400, False), (3100, True)])
def test_cells_smaller_than_a_pixel_show_in_the_picture(columns, inverted):
    values = np.full((300, columns), 20.0)
    spots = {(101, 40): 100, (333, 250): -60, (702, 41): -60, (1203, 222): 100, (900, 150): 25, (1000, 150): 15}
    for (x, y), value in spots.items():
        values[y, x] = value
    ax = plot.field(with_field(values), "mine", stretch=True, cmap="viridis", isotherms=[-40, 0, 17, 22, 60])
    ax.figure.set_dpi(200 if inverted else 100)
    ax.yaxis.set_inverted(inverted)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255
    for (x, y), value in (spots | {(500, 150): 20}).items():
        column, row = ax.transData.transform((x + 0.5, y + 0.5)).astype(int)
        errors = np.abs(
            pixels[row - 1 : row + 2, column - 1 : column + 2] - colormaps["viridis"]((value + 60) / 160)[:3]
        )
        assert errors.max(axis=-1).min() < 0.01, (x, y)


def test_a_thinned_animation_keeps_its_hottest_and_coldest_frames():
    data = run(block(output={"every": 0.1})).data
    pulses = np.zeros(21)
    pulses[[8, 9]] = 50, -30
    data["mine"] = 0 * data.temperature + data.time.copy(data=pulses)
    film = plot.animate(data, "a.gif", "mine", most_frames=5, dpi=20)
    frames = list(film.new_frame_seq())
    assert len(set(frames)) == 5 and {0, 8, 9, 20} <= set(frames)
    assert film._fig.axes[0].collections[0].get_clim() == (-30, 50)
    with Image.open("a.gif") as saved:
        assert saved.n_frames * saved.info["duration"] == 8000


def test_a_long_series_is_thinned_to_its_extremes(monkeypatch):
    monkeypatch.setattr(_extremes, "TIME_INTERVALS", 10)
    data = run(block(time={"step": 0.002, "steps": 1000}, output={"sample_every": 0.002})).data
    values = np.random.default_rng(1).uniform(19, 21, data.probes.shape)
    values[0, [123, 124, 777]] = 90, -5, 60
    [curve] = plot.series(data.assign(probes=data.probes.copy(data=values))).lines
    drawn = dict(curve.get_xydata().round(9))
    assert len(drawn) <= 40 and (min(drawn), max(drawn)) == (0, 2)
    assert (drawn[0.246], drawn[0.248], drawn[1.554]) == (90, -5, 60)


@pytest.mark.parametrize("draw", [plot.field, lambda data, time: plot.line(data, (0, 1), (4, 1), time=time)])
def test_a_time_far_from_any_frame_is_named(draw):
    data = run(block(time={"end": 100})).data
    for asked, shown in [(0.5, 0), (30, 0), (80, 100)]:
        with pytest.warns(heatsim.ModelWarning, match=f"near t = {asked} s, so the plot shows t = {shown} s"):
            assert draw(data, time=asked).get_title("left").startswith(f"t = {shown} s")
    with warnings.catch_warnings():
        warnings.simplefilter("error", heatsim.ModelWarning)
        for asked, shown in [(0, 0), (99, 100), (None, 100)]:
            assert draw(data, time=asked).get_title("left").startswith(f"t = {shown} s")


def test_a_selection_and_a_field_of_ones_own(ramped):
    data = ramped.data.sel(x=slice(2, 6))
    data["rise"] = data.temperature - data.temperature.isel(time=0)
    assert plot.field(data, "rise", time=0).collections[0].get_array().max() == 0
    ax = pyplot.subplot()
    assert plot.field(data.isel(time=1), ax=ax) is ax and ax.get_xlim() == pytest.approx((2, 6))
    assert ax.get_title("left").endswith("t = 0.1 s")


def test_a_field_without_time():
    data = run(block()).data
    data = data.assign(highest=data.temperature.max("time"))
    ax = plot.field(data, "highest")
    np.testing.assert_allclose(ax.collections[0].get_array(), 21)
    assert "t =" not in ax.get_title("left")
    np.testing.assert_allclose(plot.line(data, (0, 1), (4, 1), "highest").lines[0].get_ydata(), 21)
    np.testing.assert_allclose(plot.field(data.isel(time=0, drop=True)).collections[0].get_array(), 20)


def test_one_level_none_and_a_colour_map_object(ramped):
    data = ramped.data
    assert list(only(plot.field(data, time=0, isotherms=35), ContourSet).levels) == [35]
    ax = plot.field(data, isotherms=None, cmap=colormaps["viridis"].resampled(5))
    assert ax.collections[0].cmap.N == 5 and not any(isinstance(each, ContourSet) for each in ax.collections)


@pytest.mark.parametrize(
    ("vmin", "vmax", "extend"),
    [(None, None, "neither"), (0, 50, "neither"), (9, None, "min"), (0, 30, "max"), (9, 30, "both")],
)
def test_the_colour_bar_shows_where_it_clips(ramped, vmin, vmax, extend):
    assert plot.field(ramped, time=0, vmin=vmin, vmax=vmax).collections[0].colorbar.extend == extend


@pytest.mark.parametrize("cells", [[1, 1], [3, 1], [1, 700]])
def test_tiny_thin_and_even_fields(cells):
    data = run(block(), {"domain.cells": cells, "domain.size": [4, 2 * cells[1]]}).data
    ax = plot.field(data, time=0)
    ax.figure.savefig("field.png")
    assert ax.collections[0].get_clim() == pytest.approx((19.5, 20.5)) and ax.bbox.width > 100
    np.testing.assert_allclose(plot.line(data, (0, 0), (4, 1), time=0).lines[0].get_ydata(), 20)


def test_a_line_has_the_cells_values_and_a_gap_at_a_void(ramped):
    data = ramped.data
    ax = plot.line(data, (0, 3.5), (8, 3.5), time=[0, 0.3])
    x, values = ax.lines[0].get_data()
    np.testing.assert_allclose(x, data.x)
    np.testing.assert_allclose(values, np.where(x > 6, np.nan, x + 35))
    assert [each.get_label() for each in ax.lines] == ["t = 0 s", "t = 0.3 s"] and ax.get_xlim() == (0, 8)
    assert np.isfinite(plot.line(data, (0, 3), (8, 3)).lines[0].get_ydata()).all()  # along the hole's edge


def test_a_slanting_line_in_3d(cube):
    distance, values = plot.line(cube, (3.5, 0.5, 0.5), (0.5, 2.5, 1.5), time=0).lines[0].get_data()
    np.testing.assert_allclose(values, 58.5 + 117 * distance / np.sqrt(14))


def test_a_line_does_not_blend_materials():
    data = run(ramp(initial="2 < x && x < 3 && 1 < y && y < 3 ? 50 : 10")).data
    values = plot.line(data, (0, 0.3), (5, 3.9), time=0).lines[0].get_ydata()
    assert set(np.round(values, 9)) == {10, 50}


def test_series():
    sides = [{"name": "west", "on": "xmin", "flux": 3}]
    data = run(ramp(boundaries=sides)).data

    def starts(*arguments):
        return {line.get_label(): line.get_ydata()[0] for line in plot.series(data, *arguments).lines}

    assert starts() == pytest.approx({"P": 11.5, "Q": 25}) and starts("probes", "Q") == pytest.approx({"Q": 25})
    assert starts("regions") == pytest.approx({"insert": 22.5}) and starts("heat_flow") == {"west": pytest.approx(12)}
    assert starts("solid")["mean"] == pytest.approx((32 * 24 - 2 * 42) / 30)
    assert [line.get_label() for line in plot.series(run(block(probes=[]))).lines] == ["max", "mean", "min"]


def ends(ax):
    return {line.get_label(): line.get_ydata()[-1] for line in ax.lines}


def with_rows_of_probes_alone(data, full):
    """As a large run stores its samples: only those numbered in `full` hold more than the probes."""
    is_full = data.sample_time.isin(data.sample_time[full])
    others = [name for name, values in data.data_vars.items() if "sample_time" in values.dims and name != "probes"]
    return data.assign({name: data[name].where(is_full) for name in others})


def test_samples_of_the_probes_alone_leave_no_gaps():
    """4 W from the heater and 4 W through a wall warm 8 J/K by 1 K a second."""
    config = block(
        regions=[{"name": "part", "box": {"from": [0, 0], "to": [4, 2]}}],
        boundaries=[{"name": "wall", "on": "xmin", "flux": 2}],
        time={"step": 0.05, "steps": 40},
        output={"sample_every": 0.05},
    )
    data, time = with_rows_of_probes_alone(run(config).data, np.s_[::10]), np.linspace(0, 2, 5)
    assert len(plot.series(data).lines[0].get_xdata()) == 41
    for kind, name, exact in [("solid", "mean", 20 + time), ("regions", "part", 20 + time), ("heat_flow", "wall", 4)]:
        [curve] = plot.series(data, kind, name).lines
        np.testing.assert_allclose(curve.get_xdata(), time, atol=1e-12)
        np.testing.assert_allclose(curve.get_ydata(), exact, rtol=1e-5)
    assert len(plot.series(data, "regions").collections[0].get_paths()) == 1
    stored, *_, total = plot.energy(data.isel(sample_time=slice(3, None))).lines
    for curve in (stored, total):
        np.testing.assert_allclose(curve.get_ydata(), 8 * (time[1:] - 0.5), atol=1e-3)
    with pytest.raises(heatsim.BadInput, match="only the probes"):
        plot.series(data.isel(sample_time=slice(1, 9)), "solid")


def test_a_sudden_start_does_not_set_the_scale_of_the_flows():
    """A half-space whose surface jumps by 1 K takes 1 / sqrt(π t) through each square metre."""
    config = block(sources=[], boundaries=[{"name": "hot", "on": "xmin", "temperature": 21}], time={"end": 0.5})
    ax = plot.series(run(config, {"domain.cells": [400, 1], "output.sample_every": 0.05}), "heat_flow")
    low, high = 2 / np.sqrt(np.pi * np.array([0.5, 0.05]))
    margin = ax.margins()[1] * (high - low)
    assert ax.get_ylim() == pytest.approx((low - margin, high + margin), rel=0.01) and ax.get_xlim() == (0, 0.5)
    gentle = block(boundaries=[{"name": "west", "on": "xmin", "flux": "3 - t"}])
    assert plot.series(run(gentle), "heat_flow").get_ylim()[1] > 6


def test_one_probe_region_or_boundary():
    sides = [{"name": "west", "on": "xmin", "flux": "t"}, {"name": "south", "on": "ymin", "flux": 5}]
    data = run(ramp(boundaries=sides), {"time.step": 0.001}).data.sel(probe="Q", region="insert", boundary="west")
    for kind, expected in {"probes": ("Q", 25), "regions": ("insert", 22.5), "heat_flow": ("west", 0)}.items():
        [curve] = plot.series(data, kind).lines
        assert (curve.get_label(), curve.get_ydata()[0]) == pytest.approx(expected)
    assert plot.field(data).lines[0].get_xydata().tolist() == [[5, 2]]
    with warnings.catch_warnings():
        warnings.simplefilter("error", heatsim.ModelWarning)
        found = ends(plot.energy(data))
    assert found["through west"] == pytest.approx(2 * 0.3**2) and "sum of inputs" not in found


def test_energy_is_in_joules_whatever_the_unit_of_time():
    config = block(units={"time": "min"}, boundaries=[{"name": "west", "on": "xmin", "flux": "t"}])
    found = ends(plot.energy(run(config, {"output.sample_every": 0.25})))
    assert found == pytest.approx({"stored": 720, "from sources": 480, "through west": 240, "sum of inputs": 720})


def test_energy_after_a_sudden_start():
    """A half-space whose surface jumps by 1 K takes 2 sqrt(t / π) through each square metre."""
    config = block(sources=[], boundaries=[{"name": "hot", "on": "xmin", "temperature": 21}], time={"end": 0.5})
    with warnings.catch_warnings():
        warnings.simplefilter("error", heatsim.ModelWarning)
        ax = plot.energy(run(config, {"domain.cells": [400, 1], "output.sample_every": 0.01}))
    assert ends(ax)["through hot"] == pytest.approx(4 * np.sqrt(0.5 / np.pi), rel=0.01)


@pytest.mark.parametrize(("every", "message"), [(1, "misses by"), (2, "too few samples")])
def test_energy_doubts_sparse_samples(every, message):
    config = block(boundaries=[{"name": "west", "on": "xmin", "flux": "1.2 < t && t < 1.8 ? 50 : 0"}])
    with pytest.warns(heatsim.ModelWarning, match=message):
        plot.energy(run(config, {"output.sample_every": every}))


def test_a_gif_has_every_frame_under_one_colour_bar():
    plot.animate(run(block(output={"every": 0.5})), "a.gif", fps=4, probes=False, dpi=40)
    with Image.open("a.gif") as film:
        assert (film.n_frames, film.info["duration"]) == (5, 250)
        for frame in range(5):
            film.seek(frame)
            middle = film.convert("RGB").getpixel((film.width // 2, film.height // 2))
            np.testing.assert_allclose(np.divide(middle, 255), colormaps["inferno"](frame / 4)[:3], atol=0.04)
    assert not pyplot.get_fignums()


def test_an_animation_for_a_notebook_leaves_no_figure():
    film = plot.animate(run(block(output={"every": 1})), dpi=30)
    assert not pyplot.get_fignums() and film.to_jshtml().count("data:image/png") == 3


def test_an_animation_plays_where_there_is_a_clock(monkeypatch):
    class Clock(TimerBase):
        def start(self):
            started.append(self)

    started = []
    monkeypatch.setattr(FigureCanvasAgg, "new_timer", lambda _, **options: Clock(**options))
    plot.animate(run(block(output={"every": 1})))
    gc.collect()
    [number] = pyplot.get_fignums()
    figure = pyplot.figure(number)
    figure.canvas.draw()  # as a window does when it opens
    titles = []
    for _ in range(3):
        started[0]._on_timer()
        titles.append(figure.axes[0].get_title("left"))
    assert titles == ["t = 0 s", "t = 1 s", "t = 2 s"]


def test_an_mp4_is_thinned():
    plot.animate(run(block(output={"every": 0.1})), "-a b.MP4", most_frames=6, dpi=51)
    probed = subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json", "./-a b.MP4"])
    [stream] = json.loads(probed)["streams"]
    assert (stream["nb_frames"], stream["pix_fmt"]) == ("6", "yuv420p")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda data: plot.field(data, "peak_temperature"), "it has temperature, heat_flux"),
        (lambda data: plot.field(data, time=5), "t = 5 s is outside the result, which has 0 to 0.3"),
        (lambda data: plot.field(data, z=0), "only a 3D result"),
        (lambda data: plot.field(data, mirror=True), "axisymmetric"),
        (lambda data: plot.field(data, component="x"), "no component"),
        (lambda data: plot.field(data, vmin=2, vmax=1), "vmax"),
        (lambda data: plot.field(data, cmap="hott"), "no colour map"),
        (lambda data: plot.field(data, cmap=["red"]), "no colour map"),
        (lambda data: plot.field(data, isotherms="many"), "a list of levels"),
        (lambda data: plot.field(data, flow=-1), "a number of lines"),
        (lambda data: plot.field(data.assign(material=data.material.drop_attrs()), flow=True), "run it again"),
        (lambda data: plot.surface(data), "only a 3D result"),
        (lambda data: plot.field(data.temperature), "not a DataArray"),
        (lambda data: plot.field(data[["temperature"]]), "needs x_edges, y_edges"),
        (lambda data: plot.line(data.drop_vars("material"), (0, 0), (1, 1)), "needs material"),
        (lambda data: plot.series(data[["temperature"]]), "needs sample_time"),
        (lambda data: plot.series(data[["probes"]], "regions"), "needs region_min"),
        (lambda data: plot.energy(data[["probes"]]), "needs energy_stored"),
        (lambda data: plot.energy(data.isel(sample_time=1)), "run of samples"),
        (lambda data: plot.animate(data, name="material"), "no time"),
        (lambda data: plot.field(data.isel(x=[0, 5])), "neighbouring cells"),
        (lambda data: plot.field(data.isel(time=[])), "no whole frame"),
        (lambda data: plot.line(data, (0, 0), (9, 0)), "x = 9 m is outside"),
        (lambda data: plot.line(data, (0, 0), (0, 0)), "different ends"),
        (lambda data: plot.line(data, (0, 0, 0), (1, 1, 1)), "2 coordinates"),
        (lambda data: plot.series(data, "probes", ["R"]), "it has P, Q"),
        (lambda data: plot.series(data, "heat_flow"), "no boundary"),
        (lambda data: plot.animate(data, "a.avi"), ".gif or .mp4"),
    ],
)
def test_slips_are_named_and_leave_no_figure(ramped, draw, message):
    data = ramped.data
    with pytest.raises(heatsim.BadInput, match=message):
        draw(data)
    assert not pyplot.get_fignums()


def test_from_a_shell(capsys):
    result = run(ramp()).summary["file"]
    commands = {
        "output/model.field.png": "field --time 0.1 --isotherms 10 20 --no-outlines --stretch --vmin -5",
        "output/model.line.png": "line --start 0 1 --end 8 1 --time 0 0.3 --name heat_flux --component y",
        "probes.svg": "series --kind probes --names Q -o probes.svg",
        "output/model.energy.png": "energy --dpi 50",
        "output/model.gif": "animate --no-isotherms --fps 2 --dpi 40",
    }
    for file, command in commands.items():
        figure, *options = command.split()
        assert main([figure, result, *options]) == 0
        assert capsys.readouterr().out == f"{file}\n" and Path(file).stat().st_size > 2000
    for arguments in (["absent.h5"], [result, "--time", "9"], [result, "-o", result], [result, "-o", "a.doc"]):
        assert main(["field", *arguments]) == 2
        assert capsys.readouterr().err.startswith("error: ")
