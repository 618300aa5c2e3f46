"""`heatsim view CONFIG`, under the keys and the mouse."""

import subprocess
import time

import numpy as np
import pytest
from PIL import Image

from harness import to_config
from seeing import BAR, CAPTION, HEADER, NOTE, PROBE_VALUES, SIDEBAR, STAGE, STATUS, box, colour, extent, matches, still

HOT = box("hot", (0, 3), (2, 4), initial=100)
WARMING = still(sources=[{"name": "even", "power_density": 2}])


def readout(window, at, material):
    """The temperature and the position that the window gives for a pixel."""
    window.point((1, 1))
    window.read(STATUS, "Press h")
    window.point(at)
    return [float(n) for n in window.read(STATUS, rf"^([\d.]+) °C in {material} at x = ([\d.]+), y = ([\d.]+) mm")]


def test_the_readout_holds_through_zoom_pan_and_fit(show):
    regions = [box("insert", (4, 0), (8, 2), material="copper"), box("hole", (3, 2), (4, 3), material="void")]
    config = still(units={"length": "mm"}, initial="10*x + y + 0.25", regions=regions, time={"end": 1})
    window = show("view", config, "--paused")
    window.press("o")
    place = window.places(8, 4)
    at = place(5.4, 1.3)
    assert readout(window, at, "copper") == pytest.approx([56.75, 5.4, 1.3], abs=0.02)
    window.point(place(3.5, 2.5))
    window.read(STATUS, "void at x = 3.5")

    window.scroll(at, 5)
    assert readout(window, at, "copper") == pytest.approx([56.75, 5.4, 1.3], abs=0.02)
    millimetre = (place(8, 0)[0] - place(0, 0)[0]) / 8 * 1.25**5
    moved = (at[0] - millimetre, at[1] - millimetre)
    assert readout(window, moved, "clay") == pytest.approx([47.75, 4.4, 2.3], abs=0.02)
    window.drag(at, moved)
    assert readout(window, moved, "copper") == pytest.approx([56.75, 5.4, 1.3], abs=0.02)
    window.press("f")
    assert readout(window, place(0.5, 3.5), "clay") == pytest.approx([8.75, 0.5, 3.5], abs=0.02)


def test_pause_step_and_restart(show):
    window = show("view", WARMING)
    window.read(HEADER, "steps/s")
    window.press("space")
    window.read(HEADER, "paused")
    window.press("period")
    window.expect(lambda pixels: time.sleep(0.5) or (window.look() == pixels).all())
    window.press("r", "period", "Right")
    window.click(window.find_word("Step"))
    window.read(HEADER, "t = 3 o?of 100000 s step 3 paused")
    window.point(window.places(8, 4)(4.5, 2.5))
    window.read(STATUS, "^26 °C")
    window.press("space")
    window.read(HEADER, "steps/s")


def test_a_small_model_takes_its_time_and_the_keys_change_the_pace(show):
    began = time.monotonic()
    window = show("view", WARMING)
    window.read(HEADER, "steps/s")
    window.press("space")
    [step] = window.read(HEADER, r"step (\d+) paused")
    assert int(step) < 100000 * (time.monotonic() - began) / 20  # the whole run is to take 20 s
    window.press("space")
    window.press("minus", "minus")
    window.read(SIDEBAR, "Speed . 1/4")
    window.press(*["equal"] * 9)
    window.read(SIDEBAR, "Full speed")
    window.read(HEADER, "step 100000 at the end")
    window.press("space")
    window.read(HEADER, "past the end")


def test_varying_convection_never_goes_past_the_end(show):
    film = {"name": "film", "on": "all", "convection": "1e-3*t", "ambient": 0}
    window = show("view", still(boundaries=[film], time={"step": 1, "steps": 2}))
    window.read(HEADER, "at the end")
    window.press("space")
    window.read(NOTE, "stops at time.end")
    window.read(HEADER, "step 2 at the end")


@pytest.mark.parametrize("periodic", [[], ["x", "y"]])
def test_the_brush_heats_and_cools_the_solid_and_nothing_is_written(show, heatsim, periodic):
    domain = {"size": [8, 4], "cells": [160, 80], "material": "clay", "periodic": periodic}
    window = show("view", still(domain=domain, regions=[HOT, box("hole", (4, 0.5), (5, 1.5), material="void")]))
    place = window.places(8, 4)
    window.press("b")
    window.drag(place(1, 1), place(7, 1))
    window.press("b")
    window.drag(place(1, 3.5), place(3, 3.5))
    window.point((1, 1))
    window.read(BAR, "120.*20 10 0$")
    stroke = {place(x, y): 1 for x in (1, 3, 6, 7) for y in (0.9, 1.1)}
    beside = {place(x, y): 20 / 120 for x, y in [(0.7, 1), (3, 1.3), (3, 0.7), (7.3, 1)]}
    cooled = {place(1.5, 3.5): 0, place(3, 3.5): 0, place(0.5, 3.5): 100 / 120}
    window.expect_colours({**stroke, **beside, **cooled, place(4.5, 1): None})
    window.press("r")
    window.expect_colours({place(3, 1): 0, place(1.5, 3.5): 1})
    window.press("q")
    assert window.wait() == 0
    assert {path.name for path in heatsim.folder.iterdir()} == {"model.cfg", "stdout.log", "stderr.log"}


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_a_held_brush_is_a_fixed_temperature_at_full_speed(show, method):
    """Between the brush and a cold end a rod settles to a straight line, and beyond the brush it is even."""
    config = still(
        cells=(8, 1),
        materials={"clay": {"conductivity": 1, "density": 1, "specific_heat": 1}},
        boundaries=[{"name": "cold", "on": "xmin", "temperature": 20}],
        time={"step": 0.2 if method == "explicit" else 1000, "steps": 10**9},
        solver={"method": method},
    )
    window = show("view", config, "--threads", "1")
    place = window.places(8, 4)
    window.press("b", *["equal"] * 7)
    with window.holding(place(7.5, 2)):
        window.expect_colours({place(x + 0.5, 1): x / 7 for x in range(8)})
        window.point(place(3.5, 2))
        window.press("r")
        window.expect_colours({place(x + 0.5, 1): min(x / 3, 1) for x in range(8)})
    window.read(STATUS, "^20 °C")


def test_the_brush_is_a_ball_in_3d(show):
    window = show("view", still((8, 6, 4), (80, 60, 40)), "--paused")
    window.press("b", "bracketright", "bracketright")
    window.click(window.places(8, 6)(4, 3))
    window.point((1, 1))
    radii = []
    for normal in "zyx":
        window.press(normal)
        window.read(CAPTION, f"temperature at {normal}")
        metre = np.diff(window.field()[::2])[0] / (6 if normal == "x" else 8)
        left, top, right, bottom = extent(matches(window.look()[:, :800], colour(1)))
        radii += [(right - left) / metre / 2, (bottom - top) / metre / 2]
    assert radii == pytest.approx([38 / 88] * 6, abs=0.06)


def test_saving_reloads_and_a_mistake_leaves_the_old_model(show, heatsim):
    window = show("view", still(regions=[HOT]), "--paused")
    place = window.places(8, 4)
    moved = still(regions=[box("hot", (6, 0), (8, 1), initial=100)])
    heatsim.write(moved)
    window.expect_colours({place(1, 3.5): 0, place(7, 0.5): 1})

    heatsim.write(to_config(moved).replace("initial = 20", "intial = 20"))
    window.read(NOTE, "model.cfg:3:.*intial.*initial")
    window.press("period")
    window.read(HEADER, "step 1 paused")
    window.expect_colours({place(7, 0.5): 1})

    # As editors do that replace the file, here by a 3D model. That opens as a solid.
    heatsim.write(still((8, 4, 2), regions=[box("hot", (3, 1, 0), (4, 2, 2), initial=100)]), "new").replace(
        heatsim.folder / "model.cfg"
    )
    window.read(STATUS, "Drag to turn")
    window.press("d")
    window.expect_colours({place(3.5, 1.5): 1, place(7, 0.5): 0, (400, 66): None})


def test_a_reload_reads_keywords_alike_in_any_locale(show, heatsim):
    """In Turkish, the small form of I is not i."""
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", heatsim.folder / "tr_TR"], check=True)
    window = show("view", still(), "--paused", LOCPATH=str(heatsim.folder), LC_ALL="tr_TR")
    place = window.places(8, 4)
    heatsim.write(still(regions=[HOT], solver={"precision": "SINGLE"}))
    window.expect_colours({place(1, 3.5): 1, place(7, 0.5): 0})


def test_an_input_file_is_followed_too(show, heatsim):
    def draw(row):
        Image.fromarray(np.array([row], np.uint8)).save(heatsim.folder / "start.png")

    draw([0, 255])
    window = show("view", still(initial={"image": "start.png", "black": 0, "white": 100}), "--paused")
    place = window.places(8, 4)
    draw([255, 0])
    window.expect_colours({place(0.5, 2): 1, place(7.5, 2): 0})


def test_warnings_show_until_they_are_hidden(show):
    window = show("view", still(regions=[box("lost", (20, 20), (21, 21))]), "--paused")
    window.read(NOTE, "Warning.*lost")
    window.press("w")
    window.expect_colours({(400, 66): None})


def test_a_field_that_overflows_is_a_message(show):
    config = still(sources=[{"name": "sun", "power_density": 1e36}], solver={"precision": "single"})
    window = show("view", config, "--paused")
    window.press("space")
    window.read(NOTE, "no longer finite")
    window.press("period", "r")
    window.read(HEADER, "step 0 paused")
    window.expect_colours({(400, 66): None})
    window.press("q")
    assert window.wait() == 0


def test_h_shows_the_keys_esc_hides_them_and_q_closes(show):
    window = show("view", still(title="100% ##odd %s %n"), "--paused")
    window.read(HEADER, "100% .*odd %s %n")
    window.press("h")
    window.read(STAGE, "pause or play.*save a PNG.*close this list")
    window.press("Escape", "Escape")
    window.expect_colours({(400, 66): None})
    window.press("period")
    window.read(HEADER, "step 1 paused")
    window.press("q")
    assert (window.wait(), window.stdout()) == (0, "")


def test_a_steady_state_is_shown_and_follows_the_config(show, heatsim):
    def wall(hot):
        ends = [{"name": "ends", "on": ["xmin", "xmax"], "temperature": hot}]
        return still(time="steady", boundaries=ends, probes=[{"name": "core", "at": [1, 1]}])

    window = show("view", wall("10*x"))
    window.read(HEADER, "the steady state")
    place = window.places(8, 4)
    window.expect_colours({place(x + 0.5, 2.5): x / 7 for x in (0, 2, 7)})
    window.read(PROBE_VALUES, "core = 10 °C")
    window.press("b")
    window.click(place(4, 2))
    window.read(NOTE, "this one is steady")
    heatsim.write(wall("80 - 10*x"))
    window.expect_colours({place(x + 0.5, 2.5): 1 - x / 7 for x in (0, 2, 7)})
    window.read(PROBE_VALUES, "core = 70 °C")


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_a_melting_model_steps_takes_the_brush_and_restarts(show, method):
    clay = still()["materials"]["clay"] | {"latent_heat": 3, "melting": [23, 23]}
    window = show("view", WARMING | {"materials": {"clay": clay}, "solver": {"method": method}}, "--paused")
    place = window.places(8, 4)
    window.point(place(4.5, 2.5))
    for _ in range(2):
        window.press("period", "period")
        window.read(HEADER, "step 2 paused")
        window.read(STATUS, "^23 °C")
        window.press("period", "period")
        window.read(STATUS, "^25 °C")
        window.press("r")
        window.read(STATUS, "^20 °C")
    window.press("b")
    window.click(place(4.5, 2.5))
    [painted] = window.read(STATUS, r"^([345]\d) °C")
    window.press("period")
    window.read(STATUS, f"^{int(painted) + 2} °C")


@pytest.mark.parametrize("command", [("view",), ("run", "--view")], ids=" ".join)
def test_the_live_plot_has_a_peak_of_one_step_at_full_speed(show, command):
    """The run's window is kept from its replay by an end that is never reached."""
    pulse = {"table": [[0, 0], [70000, 30], [70001, -30], [70002, 0]], "hold": True}
    config = still(
        sources=[{"name": "pulse", "power_density": pulse}],
        probes=[{"name": "P", "at": [4, 2]}],
        time={"step": 1, "steps": 10**11},
    )
    window = show(command[0], config, *command[1:], "--threads", "1")
    window.press(*["equal"] * 7)
    window.read(np.s_[538:700, :76], "50.*40.*30")
