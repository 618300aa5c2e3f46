"""Models whose answers are known exactly."""

import heatsim

UNIT = {"conductivity": 1, "density": 1, "specific_heat": 1}


def block(**changes):
    """8 J/K, insulated, and heated evenly: it reads 20 + watts * t / 8 everywhere."""
    return {
        "parameters": {"watts": 4},
        "domain": {"size": [4, 2], "cells": [4, 2], "material": "unit"},
        "materials": {"unit": UNIT},
        "initial": 20,
        "sources": [{"name": "heater", "power": "watts"}],
        "probes": [{"name": "P", "at": [1, 1]}],
        "time": {"end": 2},
        "solver": {"device": "cpu"},
        **changes,
    }


def endless(**changes):
    return block(time={"step": 2**-10, "steps": 2**40}, **changes)


def run(config, overrides=None, **options):
    return heatsim.run(config, overrides, **{"progress": False, **options})


def coupled(**changes):
    """The block with one coupler of each kind. The water carries 2 W/K."""
    return block(
        **{
            "sources": [{"name": "heater", "power": 200, "control": "thermostat"}],
            "controllers": [{"name": "thermostat", "probe": "P", "target": 40, "hysteresis": 1, "period": 0.1}],
            "nodes": [{"name": "bath", "capacity": 3, "power": 5, "resistance": 2, "ambient": 20}],
            "streams": [{"name": "water", "flow": 1, "specific_heat": 2, "inlet": 20, "path": [["2 * 2", 0], [0, 0]]}],
            "boundaries": [
                {"name": "wet", "on": "ymin", "convection": 0.5, "to": "water"},
                {"name": "side", "on": "xmax", "convection": 1, "to": "bath"},
                {"name": "sky", "on": "ymax", "emissivity": 0.1, "enclosure": True, "ambient": 20},
            ],
            "output": {"sample_every": 0.02},
            **changes,
        }
    )
