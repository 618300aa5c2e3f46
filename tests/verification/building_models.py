"""Models of buildings, and the hand calculations that go with them. Lengths are in mm."""

import math

from verification.models import box


def cavity_conductivity(area, across, along):
    """ISO 10077-2:2012, for an unventilated cavity."""
    b, d = math.sqrt(area * across / along) / 1000, math.sqrt(area * along / across) / 1000
    convection = 0.025 / d if b < 0.005 else max(0.025 / d, 1.57)
    return d * (convection + 2.11 * (1 + math.hypot(1, d / b) - d / b))


def block(name, material, *corners, **more):
    return {"name": name, "material": material, "box": box(*corners), **more}


def solids(**conductivities):
    return {name: {"conductivity": k} for name, k in conductivities.items()}


def bridge(domain, regions, inside="ymax", outside="ymin", resistances=(0.13, 0.04), **settings):
    """A steady model between 20 °C and -5 °C."""
    return {
        "units": {"length": "mm"},
        "domain": domain,
        "regions": regions,
        "boundaries": [
            {"name": "inside", "on": inside, "resistance": resistances[0], "ambient": 20},
            {"name": "outside", "on": outside, "resistance": resistances[1], "ambient": -5},
        ],
        "time": "steady",
        "bridge": {"inside": "inside", "outside": "outside", **settings},
    }


def hollow_block(**grid):
    """A block with four round holes from one region, of which a later one cuts the first in two, and a stud."""
    holes = {"circle": {"center": [20, 30], "radius": 12}, "repeat": {"count": [4, 1], "pitch": 30}}
    regions = [
        {"name": "holes", "material": "cavity", **holes},
        block("web", "pvc", [0, 25], [35, 25.2]),
        block("stud", "granite", [130, 0], [140, 60]),
    ]
    domain = {"size": [140, 60], "material": "pvc", **grid}
    return bridge(domain, regions, flanking=[{"at": [65, 60], "length": 140}])
