"""How the window draws shapes that leave the grid's lines."""

import h5py
import numpy as np
import pytest

from cli.outlines import ball_and_sheet, cored_disc
from seeing import BACKGROUND, STATUS, colour, extent, matches


def disc_of(pixels, wanted):
    """The centre and the radius of the largest patch of a colour, which must be round."""
    mask = matches(pixels, wanted)
    left, top, right, bottom = extent(mask)
    centre, radius = np.array([left + right, top + bottom]) / 2, (right - left) / 2
    y, x = np.indices(mask.shape) + 0.5
    distance = np.hypot(x - centre[0], y - centre[1]) / radius
    assert radius > 40 and mask[(distance > 0.9) & (distance < 0.97)].all()
    assert not mask[(distance > 1.03) & (distance < 1.07)].any()
    return centre, radius


@pytest.mark.parametrize("replay", [False, True])
def test_the_solid_and_its_interfaces_are_round_and_a_void_has_no_temperature(heatsim, show, replay):
    window = show("view", heatsim.run(cored_disc()).file if replay else cored_disc(), "--paused")
    window.press("o")

    def check(pixels):
        assert disc_of(pixels, colour(1))[1] / disc_of(pixels, colour(0))[1] == pytest.approx(1.7 / 4.6, abs=0.005)

    centre, radius = disc_of(window.expect(check), colour(0))
    # The first point lies in a cell of the disc, and the second in a cell of its core.
    for x, text in [(4.9, "^void"), (1.9, "^0 .C in a")]:
        window.point(tuple((centre + np.array([x, 0.5]) * radius / 4.6).astype(int)))
        window.read(STATUS, text)


def test_a_slice_is_the_true_section(show):
    window = show("view", ball_and_sheet(), "--paused")
    window.press("d", "o")
    _, radius = disc_of(window.expect(lambda pixels: disc_of(pixels, colour(0)) and None), colour(0))
    window.press("Down", "Down")

    def check(pixels):
        left, top, right, bottom = extent(matches(pixels, colour(1)))
        side = 7.3 * radius / np.sqrt(3.3**2 - 0.5**2)
        assert (right - left, bottom - top) == pytest.approx((side, side), rel=0.015)

    window.expect(check)


def test_cells_without_a_value_stay_empty(heatsim, show):
    """A result of format 1 that was resumed has such cells in its earlier frames."""
    file = heatsim.run(cored_disc()).file
    with h5py.File(file, "r+") as result:
        result["temperature"][0, :, 9:] = np.nan
    window = show("view", file, "--paused")
    window.press("o")
    centre, radius = disc_of(window.expect(lambda pixels: disc_of(pixels, colour(1)) and None), colour(1))
    x, y = (centre + np.array([4.3 * radius / 1.7, 0])).astype(int)
    window.expect(lambda pixels: bool(matches(pixels[y, x], BACKGROUND)))
    window.press("End")
    window.expect_colours({(x, y): 0})


@pytest.mark.parametrize(("name", "value"), [("facets", 10**6), ("points", np.nan), ("materials", 77)])
def test_a_damaged_outline_is_refused(heatsim, desktop, name, value):
    file = heatsim.run(cored_disc()).file
    with h5py.File(file, "r+") as result:
        result[f"outline/{name}"][3, 0] = value
    done = heatsim.call("view", file, timeout=30)
    assert done.returncode == 2 and "cannot read /outline" in done.stderr
