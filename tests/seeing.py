"""Makes sense of the viewer's pixels: where the field is, what temperature a colour means, and what the text says."""

import contextlib
import functools
import itertools
import re

import numpy as np
from matplotlib import colormaps
from scipy import ndimage
from Xlib import X

from desktop import Window, until
from reading import SPARSE, words

BACKGROUND = (221, 229, 236)
# The program interpolates between 33 colours of each map, which puts it at most this far from them.
MAP_ERROR = 3
# Parts of the window as (rows, columns), at the usual density.
HEADER, STATUS, SIDEBAR = np.s_[:56, :-236], np.s_[-28:, :-236], np.s_[:, -236:]
# Text is read with these confusions undone, and without spaces.
LOOKALIKES = str.maketrans("lI|Oo", "11100", " \n\f")
CAPTION = "the line above the field"
NOTE = np.s_[56:160, :-236]
PROBE_VALUES = np.s_[-100:-30, :-236]
STAGE, BAR = np.s_[56:-28, :-236], np.s_[58:-28, -324:-238]


def still(size=(8, 4), cells=None, **changes):
    """A plate at 20 °C that conducts next to nothing."""
    return {
        "domain": {"size": list(size), "cells": list(cells or size), "material": "clay"},
        "materials": {"clay": {"conductivity": 1e-9, "density": 1, "specific_heat": 1}},
        "initial": 20,
        "time": {"step": 1, "steps": 100000},
        **changes,
    }


def box(name, low, high, **settings):
    return {"name": name, "box": {"from": list(low), "to": list(high)}, **settings}


def colour(fraction, name="inferno"):
    return np.array(colormaps[name](float(fraction))[:3]) * 255


def matches(pixels, wanted, error=MAP_ERROR):
    wanted, pixels = np.asarray(wanted, float), np.asarray(pixels)
    near = [(pixels[..., k] >= wanted[..., k] - error) & (pixels[..., k] <= wanted[..., k] + error) for k in range(3)]
    return near[0] & near[1] & near[2]


def extent(mask):
    """The left, top, right and bottom of the largest patch."""
    labels, count = ndimage.label(mask)
    assert count
    rows, columns = ndimage.find_objects(labels)[np.bincount(labels.ravel())[1:].argmax()]
    return columns.start, rows.start, columns.stop, rows.stop


def recognise(pixels, zoom):
    return " ".join(word for word, _, _ in words(pixels, zoom))


@functools.cache
def palette():
    """Which colours, in steps of 8, lie near the first map."""
    near = np.zeros((32, 32, 32), bool)
    near[tuple(np.array([colour(level / 255) for level in range(256)], int).T // 8)] = True
    return ndimage.binary_dilation(near)


def placer(left, right, height, strip=0):
    """From a position to its pixel, in a fitted picture above a strip of this height."""
    room = 610 - strip
    scale = min(704 / (right - left), room / height)
    return lambda x, y: (int(432 + (x - (left + right) / 2) * scale), int(92 + room / 2 - (y - height / 2) * scale))


def save(window, key, path):
    window.press(f"Control_L+{key}")
    until(lambda: f"Saved {path.name}" in window.stderr())
    return path


def type_into(window, at, text):
    window.click(at)
    window.press(*text, "Return")


class Viewer(Window):
    def field(self):
        """The extent of the largest patch in the first map's colours: all the field, unless lines or voids cut it."""

        def find():
            found = extent(palette()[tuple(np.moveaxis(self.look() // 8, -1, 0))])
            return found if min(found[2] - found[0], found[3] - found[1]) > 40 else None

        return until(find)

    def places(self, width, height):
        """For a field of this size that is wholly in view: a function from a position to its pixel."""
        left, top, right, bottom = self.field()
        return lambda x, y: (int(left + x / width * (right - left)), int(bottom - y / height * (bottom - top)))

    @contextlib.contextmanager
    def holding(self, at):
        """Keeps the left button down."""
        self.point(at)
        self._fake(X.ButtonPress, 1)
        try:
            yield
        finally:
            self._fake(X.ButtonRelease, 1)

    def expect(self, check):
        """Waits until the pixels pass a check, which may assert or return, and gives them."""

        def passed():
            pixels = self.look()
            answer = check(pixels)
            return [pixels] if answer is None or answer else None

        return until(passed)[0]

    def expect_colours(self, wanted, name="inferno", error=MAP_ERROR):
        """Takes a fraction of the colour map, or None for the background, for each point."""

        def check(pixels):
            for (x, y), fraction in wanted.items():
                shades = [BACKGROUND] if fraction is None else [colour(fraction + e, name) for e in (-1e-4, 1e-4)]
                assert matches(pixels[y, x], shades, error).any(), (x, y, fraction, pixels[y, x])

        return self.expect(check)

    def read(self, part, pattern):
        """Waits until a part of the window says this, and gives the pattern's groups."""
        zooms = itertools.cycle([3, 2, 4])

        def find():
            top = self.field()[1] if part is CAPTION else 0
            pixels = self.look()[np.s_[top - 32 : top - 8, :700] if part is CAPTION else part]
            text = recognise(pixels, next(zooms)).translate(LOOKALIKES)
            found = re.search(pattern.translate(LOOKALIKES), text)
            assert found, text
            return found

        return until(find).groups()

    def find_word(self, word, part=SIDEBAR):
        """The middle of a word."""
        zooms = itertools.cycle([2, 3])

        def find():
            pixels = self.look()
            for text, x, y in words(pixels[part], next(zooms), SPARSE):
                if word in text:
                    return part[1].indices(pixels.shape[1])[0] + x, y
            return None

        return until(find)
