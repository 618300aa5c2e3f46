"""`heatsim run --view`, and the replay of results."""

import json
import shutil
import signal

import h5py
import numpy as np
import pytest

from cli.results import assert_same_bits, datasets, weld
from desktop import Desktop, until
from harness import BUILD, ROOT
from seeing import BAR, CAPTION, HEADER, NOTE, PROBE_VALUES, SIDEBAR, STATUS, box, matches, still

# The left half warms by 1 K a second, with a frame every 10 s.
WARMING = still(
    regions=[box("heated", (0, 0), (4, 4))],
    sources=[{"name": "heater", "region": "heated", "power_density": 1}],
    time={"step": 1, "steps": 100},
    output={"every_steps": 10},
)


@pytest.mark.quick
@pytest.mark.parametrize("precision", ["single", "double"])
def test_watching_changes_no_bit_and_ends_in_a_replay(show, heatsim, precision):
    config = weld(60, solver={"precision": precision})
    expected = datasets(heatsim.run(config, "-o", "unwatched.h5").file)
    window = show("run", config, "--view", "--paused", "--json")
    window.press("period", "period", "period", "b", "r")
    window.drag((300, 200), (400, 300))
    window.press("5", "8", "u", "Control_L+s", "a", "2")
    window.drag((300, 200), (400, 300))
    window.read(HEADER, "step 3 paused")
    window.press("minus", "equal", "equal", "equal", "space")
    summary = json.loads(until(window.stdout))
    assert summary["status"] == "finished"
    assert_same_bits(datasets(heatsim.folder / summary["file"]), expected)
    window.read(HEADER, "step 60 frame 11 of 11 at the end")
    assert not list(heatsim.folder.glob("output/*lock"))
    window.press("q")
    assert window.wait() == 0


def test_closing_the_window_leaves_even_a_paused_run_going(show, heatsim):
    window = show("run", WARMING, "--view", "--paused", "--json")
    window.close()
    assert window.wait() == 0
    assert json.loads(window.stdout())["temperature"]["max"] == pytest.approx(120)
    assert "the run goes on" in window.stderr()
    assert (heatsim.folder / "output/model.preview.png").exists()


def test_ctrl_c_stops_a_paused_run_safely(show, heatsim):
    window = show("run", WARMING, "--view", "--paused")
    window.process.send_signal(signal.SIGINT)
    assert window.wait() == 130
    resumed = heatsim.run(WARMING, "--resume")
    assert "Resuming from step 1" in resumed.stderr
    assert resumed.summary["temperature"]["max"] == pytest.approx(120)


def test_a_replay_has_a_timeline(show, heatsim):
    window = show("view", heatsim.run(WARMING).file, "--paused")
    place = window.places(8, 4)
    window.read(HEADER, "frame 1 of 11 paused")
    window.drag((40, 730), (462, 730))
    window.read(HEADER, "t = 50 s step 50 frame 6 of 11")
    window.expect_colours({place(2, 2): 50 / 100, place(6, 2): 0})
    window.press("j")
    window.expect_colours({place(2, 2): 1})
    window.press("l", "Left", "Left")
    window.expect_colours({place(2, 2): 30 / 50, place(6, 2): 0})
    window.point(place(2.5, 2.5))
    window.read(STATUS, "^50 °C in clay at x = 2.5")
    window.press("equal", "equal", "space")
    window.read(HEADER, "frame 11 of 11 at the end")
    window.read(STATUS, "^120 °C")


@pytest.mark.parametrize("precision", ["single", "double"])
def test_a_replay_offers_each_stored_field(show, heatsim, precision):
    config = still(
        materials={"clay": {"conductivity": 2, "density": 1e9, "specific_heat": 1e9}},
        initial="100 + 3*x - 4*y",
        regions=[box("hole", (6, 1), (7, 2), material="void")],
        sources=[{"name": "sink", "power_density": -1e19}],
        probes=[{"name": "P", "at": [4, 3]}],
        time={"step": 1, "steps": 1},
        solver={"precision": precision},
        output={"fields": ["peak_temperature", "heat_flux"]},
    )
    window = show("view", heatsim.run(config).file)
    window.read(HEADER, "at the end")
    place = window.places(8, 4)
    x, y = place(4, 3)
    assert tuple(window.expect_colours({place(6.5, 1.5): None})[y, x]) == (0, 114, 178)
    window.point(place(2.5, 1.5))
    for name, value in [
        ("temperature", "91.5 °C"),
        ("peak temperature", "101.5 °C"),
        ("heat flux", "10 W/m"),
        ("heat flux along x", "-6 W/m"),
        ("heat flux along y", "8 W/m"),
    ]:
        window.read(CAPTION, name)
        window.read(STATUS, f"^{value}")
        window.press("v")


def test_a_replay_offers_a_field_that_this_program_does_not_write(show, heatsim):
    result = heatsim.run(still(time={"step": 1, "steps": 1})).file
    with h5py.File(result, "r+") as file:
        file["stress"] = np.full(file["temperature"].shape, 42.0)
        file["stress"][0] = 2
        file["stress"].attrs.update(long_name="thermal stress", units="MPa")
    window = show("view", result)
    window.read(HEADER, "at the end")
    window.point(window.places(8, 4)(2.5, 1.5))
    window.press("v")
    window.read(CAPTION, "thermal stress")
    window.read(STATUS, "^42 MPa")
    window.expect_colours({(400, 400): 1})  # the range covers the frame that was not shown


def test_a_replay_plots_a_peak_and_a_dip_of_one_sample(show, heatsim):
    pulses = "10*((t > 700) - 2*(t > 701) + (t > 702) - (t > 2100) + 2*(t > 2101) - (t > 2102))"
    config = still(
        sources=[{"name": "pulses", "power_density": pulses}],
        probes=[{"name": "P", "at": [4, 2]}],
        time={"step": 1, "steps": 2800},
        output={"sample_every": 1},
    )
    window = show("view", heatsim.run(config).file, "--paused")
    window.read(np.s_[538:700, :76], "30.*20.*10")
    line = matches(window.look()[548:688, 80:784], (0, 114, 178), 10)
    assert line[:68, 174:179].any(axis=1).all() and line[72:, 526:531].any(axis=1).all()
    assert not line[:68, 180:].any() and not line[72:, :525].any()


def test_a_steady_result_shows_its_probes(show, heatsim):
    ends = [{"name": "ends", "on": ["xmin", "xmax"], "temperature": "10*x"}]
    probes = [{"name": "near", "at": [1.25, 1]}, {"name": "far", "at": [7, 3]}]
    window = show("view", heatsim.run(still(time="steady", boundaries=ends, probes=probes)).file)
    window.read(HEADER, "the steady state")
    window.read(PROBE_VALUES, "near = 12.5 °C far = 70 °C")


def test_a_3d_result_is_sliced_as_its_model_is(show, heatsim):
    config = still((8, 6, 4), regions=[box("hot", (1, 4, 2), (2, 5, 3), initial=100)], time={"step": 1, "steps": 1})
    window = show("view", heatsim.run(config).file, "--paused")
    window.press("d", "x", "Down", "Down")
    window.read(CAPTION, "temperature at x = 1.5")
    place = window.places(6, 4)
    window.expect_colours({place(4.5, 2.5): 1, place(3.5, 2.5): 0, place(4.5, 1.5): 0})


def test_a_replay_follows_a_run_and_then_its_successor(show, heatsim):
    window = show("run", WARMING, "--view", "--paused")
    window.press(*["period"] * 12)
    window.read(HEADER, "step 12 paused")
    other = Desktop()
    try:
        (heatsim.folder / "stderr.log").unlink()
        replay = show("view", heatsim.folder / "output/model.h5", on=other)
        replay.read(HEADER, "step 10 frame 2 of 2 so far")
        window.close()
        replay.read(HEADER, "step 100 frame 11 of 11 at the end")
        assert window.wait() == 0
        heatsim.run({**WARMING, "title": "Second try", "initial": 500})
        replay.read(HEADER, "Second try")
        replay.press("End")
        replay.read(BAR, "600.*500")
        (heatsim.folder / "output/model.h5").unlink()
        replay.read(NOTE, "not there")
        replay.press("q")
        assert replay.wait() == 0
    finally:
        other.close()


def test_a_result_of_format_1_replays(show):
    path = ROOT / "tests/cli/data/format1.h5"
    with h5py.File(path) as file:
        frames = file["frames_written"][()]
    window = show("view", path)
    window.read(HEADER, f"frame {frames} of {frames}")
    window.read(CAPTION, "temperature")
    window.read(SIDEBAR, "comes from a file")


def test_files_that_cannot_be_shown_are_bad_input(heatsim):
    result = heatsim.run(WARMING).file

    def spoil(name, change):
        shutil.copy(result, heatsim.folder / name)
        with h5py.File(heatsim.folder / name, "r+") as file:
            change(file)
        return name

    (heatsim.folder / "cut.h5").write_bytes(result.read_bytes()[:3000])
    for arguments, message in [
        (["missing.h5"], "missing.h5"),
        (["cut.h5"], "not a heatsim result, or it is damaged"),
        (["output/model.checkpoint.h5"], "a checkpoint cannot be viewed"),
        ([spoil("new.h5", lambda file: file.attrs.modify("format_version", 99))], "format_version 99"),
        ([spoil("bare.h5", lambda file: file.pop("x_edges"))], "cannot read the grid"),
        ([spoil("flat.h5", lambda file: file["y_edges"].write_direct(np.zeros(5)))], "cannot read the grid"),
        ([result, "--set", "initial=3"], "are for a config"),
        (["model.cfg", "--set", "intial=3"], "initial"),
    ]:
        done = heatsim.call("view", *arguments)
        assert (done.returncode, message in done.stderr, "HDF5-DIAG" in done.stderr) == (2, True, False), done.stderr


@pytest.mark.parametrize("missing", ["display", "OpenGL 3.3", "viewer"])
def test_without_a_window_view_says_what_is_missing_and_run_works(heatsim, desktop, monkeypatch, missing):
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", "" if missing == "display" else desktop.name)
    monkeypatch.setenv("MESA_GL_VERSION_OVERRIDE", "2.1")
    if missing == "viewer":
        heatsim.program = BUILD / "tests" / "viewer" / "heatsim-windowless"
    done = heatsim.call("view", heatsim.write(WARMING))
    assert done.returncode == 1 and f"no {missing}" in done.stderr
    run = heatsim.run(WARMING, "--view")
    assert run.summary["status"] == "finished"
    assert "warning: running without a window" in run.stderr and f"no {missing}" in run.stderr
