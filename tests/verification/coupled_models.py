"""A model that has all four couplers at once, on cut cells and a nonlinear material."""

from verification.lumps import by
from verification.models import block, box, probes


def together(method, end=0.3, **changes):
    config = block([1, 1.5], [12, 18], "20 + T/40", 100, symmetry="xmin") | by(method, end) | {"initial": 300}
    config["regions"] = [
        {"name": "cavity", "material": "void", "circle": {"center": [0, 0.75], "radius": 0.41}},
        {"name": "heater", "box": box([0.5, 0.1], [0.8, 0.3])},
    ]
    config["nodes"] = [
        {"name": "gas", "capacity": 0.01, "power": 500, "resistance": 0.2, "to": "sink"},
        {"name": "sink", "capacity": 3, "resistance": 0.1, "ambient": 20},
    ]
    config["streams"] = [
        {"name": "water", "flow": 0.01, "specific_heat": 4000, "inlet": 20, "path": [[1, 1.5], [1, 0]]}
    ]
    config["boundaries"] = [
        {"name": "walls", "on": "cavity", "emissivity": 0.6, "enclosure": True, "convection": 5, "to": "gas"},
        {"name": "jacket", "on": "xmax", "convection": 30, "to": "water"},
    ]
    config["controllers"] = [
        {"name": "pid", "probe": "sensor", "target": 400, "period": 0.004, "gain": 0.004, "integral_time": 0.5}
    ]
    config["sources"] = [{"name": "coil", "region": "heater", "power": 4e4, "control": "pid"}]
    return config | {"probes": probes(sensor=[0.6, 0.4], far=[0.2, 1.3])} | changes


def thermostat(end=0.2, **changes):
    """A controlled source on the stencil kernels."""
    config = block([1, 1], [12, 30]) | {"time": {"end": end, "step": 1e-4}, "probes": probes(sensor=[0.5, 0.6])}
    config["sources"] = [{"name": "coil", "power": 500, "control": "switch"}]
    config["boundaries"] = [{"name": "cold", "on": "all", "temperature": 0}]
    config["controllers"] = [{"name": "switch", "probe": "sensor", "target": 15, "hysteresis": 2, "period": 1e-3}]
    return config | changes
