"""The couplers in the window: their readings, traces and paths, and their state across edits."""

import h5py
import numpy as np
import pytest

from seeing import HEADER, box, matches, placer, save, still, type_into

READINGS = np.s_[-58:-30, :-236]
FIRST_TRACE, COOLANT = (0, 114, 178), (0, 200, 255)

CONTROLLED = """# A loop that never closes.
parameters = { gain = 0.01; /* per kelvin */ bath = 10; };  # for the sliders
domain     = { size = [8, 4]; cells = [8, 4]; material = "clay"; };
materials  = { clay = { conductivity = 1e-9; density = 1; specific_heat = 1; }; };  // inert
title      = "a # is no comment";
regions    = ( { name = "left"; box = { from = [0, 0]; to = [4, 4]; }; } );
probes     = ( { name = "far"; at = [7.5, 0.5]; }, { name = "near"; at = [0.5, 0.5]; } );
sources    = ( { name = "heater"; region = "left"; power = 1600; control = "loop"; } );
controllers = ( { name = "loop"; probe = "far"; target = 30; period = 1; gain = "gain"; integral_time = 10; } );
initial = 20;
time    = { step = 1; steps = 10; };
"""
BATH = 'nodes = ( { name = "water"; capacity = "bath"; power = 100; control = "loop"; } );\n'


@pytest.mark.parametrize("bath", ["", BATH], ids=["stencil", "node"])
def test_a_controller_and_a_node_go_on_through_edits(show, heatsim, bath):
    """The error stays at 10 K, so each tick adds `gain` to the integral. The left half holds 16 J/K."""
    window = show("view", CONTROLLED + bath, "--paused")
    _, y = window.find_word("gain")

    def step(count, reading):
        window.press(*["period"] * count)
        window.read(READINGS, reading)

    step(3, "output = 13 %.*heater = 208 W")
    type_into(window, (1120, y), "5")
    step(1, "output = 100 %")
    window.press("u")
    window.read(HEADER, "step 3 paused")
    type_into(window, (1120, y), ["0", "period", "0", "2"])
    type_into(window, (1120, y + 27), "20")
    step(2, "output = 27 %")

    outputs = np.array([0.1, 0.11, 0.12, 0.13, 0.25, 0.27])
    water = 20 + np.cumsum([0, *100 * outputs[:-1] / [10, 10, 10, 20, 20]])
    result = save(window, "r", heatsim.folder / "model-001.h5")
    with h5py.File(result) as file:
        series = file["series"]
        np.testing.assert_allclose(series["controllers/loop/output"], outputs, rtol=1e-5)
        np.testing.assert_allclose(series["sources/heater/power"], 1600 * outputs, rtol=1e-5)
        np.testing.assert_allclose(series["probes/near"], 20 + np.cumsum([0, *100 * outputs[:-1]]), rtol=1e-5)
        if bath:
            np.testing.assert_allclose(series["nodes/water"], water, rtol=1e-6)
    changed = "/* per kelvin */\nparameters = { gain = 0.02; bath = 20; };"
    wanted = CONTROLLED.replace("parameters = { gain = 0.01; /* per kelvin */ bath = 10; };", changed) + bath
    assert save(window, "s", heatsim.folder / "model-001.cfg").read_text() == wanted
    window.press("r")
    step(1, "output = 22 %")
    if bath:
        window.read(READINGS, r"water = 21\.00")
        window.kill()
        replay = show("view", result, "--paused")
        replay.press("End")
        replay.read(np.s_[-94:-66, :-236], rf"water = {water[-1]:.2f}.*output = 27 %.*heater = 432 W")


def test_a_node_is_traced_without_a_probe_and_keeps_its_energy_past_a_thermometer(show, heatsim):
    nodes = [{"name": "room", "capacity": 2, "power": 8}]
    window = show("view", still(nodes=nodes, time={"step": 1, "steps": 10}), "--paused")
    window.press(*["period"] * 5)

    def rises_through_half_the_plot(pixels):
        rows, columns = np.nonzero(matches(pixels[550:700, 78:784], FIRST_TRACE, 30))
        assert len(columns) and np.ptp(columns) == pytest.approx(352, abs=4)
        np.testing.assert_allclose(rows.max() - rows, (columns - columns.min()) * 140 / 352, atol=4)

    window.expect(rises_through_half_the_plot)
    window.press("8")
    window.click((400, 300))
    window.press("period")
    window.read(READINGS, r"room = 44\.00")
    with h5py.File(save(window, "r", heatsim.folder / "model-001.h5")) as file:
        for name in ("stored", "sources", "stored_in_nodes", "node_powers"):
            np.testing.assert_allclose(file[f"series/energy/{name}"], 8 * np.arange(7), atol=1e-6)


@pytest.mark.parametrize("replay", [False, True])
def test_a_stream_has_its_path_and_its_energy_balance(show, heatsim, replay):
    """800 W warm 100 W/K of water by 8 K. It flows to the left. The node has only a name."""
    config = still(
        materials={"clay": {"conductivity": 10}},
        regions=[box("channel", (0, 2), (8, 4), material="void")],
        streams=[{"name": "water", "flow": 0.1, "specific_heat": 1000, "inlet": 5, "path": [[7, 3], [1, 3]]}],
        boundaries=[
            {"name": "wall", "on": "channel", "convection": 50, "to": "water"},
            {"name": "heater", "on": "ymin", "flux": 100},
            {"name": "end", "on": "xmin", "convection": 1e-6, "to": "nook"},
        ],
        nodes=[{"name": "nook"}],
        time="steady",
    )
    window = show("view", heatsim.run(config).file if replay else config)
    window.read(READINGS, r"^nook = 2\d\.\d\d.*outlet = 13\.00.*takes up = 800 W")
    (left, y), (right, _) = (placer(0, 8, 4, 28)(x, 3) for x in (1, 7))
    rows, columns = np.nonzero(matches(window.look()[:, :800], COOLANT, 40))
    np.testing.assert_allclose([columns.min(), columns.max(), rows.mean()], [left, right, y], atol=2)
    first = columns < left + 100
    assert columns[first & (abs(rows - y) > 4)].min() > columns[first & (abs(rows - y) > 2)].min() + 2
