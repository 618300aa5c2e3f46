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
