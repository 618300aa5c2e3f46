"""Every shipped config runs without a warning, and agrees with a simpler calculation."""

import itertools
import json

import ezdxf
import numpy as np
import pytest
from matplotlib.path import Path
from pytest import approx
from scipy import integrate, ndimage, optimize, sparse, special

from harness import ROOT
from verification.building_models import cavity_conductivity
from verification.finite_elements import Body, nodes
from verification.layered_die import block_warming
from verification.models import field, flow

CONFIGS = ROOT / "configs"


def run_example(heatsim, name, *arguments):
    run = heatsim.run(CONFIGS / f"{name}.cfg", "--quiet", *arguments)
    assert run.stderr == ""
    return run


def built_in(heatsim, name):
    """Conductivity, and heat capacity per volume."""
    listed = json.loads(heatsim.call("materials", "--json").stdout)["materials"][name]
    return listed["conductivity"], listed["density"] * listed["specific_heat"]


def test_every_config_has_a_test():
    """The plate is among the reference cases."""
    assert [path.name for path in CONFIGS.glob("*.cfg") if f"test_{path.stem}" not in globals()] == ["plate.cfg"]


def test_arc_weld(heatsim):
    """The arc's energy is in the plate or has left by its faces. The bead melts, and the root does not."""
    run = run_example(heatsim, "arc_weld")
    lost = -integrate.trapezoid(run.read("series/boundaries/air/heat_flow"), run.read("series/time"))
    assert run.summary["energy"]["stored"] + lost == approx(0.7 * 12 * 120 * 6, rel=1e-3)
    assert run.read("series/probes/root").max() < 1397 and run.read("series/probes/bead").max() > 1457


def test_floorplan(heatsim):
    """All layers have the die's outline, so a Fourier series gives each block's mean."""
    regions = run_example(heatsim, "floorplan").summary["regions"]
    cores = {f"core{i}": (2 * i, 7, 2 * i + 2, 10, watts) for i, watts in enumerate([9, 3, 3, 7])}
    blocks = {**cores, "cache": (0, 4, 8, 7, 4), "gpu": (0, 0, 8, 4, 18), "memory": (8, 3, 12, 10, 4)}
    blocks["io"] = (8, 0, 12, 3, 1)
    warming = block_warming(1e-3 * np.array([b[:4] for b in blocks.values()]), [b[4] for b in blocks.values()],
                            [(130, 0.3e-3), (5, 0.04e-3), (390, 1.5e-3)], 1 / 30000)  # fmt: skip
    assert [regions[name]["mean"] for name in blocks] == approx(30 + warming, abs=0.15)


def test_hatch(heatsim):
    """The block is insulated, so it holds what it absorbs of four tracks. Their pools overlap."""
    run = run_example(heatsim, "hatch")
    assert run.summary["energy"]["stored"] == approx(0.3 * 195 * 4 * 0.0004 / 0.8, rel=1e-6)
    x, y = run.read("x"), run.read("y")
    assert field(run, "peak_temperature")[np.searchsorted(x, 200), (y > 0) & (y < 300), -1].min() > 1350


def test_bars(heatsim):
    """Each bar is a fin, whose series solution leaves out only the little heat lost from its tip."""
    read = run_example(heatsim, "bars").summary["probes"]
    waves = (np.arange(200) + 0.5) * np.pi / 0.2
    for name, grip in (("copper", "copper_grip"), ("steel", "steel_grip"), ("wood", "wooden_grip")):
        k, capacity = built_in(heatsim, name)
        m2 = 10 * 0.05 / (k * 1e-4)
        fading = 10 * waves / (waves**2 + m2) * np.sin(waves * 0.1) * np.exp(-k / capacity * (waves**2 + m2) * 600)
        share = np.cosh(0.1 * m2**0.5) / np.cosh(0.2 * m2**0.5) - fading.sum()
        assert read[grip] == approx(20 + 80 * share, abs=0.3)


def test_bracket(heatsim):
    """The air takes the LED's heat from the whole surface but the pad. Its round parts have 64 sides."""
    summary = run_example(heatsim, "bracket", "--set", "domain.accuracy=0.05").summary
    girth, section = 128 * np.sin(np.pi / 64), 32 * np.sin(np.pi / 32)
    volume = 72 * 36 * 4 + 16 * 16 * 2 + 6 * 2 * 36 * 20 + section * (8**2 * 12 - 4**2 * 10 - 2 * 2.5**2 * 4)
    sides = 216 * 4 + 64 * 2 + 6 * 76 * 20 + girth * (8 * 12 + 4 * 10 + 2 * 2.5 * 4)
    area = 2 * (72 * 36 - 2 * section * 2.5**2) - 16 * 16 + sides
    assert summary["regions"]["bracket"]["volume"] == approx(volume * 1e-9, rel=1e-3)
    assert summary["boundaries"]["air"]["mean"] - 25 == approx(8 / (10 * area * 1e-6), rel=2e-3)


def test_extrusion(heatsim):
    """The air takes the module's heat from the fins, the top and the ends of the base, and its two screw holes."""
    summary = run_example(heatsim, "extrusion").summary
    fins = 6 * (2 * np.hypot(24.25, 0.75) + 0.75 * np.pi - 3)
    area = (fins + 60 + 10 + 2 * 2.5 * np.pi) * 1e-3 * 0.1
    assert summary["boundaries"]["air"]["mean"] - 25 == approx(25 / (25 * area), rel=2e-3)


def test_board(heatsim):
    run = run_example(heatsim, "board")
    summary = run.summary
    lost = -run.read("series/boundaries/air/heat_flow")
    assert summary["energy"]["sources"] == approx(0.75 * 360)
    assert summary["energy"]["stored"] == approx(0.75 * 360 - 2 * (lost.sum() - lost[-1] / 2), rel=2e-3)
    assert summary["regions"]["regulator"]["max"] == summary["temperature"]["max"]
    assert 25 < summary["probes"]["sensor"] < summary["regions"]["controller"]["min"]
    assert 0.9 * 0.75 < -flow(run, "air") < 0.75


def passing_spot(times, diffusivity, sigma, speed, ahead, beside):
    """A moving Gaussian is a sum of instantaneous ones, each of which spreads into a wider Gaussian.

    Gives their ages, and their intensities at a point that lies `ahead` of the start. A row is one of the times.
    """
    age = times[:, None] * (np.arange(1000) + 0.5) / 1000
    variance = sigma**2 + 2 * diffusivity * age
    distance = np.hypot(ahead - speed * (times[:, None] - age), beside)
    return age, np.exp(-(distance**2) / (2 * variance)) / (2 * np.pi * variance)


@pytest.mark.quick
def test_weld(heatsim):
    """Against an endless sheet that loses heat from its faces, with the probe's images in the three nearest edges."""
    run = run_example(heatsim, "weld")
    (k, capacity), power, times = built_in(heatsim, "steel"), 0.65 * 13 * 140, run.read("series/time")[1:]
    for beside in (5, 10):
        exact = 0
        for x, y in itertools.product((60, -60), (beside, 80 - beside, -80 - beside)):
            age, intensity = passing_spot(times, k / capacity, 1.8e-3, 4e-3, (x - 20) / 1000, y / 1000)
            kept = np.exp(-2 * 15 * age / (capacity * 3e-3))
            exact += power / (capacity * 3e-3) * times * (intensity * kept).mean(axis=1)
        assert run.read(f"series/probes/at_{beside}mm")[1:] - 20 == approx(exact, abs=0.01 * exact.max())
    assert run.summary["energy"]["sources"] == approx(power * 110 / 4)
    assert 1500 < field(run, "peak_temperature").max() < 2500


def test_shaft(heatsim):
    """Until the cold reaches it from the ends, the middle of the body cools as an endless cylinder does."""
    run = run_example(heatsim, "shaft")
    (k, capacity), at = built_in(heatsim, "steel"), abs(run.read("series/time") - 15).argmin()
    root = optimize.brentq(lambda x: x * special.j1(x) - 1200 * 0.02 / k * special.j0(x), 0, 2.4)
    j0, j1 = special.j0(root), special.j1(root)
    excess = 790 * 2 * j1 / (root * (j0**2 + j1**2)) * np.exp(-((root / 0.02) ** 2) * k / capacity * 15)
    core, surface, journal = (
        run.read(f"series/probes/{name}")[at] for name in ("body_core", "body_surface", "journal_core")
    )
    assert (core - 60, surface - 60) == approx((excess, excess * j0), rel=0.005)
    assert journal < surface


def test_laser(heatsim):
    """Against a half space."""
    run = run_example(heatsim, "laser")
    (k, capacity), times = built_in(heatsim, "steel"), run.read("series/time")[1:]
    age, intensity = passing_spot(times, k / capacity, 1e-3, 0.02, 0.01, 0)
    variance = 2 * k / capacity * age
    for name, depth in (("half_mm", 5e-4), ("one_mm", 1e-3)):
        down = np.exp(-(depth**2) / (2 * variance)) * np.sqrt(2 / (np.pi * variance))
        exact = 550 / capacity * times * (intensity * down).mean(axis=1)
        assert run.read(f"series/probes/{name}")[1:] - 20 == approx(exact, abs=0.02 * exact.max())
    assert run.summary["energy"]["stored"] == approx(550 / 2)
    assert 800 < field(run, "peak_temperature").max() < 1450


def steady_example(heatsim, name, *arguments):
    summary = heatsim.run(CONFIGS / f"{name}.cfg", *arguments).summary
    assert summary["iterations"] <= 20 and abs(summary["energy"]["imbalance"]) < 1e-6
    return summary


def balcony_by_finite_elements(inside_resistance, count=60):
    """The heat flow through the inside surfaces, and their least temperature."""
    slab, storeys = (0, 0.2), [(-1, 0), (0.2, 1.2)]
    solids = [(((-1, 1.86), slab), 2.3)]
    solids += [((x, y), k) for x, k in (((0, 0.2), 2.3), ((0.2, 0.36), 0.035)) for y in storeys]
    inner = [((0, 0), y) for y in storeys] + [((-1, 0), (y, y)) for y in slab]
    outer = [((0.36, 0.36), y) for y in storeys] + [((0.36, 1.86), (y, y)) for y in slab] + [((1.86, 1.86), slab)]
    inside = [(face, 1 / inside_resistance, 20) for face in inner]
    grid = [nodes([-1, 0, 0.2, 0.36, 1.86], count), nodes([-1, 0, 0.2, 1.2], count)]
    body = Body(grid, solids, inside + [(face, 1 / 0.04, -5) for face in outer])
    return sum(body.heat_flow(*film) for film in inside), min(map(body.least, inner))


@pytest.mark.quick
def test_balcony(heatsim):
    heat_flow, _ = balcony_by_finite_elements(0.13)
    _, coldest = balcony_by_finite_elements(0.25)
    found = run_example(heatsim, "balcony").summary["bridge"]
    wall = 2.2 / (0.13 + 0.2 / 2.3 + 0.16 / 0.035 + 0.04)
    assert (found["conductance"], found["psi"]) == approx((heat_flow / 25, heat_flow / 25 - wall), abs=0.003)
    assert 25 * found["frsi"] - 5 == approx(coldest, abs=0.1)


def window_frame_in_pixels():
    """The conductivity of each mm² of the frame, by x and y, with its cavities found by flooding."""
    centres = np.mgrid[0.5:110, 0.5:88].reshape(2, -1).T
    k = np.zeros((110, 88))
    for layer, value in {"section": -1, "grooves": -2, "pvc": 0.17, "steel": 50, "gaskets": 0.25}.items():
        outlines = ezdxf.readfile(CONFIGS / "window_frame.dxf").modelspace().query(f'*[layer=="{layer}"]')
        crossings = sum(Path([point.vec2 for point in each.points()]).contains_points(centres) for each in outlines)
        k[crossings.reshape(k.shape) % 2 == 1] = value
    k[97:, 36:60] = 0.035
    for factor in (1, 2):
        labels, _ = ndimage.label(k == -factor)
        for label, bounds in enumerate(ndimage.find_objects(labels), 1):
            space = labels == label
            k[space] = factor * cavity_conductivity(space.sum(), *space[bounds].shape)
    return k


def test_window_frame(heatsim):
    def metres(x0, x1, y0, y1):
        return (x0 / 1000, x1 / 1000), (y0 / 1000, y1 / 1000)

    k = window_frame_in_pixels()
    x, y = ([0, *np.flatnonzero(np.diff(k, axis=axis).any(1 - axis)) + 1, k.shape[axis]] for axis in (0, 1))
    solids = [(metres(110, 300, 36, 60), 0.035)]
    for y0, y1 in itertools.pairwise(y):
        ends = [0, *np.flatnonzero(np.diff(k[:, y0])) + 1, 110]
        solids += [(metres(x0, x1, y0, y1), k[x0, y0]) for x0, x1 in itertools.pairwise(ends) if k[x0, y0]]
    outer = [(0, 66, 0, 0), (66, 66, 0, 18), (66, 110, 18, 18), (110, 110, 18, 36), (110, 300, 36, 36)]
    inner = {
        0.13: [(0, 18, 70, 70), (36, 110, 88, 88), (138, 300, 60, 60)],
        0.2: [(18, 36, 70, 70), (36, 36, 70, 88), (110, 110, 60, 88), (110, 138, 60, 60)],
    }
    inside = [(metres(*face), 1 / resistance, 1) for resistance, faces in inner.items() for face in faces]
    grid = [nodes(np.array(edges) / 1000, 4) for edges in (sorted({*x, 18, 138, 300}), y)]
    body = Body(grid, solids, inside + [(metres(*face), 1 / 0.04, 0) for face in outer])
    conductance = sum(body.heat_flow(*film) for film in inside)
    found = run_example(heatsim, "window_frame").summary["bridge"]
    assert found["conductance"] == approx(conductance, rel=0.005)
    assert found["uf"] == approx((conductance - 0.19 / (0.17 + 0.024 / 0.035)) / 0.11, rel=0.01)


CABLE_RESISTANCE = (3.5 * np.log(80 / 30) + np.arccosh(1 / 0.04)) / (
    2 * np.pi
)  # of the insulation and the ground, K m/W


def test_cable(heatsim):
    run_example(heatsim, "cable")
    assert steady_example(heatsim, "cable")["probes"]["conductor"] == approx(15 + 64.2 * CABLE_RESISTANCE, abs=0.2)


def test_cable_daily(heatsim):
    """The load swings about the one that it starts from, so a day's mean stays at that steady state."""
    run = run_example(heatsim, "cable_daily")
    core, steady = run.read("series/probes/conductor"), 15 + 44 * CABLE_RESISTANCE
    assert (core[0], core[-96:].mean()) == approx((steady, steady), abs=0.7)
    assert steady + 5 < core.max() < 15 + 72 * CABLE_RESISTANCE
    assert run.summary["energy"]["sources"] == approx(22 * 72 * 3600, rel=1e-9)


def chip_by_finite_elements(count=6):
    """The die's mean temperature.

    Mirroring the hot spot in x or y does not change that mean. So its 5 W are shared among its four images, and one
    quarter of the chip is solved.
    """

    def layer(half_width, bottom, top):
        return (0, half_width), (0, half_width), (bottom, top)

    z = [0, 0.15e-3, 0.17e-3, 1.17e-3, 8.07e-3]
    die, spot = layer(8e-3, *z[:2]), ((2e-3, 4e-3), (2e-3, 4e-3), z[:2])
    solids = [(die, 130), (layer(8e-3, *z[1:3]), 4), (layer(15e-3, *z[2:4]), 400), (layer(30e-3, *z[3:]), 400)]
    across = np.union1d(nodes([0, 2e-3, 4e-3], 2), nodes([4e-3, 8e-3, 15e-3, 30e-3], count))
    grid = [across, across, np.union1d(nodes(z[:2], 2), nodes(z[2:], count))]
    fins = (layer(30e-3, z[4], z[4]), 1 / (0.1 * 0.06**2), 45)
    return Body(grid, solids, [fins], [(die, 55 / 4), (spot, 5 / 4)]).mean(die)


@pytest.mark.quick
def test_chip(heatsim):
    """The sink's top follows from the 0.1 K/W."""
    summary = run_example(heatsim, "chip").summary
    assert summary["iterations"] <= 20 and summary["boundaries"]["fins"]["mean"] == approx(51, abs=1e-4)
    assert summary["regions"]["silicon"]["mean"] == approx(chip_by_finite_elements(), abs=0.1)


def test_melt_pool(heatsim):
    """Half of the beam lands, and the enthalpy worked out here from the fields is what has stayed."""
    run = run_example(heatsim, "melt_pool")
    temperature, liquid = field(run), field(run, "liquid_fraction")
    volumes = np.einsum("i,j,k", *(np.diff(run.read(f"{axis}_edges")) * 1e-3 for axis in "xyz"))

    def sensible(T):
        return 470 * np.minimum(T, 920) + np.minimum(T, 920) ** 2 / 8 + 700 * np.maximum(T - 920, 0)

    stored = 7850 * (volumes * (sensible(temperature) - sensible(20) + 270e3 * liquid)).sum()
    lost = -integrate.trapezoid(run.read("series/boundaries/top/heat_flow"), run.read("series/time"))
    assert stored + lost == approx(0.55 * 900 * 0.4 / 2, rel=1e-3)
    assert run.summary["liquid_volume"] == approx((volumes * liquid).sum()) and liquid.max() == 1


def test_pin_sink(heatsim):
    """Each pin is a fin with a convecting tip. Its root is at the temperature of the base's top, whose mean follows."""
    run = run_example(heatsim, "pin_sink")
    k, h, radius, length = built_in(heatsim, "aluminium")[0], 40, 1.5e-3, 0.02
    section, m = np.pi * radius**2, np.sqrt(2 * h / (k * radius))
    ratio, tanh = h / (m * k), np.tanh(m * length)
    conductance = 49 * k * section * m * (tanh + ratio) / (1 + ratio * tanh) + h * (0.04**2 - 49 * section)
    across_base = 15 * 0.002 / (k * 0.04**2)
    assert flow(run, "air") == approx(-15)
    assert run.summary["regions"]["pins"]["volume"] == approx(49 * section * length, rel=2e-3)
    assert run.summary["regions"]["base"]["mean"] - 25 == approx(15 / conductance + across_base, rel=0.01)


def test_battery(heatsim):
    """In a steady state, a core's centre is warmer than the mean round its wrap by three resistances in series."""
    assert run_example(heatsim, "battery").summary["energy"]["sources"] == approx(12 * 1.5 * 1200)
    angles = np.arange(16) * np.pi / 8
    ring = [[30 + 9.1 * np.cos(angle), 50 + 9.1 * np.sin(angle)] for angle in angles]
    probes = ", ".join(f'{{ name = "p{i}"; at = [{x}, {y}]; }}' for i, (x, y) in enumerate([[30, 50], *ring]))
    settings = ["time=steady", "sources.losses.power=18", f"probes=({probes})"]
    summary = steady_example(heatsim, "battery", *(word for setting in settings for word in ("--set", setting)))
    centre, *wrap = summary["probes"].values()
    resistance = 0.5 + np.log(9 / 8.75) / built_in(heatsim, "steel")[0] + np.log(9.1 / 9) / 0.15
    assert centre - np.mean(wrap) == approx(1.5 / 0.065 * resistance / (2 * np.pi), rel=0.02)


def sheet_by_triangles(count=40):
    """The heat flow through half a period, on linear triangles that follow the sheet, which is a chain of bars."""
    heights = np.unique(
        np.concatenate([np.linspace(*ends, count + 1) for ends in [(-12, 0), (0, 100.4), (100.4, 120)]])
    )
    web, share = np.interp(heights, [0, 100.4], [40, 85])[:, None], np.linspace(0, 1, count + 1)
    x = np.hstack([web * share, web + (125 - web) * share[1:]])
    points = np.column_stack([x.ravel(), np.repeat(heights, x.shape[1])]) / 1000
    node = np.arange(x.size).reshape(x.shape)
    a, b, c, d = (corner.ravel() for corner in (node[:-1, :-1], node[:-1, 1:], node[1:, 1:], node[1:, :-1]))
    pairs, conductances = [], []
    for triangle in ([a, b, c], [a, c, d]):
        k = np.where(points[c, 1] <= 1e-9, 0.25, 0.035)
        for i, j, apex in (np.roll(triangle, turn, axis=0) for turn in range(3)):
            u, v = (points[i] - points[apex]).T, (points[j] - points[apex]).T
            pairs.append([i, j])
            conductances.append(k / 2 * (u * v).sum(axis=0) / abs(u[0] * v[1] - u[1] * v[0]))
    chain = np.r_[node[count, :count], node[count : 2 * count, count], node[2 * count, count:]]
    pairs.append([chain[:-1], chain[1:]])
    conductances.append(50 * 0.75e-3 / np.linalg.norm(np.diff(points[chain], axis=0), axis=1))
    links = sparse.coo_array((np.concatenate(conductances), np.hstack(pairs)), shape=(x.size, x.size))
    links = links + links.T
    film, ambient = np.zeros((2, x.size))
    for row, h, far in [(0, 10, 20), (-1, 25, -5)]:
        film[node[row]], ambient[node[row]] = h * np.convolve(np.diff(x[row]) / 1000, [0.5, 0.5]), far
    temperature = sparse.linalg.spsolve((sparse.diags(links.sum(axis=1) + film) - links).tocsc(), film * ambient)
    return (film * (ambient - temperature))[node[0]].sum()


@pytest.mark.quick
def test_steel_sheet(heatsim):
    assert flow(run_example(heatsim, "steel_sheet"), "inside") == approx(2 * sheet_by_triangles(), rel=0.01)


def test_cold_plate(heatsim):
    """The water takes up all the heat, half of it before it reaches the second module."""
    summary = run_example(heatsim, "cold_plate").summary
    rise = 500 / (0.01 * 4180)
    assert summary["streams"]["water"] == approx({"outlet": 25 + rise, "heat_flow": 500}, rel=1e-5)
    assert 0 < summary["probes"]["second"] - summary["probes"]["first"] < rise


def test_hot_plate(heatsim):
    """The sensor reaches each target, and the water settles between the dish's film and its own loss."""
    run = run_example(heatsim, "hot_plate")
    assert np.interp([14.9, 30], run.read("series/time"), run.read("series/probes/sensor")) == approx([60, 80], abs=0.1)
    film = 600 * np.pi * 0.045**2
    assert run.summary["nodes"]["water"] == approx(20 + 60 * film / (film + 1 / 4), abs=0.6)


def test_section_in_fire(heatsim):
    """The temperatures of the whole section, from a separate calculation by crossed strings."""
    summary = run_example(heatsim, "section_in_fire").summary
    assert summary["probes"] == approx({"bottom": 810.9, "web": 616.5, "top": 503.9}, abs=3)


# The lessons: each prediction of docs/classroom.md, by the formula and as the page prints it.


def lesson(heatsim, name, **parameters):
    settings = [each for key, value in parameters.items() for each in ("--set", f"parameters.{key}={value}")]
    return run_example(heatsim, f"lesson_{name}", "-o", f"{name}{sum(parameters.values())}.h5", *settings)


def assert_printed(*numbers):
    assert f"| {' | '.join(numbers)} |" in (ROOT / "docs/classroom.md").read_text()


def test_lesson_touch(heatsim):
    for k, density, c in [(0.15, 600, 1700), (1, 2500, 800), (15, 7900, 480)]:
        run = lesson(heatsim, "touch", conductivity=k, density=density, specific_heat=c)
        flesh, block = np.sqrt([0.37 * 1100 * 3400, k * density * c])
        skin = (34 * flesh + 20 * block) / (flesh + block)
        assert run.read("series/probes/skin")[run.read("series/time") >= 0.5] == approx(skin, abs=0.05)
        assert_printed(f"{k}, {density}, {c}", f"{skin:.1f} °C")


def test_lesson_fin(heatsim):
    m = np.sqrt(2 * 25 / (200 * 0.002))
    for length in (50, 150, 300):
        summary = lesson(heatsim, "fin", length=length).summary
        watts, tip = 200 * 0.06 * 0.002 * m * 80 * np.tanh(m * length / 1000), 20 + 80 / np.cosh(m * length / 1000)
        assert (summary["boundaries"]["wall"]["heat_flow"], summary["probes"]["tip"]) == approx((watts, tip), rel=1e-3)
        assert_printed(str(length), f"{watts:.1f} W", f"{tip:.1f} °C")


def test_lesson_wire(heatsim):
    for radius in (1.5, 3, 6, 15):
        rise = 2 / (2 * np.pi) * (np.log(radius) / 0.15 + 1000 / (25 * radius))
        assert lesson(heatsim, "wire", radius=radius).summary["probes"]["core"] - 20 == approx(rise, rel=3e-3)
        assert_printed(str(radius), f"{20 + rise:.1f} °C")


def test_lesson_cellar(heatsim):
    run, depth = lesson(heatsim, "cellar"), np.sqrt(0.5e-6 * 365 * 86400 / np.pi)
    days = run.read("series/time")[-365:]
    for name, z in {"pipe": 1, "cellar": 7}.items():
        wave = 2 * np.mean(run.read(f"series/probes/{name}")[-365:] * np.exp(2j * np.pi * days / 365))
        swing, lag = 12 * np.exp(-z / depth), z / depth * 365 / (2 * np.pi)
        assert (abs(wave), np.angle(wave) % (2 * np.pi) * 365 / (2 * np.pi)) == approx((swing, lag), rel=0.01)
        assert_printed(f"{z} m", f"{swing:.1f} K", f"{lag:.0f} days")


def test_lesson_ice(heatsim):
    """Neumann's solution."""
    run, stefan = lesson(heatsim, "ice"), 2100 * 5 / 334000
    root = optimize.brentq(lambda x: np.sqrt(np.pi) * x * np.exp(x * x) * special.erf(x) - stefan, 0, 1)
    ice = 30 * (1 - run.read("liquid_fraction").mean(axis=(1, 2)))
    for hours in (3, 12, 48):
        thickness = 200 * root * np.sqrt(2.2 / (917 * 2100) * 3600 * hours)
        assert np.interp(hours, run.read("time"), ice) == approx(thickness, rel=0.01)
        assert_printed(f"{hours} h", f"{thickness:.1f} cm")
