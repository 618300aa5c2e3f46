"""The solid view of a 3D model: its shape, its values against exact ones, and what the user can do with it."""

import itertools
import re

import h5py
import numpy as np
import pytest
from scipy import ndimage

from cli.outlines import shapes
from desktop import until
from harness import EMULATED
from seeing import BACKGROUND, LOOKALIKES, STATUS, box, colour, extent, matches, recognise, still

# A small window draws quickly. These are its viewport and its caption, if the model has no probes and is not a replay.
SIZE, VIEWPORT, CAPTION = (860, 466), np.s_[92:388, 80:484], np.s_[60:84, :540]
GREY = (184, 189, 194)
NUMBER = r"(-?[\d.]+)"


def opened(show, file, *arguments, **settings):
    """The window, without light or edges, so that the part has the colour bar's own colours."""
    window = show("view", file, "--paused", *arguments, **settings)
    window.resize(*SIZE)
    window.press("g", "o")
    return window


def fractions(pixels):
    """How far up the colour bar each pixel's colour is, or NaN for any other colour."""
    palette = np.array([colour((level + 0.5) / 256, "plasma") for level in range(256)])
    colours, places = np.unique(pixels.reshape(-1, 3) @ [1 << 16, 1 << 8, 1], return_inverse=True)
    errors = np.abs((colours[:, None] >> [16, 8, 0] & 255)[:, None] - palette).max(axis=2)
    found = np.where(errors.min(axis=1) <= 4, (errors.argmin(axis=1) + 0.5) / 256, np.nan)
    return found[places].reshape(pixels.shape[:2])


def face_on(pixels, width, height):
    """For a part whose picture spans these lengths: the fractions in it, and each pixel's distances across and up."""
    found = fractions(pixels[VIEWPORT])
    rows, columns = (np.nonzero(np.isfinite(found).sum(axis=axis) > 12)[0] for axis in (1, 0))
    assert rows.size and columns.size
    found = found[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    assert found.shape[1] / found.shape[0] == pytest.approx(width / height, rel=0.03)
    down, across = np.indices(found.shape) + 0.5
    return found, across / found.shape[1] * width, (1 - down / found.shape[0]) * height


def expect_field(window, size, exact, low, high, error=0.015):
    """`exact` takes the distances across and up, and gives NaN where the picture is not to be judged."""

    def check(pixels):
        found, across, up = face_on(pixels, *size)
        wanted = np.clip((exact(across, up) - low) / (high - low), 0, 1)
        judged = ndimage.binary_erosion(np.isfinite(wanted), iterations=3)
        assert judged.sum() > 2000 and np.abs(found - wanted)[judged].max() < error

    window.expect(check)


def expect_reading(window, at, check):
    """Points at a pixel, and waits until the value, the material and the position that it reads pass a check."""
    window.point(at)
    zooms = itertools.cycle([3, 2, 4])

    def find():
        text = recognise(window.look()[STATUS], next(zooms)).translate(LOOKALIKES)
        found = re.match(f"{NUMBER}.Cin(.*)atx={NUMBER},y={NUMBER},z={NUMBER}m", text)
        assert found, text
        try:
            value, *place = (float(found[group]) for group in (1, 3, 4, 5))
        except ValueError:
            return False
        check(value, found[2], np.array(place))
        return True

    until(find)


def silhouette(pixels):
    """The left, top, right and bottom of the part, in the viewport."""
    return np.array(extent(ndimage.binary_opening(~matches(pixels[VIEWPORT], BACKGROUND, 30), iterations=2)))


def slope(x, y, z):
    return 40 + 3 * x + 5 * y - 7 * z


def test_a_linear_field_is_exact_on_the_faces_and_cuts_of_a_graded_part_with_a_void(show):
    notch = box("notch", (5, 0, 2), (8, 3, 4), material="void")
    config = still((8, 6, 4), initial="40 + 3*x + 5*y - 7*z", regions=[notch])
    lines = {"x": [1, 1.5, 3, 5, 5.5, 7], "y": [0.5, 2, 3, 3.5, 5], "z": [1, 1.2, 2, 3, 3.4]}
    config["domain"] = {"size": [8, 6, 4], "lines": lines, "material": "clay"}
    corners = slope(0, 0, 4), slope(8, 6, 0)  # which the colour bar covers once both have been in view
    window = opened(show, config)

    def front(x, z):
        depth = np.minimum(x - 5, z - 2)  # into the notch
        return np.where(abs(depth) < 0.02, np.nan, slope(x, 3 * (depth > 0), z))

    window.press("2", "2")
    expect_field(window, (8, 4), lambda across, z: slope(8 - across, 6, z), *corners)
    window.press("2")
    expect_field(window, (8, 4), front, *corners)
    window.press("3", "z", "Down")
    window.read(CAPTION, "cut at z = 1.1 m")
    expect_field(window, (8, 6), lambda x, y: slope(x, y, 1.1), *corners)
    window.press("3")
    expect_field(window, (8, 6), lambda x, up: slope(x, 6 - up, 0), *corners)
    window.press("z")
    expect_field(window, (8, 6), lambda x, up: slope(x, 6 - up, 1.1), *corners)

    def is_on_oblique_cut(value, material, place):
        azimuth, elevation = np.radians([-58, 27])
        assert abs((place - (4, 3, 2)) @ [np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) < 0.02
        assert value == pytest.approx(slope(*place), abs=0.08) and material == "c1ay"

    window.press("4", "k")
    expect_reading(window, (240, 270), is_on_oblique_cut)


def test_a_heated_ball_is_round_and_has_its_exact_temperatures(heatsim, show):
    """With its surface held at 20 °C, it has T = 20 + q (R² - r²) / 6k."""
    config = shapes(
        [14, 14, 14],
        [{"sphere": {"center": [7, 7, 7], "radius": 6}}],
        materials={"a": {"conductivity": 1}},
        sources=[{"name": "heat", "power_density": 6}],
        boundaries=[{"name": "skin", "on": "void", "temperature": 20}],
        time="steady",
    )
    file = heatsim.run(config).file
    window = opened(show, file)

    def is_round(pixels):
        left, top, right, bottom = silhouette(pixels)
        area = (~matches(pixels[VIEWPORT][top:bottom, left:right], BACKGROUND, 30)).mean()
        return abs(right - left - (bottom - top)) <= 2 and area == pytest.approx(np.pi / 4, abs=0.012)

    window.expect(is_round)

    def is_exact(value, material, place):
        assert value == pytest.approx(56 - ((place - 7) ** 2).sum(), abs=1.5)

    for at in [(282, 240), (330, 200), (240, 280)]:
        expect_reading(window, at, is_exact)
    window.press("2", "y")
    with h5py.File(file) as result:
        ends = 20, np.nanmax(result["temperature"])

    def section(x, z):
        square = (x - 6) ** 2 + (z - 6) ** 2
        return np.where(square < 35, 56 - square, np.nan)

    expect_field(window, (12, 12), section, *ends, error=0.06)
    window.kill()

    # An old result has no outline, and so shows whole cells.
    with h5py.File(file, "r+") as result:
        del result["outline"]
        solid = result["material"][:] >= 0
    window = opened(show, file)
    window.press("2")

    def is_stepped(pixels):
        found, across, up = face_on(pixels, 12, 12)
        inner = (abs(across % 1 - 0.5) < 0.4) & (abs(up % 1 - 0.5) < 0.4)
        wanted = solid.any(axis=1)[up.astype(int) + 1, across.astype(int) + 1]
        np.testing.assert_array_equal(np.isfinite(found)[inner], wanted[inner])

    window.expect(is_stepped)


def test_nothing_is_blended_across_a_slit_or_an_interface_or_from_a_void(show):
    """The slit and the sheet are far thinner than the cells, and lie off their lines."""
    regions = [
        {"box": {"from": [0.3, 0.3, 0.3], "to": [4.2, 3.7, 3]}, "initial": 50},
        {"box": {"from": [4.3, 0.3, 0.3], "to": [8, 3.7, 3]}, "initial": 100},
        {"box": {"from": [8, 0.3, 0.3], "to": [11.3, 3.7, 3]}, "initial": 70, "material": "b"},
        {"box": {"from": [0.3, 0.3, 5.2], "to": [11.3, 3.7, 5.3]}, "initial": 90},
    ]
    window = opened(show, shapes([12, 4, 7], regions))

    def blocks(across, up):
        x = across + 0.3
        is_solid = (up < 2.7) & (abs(x - 4.25) > 0.05) & (abs(x - 8) > 0.02)
        return np.where(is_solid, np.select([x < 4.25, x < 8], [50, 100], 70), np.nan)

    window.press("2")
    expect_field(window, (11, 5), blocks, 50, 100)
    window.press("y")
    window.read(CAPTION, "cut at y = 2 m")
    expect_field(window, (11, 5), blocks, 50, 100)
    window.press("0", "3")
    expect_field(window, (11, 3.4), lambda x, y: 90 + 0 * x, 50, 100)


def test_the_part_turns_zooms_and_pans_and_hides_a_probe_behind_it(show):
    probes = [{"name": "P", "at": [2, 0, 3]}]
    window = opened(show, still((8, 6, 4), initial="x", probes=probes, time={"step": 1, "steps": 1}))
    middle = (282, 240)

    def expect_box(width, height, shift=(0, 0)):
        wanted = np.add(np.tile(np.add((202, 148), shift), 2), np.array([-width, -height, width, height]) / 2)
        return window.expect(lambda pixels: np.abs(silhouette(pixels) - wanted).max() <= 2.5)

    window.press("2")
    scale = 0.9 * 404 / 8
    at = (int(middle[0] - 2 * scale), int(middle[1] - scale))
    window.expect(lambda pixels: bool(matches(pixels[at[1], at[0]], (0, 114, 178))))
    window.press("2")
    behind = 2 * middle[0] - at[0], at[1]
    window.expect_colours({behind: 2 / 8}, "plasma", error=8)
    window.expect(lambda pixels: bool(matches(pixels[at[1], behind[0] - 7 : behind[0]], (0, 114, 178), 40).any()))

    window.press("2", "p")
    expect_box(8 * scale, 4 * scale)
    window.drag((100, 200), (325, 200))  # a quarter turn to the right brings the side at x = 0 to the front
    expect_box(6 * scale, 4 * scale)
    window.expect_colours({middle: 0}, "plasma")
    window.scroll((182, 240), -3)
    scale /= 1.25**3
    expect_box(6 * scale, 4 * scale, (-100 * (1 - 1.25**-3), 0))
    window.drag((200, 200), (249, 230), 3)
    expect_box(6 * scale, 4 * scale, (0, 30))
    window.press("f")
    expect_box(0.9 * 404, 0.9 * 404 * 4 / 6)


def test_a_replay_shows_each_field_and_greys_the_cells_without_a_value(heatsim, show):
    """The flux through a wall between 0 and 80 °C is 2 * 80 / 8. The second field is the user's own."""
    config = shapes(
        [8, 6, 4],
        [],
        "a",
        materials={"a": {"conductivity": 2}},
        boundaries=[{"name": "cold", "on": "xmin", "temperature": 0}, {"name": "hot", "on": "xmax", "temperature": 80}],
        time="steady",
        output={"fields": ["heat_flux"]},
    )
    file = heatsim.run(config).file
    with h5py.File(file, "r+") as result:
        result["margin"] = np.where(result["temperature"][:] < 40, result["temperature"], np.nan)
    window = opened(show, file)

    def is_hot_face(value, material, place):
        assert (value, place[0]) == pytest.approx((80, 8), abs=0.01)

    window.press("1")
    expect_reading(window, (282, 240), is_hot_face)
    window.press("2", "v")
    window.read(CAPTION, "margin")
    window.point((400, 240))
    window.read(STATUS, "^no value")
    window.expect(lambda pixels: bool(matches(pixels[240, 288:450], GREY).all()))
    window.expect_colours({(191, 240): 0.5, (276, 240): 1}, "plasma", error=8)
    window.press("v")
    window.read(STATUS, "^20 W/m")


def test_a_long_grid_is_shown_in_blocks_that_keep_one_hot_cell(show):
    hot = box("hot", (4501, 0, 0), (4502, 2, 2), initial=100)
    window = opened(show, still((9000, 2, 2), regions=[hot]))
    window.read(CAPTION, "in blocks of 2 . 1 . 1 cells")
    window.press("2", "e")
    window.scroll((282, 240), 26)
    window.expect(lambda pixels: np.nanmax(fractions(pixels[235:245, 80:484]), initial=0) > 0.95)


def test_the_field_stays_on_the_gpu_and_turning_asks_nothing_of_it(show):
    """The emulator lets a texture be shared for one picture and no more, so a second would be uploaded."""
    source = {"name": "slope", "power_density": 1, "profile": "y"}
    config = still(
        (9, 7, 5), initial="x + 2*z", sources=[source], regions=[box("a", (0, 0, 0), (2, 7, 2), material="void")]
    )
    window = opened(show, config, "--device", "cuda", program=EMULATED, HEATSIM_EMULATOR_GL="flaky")
    window.drag((200, 200), (300, 250))
    window.press("3", "z", "Up")

    def section(steps):
        return lambda x, y: x + 7 + steps * y

    expect_field(window, (9, 7), section(0), 2, 19)  # the corners were in view before the cut
    assert "Pictures stay on cuda:0" in window.stderr() and "uploaded" not in window.stderr()
    for steps in (1, 2):
        window.press("period")
        expect_field(window, (9, 7), section(steps), 3.5 + 0.5 * steps, 17.5 + 6.5 * steps)
    assert "Pictures are uploaded: CUDA failed" in window.stderr()


def test_a_real_run_is_shown_as_it_goes_and_then_replayed(show):
    source = {"name": "slope", "power_density": 1, "profile": "x"}
    config = still((8, 6, 4), initial="z", sources=[source], time={"step": 1, "steps": 3})
    window = show("run", config, "--view", "--paused")
    window.resize(*SIZE)
    window.press("g", "o", "2", "period")
    expect_field(window, (8, 4), lambda x, z: x + z, 0, 12)
    window.press("space")
    window.read(np.s_[:56, :-236], "frame")
    window.press("End", "j")
    expect_field(window, (8, 4), lambda x, z: 3 * x + z, 0, 28)
