"""The units that a result may have, as its attributes spell them."""

METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9}
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "d": 86400.0}
KELVIN_AT_ZERO = {"K": 0.0, "degC": 273.15}


def conversion(unit: str, wanted: str) -> tuple[float, float] | None:
    """The factor and then the offset that take a value to another unit, if it is of the same kind."""
    for sizes in (METRES, SECONDS):
        if unit in sizes and wanted in sizes:
            return sizes[unit] / sizes[wanted], 0
    if unit in KELVIN_AT_ZERO and wanted in KELVIN_AT_ZERO:
        return 1, KELVIN_AT_ZERO[unit] - KELVIN_AT_ZERO[wanted]
    return (1, 0) if unit == wanted else None
