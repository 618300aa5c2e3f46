"""Reads text from pixels with Tesseract's library, which loads its model once where its program would for each call."""

import atexit
import ctypes
import ctypes.util
import functools
import os
from unittest import mock

import numpy as np
from PIL import Image

BLOCK, SPARSE = 6, 11  # Tesseract's modes of page segmentation


@functools.cache
def engine():
    with mock.patch.dict(os.environ, OMP_THREAD_LIMIT="1"):  # read when the library loads
        library = ctypes.CDLL(ctypes.util.find_library("tesseract"))
    for name in ("TessBaseAPICreate", "TessBaseAPIGetTsvText"):
        getattr(library, name).restype = ctypes.c_void_p
    handle = ctypes.c_void_p(library.TessBaseAPICreate())
    assert library.TessBaseAPIInit3(handle, None, b"eng") == 0
    assert library.TessBaseAPISetVariable(handle, b"tessedit_do_invert", b"0")
    atexit.register(library.TessBaseAPIDelete, handle)
    return library, handle


@functools.lru_cache(64)
def _words(greys, size, zoom, mode):
    library, handle = engine()
    picture = Image.frombytes("L", size, greys).resize((zoom * size[0], zoom * size[1]), Image.Resampling.BICUBIC)
    library.TessBaseAPISetPageSegMode(handle, mode)
    library.TessBaseAPISetImage(handle, picture.tobytes(), picture.width, picture.height, 1, picture.width)
    library.TessBaseAPISetSourceResolution(handle, 300)
    table = library.TessBaseAPIGetTsvText(handle, 0)
    assert table
    rows = [row.split("\t") for row in ctypes.string_at(table).decode().splitlines()]
    library.TessDeleteText(ctypes.c_void_p(table))
    return [(text, (int(x) + int(w) / 2) / zoom, (int(y) + int(h) / 2) / zoom) for *_, x, y, w, h, _, text in rows]


def words(pixels, zoom, mode=BLOCK):
    """Each word in the order of reading, with the x and y of its middle."""
    greys = np.asarray(Image.fromarray(pixels).convert("L"))
    rows, columns = np.nonzero(greys < 160)
    if not len(rows):
        return []
    top, left = max(rows.min() - 6, 0), max(columns.min() - 6, 0)
    inked = greys[top : rows.max() + 7, left : columns.max() + 7]
    return [(text, left + x, top + y) for text, x, y in _words(inked.tobytes(), inked.shape[::-1], zoom, mode)]
