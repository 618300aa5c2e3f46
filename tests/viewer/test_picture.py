"""What the window draws."""

import numpy as np
import pytest
from PIL import Image

from desktop import Desktop, until
from seeing import BACKGROUND, BAR, CAPTION, HEADER, NOTE, STATUS, box, colour, extent, matches, still

HOT = box("hot", (0, 3), (2, 4), initial=100)


@pytest.mark.quick
def test_a_graded_model_is_upright_and_to_scale_with_its_void_empty(show):
    domain = {"size": [8, 4], "cell_size": {"min": 0.02, "max": 1}, "material": "clay"}
    window = show("view", still(domain=domain, regions=[HOT, box("hole", (6, 1), (7, 3), material="void")]), "--paused")
    window.press("o")

    def check(pixels):
        left, top, right, bottom = extent(matches(pixels, colour(0)))
        metre = (right - left) / 8
        assert bottom - top == pytest.approx(4 * metre, abs=1)
        assert extent(matches(pixels, colour(1))) == pytest.approx((left, top, left + 2 * metre, top + metre), abs=1.5)
        hole = extent(matches(pixels[top:bottom, left:right], BACKGROUND, 0))
        assert hole == pytest.approx((6 * metre, metre, 7 * metre, 3 * metre), abs=1)

    window.expect(check)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_colours_are_those_of_the_temperatures_in_each_map(show, precision):
    config = still((9, 4), initial="250 + 10*x", units={"temperature": "K"}, solver={"precision": precision})
    window = show("view", config, "--paused")
    place = window.places(9, 4)
    window.read(np.s_[100:-28, -324:-238], "330 320 310 300 290 280 270 260 255")
    window.point(place(8.5, 2))
    window.read(STATUS, "^335 K")
    for name in ["inferno", "viridis", "coolwarm", "plasma"]:
        window.expect_colours({place(cell + 0.5, 2): cell / 8 for cell in range(9)}, name)
        window.press("c")


def test_the_colour_bar_runs_upwards(show):
    window = show("view", still(regions=[HOT]), "--paused")
    bar = window.look()[:, 823]
    rows = np.nonzero(~matches(bar, BACKGROUND, 0))[0]
    top, bottom = rows[rows > 85][1], rows[-2]
    for fraction in (0, 0.25, 0.5, 1):
        assert matches(bar[round(bottom + fraction * (top - bottom))], colour(fraction), 6)


def test_tiny_differences_at_a_high_temperature_show(show):
    window = show("view", still((5, 4), initial="1000 + 1e-5*x"), "--paused")
    place = window.places(5, 4)
    window.expect_colours({place(cell + 0.5, 2): cell / 4 for cell in (0, 2, 4)})


def test_the_range_follows_the_field_until_it_is_locked_or_typed(show):
    config = still(regions=[HOT], sources=[{"name": "even", "power_density": 20}])
    window = show("view", config, "--paused")
    place = window.places(8, 4)
    window.press("period")
    window.read(BAR, "120.*50 40$")
    window.expect_colours({place(1, 3.5): 1, place(5, 1): 0})
    window.press("l", "period")
    window.expect_colours({place(1, 3.5): 1, place(5, 1): 0.25})
    window.click(window.find_word("View"))
    x, y = window.find_word("Lock")
    window.click((x + 130, y + 27))
    window.press("2", "q", "9", "BackSpace", "4", "0", "Return")
    window.expect_colours({place(1, 3.5): 0.5, place(5, 1): 0.1})


def test_single_cells_stay_visible_on_a_large_grid(show):
    cells = [box("hot", (1000, 3000), (1001, 3001), initial=100), box("cold", (3001, 500), (3002, 501), initial=0)]
    window = show("view", still((4096, 4096), regions=cells, solver={"precision": "single"}), "--paused")
    left, top, right, bottom = window.field()
    pixels, place = window.look()[top:bottom, left:right], window.places(4096, 4096)
    for fraction, at in [(1, place(1000.5, 3000.5)), (0, place(3001.5, 500.5))]:
        rows, columns = np.nonzero(matches(pixels, colour(fraction)))
        assert 1 <= len(rows) <= 9
        assert (left + columns.mean(), top + rows.mean()) == pytest.approx(at, abs=1)
    window.point(place(1000.5, 3000.5))
    window.read(STATUS, r"\(20 to 100 in this pixel\)")


def lines_along(row):
    """Where a row of even or smoothly rising colours has a pixel that is unlike both its neighbours."""
    steps = np.abs(np.diff(row.astype(int), axis=0)).max(axis=-1) > 30
    return np.nonzero(steps[:-1] & steps[1:])[0] + 1


def test_outlines_and_isotherms_lie_where_they_belong(show):
    config = still((80, 40), initial="x", regions=[box("insert", (25, 0), (45, 10), material="copper")])
    window = show("view", config, "--paused")
    window.press("o")
    left, top, right, bottom = window.field()

    def expect_lines(row, positions):
        wanted = pytest.approx(np.array(positions) * (right - left) / 80, abs=1.5)
        window.expect(lambda pixels: lines_along(pixels[row, left:right]) == wanted)

    expect_lines(bottom - 20, [])
    window.press("o")
    expect_lines(bottom - 20, [25, 45])
    window.press("i")
    expect_lines(top + 20, range(10, 80, 10))
    window.read(CAPTION, "lines every 10 °C")


def test_a_slice_moves_along_each_axis(show):
    window = show("view", still((8, 6, 4), regions=[box("hot", (1, 4, 2), (2, 5, 3), initial=100)]), "--paused")
    for keys, name, size, spot in [
        (["d", "z", "Up"], "z = 2.5", (8, 6), (1.5, 4.5)),
        (["y", "Up", "Up"], "y = 4.5", (8, 4), (1.5, 2.5)),
        (["x", "Down", "Down"], "x = 1.5", (6, 4), (4.5, 2.5)),
    ]:
        window.press(*keys)
        window.read(CAPTION, f"temperature at {name}")
        place = window.places(*size)
        window.expect_colours({place(*spot): 1, place(spot[0] + 1, spot[1]): 0, place(spot[0], spot[1] - 1): 0})
    window.press("Down")
    window.expect_colours({place(*spot): 0})


def test_probes_are_marked_and_plotted(show):
    config = still(
        probes=[{"name": "left", "at": [2, 3]}, {"name": "right", "at": [6, 1]}],
        regions=[box("heated", (0, 0), (4, 4))],
        sources=[{"name": "heater", "region": "heated", "power_density": 1}],
        time={"step": 1, "steps": 100},
    )
    window = show("view", config, "--paused")
    place = window.places(8, 4)
    window.press("equal", "equal", "equal", "space")
    window.read(HEADER, "at the end")
    window.read(np.s_[560:700, -372:-236], "left right")
    window.read(np.s_[575:735, :76], "120.*20")
    pixels = window.look()
    plot = pixels[584:724, 80:784]
    for line, at, rise in [((0, 114, 178), (2, 3), 1), ((0, 150, 105), (6, 1), 0)]:
        x, y = place(*at)
        assert matches(pixels[y, x], line)
        rows, columns = np.nonzero(matches(plot, line, 60))
        assert np.ptp(columns) > 690
        np.testing.assert_allclose(1 - rows / 140, rise * columns / 704, atol=0.02)


def test_a_resized_window_is_filled(show):
    window = show("view", still(regions=[HOT]), "--paused")
    for width, height in [(700, 420), (1390, 880)]:
        window.resize(width, height)
        until(lambda width=width: window.field()[2] == width - 376)
        place = window.places(8, 4)
        window.expect_colours({place(1.9, 3.1): 1, place(2.1, 3.1): 0, place(1.9, 2.9): 0})
    window.resize(20, 20)
    window.expect(lambda pixels: pixels.shape == (20, 20, 3))
    window.press("q")
    assert window.wait() == 0


def test_a_thin_model_shows_and_can_be_stretched(show):
    window = show("view", still((3000, 1), initial="x"), "--paused")
    rows = np.nonzero(matches(window.look()[:, 80 + 704 // 2], colour(0.5), 6))[0]
    assert 1 <= len(rows) <= 2
    window.press("e")
    until(lambda: np.diff(window.field()[1::2]) > 500)
    window.read(CAPTION, "not to scale")


def test_text_is_drawn_at_the_density_of_the_screen(show):
    def title(desktop_options):
        window = show("view", still(title="HHHH"), "--paused", **desktop_options)
        density = window.look().shape[1] // 1160
        rows = window.look()[: 32 * density, : 200 * density, 0]
        window.kill()
        return np.ptp(np.nonzero(rows < 128)[0]) + 1, ((rows > 60) & (rows < 190)).sum() / (rows <= 60).sum()

    height, blur = title({})
    dense = Desktop(2)
    try:
        dense_height, dense_blur = title({"on": dense})
    finally:
        dense.close()
    assert dense_height == pytest.approx(2 * height, abs=2)
    assert dense_blur < 0.7 * blur  # magnified letters would have as much edge for their ink


def test_saved_pictures_are_what_the_window_shows_and_replace_nothing(show, heatsim):
    (heatsim.folder / "model-001.png").write_text("mine")
    window = show("view", still(regions=[HOT]), "--paused")
    before = window.look()
    window.press("s")
    window.read(NOTE, "Saved model-002.png")
    saved = np.asarray(Image.open(heatsim.folder / "model-002.png").convert("RGBA"))
    np.testing.assert_array_equal(saved[..., :3], before[:-30, :-236])
    assert (saved[..., 3] == 255).all()
    assert (heatsim.folder / "model-001.png").read_text() == "mine"
