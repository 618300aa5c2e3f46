"""A bridge's conductance, psi or chi, U and fRsi: against layers in series, and the cases of ISO 10211."""

import math

import pytest
from pytest import approx

import heatsim as package
from cli.results import assert_same_bits, datasets
from verification.building_models import block, bridge, hollow_block, solids
from verification.models import box


def layered_wall(**settings):
    domain = {"size": [400, 300], "cells": [2, 3], "material": "reinforced_concrete", "thickness": 250}
    config = bridge(domain, [block("wool", "mineral_wool", [0, 0], [400, 100])])
    config["bridge"] |= settings
    return config | {"contacts": [{"between": ["mineral_wool", "reinforced_concrete"], "resistance": 0.1}]}


LAYERS = 0.1 / 0.04 + 0.1 + 0.2 / 2.3


@pytest.mark.quick
@pytest.mark.sanitize
@pytest.mark.parametrize("inside", [{"resistance": 0.13, "ambient": 20}, {"temperature": -30}], ids=["room", "freezer"])
def test_a_plain_wall_is_no_bridge(heatsim, inside):
    config = layered_wall(flanking=[{"at": [0, 300], "length": 300}, {"u": 0.2, "length": 50}], frame_width=50)
    config["boundaries"][0] = {"name": "inside", "on": "ymax", **inside}
    found = heatsim.run(config).summary["bridge"]
    u = 1 / (inside.get("resistance", 0) + LAYERS + 0.04)
    assert found["u"] == approx([u, 0.2], rel=1e-9)
    assert (found["conductance"], found["psi"]) == approx((0.4 * u, 0.1 * u - 0.01), rel=1e-6)
    assert found["uf"] == approx(2 * u - 0.2, rel=1e-6)
    assert found["frsi"] == approx(1 - 0.25 / (0.25 + LAYERS + 0.04), rel=1e-6)
    assert found["coldest_at"][1] == 300


def test_u_follows_a_slanted_normal(heatsim):
    """The layers are turned by 30°, and the point is rounded."""
    parts = [("void", 100, 400), ("softwood", 60, 100), ("eps", 0, 60)]
    regions = [block(f"part{i}", of, [-100, low], [100, high], rotate=30) for i, (of, low, high) in enumerate(parts)]
    config = bridge({"cell_size": {"min": 10}}, regions, "part0", "void", flanking=[{"at": [-50, 86.6], "length": 200}])
    config["boundaries"].reverse()
    u = heatsim.run(config).summary["bridge"]["u"]
    assert u == approx([1 / (0.13 + 0.04 / 0.13 + 0.06 / 0.0355 + 0.04)], rel=1e-6)


def test_a_pipe_has_the_u_of_cylindrical_shells(heatsim):
    area = 2 * math.pi * 50 * 100
    domain = {"geometry": "axisymmetric", "origin": [50, 0], "size": [100, 100], "cells": [100, 1], "material": "pvc"}
    flanking = [{"at": [50, 50], "area": area}, {"psi": 0.01, "length": 300}]
    config = bridge(domain, [block("lag", "eps", [70, 0], [150, 100])], "xmin", "xmax", flanking=flanking)
    found = heatsim.run(config).summary["bridge"]
    u = 1 / (0.13 + 0.05 * (math.log(70 / 50) / 0.17 + math.log(150 / 70) / 0.0355) + 0.04 / 3)
    assert found["u"] == [approx(u, rel=1e-9), None]
    assert found["conductance"] == approx(u * area / 1e6, rel=1e-4)
    assert found["chi"] == approx(-0.003, abs=3e-6)


def test_iso_10211_case_2_on_a_chosen_grid(heatsim):
    """The standard gives 9.5 W/m over 20 K, and 16.8 °C at the corner H. The errors cover a much finer grid."""
    regions = [
        block("slab", "concrete", [0, 41.5], [500, 47.5]),
        block("batten", "wood", [0, 36.5], [15, 41.5]),
        block("sheet", "aluminium", [0, 0], [500, 1.5]),
        block("web", "aluminium", [0, 0], [1.5, 36.5]),
        block("flange", "aluminium", [0, 35], [15, 36.5]),
    ]
    settings = {"flanking": [{"at": [500, 0], "length": 500}], "frsi_resistance": 0.11}
    config = bridge({"size": [500, 47.5], "material": "foam"}, regions, "ymin", "ymax", (0.11, 0.06), **settings)
    config["materials"] = solids(foam=0.029, concrete=1.15, wood=0.12, aluminium=230)
    run = heatsim.run(config)
    found, error = run.summary["bridge"], run.summary["error"]["bridge"]
    assert 20 * found["conductance"] == approx(9.5, abs=0.1) and 20 * found["frsi"] == approx(16.8, abs=0.1)
    assert found["coldest_at"] == approx([0, 0], abs=1.5)
    assert found["u"] == approx([1 / (0.11 + 0.0015 / 230 + 0.04 / 0.029 + 0.006 / 1.15 + 0.06)])
    assert error["psi"] == error["conductance"] and error["u"] == [0]
    assert 25 * error["conductance"] == approx(run.summary["error"]["boundaries"]["inside"]["heat_flow"])
    fine = heatsim.run(config, "-o", "fine.h5", "--set", "domain.cell_size={ min = 0.05; max = 2; }").summary["bridge"]
    for key in ("conductance", "frsi"):
        assert abs(found[key] - fine[key]) < error[key] < 0.01 * found[key]
    with package.open(run.file) as data:
        assert [data[f"bridge_{key}"].item() for key in ("psi", "frsi")] == [found["psi"], found["frsi"]]
        assert data.bridge_u.values.ravel().tolist() == found["u"]
        assert data.bridge_coldest_at.values.ravel().tolist() == found["coldest_at"]
        assert data.error.sel(quantity="bridge.frsi") == error["frsi"]


def test_iso_10211_case_3(heatsim):
    """Two rooms, at 20 and 15 °C, lose 46.09 and 13.89 W to 0 °C. Each room in turn is the inside, and the flows follow
    by superposition. Feel++'s `case3.json` quotes the standard's values."""
    top = [1200, 1200, 2150]
    regions = [
        block("air", "void", [-100, -700, 0], top),
        block("leaf", "leaf", [-100, -100, 0], top),
        block("wool", "wool", [0, 0, 0], top),
        block("wall", "wall", [50, 50, 0], top),
        block("lower", "void", [200, 200, 0], [1200, 1200, 1000]),
        block("upper", "void", [200, 200, 1200], top),
        block("slab", "slab", [50, -700, 1000], [1200, 1200, 1150]),
        block("floor", "leaf", [200, 200, 1150], [1200, 1200, 1200]),
    ]
    config = bridge({"cell_size": {"min": 12, "max": 150, "growth": 1.4}}, regions)
    config["materials"] = solids(leaf=1, wool=0.04, wall=0.7, slab=2.5)
    films = {"lower": ("lower", 0.2), "upper": ("upper", 0.2), "air": (["air", "xmin", "ymin"], 0.05)}

    def conductance(inside):
        config["boundaries"] = [
            {"name": name, "on": on, "resistance": resistance, "ambient": int(name == inside)}
            for name, (on, resistance) in films.items()
        ]
        outside = [name for name in films if name != inside]
        config["bridge"] = {"inside": inside, "outside": outside, "frsi_resistance": films[inside][1]}
        return heatsim.run(config, "--force").summary["bridge"]["conductance"]

    lower, upper, air = map(conductance, films)
    between = (lower + upper - air) / 2
    assert (20 * lower - 15 * between, 15 * upper - 20 * between) == approx((46.09, 13.89), rel=0.01)


def test_iso_10211_case_4(heatsim):
    """A quarter of 1 m² with an iron bar passes a quarter of 0.54 W/K. Seen from the cold side, the worst point is the
    bar's end, at 0.805 of the difference."""
    domain = {"size": [500, 600, 500], "material": "foam"}
    domain["cell_size"] = {"min": [6, 4, 6], "max": [120, 40, 120], "growth": 1.5}
    regions = [block("room", "void", [0, 200, 0], [500, 600, 500]), block("bar", "iron", [0, 0, 0], [50, 600, 25])]
    settings = {"flanking": [{"at": [500, 0, 500], "area": 250000}], "frsi_resistance": 0.1}
    config = bridge(domain, regions, "ymin", ["room", "ymax"], (0.1, 0.1), **settings)
    found = heatsim.run(config | {"materials": solids(foam=0.1, iron=50)}).summary["bridge"]
    assert found["u"] == approx([1 / 2.2])
    assert (4 * found["conductance"], 4 * found["chi"]) == approx((0.54, 0.54 - 1 / 2.2), abs=0.0054)
    assert 1 - found["frsi"] == approx(0.805, abs=0.005)
    assert found["coldest_at"] == approx([0, 0, 0], abs=6)


def test_a_resume_keeps_the_figures(heatsim):
    config = hollow_block(cell_size={"min": 5})
    first = heatsim.run(config, "--estimate")
    stored = datasets(first.file)
    again = heatsim.run(config, "--resume")
    assert (again.summary["bridge"], again.summary["error"]) == (first.summary["bridge"], first.summary["error"])
    assert_same_bits(datasets(again.file), stored)
    lines = heatsim.call("run", "model.cfg", "--resume").stdout.partition("\nBridge\n")[2].splitlines()
    assert [line.split()[0] for line in lines[:4]] == ["conductance", "U", "psi", "fRsi"]
    assert ["±" in line for line in lines[:4]] == [True, False, True, True]


SIDE = {"name": "side", "on": "xmin"}
FAULTS = [
    ({"time": {"end": 1}, "initial": 0}, 'needs time = "steady"'),
    ({"sources": [{"name": "lamp", "power": 1}]}, "remove the sources"),
    ({"boundaries": [SIDE | {"flux": 1}]}, "must be in bridge.inside or in bridge.outside"),
    ({"boundaries": [SIDE | {"temperature": 15}], "bridge": {"inside": ["inside", "side"]}}, "one temperature"),
    ({"boundaries": [SIDE], "bridge": {"inside": ["inside", "side"]}}, "needs `resistance`"),
    ({"bridge": {"outside": "inside"}}, "twice"),
    ({"bridge": {"outside": "outdoors"}}, 'unknown boundary "outdoors"'),
    ({"bridge": {"frame_width": 100}}, "with its panel in `flanking`"),
    ({"bridge": {"flanking": [{"at": [100, 0], "length": 1}]}}, "not on a boundary of bridge.inside"),
    ({"bridge": {"flanking": [{"u": 1, "area": 1}]}}, "give `length`"),
    (
        {
            "boundaries": [{"name": "cut", "on": "ymin", "within": box([0, 0], [200, 0])}],
            "bridge": {"flanking": [{"at": [100, 300], "length": 1}]},
        },
        "end at (100, 0) mm",
    ),
]


@pytest.mark.sanitize
def test_what_has_no_meaning_is_refused(heatsim):
    for change, message in FAULTS:
        config = layered_wall(**change.get("bridge", {}))
        config["boundaries"] += change.get("boundaries", [])
        config |= {key: value for key, value in change.items() if key not in ("bridge", "boundaries")}
        assert message in heatsim.refuse(config)
